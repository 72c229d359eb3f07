// Package llmtest provides a fake model server that speaks OpenAI's chat
// completions, answers from a script, and refuses what the real one refuses.
package llmtest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"testing"
	"time"

	"goalpost/internal/backoff"
	"goalpost/internal/testkit"
)

type object = map[string]any

// Server is an [http.Handler].
type Server struct {
	tb       testing.TB
	state    testkit.Monitor
	script   Script
	requests []Request
}

// Script answers a request. Calls to it never overlap.
type Script func(Request) Answer

// NewServer returns a server. It fails the test on a malformed request.
func NewServer(tb testing.TB, script Script) *Server { return &Server{tb: tb, script: script} }

// SetScript replaces the script.
func (s *Server) SetScript(script Script) { s.state.Do(func() { s.script = script }) }

// Requests returns the requests of one kind so far.
func (s *Server) Requests(kind Kind) (requests []Request) {
	s.state.Do(func() { requests = s.ofKind(kind) })
	return requests
}

// Await waits for the nth request of a kind, counting from 1.
func (s *Server) Await(kind Kind, n int) Request {
	s.tb.Helper()
	if !s.state.Wait(s.tb.Context(), func() bool { return len(s.ofKind(kind)) >= n }) {
		s.tb.Fatalf("request %d of kind %q never came", n, kind)
	}
	return s.Requests(kind)[n-1]
}

func (s *Server) ofKind(kind Kind) []Request {
	return slices.DeleteFunc(slices.Clone(s.requests), func(r Request) bool { return r.Kind() != kind })
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/v1/audio/transcriptions" {
		transcribe(w, r)
		return
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the caller went away
	}
	req := Request{Header: r.Header, Body: string(body), At: time.Now()}
	err = json.Unmarshal(body, &req)
	if r.URL.Path != "/v1/chat/completions" {
		err = errors.New("unknown path " + r.URL.Path)
	}
	if err = cmp.Or(err, req.check()); err != nil {
		s.tb.Errorf("the model server refuses a request: %v\n%s", err, body)
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	var answer Answer
	s.state.Do(func() { s.requests, answer = append(s.requests, req), s.script(req) })
	select {
	case <-time.After(answer.Delay):
		answer.write(r.Context(), w)
	case <-r.Context().Done():
	}
}

// transcribe hears the recording's name and size.
func transcribe(w http.ResponseWriter, r *http.Request) {
	file, header, err := r.FormFile("file")
	if err != nil || r.FormValue("model") == "" {
		http.Error(w, "file and model are required", http.StatusBadRequest)
		return
	}
	defer file.Close()
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(object{"text": fmt.Sprintf("words in %s of %d bytes", header.Filename, header.Size)})
}

// Answer is what the server does with a request.
type Answer struct {
	Text  string
	Calls []Call
	// Finish is the finish_reason, if not the usual one.
	Finish string
	// Delay comes before the answer, and Pace after each piece of its text.
	Delay, Pace time.Duration
	// Whole sends the text as one piece.
	Whole bool

	// Status, unless 0, is sent with Text as the whole body.
	Status     int
	RetryAfter string
}

// Call is a tool call.
type Call struct{ Name, Arguments string }

// Usage is the tokens that every reply reports: 100 in, 20 out.
const Usage = 120

// Hang never answers.
var Hang = Answer{Delay: 1000 * time.Hour}

// write streams three characters at a time, so that every tag and every
// argument is cut across chunks.
func (a Answer) write(ctx context.Context, w http.ResponseWriter) {
	if a.Status != 0 {
		w.Header().Set("Retry-After", a.RetryAfter)
		w.WriteHeader(a.Status)
		_, _ = io.WriteString(w, a.Text)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	chunk := func(fields object) {
		data, _ := json.Marshal(fields)
		_, _ = fmt.Fprintf(w, "data: %s\n\n", data)
	}
	delta := func(fields object) { chunk(object{"choices": []object{{"delta": fields}}}) }
	for piece := range slices.Chunk([]rune(a.Text), map[bool]int{false: 3, true: len(a.Text) + 1}[a.Whole]) {
		if delta(object{"content": string(piece)}); a.Pace > 0 && cmp.Or(http.NewResponseController(w).Flush(), backoff.Sleep(ctx, a.Pace)) != nil {
			return
		}
	}
	finish := "stop"
	for i, call := range a.Calls {
		finish = "tool_calls"
		delta(object{"tool_calls": []object{{"index": i, "id": fmt.Sprint("call_", i), "function": object{"name": call.Name}}}})
		for piece := range slices.Chunk([]rune(call.Arguments), 3) {
			delta(object{"tool_calls": []object{{"index": i, "function": object{"arguments": string(piece)}}}})
		}
	}
	chunk(object{"choices": []object{{"delta": object{}, "finish_reason": cmp.Or(a.Finish, finish)}}})
	chunk(object{"choices": []object{}, "usage": object{"prompt_tokens": 100, "completion_tokens": 20}})
	_, _ = io.WriteString(w, "data: [DONE]\n\n")
}
