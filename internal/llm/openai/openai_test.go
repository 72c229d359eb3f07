package openai_test

import (
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"goalpost/internal/llm"
	"goalpost/internal/llm/llmtest"
	"goalpost/internal/llm/openai"
)

const key = "sk-key-for-tests"

var hello = llm.Request{System: "be brief", Messages: []llm.Message{{Role: llm.User, Text: "hello"}}}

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
