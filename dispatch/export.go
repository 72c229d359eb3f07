package dispatch

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"io"

	"goalpost/channels"
	"goalpost/dispatch/audit"
	"goalpost/dispatch/goals"
	"goalpost/dispatch/spend"
	"goalpost/dispatch/turns"
)

// line is one line of an export, and has one of these.
type line struct {
	Exchange *exchange      `json:"exchange,omitempty"`
	Goal     *goals.Summary `json:"goal,omitempty"`
	Event    *audit.Entry   `json:"event,omitempty"`
	Spend    *spend.Entry   `json:"spend,omitempty"`
}

type exchange struct {
	Conversation channels.ConversationID `json:"conversation"`
	Session      int                     `json:"session"`
	turns.Exchange
}

// Export writes conversations, goals, timelines and spend as JSON Lines. It holds up no commit.
func (g *Gateway) Export(ctx context.Context, w io.Writer) error {
	db, lang := g.options.Store, g.options.Language
	buffered := bufio.NewWriterSize(w, 64<<10)
	out := json.NewEncoder(buffered)
	out.SetEscapeHTML(false)
	// After a failed write, each of the rest fails in the same way at its first line.
	return cmp.Or(
		turns.Each(ctx, db, func(id channels.ConversationID, session int, e turns.Exchange) error {
			return out.Encode(line{Exchange: &exchange{id, session, e}})
		}),
		goals.Each(ctx, db, lang, func(s goals.Summary) error { return out.Encode(line{Goal: &s}) }),
		audit.Each(ctx, db, func(e audit.Entry) error { return out.Encode(line{Event: &e}) }),
		spend.Each(ctx, db, func(e spend.Entry) error { return out.Encode(line{Spend: &e}) }),
		buffered.Flush(),
	)
}
