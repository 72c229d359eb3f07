package openai_test

import (
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"goalpost/internal/llm"
	"goalpost/internal/llm/llmtest"
	"goalpost/internal/llm/openai"
	"goalpost/internal/secret"
	"goalpost/internal/testkit"
)

const key = "sk-key-for-tests"

var hello = llm.Request{System: "be brief", Messages: []llm.Message{{Role: llm.User, Text: "hello"}}}

func connect(t *testing.T, apiKey string, script llmtest.Script) (llm.Model, *llmtest.Server) {
	server := llmtest.NewServer(t, script)
	wire := openai.New(llm.Config{BaseURL: "http://model.test/v1", Model: "m", APIKey: apiKey, Client: testkit.Serve(t, server)})
	return &llm.Reliable{Wire: wire, Secrets: secret.NewSet(apiKey)}, server
}

func TestAReplyIsPutTogether(t *testing.T) {
	model, server := connect(t, key, llmtest.Always(llmtest.Answer{
		Text:  "<think>plan</think>こんにちは😀",
		Calls: []llmtest.Call{{Name: "fd", Arguments: `{"pattern":"名前"}`}, {Name: "fd"}},
	}))
	got, err := model.Complete(t.Context(), hello)
	want := llm.Reply{Text: "こんにちは😀", Usage: llm.Usage{Input: 100, Output: 20}, Calls: []llm.ToolCall{
		{ID: "call_0", Name: "fd", Arguments: `{"pattern":"名前"}`}, {ID: "call_1", Name: "fd", Arguments: "{}"},
	}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}
	if auth := server.Await(llmtest.Agent, 1).Header.Get("Authorization"); auth != "Bearer "+key {
		t.Errorf("Authorization is %q", auth)
	}
}

func TestTheEnvironmentsCredentialsStayHome(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "ambient")
	t.Setenv("OPENAI_ORG_ID", "ambient")
	t.Setenv("OPENAI_CUSTOM_HEADERS", "X-Extra: ambient")
	model, server := connect(t, "", llmtest.Echo)
	if _, err := model.Complete(t.Context(), hello); err != nil {
		t.Fatal(err)
	}
	for name, values := range server.Await(llmtest.Agent, 1).Header {
		if name == "Authorization" || strings.Contains(values[0], "ambient") {
			t.Errorf("sent %s: %s", name, values[0])
		}
	}
}

func TestCallsThatShareAnIndexStayApart(t *testing.T) {
	call := func(id string) string {
		return `data: {"choices":[{"delta":{"tool_calls":[{"index":0,"id":"` + id + `","function":{"name":"fd","arguments":"{}"}}]}}]}` + "\n\n"
	}
	stream := call("a") + call("b") + `data: {"choices":[{"finish_reason":"stop"}]}` + "\n\n"
	model, _ := connect(t, key, llmtest.Always(llmtest.Answer{Status: http.StatusOK, Text: stream}))
	if got, err := model.Complete(t.Context(), hello); err != nil || len(got.Calls) != 2 || got.Calls[1].Arguments != "{}" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestFailuresAreClassifiedAndRetriedInOnePlace(t *testing.T) {
	for name, c := range map[string]struct {
		answer llmtest.Answer
		kind   llm.FailureKind
		tries  int
		says   string
	}{
		"echoed key":   {llmtest.Answer{Status: 401, Text: `{"error":{"message":"Incorrect key ` + key + `"}}`}, llm.KeyRefused, 1, "Incorrect key [secret]"},
		"string error": {llmtest.Answer{Status: 404, Text: `{"error":"no such model"}`}, llm.NotFound, 1, "no such model"},
		"numeric code": {llmtest.Answer{Status: 400, Text: `{"error":{"code":400,"message":"too long"}}`}, llm.Refused, 1, "HTTP 400: too long"},
		"no credit":    {llmtest.Answer{Status: 429, Text: `{"error":{"code":"insufficient_quota"}}`}, llm.QuotaSpent, 1, "no credit"},
		"long wait":    {llmtest.Answer{Status: 429, RetryAfter: "90"}, llm.RateLimited, 1, "90 seconds"},
		"proxy page":   {llmtest.Answer{Status: 502, Text: "<html>Bad Gateway</html>"}, llm.Unavailable, 6, "HTTP 502"},
		"cut stream":   {llmtest.Answer{Status: 200, Text: `data: {"choices":[{"delta":{"content":"Hel"}}]}` + "\n\n"}, llm.Unavailable, 6, "stream ended"},
		"aborted":      {llmtest.Answer{Text: "The answer is", Finish: "abort"}, llm.Unavailable, 6, "stream ended"},
		"a web page":   {llmtest.Answer{Status: 200, Text: "<html>Welcome</html>"}, llm.NotFound, 1, "text/html"},
		"late refusal": {llmtest.Answer{Status: 200, Text: `data: {"error":{"code":400,"message":"too long"}}` + "\n\n"}, llm.Refused, 1, "HTTP 400: too long"},
		"stream error": {llmtest.Answer{Status: 200, Text: `data: {"error":"overloaded"}` + "\n\n"}, llm.Unavailable, 6, "overloaded"},
		"endless":      {llmtest.Answer{Status: 200, Text: `data: {"choices":[{"delta":{"content":"` + strings.Repeat("x", 1<<20+1) + `"}}]}` + "\n\n"}, llm.OverLimit, 1, "1 MiB"},
		"hang":         {llmtest.Hang, llm.OverLimit, 1, "15m"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				model, server := connect(t, key, llmtest.Always(c.answer))
				_, err := model.Complete(t.Context(), hello)
				failure, ok := errors.AsType[*llm.Failure](err)
				if tries := len(server.Requests(llmtest.Agent)); !ok || failure.Kind != c.kind || tries != c.tries || !strings.Contains(err.Error(), c.says) {
					t.Errorf("after %d tries: %#v", tries, err)
				}
			})
		})
	}
}

func TestTheServersWaitIsAFloor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		model, _ := connect(t, key, llmtest.InTurn(llmtest.Always(llmtest.Answer{Status: 429, RetryAfter: "20"}), llmtest.Echo))
		start := time.Now()
		reply, err := model.Complete(t.Context(), hello)
		if waited := time.Since(start); err != nil || reply.Text != "echo: hello" || waited < 20*time.Second || waited > 22*time.Second {
			t.Errorf("after %v: %+v, %v", waited, reply, err)
		}
	})
}

func TestConnectionsAreReused(t *testing.T) {
	var connections atomic.Int32
	server := httptest.NewUnstartedServer(llmtest.NewServer(t, llmtest.Say(strings.Repeat("long enough to be chunked ", 50))))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.Start()
	defer server.Close()
	wire := openai.New(llm.Config{BaseURL: server.URL + "/v1", Model: "m", APIKey: key, Client: server.Client()})
	const calls = 20
	for range calls {
		if _, err := wire.Complete(t.Context(), hello); err != nil {
			t.Fatal(err)
		}
	}
	if n := connections.Load(); n > calls/2 {
		t.Errorf("%d calls opened %d connections", calls, n)
	}
}
