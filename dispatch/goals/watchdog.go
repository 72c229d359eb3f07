package goals

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"goalpost/dispatch/outbox"
	"goalpost/internal/backoff"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/store"
)

var errStalled = errors.New("the model has sent nothing for too long")

// pulse is when an attempt last finished anything.
type pulse struct{ last atomic.Pointer[time.Time] }

func (p *pulse) beat() { p.last.Store(new(time.Now())) }

// watch tells people if the attempt is slow.
func (j *job) watch() (stop func()) {
	j.pulse.beat()
	return onSilence(j.s.Report, func() time.Time { return *j.pulse.last.Load() }, func() {
		if err := j.task.Update(j.noticeSlowness); err != nil {
			j.Log.Error().Err(err).Msg("cannot report a slow round")
		}
	})
}

func (j *job) noticeSlowness(tx *store.Tx) {
	wanted := j.wanted(tx)
	change(tx, cmp.Or(j.g.Parent, j.Goal), func(r *record) {
		if wanted && r.Noticed < r.Round {
			r.Noticed = r.Round
			outbox.Say(tx, r.Home, j.say(i18n.GoalNotice, r.ID, j.log(tx, r, "", i18n.SlowRound, r.Round, j.Language.Span(j.s.Report))))
		}
	})
}

// watched returns a model whose calls go on the goal's tab, and whose silence counts as
// a stall. Tools and checks have limits of their own.
func (j *job) watched(model llm.Model) llm.Model {
	if model == nil {
		return nil
	}
	return watchedModel{j.tab.Meter(model), j.s.Stall, func(reply llm.Reply) {
		if j.pulse.beat(); reply.Substitute != nil {
			j.substitutes = append(j.substitutes, *reply.Substitute)
		}
	}}
}

type watchedModel struct {
	llm.Model
	stall time.Duration
	// after, if set, is told of each call as it ends.
	after func(llm.Reply)
}

func (w watchedModel) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	req.Draft = new(llm.Draft)
	req.Draft.Add("") // so that the silence counts from now
	ctx, cutOff := context.WithCancelCause(ctx)
	defer cutOff(nil)
	defer onSilence(w.stall, req.Draft.Heard, func() { cutOff(errStalled) })()
	reply, err := w.Model.Complete(ctx, req)
	if w.after != nil {
		w.after(reply)
	}
	if err != nil && errors.Is(context.Cause(ctx), errStalled) {
		// As a failure like any other, it lets the next judge be asked.
		err = errors.Join(errStalled, &llm.Failure{Kind: llm.Unavailable, Detail: errStalled.Error()})
	}
	return reply, err
}

// onSilence calls act, once, when last is that long ago. A patience of 0 has no end.
func onSilence(patience time.Duration, last func() time.Time, act func()) (stop func()) {
	if patience == 0 {
		return func() {}
	}
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		for backoff.Sleep(ctx, patience-time.Since(last())) == nil {
			if time.Since(last()) >= patience {
				act()
				return
			}
		}
	}()
	return func() { cancel(); <-done }
}
