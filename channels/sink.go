package channels

import "context"

// Inbox is where a channel delivers what it receives.
type Inbox interface {
	// Accept returns a receipt for each event once all are on disk; only then may
	// the platform be acknowledged. After an error, deliver them all again:
	// repeats are dropped.
	Accept(ctx context.Context, events []Event) ([]Receipt, error)
}

// AcceptOne delivers one event.
func AcceptOne(ctx context.Context, inbox Inbox, event Event) (Receipt, error) {
	receipts, err := inbox.Accept(ctx, []Event{event})
	if err != nil {
		return Receipt{}, err
	}
	return receipts[0], nil
}

// Receipt is what became of an event.
type Receipt struct {
	// Admitted is set unless its sender is a stranger.
	Admitted bool
	// Notice is short plain text, to be shown to the one who pressed a button.
	Notice string
	// Applied is set if the press changed anything.
	Applied bool
}

// Sink is the gateway as a channel sees it. It is safe for concurrent use.
type Sink interface {
	Inbox
	Notebook
	// Report says why the channel cannot receive, or, with nil, that it can.
	Report(ctx context.Context, problem error)
	// Degrade says why one thing does not work, or, with nil, that it does again.
	Degrade(ctx context.Context, what Aspect, problem error)
}

// Aspect names something that can fail while a channel still receives.
type Aspect string

// Notebook keeps what a channel must know after a restart.
type Notebook interface {
	// Note stores a value under a key. An empty value removes it.
	Note(ctx context.Context, key, value string) error
	// Notes returns the values whose keys start with prefix.
	Notes(ctx context.Context, prefix string) ([]string, error)
}
