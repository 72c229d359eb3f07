package dispatch_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"goalpost/channels"
	"goalpost/internal/llm/llmtest"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

const target = "(https://example.com/a_b)"

var pieces = []string{
	"\n", "\n\n", " ", "    ", "*", "**", "***", "_", "__", "~", "~~", "`", "``", "```", "\n```go\n", "> ", ">>> ", "- ", "-# ", "1. ", "7. ", "# ", "|", "||",
	"\n|-|\n", "[", "]" + target, "[x]" + target, "https://example.com/x_y_z", "http://", "<", ">", "<@1>", "<!here>", "@everyone", "&", "&amp;", "\\", ":smile:",
	"word", "漢字。", "😀", "👩‍👩‍👧", "é", "**b**", "*i*", "`c`", "~~s~~",
}

// visible leaves out what may differ: white space, and what a platform without
// links or strikes writes out instead.
func (f flavour) visible(text string) string {
	text = strings.Join(strings.Fields(text), "")
	if f == onLINE {
		text = strings.ReplaceAll(text, "~", "")
	}
	for (f == onLINE || f == onDiscord) && strings.Contains(text, target) {
		text = strings.ReplaceAll(text, target, "")
	}
	return text
}

// The fakes refuse a part that is too long, or whose markup does not parse by itself.
func TestEveryPartFitsAndParsesAndNothingIsLost(t *testing.T) {
	for _, f := range []flavour{onTelegram, onDiscord, onSlack, onLINE} {
		t.Run(string(f.name), func(t *testing.T) {
			r := &rig{T: t, flavour: f, fakes: f.fake(t)}
			channel, err := f.adapter(r)
			if r.must(err); r.line != nil {
				r.line.SetQuota(1 << 30)
			}
			chat := 0
			rapid.Check(t, func(t *rapid.T) {
				source := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 60).Draw(t, "pieces"), "")
				limits := channel.Capabilities()
				if rapid.Bool().Draw(t, "at the real limit") {
					source = strings.Repeat(source, 1+8000/len(source))
				} else {
					limits.MaxText = rapid.IntRange(8, 80).Draw(t, "limit") // which cuts in more places
				}
				rich := channels.Markdown(source).Render()
				chat++
				to := channels.Address{Chat: channels.ChatID(r.platform.ChatID(chat))}
				for i, text := range rich.Split(limits) {
					if _, err := channel.Send(t.Context(), to, channels.Part{Key: fmt.Sprint(chat, "-", i), Text: text}); err != nil {
						t.Fatalf("%+v: %v", text, err)
					}
				}
				messages := r.platform.User(chat).Messages()
				var shown string
				for _, m := range messages {
					if shown += m.Text; len(m.Pings) > 0 {
						t.Fatalf("%q pings", m.Raw)
					}
				}
				if got, want := f.visible(shown), f.visible(rich.String()); got != want {
					t.Fatalf("it shows\n%.500q\nwant\n%.500q", got, want)
				}
			})
		})
	}
}

func TestEachPlatformGetsItsOwnMarkup(t *testing.T) {
	const source = "**b** *i* `c` [a](https://example.com) https://example.com/x_y.\n> q\n```go\nx_y\n```\n3. 2*3 at 10:30"
	for f, want := range map[flavour]string{
		onDiscord: "**b** *i* `c` [a](<https://example.com>) <https://example.com/x_y>.\n\n> q\n\n```go\nx_y\n```\n\n3\\. 2\\*3 at 10\\:30",
		onSlack: `[{"type":"rich_text","elements":[{"type":"rich_text_section","elements":[{"type":"text","text":"b","style":{"bold":true}},{"type":"text","text":" "},` +
			`{"type":"text","text":"i","style":{"italic":true}},{"type":"text","text":" "},{"type":"text","text":"c","style":{"code":true}},{"type":"text","text":" "},` +
			`{"type":"link","url":"https://example.com","text":"a"},{"type":"text","text":" "},{"type":"link","url":"https://example.com/x_y","text":"https://example.com/x_y"},` +
			`{"type":"text","text":"."}]},{"type":"rich_text_quote","elements":[{"type":"text","text":"q"}]},` +
			`{"type":"rich_text_preformatted","elements":[{"type":"text","text":"x_y"}],"border":0},{"type":"rich_text_section","elements":[{"type":"text","text":"3. 2*3 at 10:30"}]}]}]`,
		onLINE: `{"text":"b i c a (https://example.com) https://example.com/x_y.\n\nq\n\nx_y\n\n3. 2*3 at 10:30","type":"text"}`,
	} {
		t.Run(string(f.name), func(t *testing.T) {
			f.play(t, llmtest.Say(source), func(r *rig) {
				r.owner.Say("write")
				if got := r.owner.Await("10:30").Raw; got != want {
					r.Errorf("got  %s\nwant %s", got, want)
				}
			})
		})
	}
}
