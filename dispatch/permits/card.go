package permits

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"goalpost/channels"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/text"
)

// In characters, maxShown keeps a card within one message, and minShare is the least
// that is worth showing of an argument.
const maxShown, minShare = 1100, 60

func (g *Gate) card(q question, reason string) channels.Markdown {
	say := func(phrase i18n.Phrase, args ...any) channels.Markdown {
		return channels.Say(g.Language, phrase, args...)
	}
	title := say(i18n.PermitTitle, g.Agent)
	if q.TTL > 0 {
		title = say(i18n.PermitGrantTitle, g.Agent, g.Language.Span(q.TTL))
	}
	behalf := say(i18n.PermitFor, g.For.Name, g.For.Account())
	if g.Goal != "" {
		behalf = say(i18n.PermitForGoal, g.For.Name, g.For.Account(), g.Goal)
	}
	var why channels.Markdown
	if reason != "" {
		why = say(i18n.PermitReason, reason)
	}
	return channels.Paragraphs(title, channels.Fenced("", q.What), channels.Lines(behalf, why, say(i18n.PermitHint, g.Language.Span(patience))))
}

// describe shows a call whole if it fits. If not, its longest arguments are cut, so that
// none can push another out of sight. It returns "" if even that leaves too little of each.
func describe(call llm.ToolCall) string {
	var members map[string]json.RawMessage
	_ = json.Unmarshal([]byte(call.Arguments), &members) // the tool has taken them already
	names, room := slices.Sorted(maps.Keys(members)), maxShown
	values := map[string]string{}
	for _, name := range names {
		values[name] = text.OneLine(string(members[name]))
		room -= utf8.RuneCountInString(name) + len(" =")
	}
	length := func(name string) int { return utf8.RuneCountInString(values[name]) }
	for i, name := range slices.SortedFunc(slices.Values(names), func(a, b string) int { return length(a) - length(b) }) {
		if share := room / (len(names) - i); length(name) > share {
			if share < minShare {
				return ""
			}
			kept := share - len(" [+1000000]")
			values[name] = fmt.Sprintf("%s [+%d]", text.Clip(values[name], kept), length(name)-kept)
		}
		room -= length(name)
	}
	shown := []string{call.Name}
	for _, name := range names {
		shown = append(shown, name+"="+values[name])
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, strings.Join(shown, " "))
}
