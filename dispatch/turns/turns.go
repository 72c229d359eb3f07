// Package turns answers ordinary messages: one at a time in each conversation,
// in the order in which they came.
//
// The answer, the new history and the end of the job are one commit, so after a
// crash a message is either answered or still waiting.
package turns

import (
	"slices"
	"time"

	"goalpost/channels"
	"goalpost/dispatch/permits"
	"goalpost/store"
)

// MaxWaiting bounds the unanswered messages of one conversation.
const MaxWaiting = 1000

// conversation numbers a conversation's messages from 1.
type conversation struct {
	Asked int `json:"asked"`
	// At is when the last of them came.
	At time.Time `json:"at,omitzero"`
	// Closed is the last message that was answered or stopped. No message up to
	// it gets an answer any more.
	Closed int `json:"closed"`
	// Dropped are later ones that get none either, since their askers have gone.
	Dropped []int `json:"dropped,omitempty"`
	// Session is the current one, and Sessions the highest number that one has had.
	Session  session `json:"session"`
	Sessions int     `json:"sessions,omitempty"`
}

// turn is a job: a message to answer, a command about sessions (Order), or an exchange
// to remember (Answer).
type turn struct {
	Where   channels.Address `json:"where"`
	Number  int              `json:"number,omitempty"`
	Request Request          `json:"request,omitzero"`
	// Album, if set, holds the request.
	Album  albumKey `json:"album,omitempty"`
	Answer string   `json:"answer,omitempty"`
	Order  *Order   `json:"order,omitempty"`
}

const (
	conversations store.Table[channels.ConversationID, conversation] = "conversation"
	queue         store.Queue[turn]                                  = "turn"
)

// Ask enqueues a message, unless MaxWaiting are waiting already.
func Ask(tx *store.Tx, where channels.Address, request Request) (taken bool) {
	return enqueue(tx, turn{Where: where, Request: request})
}

func enqueue(tx *store.Tx, t turn) (taken bool) {
	id := t.Where.Conversation()
	c, _ := conversations.Get(tx, id)
	if c.Asked-c.Closed >= MaxWaiting {
		return false
	}
	number(tx, &t)
	queue.Add(tx, store.Lane(id), t)
	return true
}

func number(tx *store.Tx, t *turn) {
	c, _ := conversations.Get(tx, t.Where.Conversation())
	c.Asked, c.At = c.Asked+1, tx.Now()
	conversations.Put(tx, t.Where.Conversation(), c)
	t.Number = c.Asked
}

// Arrange carries out an order, after the messages before it have been answered.
func Arrange(tx *store.Tx, where channels.Address, order Order) {
	queue.Add(tx, store.Lane(where.Conversation()), turn{Where: where, Order: &order})
}

// Held reports whether a conversation's messages wait behind a question to an owner.
func Held(tx *store.Tx, where channels.Address) bool {
	c, _ := conversations.Get(tx, where.Conversation())
	return c.Asked > c.Closed && permits.Waits(tx, turn{Where: where, Number: c.Closed + 1}.journal())
}

// Remember adds to the history something that was asked and answered outside any
// turn, such as a goal, so that people can refer to it.
func Remember(tx *store.Tx, where channels.Address, asked Request, answer string) {
	queue.Add(tx, store.Lane(where.Conversation()), turn{Where: where, Request: asked, Answer: answer})
}

// Stop cuts off the running turn and drops the waiting ones, at once. It returns
// how many messages that leaves unanswered.
func Stop(tx *store.Tx, id channels.ConversationID) (unanswered int) {
	c, _ := conversations.Get(tx, id)
	if unanswered = c.Asked - c.Closed; unanswered > 0 {
		c.Closed = c.Asked
		conversations.Put(tx, id, c)
		store.Wake(tx, store.QueueName(queue), store.Lane(id))
	}
	return unanswered
}

func (t *turn) wanted(tx *store.Tx) bool {
	c, _ := conversations.Get(tx, t.Where.Conversation())
	return c.wants(t.Number)
}

func (c conversation) wants(number int) bool {
	return number > c.Closed && !slices.Contains(c.Dropped, number)
}

// drop is [Stop] for one turn.
func (t turn) drop(tx *store.Tx) {
	id := t.Where.Conversation()
	if c, _ := conversations.Get(tx, id); c.wants(t.Number) {
		c.Dropped = append(c.Dropped, t.Number)
		conversations.Put(tx, id, c)
		store.Wake(tx, store.QueueName(queue), store.Lane(id))
	}
}
