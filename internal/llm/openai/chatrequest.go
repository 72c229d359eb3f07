package openai

import (
	"encoding/json"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"slices"

	sdk "github.com/openai/openai-go/v4"
	"github.com/openai/openai-go/v4/shared"

	"goalpost/internal/llm"
	"goalpost/internal/llm/wirekit"
)

// chatRequest is written in one pass. The SDK's own type scans its text again at each level of
// nesting, which took a fifth of a reply's CPU, and loses the order of a schema.
type chatRequest struct {
	Model         string `json:"model"`
	Stream        bool   `json:"stream"`
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options,omitzero"`
	MaxTokens           int64                                 `json:"max_tokens,omitzero"`
	MaxCompletionTokens int64                                 `json:"max_completion_tokens,omitzero"`
	Effort              shared.ReasoningEffort                `json:"reasoning_effort,omitzero"`
	Format              *shared.ResponseFormatJSONSchemaParam `json:"response_format,omitzero"`
	ToolChoice          string                                `json:"tool_choice,omitzero"`
	Tools               []functionTool                        `json:"tools,omitzero"`
	Messages            []any                                 `json:"messages"`
}

type functionTool struct {
	Type     string `json:"type"`
	Function struct {
		Name        string         `json:"name"`
		Description string         `json:"description"`
		Parameters  jsontext.Value `json:"parameters"`
	} `json:"function"`
}

type plainMessage struct {
	Role    string `json:"role"`
	Content string `json:"content"`
	CallID  string `json:"tool_call_id,omitempty"`
}

// lenient writes what a tool has read, and what an MCP server calls a schema, as encoding/json would.
var lenient = jsonv2.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

func (w *Wire) encode(req *llm.Request, quirks quirk) ([]byte, error) {
	r := chatRequest{Model: w.config.Model, Stream: true, Effort: shared.ReasoningEffort(req.Effort), Messages: w.messages(req, quirks)}
	r.StreamOptions.IncludeUsage = !quirks.has(noStreamOptions)
	// The older name comes first: a server that lacks it says so, while many ignore the newer.
	if quirks.has(completionTokens) {
		r.MaxCompletionTokens = w.config.MaxOutputTokens
	} else {
		r.MaxTokens = w.config.MaxOutputTokens
	}
	if len(req.Tools) > 0 && (!req.ForbidTools || !quirks.has(noToolChoice)) {
		if r.Tools = functionTools(req.Tools); req.ForbidTools {
			r.ToolChoice = "none"
		}
		if quirks.has(noThinkingWithTools) {
			r.Effort = shared.ReasoningEffortNone
		}
	}
	if req.Format != nil {
		r.Format = responseFormat(req.Format)
	}
	return jsonv2.Marshal(&r, lenient)
}

func responseFormat(format *llm.Format) *shared.ResponseFormatJSONSchemaParam {
	return &shared.ResponseFormatJSONSchemaParam{
		JSONSchema: shared.ResponseFormatJSONSchemaJSONSchemaParam{Name: format.Name, Schema: format.Schema, Strict: sdk.Bool(true)},
	}
}

func functionTools(specs []llm.ToolSpec) []functionTool {
	offered := make([]functionTool, len(specs))
	for i, tool := range specs {
		f := &offered[i].Function
		offered[i].Type, f.Name, f.Description, f.Parameters = "function", tool.Name, tool.Description, wirekit.Schema(tool.Parameters)
	}
	return offered
}

func (w *Wire) messages(req *llm.Request, quirks quirk) (out []any) {
	keep := wirekit.AnyID
	if quirks.has(shortIDs) {
		keep = wirekit.ShortID
	}
	history := wirekit.History(req.Messages, w.origin, keep)
	if quirks.has(alternatingRoles) {
		history = alternate(history)
	}
	if req.System != "" {
		out = append(out, plainMessage{Role: "system", Content: req.System})
	}
	for _, m := range history {
		switch {
		case len(m.Media) > 0:
			out = append(out, userMessage(m))
		case m.Role == llm.Assistant && (len(m.Calls) > 0 || m.Native != nil || quirks.has(reasoningRequired)):
			out = append(out, assistantMessage(m, quirks))
		default:
			out = append(out, plainMessage{string(m.Role), m.Text, m.CallID})
		}
	}
	return out
}

// alternate adds each message of the user's to the one before it, unless that is the
// assistant's. A tool's result has no place for media.
func alternate(history []llm.Message) (out []llm.Message) {
	for _, m := range history {
		last := len(out) - 1
		if m.Role == llm.User && last >= 0 && (out[last].Role == llm.User || out[last].Role == llm.Tool && len(m.Media) == 0) {
			out[last].Text += "\n\n" + m.Text
			out[last].Media = slices.Concat(out[last].Media, m.Media)
		} else {
			out = append(out, m)
		}
	}
	return out
}

// chatNative is what other servers add to a message, and want back under the same names.
type chatNative struct {
	Message map[string]json.RawMessage `json:"message,omitempty"`
	// Calls has the extra_content of each call, by its place.
	Calls map[int]json.RawMessage `json:"calls,omitempty"`
}

func assistantMessage(m llm.Message, quirks quirk) sdk.ChatCompletionMessageParamUnion {
	out := sdk.AssistantMessage(m.Text)
	native, _ := wirekit.Native[chatNative](m)
	if len(native.Message) > 0 || quirks.has(reasoningRequired) {
		extra := map[string]any{}
		if quirks.has(reasoningRequired) {
			extra["reasoning_content"] = " " // some take an empty one for a missing one
		}
		for name, value := range native.Message {
			extra[name] = value
		}
		out.OfAssistant.SetExtraFields(extra)
	}
	for i, call := range m.Calls {
		function := &sdk.ChatCompletionMessageFunctionToolCallParam{
			ID: call.ID, Function: sdk.ChatCompletionMessageFunctionToolCallFunctionParam{Name: call.Name, Arguments: call.Arguments},
		}
		signature := native.Calls[i]
		if signature == nil && i == 0 && quirks.has(signatureRequired) {
			signature = json.RawMessage(`{"google":{"thought_signature":"` + wirekit.SkipSignature + `"}}`)
		}
		if signature != nil {
			function.SetExtraFields(map[string]any{"extra_content": signature})
		}
		out.OfAssistant.ToolCalls = append(out.OfAssistant.ToolCalls, sdk.ChatCompletionMessageToolCallUnionParam{OfFunction: function})
	}
	return out
}
