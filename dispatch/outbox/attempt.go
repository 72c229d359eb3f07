package outbox

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/rs/zerolog"

	"goalpost/channels"
	"goalpost/dispatch/health"
	"goalpost/internal/backoff"
	"goalpost/store"
)

var retryPolicy = backoff.Policy{First: 250 * time.Millisecond, Max: 30 * time.Second}

// maxFailures comes to about a day of trying.
const maxFailures = 2800

// attempt is one run of a delivery.
type attempt struct {
	*Sender
	delivery
	task     store.Task
	chat     chatState
	stored   bool // whether chat has a record
	revision int  // of the draft being sent
	posted   posted
}

// run sends the parts that are left. Calls to the platform use sending, which
// outlasts ctx by the shutdown grace.
func (a *attempt) run(ctx, sending context.Context) error {
	if err := store.View(ctx, a.store, a.load); err != nil {
		return err
	}
	if a.Handle != "" && a.posted.Revision == a.revision {
		return a.task.Finish(func(*store.Tx) {}) // an earlier job sent this revision
	}
	if time.Now().Before(a.chat.NotBefore) {
		return store.Later(a.chat.NotBefore)
	}
	parts := a.parts()
	for a.chat.Progress.Sent < len(parts) {
		if err := a.awaitTurn(ctx); err != nil {
			return err
		}
		err := a.send(sending, parts)
		if gap := a.gap(a.To); gap > 0 {
			a.chat.NotBefore = time.Now().Add(gap)
		}
		if err != nil {
			return a.failed(ctx, channels.Classify(err), parts[a.chat.Progress.Sent])
		}
		if a.chat.Progress.Sent++; a.chat.Progress.Sent < len(parts) {
			if err := a.task.Update(a.save); err != nil {
				return err
			}
		}
	}
	return a.task.Finish(a.finish)
}

func (a *attempt) load(tx *store.Tx) {
	if a.chat, a.stored = chats.Peek(tx, keyOf(a.To)); a.chat.Progress.Key != a.Key {
		a.chat.Progress = progress{Key: a.Key}
	}
	if a.Handle != "" {
		latest, _ := drafts.Peek(tx, a.Handle)
		a.Message, a.revision = latest.Message, latest.Revision
		a.posted, _ = postings.Peek(tx, a.Handle)
	}
}

func (a *attempt) parts() []channels.Rich {
	rich := a.Message.Text.Render()
	if a.Handle != "" {
		// An editable message's text may differ from try to try, and has one part.
		if len(a.chat.Progress.Plain) > 0 {
			rich = rich.Plain()
		}
		return rich.Fit(a.limits)
	}
	parts := rich.Split(a.limits)
	for _, i := range a.chat.Progress.Plain {
		parts = slices.Replace(parts, i, i+1, parts[i].Plain().Split(a.limits)...)
	}
	return parts
}

// awaitTurn waits out the short pauses, and postpones the job for a retry_after.
// That comes last, because a typing signal may run into one at any time.
func (a *attempt) awaitTurn(ctx context.Context) error {
	if err := cmp.Or(backoff.Sleep(ctx, time.Until(a.chat.NotBefore)), a.rate.Wait(ctx)); err != nil {
		return err
	}
	until, err := a.embargoEnd(ctx, a.To)
	if err != nil {
		return err
	}
	if time.Now().Before(until) {
		return store.Later(until)
	}
	return nil
}

func (a *attempt) send(ctx context.Context, parts []channels.Rich) error {
	n := a.chat.Progress.Sent
	part := channels.Part{Key: fmt.Sprint(a.Key, "-", n), Text: parts[n], Quiet: a.Message.Quiet}
	if n == len(parts)-1 {
		part.Buttons = a.Message.Buttons
	}
	to := a.To
	to.Chat = cmp.Or(a.chat.MovedTo, to.Chat)
	if a.Handle != "" && a.posted.Chat == to.Chat {
		return a.channel.Edit(ctx, to, a.posted.ID, part)
	}
	id, err := a.channel.Send(ctx, to, part)
	if err == nil {
		a.posted.Chat, a.posted.ID = to.Chat, id
	}
	return err
}

func (a *attempt) failed(ctx context.Context, failure *channels.Failure, part channels.Rich) error {
	cause := a.secrets.Cause(failure.Error())
	log := zerolog.Ctx(ctx).With().Str("chat", string(keyOf(a.To))).Str("cause", cause).Logger()
	p := &a.chat.Progress
	switch kind := failure.Kind; {
	case kind == channels.RateLimited:
	case kind == channels.Temporary && p.Failures < maxFailures:
		if p.Failures++; p.Failures == 1 {
			log.Warn().Msg("a send failed; will keep trying")
		}
		a.chat.NotBefore = time.Now().Add(retryPolicy.After(p.Failures, a.gap(a.To)))
	case kind == channels.BadMarkup && !slices.Contains(p.Plain, p.Sent) && !slices.Equal(part, part.Plain()):
		p.Plain = append(p.Plain, p.Sent)
	case kind == channels.MessageGone && a.posted.ID != "":
		a.posted = posted{}
	case kind == channels.ChatMoved && failure.MovedTo != a.chat.MovedTo:
		a.chat.MovedTo = failure.MovedTo
	default:
		log.Error().Msg("a message cannot be delivered")
		return a.task.Finish(func(tx *store.Tx) {
			health.RecordFailedSend(tx, a.Key, a.To, a.Message, cause)
			a.finish(tx)
		})
	}
	err := a.task.Update(func(tx *store.Tx) {
		if failure.Kind == channels.RateLimited {
			embargo(tx, a.To, failure)
		}
		a.save(tx)
	})
	return cmp.Or(err, store.Later(a.chat.NotBefore))
}

func (a *attempt) finish(tx *store.Tx) {
	a.chat.Progress, a.posted.Revision = progress{}, a.revision
	a.save(tx)
}

func (a *attempt) save(tx *store.Tx) {
	// Without pacing, a message that went through at once leaves no record.
	if a.chat.Progress.Key != "" || a.chat.MovedTo != "" || a.chat.NotBefore.After(tx.Now()) {
		chats.Put(tx, keyOf(a.To), a.chat)
		a.stored = true
	} else if a.stored {
		chats.Delete(tx, keyOf(a.To))
	}
	if a.Handle != "" {
		postings.Put(tx, a.Handle, a.posted)
	}
}
