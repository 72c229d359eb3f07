package discord

import (
	"regexp"
	"strings"
	"unicode"

	"goalpost/channels"
)

// hair is a space of no width. It keeps marks that touch from being read as one.
const hair = "\u200b"

// markdown writes text in Discord's dialect, in which nothing but its own looks counts.
func markdown(text channels.Rich) string {
	var out strings.Builder
	for _, run := range text.Linked().Runs(channels.Quoted) {
		if run[0].Style&channels.Quoted == 0 {
			spans(&out, run)
			continue
		}
		var quoted strings.Builder
		spans(&quoted, run)
		// Discord trims a message, and a last line of ">" alone would show.
		lines := strings.TrimRightFunc(quoted.String(), unicode.IsSpace)
		if lines != "" {
			startLine(&out)
			out.WriteString("> " + strings.ReplaceAll(lines, "\n", "\n> "))
		}
		out.WriteString(quoted.String()[len(lines):])
	}
	return out.String()
}

func startLine(out *strings.Builder) {
	if out.Len() > 0 && !strings.HasSuffix(out.String(), "\n") {
		out.WriteByte('\n')
	}
}

func spans(out *strings.Builder, text channels.Rich) {
	for _, span := range text {
		if span.Style&channels.CodeBlock != 0 && strings.TrimSpace(span.Text) != "" { // an empty one shows its fences
			startLine(out)
			out.WriteString("```" + span.Language + "\n" + apart(span.Text) + "\n```")
			continue
		}
		// Marks must hug their text, and not cross a line.
		for line := range strings.Lines(span.Text) {
			core := strings.TrimSpace(line)
			start := len(line) - len(strings.TrimLeftFunc(line, unicode.IsSpace))
			out.WriteString(line[:start])
			if core != "" {
				written := inline(core, span.Look)
				if n := out.Len(); n > 0 && isMark(out.String()[n-1]) && isMark(written[0]) {
					out.WriteString(hair)
				}
				out.WriteString(written + line[start+len(core):])
			}
		}
	}
}

func isMark(c byte) bool { return c == '*' || c == '~' || c == '`' }

// apart keeps backticks from closing the code that they are in, where no escape works.
func apart(code string) string {
	return strings.ReplaceAll(strings.ReplaceAll(code, "``", "`"+hair+"`"), "``", "`"+hair+"`")
}

// Discord takes no escape in a link's label, and refuses one that looks like a URL.
var plainLabel = regexp.MustCompile("^[^\\\\*_~`|\\[\\]<>@:/]+$")

var urlEscaper = strings.NewReplacer("<", "%3C", ">", "%3E")

func inline(text string, look channels.Look) string {
	url := "<" + urlEscaper.Replace(look.Link) + ">"
	switch web := strings.HasPrefix(look.Link, "http"); {
	case look.Style&channels.Code != 0 && strings.Contains(text, "`"):
		return "`` " + apart(text) + " ``"
	case look.Style&channels.Code != 0:
		return "`" + text + "`"
	case look.Link == "":
		text = escape(text)
	case !web || strings.Contains(look.Link, "*") || strings.Contains(look.Link, "~~"):
		// It would not be a link, or would end the styles around it.
		text = escape(channels.Rich{{Text: text, Link: look.Link}}.Plain().String())
	case text == look.Link:
		text = url
	case plainLabel.MatchString(text):
		text = "[" + text + "](" + url + ")"
	default:
		text = escape(text) + " (" + url + ")"
	}
	for _, mark := range []struct {
		style channels.Style
		mark  string
	}{{channels.Italic, "*"}, {channels.Bold, "**"}, {channels.Strike, "~~"}} {
		if look.Style&mark.style != 0 {
			text = mark.mark + text + mark.mark
		}
	}
	return text
}

// special matches, in its last character, all that could start markup: marks,
// mentions and links anywhere, emoji names and bare URLs by their colon, and
// headings, quotes and lists at the start.
var special = regexp.MustCompile("[\\\\*_~`|\\[<:]|^[#>-]|^\\d+\\.")

func escape(text string) string {
	var out strings.Builder
	rest := 0
	for _, at := range special.FindAllStringIndex(text, -1) {
		last := at[1] - 1
		if text[last] == ':' && (at[1] == len(text) || text[at[1]] == ' ') {
			continue
		}
		out.WriteString(text[rest:last] + `\`)
		rest = last
	}
	return out.String() + text[rest:]
}
