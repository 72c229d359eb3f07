package gemini

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
)

// uncommented takes the comments out of a stream, such as a proxy's keep-alives. The SDK
// would fail the call over one.
type uncommented struct{ next http.RoundTripper }

func (u uncommented) RoundTrip(req *http.Request) (*http.Response, error) {
	res, err := u.next.RoundTrip(req)
	if err == nil {
		res.Body = &events{Closer: res.Body, lines: bufio.NewReader(res.Body)}
	}
	return res, err
}

type events struct {
	io.Closer
	lines  *bufio.Reader
	unread []byte
	// inside is set within an event, which one blank line ends.
	inside bool
}

func (e *events) Read(p []byte) (int, error) {
	for len(e.unread) == 0 {
		line, err := e.lines.ReadBytes('\n')
		if len(line) == 0 {
			return 0, err
		}
		if blank := len(bytes.TrimSpace(line)) == 0; line[0] != ':' && (e.inside || !blank) {
			e.unread, e.inside = line, !blank
		}
	}
	n := copy(p, e.unread)
	e.unread = e.unread[n:]
	return n, nil
}
