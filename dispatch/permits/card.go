package permits

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"goalpost/channels"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/text"
)

// maxShown keeps a card within one message, in characters.
const maxShown = 1100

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

// describe shows a call whole if it fits. If not, each argument gets its share, so that
// a long one cannot push another out of sight.
func describe(call llm.ToolCall) string {
	var members map[string]json.RawMessage
	shown := call.Arguments
	if json.Unmarshal([]byte(shown), &members) == nil {
		var parts []string
		for _, name := range slices.Sorted(maps.Keys(members)) {
			value := text.OneLine(string(members[name]))
			if share := maxShown / len(members); len([]rune(shown)) > maxShown && len([]rune(value)) > share {
				value = fmt.Sprintf("%s [+%d]", text.Clip(value, share), len([]rune(value))-share)
			}
			parts = append(parts, name+"="+value)
		}
		shown = strings.Join(parts, " ")
	}
	return call.Name + " " + strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, text.Clip(shown, maxShown+200))
}
