package bolt

import (
	"time"

	"go.etcd.io/bbolt"
)

// timerRetry is the wait after the disk refused to fire timers.
const timerRetry = time.Second

// longestSleep bounds how late a timer is after the machine was suspended or its clock was
// set: a sleep counts neither.
const longestSleep = time.Minute

// timerLoop sleeps until the earliest timer. Timers stay on disk until then,
// so their number costs neither memory nor time at start-up.
func (s *Store) timerLoop() {
	for {
		var alarm <-chan time.Time
		if due, ok := s.earliestTimer(); ok {
			wait := time.Until(due)
			if wait <= 0 && s.submit(&write{fireTimers: true}) != nil {
				wait = timerRetry
			}
			alarm = time.After(min(wait, longestSleep))
		}
		select {
		case <-alarm:
		case <-s.timerSet:
		case <-s.closing:
			return
		}
	}
}

func (s *Store) earliestTimer() (due time.Time, ok bool) {
	// This fails only for a damaged file, which the next dump or commit of a timer reports.
	_ = s.view(func(tx *bbolt.Tx) error {
		if key, _ := tx.Bucket(timersBucket).Cursor().First(); key != nil {
			due, ok = timerDue(key), true
		}
		return nil
	})
	return due, ok
}

func (b buckets) fireTimers(w *write) error {
	now := time.Now()
	for range maxGroup {
		key, payload := b.timers.Cursor().First()
		if key == nil || timerDue(key).After(now) {
			break
		}
		if err := b.enqueue(w, decodeTimer(key, payload)); err != nil {
			return err
		}
		if err := b.timers.Delete(key); err != nil {
			return err
		}
	}
	return nil
}
