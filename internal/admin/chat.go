// Package admin serves the gateway's web page: a chat that is a channel like any
// other, with the channels' health beside it. All of it is behind a login.
package admin

import (
	"context"
	"strconv"

	"goalpost/channels"
	"goalpost/internal/i18n"
	"goalpost/internal/secret"
	"goalpost/store"
)

// The web chat has one conversation and one user, who should be made an owner.
const (
	ChannelName channels.Name   = "web"
	Operator    channels.UserID = "operator"
)

var address = channels.Address{Channel: ChannelName, Chat: "main"}

// pageSize is how many messages a page shows and keeps up to date.
const pageSize = 200

// Entry is a message in the transcript.
type Entry struct {
	Number int `json:"number"`
	// Revision is the transcript's when this entry was last written.
	Revision int                 `json:"revision"`
	Own      bool                `json:"own,omitempty"`
	Quiet    bool                `json:"quiet,omitempty"`
	Text     channels.Rich       `json:"text"`
	Buttons  [][]channels.Button `json:"buttons,omitempty"`
}

type transcript struct {
	Entries  int `json:"entries"`
	Revision int `json:"revision"`
}

const (
	transcripts store.Table[channels.ChatID, transcript] = "web-transcript"
	entries     store.Table[string, Entry]               = "web-entry"
	// entryOfKey makes a repeated send, from either side, add nothing.
	entryOfKey store.Table[string, int] = "web-entry-key"
)

// Chat is the web chat's channel. The platform that it sends to is a transcript
// in the store, which pages follow.
type Chat struct {
	Store    store.Store
	Language i18n.Language
	Secrets  secret.Set
}

// Capabilities implements [channels.Channel]. A page has no limits.
func (Chat) Capabilities() channels.Capabilities { return channels.Capabilities{} }

// Run implements [channels.Channel]. Events come in through [Handler].
func (Chat) Run(ctx context.Context, sink channels.Sink) {
	sink.Report(ctx, nil)
	<-ctx.Done()
}

// Direct implements [channels.DirectMessenger].
func (Chat) Direct(channels.UserID) channels.Address { return address }

// Send implements [channels.Channel].
func (c Chat) Send(ctx context.Context, _ channels.Address, part channels.Part) (channels.MessageID, error) {
	number, err := c.add(ctx, part.Key, Entry{Text: part.Text, Buttons: part.Buttons, Quiet: part.Quiet})
	return channels.MessageID(strconv.Itoa(number)), err
}

// Edit implements [channels.Channel].
func (c Chat) Edit(ctx context.Context, _ channels.Address, id channels.MessageID, part channels.Part) error {
	number, err := strconv.Atoi(string(id))
	if err != nil {
		return &channels.Failure{Kind: channels.MessageGone, Cause: err}
	}
	return store.Update(ctx, c.Store, func(tx *store.Tx) {
		write(tx, Entry{Number: number, Text: part.Text, Buttons: part.Buttons, Quiet: part.Quiet})
	})
}

// Submit shows the operator's message and hands it to the gateway. Doing so again
// with the same id has no further effect.
func (c Chat) Submit(ctx context.Context, inbox channels.Inbox, id channels.EventID, text string) error {
	if _, err := c.add(ctx, "own:"+string(id), Entry{Own: true, Text: channels.Rich{{Text: c.Secrets.Hide(text)}}}); err != nil {
		return err
	}
	_, err := c.deliver(ctx, inbox, channels.Event{ID: id, Text: text})
	return err
}

func (c Chat) deliver(ctx context.Context, inbox channels.Inbox, event channels.Event) (notice string, err error) {
	event.From = channels.Person{Channel: ChannelName, ID: Operator, Name: c.Language.Text(i18n.Operator)}
	event.Where, event.Addressed = address, true
	notices, err := inbox.Accept(ctx, []channels.Event{event})
	if err != nil {
		return "", err
	}
	return notices[0], nil
}

func (c Chat) add(ctx context.Context, key string, entry Entry) (number int, err error) {
	err = store.Update(ctx, c.Store, func(tx *store.Tx) {
		var repeated bool
		if number, repeated = entryOfKey.Get(tx, key); !repeated {
			number = write(tx, entry)
			entryOfKey.Put(tx, key, number)
		}
	})
	return number, err
}

// write stores an entry, at the end unless it has a number, and returns its number.
func write(tx *store.Tx, entry Entry) int {
	t, _ := transcripts.Get(tx, address.Chat)
	if entry.Number == 0 {
		t.Entries++
		entry.Number = t.Entries
	}
	t.Revision++
	entry.Revision = t.Revision
	transcripts.Put(tx, address.Chat, t)
	entries.Put(tx, store.Ordinal(entry.Number), entry)
	return entry.Number
}

// page returns the entries before a number, or the latest if that is 0.
func page(tx *store.Tx, before int) []Entry {
	if before <= 0 {
		t, _ := transcripts.Peek(tx, address.Chat)
		before = t.Entries + 1
	}
	first := max(1, before-pageSize)
	if first == before {
		return nil
	}
	return entries.Scan(tx, store.Query{From: store.Ordinal(first), Limit: before - first})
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
	f.Changed, f.Stop = c.Store.Watch(transcripts.Key(address.Chat))
	return f
}

// Next returns the entries that have changed since it last did, in their order.
func (f *Follower) Next(ctx context.Context) (changed []Entry, err error) {
	err = store.View(ctx, f.store, func(tx *store.Tx) {
		// The revision is read first, so that what is written meanwhile is left
		// for the next call and not skipped.
		t, _ := transcripts.Peek(tx, address.Chat)
		for _, entry := range page(tx, t.Entries+1) {
			if entry.Revision > f.revision && entry.Revision <= t.Revision {
				changed = append(changed, entry)
			}
		}
		f.revision = t.Revision
	})
	return changed, err
}
