package judge

import (
	"encoding/json"
	"slices"
	"strings"

	"goalpost/goal"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/text"
)

// The bounds of a prompt, in characters. Every cut is marked.
const (
	maxSubmission = 60_000
	// maxRecord is shared out from the latest call backwards. Once it is spent,
	// a call keeps only briefCall of its arguments and of its result.
	maxRecord = 80_000
	maxCall   = 30_000
	briefCall = 200
	maxCalls  = 300
)

// Case is all that the judge may know.
type Case struct {
	Contract  goal.Contract
	Workspace string
	// Context is what came with the goal: a quoted message, or files.
	Context string
	// Submission is the worker's word.
	Submission string
	// Calls is what the tools really did, over all rounds.
	Calls []Call
	// Feedback is what the judge said about earlier rounds.
	Feedback []string
}

// Call is one entry of the tool record.
type Call struct {
	Round     int    `json:"round"`
	Tool      string `json:"tool"`
	Status    string `json:"status"`
	Arguments string `json:"arguments"`
	Result    string `json:"result"`
}

func (c Case) prompt(lang i18n.Language, divisor int) string {
	submission := shorten(lang, c.Submission, maxSubmission/divisor)
	if submission == "" {
		submission = lang.Text(i18n.None)
	}
	return llm.Blocks(lang,
		llm.Block{Name: "goal", Text: c.Contract.Objective},
		llm.Block{Name: "criteria", Text: c.Contract.Checklist()},
		llm.Block{Name: "context", Text: shorten(lang, c.Context, maxSubmission/divisor)},
		llm.Block{Name: "worker_working_directory", Text: c.Workspace},
		llm.Block{Name: "earlier_feedback", Text: strings.Join(c.Feedback, "\n\n")},
		llm.Block{Name: "tool_record", Text: c.record(lang, divisor)},
		llm.Block{Name: "submission", Text: submission},
	)
}

// record writes one line of JSON for each call, so that no argument or result
// can pose as another call.
func (c Case) record(lang i18n.Language, divisor int) string {
	if len(c.Calls) == 0 {
		return lang.Text(i18n.None)
	}
	var out strings.Builder
	omitted := max(0, len(c.Calls)-maxCalls/divisor)
	if omitted > 0 {
		out.WriteString(lang.Text(i18n.JudgeCallsOmitted, omitted) + "\n")
	}
	calls, room := slices.Clone(c.Calls[omitted:]), maxRecord/divisor
	// Arguments first: they hold what was written, which is the work itself.
	for _, field := range []func(*Call) *string{
		func(c *Call) *string { return &c.Arguments },
		func(c *Call) *string { return &c.Result },
	} {
		for i := range slices.Backward(calls) {
			value := field(&calls[i])
			*value = shorten(lang, *value, min(max(room, briefCall), maxCall))
			room -= len([]rune(*value))
		}
	}
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	for _, call := range calls {
		_ = encoder.Encode(call) // strings into a Builder cannot fail
	}
	return strings.TrimSpace(out.String())
}

func shorten(lang i18n.Language, s string, limit int) string {
	if head, cut := text.Head(s, limit); cut {
		return head + lang.Text(i18n.JudgeTextOmitted, len(s)-len(head))
	}
	return s
}
