package turns

import (
	"context"
	"errors"

	"goalpost/channels"
	"goalpost/dispatch/journal"
	"goalpost/internal/i18n"
	"goalpost/store"
)

// ExternalChannel is where programs ask from.
const ExternalChannel channels.Name = "mcp"

// Outcome is how a turn ended that a program or a job waits for.
type Outcome struct {
	// Messages are those that a chat would have had.
	Messages []channels.Message `json:"messages"`
	// Cause is plain text, and set if it failed.
	Cause string `json:"cause,omitempty"`
}

// Text returns all its messages as one.
func (o Outcome) Text() (all channels.Markdown) {
	for _, m := range o.Messages {
		all = channels.Paragraphs(all, m.Text)
	}
	return all
}

// Answer returns the agent's own words, without the sources, thoughts and warnings that follow them.
func (o Outcome) Answer() channels.Markdown {
	if len(o.Messages) == 0 {
		return ""
	}
	return o.Messages[0].Text
}

const outcomes store.Table[journal.ID, Outcome] = "turn-outcome"

// Await asks for a program, and waits for the outcome. If ctx ends first, the
// turn is stopped: nobody is left to read its answer.
func Await(ctx context.Context, db store.Store, where channels.Address, request func(*store.Tx) Request) (outcome Outcome, _ error) {
	asked := turn{Where: where}
	if err := store.Update(ctx, db, func(tx *store.Tx) {
		if !Ask(tx, where, request(tx)) {
			tx.Fail(i18n.Error(i18n.TooManyWaiting, MaxWaiting))
		}
		c, _ := conversations.Get(tx, where.Conversation())
		asked.Number = c.Asked
	}); err != nil {
		return outcome, err
	}
	id := asked.journal()
	changed, stop := store.Watch(db, outcomes.Key(id))
	defer stop()
	for ended := false; ; {
		err := store.Update(context.WithoutCancel(ctx), db, func(tx *store.Tx) {
			if outcome, ended = outcomes.Get(tx, id); ended {
				outcomes.Delete(tx, id)
			} else if ctx.Err() != nil {
				asked.drop(tx)
			}
		})
		if ended || err != nil || ctx.Err() != nil {
			return outcome, errors.Join(err, ctx.Err())
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}
