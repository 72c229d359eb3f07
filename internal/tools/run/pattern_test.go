//go:build unix

package run

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"goalpost/internal/text"
)

func TestTheListsDecide(t *testing.T) {
	const allowed, denied = "(allowed)", "(denied)"
	c := unsandboxed(t)
	c.Allow = []string{"ls", "echo *", `cat "two words" --as='a b' *`, `wc "*"`, "./build.sh *"}
	c.Deny = []string{"echo no　＊", "/bin/rm *"}
	script(t, filepath.Join(c.Policy.Work, "rm"), "")
	if err := os.Symlink("rm", filepath.Join(c.Policy.Work, "alias")); err != nil {
		t.Fatal(err)
	}
	for _, test := range [][]string{
		{allowed, "", "ls"},
		{allowed, "sub", "ls"},
		{"ls -l", "", "ls", "-l"},
		{"./ls", "", "./ls"},
		{"cd sub && ../ls", "sub/", "../ls"},
		{allowed, "", "echo"},
		{allowed, "", "echo", "nothing", strings.Repeat("x", maxAsked)},
		{allowed, "", "cat", "two words", "--as=a b", "more"},
		{`cat two words "--as=a b"`, "", "cat", "two", "words", "--as=a b"},
		{allowed, "", "wc", "*"},
		{"wc file", "", "wc", "file"},
		{allowed, c.Policy.Work, "./build.sh"},
		{allowed, "sub", "../build.sh"},
		{"cd sub && ./build.sh", "sub", "./build.sh"},
		{denied, "", "echo", "no"},
		{denied, "", "/bin/echo", "no", "more"},
		{denied, "", "rm"},
		{denied, "", "RM.exe", "x"},
		{denied, "", "./rm/"},
		{denied, "", "./alias"},
		{`wc "" "報告書.txt" "a\nb\u202e\u3164\ufe0f\u05d0" "\x60 \x20\u201d\""`, "", "wc", "", "報告書.txt", "a\nb\u202e\u3164\ufe0fא", "`  ”\""},
	} {
		action, err := prepare(c, test[1], test[2:]...)
		got := action.Command
		switch {
		case err != nil && strings.Contains(err.Error(), "forbids"):
			got = denied
		case err == nil && got == "":
			got = allowed
		}
		if got != test[0] || !action.Mutates || action.Paths != nil {
			t.Errorf("%.80q: got %s, %v", test, got, err)
		}
	}
}

func TestAStarAloneIsEveryCommand(t *testing.T) {
	c := unsandboxed(t)
	c.Allow = []string{"*"}
	if action, err := prepare(c, "", "./any", "thing"); err != nil || action.Command != "" {
		t.Errorf("got %+v, %v", action, err)
	}
	c.Deny = c.Allow
	_, err := prepare(c, "", "ls")
	wantError(t, err, "forbids")
}

func TestABadPatternStopsEveryCommand(t *testing.T) {
	for pattern, cause := range map[string]string{
		" ": "no program", `"" x`: "no program", `git "log`: "quote", "it's": "quote", `"C:\Users"`: "escape",
		"rm*": "last word", "git * push": "last word", "ls *.go": "last word",
	} {
		wantError(t, CheckPattern(pattern), cause)
		c := unsandboxed(t)
		c.Deny = []string{pattern}
		_, err := prepare(c, "", "ls")
		wantError(t, err, cause)
	}
}

// What can be read back from its rendering shares that with no other call.
func TestARenderingIsPrintableAndReadsBack(t *testing.T) {
	word := rapid.OneOf(rapid.StringN(1, 8, -1), rapid.StringMatching("[a *&\"'`\\\\]{1,4}"))
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(word, 1, 4).Draw(t, "words")
		shown := call{dir: ".", program: words[0], args: words[1:]}.String()
		p, err := parse(shown)
		if err != nil || p.open || !slices.Equal(p.words, words) || shown != text.Printable(shown) || strings.Contains(shown, "`") {
			t.Fatalf("%s reads back as %+v, %v", shown, p, err)
		}
	})
}
