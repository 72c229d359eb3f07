package files

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"goalpost/internal/tools"
)

func (b bench) holds(name, want string) {
	b.Helper()
	if got, err := os.ReadFile(filepath.Join(b.dir, name)); string(got) != want {
		b.Errorf("%s holds %.300q (%v), want %.300q", name, got, err, want)
	}
}

func sd(path, pattern, replacement string) args {
	return args{"path": path, "pattern": pattern, "replacement": replacement, "apply": true}
}

func TestPreviewThenApply(t *testing.T) {
	b := newBench(t, map[string]string{"a.txt": "one\ntwo\n", "a.toml": "port = 80 # web\n"})
	b.must(os.Chmod(filepath.Join(b.dir, "a.txt"), 0o751)) //nolint:gosec // the mode is what is tested
	for _, c := range []struct {
		tool string
		args
		before, diff, after string
	}{
		{"sd", args{"path": "a.txt", "pattern": "^t(w)o$", "replacement": "$1x"}, "one\ntwo\n", "--- a.txt\n+++ a.txt\n@@ -1,2 +1,2 @@\n one\n-two\n+wx\n", "one\nwx\n"},
		{"yq", args{"op": "set", "path": "a.toml", "key": "port", "value": "81"}, "port = 80 # web\n", "+port = 81 # web\n", "port = 81 # web\n"},
		{"yq", args{"op": "remove", "path": "a.toml", "key": "port"}, "port = 81 # web\n", "-port = 81 # web\n", ""},
	} {
		name := fmt.Sprint(c.args["path"])
		if action, err := b.prepare(c.tool, c.args); err != nil || action.Mutates || action.Paths != nil {
			t.Errorf("a preview is %+v, %v", action, err)
		}
		b.expect(c.tool, c.args, c.diff+"[Preview")
		b.holds(name, c.before)
		c.args["apply"] = true
		if action, err := b.prepare(c.tool, c.args); err != nil || !action.Mutates || !slices.Equal(action.Paths, []string{name}) {
			t.Errorf("a write is %+v, %v", action, err)
		}
		b.expect(c.tool, c.args, c.diff+"[Written")
		b.holds(name, c.after)
	}
	if info, err := os.Stat(filepath.Join(b.dir, "a.txt")); err != nil || info.Mode().Perm() != 0o751 {
		t.Errorf("the mode is lost: %v, %v", info, err)
	}
}

func TestEditsKeepHowAFileIsSaved(t *testing.T) {
	for before, after := range map[string]string{
		"\ufeffa\r\nb\r\n":          "\ufeffa\r\n1\r\n2\r\n",
		"a\r\nb":                    "a\r\n1\r\n2",
		"a\nb\r\nc\nb\n":            "a\n1\r\n2\r\nc\n1\n2\n",
		"\xff\xfeb\x00\r\x00\n\x00": "\xff\xfe1\x00\r\x00\n\x002\x00\r\x00\n\x00",
		"\xfe\xff\x00b":             "\xfe\xff\x001\x00\n\x002",
	} {
		b := newBench(t, map[string]string{"f": before})
		b.expect("sd", sd("f", "^b$", "1\r\n2"), "[Written")
		b.holds("f", after)
	}
	b := newBench(t, map[string]string{"A.JSON": "\ufeff{\r\n  \"a\": 1\r\n}", "broken": "\xff\xfeb\x00\x00\xd8"})
	b.expect("yq", args{"op": "set", "path": "A.JSON", "key": "b", "value": false, "apply": true}, "[Written")
	b.holds("A.JSON", "\ufeff{\r\n  \"a\": 1,\r\n  \"b\": false\r\n}")
	b.expect("sd", sd("broken", "b", "c"), "error: broken holds invalid UTF-16")
}

func TestSecretsAreNeitherShownNorLost(t *testing.T) {
	const config = "key = \"sk-key-for-tests\"\nport = 80\n"
	b := newBench(t, map[string]string{"a.toml": config, "guess": "key = \"sk-key\"\n", "pem": "x\n-----BEGIN KEY\nlines of a key\n"})
	b.expect("yq", args{"op": "get", "path": "a.toml", "key": "key"}, `"[secret]"`)
	b.expect("diff", args{"from": "a.toml", "to": "guess"}, "-key = \"[secret]\"\n")
	b.expect("grep", args{"pattern": `= "\[secret`}, `a.toml:1: key = "[secret]"`)
	b.expect("grep", args{"pattern": `secret`}, `a.toml:1: key = "[secret]"`)
	b.expect("grep", args{"pattern": `for-t|lines of`, "count_only": true}, "0 matching lines")
	b.expect("sd", sd("a.toml", "sk-k", "x"), "error: nothing in a.toml matches")
	for _, attempt := range []args{sd("a.toml", "e", "e "), sd("a.toml", `"\[secret\]"`, `""`), sd("a.toml", `(?s)(key.*?\n)port`, "$1${1}port")} {
		b.expect("sd", attempt, "error: nothing was changed: in a.toml, [secret] stands")
	}
	b.expect("yq", args{"op": "set", "path": "a.toml", "key": "copy", "value": "[secret]", "apply": true}, "error: nothing was changed")
	b.expect("file", args{"op": "write", "path": "a.toml", "content": "key = \"[secret]\"\n", "overwrite": true}, "error: nothing was changed")
	b.expect("sd", sd("pem", "x", "y"), "error: pem holds a secret of several lines")
	b.holds("a.toml", config)
	b.expect("sd", sd("a.toml", "80", "81"), " key = \"[secret]\"\n-port = 80\n+port = 81\n")
	b.holds("a.toml", strings.Replace(config, "80", "81", 1))
}

func TestConcurrentEditsAllLand(t *testing.T) {
	const editors = 8
	b := newBench(t, map[string]string{"a.toml": "end = 0\n"})
	var all sync.WaitGroup
	for i := range editors {
		all.Go(func() { b.expect("sd", sd("a.toml", "^end", fmt.Sprintf("sd%d = 1\nend", i)), "[Written") })
		all.Go(func() {
			b.expect("yq", args{"op": "set", "path": "./a.toml", "key": fmt.Sprint("yq", i), "value": 1, "apply": true}, "[Written")
		})
		all.Go(func() {
			b.expect("file", args{"op": "append", "path": "a.toml", "content": fmt.Sprintf("append%d = 1\n", i)}, "Appended")
		})
	}
	all.Wait()
	if tree := b.tree(b.dir); len(tree) != 1 || strings.Count(tree[0], " = 1\n") != 3*editors {
		t.Errorf("the folder holds %q", tree)
	}
}

func TestEditsThatAreRefused(t *testing.T) {
	big := strings.Repeat("a line\n", 100_000)
	b := newBench(t, map[string]string{"a": "x $5\n", "big": big, ".trash/a": "x", "d/e": ""})
	for want, call := range map[string]args{
		"error: nothing was changed: the diff would pass 12000": sd("big", "line", "lime"),
		"error: nothing was changed: the diff":                  sd("big", "(?s).*", strings.Repeat("$0", 100_000)),
		"error: nothing was changed: the":                       sd("big", "x*", strings.Repeat("y", 100_000)),
		"error: new does not exist, and this tool only edits":   sd("new", "x", "y"),
		"error: .trash/a cannot be changed":                     sd(".trash/a", "x", "y"),
		"error: d is not a regular file":                        sd("d", "x", "y"),
		"error: the replacement has $HOME":                      sd("a", "x", "$HOME"),
		"error: the replacement has $2":                         sd("a", "(x)", "$2"),
		`error: the replacement has \1. Write ${1}`:             sd("a", "(x)", `\1`),
		"error: pattern is too large":                           sd("a", strings.Repeat(`\w{1000}`, 11), ""),
		"error: nothing in a matches":                           sd("a", "$5", ""),
		"a would stay as it is":                                 sd("a", "x", "$0"),
		`error: this call needs "replacement"`:                  {"path": "a", "pattern": "x", "replacement": nil, "apply": true},
		"error: apply writes one file":                          {"paths": []string{"a", "big"}, "pattern": "x", "replacement": "", "apply": true},
		"error: paths takes at most 20":                         {"paths": strings.Split("abcdefghijklmnopqrstu", ""), "pattern": "x", "replacement": ""},
	} {
		b.expect("sd", call, want)
	}
	b.holds("a", "x $5\n")
	b.holds("big", big)
	b.expect("sd", args{"path": "a", "pattern": "x $5", "replacement": `$1\1`, "literal": true}, `+$1\1`)
	b.expect("sd", sd("a", `(?P<n>x) \Q$`, `${n}_$n $$ $ \n`), `+x_x $ $ \n5`)
}

func TestPreviewOfSeveralFilesCutsNoDiff(t *testing.T) {
	half := strings.Repeat("hit\n", tools.MaxOutput/15)
	b := newBench(t, map[string]string{"a": half, "b": half, "c": "hit\n", "d": "miss\n"})
	call := args{"paths": []string{"a", "b", "c", "d", "e", "./a"}, "pattern": "hit", "replacement": "hot"}
	b.expect("sd", call, "+hot\n--- c\n+++ c\n@@ -1,1 +1,1 @@\n-hit\n+hot\n[d: nothing in d matches")
	b.expect("sd", call, "[e: e does not exist")
	b.expect("sd", call, "[No room for the diffs of 1 files, with 800 matches. Preview them in another call: b]\n[Preview")
}

func TestReplacingAgreesWithRegexp(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	some := func(n int, from ...string) (s string) {
		for range 1 + r.IntN(n) {
			s += from[r.IntN(len(from))]
		}
		return s
	}
	for range 5000 {
		expr := "(" + some(3, "a", "ab", "é", "b*", "a??", ".", `\b`, `\B`, "^", "$", `\A`, `\z`, "|", `\n`) + ")" + some(2, "", "(b)?", "|a", "(?i)A", `\s+`)
		in := some(12, "", "a", "b", "é", " ", "\n")
		replacer, err := newReplacer(expr, "<$1|$0>", false)
		if err != nil {
			t.Fatal(err)
		}
		want := regexp.MustCompile("(?m)"+expr).ReplaceAllString(in, "<$1|$0>")
		if strings.HasSuffix(in, "\n") && !strings.Contains(expr, `\z`) { // after the last line there is none
			want = strings.TrimSuffix(want, "<|>")
		}
		if got, _, err := replacer.replace(t.Context(), in); got != want || err != nil {
			t.Fatalf("%s in %q: got %q (%v), want %q", expr, in, got, err, want)
		}
	}
}

func TestAStoppedCallDoesNothing(t *testing.T) {
	b := newBench(t, map[string]string{"a.md": "x"})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for name, call := range map[string]args{"sd": sd("a.md", "x", "y"), "grep": {"pattern": "x"}, "fd": {}, "rag": {"op": "outline"}} {
		action, err := b.prepare(name, call)
		b.must(err)
		if _, err := action.Run(ctx); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: %v", name, err)
		}
	}
	b.holds("a.md", "x")
}

func TestDiffAndGet(t *testing.T) {
	b := newBench(t, map[string]string{
		"a": "1\n2\n", "crlf": "\ufeff1\r\n2\r\n", "b": "1\r\n3", "long": strings.Repeat("line\n", 3000), "a.json": `{"a": "` + strings.Repeat("x", tools.MaxOutput) + `"}`,
	})
	b.expect("diff", args{"from": "a", "to": "a"}, "identical")
	b.expect("diff", args{"from": "a", "to": "crlf"}, "The text is the same")
	b.expect("diff", args{"from": "a", "to": "b"}, " 1\n-2\n+3\n\\ No newline at end of file\n")
	b.expect("diff", args{"from": "a", "to": "long"}, "read on with offset 12000")
	b.expect("diff", args{"from": "a", "to": "long", "offset": 18_000}, "+line\n")
	b.expect("diff", args{"from": "a"}, `error: this call needs "to"`)
	b.expect("diff", args{"from": "a", "to": "c"}, "error: c does not exist")
	b.expect("yq", args{"op": "get", "path": "a.json", "key": "a"}, "x\n[Cut at 12000 characters")
	b.expect("yq", args{"op": "get", "path": "a.json", "key": "b"}, `error: there is no key "b"`)
}
