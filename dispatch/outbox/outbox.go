// Package outbox delivers what the gateway says. It is the one place where sends
// are split, paced and retried.
//
// A message is enqueued in the commit that gives rise to it. Each chat has a
// lane, so its messages arrive in order and its troubles delay no other chat.
// A part is recorded as sent after the platform took it, so a crash in between
// repeats that one part.
package outbox

import (
	"goalpost/channels"
	"goalpost/internal/text"
	"goalpost/store"
)

// Handle names a message that is edited in place.
type Handle string

// delivery is a job. It has a Message or a Handle.
type delivery struct {
	Key     string           `json:"key"`
	To      channels.Address `json:"to"`
	Message channels.Message `json:"message,omitzero"`
	Handle  Handle           `json:"handle,omitempty"`
}

// draft is what an editable message should show.
type draft struct {
	Message  channels.Message `json:"message"`
	Revision int              `json:"revision"`
}

// posted is what it does show. Only the chat's lane writes it.
type posted struct {
	Chat     channels.ChatID    `json:"chat"`
	ID       channels.MessageID `json:"id"`
	Revision int                `json:"revision"`
}

const (
	drafts   store.Table[Handle, draft]  = "draft"
	postings store.Table[Handle, posted] = "posted"
)

// Each channel has a queue of its own, where its messages wait even while the
// channel is not configured.
func queueOf(channel channels.Name) store.Queue[delivery] {
	return store.Queue[delivery]("send:" + channel)
}

// Post sends a new message.
func Post(tx *store.Tx, to channels.Address, message channels.Message) {
	enqueue(tx, delivery{To: to, Message: message})
}

// Say posts a message that is only text.
func Say(tx *store.Tx, to channels.Address, text channels.Markdown) {
	Post(tx, to, channels.Message{Text: text})
}

// Show posts a message the first time that it is given a handle, and edits it
// after that. Of edits that are waiting, only the latest is sent. The text is
// cut if it does not fit one message.
func Show(tx *store.Tx, handle Handle, to channels.Address, message channels.Message) {
	earlier, _ := drafts.Get(tx, handle)
	drafts.Put(tx, handle, draft{Message: message, Revision: earlier.Revision + 1})
	enqueue(tx, delivery{To: to, Handle: handle})
}

func enqueue(tx *store.Tx, d delivery) {
	d.Key = text.Random(16)
	queueOf(d.To.Channel).Add(tx, store.Lane(d.To.Chat), d)
}
