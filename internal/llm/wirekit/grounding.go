package wirekit

import (
	"cmp"
	"strings"

	"goalpost/internal/llm"
)

// Searched notes that the provider used a tool of its own, with any queries that it names.
func (a *Assembly) Searched(queries ...string) {
	if a.grounding == nil {
		a.grounding, a.asked, a.cited = new(llm.Grounding), map[string]bool{"": true}, map[string]int{}
	}
	for _, query := range queries {
		if !a.asked[query] {
			a.asked[query], a.grounding.Queries = true, append(a.grounding.Queries, query)
			a.Hold(len(query))
		}
	}
}

// Cite notes a source, if it is a web page. People will be given it as a link.
func (a *Assembly) Cite(url, title string) {
	if !strings.HasPrefix(url, "https://") && !strings.HasPrefix(url, "http://") {
		return
	}
	a.Searched()
	a.Hold(len(url) + len(title))
	if _, known := a.cited[url]; !known {
		a.cited[url] = len(a.grounding.Sources)
		a.grounding.Sources = append(a.grounding.Sources, llm.Source{URL: url})
	}
	source := &a.grounding.Sources[a.cited[url]]
	source.Title = cmp.Or(source.Title, title)
}
