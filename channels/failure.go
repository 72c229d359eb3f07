package channels

import (
	"errors"
	"time"
)

// FailureKind is the closed list of ways in which a send fails.
type FailureKind string

// The kinds of failure, each with what the caller does about it.
const (
	Temporary   FailureKind = "temporary"    // try again, less and less often
	RateLimited FailureKind = "rate_limited" // leave the chat alone for RetryAfter
	BadMarkup   FailureKind = "bad_markup"   // send the part as plain text
	MessageGone FailureKind = "message_gone" // send a new message instead of the edit
	ChatMoved   FailureKind = "chat_moved"   // send to MovedTo
	Permanent   FailureKind = "permanent"    // record it and go on
)

// Failure is a classified error from a platform.
type Failure struct {
	Kind       FailureKind
	RetryAfter time.Duration
	MovedTo    ChatID
	Cause      error
}

func (f *Failure) Error() string { return f.Cause.Error() }
func (f *Failure) Unwrap() error { return f.Cause }

// Classify returns err's Failure. An error that has none is Temporary.
func Classify(err error) *Failure {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure
	}
	return &Failure{Kind: Temporary, Cause: err}
}
