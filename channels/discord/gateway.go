package discord

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"time"

	"github.com/bwmarrin/discordgo"
	"github.com/gorilla/websocket"

	"goalpost/channels"
	"goalpost/channels/transport"
)

// The SDK's own connection is not used. It ends its session after a read error,
// ignores the resume URL and fatal close codes, and can deadlock while it opens.

type opcode int

const (
	opDispatch       opcode = 0
	opHeartbeat      opcode = 1
	opIdentify       opcode = 2
	opResume         opcode = 6
	opReconnect      opcode = 7
	opInvalidSession opcode = 9
	opHello          opcode = 10
	opHeartbeatAck   opcode = 11
)

// The close codes that call for more than a resume.
const (
	closeBadToken         = 4004
	closeBadSequence      = 4007
	closeTimedOut         = 4009
	closeDisallowedIntent = 4014
)

const (
	intents = discordgo.IntentGuilds | discordgo.IntentGuildMessages | discordgo.IntentDirectMessages
	// maxFrameBytes is far above the largest server's GUILD_CREATE.
	maxFrameBytes = 64 << 20
	// maxResumes is how often a session is tried before a new one is begun.
	maxResumes = 3
	// fatalPause follows a close that only the operator can cure.
	fatalPause = 5 * time.Minute

	content channels.Aspect = "message content"
)

type frame struct {
	Op       opcode          `json:"op"`
	Data     json.RawMessage `json:"d"`
	Sequence int64           `json:"s,omitempty"`
	Type     string          `json:"t,omitempty"`
}

// session is what a connection resumes. The zero session is none.
type session struct {
	ID       string `json:"session_id"`
	URL      string `json:"resume_gateway_url"`
	sequence int64
	resumes  int
}

// connect serves one connection, until it ends.
func (r *receiver) connect(ctx context.Context) error {
	if r.session.resumes++; r.session.resumes > maxResumes {
		r.session = session{}
	}
	url := r.session.URL
	if r.session.ID == "" {
		var err error
		if url, err = r.awaitIdentify(ctx); err != nil {
			return err
		}
	}
	conn, res, err := transport.Dialer(r.config.Client).DialContext(ctx, url+"?v=10&encoding=json", nil)
	if err != nil {
		return err
	}
	defer res.Body.Close()
	conn.SetReadLimit(maxFrameBytes)

	frames, ended := make(chan frame), make(chan error, 1)
	ctx, cancel := context.WithCancel(ctx)
	var reading sync.WaitGroup
	defer reading.Wait()
	defer conn.Close() // with no close frame, which would end the session
	defer cancel()
	reading.Go(func() { ended <- read(ctx, conn, frames) })
	return r.explain(ctx, (&link{receiver: r, conn: conn}).serve(ctx, frames, ended))
}

func read(ctx context.Context, conn *websocket.Conn, frames chan<- frame) error {
	for {
		var f frame
		if err := conn.ReadJSON(&f); err != nil {
			return err
		}
		select {
		case frames <- f:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// explain acts on the way in which a connection ended.
func (r *receiver) explain(ctx context.Context, err error) error {
	closed, ok := errors.AsType[*websocket.CloseError](err)
	switch {
	case !ok:
		return err
	case closed.Code == closeDisallowedIntent && !r.withoutContent:
		r.session, r.withoutContent = session{}, true
		r.sink.Degrade(ctx, content, errors.New("the Message Content intent is off, so only DMs, mentions and slash commands can be read; turn it on in the Developer Portal and restart"))
		return nil
	case closed.Code == closeBadSequence || closed.Code == closeTimedOut:
		r.session = session{}
	case closed.Code == closeBadToken || closed.Code > closeTimedOut && closed.Code <= closeDisallowedIntent:
		r.session = session{}
		return &channels.Failure{Kind: channels.Permanent, RetryAfter: fatalPause, Cause: fmt.Errorf("the bot was refused: %w", err)}
	}
	return err
}

// link is one connection. Only serve writes to it.
type link struct {
	*receiver
	conn *websocket.Conn
	// interval is 0 until Discord says hello.
	interval       time.Duration
	ready, unacked bool
}

func (l *link) serve(ctx context.Context, frames <-chan frame, ended <-chan error) error {
	opened := time.Now()
	beat := time.NewTimer(transport.CallTimeout)
	defer beat.Stop()
	for {
		var err error
		select {
		case <-ctx.Done():
			return ctx.Err()
		case err = <-ended:
		case <-beat.C:
			// The watchdog: a connection can die without a word.
			if l.interval == 0 || l.unacked || !l.ready && time.Since(opened) > 2*transport.CallTimeout {
				return errors.New("the connection to Discord has gone silent")
			}
			l.unacked, err = true, l.heartbeat()
			beat.Reset(l.interval)
		case f := <-frames:
			if f.Op == opReconnect || f.Op == opInvalidSession {
				if f.Op == opInvalidSession && string(f.Data) != "true" {
					l.session = session{}
				}
				return nil
			}
			if err = l.handle(ctx, f); f.Op == opHello && l.interval > 0 {
				beat.Reset(rand.N(l.interval))
			}
		}
		if err != nil {
			return err
		}
	}
}

func (l *link) handle(ctx context.Context, f frame) error {
	switch f.Op {
	case opHello:
		var hello struct {
			Interval int64 `json:"heartbeat_interval"`
		}
		if err := json.Unmarshal(f.Data, &hello); err != nil {
			return err
		}
		l.interval = time.Duration(hello.Interval) * time.Millisecond
		return l.greet(ctx)
	case opHeartbeat:
		return l.heartbeat()
	case opHeartbeatAck:
		l.unacked = false
	case opDispatch:
		if f.Type == "READY" {
			if err := json.Unmarshal(f.Data, &l.session); err != nil {
				return err
			}
		}
		// Moving on is safe: a message that is not taken is read from history.
		if l.session.sequence = f.Sequence; f.Type == "READY" || f.Type == "RESUMED" {
			l.ready, l.session.resumes = true, 0
			defer l.sink.Report(ctx, nil)
		}
		return l.dispatch(f.Type, f.Data)
	default:
	}
	return nil
}

func (l *link) greet(ctx context.Context) error {
	if l.session.ID != "" {
		return l.write(opResume, map[string]any{"token": l.config.Token, "session_id": l.session.ID, "seq": l.session.sequence})
	}
	if err := l.countIdentify(ctx); err != nil {
		return err
	}
	wanted := intents | discordgo.IntentMessageContent
	if l.withoutContent {
		wanted = intents
	}
	return l.write(opIdentify, map[string]any{
		"token": l.config.Token, "intents": wanted,
		"properties": map[string]string{"os": runtime.GOOS, "browser": "goalpost", "device": "goalpost"},
	})
}

func (l *link) heartbeat() error {
	if l.session.sequence == 0 {
		return l.write(opHeartbeat, nil)
	}
	return l.write(opHeartbeat, l.session.sequence)
}

func (l *link) write(op opcode, data any) error {
	if err := l.conn.SetWriteDeadline(time.Now().Add(transport.CallTimeout)); err != nil {
		return err
	}
	return l.conn.WriteJSON(map[string]any{"op": op, "d": data})
}
