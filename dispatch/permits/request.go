package permits

import (
	"context"
	"encoding/json"

	"goalpost/agents"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/text"
	"goalpost/internal/tools"
)

const requestTool = "capability_request"

type grantRequest struct{ Tool, Reason string }

func readRequest(arguments string) (r grantRequest) {
	_ = json.Unmarshal([]byte(arguments), &r) // the tool has taken them already
	return r
}

// Tools returns the tool that asks for a grant, if the agent has any use for one. It runs
// only once [Gate.Admit] has been told yes.
func (g *Gate) Tools() []tools.Tool {
	guards := g.Guards()
	if len(guards.Scoped) == 0 {
		return nil
	}
	word := llm.Schema{Type: "string"}
	return []tools.Tool{{
		Spec: llm.ToolSpec{
			Name: requestTool, Description: g.Language.Text(i18n.PermitRequestTool, g.Language.List(guards.Scoped)),
			Parameters: llm.Object(llm.Property{Name: "tool", Schema: word}, llm.Property{Name: "reason", Schema: word}).JSON(),
		},
		Prepare: tools.Typed(func(r grantRequest) (tools.Action, error) {
			if !Grantable(guards, r.Tool) {
				return tools.Action{}, i18n.Error(i18n.PermitNotScoped, text.Clip(r.Tool, 80), g.Language.List(guards.Scoped))
			}
			return tools.Action{Run: func(context.Context) (tools.Output, error) {
				return tools.Output{Text: g.Language.Text(i18n.PermitGranted, r.Tool), Unlocks: true}, nil
			}}, nil
		}),
	}}
}

// Grantable reports whether a name is that of one scoped tool.
func Grantable(guards agents.Guards, tool string) bool {
	return llm.PlainName(tool) && guards.Scoped.Has(tool)
}
