// Package inbox takes in what people send.
//
// Each event is one commit: the mark that it was seen, and all that follows from
// it short of a model call. A message joins its conversation's lane; a command or
// a button takes effect there and then, and so never waits behind a turn. Only
// after that commit may a channel acknowledge the event.
package inbox

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"unicode"

	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

	"goalpost/channels"
	"goalpost/dispatch/access"
	"goalpost/dispatch/approvals"
	"goalpost/dispatch/goals"
	"goalpost/dispatch/outbox"
	"goalpost/dispatch/pairing"
	"goalpost/internal/i18n"
	"goalpost/internal/secret"
	"goalpost/internal/text"
	"goalpost/store"
)

const (
	// MaxText bounds a message, in characters.
	MaxText = 32_000
	maxName = 64
)

// Inbox routes events.
type Inbox struct {
	Store    store.Store
	Language i18n.Language
	Rules    access.Rules
	Door     pairing.Door
	Desk     approvals.Desk
	Goals    *goals.Driver
	Secrets  secret.Set
	// Caveat, if set, goes with every answer to a command.
	Caveat channels.Markdown
	Log    zerolog.Logger
}

// Accept implements [channels.Inbox]. Conversations are taken in
// parallel, so that their commits share an fsync, and each in its own order.
func (in *Inbox) Accept(ctx context.Context, events []channels.Event) ([]string, error) {
	byConversation := map[channels.ConversationID][]int{}
	for i, event := range events {
		id := event.Where.Conversation()
		byConversation[id] = append(byConversation[id], i)
	}
	notices := make([]string, len(events))
	var group errgroup.Group
	for _, indexes := range byConversation {
		group.Go(func() (err error) {
			for _, i := range indexes {
				if notices[i], err = in.accept(ctx, events[i]); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return notices, group.Wait()
}

func (in *Inbox) accept(ctx context.Context, event channels.Event) (notice string, err error) {
	event.Text = in.Secrets.Hide(event.Text)
	event.From.Name = displayName(event.From)
	once := func(handle func(*store.Tx)) error {
		return store.Update(ctx, in.Store, func(tx *store.Tx) {
			if firstSight(tx, event) {
				handle(tx)
			}
		})
	}
	err = store.Safely(func() error {
		return once(func(tx *store.Tx) {
			if actor := in.Rules.Identify(tx, event.From); event.Button != "" {
				notice = in.press(tx, event.Button, actor)
			} else {
				in.message(tx, event, actor)
			}
		})
	})
	if err == nil || errors.Is(err, store.ErrUnavailable) || ctx.Err() != nil {
		return notice, err
	}
	// Delivering it again would fail again, and hold up everyone behind it.
	in.Log.Error().Err(err).Str("conversation", string(event.Where.Conversation())).Msg("cannot handle an event")
	return "", once(func(tx *store.Tx) { outbox.Say(tx, event.Where, in.say(i18n.InternalError)) })
}

// displayName is safe to show in a card or a terminal, though a stranger chose it.
func displayName(p channels.Person) string {
	visible := strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, p.Name)
	return cmp.Or(text.Clip(text.OneLine(visible), maxName), string(p.Account()))
}

func (in *Inbox) press(tx *store.Tx, button channels.ButtonID, actor access.Actor) (notice string) {
	if actor.Role == access.Stranger {
		return in.Language.Text(i18n.NoticeNotAllowed)
	}
	if id, ok := goals.ParseStopButton(button); ok {
		notice, _ = in.Goals.Stop(tx, id, actor)
		return notice
	}
	id, choice, ok := approvals.ParseButton(button)
	if !ok {
		return in.Language.Text(i18n.NoticeExpired)
	}
	notice, decided := in.Desk.Answer(tx, id, choice, actor)
	if decided == nil {
		return notice
	}
	switch decided.Kind {
	case goals.Kind:
		in.Goals.Resolve(tx, *decided)
	case pairing.Kind:
		in.Door.Resolve(tx, *decided)
	}
	tx.OnCommit(func() {
		in.Log.Info().Str("kind", string(decided.Kind)).Str("subject", decided.Subject).
			Str("choice", string(choice)).Str("by", string(actor.Account())).Msg("decided")
	})
	return notice
}

func (in *Inbox) say(phrase i18n.Phrase, args ...any) channels.Markdown {
	return channels.Say(in.Language, phrase, args...)
}
