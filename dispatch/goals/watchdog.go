package goals

import (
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

// pulse is an attempt's signs of life.
type pulse struct {
	// step is when it last finished anything.
	step   atomic.Pointer[time.Time]
	cutOff context.CancelCauseFunc
}

func (p *pulse) beat() { p.step.Store(new(time.Now())) }

// watch tells people of an attempt that is slow, and ends the context of one that stalls.
func (j *job) watch(ctx context.Context) (_ context.Context, stop func()) {
	ctx, j.pulse.cutOff = context.WithCancelCause(ctx)
	j.pulse.beat()
	unwatch := onSilence(j.s.Report, func() time.Time { return *j.pulse.step.Load() }, func() {
		if err := j.task.Update(j.noticeSlowness); err != nil {
			j.Log.Error().Err(err).Msg("cannot report a slow round")
		}
	})
	return ctx, func() { unwatch(); j.pulse.cutOff(nil) }
}

func (j *job) noticeSlowness(tx *store.Tx) {
	change(tx, j.Goal, func(r *record) {
		if r.Awaits(j.Number) && r.Noticed < r.Round {
			r.Noticed = r.Round
			outbox.Say(tx, r.Home, j.say(i18n.GoalNotice, r.ID, j.log(tx, r, "", i18n.SlowRound, r.Round, figure(j.s.Report.Minutes()))))
		}
	})
}

// watched returns a model whose silence counts as a stall. Tools and checks have
// limits of their own.
func (j *job) watched(model llm.Model) llm.Model {
	if model == nil {
		return nil
	}
	return watchedModel{model, j.s.Stall, &j.pulse}
}

type watchedModel struct {
	llm.Model
	patience time.Duration
	pulse    *pulse
}

func (w watchedModel) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	req.Draft = new(llm.Draft)
	req.Draft.Add("") // so that the silence counts from now
	defer w.pulse.beat()
	defer onSilence(w.patience, req.Draft.Heard, func() { w.pulse.cutOff(errStalled) })()
	return w.Model.Complete(ctx, req)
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
