package dispatch

import (
	"context"

	"goalpost/channels"
	"goalpost/dispatch/health"
	"goalpost/store"
)

// sink is the gateway as one channel sees it.
type sink struct {
	channels.Inbox
	*health.Tracker
}

const notes store.Table[string, string] = "channel-note"

func (s sink) noteKey(key string) string { return string(s.Name) + "/" + key }

// Note implements [channels.Notebook].
func (s sink) Note(ctx context.Context, key, value string) error {
	return store.Update(ctx, s.Store, func(tx *store.Tx) {
		switch known, _ := notes.Peek(tx, s.noteKey(key)); value {
		case known:
		case "":
			notes.Delete(tx, s.noteKey(key))
		default:
			notes.Put(tx, s.noteKey(key), value)
		}
	})
}

// Notes implements [channels.Notebook].
func (s sink) Notes(ctx context.Context, prefix string) (values []string, err error) {
	err = store.View(ctx, s.Store, func(tx *store.Tx) { values = notes.Scan(tx, store.Query{Prefix: s.noteKey(prefix)}) })
	return values, err
}
