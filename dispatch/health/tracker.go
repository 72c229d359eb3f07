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
	// holding is set while this node has the channel. Only then is its view the deployment's.
	holding bool
	// unstored is set if the store did not take what is recorded.
	unstored bool
}

// Hold runs the channel, and keeps the report true to it, whatever a node that starts writes there.
func (t *Tracker) Hold(ctx context.Context, run func(context.Context)) {
	t.mu.Lock()
	t.holding, t.link = true, Channel{Name: t.Name, State: Connecting}
	t.recorded = t.link
	t.mu.Unlock()
	changed, unwatch := store.Watch(t.Store, Key())
	defer unwatch()
	var running sync.WaitGroup
	running.Go(func() { run(ctx) })
	for ctx.Err() == nil {
		t.mu.Lock()
		t.store(ctx)
		t.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
	running.Wait()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.holding = false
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
	_, known := t.faults[what]
	if delete(t.faults, what); problem != nil {
		if !known && !t.holding {
			t.Log.Error().Str("channel", string(t.Name)).Str("cause", t.Secrets.Cause(problem.Error())).Msg("channel degraded on this node")
		}
		t.faults[what] = t.Secrets.Cause(problem.Error())
	}
	t.record(ctx)
}

// Correct puts into a report what the store has not taken, as with a full disk.
func (t *Tracker) Correct(report *Report) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if i := slices.IndexFunc(report.Channels, func(c Channel) bool { return c.Name == t.Name }); i >= 0 && t.holding && t.unstored {
		report.Channels[i] = t.recorded
	}
}

func (t *Tracker) record(ctx context.Context) {
	now := t.link
	if now.State == Connected && len(t.faults) > 0 {
		now.State, now.Cause = Degraded, strings.Join(slices.Sorted(maps.Values(t.faults)), "; ")
	}
	if now == t.recorded && !t.unstored || !t.holding {
		return
	}
	event := t.Log.Info()
	if now.State != Connected {
		event = t.Log.Error().Str("cause", now.Cause)
	}
	event.Str("channel", string(t.Name)).Msg("channel " + string(now.State))
	t.recorded = now
	t.store(ctx)
}

func (t *Tracker) store(ctx context.Context) {
	err := store.Update(context.WithoutCancel(ctx), t.Store, func(tx *store.Tx) { set(tx, t.recorded) })
	if t.unstored = err != nil; t.unstored && ctx.Err() == nil {
		t.Log.Error().Err(err).Msg("cannot record a channel's health")
	}
}
