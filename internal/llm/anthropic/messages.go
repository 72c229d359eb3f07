package anthropic

import (
	"encoding/base64"
	"encoding/json"
	"slices"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"goalpost/internal/llm"
	"goalpost/internal/llm/wirekit"
	"goalpost/internal/media"
)

// boundary lasts an hour, as people take longer than the usual five minutes to reply.
func boundary() sdk.CacheControlEphemeralParam {
	return sdk.CacheControlEphemeralParam{TTL: sdk.CacheControlEphemeralTTLTTL1h}
}

// boundaries returns the messages after which to cache, three at most. A write costs
// double, so each is one that a later request will share.
func boundaries(req llm.Request, history []llm.Message) (after []int) {
	if req.ForbidTools && len(req.Tools) > 0 {
		return nil // a change of tool_choice misses the cache, and no request follows this one
	}
	lastWhere := func(is func(llm.Message) bool) int {
		for i, m := range slices.Backward(history) {
			if m.Role == llm.Assistant && is(m) {
				return i
			}
		}
		return -1
	}
	// For the next turn: the last answer. The message after it has context appended
	// that will be gone by then.
	answer := lastWhere(func(m llm.Message) bool { return len(m.Calls) == 0 })
	after = append(after, answer)
	if len(req.Tools) > 0 {
		// For the next round: the end. And where the last round ended, since the server
		// looks back only 20 blocks for it.
		if calls := lastWhere(func(m llm.Message) bool { return len(m.Calls) > 0 }); calls > answer {
			after = append(after, calls-1)
		}
		after = append(after, len(history)-1)
	}
	return after
}

// messages puts a round's results, and whatever follows them, into one message of the user's.
func messages(history []llm.Message, boundaries []int) (out []sdk.MessageParam) {
	for i, m := range history {
		content := blocks(m)
		if control := content[len(content)-1].GetCacheControl(); control != nil && slices.Contains(boundaries, i) {
			*control = boundary()
		}
		switch last := len(out) - 1; {
		case m.Role == llm.Assistant:
			out = append(out, sdk.NewAssistantMessage(content...))
		case last >= 0 && out[last].OfUser != nil:
			out[last].OfUser.Content = append(out[last].OfUser.Content, content...)
		default:
			out = append(out, sdk.NewUserMessage(content...))
		}
	}
	return out
}

func blocks(m llm.Message) (out []sdk.ContentBlockParamUnion) {
	if m.Role == llm.Tool {
		return append(out, sdk.NewToolResultBlock(m.CallID, m.Text, false))
	}
	if native, _ := wirekit.Native[[]json.RawMessage](m); len(native) > 0 {
		return replayed(native)
	}
	for _, file := range m.Media {
		encoded := base64.StdEncoding.EncodeToString(file.Content)
		if file.Type == media.PDF {
			out = append(out, sdk.NewDocumentBlock(sdk.Base64PDFSourceParam{Data: encoded}))
		} else {
			out = append(out, sdk.NewImageBlockBase64(string(file.Type), encoded))
		}
	}
	if m.Text != "" {
		out = append(out, sdk.NewTextBlock(m.Text))
	}
	for _, call := range m.Calls {
		out = append(out, sdk.NewToolUseBlock(call.ID, json.RawMessage(call.Arguments), call.Name))
	}
	return out
}

func replayed(native []json.RawMessage) (out []sdk.ContentBlockParamUnion) {
	for _, block := range native {
		out = append(out, param.Override[sdk.ContentBlockParamUnion](block))
	}
	return out
}
