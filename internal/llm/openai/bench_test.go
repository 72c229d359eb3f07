package openai_test

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"testing"

	"goalpost/internal/llm"
	"goalpost/internal/llm/openai"
)

type canned []byte

func (c canned) RoundTrip(r *http.Request) (*http.Response, error) {
	_, err := io.Copy(io.Discard, r.Body)
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"text/event-stream"}}, Body: io.NopCloser(bytes.NewReader(c))}, err
}

// BenchmarkComplete sends 21 messages and 6 tools, and reads 100 chunks, with no network.
func BenchmarkComplete(b *testing.B) {
	stream := strings.Repeat(`data: {"id":"chatcmpl-1","object":"chat.completion.chunk","created":1,"model":"m","choices":[{"index":0,"delta":{"content":"word "},"finish_reason":null}]}`+"\n\n", 100) +
		`data: {"choices":[{"delta":{},"finish_reason":"stop"}],"usage":{"prompt_tokens":100,"completion_tokens":20}}` + "\n\ndata: [DONE]\n\n"
	model := &llm.Reliable{Wire: openai.New(llm.Config{BaseURL: "http://model.test/v1", Model: "m", Client: &http.Client{Transport: canned(stream)}})}
	req := llm.Request{System: strings.Repeat("Be brief. ", 100)}
	for i := range 21 {
		req.Messages = append(req.Messages, llm.Message{Role: []llm.Role{llm.User, llm.Assistant}[i%2], Text: strings.Repeat("word ", 50)})
	}
	for name := range strings.FieldsSeq("file grep fd diff sd yq") {
		path := llm.Property{Name: "path", Schema: llm.Schema{Type: "string", Description: strings.Repeat("word ", 40)}}
		req.Tools = append(req.Tools, llm.ToolSpec{Name: name, Description: "A tool.", Parameters: llm.Object(path).JSON()})
	}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := model.Complete(b.Context(), req); err != nil {
			b.Fatal(err)
		}
	}
}
