// Package tasks gives a goal's worker its tools for reporting, and reads a round's
// journal into the worker's report. The tools do nothing but end a turn: what a
// call says is in the journal, and none has a way to reach the contract.
package tasks

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"goalpost/dispatch/audit"
	"goalpost/dispatch/teams"
	"goalpost/goal"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/tools"
)

const (
	complete = "tasks_complete"
	block    = "tasks_block"
	update   = "tasks_update"
)

// Owns reports whether a tool is one of these, or a team member's like them. Their calls are
// the worker's own words, and so no evidence.
func Owns(tool string) bool {
	return tool == complete || tool == block || tool == update || tool == teams.HandoffTool
}

// arguments are those of all three.
type arguments struct {
	tools.Explained
	Summary, Obstacle, Notes string
	// Criteria is read later, so that a bad report does not hold up the submission.
	Criteria json.RawMessage
}

// Tools returns the tools. With ledger, they take a report on each criterion.
func Tools(lang i18n.Language, ledger bool) []tools.Tool {
	sentence := llm.Schema{Type: "string"}
	sentences := llm.Schema{Type: "array", Items: &sentence}
	var report []llm.Property
	if ledger {
		report = []llm.Property{{Name: "criteria", Optional: true, Schema: llm.Schema{Type: "array", Description: lang.Text(i18n.TasksArgCriteria), Items: new(llm.Object(
			llm.Property{Name: "id", Schema: sentence},
			llm.Property{Name: "status", Schema: llm.Schema{Type: "string", Enum: []string{string(goal.Covered), string(goal.Candidate), string(goal.Stuck)}}},
			llm.Property{Name: "evidence", Schema: sentences},
			llm.Property{Name: "unresolved", Schema: sentences},
		))}}}
	}
	tool := func(name string, description i18n.Phrase, needs string, given func(arguments) string, more ...llm.Property) tools.Tool {
		prepare := tools.Typed(func(a arguments) (tools.Action, error) {
			if strings.TrimSpace(given(a)) == "" {
				return tools.Action{}, i18n.Error(i18n.FileNeeds, needs)
			}
			return tools.Action{Run: func(context.Context) (tools.Output, error) {
				return tools.Output{Text: lang.Text(i18n.TasksRecorded), Final: name != update}, nil
			}}, nil
		})
		return tools.Tool{
			Spec: tools.Spec(lang, name, description, append([]llm.Property{{Name: needs, Schema: sentence}}, more...)...),
			Prepare: func(written string) (tools.Action, error) {
				if _, field := frozenIn(written); field != "" {
					return tools.Action{}, i18n.Error(i18n.TasksFrozen, field)
				}
				return prepare(written)
			},
		}
	}
	return []tools.Tool{
		tool(complete, i18n.TasksComplete, "summary", func(a arguments) string { return a.Summary }, report...),
		tool(block, i18n.TasksBlock, "obstacle", func(a arguments) string { return a.Obstacle }, report...),
		tool(update, i18n.TasksUpdate, "notes", func(a arguments) string { return a.Notes }),
	}
}

// frozen holds the names under which a model may try to reach the contract.
var frozen = map[string]audit.Kind{
	"acceptance_criteria": audit.ContractFrozen, "title": audit.ContractFrozen, "description": audit.ContractFrozen,
	"goal": audit.ContractFrozen, "objective": audit.ContractFrozen, "contract": audit.ContractFrozen,
	"tags": audit.ReservedTag, "outcome": audit.ReservedTag,
}

func frozenIn(written string) (_ audit.Kind, field string) {
	var members map[string]json.RawMessage
	_ = json.Unmarshal([]byte(written), &members) // the tool itself reports bad ones
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if kind, found := frozen[strings.ToLower(name)]; found {
			return kind, name
		}
	}
	return "", ""
}
