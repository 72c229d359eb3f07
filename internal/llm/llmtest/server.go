// Package llmtest provides a fake model server that speaks every protocol, answers
// from a script, and refuses what the real services refuse.
package llmtest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"testing"
	"time"

	"goalpost/internal/testkit"
)

type object = map[string]any

// Server is an [http.Handler].
type Server struct {
	tb       testing.TB
	state    testkit.Monitor
	script   Script
	requests []Request
	unsigned int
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
	speaks, err := req.read(r.URL, body)
	if errors.Is(err, errSignature) {
		s.state.Do(func() { s.unsigned++ })
		http.Error(w, marshal(object{"error": object{"type": "invalid_request_error", "message": err.Error()}}), http.StatusBadRequest)
		return
	}
	if err != nil {
		s.tb.Errorf("the model server refuses a request: %v\n%s", err, body)
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	out := &stream{ctx: r.Context(), w: w, to: req}
	s.state.Do(func() {
		s.requests, out.Answer = append(s.requests, req), s.script(req)
		out.serial = len(s.requests)
	})
	select {
	case <-time.After(out.Delay):
		out.write(speaks)
	case <-r.Context().Done():
	}
}

// BadSignatures counts the requests that were refused for reasoning whose signature
// does not hold. Those do not fail the test, and reach no script.
func (s *Server) BadSignatures() (n int) {
	s.state.Do(func() { n = s.unsigned })
	return n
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
