package channels

import (
	"strings"

	"goalpost/internal/schedule"
)

type (
	// Name is a channel's key in the config, such as "telegram".
	Name string
	// SpaceID is a platform's id for a server or a workspace.
	SpaceID string
	// ChatID is a platform's id for a chat. No id holds a slash.
	ChatID string
	// ThreadID is a platform's id for a thread or topic within a chat.
	ThreadID string
	// UserID is a platform's id for a user.
	UserID string
	// MessageID is a platform's id for a message.
	MessageID string
	// EventID is the same for every delivery of one event.
	EventID string
	// ConversationID names a chat or a thread, which has a history of its own.
	ConversationID string
	// ButtonID is opaque to a channel, and at most 64 bytes long.
	ButtonID string
	// Account identifies a person across channels, as in "telegram:1001".
	Account string
)

// Address is where a conversation takes place.
type Address struct {
	Channel Name     `json:"channel"`
	Chat    ChatID   `json:"chat"`
	Thread  ThreadID `json:"thread,omitempty"`
	Group   bool     `json:"group,omitempty"`
	Via     Via      `json:"via,omitzero"`
}

// Via is how words get to an address that no message from there has just asked for. It goes
// with all that is posted for the same work, and no channel sees it.
type Via struct {
	// Aside names a conversation of its own, which people there have no part in.
	Aside string `json:"aside,omitempty"`
	// Quiet are the hours that its messages wait out.
	Quiet schedule.Hours `json:"quiet,omitzero"`
	// For must be told if the chat is gone.
	For Owner `json:"for,omitzero"`
}

// Owner is the goal, schedule or agent that posts somewhere.
type Owner struct {
	Kind OwnerKind `json:"kind"`
	ID   string    `json:"id"`
}

// OwnerKind is named by the package that has such owners.
type OwnerKind string

// Plainly returns the address as a message from there has it.
func (a Address) Plainly() Address {
	a.Via = Via{}
	return a
}

// Urgently returns it with no quiet hours.
func (a Address) Urgently() Address {
	a.Via.Quiet = schedule.Hours{}
	return a
}

// Same reports whether two addresses are one place.
func (a Address) Same(b Address) bool {
	return a.Plainly().Conversation() == b.Plainly().Conversation()
}

// Conversation returns the id of the conversation at this address.
func (a Address) Conversation() ConversationID {
	id := string(a.Channel) + ":" + string(a.Chat) + ":" + string(a.Thread)
	if a.Via.Aside != "" {
		id += "#" + a.Via.Aside
	}
	return ConversationID(id)
}

// In returns the address of a thread in the same chat, or, with "", of the chat itself.
func (a Address) In(thread ThreadID) Address {
	a.Thread = thread
	return a
}

// directPrefix marks a chat that is known only by its user.
const directPrefix = "@"

// DirectTo is [DirectMessenger.Direct] for a platform on which a private chat has
// an id of its own, that takes a call to learn.
func DirectTo(channel Name, user UserID) Address {
	return Address{Channel: channel, Chat: ChatID(directPrefix + user)}
}

// Addressee returns the user of an address that [DirectTo] made.
func (a Address) Addressee() (user string, ok bool) {
	return strings.CutPrefix(string(a.Chat), directPrefix)
}

// Person is a user of a channel.
type Person struct {
	Channel Name   `json:"channel"`
	ID      UserID `json:"id"`
	// Name is chosen by the user, and proves nothing.
	Name string `json:"name"`
}

// Account returns the person's identity.
func (p Person) Account() Account { return Account(string(p.Channel) + ":" + string(p.ID)) }
