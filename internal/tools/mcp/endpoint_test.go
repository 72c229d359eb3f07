package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	sdk "github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

const (
	toolA = `{"name":"a"}`
	hello = `{"content":[{"type":"text","text":"hello"}]}`
)

func TestIdleIsSilentAndAChangeIsFollowed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFake(`{"name":"b"}`, toolA)
		r := against(t, f)
		same(t, r.offered(""), "[s__a s__b]")
		time.Sleep(time.Minute)
		requests := func() int {
			return len(f.got("tools/list")) + len(f.got("GET")) + len(f.got("ping")) + len(f.got("initialize"))
		}
		before := requests()
		time.Sleep(24 * time.Hour)
		r.offered("")
		same(t, requests()-before, "0")

		f.set(func() { f.pages = []string{`{"name":"c"}`} })
		f.notify <- "notifications/tools/list_changed"
		synctest.Wait()
		same(t, r.offered(""), "[s__c]")
		r.stop()
		same(t, len(f.got("DELETE")), "1") // counted only if it has the header
	})
}

func TestAStreamThatIsNotKeptOpenIsNotPolled(t *testing.T) {
	for status, want := range map[int]string{http.StatusOK: "3", http.StatusMethodNotAllowed: "1", http.StatusNotFound: "1", http.StatusBadGateway: "1"} {
		bubble(t, fmt.Sprint(status), func(t *testing.T) {
			f := newFake(toolA)
			f.fault = on("GET", func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", "text/event-stream")
				w.WriteHeader(status)
			})
			r := against(t, f)
			time.Sleep(time.Hour)
			same(t, len(f.got("GET")), want)
			same(t, len(f.got("initialize")), "1")
			same(t, r.call("", "s__a", hello), "hello")
		})
	}
}

func TestALostSessionIsReplaced(t *testing.T) {
	bubble(t, "as a call finds", func(t *testing.T) {
		f := newFake(toolA)
		r := against(t, f)
		time.Sleep(time.Minute)
		f.set(func() { f.session++ })
		has(t, r.call("", "s__a", hello), "no longer knows this session")
		same(t, len(f.got("tools/call")), "1")
		same(t, r.Status()[0].State, "failed")
		began := time.Now()
		same(t, r.call("", "s__a", hello), "hello")
		same(t, time.Since(began), "0s")
	})
	bubble(t, "as the stream finds", func(t *testing.T) {
		f := newFake(toolA)
		r := against(t, f)
		time.Sleep(time.Minute)
		f.set(func() { f.session++ })
		f.notify <- ""
		time.Sleep(time.Minute)
		same(t, len(f.got("initialize")), "2")
		same(t, r.call("", "s__a", hello), "hello")
	})
}

func TestACallThatFailsIsNotRepeated(t *testing.T) {
	for want, handle := range map[string]http.HandlerFunc{
		"broke off":          func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"within 120 seconds": hang,
		"HTTP status 503":    func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) },
		"more than 16 MiB": func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, `{"id":1,"result":"`+strings.Repeat("x", maxMessage))
		},
	} {
		bubble(t, want, func(t *testing.T) {
			f := newFake(toolA)
			f.fault = on("tools/call", handle)
			action, _ := against(t, f).tool("", "s__a").Prepare(hello)
			output, err := action.Run(t.Context())
			has(t, err, want, "may have taken effect")
			same(t, output.Uncertain, "true")
			time.Sleep(time.Hour)
			same(t, len(f.got("tools/call")), "1")
		})
	}
}

func TestStoppingACallTellsTheServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFake(toolA)
		f.fault = on("tools/call", hang)
		tool := against(t, f).tool("", "s__a")
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		if _, err := run(ctx, tool, ""); !errors.Is(err, context.Canceled) {
			t.Error(err)
		}
		same(t, string(f.got("notifications/cancelled")[0].Params.RequestID), string(f.got("tools/call")[0].ID))
	})
}

func TestAConnectionErrorQuotesNothing(t *testing.T) {
	for status, want := range map[int]string{200: "JSON-RPC error -1", 202: "JSON-RPC error -1", 400: "status 400", 401: "refused the credentials", 405: "legacy SSE", 500: "status 500"} {
		bubble(t, fmt.Sprint(status), func(t *testing.T) {
			r := against(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Content-Type", "application/json")
				w.WriteHeader(status)
				_, _ = fmt.Fprintf(w, `{"jsonrpc":"2.0","id":1,"error":{"code":-1,"message":"BODY %s"}}`, r.Header.Get("Authorization")) //nolint:gosec // as some servers do
			}))
			_, lacking := r.For("").Tools(t.Context())
			said := fmt.Sprint(lacking, r.Status())
			if has(t, said, want); strings.Contains(said, "BODY") || strings.Contains(said, fakeToken) {
				t.Error(said)
			}
		})
	}
}

func TestARedirectIsFollowedOnlyWithinItsOrigin(t *testing.T) {
	for target, want := range map[string]string{"/mcp/": "[]", "/mcp": "redirects", "http://127.0.0.1/mcp/": "redirects", "http://localhost:81/mcp/": "redirects"} {
		bubble(t, target, func(t *testing.T) {
			f, mux := newFake(toolA), http.NewServeMux()
			mux.Handle("/mcp", http.RedirectHandler(target, http.StatusTemporaryRedirect))
			mux.Handle("/mcp/", f)
			_, lacking := against(t, mux).For("").Tools(t.Context())
			has(t, lacking, want)
			same(t, len(f.got("initialize")) > 0, fmt.Sprint(lacking == nil))
		})
	}
}

func TestAnUntrustedCertificateIsNamed(t *testing.T) {
	tls := httptest.NewTLSServer(newFake(toolA))
	defer tls.Close()
	has(t, serve(t, nil, at(t, "s", tls.URL)).await("", "s", is(Failed)).cause, "cannot be reached", "certificate")
}

func TestAServerThatHasNoHandshake(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		core := server.NewMCPServer("modern", "1", server.WithToolCapabilities(true))
		var stopped sync.WaitGroup
		core.AddTool(sdk.NewTool("wait"), func(ctx context.Context, _ sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			defer stopped.Done()
			<-ctx.Done()
			return nil, ctx.Err()
		})
		modern := server.NewStreamableHTTPServer(core)
		r := against(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !sdk.IsModernProtocol(r.Header.Get(sdk.HeaderProtocolVersion)) {
				w.WriteHeader(http.StatusBadRequest)
				return
			}
			modern.ServeHTTP(w, r)
		}))
		stopped.Add(1)
		has(t, r.call("", "s__wait", ""), "within 120 seconds")
		stopped.Wait()
		core.AddTool(sdk.NewTool("new"), func(context.Context, sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return sdk.NewToolResultText("hello"), nil
		})
		synctest.Wait()
		same(t, r.call("", "s__new", ""), "hello")
	})
}
