package openai

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/openai/openai-go/v3"

	"goalpost/internal/llm"
	"goalpost/internal/text"
)

// The limits on one reply.
const (
	maxReplyBytes = 1 << 20
	maxCalls      = 128
)

// assembly puts a reply together from its chunks. The SDK's accumulator goes by
// index alone, and so merges the calls of servers that give each the index 0.
type assembly struct {
	draft  *llm.Draft
	text   strings.Builder
	calls  []*partialCall
	bytes  int
	reason string
	usage  llm.Usage
}

type partialCall struct {
	index     int64
	id, name  string
	arguments strings.Builder
}

func (a *assembly) add(chunk sdk.ChatCompletionChunk) error {
	if u := chunk.Usage; u.PromptTokens+u.CompletionTokens > 0 {
		a.usage = llm.Usage{Input: u.PromptTokens, Output: u.CompletionTokens}
	}
	for _, choice := range chunk.Choices {
		a.reason = cmp.Or(choice.FinishReason, a.reason)
		a.write(&a.text, choice.Delta.Content+choice.Delta.Refusal)
		a.draft.Add(choice.Delta.Content)
		for _, delta := range choice.Delta.ToolCalls {
			call := a.call(delta.Index, delta.ID)
			call.name = cmp.Or(call.name, delta.Function.Name)
			a.write(&call.arguments, delta.Function.Arguments)
		}
	}
	if a.bytes > maxReplyBytes || len(a.calls) > maxCalls {
		return &llm.Failure{Kind: llm.OverLimit, Detail: fmt.Sprintf("%d MiB, %d tool calls", maxReplyBytes>>20, maxCalls)}
	}
	return nil
}

func (a *assembly) write(to *strings.Builder, piece string) {
	to.WriteString(piece)
	a.bytes += len(piece)
}

// call returns the call that a delta continues, or else starts one.
func (a *assembly) call(index int64, id string) *partialCall {
	for _, call := range slices.Backward(a.calls) {
		if call.index == index && (id == "" || id == call.id) {
			return call
		}
	}
	call := &partialCall{index: index, id: id}
	a.calls = append(a.calls, call)
	return call
}

func (a *assembly) finish() (llm.Reply, error) {
	// vLLM ends a reply that it gave up on with "abort" or "error".
	if a.reason == "" || a.reason == "abort" || a.reason == "error" {
		return llm.Reply{}, &llm.Failure{Kind: llm.Unavailable, Detail: "the stream ended before the reply did"}
	}
	reply := llm.Reply{Text: a.text.String(), Usage: a.usage, Truncated: a.reason == "length" || a.reason == "content_filter"}
	for _, call := range a.calls {
		id := cmp.Or(call.id, text.Random(9))
		reply.Calls = append(reply.Calls, llm.ToolCall{ID: id, Name: call.name, Arguments: cmp.Or(call.arguments.String(), "{}")})
	}
	return reply, nil
}
