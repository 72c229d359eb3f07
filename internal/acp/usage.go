package acp

import (
	sdk "github.com/coder/acp-go-sdk"

	"goalpost/internal/llm"
)

// maxAmount bounds a count of tokens or dollars, so that no sum of them overflows.
const maxAmount = 1e10

// tokens reads an agent's counts. The protocol does not say which include which.
// Claude's and Codex's adapters count the cache beside the input, and thoughts within
// the output; Gemini CLI does the opposite, and leaves its thoughts out of the total.
func tokens(reported sdk.Usage) llm.Usage {
	count := func(n int64) int64 { return min(max(n, 0), maxAmount) }
	usage := llm.Usage{
		Input: count(reported.InputTokens), Output: count(reported.OutputTokens),
		Cached: count(orZero(reported.CachedReadTokens)), Written: count(orZero(reported.CachedWriteTokens)),
	}
	total, input := count(reported.TotalTokens), usage.Input+usage.Cached+usage.Written
	if reported.CachedReadTokens != nil && total >= input+usage.Output {
		usage.Input, usage.Output = input, total-input
	} else {
		usage.Input = max(usage.Input, usage.Cached+usage.Written)
		usage.Output += count(orZero(reported.ThoughtTokens))
	}
	return usage
}
