package agents

import (
	"encoding/json"

	"goalpost/internal/llm"
)

// repeats holds, for each call, its latest result and how often that came in a row.
// The calls need not be neighbours: models ask for several at a time.
type repeats map[string]echo

type echo struct {
	result string
	times  int
}

// spent reports whether a call has told the model all that it will.
func (r repeats) spent(call llm.ToolCall) bool { return r[Canonical(call)].times >= 2 }

func (r *repeats) note(call llm.ToolCall, result Result, mutated bool) {
	key := Canonical(call)
	last := (*r)[key]
	if result.Repeat {
		return
	}
	// After a change, any other call may have something new to say.
	if *r == nil || result.Unlocks || mutated && result.Status != Failed && last.result != result.Text {
		*r = repeats{}
	}
	if last.result != result.Text {
		last = echo{result: result.Text}
	}
	last.times++
	(*r)[key] = last
}

// Canonical is the same for two calls that differ only in their reason or their layout.
func Canonical(call llm.ToolCall) string {
	var members map[string]json.RawMessage
	if json.Unmarshal([]byte(call.Arguments), &members) != nil {
		return call.Name + call.Arguments
	}
	delete(members, "reason")
	sorted, _ := json.Marshal(members) // it was decoded, so it encodes
	return call.Name + string(sorted)
}
