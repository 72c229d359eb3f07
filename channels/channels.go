// Package channels is the contract between the gateway and a chat platform, and
// the one renderer that prepares Markdown for all of them.
//
// An adapter translates and little else. It hands events to a [Sink] before it
// acknowledges them, tries each send once, and says with a [Failure] whether
// another try could help. Splitting, pacing and retrying are the caller's.
//
// Every adapter is a [Channel]. What only some platforms can do is an interface
// of its own, or a field of [Capabilities].
package channels

import (
	"context"
	"io"
	"net/http"
	"time"
)

// Channel is one bot on one platform.
type Channel interface {
	// Capabilities does no I/O, and its answer never changes.
	Capabilities() Capabilities
	// Run receives events until ctx ends, reconnecting as it must. It runs once
	// in a deployment.
	Run(ctx context.Context, sink Sink)
	// Send posts a new message. It may be called without Run. The id may be
	// empty for a file, or for a repeat that the platform dropped.
	Send(ctx context.Context, to Address, part Part) (MessageID, error)
}

// Editor is a channel whose messages can be changed.
type Editor interface {
	// Edit replaces a message's text and buttons. Changing nothing is no error.
	Edit(ctx context.Context, to Address, id MessageID, part Part) error
}

// Batcher is a channel on which several messages cost no more than one.
type Batcher interface {
	// SendBatch posts all of at most [Capabilities.MaxBatch] parts, or none. It
	// returns an id for each.
	SendBatch(ctx context.Context, to Address, parts []Part) ([]MessageID, error)
}

// Threader is a channel on which a message can become the root of a thread.
type Threader interface {
	// CanThread reports whether a message posted there can. It does no I/O.
	CanThread(Address) bool
	// OpenThread returns the message's thread, and opens it if it has none.
	OpenThread(ctx context.Context, at Address, root MessageID, title string) (ThreadID, error)
}

// Fetcher is a channel whose events have attachments.
type Fetcher interface {
	// Fetch writes an attachment's content to w.
	Fetch(ctx context.Context, a Attachment, w io.Writer) error
}

// Typist is a channel that can show that an answer is on its way.
type Typist interface {
	// Typing shows it for at least five seconds.
	Typing(ctx context.Context, to Address) error
}

// DirectMessenger is a channel that can write to a user first.
type DirectMessenger interface {
	// Direct returns the private chat with a user. It does no I/O.
	Direct(UserID) Address
}

// Hook is a channel that the platform may call.
type Hook interface {
	// Webhook returns the handler for "/<name>" and the paths below it, or nil
	// if the channel is set up to do without. It does no I/O.
	Webhook(Sink) http.Handler
}

// Capabilities are a platform's limits. Unless a field says otherwise, its zero
// value means no limit.
type Capabilities struct {
	// MaxText is a message's visible length, in UTF-16 code units.
	MaxText int
	// MaxStyles is how many styled stretches a message may hold.
	MaxStyles int
	// MaxSize bounds Size, which measures a text as it is sent, markup and all.
	MaxSize int
	Size    func(Rich) int
	// MaxBatch is for a [Batcher].
	MaxBatch int
	// MaxFile is the largest file that a part may hold, in bytes. With 0 it may hold none.
	MaxFile int64

	// ChatGap and GroupGap are the least time between two sends to one chat.
	ChatGap, GroupGap time.Duration
	// PerSecond is the rate of sends over all chats.
	PerSecond int
	// PreviewGap is the least time between two updates of live replies, over all chats.
	PreviewGap time.Duration

	// Metered means that writing to someone unasked uses up a quota.
	Metered bool
	// BareQuotes means that a [Quote] has only its ID, so the gateway must
	// remember what was said.
	BareQuotes bool
	// WordCommands means that the platform keeps some slash commands from the
	// bot, so people also give them as a word after a mention.
	WordCommands bool
}

// HelpCommand returns what to type for help, as code.
func (c Capabilities) HelpCommand() Markdown {
	if c.WordCommands {
		return "`help`"
	}
	return "`/help`"
}
