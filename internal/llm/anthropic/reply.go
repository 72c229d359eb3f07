package anthropic

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/ssestream"

	"goalpost/internal/llm"
	"goalpost/internal/llm/wirekit"
)

// endings leaves out schema_enforcement_failed, after which Anthropic says to ask again.
var endings = map[sdk.StopReason]wirekit.Ending{
	sdk.StopReasonEndTurn: wirekit.Finished, sdk.StopReasonToolUse: wirekit.Finished, sdk.StopReasonStopSequence: wirekit.Finished,
	sdk.StopReasonMaxTokens: wirekit.Length, sdk.StopReasonModelContextWindowExceeded: wirekit.Length,
	sdk.StopReasonRefusal:   wirekit.Filtered,
	sdk.StopReasonPauseTurn: wirekit.Length,
}

// reply reads one stream, and one more for each pause.
type reply struct {
	*wirekit.Assembly
	aliases aliases
	blocks  []json.RawMessage
	// signed is set if a block is neither text nor a call, and so cannot be written anew.
	signed bool
	// latest is the type of the block that began last.
	latest string
}

func (r *reply) read(stream *ssestream.Stream[sdk.MessageStreamEventUnion]) error {
	defer stream.Close()
	message := accumulator{joined: map[strand]*strings.Builder{}}
	earlier := r.Usage
	for r.Err() == nil && stream.Next() {
		event := stream.Current()
		if strings.HasSuffix(event.Type, "_stop") {
			continue // at which the SDK would empty arguments that were cut off
		}
		if err := message.add(event); err != nil {
			return err
		}
		r.Usage = earlier.Plus(usage(&message.Message))
		if event.Type == "content_block_start" {
			r.begin(event.ContentBlock.Type)
		}
		r.Text(event.ContentBlock.Text + event.Delta.Text)
		r.Think(event.Delta.Thinking)
		r.Hold(len(event.ContentBlock.RawJSON()) + len(event.Delta.PartialJSON) + len(event.Delta.Signature) + len(event.Delta.Citation.RawJSON()))
	}
	if inside, ok := errors.AsType[*sdk.Error](stream.Err()); ok {
		return wirekit.Classify(0, []byte(inside.RawJSON()))
	}
	// Only now, as the events of several blocks may interleave.
	for _, block := range message.Content {
		r.take(block)
	}
	if err := message.Accumulate(sdk.MessageStreamEventUnion{Type: "message_stop"}); err != nil { // which writes each block's JSON
		return err
	}
	r.Ending, r.Reason = endings[message.StopReason], string(message.StopReason)
	if why := cmp.Or(message.StopDetails.Explanation, string(message.StopDetails.Category)); why != "" && r.Ending == wirekit.Filtered {
		r.Reason += ": " + why
	}
	if message.StopReason == sdk.StopReasonModelContextWindowExceeded && r.Empty() {
		return &llm.Failure{Kind: llm.Overflow, Detail: r.Reason}
	}
	for _, block := range message.Content {
		if block.Type != "text" || strings.TrimSpace(block.Text) != "" { // the server refuses its own empty ones
			r.blocks = append(r.blocks, json.RawMessage(block.RawJSON()))
		}
		r.signed = r.signed || block.Type != "text" && block.Type != "tool_use"
	}
	return stream.Err()
}

// accumulator joins the pieces of a block's strings itself. The SDK copies all that has come for each piece.
type accumulator struct {
	sdk.Message
	joined map[strand]*strings.Builder
}

// strand is one of a block's strings.
type strand struct {
	block int64
	kind  string
}

func (a *accumulator) add(event sdk.MessageStreamEventUnion) error {
	if event.Type == "message_start" { // at which the SDK begins anew
		clear(a.joined)
	}
	d := event.Delta
	event.Delta.Text, event.Delta.Thinking, event.Delta.Signature = "", "", ""
	if err := a.Accumulate(event); err != nil || event.Type != "content_block_delta" {
		return err
	}
	switch block := &a.Content[event.Index]; d.Type {
	case "text_delta":
		a.join(strand{event.Index, d.Type}, &block.Text, d.Text)
	case "thinking_delta":
		a.join(strand{event.Index, d.Type}, &block.Thinking, d.Thinking)
	case "signature_delta":
		a.join(strand{event.Index, d.Type}, &block.Signature, d.Signature)
	}
	return nil
}

func (a *accumulator) join(s strand, whole *string, piece string) {
	if a.joined[s] == nil {
		a.joined[s] = new(strings.Builder)
		a.joined[s].WriteString(*whole)
	}
	a.joined[s].WriteString(piece)
	*whole = a.joined[s].String()
}

// begin starts a paragraph with a block, unless it is text after text: one sentence
// comes in several blocks, to carry citations.
func (r *reply) begin(blockType string) {
	if blockType == "thinking" || blockType == "text" && r.latest != "text" {
		r.Break()
	}
	r.latest = blockType
}

// take notes what a finished block holds, besides its text.
func (r *reply) take(block sdk.ContentBlockUnion) {
	switch block.Type {
	case "tool_use":
		r.Call(block.ID, block.Name).Write(r.aliases.undo(string(block.Input)))
	case "server_tool_use":
		var input struct{ Query string }
		_ = json.Unmarshal(block.Input, &input) // a fetch has none
		r.Searched(input.Query)
	case "web_search_tool_result":
		var found struct{ Content []llm.Source }
		_ = json.Unmarshal([]byte(block.RawJSON()), &found) // one that failed has an error there
		for _, source := range found.Content {
			r.Cite(source.URL, source.Title)
		}
	case "web_fetch_tool_result":
		var fetched struct {
			Content struct {
				URL     string
				Content struct{ Title string }
			}
		}
		_ = json.Unmarshal([]byte(block.RawJSON()), &fetched) // likewise
		r.Cite(fetched.Content.URL, fetched.Content.Content.Title)
	}
}

func usage(message *sdk.Message) llm.Usage {
	u := message.Usage
	used := llm.Usage{Input: u.InputTokens + u.CacheReadInputTokens + u.CacheCreationInputTokens, Cached: u.CacheReadInputTokens, Written: u.CacheCreationInputTokens}
	if message.StopReason != "" { // until then the count is a placeholder
		used.Output = u.OutputTokens
	}
	return used
}
