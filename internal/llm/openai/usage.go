package openai

import (
	"cmp"
	"encoding/json"

	"goalpost/internal/llm"
)

// usage has each figure under all the names that servers give it.
type usage struct {
	Prompt        int64       `json:"prompt_tokens"`
	Input         int64       `json:"input_tokens"`
	Completion    int64       `json:"completion_tokens"`
	Output        int64       `json:"output_tokens"`
	Total         int64       `json:"total_tokens"`
	PromptDetails cacheCounts `json:"prompt_tokens_details"`
	InputDetails  cacheCounts `json:"input_tokens_details"`
	cacheCounts

	// Cost is dollars at OpenRouter, and an object at Perplexity.
	Cost json.RawMessage
	// OwnKey means that OpenRouter's cost is only its fee.
	OwnKey bool `json:"is_byok"`
	// Ticks is xAI's cost, in ten-billionths of a dollar.
	Ticks int64 `json:"cost_in_usd_ticks"`
}

type cacheCounts struct {
	Cached  int64 `json:"cached_tokens"`
	Hit     int64 `json:"prompt_cache_hit_tokens"` // DeepSeek
	Number  int64 `json:"num_cached_tokens"`       // Mistral
	Read    int64 `json:"cache_read_input_tokens"` // Perplexity, LiteLLM
	Written int64 `json:"cache_write_tokens"`
	Created int64 `json:"cache_creation_input_tokens"`
}

// report sets a reply's usage, unless there is none to tell.
func (u *usage) report(to *llm.Usage) {
	if u == nil {
		return
	}
	used := llm.Usage{Input: cmp.Or(u.Prompt, u.Input), Cost: u.cost()}
	// xAI and Gemini count reasoning in the total only.
	used.Output = max(u.Completion, u.Output)
	if used.Input > 0 {
		used.Output = max(used.Output, u.Total-used.Input)
	}
	for _, c := range []cacheCounts{u.PromptDetails, u.InputDetails, u.cacheCounts} {
		used.Cached = max(used.Cached, c.Cached, c.Hit, c.Number, c.Read)
		used.Written = max(used.Written, c.Written, c.Created)
	}
	if used.Total() > 0 {
		*to = used
	}
}

func (u *usage) cost() llm.Money {
	var itemized struct {
		Total float64 `json:"total_cost"`
	}
	if len(u.Cost) > 0 && !u.OwnKey && json.Unmarshal(u.Cost, &itemized.Total) != nil {
		_ = json.Unmarshal(u.Cost, &itemized) // any other shape is no cost
	}
	return llm.Dollars(cmp.Or(itemized.Total, float64(u.Ticks)/1e10))
}
