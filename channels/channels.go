// Package channels is the contract between the gateway and a chat platform, and
// the one renderer that prepares Markdown for all of them.
//
// An adapter translates and little else. It hands events to a [Sink] before it
// acknowledges them, tries each send once, and says with a [Failure] whether
// another try could help. Splitting, pacing and retrying are the caller's.
package channels

import (
	"context"
	"time"
)

// Channel is one connection to a platform.
type Channel interface {
	// Capabilities does no I/O, and its answer never changes.
	Capabilities() Capabilities
	// Run receives events until ctx ends, reconnecting as it must. It runs once
	// in a deployment.
	Run(ctx context.Context, sink Sink)
	// Send posts a new message. It may be called without Run.
	Send(ctx context.Context, to Address, part Part) (MessageID, error)
	// Edit replaces a message's text and buttons. Changing nothing is no error.
	Edit(ctx context.Context, to Address, id MessageID, part Part) error
}

// Typist is a channel that can show that an answer is on its way.
type Typist interface {
	// Typing shows it for about five seconds.
	Typing(ctx context.Context, to Address) error
}

// DirectMessenger is a channel that can write to a user first.
type DirectMessenger interface {
	// Direct returns the private chat with a user. It does no I/O.
	Direct(UserID) Address
}

// Capabilities are a platform's limits. A zero field means no limit.
type Capabilities struct {
	// MaxText is a message's visible length, in UTF-16 code units.
	MaxText int
	// MaxStyles is how many styled stretches a message may hold.
	MaxStyles int
	// ChatGap and GroupGap are the least time between two sends to one chat.
	ChatGap, GroupGap time.Duration
	// PerSecond is the rate of sends over all chats.
	PerSecond int
}

// Inbox is where a channel delivers what it receives.
type Inbox interface {
	// Accept returns nil once every event is on disk; only then may the platform
	// be acknowledged. After an error, deliver them all again: repeats are
	// dropped. For each button press it returns a short plain-text notice, to be
	// shown to the one who pressed.
	Accept(ctx context.Context, events []Event) (notices []string, err error)
}

// Sink is the gateway as a running channel sees it.
type Sink interface {
	Inbox
	// Report says why the channel cannot receive, or, with nil, that it can.
	// Calls to it must not overlap.
	Report(ctx context.Context, problem error)
}

type (
	// Name is a channel's key in the config, such as "telegram".
	Name string
	// ChatID is a platform's id for a chat. No id holds a slash.
	ChatID string
	// ThreadID is a platform's id for a thread or topic within a chat.
	ThreadID string
	// UserID is a platform's id for a user.
	UserID string
	// MessageID is a platform's id for a message that the gateway sent.
	MessageID string
	// EventID is the same for every delivery of one event.
	EventID string
	// ConversationID names a chat or a thread, which has a history of its own.
	ConversationID string
	// ButtonID is opaque to a channel, and at most 64 bytes long.
	ButtonID string
)

// Address is where a conversation takes place.
type Address struct {
	Channel Name     `json:"channel"`
	Chat    ChatID   `json:"chat"`
	Thread  ThreadID `json:"thread,omitempty"`
	Group   bool     `json:"group,omitempty"`
}

// Conversation returns the id of the conversation at this address.
func (a Address) Conversation() ConversationID {
	return ConversationID(string(a.Channel) + ":" + string(a.Chat) + ":" + string(a.Thread))
}

// Person is a user of a channel.
type Person struct {
	Channel Name   `json:"channel"`
	ID      UserID `json:"id"`
	// Name is chosen by the user, and proves nothing.
	Name string `json:"name"`
}

// Account identifies a person across channels, as in "telegram:1001".
type Account string

// Account returns the person's identity.
func (p Person) Account() Account { return Account(string(p.Channel) + ":" + string(p.ID)) }

// Event is a person's message or button press.
type Event struct {
	ID    EventID
	From  Person
	Where Address
	// Button is set for a press, and the fields below it for a message.
	Button ButtonID

	// Text comes without a leading mention of the bot, and a command without
	// the bot's name.
	Text string
	// Addressed is set in a private chat, and for a mention of the bot or a
	// reply to it. Of other messages, only known commands are acted on.
	Addressed bool
	// Attachment is set if the message holds more than text.
	Attachment bool
}

// Button is one button under a message.
type Button struct {
	ID    ButtonID `json:"id"`
	Label string   `json:"label"`
}

// Message is something to say, of any length.
type Message struct {
	Text Markdown `json:"text"`
	// Buttons are rows of buttons.
	Buttons [][]Button `json:"buttons,omitempty"`
	// Quiet asks for no notification.
	Quiet bool `json:"quiet,omitempty"`
}

// Part is a message, or a piece of one, that fits a channel's capabilities.
type Part struct {
	// Key is the same for every try at one part. A platform that can drop
	// repeats should be given it.
	Key     string
	Text    Rich
	Buttons [][]Button
	Quiet   bool
}

// Command is an entry of a platform's command menu.
type Command struct{ Name, Description string }
