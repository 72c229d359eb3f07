package wires_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"testing"
	"testing/synctest"

	"goalpost/internal/llm"
	"goalpost/internal/llm/llmtest"
	"goalpost/internal/llm/wires"
	"goalpost/internal/secret"
	"goalpost/internal/testkit"
)

const key = "sk-key-for-tests"

var (
	models = map[string]string{"anthropic": "claude-sonnet-5", "gemini": "gemini-3.6-flash", "perplexity": "anthropic/claude-sonnet-5"}
	fd     = llm.ToolSpec{Name: "fd", Description: "Finds files.", Parameters: llm.Object(llm.Property{Name: "pattern", Schema: llm.Schema{Type: "string"}, Optional: true}).JSON()}
	finds  = llmtest.Answer{Thinking: "I should look.", Text: "Looking.", Calls: []llmtest.Call{{Name: "fd", Arguments: `{"pattern":"名前"}`}, {Name: "fd"}}}
)

// rig is one protocol's wire, on fake time, before a fake server.
type rig struct {
	*testing.T
	name     string
	protocol wires.Protocol
	server   *llmtest.Server
	config   llm.Config
}

func eachProtocol(t *testing.T, script llmtest.Script, test func(r *rig)) {
	for _, name := range slices.Sorted(maps.Keys(wires.Protocols)) {
		t.Run(name, func(t *testing.T) { on(t, name, script, test) })
	}
}

func on(t *testing.T, name string, script llmtest.Script, test func(r *rig)) {
	synctest.Test(t, func(t *testing.T) {
		server := llmtest.NewServer(t, script)
		test(&rig{T: t, name: name, protocol: wires.Protocols[name], server: server, config: llm.Config{
			BaseURL: "http://model.test" + llmtest.BasePath(name), Model: cmp.Or(models[name], "m"), APIKey: key, Client: testkit.Serve(t, server),
		}})
	})
}

func hello() llm.Request {
	return llm.Request{System: "Be brief.", Messages: []llm.Message{{Role: llm.User, Text: "hello"}}, Tools: []llm.ToolSpec{fd}}
}

// try uses a new wire each time, as after a restart.
func (r *rig) try(req llm.Request) (llm.Reply, error) {
	return (&llm.Reliable{Wire: r.protocol.New(r.config), Secrets: secret.NewSet(key)}).Complete(r.Context(), req)
}

func (r *rig) ask(req llm.Request) llm.Reply {
	r.Helper()
	reply, err := r.try(req)
	if err != nil {
		r.Fatal(err)
	}
	return reply
}

func (r *rig) fails(req llm.Request, kind llm.FailureKind, tries int) (llm.Reply, *llm.Failure) {
	r.Helper()
	before := len(r.requests())
	reply, err := r.try(req)
	failure, ok := errors.AsType[*llm.Failure](err)
	if made := len(r.requests()) - before; !ok || failure.Kind != kind || made != tries {
		r.Fatalf("after %d tries: %#v\nwant %s after %d", made, err, kind, tries)
	}
	return reply, failure
}

func (r *rig) requests() []llmtest.Request { return r.server.Requests(llmtest.Agent) }

func (r *rig) last() llmtest.Request { return r.requests()[len(r.requests())-1] }

// round asks, and returns the request with the reply, as it is after being stored, and its results.
func (r *rig) round(req llm.Request) llm.Request {
	r.Helper()
	var reply llm.Reply
	stored, err := json.Marshal(r.ask(req))
	if err = cmp.Or(err, json.Unmarshal(stored, &reply)); err != nil {
		r.Fatal(err)
	}
	req.Messages = append(slices.Clone(req.Messages), llm.Message{Role: llm.Assistant, Text: reply.Text, Calls: reply.Calls, Native: reply.Native})
	for _, call := range reply.Calls {
		req.Messages = append(req.Messages, llm.Message{Role: llm.Tool, CallID: call.ID, Text: "found " + call.Arguments})
	}
	return req
}

func signed(req llmtest.Request) (n int) {
	for _, m := range req.Messages {
		if m.Signed {
			n++
		}
	}
	return n
}
