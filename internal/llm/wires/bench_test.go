package wires_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"goalpost/internal/llm"
	"goalpost/internal/llm/llmtest"
	"goalpost/internal/llm/wires"
)

// replay asks a fake once, and from then on gives that answer, with no network.
type replay struct {
	fake   http.Handler
	answer *httptest.ResponseRecorder
}

func (p *replay) RoundTrip(r *http.Request) (*http.Response, error) {
	if p.answer == nil {
		p.answer = httptest.NewRecorder()
		p.fake.ServeHTTP(p.answer, r)
	}
	_, err := io.Copy(io.Discard, r.Body)
	return &http.Response{StatusCode: p.answer.Code, Header: p.answer.Header(), Body: io.NopCloser(bytes.NewReader(p.answer.Body.Bytes()))}, err
}

// BenchmarkComplete sends 6 tools and 21 messages of 500 bytes, and streams an answer of 1 KB.
// Then it makes those texts ten times as long.
func BenchmarkComplete(b *testing.B) {
	for _, name := range []string{"openai", "openai-responses", "anthropic", "gemini"} {
		for _, size := range []int{1, 10} {
			b.Run(fmt.Sprintf("%s/%dx", name, size), func(b *testing.B) {
				fake := &replay{fake: llmtest.NewServer(b, llmtest.Say(strings.Repeat("word ", 200*size)))}
				config := llm.Config{BaseURL: "http://model.test" + llmtest.BasePath(name), Model: "m", APIKey: "key", Client: &http.Client{Transport: fake}}
				model, req := &llm.Reliable{Wire: wires.Protocols[name].New(config)}, conversation(size)
				b.ReportAllocs()
				for b.Loop() {
					if _, err := model.Complete(b.Context(), req); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(bytes.Count(fake.answer.Body.Bytes(), []byte("data:"))), "events")
			})
		}
	}
}

func conversation(size int) llm.Request {
	req := llm.Request{System: strings.Repeat("Be brief. ", 100)}
	for i := range 21 {
		req.Messages = append(req.Messages, llm.Message{Role: []llm.Role{llm.User, llm.Assistant}[i%2], Text: strings.Repeat("word ", 100*size)})
	}
	for name := range strings.FieldsSeq("file grep fd diff sd yq") {
		path := llm.Property{Name: "path", Schema: llm.Schema{Type: "string", Description: strings.Repeat("word ", 40)}}
		req.Tools = append(req.Tools, llm.ToolSpec{Name: name, Description: "A tool.", Parameters: llm.Object(path).JSON()})
	}
	return req
}
