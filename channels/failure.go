package channels

import (
	"errors"
	"net/http"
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
	QuotaSpent  FailureKind = "quota_spent"  // record it, and tell the chat when a send next goes through
	Permanent   FailureKind = "permanent"    // record it and go on
)

// Failure is a classified error from a platform.
type Failure struct {
	Kind       FailureKind
	RetryAfter time.Duration
	MovedTo    ChatID
	// ChatGone marks a Permanent failure after which the chat will take nothing else either.
	ChatGone bool
	Cause    error
}

func (f *Failure) Error() string { return f.Cause.Error() }
func (f *Failure) Unwrap() error { return f.Cause }

// Final reports whether the same call will fail again, however long one waits.
func (f *Failure) Final() bool { return f.Kind != Temporary && f.Kind != RateLimited }

// FailureOfStatus classifies an HTTP error by its status alone. A refused token
// is Temporary: the messages wait for the right one.
func FailureOfStatus(status int, cause error) *Failure {
	switch {
	case status == http.StatusTooManyRequests:
		return &Failure{Kind: RateLimited, Cause: cause}
	case status/100 != 4, status == http.StatusUnauthorized, status == http.StatusRequestTimeout:
		return &Failure{Kind: Temporary, Cause: cause}
	}
	return &Failure{Kind: Permanent, Cause: cause}
}

// Classify returns err's Failure. An error that has none is Temporary.
func Classify(err error) *Failure {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure
	}
	return &Failure{Kind: Temporary, Cause: err}
}
