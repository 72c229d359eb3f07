package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"

	sdk "github.com/mark3labs/mcp-go/mcp"

	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/text"
	"goalpost/internal/tools"
	"goalpost/internal/tools/mcp/mcpfile"
)

const (
	maxTools       = 100
	maxSchema      = 32 << 10
	maxDescription = 4000
)

// catalog is what a server offers, ready for a prompt.
type catalog struct {
	tools   []tools.Tool
	leftOut []error
}

// offer is a tool as a server lists it.
type offer struct {
	Name, Description string
	InputSchema       json.RawMessage
	Annotations       struct{ ReadOnlyHint bool }
	Execution         struct{ TaskSupport sdk.TaskSupport }
}

// list asks for every page of tools.
func (c *connection) list(s *session) (catalog, error) {
	ctx, cancel := context.WithTimeout(s.ctx, startTimeout)
	defer cancel()
	var offers []json.RawMessage
	var request sdk.ListToolsRequest
	for pages, more := 0, s.hasTools; more && len(offers) <= maxTools; pages++ {
		if pages > maxTools {
			return catalog{}, errBroken
		}
		response, err := overhear(ctx, func(ctx context.Context) error {
			_, err := s.client.ListToolsByPage(ctx, request)
			return err
		})
		var page struct {
			Tools      []json.RawMessage
			NextCursor sdk.Cursor
		}
		if response == nil || response.Error != nil || json.Unmarshal(response.Result, &page) != nil {
			return catalog{}, s.explain(response, err, startTimeout)
		}
		offers, request.Params.Cursor, more = append(offers, page.Tools...), page.NextCursor, page.NextCursor != ""
	}
	return c.catalog(offers), nil
}

func (c *connection) catalog(offers []json.RawMessage) (made catalog) {
	if len(offers) > maxTools {
		offers, made.leftOut = offers[:maxTools], []error{i18n.Error(i18n.MCPToolsSurplus, maxTools)}
	}
	for _, raw := range offers {
		var o offer
		_ = json.Unmarshal(raw, &o) // a member of the wrong type counts as missing
		tool := tools.Tool{
			Spec:    llm.ToolSpec{Name: mcpfile.ToolName(c.server, o.Name), Description: text.Clip(c.hide(o.Description), maxDescription), Parameters: schema(json.RawMessage(c.hide(string(o.InputSchema))))},
			Prepare: remote{c.hub, c.key, o.Name, !o.Annotations.ReadOnlyHint}.prepare,
		}
		var flaw error
		switch {
		case o.Name == "" || slices.ContainsFunc(made.tools, func(t tools.Tool) bool { return byName(t, tool) == 0 }):
			flaw = i18n.Error(i18n.MCPToolName)
		case tool.Spec.Parameters == nil:
			flaw = i18n.Error(i18n.MCPToolSchema, maxSchema)
		case o.Execution.TaskSupport == sdk.TaskSupportRequired:
			flaw = i18n.Error(i18n.MCPToolTask)
		default:
			made.tools = append(made.tools, tool)
			continue
		}
		made.leftOut = append(made.leftOut, i18n.Error(i18n.MCPToolLeftOut, text.Clip(c.hide(o.Name), mcpfile.MaxName), flaw))
	}
	slices.SortFunc(made.tools, byName)
	return made
}

// schema returns a tool's schema without its white space, or nil for one
// that would make a vendor refuse every request of the agent.
func schema(raw json.RawMessage) json.RawMessage {
	var compact bytes.Buffer
	if json.Compact(&compact, raw) != nil || compact.String() == "null" || compact.String() == "{}" {
		return json.RawMessage(`{"type":"object","properties":{}}`) // it takes no arguments
	}
	var top struct{ Type string }
	if compact.Len() > maxSchema || json.Unmarshal(raw, &top) != nil || top.Type != "object" {
		return nil
	}
	return compact.Bytes()
}
