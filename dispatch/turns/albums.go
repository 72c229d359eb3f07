package turns

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"goalpost/channels"
	"goalpost/dispatch/attachments"
	"goalpost/store"
)

const (
	// An album is taken to be whole when no part has come for albumQuiet, or, if
	// parts are known to be missing, for albumPatience.
	albumQuiet, albumPatience = 1500 * time.Millisecond, 15 * time.Second
	// albumMemory is how long a late part still counts as addressed to the bot.
	albumMemory = 10 * time.Minute
)

type albumKey string

// album gathers the messages of one album into one request.
type album struct {
	Request Request   `json:"request"`
	Missing int       `json:"missing"`
	Latest  time.Time `json:"latest"`
	// Wanted is set once a part was addressed to the bot, and Queued while a turn
	// waits to take the request.
	Wanted bool `json:"wanted,omitempty"`
	Queued bool `json:"queued,omitempty"`
}

const (
	albums       store.Table[albumKey, album] = "album"
	albumExpires store.Queue[albumKey]        = "album-expiry"
)

// Gather is [Ask] for one message of an album. In a group only the part with the
// caption is wanted, and brings the others with it.
func Gather(tx *store.Tx, where channels.Address, of channels.Album, part Request, wanted bool) (taken bool) {
	key := albumKey(string(where.Conversation()) + "/" + string(part.From.ID) + "/" + of.ID)
	a, found := albums.Get(tx, key)
	if !found {
		a.Missing = of.Size
		albumExpires.AddAt(tx, store.Lane(key), tx.Now().Add(albumMemory), key)
	}
	r := &a.Request
	if r.Quote == nil || r.Quote.Text == "" { // of a forward, any part may have the caption
		r.Quote = cmp.Or(part.Quote, r.Quote)
	}
	if r.Goal == nil || part.Text != "" && part.Goal != nil { // the caption says what the album is for
		r.Agent, r.From, r.Goal = part.Agent, part.From, part.Goal
	}
	r.Text, r.Unreadable = strings.TrimSpace(r.Text+"\n\n"+part.Text), r.Unreadable || part.Unreadable
	if len(r.Attachments) <= attachments.MaxFiles { // one more is enough to be refused
		r.Attachments = append(r.Attachments, part.Attachments...)
		slices.SortStableFunc(r.Attachments, func(a, b channels.Attachment) int { return a.Position - b.Position })
	}
	a.Missing, a.Latest, a.Wanted, taken = a.Missing-1, tx.Now(), a.Wanted || wanted, true
	if a.Wanted && !a.Queued {
		taken = enqueue(tx, turn{Where: where, Album: key})
		a.Queued = taken
	}
	albums.Put(tx, key, a)
	return taken
}

// awaitAlbum returns when the album seems whole. The quiet counts from no earlier
// than started, since parts may have waited on the platform while the gateway was down.
func (r Runner) awaitAlbum(ctx context.Context, key albumKey, started time.Time) error {
	changed, unwatch := store.Watch(r.Store, albums.Key(key))
	defer unwatch()
	for {
		var a album
		if err := store.View(ctx, r.Store, func(tx *store.Tx) { a, _ = albums.Peek(tx, key) }); err != nil || a.Missing == 0 {
			return err
		}
		quiet := albumQuiet
		if a.Missing > 0 {
			quiet = albumPatience
		}
		select {
		case <-changed:
		case <-time.After(quiet - min(time.Since(a.Latest), time.Since(started))):
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// takeAlbum empties the album. A part that comes later starts a turn of its own.
func takeAlbum(tx *store.Tx, key albumKey) Request {
	a, _ := albums.Get(tx, key)
	albums.Put(tx, key, album{Wanted: true, Missing: a.Missing})
	albumExpires.AddAt(tx, store.Lane(key), tx.Now().Add(albumMemory), key)
	return a.Request
}

func forgetAlbum(tx *store.Tx, key albumKey) {
	if a, found := albums.Get(tx, key); found && !a.Queued {
		albums.Delete(tx, key)
	}
}
