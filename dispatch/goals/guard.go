package goals

import (
	"slices"
	"time"

	"goalpost/channels"
	"goalpost/dispatch/audit"
	"goalpost/dispatch/outbox"
	"goalpost/internal/i18n"
	"goalpost/store"
)

// Guard is the breaker on work that the loop's own feedback starts. Each
// conversation has its own, so that one runaway holds up nobody else.
type Guard struct {
	Window, Cooldown time.Duration
	// Max starts are let through in any Window. With 0, all are.
	Max int
}

type breaker struct {
	Starts []time.Time `json:"starts,omitempty"`
	Until  time.Time   `json:"until,omitzero"`
}

const breakers store.Table[channels.ConversationID, breaker] = "goal-breaker"

// pass counts a start, and returns when it may take place and whether it tripped the breaker.
func (g Guard) pass(tx *store.Tx, where channels.ConversationID) (at time.Time, tripped bool) {
	if g.Max == 0 {
		return tx.Now(), false
	}
	b, _ := breakers.Get(tx, where)
	at = slices.MaxFunc([]time.Time{tx.Now(), b.Until}, time.Time.Compare)
	b.Starts = slices.DeleteFunc(b.Starts, func(start time.Time) bool { return at.Sub(start) >= g.Window })
	if tripped = len(b.Starts) >= g.Max; tripped {
		at = at.Add(g.Cooldown)
		b = breaker{Until: at}
	}
	b.Starts = append(b.Starts, at)
	breakers.Put(tx, where, b)
	return at, tripped
}

// throttle counts a start against one of a conversation's breakers, and returns when it may take place.
func (d *Driver) throttle(tx *store.Tx, r *record, g Guard, name channels.ConversationID, of i18n.Unit) time.Time {
	at, tripped := g.pass(tx, name+r.Origin.Conversation())
	if tripped {
		why := d.log(tx, r, audit.GuardTripped, i18n.GuardTripped, d.Language.Count(g.Max, of), d.Language.Span(g.Window), d.Language.Span(g.Cooldown))
		outbox.Say(tx, r.Board, d.say(i18n.Warning, why))
	}
	return at
}
