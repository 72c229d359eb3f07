package mcp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"

	"goalpost/internal/testkit"
)

const (
	fakeURL   = "http://localhost/mcp"
	fakeToken = "token-0123456789"
	greeting  = `{"protocolVersion":"2025-06-18","capabilities":{"tools":{"listChanged":true}},"serverInfo":{"name":"fake","version":"1"}}`
)

type message struct {
	ID     json.RawMessage
	Method string
	Params struct {
		Name, Cursor         string
		Arguments, RequestID json.RawMessage
	}
}

func answer(m message, result string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":%s}`+"\n", m.ID, result)
}

// fake is a streamable HTTP server. A call's result is its arguments.
type fake struct {
	mu      sync.Mutex
	pages   []string // of tools
	session int
	seen    map[string][]message // by JSON-RPC method or else HTTP method
	// fault may answer in its place.
	fault  func(http.ResponseWriter, *http.Request, message) (answered bool)
	notify chan string
}

func (f *fake) set(change func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change()
}

func (f *fake) got(method string) (all []message) {
	synctest.Wait()
	f.set(func() { all = f.seen[method] })
	return all
}

func (f *fake) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var m message
	_ = json.NewDecoder(r.Body).Decode(&m)
	m.Method = cmp.Or(m.Method, r.Method)
	f.mu.Lock()
	pages, session, fault := f.pages, strconv.Itoa(f.session), f.fault
	if r.Header.Get("Authorization") == "Bearer "+fakeToken {
		f.seen[m.Method] = append(f.seen[m.Method], m)
	}
	f.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	reply := func(result string) { _, _ = w.Write([]byte(answer(m, result))) }
	switch {
	case fault != nil && fault(w, r, m):
	case m.Method == "initialize":
		w.Header().Set("Mcp-Session-Id", session)
		reply(greeting)
	case r.Header.Get("Mcp-Session-Id") != session:
		w.WriteHeader(http.StatusNotFound)
	case m.Method == "tools/list":
		page, _ := strconv.Atoi(m.Params.Cursor)
		next := ""
		if page+1 < len(pages) {
			next = strconv.Itoa(page + 1)
		}
		reply(fmt.Sprintf(`{"tools":[%s],"nextCursor":%q}`, pages[page], next))
	case m.Method == "tools/call":
		reply(string(m.Params.Arguments))
	case m.Method == http.MethodGet:
		f.stream(w, r)
	default:
		w.WriteHeader(http.StatusAccepted)
	}
}

func (f *fake) stream(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	for {
		_ = http.NewResponseController(w).Flush()
		select {
		case method := <-f.notify:
			if method == "" {
				return
			}
			_, _ = fmt.Fprintf(w, "data: {\"jsonrpc\":\"2.0\",\"method\":%q}\n\n", method)
		case <-r.Context().Done():
			return
		}
	}
}

func newFake(pages ...string) *fake {
	return &fake{pages: pages, seen: map[string][]message{}, notify: make(chan string)}
}

func at(t testing.TB, name, url string) Config {
	return Config{Shared: entries{name: {"url": url, "headers": entry{"Authorization": "Bearer " + fakeToken}}}.in(t, "")}
}

// against serves a hub whose one server, s, is the handler.
func against(t testing.TB, handler http.Handler) *rig {
	return serve(t, testkit.Serve(t, handler).Transport, at(t, "s", fakeURL))
}

// on makes a fault that handles one method.
func on(method string, handle http.HandlerFunc) func(http.ResponseWriter, *http.Request, message) bool {
	return func(w http.ResponseWriter, r *http.Request, m message) bool {
		if m.Method == method {
			handle(w, r)
		}
		return m.Method == method
	}
}

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func bubble(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}
