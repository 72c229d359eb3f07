package admin

import (
	"context"
	"slices"
	"time"

	"goalpost/channels"
	"goalpost/store"
)

// pageSize is how many messages a page shows and keeps up to date.
const pageSize = 200

// Entry is a message in the transcript.
type Entry struct {
	Number int `json:"number"`
	// Revision is the transcript's when this entry was last written, which was At.
	Revision int                 `json:"revision"`
	At       time.Time           `json:"at"`
	Own      bool                `json:"own,omitempty"`
	Quiet    bool                `json:"quiet,omitempty"`
	Text     channels.Rich       `json:"text"`
	Buttons  [][]channels.Button `json:"buttons,omitempty"`
	File     *channels.File      `json:"file,omitempty"`
}

type transcript struct {
	Entries  int `json:"entries"`
	Revision int `json:"revision"`
	// Recent lists the entries that the last revisions wrote, so that a follower
	// who is keeping up need not read a whole page.
	Recent []int `json:"recent"`
}

const maxRecent = 32

// candidates returns the latest page's entries that may be newer than a revision.
func (t transcript) candidates(tx *store.Tx, revision int) (found []Entry) {
	behind := t.Revision - revision
	if behind < 0 || behind > len(t.Recent) {
		return entriesBefore(tx, t.Entries+1)
	}
	for _, number := range slices.Compact(slices.Sorted(slices.Values(t.Recent[len(t.Recent)-behind:]))) {
		if entry, _ := entries.Peek(tx, store.Ordinal(number)); number > t.Entries-pageSize {
			found = append(found, entry)
		}
	}
	return found
}

const (
	transcripts store.Table[channels.ChatID, transcript] = "web-transcript"
	entries     store.Table[string, Entry]               = "web-entry"
	// entryOfKey makes a repeated send, from either side, add nothing.
	entryOfKey store.Table[string, int] = "web-entry-key"
)

// Sweeps are those of the web chat and of logins.
var Sweeps = []store.Sweep{
	entries.SweepIf(func(e Entry) time.Time { return e.At }),
	entryOfKey.Sweep(func(tx *store.Tx, _ time.Time, key string, number int) {
		if _, kept := entries.Peek(tx, store.Ordinal(number)); !kept {
			entryOfKey.Delete(tx, key)
		}
	}),
	sessions.SweepIf(func(ends time.Time) time.Time { return ends }),
	links.SweepIf(func(ends time.Time) time.Time { return ends }),
}

// write stores an entry, at the end unless it has a number, and returns its number.
func write(tx *store.Tx, entry Entry) int {
	t, _ := transcripts.Get(tx, address.Chat)
	if entry.Number == 0 {
		t.Entries++
		entry.Number = t.Entries
	}
	t.Revision++
	t.Recent = append(t.Recent[max(0, len(t.Recent)+1-maxRecent):], entry.Number)
	entry.Revision, entry.At = t.Revision, tx.Now()
	transcripts.Put(tx, address.Chat, t)
	entries.Put(tx, store.Ordinal(entry.Number), entry)
	return entry.Number
}

// entriesBefore returns the entries before a number, a page at most.
func entriesBefore(tx *store.Tx, before int) []Entry {
	first := max(1, before-pageSize)
	if first == before {
		return nil
	}
	return entries.Scan(tx, store.Query{From: store.Ordinal(first), Before: store.Ordinal(before)})
}

// Follower reports the latest page's entries as they are added and edited.
type Follower struct {
	// Changed signals when Next may have something.
	Changed  <-chan struct{}
	Stop     func()
	store    store.Store
	revision int
}

// Follow starts after a revision. The caller must call Stop.
func (c Chat) Follow(revision int) *Follower {
	f := &Follower{store: c.Store, revision: revision}
	f.Changed, f.Stop = store.Watch(c.Store, transcripts.Key(address.Chat))
	return f
}

// Next returns the entries that have changed since it last did, in their order.
func (f *Follower) Next(ctx context.Context) (changed []Entry, err error) {
	err = store.View(ctx, f.store, func(tx *store.Tx) { changed, f.revision = since(tx, f.revision) })
	return changed, err
}

// since returns the latest page's entries that are newer than a revision, and the revision now.
func since(tx *store.Tx, revision int) (_ []Entry, now int) {
	// The revision is read first, so that what is written meanwhile may come twice, but is never skipped.
	t, _ := transcripts.Peek(tx, address.Chat)
	return slices.DeleteFunc(t.candidates(tx, revision), func(e Entry) bool { return e.Revision <= revision }), t.Revision
}
