package health

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/rs/zerolog"

	"goalpost/channels"
	"goalpost/internal/secret"
	"goalpost/store"
)

// Tracker works out one channel's condition. It records and logs that only when
// it changes, so that an idle gateway writes nothing and a lasting fault is
// logged once.
type Tracker struct {
	Name    channels.Name
	Store   store.Store
	Secrets secret.Set
	Log     zerolog.Logger

	mu       sync.Mutex
	link     Channel // as Report has it
	faults   map[channels.Aspect]string
	recorded Channel
}

// Report implements part of [channels.Sink].
func (t *Tracker) Report(ctx context.Context, problem error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.link = Channel{Name: t.Name, State: Connected}
	if problem != nil {
		t.link.State, t.link.Cause = Down, t.Secrets.Cause(problem.Error())
	}
	t.record(ctx)
}

// Degrade implements part of [channels.Sink].
func (t *Tracker) Degrade(ctx context.Context, what channels.Aspect, problem error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.faults == nil {
		t.faults = map[channels.Aspect]string{}
	}
	if delete(t.faults, what); problem != nil {
		t.faults[what] = t.Secrets.Cause(problem.Error())
	}
	t.record(ctx)
}

func (t *Tracker) record(ctx context.Context) {
	now := t.link
	if now.State == Connected && len(t.faults) > 0 {
		now.State, now.Cause = Degraded, strings.Join(slices.Sorted(maps.Values(t.faults)), "; ")
	}
	if now == t.recorded {
		return
	}
	event := t.Log.Info()
	if now.State != Connected {
		event = t.Log.Error().Str("cause", now.Cause)
	}
	event.Str("channel", string(t.Name)).Msg("channel " + string(now.State))
	if err := store.Update(context.WithoutCancel(ctx), t.Store, func(tx *store.Tx) { set(tx, now) }); err != nil {
		t.Log.Error().Err(err).Msg("cannot record a channel's health")
		return
	}
	t.recorded = now
}
