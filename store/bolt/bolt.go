// Package bolt implements the store contract on one bbolt file, for one process.
//
// A single goroutine writes. It puts every commit that is waiting into one
// bbolt transaction, so the cost of fsync is shared under load and a lone
// commit waits for nothing. Which jobs are pending is mirrored in memory, and
// rebuilt from the file when it is opened.
package bolt

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strconv"
	"sync"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"goalpost/store"
	"goalpost/store/backend"
)

// format is the layout of the file. A file with a higher one is refused.
const format = 1

var (
	metaBucket    = []byte("meta")
	recordsBucket = []byte("records") // key → version, value
	jobsBucket    = []byte("jobs")    // job id → queue, lane, payload
	timersBucket  = []byte("timers")  // due time, queue, lane → payload
	formatKey     = []byte("format")
)

var (
	// ErrInUse means that another process has the file open.
	ErrInUse = errors.New("is in use by another gateway process: stop that one, or give this one its own GATEWAY_HOME")
	// ErrDamaged means that the file is not as it was written.
	ErrDamaged = errors.New("is damaged: restore it from a backup")
)

// Store is an open bbolt file.
type Store struct {
	path      string
	db        *bbolt.DB
	writes    chan *write
	timerSet  chan struct{}
	closing   chan struct{}
	loops     sync.WaitGroup
	scheduler scheduler
	watchers  backend.Watchers
	dumps     dumps
	holds     sync.Map // name → chan struct{} of capacity 1
}

var _ store.Store = (*Store)(nil)

// Open opens the file at path, creating it if need be.
func Open(path string) (*Store, error) {
	if info, err := os.Stat(path); err == nil && info.Size() == 0 { // of which bbolt would make a new store
		return nil, fmt.Errorf("%s %w (it is empty; to begin anew, delete it)", path, ErrDamaged)
	}
	var db *bbolt.DB
	switch err := guard(path, func() (err error) {
		// The timeout covers a predecessor that is still exiting.
		db, err = bbolt.Open(path, 0o600, &bbolt.Options{Timeout: time.Second, FreelistType: bbolt.FreelistMapType, NoStatistics: true})
		return err
	}); {
	case errors.Is(err, bolterrors.ErrTimeout):
		return nil, fmt.Errorf("%s %w", path, ErrInUse)
	case errors.Is(err, ErrDamaged):
		return nil, err
	case err != nil:
		return nil, fmt.Errorf("cannot open the store %s: %w", path, err)
	}
	s := &Store{path: path, db: db, writes: make(chan *write), timerSet: make(chan struct{}, 1), closing: make(chan struct{})}
	if err := s.update(s.load); err != nil {
		if !errors.Is(err, ErrDamaged) { // which names the file already
			err = fmt.Errorf("%s %w", path, err)
		}
		return nil, errors.Join(err, db.Close())
	}
	s.loops.Go(s.writeLoop)
	s.loops.Go(func() {
		backend.RunTimers(s.closing, s.timerSet, s.earliestTimer, func() error { return s.submit(&write{fireTimers: true}) })
	})
	return s, nil
}

// guard turns into an error what bbolt does on a damaged file: it panics, or reads past the file's end.
func guard(path string, use func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s %w (%v)", path, ErrDamaged, cause)
		}
	}()
	return use()
}

// view does not call damage unavailable, since no waiting mends it.
func (s *Store) view(read func(*bbolt.Tx) error) error {
	return guard(s.path, func() error { return backend.Unavailable(s.db.View(read)) })
}

func (s *Store) update(change func(*bbolt.Tx) error) error {
	return guard(s.path, func() error { return s.db.Update(change) })
}

// load checks the format, lays out a new file, and finds the pending jobs.
func (s *Store) load(tx *bbolt.Tx) error {
	for _, name := range [][]byte{metaBucket, recordsBucket, jobsBucket, timersBucket} {
		if _, err := tx.CreateBucketIfNotExists(name); err != nil {
			return err
		}
	}
	meta, ours := tx.Bucket(metaBucket), []byte(strconv.Itoa(format))
	if found := meta.Get(formatKey); found != nil && !bytes.Equal(found, ours) {
		return fmt.Errorf("%w (its format is %s; this release reads %s)", store.ErrNewer, found, ours)
	}
	if err := meta.Put(formatKey, ours); err != nil {
		return err
	}
	return tx.Bucket(jobsBucket).ForEach(func(id, value []byte) error {
		s.scheduler.add(pending{store.JobID(binary.BigEndian.Uint64(id)), decodeJob(value)})
		return nil
	})
}

// Close implements [store.Store].
func (s *Store) Close() error {
	close(s.closing)
	s.loops.Wait()
	return s.db.Close()
}

// Get implements [store.Store].
func (s *Store) Get(_ context.Context, key store.Key) (store.Record, error) {
	record := store.Record{Key: key}
	err := s.view(func(tx *bbolt.Tx) error {
		if raw := tx.Bucket(recordsBucket).Get([]byte(key)); raw != nil {
			record = decodeRecord(key, raw)
		}
		return nil
	})
	return record, err
}

// Scan implements [store.Store].
func (s *Store) Scan(_ context.Context, r store.Range) ([]store.Record, error) {
	var records []store.Record
	low, high := backend.Bounds(r)
	err := s.view(func(tx *bbolt.Tx) error {
		cursor := tx.Bucket(recordsBucket).Cursor()
		key, raw := cursor.Seek(low)
		next := cursor.Next
		if r.Reverse {
			cursor.Seek(high)
			key, raw = cursor.Prev()
			next = cursor.Prev
		}
		for ; key != nil && bytes.Compare(key, low) >= 0 && bytes.Compare(key, high) < 0; key, raw = next() {
			if records = append(records, decodeRecord(store.Key(key), raw)); len(records) == r.Limit {
				break
			}
		}
		return nil
	})
	return records, err
}

// OnChange implements [store.Store].
func (s *Store) OnChange(key store.Key, signal func()) (stop func()) {
	return s.watchers.OnChange(key, signal)
}

// Hold implements [store.Store]. The file lock already shuts out other processes.
func (s *Store) Hold(ctx context.Context, name string, run func(context.Context) error) error {
	entry, _ := s.holds.LoadOrStore(name, make(chan struct{}, 1))
	lock, _ := entry.(chan struct{})
	select {
	case lock <- struct{}{}:
		defer func() { <-lock }()
		return run(ctx)
	case <-ctx.Done():
		return ctx.Err()
	}
}
