// Package presence keeps which agents an owner has stopped. A stopped agent takes no
// work, and what it was doing is cut off. It stays stopped across restarts.
package presence

import (
	"context"
	"slices"
	"sync"

	"github.com/rs/zerolog"

	"goalpost/agents"
	"goalpost/internal/i18n"
	"goalpost/store"
)

// The stopped agents are one record, so that one watch serves every turn.
const stopped store.Table[string, []agents.ID] = "agents-stopped"

const all = "all"

// Stopped reports whether an agent is.
func Stopped(tx *store.Tx, id agents.ID) bool {
	ids, _ := stopped.Peek(tx, all)
	return slices.Contains(ids, id)
}

// Set stops or starts an agent.
func Set(tx *store.Tx, id agents.ID, running bool) {
	ids, _ := stopped.Get(tx, all)
	if ids = slices.DeleteFunc(ids, func(other agents.ID) bool { return other == id }); !running {
		ids = append(ids, id)
	}
	stopped.Put(tx, all, ids)
}

// Absence is the error of work that is given to a stopped agent.
type Absence agents.ID

func (a Absence) Error() string { return a.Explain(i18n.English) }

// Explain implements [i18n.Explainer].
func (a Absence) Explain(l i18n.Language) string { return l.Text(i18n.AgentIsStopped, string(a)) }

// Clock knows who is at work in this process. It is safe for concurrent use.
type Clock struct {
	Store store.Store

	mu     sync.Mutex
	shifts map[*shift]bool
}

type shift struct {
	agent agents.ID
	end   context.CancelCauseFunc
}

// Work runs do for as long as the agent is not stopped. Otherwise its error is an [Absence].
func (c *Clock) Work(ctx context.Context, agent agents.ID, do func(context.Context) error) error {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	s := &shift{agent, end}
	c.mu.Lock()
	if c.shifts == nil {
		c.shifts = map[*shift]bool{}
	}
	c.shifts[s] = true
	c.mu.Unlock()
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.shifts, s)
	}()

	err := store.View(ctx, c.Store, func(tx *store.Tx) {
		if Stopped(tx, agent) {
			tx.Fail(Absence(agent))
		}
	})
	if err == nil {
		err = do(ctx)
	}
	if err != nil && context.Cause(ctx) == Absence(agent) { //nolint:errorlint // Serve gives it bare
		return Absence(agent)
	}
	return err
}

// Serve cuts off the work of agents as they are stopped, until ctx ends.
func (c *Clock) Serve(ctx context.Context) {
	changed, unwatch := store.Watch(c.Store, stopped.Key(all))
	defer unwatch()
	for ctx.Err() == nil {
		var ids []agents.ID
		if err := store.View(ctx, c.Store, func(tx *store.Tx) { ids, _ = stopped.Peek(tx, all) }); err != nil {
			zerolog.Ctx(ctx).Error().Err(err).Msg("cannot read which agents are stopped")
		}
		c.mu.Lock()
		for s := range c.shifts {
			if slices.Contains(ids, s.agent) {
				s.end(Absence(s.agent))
			}
		}
		c.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}
