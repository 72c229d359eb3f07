package outbox

import (
	"context"
	"time"

	"github.com/rs/zerolog"

	"goalpost/channels"
	"goalpost/internal/backoff"
	"goalpost/store"
)

const (
	// typingDelay lets a fast answer cost exactly one call.
	typingDelay = 400 * time.Millisecond
	typingEvery = 4 * time.Second
)

// Typing shows that an answer is on its way, if the channel can, until stop is
// called. It is a courtesy: not stored, not retried, and dropped under load.
func (s *Sender) Typing(ctx context.Context, to channels.Address) (stop func()) {
	typist, ok := s.channel.(channels.Typist)
	if !ok {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	timer := time.AfterFunc(typingDelay, func() {
		defer close(done)
		for s.signalTyping(ctx, typist, to) && backoff.Sleep(ctx, typingEvery) == nil {
			continue
		}
	})
	return func() {
		cancel()
		if !timer.Stop() {
			<-done
		}
	}
}

// signalTyping reports whether it is worth signalling again.
func (s *Sender) signalTyping(ctx context.Context, typist channels.Typist, to channels.Address) bool {
	until, err := s.embargoEnd(ctx, to)
	if err != nil || time.Now().Before(until) || !s.rate.Allow() {
		return true
	}
	if err = typist.Typing(ctx, to); err == nil {
		return true
	}
	if failure := channels.Classify(err); failure.Kind == channels.RateLimited {
		if err := store.Update(context.WithoutCancel(ctx), s.store, func(tx *store.Tx) { embargo(tx, to, failure) }); err != nil {
			zerolog.Ctx(ctx).Error().Err(err).Msg("cannot record a retry_after")
		}
	}
	return false
}
