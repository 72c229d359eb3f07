package mcpserver

import (
	"cmp"
	"context"
	"encoding/base64"
	"net/http"
	"strings"

	sdk "github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"goalpost/internal/text"
)

// A client from before 2026-07-28 names itself only once, and needs a session for its
// cancellations to find their request. Its session id holds its name, so that nothing is
// kept here: the SDK's sessions would pile up, and be gone after a restart.

const unnamed = "unnamed"

type responseHeader struct{}

func withSessions(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), responseHeader{}, w.Header())))
	})
}

func issueSession(ctx context.Context, _ any, request *sdk.InitializeRequest, _ *sdk.InitializeResult) {
	name := base64.RawURLEncoding.EncodeToString([]byte(named(request.Params.ClientInfo.Name).Name))
	ctx.Value(responseHeader{}).(http.Header).Set(server.HeaderKeySessionID, text.Random(26)+"."+name)
}

func callerOf(ctx context.Context, request sdk.CallToolRequest) Caller {
	if info := server.RequestProtocolInfoFromContext(ctx); info != nil && info.ClientInfo != nil {
		return named(info.ClientInfo.Name)
	}
	_, encoded, _ := strings.Cut(request.Header.Get(server.HeaderKeySessionID), ".")
	name, _ := base64.RawURLEncoding.DecodeString(encoded) // a client may claim any name anyway
	return named(string(name))
}

func named(claim string) Caller {
	name, _ := text.Head(text.Printable(strings.ToValidUTF8(claim, "")), maxLabel)
	return Caller{Name: cmp.Or(strings.TrimSpace(name), unnamed)}
}
