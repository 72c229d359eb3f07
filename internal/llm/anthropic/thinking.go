package anthropic

import (
	"slices"
	"strconv"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"

	"goalpost/internal/llm"
)

// The generations at which thinking changed, as ten times their version.
const (
	adaptive = 46 // an effort in place of a budget
	hidden   = 47 // no summary unless asked, and the effort xhigh
	always   = 50 // thinks unasked, and some cannot be told not to
)

const minBudget = 1024

var budgets = map[llm.Effort]int64{"minimal": minBudget, "low": 2048, "medium": 8192, "high": 16_384, "xhigh": 24_000}

// generation reads the version in a name such as claude-opus-4-6 or claude-3-7-sonnet.
// It is 0 for other makers' models, whose servers mostly know the oldest form.
func generation(model string) int {
	_, name, _ := strings.Cut(strings.ToLower(model), "claude")
	if strings.Contains(name, "mythos") {
		return always
	}
	version, weight := 0, 10
	for _, digits := range strings.FieldsFunc(name, func(r rune) bool { return r < '0' || r > '9' }) {
		if len(digits) > 1 { // a date
			break
		}
		n, _ := strconv.Atoi(digits)
		version, weight = version+n*weight, weight/10
	}
	return version
}

func thinking(generation int, effort llm.Effort, maxTokens int64, history []llm.Message) (config sdk.ThinkingConfigParamUnion, _ sdk.OutputConfigEffort) {
	if generation < adaptive {
		if budget := min(budgets[effort], maxTokens*3/4); budget >= minBudget && !begunWithoutThinking(history) {
			config.OfEnabled = &sdk.ThinkingConfigEnabledParam{BudgetTokens: budget}
		}
		return config, ""
	}
	if generation < always && (effort == "" || effort == "none") {
		return config, ""
	}
	if config.OfAdaptive = new(sdk.ThinkingConfigAdaptiveParam); generation >= hidden {
		config.OfAdaptive.Display = sdk.ThinkingConfigAdaptiveDisplaySummarized
	}
	switch {
	case effort == "none" || effort == "minimal":
		effort = "low"
	case effort == "xhigh" && generation < hidden:
		effort = "high"
	}
	return config, sdk.OutputConfigEffort(effort)
}

// begunWithoutThinking reports whether the turn's first calls have no thinking block,
// as when another model made them. A budget is refused for the rest of such a turn.
func begunWithoutThinking(history []llm.Message) (without bool) {
	for _, m := range slices.Backward(history) {
		if m.Role == llm.Assistant && len(m.Calls) == 0 {
			break
		}
		if m.Role == llm.Assistant {
			without = m.Native == nil
		}
	}
	return without
}
