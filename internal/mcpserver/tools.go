package mcpserver

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"
	"unicode/utf8"

	sdk "github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"goalpost/internal/i18n"
	"goalpost/internal/text"
)

const (
	maxText     = 32_000
	maxLabel    = 64
	maxCriteria = 20
)

func (d *desk) tools() []server.ServerTool {
	say := d.Language.Text
	about := func(p i18n.Phrase) sdk.PropertyOption { return sdk.Description(say(p)) }
	agent, closed := sdk.WithString("agent", about(i18n.MCPArgAgent)), sdk.WithSchemaAdditionalProperties(false)
	return []server.ServerTool{{
		Handler: d.handler(d.ask),
		Tool: sdk.NewTool("ask_agent", sdk.WithDescription(say(i18n.MCPAskTool)), closed,
			sdk.WithString("message", sdk.Required(), about(i18n.MCPArgMessage)), agent,
			sdk.WithString("conversation", about(i18n.MCPArgConversation))),
	}, {
		Handler: d.handler(d.createGoal),
		Tool: sdk.NewTool("create_goal", sdk.WithDescription(say(i18n.MCPGoalTool)), closed,
			sdk.WithString("goal", sdk.Required(), about(i18n.MCPArgGoal)),
			sdk.WithArray("criteria", sdk.Required(), sdk.WithStringItems(), sdk.MinItems(1), sdk.MaxItems(maxCriteria), about(i18n.MCPArgCriteria)), agent),
	}, {
		Handler: d.handler(d.goalStatus),
		Tool: sdk.NewTool("goal_status", sdk.WithDescription(say(i18n.MCPStatusTool)), closed,
			sdk.WithReadOnlyHintAnnotation(true), sdk.WithDestructiveHintAnnotation(false),
			sdk.WithString("id", sdk.Required(), about(i18n.MCPArgID))),
	}}
}

// handler decodes a tool's arguments into A. Every failure becomes a tool
// error, which the caller's model gets to read.
func (d *desk) handler[A any](do func(context.Context, sdk.CallToolRequest, A) (*sdk.CallToolResult, error)) server.ToolHandlerFunc {
	return func(ctx context.Context, request sdk.CallToolRequest) (result *sdk.CallToolResult, _ error) {
		arguments, err := decode[A](request.Params.RawArguments)
		if err == nil {
			result, err = do(ctx, request, arguments)
		}
		if err != nil {
			result = sdk.NewToolResultError(d.Secrets.Hide(d.Language.Explain(err)))
		}
		return result, nil
	}
}

func decode[A any](raw json.RawMessage) (arguments A, _ error) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&arguments); err != nil && len(raw) > 0 {
		return arguments, i18n.Error(i18n.ToolBadArguments, err.Error())
	}
	return arguments, nil
}

func required(name, value string) error {
	if strings.TrimSpace(value) == "" {
		return i18n.Error(i18n.MCPArgMissing, name)
	}
	if utf8.RuneCountInString(value) > maxText {
		return i18n.Error(i18n.MCPArgLong, name, maxText)
	}
	return nil
}

func label(name, value string) error {
	if value != text.Printable(value) || utf8.RuneCountInString(value) > maxLabel {
		return i18n.Error(i18n.MCPArgLabel, name, maxLabel)
	}
	return nil
}
