// Package store is the contract between the gateway and its database, and the
// typed tables, transactions and queues that are built on that contract.
//
// A back end promises:
//
//   - A [Batch] is applied whole or not at all, and is on disk when Commit
//     returns nil.
//   - Jobs in one lane run in the order of their commits, each once the one
//     before it is finished. Lanes run in parallel.
//   - A job stays at the head of its lane until a commit finishes it, across
//     crashes too. It may therefore run more than once, but only one commit
//     ever finishes it.
//   - A commit wakes whoever waits for it. Nothing polls.
package store

import (
	"context"
	"errors"
	"time"
)

// Store is implemented by each back end. All methods are safe for concurrent use.
type Store interface {
	// Get returns the record at key. An absent record has Version 0.
	Get(ctx context.Context, key Key) (Record, error)
	// Scan returns the records in a range, in byte order of their keys.
	Scan(ctx context.Context, r Range) ([]Record, error)
	// Commit applies a batch. It does not give up when ctx ends, so that the
	// caller always learns the outcome.
	Commit(ctx context.Context, b Batch) error
	// Work runs the queue's jobs, at most limit at a time. It returns once ctx
	// has ended and every handler has returned. A queue has one caller per
	// process; without one, its jobs wait.
	Work(ctx context.Context, queue QueueName, limit int, handle Handler)
	// OnChange calls signal after any commit that puts or deletes key, until stop is
	// called. Signal must not block or use the store. Signals may merge, or be
	// spurious: read the key to learn what happened.
	OnChange(key Key, signal func()) (stop func())
	// Hold waits until nobody else in the deployment holds name, then holds it
	// for as long as run takes. If the hold is lost meanwhile, run's context ends,
	// and Hold waits to run it again.
	Hold(ctx context.Context, name string, run func(context.Context) error) error
	// Dump visits all that the store held at one moment, until a visit fails: each
	// record, in any order; then the unfinished jobs, each lane's in order; then the
	// timers, earliest first. Committed to an empty store in that order, they make a
	// copy, with other versions and job ids. Slow visits hold up no commit.
	Dump(ctx context.Context, record func(Record) error, job func(Job) error) error
	// Close releases the store. Call it after every Work has returned.
	Close() error
}

var (
	// ErrConflict means that a version check failed and nothing was written.
	ErrConflict = errors.New("store: a record changed since it was read")
	// ErrFinished means that the job was finished by another commit, or is another node's by now.
	ErrFinished = errors.New("store: the job is already finished, or was taken over")
	// ErrNewer means that a later release wrote the store.
	ErrNewer = errors.New("was written by a newer release of Goalpost: upgrade this gateway to open it")
	// ErrUnavailable wraps failures that may pass, such as a full disk.
	ErrUnavailable = errors.New("store: unavailable")
)

// MaxKeyBytes bounds keys, and the names of queues and lanes.
const MaxKeyBytes = 1024

// Key names a record.
type Key string

// Version changes with every put and is never used twice for one key.
type Version uint64

// Record is a stored value.
type Record struct {
	Key     Key
	Value   []byte
	Version Version
}

// Range selects the keys that start with Prefix and are not below From.
type Range struct {
	Prefix, From Key
	// Before, if set, is above all of them.
	Before Key
	// Limit bounds the result; 0 returns everything.
	Limit int
	// Reverse starts from the highest key.
	Reverse bool
}

// QueueName names a kind of job, which one handler serves.
type QueueName string

// Lane names a sequence of jobs within a queue.
type Lane string

// JobID identifies a job for as long as the store lives. It is never 0.
type JobID uint64

// Job is work to be done after a commit.
type Job struct {
	Queue   QueueName
	Lane    Lane
	Payload []byte
	// Due makes the job a timer: it joins the end of its lane at that time, and
	// until then holds nothing up. A timer replaces any other with the same
	// queue, lane and due time.
	Due time.Time
}

// Handler runs one job. If it returns without a commit having finished the
// job, the job runs again as it says, and its lane waits until then.
type Handler func(ctx context.Context, id JobID, job Job) Retry

// Retry is when a job runs again: at a time, or as soon as a node of a [Fleet] offers a site.
type Retry struct {
	At   time.Time
	Site Site
}

// Batch is one atomic change.
type Batch struct {
	// Checks are the versions that records must have; 0 demands absence.
	Checks map[Key]Version
	// Writes are the new values. A nil value deletes the record.
	Writes map[Key][]byte
	// Cancels removes the timers with the same queue, lane and due time, unless
	// they have fired. It applies before Jobs.
	Cancels []Job
	// Jobs are enqueued in order.
	Jobs []Job
	// Wakes ends the wait of each lane whose first job has asked to run again later,
	// or is running and goes on to ask that. Only Queue and Lane count.
	Wakes []Job
	// Finish, unless 0, removes the running job.
	Finish JobID
}
