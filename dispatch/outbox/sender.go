package outbox

import (
	"cmp"
	"context"
	"time"

	"golang.org/x/time/rate"

	"goalpost/channels"
	"goalpost/internal/secret"
	"goalpost/store"
)

const (
	// maxSending bounds the chats of one channel that are being sent to.
	maxSending = 512
	// shutdownGrace lets a send that is under way finish and be recorded, so
	// that a clean stop repeats nothing.
	shutdownGrace = 5 * time.Second
)

// chatKey names a chat across channels.
type chatKey string

func keyOf(a channels.Address) chatKey { return chatKey(string(a.Channel) + ":" + string(a.Chat)) }

// chatState is what a chat's lane carries from one try to the next.
type chatState struct {
	// NotBefore comes from pacing or from backing off.
	NotBefore time.Time       `json:"not_before,omitzero"`
	MovedTo   channels.ChatID `json:"moved_to,omitempty"`
	Progress  progress        `json:"progress,omitzero"`
}

// progress is how far the delivery at the head of the lane has come.
type progress struct {
	Key      string `json:"key"`
	Sent     int    `json:"sent,omitempty"`
	Failures int    `json:"failures,omitempty"`
	// Plain lists, in order, the parts whose markup was refused.
	Plain []int `json:"plain,omitempty"`
}

const (
	chats store.Table[chatKey, chatState] = "chat"
	// embargoes holds the end of each chat's retry_after. It is on disk because
	// a restart does not end it.
	embargoes store.Table[chatKey, time.Time] = "retry-after"
)

// Sender delivers one channel's messages.
type Sender struct {
	store   store.Store
	name    channels.Name
	channel channels.Channel
	limits  channels.Capabilities
	rate    *rate.Limiter
	secrets secret.Set
}

// NewSender returns a sender, which does nothing until Serve.
func NewSender(db store.Store, name channels.Name, channel channels.Channel, secrets secret.Set) *Sender {
	s := &Sender{store: db, name: name, channel: channel, limits: channel.Capabilities(), secrets: secrets}
	s.rate = rate.NewLimiter(cmp.Or(rate.Limit(s.limits.PerSecond), rate.Inf), 1)
	return s
}

// Serve delivers until ctx ends.
func (s *Sender) Serve(ctx context.Context) {
	sending, abort := context.WithCancel(context.WithoutCancel(ctx))
	defer abort()
	context.AfterFunc(ctx, func() {
		select {
		case <-time.After(shutdownGrace):
			abort()
		case <-sending.Done():
		}
	})
	store.Worker[delivery]{Queue: queueOf(s.name), Limit: maxSending,
		Run: func(ctx context.Context, task store.Task, d delivery) error {
			return (&attempt{Sender: s, task: task, delivery: d}).run(ctx, sending)
		},
	}.Serve(ctx, s.store)
}

func (s *Sender) gap(to channels.Address) time.Duration {
	if to.Group {
		return s.limits.GroupGap
	}
	return s.limits.ChatGap
}

// embargoEnd returns when the chat's retry_after ends, which may be long past.
func (s *Sender) embargoEnd(ctx context.Context, to channels.Address) (until time.Time, err error) {
	err = store.View(ctx, s.store, func(tx *store.Tx) { until, _ = embargoes.Peek(tx, keyOf(to)) })
	return until, err
}

// embargo keeps everything from a chat for as long as the platform asked.
func embargo(tx *store.Tx, to channels.Address, failure *channels.Failure) {
	until := tx.Now().Add(max(failure.RetryAfter, time.Second))
	if current, _ := embargoes.Get(tx, keyOf(to)); until.After(current) {
		embargoes.Put(tx, keyOf(to), until)
	}
}
