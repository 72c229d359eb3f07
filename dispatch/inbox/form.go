package inbox

import (
	"context"
	"errors"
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

// Outcome is what came of a form. That of one which had been carried out before is zero.
type Outcome struct {
	// Answer is what a chat would have been told at once.
	Answer channels.Markdown
	// Refused is set if a new goal, a note or an edit was not taken.
	Refused bool
	// Goal is the one that it has set.
	Goal goal.ID
}

var errRefused = errors.New("the form was refused")

// Submit carries a form out, once.
func (in *Inbox) Submit(ctx context.Context, f Form) (o Outcome, _ error) {
	c := &f.Command
	if c.Text, c.Criteria = in.Secrets.Hide(c.Text), in.Secrets.Hide(c.Criteria); utf8.RuneCountInString(c.Text+c.Criteria) > MaxText {
		return Outcome{Answer: in.say(i18n.MessageTooLong, MaxText), Refused: true}, nil
	}
	err := store.Update(ctx, in.Store, func(tx *store.Tx) {
		m := message{Inbox: in, Event: f.Event, tx: tx, actor: in.Rules.Identify(tx, f.Event), command: *c, chosen: f.Agent}
		switch o = (Outcome{}); {
		case !firstSight(tx, f.Event):
		case f.Card != "":
			o = m.replyTo(f.Card)
		case c.Kind == command.GoalSteer:
			o = m.noted(c.Goal, m.carryOut)
		default:
			if o.Answer = m.carryOut().Text; c.Kind == command.GoalCreate && o.Answer == "" {
				o.Goal = goals.Newest(tx, f.Where)
			} else if c.Kind == command.GoalCreate {
				o.Refused = true
			}
		}
		if o.Refused { // so that it is refused again if it comes again
			tx.Fail(errRefused)
		}
	})
	if errors.Is(err, errRefused) {
		err = nil
	}
	return o, err
}

// replyTo takes the text to that card's goal or plan, and never to an ordinary turn.
func (m *message) replyTo(id approvals.ID) Outcome {
	card, open := approvals.Find(m.tx, id)
	if !open || card.Tag == "" {
		return Outcome{Answer: m.say(i18n.CardExpired), Refused: true}
	}
	m.Quote = &channels.Quote{ID: channels.MessageID(id), Ours: true}
	if quotes.Label(m.tx, m.Where, m.Quote.ID, card.Tag); card.Kind != goals.Kind {
		answer, _ := m.Turns.Delegation.Claim(m.tx, m.Where, m.actor, m.Quote, m.command.Text)
		_, unchanged := approvals.Find(m.tx, id)
		return Outcome{Answer: answer, Refused: unchanged}
	}
	steering, _ := m.Goals.Claim(m.tx, m.Where, m.actor, m.Quote)
	if steering == (goals.Steering{}) { // as when a person has taken it over
		steering = m.Goals.Steer(m.tx, m.Where, m.actor, goal.ID(card.Subject))
	}
	return m.noted(goal.ID(card.Subject), func() channels.Message { return m.steer(steering) })
}

// noted tells by a goal's timeline whether a note was taken.
func (m *message) noted(id goal.ID, note func() channels.Message) Outcome {
	before := goals.Logged(m.tx, id)
	answer := note().Text
	return Outcome{Answer: answer, Refused: goals.Logged(m.tx, id) == before}
}
