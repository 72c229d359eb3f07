package openai

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/shared"

	"goalpost/internal/llm"
	"goalpost/internal/llm/wirekit"
)

// Wire speaks chat completions. It implements [llm.Model] and [llm.Transcriber].
type Wire struct {
	config llm.Config
	origin string
	chat   sdk.ChatCompletionService
	audio  sdk.AudioTranscriptionService
	quirks quirks
}

// New returns a wire. It does no I/O.
func New(c llm.Config) *Wire {
	options := options(c)
	return &Wire{
		config: c, origin: "openai/" + c.Model,
		chat: sdk.NewChatCompletionService(options...), audio: sdk.NewAudioTranscriptionService(options...),
	}
}

// Complete implements [llm.Model].
func (w *Wire) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	return wirekit.Complete(ctx, req, func(ctx context.Context, a *wirekit.Assembly) error {
		var res *http.Response
		quirks := w.quirks.load()
		if req.ForbidTools && quirks.has(noToolChoice) {
			req.Tools = nil
		}
		stream := w.chat.NewStreaming(ctx, w.params(req, quirks), append(w.bulk(req, quirks), option.WithResponseInto(&res))...)
		defer stream.Close()
		err := stream.Err()
		if err == nil {
			err = (&chatReply{Assembly: a}).read(res, w.origin)
		}
		return w.quirks.learn(ctx, chatCues, quirks, err)
	})
}

func (w *Wire) params(req llm.Request, quirks quirk) sdk.ChatCompletionNewParams {
	p := sdk.ChatCompletionNewParams{Model: w.config.Model, ReasoningEffort: shared.ReasoningEffort(req.Effort)}
	if !quirks.has(noStreamOptions) {
		p.StreamOptions.IncludeUsage = sdk.Bool(true)
	}
	// The older name comes first: a server that lacks it says so, while many ignore the newer.
	if limit := w.config.MaxOutputTokens; limit > 0 && quirks.has(completionTokens) {
		p.MaxCompletionTokens = sdk.Int(limit)
	} else if limit > 0 {
		p.MaxTokens = sdk.Int(limit)
	}
	if len(req.Tools) > 0 && req.ForbidTools {
		p.ToolChoice.OfAuto = sdk.String("none")
	}
	if len(req.Tools) > 0 && quirks.has(noThinkingWithTools) {
		p.ReasoningEffort = shared.ReasoningEffortNone
	}
	if req.Format != nil {
		p.ResponseFormat.OfJSONSchema = responseFormat(req.Format)
	}
	return p
}

func responseFormat(format *llm.Format) *shared.ResponseFormatJSONSchemaParam {
	return &shared.ResponseFormatJSONSchemaParam{
		JSONSchema: shared.ResponseFormatJSONSchemaJSONSchemaParam{Name: format.Name, Schema: format.Schema, Strict: sdk.Bool(true)},
	}
}

type plainMessage struct {
	Role    string `json:"role"`
	Content string `json:"content"`
	CallID  string `json:"tool_call_id,omitempty"`
}

type functionTool struct {
	Type     string `json:"type"`
	Function struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		Parameters  json.RawMessage `json:"parameters"`
	} `json:"function"`
}

// bulk sets the tools and the messages. The SDK's own types scan their text again at each
// level of nesting, which took a fifth of a reply's CPU, and lose the order of a schema.
func (w *Wire) bulk(req llm.Request, quirks quirk) (options []option.RequestOption) {
	offered := make([]functionTool, len(req.Tools))
	for i, tool := range req.Tools {
		f := &offered[i].Function
		offered[i].Type, f.Name, f.Description, f.Parameters = "function", tool.Name, tool.Description, wirekit.Schema(tool.Parameters)
	}
	if len(offered) > 0 {
		options = append(options, option.WithJSONSet("tools", offered))
	}
	return append(options, option.WithJSONSet("messages", w.messages(req, quirks)))
}

func (w *Wire) messages(req llm.Request, quirks quirk) (out []any) {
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
