package admin

import (
	"context"
	"io"
	"strconv"
	"strings"

	"goalpost/channels"
	"goalpost/internal/i18n"
	"goalpost/internal/secret"
	"goalpost/internal/vault"
	"goalpost/store"
)

// The web chat has one conversation and one user, who should be made an owner.
const (
	ChannelName channels.Name   = "web"
	Operator    channels.UserID = "operator"
)

var address = channels.Address{Channel: ChannelName, Chat: "main"}

// Chat is the web chat's channel. The platform that it sends to is a transcript
// in the store, which pages follow.
type Chat struct {
	Store store.Store
	// Files holds each [channels.File] under its ID, and each upload under its Ref.
	Files    *vault.Vault
	Language i18n.Language
	Secrets  secret.Set
}

// Capabilities implements [channels.Channel]. A page has no limits on text.
func (Chat) Capabilities() channels.Capabilities { return channels.Capabilities{MaxFile: 50 << 20} }

// Run implements [channels.Channel]. Events come in through [Handler].
func (Chat) Run(ctx context.Context, sink channels.Sink) {
	sink.Report(ctx, nil)
	<-ctx.Done()
}

// Direct implements [channels.DirectMessenger].
func (Chat) Direct(channels.UserID) channels.Address { return address }

// Send implements [channels.Channel].
func (c Chat) Send(ctx context.Context, _ channels.Address, part channels.Part) (channels.MessageID, error) {
	number, err := c.add(ctx, part.Key, Entry{Text: part.Text, Buttons: part.Buttons, Quiet: part.Quiet, File: part.File})
	return channels.MessageID(strconv.Itoa(number)), err
}

// Edit implements [channels.Editor].
func (c Chat) Edit(ctx context.Context, _ channels.Address, id channels.MessageID, part channels.Part) error {
	number, err := strconv.Atoi(string(id))
	if err != nil {
		return &channels.Failure{Kind: channels.MessageGone, Cause: err}
	}
	return store.Update(ctx, c.Store, func(tx *store.Tx) {
		write(tx, Entry{Number: number, Text: part.Text, Buttons: part.Buttons, Quiet: part.Quiet})
	})
}

// Fetch implements [channels.Fetcher].
func (c Chat) Fetch(_ context.Context, a channels.Attachment, w io.Writer) error {
	file, err := c.Files.Open(a.Ref)
	if err != nil {
		return &channels.Failure{Kind: channels.Permanent, Cause: err}
	}
	defer file.Close()
	_, err = io.Copy(w, file)
	return err
}

// Submit shows the operator's message and hands it to the gateway. Doing so again
// with the same id has no further effect.
func (c Chat) Submit(ctx context.Context, inbox channels.Inbox, id channels.EventID, text string, files ...channels.Attachment) error {
	lines := []string{text}
	for _, file := range files {
		lines = append(lines, "📎 "+file.Name)
	}
	if _, err := c.add(ctx, "own:"+string(id), Entry{Own: true, Text: channels.Rich{{Text: c.Secrets.Hide(strings.TrimSpace(strings.Join(lines, "\n")))}}}); err != nil {
		return err
	}
	event := c.event(id)
	event.Text, event.Attachments = text, files
	_, err := channels.AcceptOne(ctx, inbox, event)
	return err
}

// event returns one from the operator, with nothing in it yet.
func (c Chat) event(id channels.EventID) channels.Event {
	return channels.Event{ID: id, From: channels.Person{Channel: ChannelName, ID: Operator, Name: c.Language.Text(i18n.Operator)}, Where: address, Addressed: true}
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
