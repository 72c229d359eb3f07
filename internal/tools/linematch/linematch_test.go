package linematch

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"
)

func compile(t *testing.T, expr string) *Pattern {
	t.Helper()
	parsed, err := syntax.Parse(expr, syntax.Perl)
	if err != nil {
		t.Fatal(err)
	}
	pattern, err := Compile(parsed)
	if err != nil {
		t.Fatal(err)
	}
	return pattern
}

// agree compares the lines found with those that package regexp finds.
func agree(t *testing.T, m *Matcher, plain *regexp.Regexp, text []byte) (found int) {
	t.Helper()
	var got, want [][2]int
	for line := range m.Lines(text) {
		got = append(got, [2]int{line.Start, line.End})
	}
	start := 0
	for line := range bytes.Lines(text) {
		if bare := bytes.TrimRight(line, "\r\n"); plain.Match(bare) {
			want = append(want, [2]int{start, start + len(bare)})
		}
		start += len(line)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("%q in %.300q: got %v, want %v", plain, text, got, want)
	}
	return len(got)
}

// words holds characters that fold oddly, and that differ only in the case bit.
var words = []string{
	"a", "b", "A", "k", "K", "\u212a", "s", "ſ", "é", "É", "σ", "ς", "Σ", "日", "本語", "😀", "\ufffd", " ", "_", "1", "*", "[", "{", "]", "\r", "\n", "\r\n",
	"needle", "Needle", "needless", "secret", "cre", "a phrase that is longer than any sample or stride",
}

func pick(r *rand.Rand, from ...string) string { return from[r.IntN(len(from))] }

func expression(r *rand.Rand, depth int) string {
	sub := func() string { return expression(r, depth-1) }
	switch n := r.IntN(12); {
	case depth == 0 && n < 3:
		return pick(r, ".", `\w`, `\W`, `\s`, `\d`, `\b`, `\B`, "^", "$", `\A`, `\z`, "", "[ab]", "[^a]", "[k-s]", `\p{Han}`, `\p{Lu}`, `[^\x00-\x{10ffff}]`)
	case depth == 0 || n < 2:
		return regexp.QuoteMeta(pick(r, words...))
	case n < 6:
		return sub() + sub()
	case n < 8:
		return "(" + sub() + "|" + sub() + ")"
	case n < 10:
		return "(?:" + sub() + ")" + pick(r, "*", "+", "?", "{2}", "{0,2}", "{1,3}", "+?")
	}
	return pick(r, "(?i:", "(?i:", "(?m:", "(?s:") + sub() + ")"
}

func TestAgreesWithRegexp(t *testing.T) {
	const standIn = "[secret]"
	r := rand.New(rand.NewPCG(1, 2))
	var found, excluded int
	for range 8000 {
		expr := expression(r, r.IntN(5))
		m, plain := compile(t, expr).Matcher(t.Context()), regexp.MustCompile(expr)
		for range 6 {
			parts := make([]string, 1+r.IntN(60))
			for i := range parts {
				parts[i] = pick(r, words...)
			}
			text := []byte(strings.Join(parts, ""))
			found += agree(t, m, plain, text)
			if m.Excludes(text, standIn) {
				excluded++
				parts[r.IntN(len(parts))] = standIn
				if masked := strings.Join(parts, ""); plain.MatchString(masked) {
					t.Fatalf("%q excludes %q, yet matches %q", expr, text, masked)
				}
			}
		}
	}
	if found < 10_000 || excluded < 5000 {
		t.Errorf("only %d lines matched and %d texts were excluded, which proves little", found, excluded)
	}
}

func TestRequiredLiterals(t *testing.T) {
	for expr, want := range map[string]string{
		`Needle`: "[needle]", `(?i)todo|fixme`: "[fixme todo]", `Err(or|no)\b`: "[errno error]", `\w+Handler\d*`: "[handler]",
		`(abc)+x`: "[abc]", `(abc)*`: "[]", `abc|\d+`: "[]",
	} {
		var got literals
		if s := compile(t, expr).sieve; s != nil {
			got = s.literals
		}
		if fmt.Sprint(got) != want {
			t.Errorf("%s needs %v, want %s", expr, got, want)
		}
	}
}

func TestAPatternWithMillionsOfStates(t *testing.T) {
	const expr = `a[ab]{22}$`
	r := rand.New(rand.NewPCG(3, 4))
	var text []byte
	for range 400 {
		text = fmt.Appendf(text, "%b%b\n", r.Uint64(), r.Uint64())
	}
	text = []byte(strings.NewReplacer("0", "a", "1", "b").Replace(string(text)))
	m := compile(t, expr).Matcher(t.Context())
	first := m.start
	if agree(t, m, regexp.MustCompile(expr), text); m.start == first || m.size > 2*maxCache {
		t.Errorf("the states were never dropped, and take %d bytes", m.size)
	}

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if lines := slices.Collect(compile(t, expr).Matcher(ctx).Lines(text)); len(lines) > 0 {
		t.Errorf("found %d lines after the end", len(lines))
	}
}
