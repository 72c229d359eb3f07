// Package asides shows what a provider says beside an answer: its sources, its thinking,
// and that another model stood in. Each stands apart from the answer, so that neither
// passes for the other, and none goes back to the model.
package asides

import (
	"slices"
	"strings"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/text"
)

const (
	maxSources, maxQueries = 100, 20
	maxThinking            = 3000
)

// Asides are those of one or more replies.
type Asides struct {
	Grounding *llm.Grounding `json:"grounding,omitempty"`
	// More counts the sources beyond those.
	More int `json:"more,omitempty"`

	Thinking   string          `json:"-"`
	Substitute *llm.Substitute `json:"-"`
}

// Of gathers those of a turn.
func Of(steps agents.Journal, last llm.Reply) (a Asides) {
	for _, step := range steps {
		if step.Reply != nil {
			a.Add(*step.Reply)
		}
	}
	a.Add(last)
	return a
}

// Add takes in a reply's.
func (a *Asides) Add(r llm.Reply) {
	if a.Thinking = strings.TrimSpace(a.Thinking + "\n\n" + r.Thinking); r.Substitute != nil {
		a.Substitute = r.Substitute
	}
	if r.Grounding == nil {
		return
	}
	var g llm.Grounding
	if a.Grounding != nil {
		g = llm.Grounding{Queries: slices.Clone(a.Grounding.Queries), Sources: slices.Clone(a.Grounding.Sources)}
	}
	for _, query := range r.Grounding.Queries {
		if query = text.Clip(text.Printable(query), 100); len(g.Queries) < maxQueries && !slices.Contains(g.Queries, query) {
			g.Queries = append(g.Queries, query)
		}
	}
	for _, source := range r.Grounding.Sources {
		switch {
		case slices.ContainsFunc(g.Sources, func(s llm.Source) bool { return s.URL == source.URL }):
		case len(g.Sources) == maxSources:
			a.More++
		default:
			g.Sources = append(g.Sources, source)
		}
	}
	a.Grounding = &g
}

// Sources is empty if the provider looked nothing up.
func (a Asides) Sources(lang i18n.Language) channels.Markdown {
	if a.Grounding == nil {
		return ""
	}
	lines := []channels.Markdown{channels.Say(lang, i18n.AsideSources, len(a.Grounding.Sources)+a.More)}
	if len(a.Grounding.Queries) > 0 {
		lines = append(lines, channels.Say(lang, i18n.AsideQueries, strings.Join(a.Grounding.Queries, " · ")))
	}
	for _, s := range a.Grounding.Sources {
		// Not a link under its title, with which a page could pose as another.
		lines = append(lines, channels.Escape(text.Printable("• "+text.Clip(s.Title, 80)+" "+s.URL)))
	}
	if a.More > 0 {
		lines = append(lines, channels.Say(lang, i18n.GoalsMore, a.More))
	} else if len(a.Grounding.Sources) == 0 {
		lines = append(lines, channels.Say(lang, i18n.AsideNoSources))
	}
	return channels.Lines(lines...)
}

// Thoughts is empty if the provider gave none.
func (a Asides) Thoughts(lang i18n.Language) channels.Markdown {
	if a.Thinking == "" {
		return ""
	}
	return channels.Paragraphs(channels.Say(lang, i18n.AsideThinking), channels.Markdown(text.Abridge(a.Thinking, maxThinking)))
}

// Substitution says, in plain text, which model stood in and why.
func Substitution(lang i18n.Language, s llm.Substitute) string {
	return lang.Text(i18n.AsideSubstitute, s.Answered, s.Failed, s.Cause.Explain(lang))
}
