package store

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"goalpost/internal/backoff"
	"goalpost/internal/safely"
)

// Queue is the jobs with one type of payload. Its value is its name.
type Queue[P any] QueueName

// Add enqueues a job at the end of a lane.
func (q Queue[P]) Add(tx *Tx, lane Lane, payload P) { q.AddAt(tx, lane, time.Time{}, payload) }

// AddAt sets a timer; see [Job.Due].
func (q Queue[P]) AddAt(tx *Tx, lane Lane, due time.Time, payload P) {
	tx.batch.Jobs = append(tx.batch.Jobs, Job{Queue: QueueName(q), Lane: lane, Due: due, Payload: tx.encode(payload)})
}

// Cancel removes a timer that an earlier transaction set.
func (q Queue[P]) Cancel(tx *Tx, lane Lane, due time.Time) {
	tx.batch.Cancels = append(tx.batch.Cancels, Job{Queue: QueueName(q), Lane: lane, Due: due})
}

// Wake runs a lane's job now, if it waits by [Later].
func Wake(tx *Tx, queue QueueName, lane Lane) {
	tx.batch.Wakes = append(tx.batch.Wakes, Job{Queue: queue, Lane: lane})
}

// Task is a running job.
type Task struct {
	store Store
	id    JobID
	// serving ends at shutdown, unlike the narrower contexts a job may derive.
	serving context.Context
}

// Update commits a step of the job. What a job commits may have cost money or
// reached a person, so this waits out an unavailable store instead of failing,
// and tries at least once even during shutdown.
func (t Task) Update(change func(*Tx)) error {
	for failures := 1; ; failures++ {
		err := Update(context.WithoutCancel(t.serving), t.store, change)
		if !errors.Is(err, ErrUnavailable) {
			return err
		}
		if t.serving.Err() != nil {
			zerolog.Ctx(t.serving).Error().Err(err).Msg("cannot write to the store, and stopping: a job's last step is lost, as in a crash")
			return err
		}
		zerolog.Ctx(t.serving).Error().Err(err).Msg("cannot write to the store; will try again")
		_ = backoff.Sleep(t.serving, retryPolicy.After(failures, 0))
	}
}

// Finish is Update, and ends the job in the same commit.
func (t Task) Finish(change func(*Tx)) error {
	return t.Update(func(tx *Tx) {
		t.End(tx)
		change(tx)
	})
}

// End makes a commit of Update the job's last.
func (t Task) End(tx *Tx) { tx.batch.Finish = t.id }

// Later is what a job returns to run again at the given time, or sooner after a
// [Wake] or a restart. Its lane waits, but no worker does, and it does not count as a failure.
func Later(at time.Time) error { return postponed{Retry{At: at}} }

// Postponed reports whether err is from [Later].
func Postponed(err error) bool { return errors.As(err, new(postponed)) }

type postponed struct{ Retry }

func (p postponed) Error() string { return "postponed until " + p.At.String() }

// maxFailures is how often a job may fail or panic before it is set aside, so
// that its lane can go on.
const maxFailures = 5

var retryPolicy = backoff.Policy{First: 200 * time.Millisecond, Max: 30 * time.Second}

// abandoned keeps the jobs that were set aside, payload and all.
const abandoned Table[string, Job] = "abandoned-job"

// Worker serves a queue. It logs to the logger in its context.
type Worker[P any] struct {
	Queue Queue[P]
	// Limit is how many jobs may run at once.
	Limit int
	// Run does the job and finishes it, or returns why it could not.
	Run func(ctx context.Context, task Task, payload P) error
	// GiveUp, if set, tells whoever waits for a job that it was set aside.
	GiveUp func(tx *Tx, payload P)
}

// Step adapts a job that is nothing but one transaction to [Worker.Run].
func Step[P any](change func(*Tx, P)) func(context.Context, Task, P) error {
	return func(_ context.Context, task Task, payload P) error {
		return task.Finish(func(tx *Tx) { change(tx, payload) })
	}
}

// Serve runs jobs until ctx ends and the last of them has returned.
func (w Worker[P]) Serve(ctx context.Context, s Store) {
	var failures sync.Map // JobID → int; a job runs on one goroutine at a time
	s.Work(ctx, QueueName(w.Queue), w.Limit, func(ctx context.Context, id JobID, job Job) Retry {
		task := Task{store: s, id: id, serving: ctx}
		payload := new(P)
		err := decode(job.Payload, payload)
		if err == nil {
			err = safely.Do(func() error { return w.Run(ctx, task, *payload) })
		} else {
			payload = nil
		}
		if later, ok := errors.AsType[postponed](err); ok {
			return later.Retry
		}
		earlier, _ := failures.LoadAndDelete(id)
		if errors.Is(err, ErrLeaving) || ctx.Err() != nil {
			return Retry{}
		}
		if err == nil || errors.Is(err, ErrFinished) {
			return Retry{At: time.Now().Add(retryPolicy.First)}
		}
		count, _ := earlier.(int)
		count++
		if setAside := w.failed(task, job, payload, err, count); setAside {
			return Retry{}
		}
		failures.Store(id, count)
		return Retry{At: time.Now().Add(retryPolicy.After(count, 0))}
	})
}

// failed reports a job's failure, the count-th in a row. The payload is nil if it cannot be read.
func (w Worker[P]) failed(task Task, job Job, payload *P, err error, count int) (setAside bool) {
	log := zerolog.Ctx(task.serving).With().Str("queue", string(job.Queue)).Str("lane", string(job.Lane)).Logger()
	log.Error().Err(err).Int("failures", count).Msg("job failed")
	if count < maxFailures || errors.Is(err, ErrUnavailable) {
		return false
	}
	err = safely.Do(func() error {
		return task.Finish(func(tx *Tx) {
			// With the time, because a restored store gives out the same ids again.
			abandoned.Put(tx, Moment(tx.Now())+"/"+Ordinal(int64(task.id)), job)
			// The last try skips GiveUp, in case that fails as the job does.
			if w.GiveUp != nil && payload != nil && count == maxFailures {
				w.GiveUp(tx, *payload)
			}
		})
	})
	log.Error().Err(err).Msg("setting the job aside")
	return err == nil
}
