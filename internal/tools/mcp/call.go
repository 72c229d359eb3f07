package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	sdk "github.com/mark3labs/mcp-go/mcp"

	"goalpost/internal/i18n"
	"goalpost/internal/tools"
)

const maxArguments = 1 << 20

// remote is one tool of a server. It finds its connection when it is called,
// so that a turn goes on working across a reload.
type remote struct {
	hub *Hub
	key
	name    string
	mutates bool
}

func (r remote) prepare(arguments string) (tools.Action, error) {
	action := tools.Action{Mutates: r.mutates}
	raw := json.RawMessage(cmp.Or(strings.TrimSpace(arguments), "{}"))
	if len(raw) > maxArguments || raw[0] != '{' || !json.Valid(raw) {
		return action, i18n.Error(i18n.MCPArguments, maxArguments)
	}
	action.Run = func(ctx context.Context) (tools.Output, error) { return r.call(ctx, raw) }
	return action, nil
}

// call sends the call at most once.
func (r remote) call(ctx context.Context, arguments json.RawMessage) (none tools.Output, _ error) {
	roster := r.hub.roster()
	c := roster.connections[r.key]
	if c == nil || c.plan.Disabled {
		return none, i18n.Error(i18n.MCPNotSent, r.server, i18n.Error(i18n.MCPStopped))
	}
	s, err := c.ready(ctx)
	if err != nil {
		return none, cmp.Or(ctx.Err(), i18n.Error(i18n.MCPNotSent, r.server, err))
	}
	bounded, cancel := context.WithTimeout(ctx, c.plan.Timeout)
	defer cancel()
	response, err := overhear(bounded, func(ctx context.Context) error {
		_, err := s.client.CallTool(ctx, sdk.CallToolRequest{Params: sdk.CallToolParams{Name: r.name, Arguments: arguments}})
		return err
	})
	var outcome result
	switch {
	case response != nil && response.Error != nil:
		outcome = result{IsError: true, Content: []content{{Type: sdk.ContentTypeText, Text: response.Error.Message}}}
	case response == nil || json.Unmarshal(response.Result, &outcome) != nil:
		return tools.Output{Uncertain: r.mutates}, cmp.Or(ctx.Err(), i18n.Error(i18n.MCPNoResult, r.server, s.explain(nil, err, c.plan.Timeout)))
	case outcome.ResultType == sdk.ResultTypeInputRequired:
		return none, i18n.Error(i18n.MCPNeedsInput)
	}
	// Masked first: a secret that was cut would not be recognised.
	said := bound(roster.Language, c.hide(outcome.text(roster.Language)))
	if outcome.IsError {
		return none, i18n.Error(i18n.MCPToolFailed, said)
	}
	return tools.Output{Text: said}, nil
}
