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

	"github.com/rs/zerolog"

	"goalpost/channels"
	"goalpost/dispatch/access"
	"goalpost/dispatch/approvals"
	"goalpost/dispatch/delegation"
	"goalpost/dispatch/goals"
	"goalpost/dispatch/outbox"
	"goalpost/dispatch/pairing"
	"goalpost/dispatch/permits"
	"goalpost/dispatch/routing"
	"goalpost/dispatch/schedules"
	"goalpost/dispatch/turns"
	"goalpost/internal/crew"
	"goalpost/internal/i18n"
	"goalpost/internal/safely"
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
	Store     store.Store
	Language  i18n.Language
	Rules     access.Rules
	Door      pairing.Door
	Desk      approvals.Desk
	Goals     *goals.Driver
	Turns     turns.Runner
	Router    routing.Router
	Schedules *schedules.Keeper
	Secrets   secret.Set
	// Capabilities are each channel's.
	Capabilities map[channels.Name]channels.Capabilities
	// Caveat, if set, goes with every answer to a command.
	Caveat channels.Markdown
	Log    zerolog.Logger

	crew crew.Crew
}

// Accept implements [channels.Inbox]. Conversations are taken in
// parallel, so that their commits share an fsync, and each in its own order.
func (in *Inbox) Accept(ctx context.Context, events []channels.Event) ([]channels.Receipt, error) {
	byConversation := map[channels.ConversationID][]int{}
	for i, event := range events {
		id := event.Where.Conversation()
		byConversation[id] = append(byConversation[id], i)
	}
	receipts := make([]channels.Receipt, len(events))
	take := func(indexes []int) (err error) {
		for _, i := range indexes {
			if receipts[i], err = in.accept(ctx, events[i]); err != nil {
				return err
			}
		}
		return nil
	}
	if len(events) == 1 {
		return receipts, take([]int{0})
	}
	outcomes := make(chan error, len(byConversation))
	for _, indexes := range byConversation {
		in.crew.Go(ctx, func() { outcomes <- take(indexes) })
	}
	var first error
	for range byConversation {
		first = cmp.Or(first, <-outcomes)
	}
	return receipts, first
}

var errUndecided = errors.New("the platform cannot say yet which workspace the sender is in")

func (in *Inbox) accept(ctx context.Context, event channels.Event) (receipt channels.Receipt, err error) {
	event.Text = in.Secrets.Hide(event.Text)
	event.From.Name = cmp.Or(in.visibleName(event.From.Name), string(event.From.Account()))
	err = safely.Do(func() error {
		return store.Update(ctx, in.Store, func(tx *store.Tx) { receipt = in.handle(tx, event) })
	})
	if err == nil || errors.Is(err, store.ErrUnavailable) || errors.Is(err, errUndecided) || ctx.Err() != nil {
		return receipt, err
	}
	// Delivering it again would fail again, and hold up everyone behind it.
	in.Log.Error().Err(err).Str("conversation", string(event.Where.Conversation())).Msg("cannot handle an event")
	return channels.Receipt{}, store.Update(ctx, in.Store, func(tx *store.Tx) {
		if firstSight(tx, event) {
			outbox.Say(tx, event.Where, in.say(i18n.InternalError))
		}
	})
}

func (in *Inbox) handle(tx *store.Tx, event channels.Event) (receipt channels.Receipt) {
	actor := in.Rules.Identify(tx, event)
	event.Where = outbox.FromPlatform(tx, event.Where)
	switch {
	case !firstSight(tx, event):
	case actor.Role == access.Stranger && event.SpaceUnknown && len(in.Rules[event.From.Channel].Groups) > 0:
		tx.Fail(errUndecided)
	case event.Button != "":
		receipt = in.press(tx, event, actor)
	default:
		in.message(tx, event, actor)
	}
	receipt.Admitted = actor.Role != access.Stranger
	return receipt
}

// visibleName is safe to show in a card or a terminal, though a stranger chose it.
func (in *Inbox) visibleName(name string) string {
	return text.Clip(text.Printable(in.Secrets.Hide(name)), maxName)
}

func (in *Inbox) press(tx *store.Tx, event channels.Event, actor access.Actor) channels.Receipt {
	button := event.Button
	if actor.Role == access.Stranger {
		return channels.Receipt{Notice: in.Language.Text(i18n.NoticeNotAllowed)}
	}
	if id, ok := goals.ParseStopButton(button); ok {
		notice, stopped := in.Goals.Stop(tx, id, actor)
		return channels.Receipt{Notice: notice, Applied: stopped}
	}
	id, choice, ok := approvals.ParseButton(button)
	if !ok {
		return channels.Receipt{Notice: in.Language.Text(i18n.NoticeExpired)}
	}
	notice, decided := in.Desk.Answer(tx, id, choice, actor)
	if decided == nil {
		return channels.Receipt{Notice: notice}
	}
	switch decided.Kind {
	case goals.Kind:
		in.Goals.Resolve(tx, *decided)
	case goals.UndoKind:
		in.Goals.ResolveUndo(tx, *decided)
	case delegation.Kind:
		in.Turns.Delegation.Resolve(tx, *decided)
	case schedules.CommandsKind:
		in.Schedules.ResolveCommands(tx, *decided)
	case schedules.ProposalKind:
		in.Schedules.ResolveProposal(tx, *decided, event.Space)
	case permits.Kind:
		in.Turns.Office.Resolve(tx, *decided)
	case pairing.Kind:
		in.Door.Resolve(tx, *decided)
	}
	tx.OnCommit(func() {
		in.Log.Info().Str("kind", string(decided.Kind)).Str("subject", decided.Subject).
			Str("choice", string(choice)).Str("by", string(actor.Account())).Msg("decided")
	})
	return channels.Receipt{Notice: notice, Applied: true}
}

func (in *Inbox) say(phrase i18n.Phrase, args ...any) channels.Markdown {
	return channels.Say(in.Language, phrase, args...)
}
