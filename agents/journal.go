package agents

import (
	"slices"
	"time"

	"goalpost/internal/digest"
	"goalpost/internal/llm"
	"goalpost/internal/tools"
)

// Journal is the steps of one or more turns, in order.
type Journal []Step

// Step is one entry of a journal: a Reply, an Intent or a Result. The last two
// belong to the latest reply's first call that has no result yet: position
// decides, because some servers give several calls the same id.
type Step struct {
	// Reply is a model's reply that calls tools.
	Reply *llm.Reply `json:"reply,omitempty"`
	// Intent says that a call which may change something is about to run.
	Intent bool    `json:"intent,omitempty"`
	Result *Result `json:"result,omitempty"`

	// Paths are the call's. Files, if the turn takes snapshots, is what lay there
	// at its Intent or at its Result.
	Paths []string  `json:"paths,omitempty"`
	Files *Snapshot `json:"files,omitempty"`
	// Were is for a call that may change any file, and so has no Files at its Intent.
	// Its Result has those that it did change, as they Were and as Files.
	Were *Snapshot `json:"were,omitempty"`
	// At is when a change ended, which orders those of turns that run side by side.
	At time.Time `json:"at,omitzero"`
}

// Parcel returns the file that the step sends, or nil.
func (s Step) Parcel() *tools.Parcel {
	if s.Result == nil {
		return nil
	}
	return s.Result.Parcel
}

// Snapshot is the files at and below some paths.
type Snapshot struct {
	Files []Version `json:"files,omitempty"`
	// Partial is set if there may be others.
	Partial bool `json:"partial,omitempty"`
}

// Version is a file at one moment. It may have its Content, or name a Copy of that.
type Version struct {
	Path string `json:"path"`
	digest.File
	Content []byte `json:"content,omitempty"`
	Copy    string `json:"copy,omitempty"`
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
	// Refused marks a change that was never begun.
	Refused bool `json:"refused,omitempty"`
	// Repeat marks a call that was not run, since it would only say the same again.
	Repeat bool `json:"repeat,omitempty"`
	// Deeds are the calls within a [tools.Worker]'s turn.
	Deeds []tools.Deed `json:"deeds,omitempty"`
}

// Call is a tool call that ran, or may have.
type Call struct {
	llm.ToolCall
	Result
	// Mutating is set if the call set out to change something.
	Mutating      bool
	Paths         []string
	Before, After *Snapshot
	At            time.Time
}

// Changed reports whether the call may have changed anything.
func (c Call) Changed() bool {
	if c.Name == workerCall.Name && c.After != nil { // whose deeds say the rest
		return c.After.Partial || len(c.Before.Files)+len(c.After.Files) > 0
	}
	// A command that fails may have written files first.
	return c.Mutating && (c.Status != Failed || c.Paths == nil && c.After != nil && len(c.Before.Files)+len(c.After.Files) > 0)
}

// Changed reports whether any call may have changed anything.
func (j Journal) Changed() bool { return slices.ContainsFunc(j.Calls(), Call.Changed) }

// Uncertain reports whether a change was begun whose outcome nobody knows.
func (j Journal) Uncertain() bool {
	return slices.ContainsFunc(j.Calls(), func(c Call) bool { return c.Status == Unknown })
}

// Usage returns what the recorded replies used.
func (j Journal) Usage() (sum llm.Usage) {
	for _, step := range j {
		if step.Reply != nil {
			sum = sum.Plus(step.Reply.Usage)
		}
	}
	return sum
}

// LastText returns the latest that the model said beside a tool call, or "".
func (j Journal) LastText() string {
	for _, step := range slices.Backward(j) {
		if step.Reply != nil && step.Reply.Text != "" {
			return step.Reply.Text
		}
	}
	return ""
}

// Pending returns the latest reply's calls that have no result yet.
func (j Journal) Pending() (calls []llm.ToolCall) {
	for _, step := range j {
		if step.Reply != nil {
			calls = step.Reply.Calls
		} else if step.Result != nil {
			calls = calls[1:]
		}
	}
	return calls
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
			calls = append(calls, Call{ToolCall: pending[0], Status: Unknown, Paths: step.Paths})
			pending = pending[1:]
		}
		call := &calls[len(calls)-1]
		if begun = step.Intent; begun {
			call.Mutating, call.Before = true, step.Files
		} else {
			call.Result, call.After, call.Mutating = *step.Result, step.Files, call.Mutating || step.Result.Refused
			if call.At = step.At; step.Were != nil {
				call.Before = step.Were
			}
			calls = append(calls[:len(calls)-1], call.deeds()...)
		}
	}
	return calls
}

// Concluded reports whether a call has ended the turn, or one of these tools is about to.
func (j Journal) Concluded(final ...string) bool {
	return j.LastWord() != "" || slices.ContainsFunc(j.Pending(), func(c llm.ToolCall) bool { return slices.Contains(final, c.Name) })
}

// LastWord returns the result of the call that has ended the turn, or "".
func (j Journal) LastWord() string {
	if i := slices.IndexFunc(j, func(step Step) bool { return step.Result != nil && step.Result.Final }); i >= 0 {
		return j[i].Result.Text
	}
	return ""
}
