package channeltest

import (
	"fmt"
	"regexp"
	"strings"
)

// A rule reads one piece of markup at the start of a text.
type discordRule struct {
	pattern *regexp.Regexp
	// shown is a template of what a reader sees, which is parsed in turn if nested.
	shown  string
	nested bool
}

var discordRules = []discordRule{
	{regexp.MustCompile("(?s)^```(?:[\\w+#.-]+\n)?\n*(.+?)\n*```"), "$1", false},
	{regexp.MustCompile("^`` (.+?) ``"), "$1", false},
	{regexp.MustCompile("^`([^`]+)`"), "$1", false},
	{regexp.MustCompile(`^\\([^0-9A-Za-z\s])`), "$1", false},
	{regexp.MustCompile(`^<(https?://[^ >]+)>`), "$1", false},
	{regexp.MustCompile(`^\[([^\[\]\\]+)\]\(<https?://[^ >]+>\)`), "$1", true},
	{regexp.MustCompile(`^<@\d+>\n`), "", false},
	{regexp.MustCompile(`^~~((?:\\.|[^\\\n])+?)~~`), "$1", true},
	{regexp.MustCompile(`^\*\*\*((?:\\.|[^\\*\n])+)\*\*\*`), "$1", true},
	{regexp.MustCompile(`^\*\*((?:\\.|[^\\*\n])+)\*\*`), "$1", true},
	{regexp.MustCompile(`^\*((?:\\.|[^\\*\s])(?:\\.|[^\\*\n])*)\*`), "$1", true},
}

var (
	// Headings, lists and quotes lose their marks, and lists are numbered anew.
	discordBlock = regexp.MustCompile(`^ *(?:#+ |-# |[-*] |\d+\. |>)`)
	// What no rule took may still be read as markup, a mention, an emoji or a URL.
	discordStray = regexp.MustCompile("^(?:[\\\\*_~`|\\[<]|:\\w+:|://)")
)

// parseDiscord returns the text that a reader sees. It is stricter than Discord,
// which shows something for any input: whatever could be misread is an error.
func parseDiscord(source string) (string, error) {
	var visible strings.Builder
	for lineStart := true; source != ""; {
		var shown string
		var err error
		switch {
		case lineStart && strings.HasPrefix(source, "> "):
			var quoted strings.Builder
			for line := range strings.Lines(source) {
				if !strings.HasPrefix(line, "> ") {
					break
				}
				quoted.WriteString(line[2:])
				source = source[len(line):]
			}
			shown, err = parseDiscord(quoted.String())
		case lineStart && discordBlock.MatchString(source):
			err = fmt.Errorf("a line starts as a block: %.20q", source)
		default:
			var taken int
			shown, taken, err = discordInline(source)
			lineStart, source = source[taken-1] == '\n', source[taken:]
		}
		if err != nil {
			return "", err
		}
		visible.WriteString(shown)
	}
	return strings.ReplaceAll(visible.String(), "\u200b", ""), nil
}

func discordInline(source string) (shown string, taken int, err error) {
	if !strings.ContainsAny(source[:1], "\\*_~`|[<:") {
		return source[:1], 1, nil
	}
	for _, rule := range discordRules {
		m := rule.pattern.FindStringSubmatchIndex(source)
		if m == nil {
			continue
		}
		if last := source[m[1]-1 : m[1]]; source[0] != '\\' && strings.ContainsAny(last, "*`") && strings.HasPrefix(source[m[1]:], last) {
			return "", 1, fmt.Errorf("marks run together: %.40q", source)
		}
		if shown = string(rule.pattern.ExpandString(nil, rule.shown, source, m)); rule.nested {
			shown, err = parseDiscord("\u200b" + shown) // which is not at a line's start
		}
		return shown, m[1], err
	}
	if discordStray.MatchString(source) {
		err = fmt.Errorf("a mark is not escaped: %.20q", source)
	}
	return source[:1], 1, err
}
