package admin

import (
	"goalpost/channels"
	"goalpost/dispatch/approvals"
	"goalpost/dispatch/command"
	"goalpost/dispatch/goals"
	"goalpost/dispatch/inbox"
)

const maxCards = 100

type inboxPage struct {
	Cards []card
	More  approvals.Cursor
}

type card struct {
	approvals.Request
	// Goal is set if it is about one.
	Goal string
}

func cardOf(r approvals.Request) card {
	if r.Kind == goals.Kind || r.Kind == goals.UndoKind {
		return card{r, r.Subject}
	}
	return card{Request: r}
}

func (*Handler) inbox(v *visit) any {
	waiting, more := approvals.Waiting(v.tx, approvals.Cursor(v.query("from")), maxCards)
	p := inboxPage{More: more}
	for _, r := range waiting {
		p.Cards = append(p.Cards, cardOf(r))
	}
	return p
}

func (h *Handler) press(f form) (outcome, error) {
	event := h.Chat.event(f.id)
	if event.Button = channels.ButtonID(f.field("button")); event.Button == "" {
		return refusal(h.word("notSent")), nil
	}
	receipt, err := channels.AcceptOne(f.Context(), h.Inbox, event)
	return outcome{Notice: receipt.Notice}, err
}

// reply answers a card in words: a note for a goal, or an edit to a plan.
func (h *Handler) reply(f form) (outcome, error) {
	if f.field("text") == "" || f.field("card") == "" {
		return refusal(h.word("empty")), nil
	}
	return h.submit(f, inbox.Form{
		Event: h.Chat.event(f.id), Card: approvals.ID(f.field("card")), Command: command.Command{Kind: command.Chat, Text: f.field("text")},
	})
}
