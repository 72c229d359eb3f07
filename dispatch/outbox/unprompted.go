package outbox

import (
	"context"
	"fmt"
	"strings"
	"time"

	"goalpost/channels"
	"goalpost/dispatch/audit"
	"goalpost/internal/text"
	"goalpost/store"
)

// Feed is where words go that have no chat: the activity feed, which is part of the audit
// log. Its Chat says whose they are.
const Feed channels.Name = "feed"

func feed(tx *store.Tx, d delivery) {
	messages := d.Messages
	if first, _ := drafts.Get(tx, d.Handle); d.Purpose == showing && first.Revision == 1 {
		messages = append([]channels.Message{first.Message}, messages...)
	}
	var lines []string
	for _, m := range messages {
		if lines = append(lines, m.Text.Render().Plain().String()); m.File != nil {
			lines = append(lines, "📎 "+m.File.Name)
		}
	}
	if lines != nil {
		audit.Record(tx, audit.Entry{Kind: audit.Activity, Text: string(d.To.Chat) + ": " + text.OneLine(strings.Join(lines, " "))})
	}
}

// held has what may have to wait for the end of quiet hours. It waits in lanes of its own,
// so that it keeps its order and holds up no answer.
const held store.Queue[delivery] = "send-held"

func hold(tx *store.Tx, d delivery) {
	held.Add(tx, store.Lane(fmt.Sprint(keyOf(d.To), " ", d.To.Via.Quiet, " ", d.To.Via.Quiet.Zone)), d)
}

// ServeHeld lets messages go as their quiet hours end, until ctx does.
func ServeHeld(ctx context.Context, db store.Store) {
	store.Worker[delivery]{Queue: held, Limit: 64, Run: func(_ context.Context, task store.Task, d delivery) error {
		if now := time.Now(); d.To.Via.Quiet.End(now).After(now) {
			return store.Later(d.To.Via.Quiet.End(now))
		}
		d.To = d.To.Urgently()
		return task.Finish(func(tx *store.Tx) { enqueue(tx, d) })
	}}.Serve(ctx, db)
}

// reroute asks where a delivery should go whose chat is gone. What is edited in place is
// for its owner to show again.
func (a *attempt) reroute(tx *store.Tx, cause string) {
	if to := a.Lost(tx, a.For, a.To, cause); a.Purpose == posting {
		Post(tx, to, a.Messages...)
	}
}
