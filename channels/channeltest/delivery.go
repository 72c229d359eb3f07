package channeltest

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"goalpost/internal/backoff"
)

// courier calls the bot's webhook: one request at a time, each until it is taken.
type courier struct {
	url     string
	client  *http.Client
	queue   []parcel
	slowest time.Duration
}

type parcel struct {
	body []byte
	// sign runs at each try.
	sign func(http.Header)
	// answered, if set, is given the answer with the state locked.
	answered func(body []byte)
}

// Hook makes the platform deliver to a webhook, until the test ends.
func (p *Platform) Hook(url string, client *http.Client) {
	p.state.Do(func() { p.courier.url, p.courier.client = url, client })
	var delivering sync.WaitGroup
	p.tb.Cleanup(delivering.Wait)
	ctx := p.tb.Context()
	delivering.Go(func() {
		for failures := 1; ctx.Err() == nil; {
			var next []parcel
			if !p.state.Wait(ctx, func() bool { next = slices.Clone(p.courier.queue[:min(1, len(p.courier.queue))]); return len(next) > 0 }) {
				continue
			}
			if failures++; p.try(ctx, next[0]) {
				failures = 1
			} else {
				_ = backoff.Sleep(ctx, backoff.Policy{First: 10 * time.Millisecond, Max: 20 * time.Second}.After(failures, 0))
			}
		}
	})
}

func (p *Platform) try(ctx context.Context, next parcel) (taken bool) {
	req, _ := http.NewRequestWithContext(ctx, http.MethodPost, p.courier.url, bytes.NewReader(next.body))
	req.Header.Set("Content-Type", "application/json")
	next.sign(req.Header)
	sent := time.Now()
	res, err := p.courier.client.Do(req)
	if err != nil {
		return false
	}
	defer res.Body.Close()
	body, _ := io.ReadAll(res.Body)
	if res.StatusCode != http.StatusOK {
		return false
	}
	p.state.Do(func() {
		p.courier.queue = p.courier.queue[1:]
		if p.acknowledged(sent); next.answered != nil {
			next.answered(body)
		}
	})
	return true
}

// GiveUp drops what the webhook has not taken, as a platform does in the end.
func (p *Platform) GiveUp() { p.state.Do(func() { p.courier.queue = nil }) }

func (p *Platform) acknowledged(sent time.Time) {
	p.courier.slowest = max(p.courier.slowest, time.Since(sent))
}

// Slowest returns the longest that the bot has taken to acknowledge anything.
func (p *Platform) Slowest() (slowest time.Duration) {
	p.state.Do(func() { slowest = p.courier.slowest })
	return slowest
}

// socket is a websocket that can be written to with the state locked.
type socket struct {
	conn *websocket.Conn
	out  chan func() error
}

// serveSocket gives each message to receive, with the state locked, until the
// connection ends. The first has no content, and stands for its start.
func (p *Platform) serveSocket(w http.ResponseWriter, r *http.Request, receive func(*socket, []byte), closed func(*socket)) {
	conn, err := (&websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	s := &socket{conn: conn, out: make(chan func() error, 1<<14)}
	ctx, cancel := context.WithCancel(p.tb.Context())
	var writing sync.WaitGroup
	writing.Go(func() {
		defer conn.Close()
		for err := error(nil); err == nil; {
			select {
			case write := <-s.out:
				err = write()
			case <-time.After(10 * time.Second):
				err = conn.WriteMessage(websocket.PingMessage, nil)
			case <-ctx.Done():
				return
			}
		}
	})
	for message := []byte(nil); err == nil; _, message, err = conn.ReadMessage() {
		p.state.Do(func() { receive(s, message) })
	}
	p.state.Do(func() { closed(s) })
	cancel()
	_ = conn.Close()
	writing.Wait()
}

func (s *socket) send(message Object) {
	encoded := encode(message)
	s.out <- func() error { return s.conn.WriteMessage(websocket.TextMessage, encoded) }
}

// close ends the connection after what is waiting: with a close code, or, for 0, without a word.
func (s *socket) close(code int) {
	s.out <- func() error {
		if code != 0 {
			_ = s.conn.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(code, ""))
		}
		return io.EOF
	}
}
