package anthropic_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"goalpost/internal/llm"
	"goalpost/internal/llm/anthropic"
	"goalpost/internal/llm/llmtest"
	"goalpost/internal/testkit"
)

func connect(t *testing.T, script llmtest.Script) (llm.Model, *llmtest.Server) {
	server := llmtest.NewServer(t, script)
	return anthropic.New(llm.Config{BaseURL: "http://model.test/v1/", Model: "claude-sonnet-5", Client: testkit.Serve(t, server), Tools: anthropic.Tools}), server
}

// cache follows the documented rules: a prefix is written at each boundary, and looked
// for from each boundary up to 20 blocks back.
type cache map[string]bool

// use returns how many of a request's blocks are read, how many are written after those, and how many it has.
func (c cache) use(t *testing.T, body string) (read, written, all int) {
	var req struct {
		Tools    json.RawMessage
		System   []map[string]json.RawMessage
		Messages []struct{ Content []map[string]json.RawMessage }
	}
	if err := json.Unmarshal([]byte(body), &req); err != nil {
		t.Fatal(err)
	}
	blocks, prefixes := req.System, []string{string(req.Tools)}
	for _, m := range req.Messages {
		blocks = append(blocks, m.Content...)
	}
	var boundaries []int
	for i, block := range blocks {
		if strings.Contains(string(block["cache_control"]), `"ttl":"1h"`) {
			boundaries = append(boundaries, i+1)
		}
		delete(block, "cache_control")
		prefixes = append(prefixes, fmt.Sprintf("%s%s", prefixes[i], block))
	}
	for _, end := range boundaries {
		for n := max(end-20, 1); n <= end; n++ {
			if c[prefixes[n]] {
				read = max(read, n)
			}
		}
	}
	for _, end := range boundaries {
		c[prefixes[end]] = true
	}
	return read, slices.Max(boundaries) - read, len(blocks)
}

func TestTheCacheHoldsAcrossRoundsAndTurns(t *testing.T) {
	model, server := connect(t, llmtest.Always(llmtest.Answer{Thinking: "Hm", Calls: slices.Repeat([]llmtest.Call{{Name: "fd"}}, 15)}))
	req, kept := llm.Request{System: "Be brief.", Tools: []llm.ToolSpec{{Name: "fd"}}}, cache{}
	ask := func(want string) {
		t.Helper()
		reply, err := model.Complete(t.Context(), req)
		sent := server.Requests(llmtest.Agent)
		if got := fmt.Sprint(kept.use(t, sent[len(sent)-1].Body)); err != nil || got != want {
			t.Errorf("blocks read, written and sent: got %s, %v; want %s", got, err, want)
		}
		req.Messages = append(req.Messages, llm.Message{Role: llm.Assistant, Calls: reply.Calls, Native: reply.Native})
		for _, call := range reply.Calls {
			req.Messages = append(req.Messages, llm.Message{Role: llm.Tool, CallID: call.ID, Text: "none"})
		}
	}
	turn := func(past int) {
		req.Messages = slices.Repeat([]llm.Message{{Role: llm.User, Text: "Question"}, {Role: llm.Assistant, Text: "Answer"}}, past)
		req.Messages = append(req.Messages, llm.Message{Role: llm.User, Text: "Question, and context that changes"})
	}
	turn(30)
	ask("0 62 62")
	ask("62 31 93")
	ask("93 31 124")
	turn(31)
	ask("61 3 64")

	// A request that none will follow pays for no write but the system prompt's.
	turn(0)
	req.Tools = nil
	ask("0 1 2")
}

func TestAPausedReplyGoesOn(t *testing.T) {
	paused := func(query string) llmtest.Script {
		return llmtest.Always(llmtest.Answer{Text: "Seeking " + query + ".", Finish: "pause_turn", Grounding: &llm.Grounding{Queries: []string{query}}})
	}
	model, server := connect(t, llmtest.InTurn(paused("a"), paused("b"), llmtest.Use("fd", "{}")))
	req := llm.Request{Research: true, Messages: []llm.Message{{Role: llm.User, Text: "hello"}}}
	reply, err := model.Complete(t.Context(), req)
	if err != nil || reply.Text != "Seeking a.\n\nSeeking b." || reply.Truncated || len(reply.Grounding.Queries) != 2 || reply.Usage.Total() != 3*llmtest.Usage {
		t.Fatalf("got %+v, %v", reply, err)
	}
	if third := server.Await(llmtest.Agent, 3); len(third.Messages) != 2 || strings.Count(third.Body, "web_search_tool_result") != 2 || strings.Count(string(reply.Native.Data), `tool_use"`) != 3 {
		t.Errorf("sent %s\nkept %s", third.Body, reply.Native.Data)
	}

	server.SetScript(llmtest.Always(llmtest.Answer{Finish: "pause_turn", Grounding: &llm.Grounding{Queries: []string{"c"}}}))
	reply, err = model.Complete(t.Context(), req)
	if failure, ok := errors.AsType[*llm.Failure](err); !ok || failure.Kind != llm.OverLimit || reply.Usage.Total() != 5*llmtest.Usage {
		t.Errorf("with no end to the pauses: %+v, %v", reply, err)
	}
}

func TestACallThatWasCutOffIsNotTakenForAWholeOne(t *testing.T) {
	const cut = `{"path":"a","content":"The beginn`
	model, _ := connect(t, llmtest.Always(llmtest.Answer{Thinking: "Hm", Calls: []llmtest.Call{{Name: "file", Arguments: cut}}, Finish: "length"}))
	req := llm.Request{Messages: []llm.Message{{Role: llm.User, Text: "hello"}}}
	reply, err := model.Complete(t.Context(), req)
	if err != nil || !reply.Truncated || reply.Calls[0].Arguments != cut {
		t.Fatalf("got %+v, %v", reply, err)
	}
	req.Messages = append(req.Messages, llm.Message{Role: llm.Assistant, Calls: reply.Calls, Native: reply.Native}, llm.Message{Role: llm.Tool, CallID: reply.Calls[0].ID, Text: "not JSON"})
	if _, err := model.Complete(t.Context(), req); err != nil {
		t.Error(err)
	}
}

// stream returns the reply to a stream of events, each given from its type on.
func stream(t *testing.T, events ...string) (llm.Reply, error) {
	var body strings.Builder
	for _, event := range events {
		fmt.Fprintf(&body, "event: %s\ndata: {\"type\":%s}\n\n", strings.Split(event, `"`)[1], event)
	}
	model, _ := connect(t, llmtest.Always(llmtest.Answer{Status: 200, Text: body.String()}))
	return model.Complete(t.Context(), llm.Request{Messages: []llm.Message{{Role: llm.User, Text: "hello"}}})
}

func TestAFetchedPageIsASource(t *testing.T) {
	reply, err := stream(t,
		`"content_block_start","index":0,"content_block":{"type":"web_fetch_tool_result","content":{"url":"https://a.test","content":{"type":"document","title":"A"}}}`,
		`"content_block_stop","index":0`, `"message_delta","delta":{"stop_reason":"end_turn"}`)
	if err != nil || !slices.Equal(reply.Grounding.Sources, []llm.Source{{URL: "https://a.test", Title: "A"}}) {
		t.Errorf("got %+v, %v", reply.Grounding, err)
	}
}

func TestBlocksMayInterleave(t *testing.T) {
	reply, err := stream(t,
		`"content_block_start","index":0,"content_block":{"type":"text","text":"Look"}`,
		`"content_block_start","index":1,"content_block":{"type":"tool_use","id":"a","name":"fd","input":{}}`,
		`"content_block_delta","index":0,"delta":{"type":"text_delta","text":"ing."}`, `"content_block_stop","index":0`,
		`"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"{\"a\":1}"}`, `"content_block_stop","index":1`,
		`"message_delta","delta":{"stop_reason":"tool_use"}`, `"message_stop"`)
	if err != nil || reply.Text != "Looking." || !slices.Equal(reply.Calls, []llm.ToolCall{{ID: "a", Name: "fd", Arguments: `{"a":1}`}}) {
		t.Errorf("got %+v, %v", reply, err)
	}
}

func TestAStreamThatBeginsAnewKeepsOnlyItsLastSignature(t *testing.T) {
	attempt := func(signature string) []string {
		return []string{
			`"message_start","message":{"content":[]}`, `"content_block_start","index":0,"content_block":{"type":"thinking"}`,
			`"content_block_delta","index":0,"delta":{"type":"signature_delta","signature":"` + signature + `"}`,
		}
	}
	reply, err := stream(t, slices.Concat(attempt("first"), attempt("second"), []string{
		`"content_block_start","index":1,"content_block":{"type":"tool_use","id":"a","name":"fd","input":{}}`, `"message_delta","delta":{"stop_reason":"tool_use"}`,
	})...)
	if err != nil || reply.Native == nil || !strings.Contains(string(reply.Native.Data), `"signature":"second"`) {
		t.Errorf("got %+v, %v", reply, err)
	}
}

func TestEndingsWithoutAnAnswerSayWhy(t *testing.T) {
	for delta, want := range map[string]llm.Failure{
		`"refusal","stop_details":{"type":"refusal","category":"cyber","explanation":"Not this."}`: {Kind: llm.Declined, Detail: "refusal: Not this."},
		`"refusal","stop_details":{"type":"refusal","category":"cyber","explanation":null}`:        {Kind: llm.Declined, Detail: "refusal: cyber"},
		`"schema_enforcement_failed","stop_details":null`:                                          {Kind: llm.Unavailable, Detail: "schema_enforcement_failed"},
	} {
		_, err := stream(t, `"message_delta","delta":{"stop_reason":`+delta+`}`)
		if failure, ok := errors.AsType[*llm.Failure](err); !ok || failure.Kind != want.Kind || !strings.HasSuffix(failure.Detail, want.Detail) {
			t.Errorf("%s: got %v", delta, err)
		}
	}
}
