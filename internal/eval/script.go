package eval

import (
	"context"
	"encoding/json"

	"goalpost/agents"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/text"
)

// script is the worker of a judge case. It goes through the file tool, so that the judge
// is given the record and the receipts that a model's work would have left.
type script struct {
	Case
	folder agents.Workspace
}

// Complete implements [llm.Model].
func (s script) Complete(_ context.Context, req llm.Request) (llm.Reply, error) {
	if calls := s.calls(); len(req.Messages) == 1 && len(calls) > 0 {
		return llm.Reply{Calls: calls}, nil
	}
	for _, name := range sorted(s.Written) { // or the judge would be scored on another case
		if content, _, err := s.folder.Load(name, maxLoadMiB); err != nil || string(content) != s.Written[name] {
			return llm.Reply{}, i18n.Error(i18n.EvalNotWritten, name)
		}
	}
	return llm.Reply{Text: s.Submission}, nil
}

// calls read the inputs first: work that never did would rightly look invented.
func (s script) calls() (calls []llm.ToolCall) {
	call := func(arguments map[string]any) {
		encoded, _ := json.Marshal(arguments) // strings and booleans always encode
		calls = append(calls, llm.ToolCall{ID: text.Random(9), Name: "file", Arguments: string(encoded)})
	}
	for _, name := range sorted(s.Files) {
		call(map[string]any{"op": "read", "path": name})
	}
	for _, name := range sorted(s.Written) {
		call(map[string]any{"op": "write", "path": name, "content": s.Written[name], "overwrite": true})
	}
	return calls
}
