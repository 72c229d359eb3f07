package mcp

import (
	"cmp"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"
	sdk "github.com/mark3labs/mcp-go/mcp"

	"goalpost/internal/i18n"
)

const (
	maxRedirects = 5
	// A notification stream is given up after maxBriefStreams in a row that each lasted
	// less than briefStream. To open it again and again would be polling.
	briefStream     = 10 * time.Second
	maxBriefStreams = 3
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
		transport.WithHTTPBasicClient(client), transport.WithHTTPLogger(unlogged), transport.WithHTTPMaxMessageBytes(maxMessage),
		transport.WithContinuousListening(), //nolint:staticcheck // how servers from before 2026-07-28 announce changes
	)
	if err != nil {
		return nil, i18n.Error(i18n.MCPFileURL)
	}
	return streamable, nil
}

// endpoint carries a session's requests. It adds the headers, which the SDK forgets when
// it ends a session, turns a refusal into an error that has no body, and notices a loss.
type endpoint struct {
	session *session
	headers map[string]string
	network http.RoundTripper

	// These belong to the one goroutine that opens the notification stream.
	streamOpened time.Time
	briefStreams int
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
	// The specification says 404 for a forgotten session. Servers modelled on the TypeScript examples say 400.
	if request.Header.Get(transport.HeaderKeySessionID) != "" && request.Method == http.MethodPost &&
		(errors.Is(err, statusError(http.StatusNotFound)) || errors.Is(err, statusError(http.StatusBadRequest))) {
		err = errSessionLost
		e.session.lose(err)
	}
	return response, err
}

var errSessionLost = i18n.Error(i18n.MCPSessionLost)

func (e *endpoint) send(request *http.Request) (*http.Response, error) {
	response, err := e.network.RoundTrip(request)
	if err != nil {
		if cause := unreachable(err); cause != nil && request.Context().Err() == nil {
			e.session.lose(cause)
			return nil, cause
		}
		return nil, err
	}
	// Since 2026-07-28, an ordinary JSON-RPC error comes with one of these.
	ordinary := sdk.IsModernProtocol(request.Header.Get(sdk.HeaderProtocolVersion)) && response.StatusCode == http.StatusBadRequest
	if response.StatusCode >= http.StatusBadRequest && !ordinary {
		_ = response.Body.Close()
		return nil, statusError(response.StatusCode)
	}
	return response, nil
}

// openStream opens the stream of notifications. The SDK does so a second after
// each end or failure, for ever, unless the answer is 405.
func (e *endpoint) openStream(request *http.Request) (*http.Response, error) {
	none := &http.Response{StatusCode: http.StatusMethodNotAllowed, Body: http.NoBody}
	worked := !e.streamOpened.IsZero()
	if e.briefStreams++; time.Since(e.streamOpened) >= briefStream {
		e.briefStreams = 0
	}
	if e.briefStreams >= maxBriefStreams {
		return none, nil
	}
	response, err := e.send(request)
	if err == nil {
		e.streamOpened = time.Now()
		return response, nil
	}
	if worked {
		e.session.lose(errSessionLost)
	}
	return none, nil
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
