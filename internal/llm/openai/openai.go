// Package openai is the wire for OpenAI's chat completions, which Ollama, vLLM
// and llama.cpp also serve.
package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/shared"

	"goalpost/internal/llm"
)

// callTimeout leaves room for a long answer from a slow local model.
const callTimeout = 15 * time.Minute

// Wire implements [llm.Model] and [llm.Transcriber].
type Wire struct {
	model string
	chat  sdk.ChatCompletionService
	audio sdk.AudioTranscriptionService
}

// New returns a wire. It does no I/O.
func New(c llm.Config) *Wire {
	// Not NewClient, which would send the environment's OPENAI_* key and headers
	// to whatever server is configured.
	options := []option.RequestOption{
		option.WithBaseURL(c.BaseURL),
		option.WithAPIKey(c.APIKey),
		option.WithHTTPClient(c.Client),
		option.WithMaxRetries(0),
		option.WithMiddleware(classifyResponse),
	}
	return &Wire{
		model: c.Model,
		chat:  sdk.NewChatCompletionService(append(slices.Clip(options), option.WithMiddleware(expectStream))...),
		audio: sdk.NewAudioTranscriptionService(options...),
	}
}

// Complete implements [llm.Model].
func (w *Wire) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	stream := w.chat.NewStreaming(ctx, w.params(req))
	defer stream.Close()
	reply := assembly{draft: req.Draft}
	var err error
	for err == nil && stream.Next() {
		err = reply.add(stream.Current())
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		// Not worth five more tries of the same length.
		return llm.Reply{}, &llm.Failure{Kind: llm.OverLimit, Detail: callTimeout.String()}
	}
	if err = cmp.Or(err, classifyStream(stream.Err())); err != nil {
		return llm.Reply{}, err
	}
	return reply.finish()
}

func (w *Wire) params(req llm.Request) sdk.ChatCompletionNewParams {
	p := sdk.ChatCompletionNewParams{
		Model:           w.model,
		Messages:        []sdk.ChatCompletionMessageParamUnion{sdk.SystemMessage(req.System)},
		ReasoningEffort: shared.ReasoningEffort(req.Effort),
		StreamOptions:   sdk.ChatCompletionStreamOptionsParam{IncludeUsage: sdk.Bool(true)},
	}
	for _, m := range req.Messages {
		p.Messages = append(p.Messages, message(m))
	}
	for _, tool := range req.Tools {
		function := shared.FunctionDefinitionParam{Name: tool.Name, Description: sdk.String(tool.Description)}
		// The typed field is a map, which would lose the order of the properties.
		function.SetExtraFields(map[string]any{"parameters": tool.Parameters})
		p.Tools = append(p.Tools, sdk.ChatCompletionFunctionTool(function))
	}
	if req.ForbidTools {
		p.ToolChoice.OfAuto = param.NewOpt("none")
	}
	if req.Format != nil {
		p.ResponseFormat.OfJSONSchema = &shared.ResponseFormatJSONSchemaParam{
			JSONSchema: shared.ResponseFormatJSONSchemaJSONSchemaParam{Name: req.Format.Name, Schema: req.Format.Schema, Strict: sdk.Bool(true)},
		}
	}
	return p
}

func message(m llm.Message) sdk.ChatCompletionMessageParamUnion {
	switch m.Role {
	case llm.User:
		return userMessage(m)
	case llm.Tool:
		return sdk.ToolMessage(m.Text, m.CallID)
	default:
		return assistantMessage(m)
	}
}

func assistantMessage(m llm.Message) sdk.ChatCompletionMessageParamUnion {
	out := sdk.AssistantMessage(m.Text)
	for _, call := range m.Calls {
		// vLLM and Ollama parse earlier arguments, and refuse the whole request
		// over one that the model left unfinished.
		if !json.Valid([]byte(call.Arguments)) {
			call.Arguments = "{}"
		}
		out.OfAssistant.ToolCalls = append(out.OfAssistant.ToolCalls, sdk.ChatCompletionMessageToolCallUnionParam{
			OfFunction: &sdk.ChatCompletionMessageFunctionToolCallParam{
				ID:       call.ID,
				Function: sdk.ChatCompletionMessageFunctionToolCallFunctionParam{Name: call.Name, Arguments: call.Arguments},
			},
		})
	}
	return out
}
