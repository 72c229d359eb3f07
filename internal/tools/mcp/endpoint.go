package mcp

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"

	"github.com/mark3labs/mcp-go/client/transport"
	sdk "github.com/mark3labs/mcp-go/mcp"
	"golang.org/x/time/rate"

	"goalpost/internal/i18n"
	"goalpost/internal/jsonsize"
)

const (
	maxRedirects = 5
	// maxRequests is how many of its own a server may send in a second.
	maxRequests = 100
)

// dial prepares a streamable HTTP session.
func (c *connection) dial(s *session) (transport.BidirectionalInterface, error) {
	client := &http.Client{
		Transport: &endpoint{session: s, headers: c.plan.Headers, network: cmp.Or(c.hub.network, http.DefaultTransport)},
		CheckRedirect: func(next *http.Request, via []*http.Request) error {
			if first := via[0].URL; len(via) > maxRedirects || next.URL.Scheme != first.Scheme || next.URL.Host != first.Host {
				return i18n.Error(i18n.MCPRedirected)
			}
			return nil
		},
	}
	streamable, err := transport.NewStreamableHTTP(c.plan.URL,
		transport.WithHTTPBasicClient(client), transport.WithHTTPLogger(unlogged),
		transport.WithHTTPMaxMessageBytes(2*maxMessage), // so that the endpoint's limit, which says why, comes first
		transport.WithContinuousListening(),             //nolint:staticcheck // how servers from before 2026-07-28 announce changes
	)
	if err != nil {
		return nil, i18n.Error(i18n.MCPFileURL)
	}
	return unflooded{streamable, s}, nil
}

// unflooded ends a session whose server sends requests without end. The SDK answers
// each on a goroutine and a connection of its own.
type unflooded struct {
	*transport.StreamableHTTP
	session *session
}

func (u unflooded) SetRequestHandler(handle transport.RequestHandler) {
	allowance := rate.NewLimiter(maxRequests, maxRequests)
	u.StreamableHTTP.SetRequestHandler(func(ctx context.Context, request transport.JSONRPCRequest) (*transport.JSONRPCResponse, error) {
		if !allowance.Allow() {
			u.session.lose(i18n.Error(i18n.MCPFlood))
			return nil, nil //nolint:nilnil // which the SDK leaves unanswered
		}
		return handle(ctx, request)
	})
}

// endpoint carries a session's requests. It adds the headers, turns a refusal into an
// error that has no body, and notices a loss.
type endpoint struct {
	session *session
	headers map[string]string
	network http.RoundTripper

	streams  streams
	streamed bool // whether one has ever opened
}

func (e *endpoint) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	for name, value := range e.headers {
		if request.Header.Get(name) == "" { // the protocol's own stand
			request.Header.Set(name, value)
		}
	}
	if request.Method == http.MethodGet && request.Header.Get(sdk.HeaderLastEventID) == "" && request.Response == nil {
		return e.openStream(request)
	}
	response, err := e.send(request)
	if request.Header.Get(transport.HeaderKeySessionID) != "" && request.Method == http.MethodPost && forgotten(err) {
		err = errSessionLost
		e.session.lose(err)
	}
	return response, err
}

var errSessionLost = i18n.Error(i18n.MCPSessionLost)

// forgotten reports whether err is how a server answers for a session that it does not know.
// The specification says 404. Servers modelled on the TypeScript examples say 400.
func forgotten(err error) bool {
	return errors.Is(err, statusError(http.StatusNotFound)) || errors.Is(err, statusError(http.StatusBadRequest))
}

func (e *endpoint) send(request *http.Request) (*http.Response, error) {
	response, err := e.network.RoundTrip(request)
	if err != nil {
		if cause := unreachable(err); cause != nil && request.Context().Err() == nil {
			e.session.lose(cause)
			return nil, cause
		}
		return nil, err
	}
	// Since 2026-07-28, an ordinary JSON-RPC error may come with this status.
	ordinary := sdk.IsModernProtocol(request.Header.Get(sdk.HeaderProtocolVersion)) && response.StatusCode == http.StatusBadRequest
	if response.StatusCode >= http.StatusBadRequest && !ordinary {
		_ = response.Body.Close()
		return nil, statusError(response.StatusCode)
	}
	framing := jsonsize.Whole
	if strings.HasPrefix(strings.ToLower(response.Header.Get("Content-Type")), "text/event-stream") {
		framing = jsonsize.Events
	}
	response.Body = limitedBody{request.Context(), messageLimits.Reader(response.Body, framing), response.Body}
	return response, nil
}

// limitedBody ends its request with the cause, which the SDK does not pass on from a stream.
type limitedBody struct {
	ctx     context.Context
	limited io.Reader
	io.Closer
}

func (b limitedBody) Read(p []byte) (int, error) {
	n, err := b.limited.Read(p)
	if excess, over := errors.AsType[jsonsize.Excess](err); over {
		if abort, ok := b.ctx.Value(aborter{}).(context.CancelCauseFunc); ok {
			abort(i18n.Error(i18n.MCPTooLarge, excess))
		}
	}
	return n, err
}

// openStream opens the stream of notifications. The SDK does so a second after
// each end or failure, for ever, unless the answer is 405.
func (e *endpoint) openStream(request *http.Request) (*http.Response, error) {
	if e.streams.again() {
		switch response, err := e.send(request); {
		case err == nil:
			e.streamed = true
			e.session.toolsChanged.raise() // as they may have while no stream was open
			return response, nil
		case e.streamed && forgotten(err):
			e.session.lose(errSessionLost)
		case e.streamed:
			return nil, err
		}
	}
	return &http.Response{StatusCode: http.StatusMethodNotAllowed, Body: http.NoBody}, nil
}

// unreachable explains an error that came before anything was sent, and is nil for any other.
func unreachable(err error) error {
	if dial, ok := errors.AsType[*net.OpError](err); ok && (dial.Op == "dial" || dial.Op == "proxyconnect") {
		return i18n.Error(i18n.MCPUnreachable, dial.Err.Error())
	}
	if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return i18n.Error(i18n.MCPUnreachable, certificate.Error())
	}
	return nil
}

// statusError is an HTTP status that refuses a request.
type statusError int

func (s statusError) Error() string { return s.Explain(i18n.English) }

func (s statusError) Explain(l i18n.Language) string {
	switch s {
	case http.StatusUnauthorized, http.StatusForbidden:
		return l.Text(i18n.MCPUnauthorized, int(s))
	case http.StatusNotFound, http.StatusMethodNotAllowed:
		return l.Text(i18n.MCPNoEndpoint, int(s))
	}
	return l.Text(i18n.MCPStatus, int(s))
}
