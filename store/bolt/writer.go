package bolt

import (
	"context"
	"errors"
	"runtime"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"goalpost/store"
	"goalpost/store/backend"
)

// write is one caller's part of a transaction.
type write struct {
	batch store.Batch
	// fireTimers also moves the timers that are due into their lanes.
	fireTimers bool

	refused error
	added   []pending
	done    chan error
}

// Commit implements [store.Store].
func (s *Store) Commit(_ context.Context, batch store.Batch) error {
	if err := backend.Validate(batch); err != nil {
		return err
	}
	return s.submit(&write{batch: batch})
}

func (s *Store) submit(w *write) error {
	w.done = make(chan error, 1)
	select {
	case s.writes <- w:
		return <-w.done
	case <-s.closing:
		return backend.Unavailable(bolterrors.ErrDatabaseNotOpen)
	}
}

func (s *Store) writeLoop() {
	for busy := false; ; {
		select {
		case first := <-s.writes:
			if busy {
				runtime.Gosched() // so that those who are about to commit share this fsync
			}
			group := backend.Gather(first, s.writes)
			busy = len(group) > 1
			s.commitGroup(group)
		case <-s.closing:
			return
		}
	}
}

var errAllRefused = errors.New("nothing to write")

func (s *Store) commitGroup(group []*write) {
	err := s.update(func(tx *bbolt.Tx) error {
		b := buckets{tx.Bucket(recordsBucket), tx.Bucket(jobsBucket), tx.Bucket(timersBucket)}
		outcome := errAllRefused
		for _, w := range group {
			if w.refused = b.check(w.batch); w.refused != nil {
				continue
			}
			s.dumps.preserve(b.records, w.batch.Writes)
			if outcome = b.apply(w); outcome != nil {
				break
			}
		}
		return outcome
	})
	for _, w := range group {
		switch {
		case w.refused != nil:
			w.done <- w.refused
		case err != nil:
			w.done <- backend.Unavailable(err)
		default:
			s.publish(w)
			w.done <- nil
		}
	}
}

// publish wakes whoever waits for a write that is now on disk.
func (s *Store) publish(w *write) {
	s.watchers.Notify(backend.Topics(w.batch.Writes)...)
	s.scheduler.finish(w.batch.Finish)
	s.scheduler.add(w.added...)
	s.scheduler.rouse(w.batch.Wakes)
	if backend.SetsTimer(w.batch) {
		store.Signal(s.timerSet)
	}
}

type buckets struct{ records, jobs, timers *bbolt.Bucket }

// check runs before any change, so that a refused batch leaves no trace in the
// transaction that it shares.
func (b buckets) check(batch store.Batch) error {
	if batch.Finish != 0 && b.jobs.Get(number(uint64(batch.Finish))) == nil {
		return store.ErrFinished
	}
	for key, want := range batch.Checks {
		if versionOf(b.records.Get([]byte(key))) != want {
			return store.ErrConflict
		}
	}
	return nil
}

func (b buckets) apply(w *write) error {
	version, err := b.records.NextSequence()
	for key, value := range w.batch.Writes {
		if value == nil {
			err = errors.Join(err, b.records.Delete([]byte(key)))
		} else {
			err = errors.Join(err, b.records.Put([]byte(key), append(number(version), value...)))
		}
	}
	for _, timer := range w.batch.Cancels {
		err = errors.Join(err, b.timers.Delete(timerKey(timer)))
	}
	for _, job := range w.batch.Jobs {
		if job.Due.IsZero() {
			err = errors.Join(err, b.enqueue(w, job))
		} else {
			err = errors.Join(err, b.timers.Put(timerKey(job), job.Payload))
		}
	}
	if w.batch.Finish != 0 {
		err = errors.Join(err, b.jobs.Delete(number(uint64(w.batch.Finish))))
	}
	if w.fireTimers {
		err = errors.Join(err, b.fireTimers(w))
	}
	return err
}

func (b buckets) enqueue(w *write, job store.Job) error {
	id, err := b.jobs.NextSequence()
	if err != nil {
		return err
	}
	w.added = append(w.added, pending{store.JobID(id), job})
	return b.jobs.Put(number(id), encodeJob(job))
}
