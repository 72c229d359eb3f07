package blackboard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"goalpost/agents"
	"goalpost/dispatch/waves"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/text"
	"goalpost/internal/tools"
	"goalpost/store"
)

// ToolName is the tool's.
const ToolName = "blackboard"

type arguments struct {
	tools.Explained
	Op, Job, Content string
	Agent            agents.ID
	State            Column
}

// Tool returns the tool for a job's turn.
func Tool(lang i18n.Language, c waves.Caller, roster *agents.Roster, writes bool) tools.Tool {
	word := llm.Schema{Type: "string"}
	ops, description := []string{"list", "read"}, i18n.BlackboardReadTool
	more := []llm.Property{{Name: "job", Optional: true, Schema: word}, {Name: "agent", Optional: true, Schema: word}}
	if writes {
		ops, description = append(ops, "write", "append", "move", "remove"), i18n.BlackboardTool
		more = append(more, llm.Property{Name: "content", Optional: true, Schema: word},
			llm.Property{Name: "state", Optional: true, Schema: llm.Schema{Type: "string", Enum: []string{string(Doing), string(OnHold), string(Done)}}})
	}
	return tools.Tool{
		Spec: tools.Spec(lang, ToolName, description, append([]llm.Property{{Name: "op", Schema: llm.Schema{Type: "string", Enum: ops}}}, more...)...),
		Prepare: tools.Typed(func(a arguments) (tools.Action, error) {
			switch a.Job = text.Printable(a.Job); {
			case !slices.Contains(ops, a.Op):
				return tools.Action{}, i18n.Error(i18n.NotOneOf, "op", lang.List(ops))
			case a.Job == "" && a.Op != "list":
				return tools.Action{}, i18n.Error(i18n.FileNeeds, "job")
			case utf8.RuneCountInString(a.Job) > maxJob:
				return tools.Action{}, i18n.Error(i18n.ArgumentTooLong, "job", maxJob)
			}
			return tools.Action{Commit: func(step int) (output tools.Output, _ error) {
				err := c.Update(func(tx *store.Tx) {
					b := load(tx, c.Cause.Scope)
					if output.Unlocks = a.Op != "list" && a.Op != "read"; !output.Unlocks {
						output.Text = b.look(tx, lang, c.Agent, roster.Reach(append(slices.Clip(c.Cause.Waiting), c.Agent)...), a)
						return
					}
					if output.Text = lang.Text(i18n.BlackboardChanged); c.Journal.First(tx, step) {
						tx.Fail(b.change(tx, c.Agent, a))
						b.save(tx)
					}
				})
				return output, err
			}}, nil
		}),
	}
}

func (b *board) look(tx *store.Tx, lang i18n.Language, self agents.ID, team map[agents.ID]bool, a arguments) string {
	sees := func(id agents.ID) bool { return team[id] }
	if a.Op == "read" {
		owner := cmp.Or(agents.ID(strings.ToLower(strings.TrimSpace(string(a.Agent)))), self)
		if n := b.named(owner, a.Job); n != nil && sees(owner) {
			return b.text(tx, n)
		}
		tx.Fail(i18n.Error(i18n.BlackboardNoSuch, owner, a.Job))
	}
	var lines []string
	for _, n := range slices.Concat(b.in(Doing, sees), b.in(OnHold, sees), b.in(Done, sees)) {
		lines = append(lines, fmt.Sprintf("[%s] %s: %s", n.Column, n.Agent, n.Job))
	}
	return cmp.Or(strings.Join(lines, "\n"), lang.Text(i18n.None))
}

func (b *board) change(tx *store.Tx, self agents.ID, a arguments) error {
	n, content := b.named(self, a.Job), strings.TrimSpace(a.Content)
	switch {
	case a.Agent != "" && !strings.EqualFold(string(a.Agent), string(self)):
		return i18n.Error(i18n.BlackboardNotOwn)
	case a.Op == "write" && n != nil:
		return i18n.Error(i18n.BlackboardExists, a.Job)
	case a.Op != "write" && n == nil:
		return i18n.Error(i18n.BlackboardNoSuch, self, a.Job)
	case a.Op == "remove":
		n.discard()
		return nil
	case n != nil && n.Column == Done:
		return i18n.Error(i18n.BlackboardDone, a.Job)
	case a.Op == "move" && a.State != Doing && a.State != OnHold && a.State != Done:
		return i18n.Error(i18n.NotOneOf, "state", fmt.Sprint(Doing, ", ", OnHold, ", ", Done))
	case a.Op == "move":
		n.Column = a.State
		return nil
	case content == "":
		return i18n.Error(i18n.FileNeeds, "content")
	}
	if n != nil {
		content = b.text(tx, n) + "\n" + content
	}
	if utf8.RuneCountInString(content) > maxNote {
		return i18n.Error(i18n.BlackboardTooLong, maxNote)
	}
	if n == nil {
		return b.add(tx, self, a.Job, content)
	}
	texts.Put(tx, b.key(n), content)
	return nil
}
