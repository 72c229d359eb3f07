// Package mcpserver lets an MCP client on this machine ask an agent, create
// a goal and read its status, over streamable HTTP.
package mcpserver

import (
	"crypto/sha256"
	"crypto/subtle"
	"log/slog"
	"net/http"
	"net/url"
	"strings"

	"github.com/mark3labs/mcp-go/server"

	"goalpost/internal/i18n"
	"goalpost/internal/secret"
	"goalpost/internal/tools/mcp"
	"goalpost/internal/tools/mcp/mcpfile"
)

// Path is where the endpoint is.
const Path = "/mcp"

const maxBody = 1 << 20

// Options are the server's settings.
type Options struct {
	// Token is the bearer token. With none, every request is refused.
	Token    string
	Language i18n.Language
	// Secrets are masked in all that callers are told.
	Secrets secret.Set
}

// New returns the handler. It starts nothing that outlasts a request. An ask takes minutes,
// so the http.Server must have no WriteTimeout, and a BaseContext that ends at shutdown.
func New(backend Backend, options Options) http.Handler {
	hooks := &server.Hooks{}
	hooks.AddAfterInitialize(issueSession)
	core := server.NewMCPServer(mcp.ClientName, "1", server.WithToolCapabilities(false), server.WithHooks(hooks))
	core.AddTools(newDesk(backend, options).tools()...)
	mux := http.NewServeMux()
	mux.Handle(Path, withSessions(server.NewStreamableHTTPServer(core,
		server.WithStateLess(true), server.WithDisableStreaming(true), server.WithMaxRequestBodyBytes(maxBody),
		server.WithStreamableHTTPLogger(slog.New(slog.DiscardHandler)),
	)))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !local(r):
			http.Error(w, options.Language.Text(i18n.MCPLocalOnly), http.StatusForbidden)
		case !bears(r, options.Token):
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, options.Language.Text(i18n.MCPNeedsToken), http.StatusUnauthorized)
		default:
			mux.ServeHTTP(w, r)
		}
	})
}

// local refuses a web page, also one whose own name has been made to resolve to this machine.
func local(r *http.Request) bool {
	for _, origin := range r.Header.Values("Origin") {
		if u, err := url.Parse(origin); err != nil || !mcpfile.Loopback(u) {
			return false
		}
	}
	return mcpfile.Loopback(&url.URL{Host: r.Host})
}

// bears compares digests, so that the time taken does not tell the token's length either.
func bears(r *http.Request, token string) bool {
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	got, want := sha256.Sum256([]byte(strings.TrimSpace(given))), sha256.Sum256([]byte(token))
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1 && token != "" && strings.EqualFold(scheme, "Bearer")
}
