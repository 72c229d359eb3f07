package inbox

import (
	"context"
	"unicode/utf8"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/dispatch/approvals"
	"goalpost/dispatch/command"
	"goalpost/dispatch/goals"
	"goalpost/dispatch/quotes"
	"goalpost/goal"
	"goalpost/internal/i18n"
	"goalpost/store"
)

// Form is a command that was filled in and not typed, so that no word in it can be misread.
// Its event has no text, and its sender has been let in.
type Form struct {
	channels.Event
	Command command.Command
	// Agent, if set, gets the goal.
	Agent agents.ID
	// Card, if set, is what its Text replies to.
	Card approvals.ID
}

// Submit carries a form out, once. It returns what a chat would have been told at once,
// and the goal that it has set, if it has.
func (in *Inbox) Submit(ctx context.Context, f Form) (answer channels.Markdown, set goal.ID, err error) {
	c := &f.Command
	if c.Text, c.Criteria = in.Secrets.Hide(c.Text), in.Secrets.Hide(c.Criteria); utf8.RuneCountInString(c.Text+c.Criteria) > MaxText {
		return in.say(i18n.MessageTooLong, MaxText), "", nil
	}
	err = store.Update(ctx, in.Store, func(tx *store.Tx) {
		m := message{Inbox: in, Event: f.Event, tx: tx, actor: in.Rules.Identify(tx, f.Event), command: *c, chosen: f.Agent}
		card, open := approvals.Find(tx, f.Card)
		switch answer, set = "", ""; {
		case !firstSight(tx, f.Event):
		case f.Card != "" && (!open || card.Tag == ""):
			answer = in.say(i18n.CardExpired)
		default:
			if open {
				m.Quote = &channels.Quote{ID: channels.MessageID(card.ID), Ours: true}
				quotes.Label(tx, f.Where, m.Quote.ID, card.Tag)
			}
			said, _ := m.answer()
			answer = said.Text
		}
		if c.Kind == command.GoalCreate && answer == "" {
			set = goals.Newest(tx, f.Where)
		}
	})
	return answer, set, err
}
