package channels

import (
	"flag"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"pgregory.net/rapid"

	"goalpost/internal/i18n"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

func TestRender(t *testing.T) {
	for source, want := range map[Markdown]string{
		"**b** *i* ~~s~~ `c<d`":                  "<b>b</b> <i>i</i> <s>s</s> <code>c&lt;d</code>",
		"# Title\r\ntext\r\nmore":                "<b>Title</b>\n\ntext\nmore",
		"- a\n  - b\n- c\n\n3. x\n4. y":          "• a\n   • b\n• c\n\n3. x\n4. y",
		"> a\n> > **b**\n\nc":                    "<blockquote>a\n\n<b>b</b></blockquote>\n\nc",
		"```go\n\tx := <-c\n```":                 "<pre><code class=\"language-go\">\tx := &lt;-c</code></pre>",
		"```\" onload=\"x\nnever closed":         "<pre>&#34; onload=&#34;x\nnever closed</pre>",
		"**a `b`**":                              "<b>a </b><code>b</code>",
		"[a](https://example.com/?x=1&y=\"2)":    `<a href="https://example.com/?x=1&amp;y=&#34;2">a</a>`,
		"![](https://example.com/i.png)":         `<a href="https://example.com/i.png">https://example.com/i.png</a>`,
		"<script>x</script> Map<K,V> <!-- y -->": "&lt;script&gt;x&lt;/script&gt; Map&lt;K,V&gt; &lt;!-- y --&gt;",
		"[1]: https://example.com":               "[1]: https://example.com",
		"3~5 or 7~9, snake_case_name":            "3~5 or 7~9, snake_case_name",
		`&amp; \&amp; \*`:                        "&amp; &amp;amp; *",
		"| 名前 | n |\n|--|--|\n| **a** | 10 |":    "<pre>名前 | n\na    | 10</pre>",
		"| a |\n|--|\n| b | surplus |":           "| a |\n|--|\n| b | surplus |",
		"| a |\n|--|\n| ~~10~~ 8 |":              "<pre>a\n~~10~~ 8</pre>",
		"[a](https://example.com \"b\")":         `<a href="https://example.com">a</a> (b)`,
		"Sums:\n| a |\n|--|\n| 1 |\n---":         "Sums:\n\n<pre>a\n1</pre>\n\n———",
		"5\n    -\n3":                            "5\n-\n3",
		"~5 (~6)~ of _a_b_":                      "~5 (~6)~ of <i>a_b</i>",
		"see [](https://example.com)":            `see <a href="https://example.com">https://example.com</a>`,
		"- old\n+ new":                           "- old\n\n+ new",
		"**a**/_b_ ***c***. 漢**字**だ":             "<b>a</b>/<i>b</i> <b><i>c</i></b>. 漢<b>字</b>だ",
		"これは**「重要」**です。**結論：**これ、**a**":          "これは<b>「重要」</b>です。<b>結論：</b>これ、<b>a</b>",
		"- a\n\t1. b\n- c\n\t- d":                "• a\n   1. b\n• c\n   • d",
		"#":                                      "#",
	} {
		if got := source.Render().HTML(); got != want {
			t.Errorf("%q\n got %q\nwant %q", source, got, want)
		}
	}
}

func TestContentThatLooksLikeMarkupIsKept(t *testing.T) {
	for _, source := range []string{
		"3. c\n7. g\n2. b", "2*3*4 = 24", "x**2 + y**2", "(a+b)*(c+d)*(e)", "src/*/a/**/*.go", "__init__.py", "vector<std::string>",
		"handlers[0](req)", "[a](javascript:alert(1))", "<https://example.com>",
	} {
		if got := Markdown(source).Render(); len(got) != 1 || got[0] != (Span{Text: source}) {
			t.Errorf("%q became %s", source, got.HTML())
		}
	}
}

func TestPlainKeepsLinkTargets(t *testing.T) {
	got := Markdown("see [the **docs**](https://example.com)").Render().Plain().HTML()
	if want := "see the docs (https://example.com)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSayEscapesAllButMarkdown(t *testing.T) {
	got := Say(i18n.English, i18n.FileMoved, UserID("**a**"), Markdown("**b**")).Render().HTML()
	if want := "Moved **a** to <b>b</b>."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

var markup = rapid.Custom(func(t *rapid.T) string {
	pieces := []string{
		"\n", "\n\n", " ", "    ", "\t", "*", "**", "_", "~~", "`", "```", "\n```go\n", "> ", "- ", "1. ", "# ", "|", "\n|-|\n", "===",
		"[", "](https://example.com)", "<b>", "<a@b.cd>", "&amp;", "\\", "word", "漢字。", "😀", "👩‍👩‍👧", "é",
	}
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 200).Draw(t, "pieces"), "")
})

func withoutSpace(s string) string { return strings.Join(strings.Fields(s), "") }

func TestEscapedTextStaysText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := markup.Draw(t, "text")
		rich := Escape(s).Render()
		if withoutSpace(rich.String()) != withoutSpace(s) || len(rich) > 1 || len(rich) == 1 && rich[0].Look != (Look{}) {
			t.Fatalf("%q became %+v", s, rich)
		}
	})
}

func TestRenderingLosesNoLetterOrDigit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		source := markup.Draw(t, "text")
		shown := Markdown(source).PlainText()
		for _, piece := range []string{"1", "漢字", "😀"} {
			if strings.Count(shown, piece) < strings.Count(source, piece) {
				t.Fatalf("%q became %q, which lacks a %q", source, shown, piece)
			}
		}
	})
}

func TestSplitFitsAndLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rich := Markdown(markup.Draw(t, "text")).Render()
		limits := Capabilities{MaxText: rapid.IntRange(2, 100).Draw(t, "text limit"), MaxStyles: rapid.IntRange(0, 8).Draw(t, "style limit")}
		var joined strings.Builder
		for _, part := range rich.Split(limits) {
			s := part.String()
			if strings.TrimSpace(s) == "" || !utf8.ValidString(s) || len(utf16.Encode([]rune(s))) > limits.MaxText {
				t.Fatalf("the part %q does not fit", s)
			}
			joined.WriteString(s)
		}
		if withoutSpace(joined.String()) != withoutSpace(rich.String()) {
			t.Fatalf("%q became %q", rich, joined.String())
		}
	})
}

func TestSplitPoints(t *testing.T) {
	for source, want := range map[Markdown]string{
		"one two\n\nthree four":      "one two¦three four",
		"```\nline 1\n  line 2\n```": "<pre>line 1</pre>¦<pre>  line 2</pre>",
		"あいうえおかき。くけこさしすせ":            "あいうえおかき。¦くけこさしすせ",
		"abcdefg👩‍👩‍👧":               "abcdefg¦👩‍👩‍👧",
		"*a* *b* *c*":                "<i>a</i> <i>b</i> ¦<i>c</i>",
	} {
		var parts []string
		for _, part := range source.Render().Split(Capabilities{MaxText: 12, MaxStyles: 2}) {
			parts = append(parts, part.HTML())
		}
		if got := strings.Join(parts, "¦"); got != want {
			t.Errorf("%q splits into %q, want %q", source, got, want)
		}
	}
}

func TestMarkupOverTheLimitsIsShownAsWritten(t *testing.T) {
	sources := []string{strings.Repeat("- ", 90) + "a" + strings.Repeat("\n", 20_000) + "b"}
	for _, unit := range []string{">", "- ", "*a_ ", "[a](", "`a``", "|a|\n|-|\n|`\\|`|\n\n"} {
		sources = append(sources, strings.Repeat(unit, 50_000)+"x")
	}
	for _, source := range sources {
		if got := Markdown(source).Render(); len(got) != 1 || got[0].Text != source {
			t.Errorf("%.20q… was parsed", source)
		}
	}
}

func BenchmarkRender(b *testing.B) {
	for name, source := range map[string]string{
		"1 KB":   strings.Repeat("Some **bold** text, `code` and 漢字.\n\n- an item\n\n", 20),
		"10 KB":  strings.Repeat("Some **bold** text, `code` and 漢字.\n\n- an item\n\n", 200),
		"100 KB": strings.Repeat("Some **bold** text, `code` and 漢字.\n\n- an item\n\n", 2000),
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(source)))
			for b.Loop() {
				for _, part := range Markdown(source).Render().Split(Capabilities{MaxText: 4096, MaxStyles: 100}) {
					part.HTML()
				}
			}
		})
	}
}
