package openai

import (
	"maps"
	"slices"

	"github.com/openai/openai-go/v4/shared"

	"goalpost/internal/llm"
	"goalpost/internal/media"
)

// Dialect is one vendor's variant of the Responses protocol.
type Dialect struct {
	Carries []media.Type

	name string
	// tools has the vendor's name for each of its tools.
	tools map[llm.ProviderTool]string
	// efforts has the nearest to each effort that the vendor lacks.
	efforts map[llm.Effort]llm.Effort
	// summary is what to ask for, where nothing comes unasked.
	summary shared.ReasoningSummary
	// toolChoice is whether calls can be forbidden without taking the tools away.
	toolChoice bool
	// listsSources is whether a search's sources can be asked for, besides the cited ones.
	listsSources bool
	// phases is whether text before a call is marked as commentary. Meta refuses it unmarked,
	// and OpenAI's models take it for a final answer.
	phases bool
	// agentAPI is Perplexity's. It lacks include, and has fields of its own.
	agentAPI bool
}

// The dialects.
var (
	OpenAI = Dialect{
		name: "openai-responses", Carries: []media.Type{media.JPEG, media.PNG, media.PDF},
		tools:   map[llm.ProviderTool]string{llm.WebSearch: "web_search"},
		summary: shared.ReasoningSummaryDetailed, toolChoice: true, listsSources: true, phases: true,
	}
	XAI = Dialect{
		name: "xai", Carries: []media.Type{media.JPEG, media.PNG, media.PDF},
		tools:      map[llm.ProviderTool]string{llm.WebSearch: "web_search", llm.XSearch: "x_search"},
		efforts:    map[llm.Effort]llm.Effort{"none": "low", "minimal": "low"},
		toolChoice: true,
	}
	Perplexity = Dialect{
		name: "perplexity", Carries: []media.Type{media.JPEG, media.PNG},
		tools: map[llm.ProviderTool]string{
			llm.WebSearch: "web_search", llm.URLFetch: "fetch_url", llm.FinanceSearch: "finance_search", llm.PeopleSearch: "people_search",
		},
		efforts:  map[llm.Effort]llm.Effort{"none": "minimal"},
		agentAPI: true,
	}
	Meta = Dialect{
		name: "meta", Carries: []media.Type{media.JPEG, media.PNG, media.PDF, media.MP3, media.WAV, "video/mp4"},
		tools:   map[llm.ProviderTool]string{llm.WebSearch: "web_search"},
		efforts: map[llm.Effort]llm.Effort{"none": "minimal"},
		summary: shared.ReasoningSummaryAuto, phases: true,
	}
)

// Tools returns the provider tools that the vendor has.
func (d Dialect) Tools() []llm.ProviderTool { return slices.Sorted(maps.Keys(d.tools)) }
