package mcp

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"goalpost/internal/backoff"
	"goalpost/internal/i18n"
	"goalpost/internal/safely"
	"goalpost/internal/secret"
)

const (
	// steady is how long a session must last for earlier failures to be forgotten.
	steady = time.Minute
	// reconnectWait is how long a call waits for a server that is not connected.
	reconnectWait = 15 * time.Second
	// listPause keeps a server whose tools change all the time from keeping us busy.
	listPause = time.Second
)

var reconnect = backoff.Policy{First: time.Second, Max: 5 * time.Minute}

// connection keeps one server connected, for as long as its settings stay the same.
type connection struct {
	key
	hub     *Hub
	plan    plan
	created time.Time
	now     atomic.Pointer[standing]
	retry   signal // cuts short the wait before the next attempt
	stop    func()
	ended   chan struct{}
}

// standing is how a connection stands. It is replaced, never changed.
type standing struct {
	state   State
	cause   error
	session *session
	// catalog outlasts its session, so that a reconnection does not change the prompt.
	catalog
	replaced chan struct{}
}

// signal is raised by anybody, and holds until it is received.
type signal chan struct{}

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

func newConnection(h *Hub, k key, p plan) *connection {
	c := &connection{key: k, hub: h, plan: p, created: time.Now(), retry: make(signal, 1), ended: make(chan struct{})}
	if p.Disabled {
		c.publish(standing{state: Disabled})
	} else {
		c.publish(standing{state: Connecting, cause: i18n.Error(i18n.MCPStarting)})
	}
	return c
}

func (c *connection) publish(next standing) {
	next.replaced = make(chan struct{})
	if old := c.now.Swap(&next); old != nil {
		close(old.replaced)
	}
}

// after returns what replaces old, or old if nothing has within patience.
func (c *connection) after(ctx context.Context, old *standing, patience time.Duration) *standing {
	select {
	case <-old.replaced:
	case <-time.After(patience):
	case <-ctx.Done():
	}
	return c.now.Load()
}

// hide masks the gateway's secrets and the server's own.
func (c *connection) hide(said string) string {
	return secret.NewSet(c.plan.Secrets...).Hide(c.hub.roster().Secrets.Hide(said))
}

func (c *connection) run(ctx context.Context) {
	if c.plan.Disabled {
		return
	}
	log := zerolog.Ctx(ctx).With().Str("server", c.server).Str("agent", c.agent).Logger()
	ctx = log.WithContext(ctx)
	for failures, logged := 0, ""; ctx.Err() == nil; {
		began := time.Now()
		cause := safely.Do(func() error { return c.attend(ctx) })
		if ctx.Err() != nil {
			break
		}
		was := c.now.Load()
		if failures++; was.state == Connected && time.Since(began) >= steady {
			failures = 1
		}
		if was.state == Connected || cause.Error() != logged {
			logged = cause.Error()
			log.Warn().Err(cause).Msg("an MCP server is not connected")
		}
		c.publish(standing{state: Failed, cause: cause, catalog: was.catalog})
		select {
		case <-time.After(reconnect.After(failures, 0)):
		case <-c.retry:
		case <-ctx.Done():
		}
	}
	c.publish(standing{state: Failed, cause: i18n.Error(i18n.MCPStopped), catalog: c.now.Load().catalog})
}

// attend runs one session, and returns why it ended.
func (c *connection) attend(ctx context.Context) (cause error) {
	s, err := c.open(ctx)
	if err != nil {
		return err
	}
	defer func() { cause = s.close(cause) }()
	if err := s.greet(); err != nil {
		return err
	}
	for {
		listed, err := c.list(s)
		if err != nil {
			return err
		}
		if was := c.now.Load(); was.session != s || len(was.tools) != len(listed.tools) || len(was.leftOut) != len(listed.leftOut) {
			zerolog.Ctx(ctx).Info().Int("tools", len(listed.tools)).Errs("left_out", listed.leftOut).Msg("an MCP server is connected")
		}
		c.publish(standing{state: Connected, session: s, catalog: listed})
		_ = backoff.Sleep(s.ctx, listPause) // an end is seen below
		select {
		case <-s.toolsChanged:
		case <-s.ctx.Done():
			return context.Cause(s.ctx)
		}
	}
}

// ready returns the session for a call. If there is none, it has one more attempt made now.
func (c *connection) ready(ctx context.Context) (*session, error) {
	now := c.now.Load()
	if now.session != nil && now.session.ctx.Err() != nil {
		now = c.after(ctx, now, reconnectWait) // it is being closed
	}
	if now.session == nil {
		c.retry.raise()
		now = c.after(ctx, now, reconnectWait)
	}
	if now.session == nil {
		return nil, now.cause
	}
	return now.session, nil
}
