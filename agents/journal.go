package agents

import (
	"slices"

	"goalpost/internal/llm"
	"goalpost/internal/tools"
)

// Journal is the steps of one or more turns, in order.
type Journal []Step

// Step is one entry of a journal. Exactly one field is set. Intent and Result
// belong to the latest reply's first call that has no result yet: position
// decides, because some servers give several calls the same id.
type Step struct {
	// Reply is a model's reply that calls tools.
	Reply *llm.Reply `json:"reply,omitempty"`
	// Intent says that a call which may change something is about to run.
	Intent bool    `json:"intent,omitempty"`
	Result *Result `json:"result,omitempty"`
}

// Status is how a tool call ended.
type Status string

// The ways in which a call ends.
const (
	OK      Status = "ok"
	Failed  Status = "failed"
	Unknown Status = "outcome_unknown"
)

// Result is what a tool call gave.
type Result struct {
	Status Status `json:"status"`
	tools.Output
}

// Call is a tool call that ran, or may have.
type Call struct {
	llm.ToolCall
	Result
	// Mutating is set if the call set out to change something.
	Mutating bool
}

// Changed reports whether the call may have changed anything.
func (c Call) Changed() bool { return c.Mutating && c.Status != Failed }

// Changed reports whether any call may have changed anything.
func (j Journal) Changed() bool { return slices.ContainsFunc(j.Calls(), Call.Changed) }

// LastText returns the latest that the model said beside a tool call, or "".
func (j Journal) LastText() string {
	for _, step := range slices.Backward(j) {
		if step.Reply != nil && step.Reply.Text != "" {
			return step.Reply.Text
		}
	}
	return ""
}

// Calls returns the record of what the tools really did.
func (j Journal) Calls() []Call {
	var calls []Call
	var pending []llm.ToolCall
	begun := false
	for _, step := range j {
		if step.Reply != nil {
			pending, begun = step.Reply.Calls, false
			continue
		}
		if !begun {
			calls = append(calls, Call{ToolCall: pending[0], Result: Result{Status: Unknown}, Mutating: step.Intent})
			pending = pending[1:]
		}
		if begun = step.Intent; step.Result != nil {
			calls[len(calls)-1].Result = *step.Result
		}
	}
	return calls
}
