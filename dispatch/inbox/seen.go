package inbox

import (
	"context"
	"time"

	"goalpost/channels"
	"goalpost/store"
)

// Marks are filed by day, so that a day's worth can be dropped without an index.
// No platform delivers an event again after more than a day.
const (
	day            = 24 * time.Hour
	daysRemembered = 3
	sweepBatch     = 2000
)

const (
	seen   store.Table[string, struct{}] = "seen"
	sweeps store.Queue[string]           = "seen-sweep"
)

func dayPrefix(t time.Time) string { return t.UTC().Format("20060102/") }

// firstSight marks an event as seen, and reports whether it was new.
func firstSight(tx *store.Tx, event channels.Event) bool {
	id := string(event.Where.Channel) + ":" + string(event.ID)
	for age := range time.Duration(daysRemembered) {
		if _, found := seen.Get(tx, dayPrefix(tx.Now().Add(-age*day))+id); found {
			return false
		}
	}
	today := dayPrefix(tx.Now())
	seen.Put(tx, today+id, struct{}{})
	if _, begun := seen.Peek(tx, today); !begun {
		seen.Put(tx, today, struct{}{})
		sweeps.AddAt(tx, "all", tx.Now().Truncate(day).Add(daysRemembered*day), today)
	}
	return true
}

// Serve forgets old events until ctx ends.
func (in *Inbox) Serve(ctx context.Context) {
	store.Worker[string]{Queue: sweeps, Limit: 1, Run: store.Step(func(tx *store.Tx, prefix string) {
		if seen.DeleteAll(tx, store.Query{Prefix: prefix, Limit: sweepBatch}) == sweepBatch {
			sweeps.Add(tx, "all", prefix)
		}
	})}.Serve(ctx, in.Store)
}
