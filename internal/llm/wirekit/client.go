package wirekit

import (
	"bufio"
	"cmp"
	"io"
	"net/http"
	"unicode/utf8"

	"goalpost/internal/jsonsize"
	"goalpost/internal/llm"
)

const (
	maxErrorBytes = 64 << 10
	// A stream spends some 300 bytes on each token, reasoning included.
	maxStreamBytes = 256 << 20
	maxWholeBytes  = 32 << 20
	maxRedirects   = 3
)

// eventLimits leave room for a last event that repeats the whole reply, and the request's tools.
var eventLimits = jsonsize.Limits{Bytes: 20 << 20, Values: 100_000, Levels: 100}

// Client returns the client to give an SDK. An error status becomes a [*llm.Failure]
// before the SDK sees it: they read error bodies without a limit, and lose the status
// or the headers of some.
func Client(base *http.Client) *http.Client {
	client := *cmp.Or(base, http.DefaultClient)
	client.Transport, client.CheckRedirect = transport{cmp.Or(client.Transport, http.DefaultTransport)}, stayOnServer
	return &client
}

// stayOnServer keeps the key and the prompt from going to a server that nobody configured.
func stayOnServer(req *http.Request, via []*http.Request) error {
	first := via[0]
	if req.URL.Scheme == first.URL.Scheme && req.URL.Host == first.URL.Host && req.Method == first.Method && len(via) <= maxRedirects {
		return nil
	}
	return &llm.Failure{Kind: llm.NotFound, Detail: "it redirects to " + req.URL.Scheme + "://" + req.URL.Host + req.URL.Path}
}

type transport struct{ next http.RoundTripper }

func (t transport) RoundTrip(req *http.Request) (*http.Response, error) {
	shared, streams := req.Context().Value(exchangeKey{}).(*exchange)
	if streams {
		shared.encoded()
	}
	res, err := t.next.RoundTrip(unwrapped(req))
	if err != nil {
		return nil, err
	}
	if res.StatusCode >= http.StatusBadRequest {
		defer res.Body.Close()
		// The status decides. A body that is cut or of another shape is shown as it is.
		body, _ := io.ReadAll(io.LimitReader(res.Body, maxErrorBytes))
		failure := Classify(res.StatusCode, body)
		heed(failure, res)
		return nil, failure
	}
	if !streams || res.StatusCode >= http.StatusMultipleChoices {
		res.Body = http.MaxBytesReader(nil, res.Body, maxWholeBytes)
		return res, nil
	}
	live := &liveBody{body: eventLimits.Reader(http.MaxBytesReader(nil, res.Body, maxStreamBytes), jsonsize.Events), shared: shared}
	events, err := asEvents(bufio.NewReaderSize(live, utf8.UTFMax))
	if err != nil {
		_ = res.Body.Close()
		return nil, err
	}
	res.Body = struct {
		io.Reader
		io.Closer
	}{events, res.Body}
	return res, nil
}

// unwrapped undoes an SDK's wrapping of the body. Unless net/http sees that a body is in memory,
// it sends the headers in a packet of their own.
func unwrapped(req *http.Request) *http.Request {
	if req.GetBody == nil || req.Body == nil {
		return req
	}
	body, err := req.GetBody()
	if err != nil {
		return req
	}
	_ = req.Body.Close() // which is in memory
	plain := *req
	plain.Body = body
	return &plain
}
