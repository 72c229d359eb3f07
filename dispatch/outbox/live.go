package outbox

import (
	"context"
	"time"

	"github.com/rs/zerolog"

	"goalpost/channels"
	"goalpost/internal/backoff"
	"goalpost/store"
)

// The delays let a fast answer cost exactly one call.
const (
	typingDelay, typingEvery = 400 * time.Millisecond, 4 * time.Second
	previewEvery             = 1500 * time.Millisecond
)

// Live shows that an answer is on its way, as far as the channel can, until stop
// is called: by typing, and by a preview with whatever look returns. It is a
// courtesy: not retried, and dropped under load. [Conclude] must follow.
func (s *Sender) Live(ctx context.Context, to channels.Address, handle Handle, look func() channels.Markdown) (stop func()) {
	stopTyping, stopPreview := func() {}, func() {}
	if typist, ok := s.Channel.(channels.Typist); ok {
		stopTyping = repeat(ctx, typingDelay, typingEvery, func(ctx context.Context) bool { return s.signalTyping(ctx, typist, to) })
	}
	if _, ok := s.Channel.(channels.Editor); ok {
		var shown channels.Markdown
		every := max(previewEvery, s.gap(to)*3/2) // which leaves the chat room for other messages
		stopPreview = repeat(ctx, every, every, func(ctx context.Context) bool {
			if text := look(); text != "" && text != shown && s.preview(ctx, to, handle, text) {
				shown = text
			}
			return true
		})
	}
	return func() { stopTyping(); stopPreview() }
}

// Conclude posts an answer, in place of its preview if it has one.
func Conclude(tx *store.Tx, handle Handle, to channels.Address, messages ...channels.Message) {
	if !Previewed(tx, handle) {
		Post(tx, to, messages...)
		return
	}
	drafts.Delete(tx, handle)
	enqueue(tx, delivery{To: to, Purpose: concluding, Handle: handle, Messages: messages})
}

// Previewed reports whether [Sender.Live] has left something for [Conclude] to replace.
func Previewed(tx *store.Tx, handle Handle) bool {
	_, found := drafts.Peek(tx, handle)
	return found
}

// repeat calls f after delay and then at intervals, while it returns true. Until
// the first call it costs no goroutine.
func repeat(ctx context.Context, delay, interval time.Duration, f func(context.Context) bool) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	timer := time.AfterFunc(delay, func() {
		defer close(done)
		for f(ctx) && backoff.Sleep(ctx, interval) == nil {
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

// preview enqueues a new text, unless the last one is still waiting.
func (s *Sender) preview(ctx context.Context, to channels.Address, handle Handle, text channels.Markdown) (enqueued bool) {
	err := store.Update(ctx, s.Store, func(tx *store.Tx) {
		latest, _ := drafts.Peek(tx, handle)
		shown, _ := postings.Peek(tx, handle)
		until, _ := embargoes.Peek(tx, keyOf(to))
		if enqueued = shown.Revision == latest.Revision && !shown.Dropped && !tx.Now().Before(until) && s.previews.Allow(); enqueued {
			revise(tx, handle, draft{Message: channels.Message{Text: text}})
			enqueue(tx, delivery{To: to, Purpose: previewing, Handle: handle})
		}
	})
	return enqueued && err == nil
}

// signalTyping reports whether it is worth signalling again.
func (s *Sender) signalTyping(ctx context.Context, typist channels.Typist, to channels.Address) bool {
	var until time.Time
	err := store.View(ctx, s.Store, func(tx *store.Tx) {
		until, _ = embargoes.Peek(tx, keyOf(to))
		to = ToPlatform(tx, to)
	})
	if err != nil || time.Now().Before(until) || !s.rate.Allow() {
		return true
	}
	if err = typist.Typing(ctx, to); err == nil {
		return true
	}
	if failure := channels.Classify(err); failure.Kind == channels.RateLimited {
		if err := store.Update(context.WithoutCancel(ctx), s.Store, func(tx *store.Tx) { embargo(tx, to, failure) }); err != nil {
			zerolog.Ctx(ctx).Error().Err(err).Msg("cannot record a retry_after")
		}
	}
	return false
}
