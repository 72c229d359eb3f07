package postgres

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"goalpost/internal/backoff"
	"goalpost/store"
	"goalpost/store/backend"
)

// write is one caller's part of a transaction: a batch, or else some upkeep of the lanes.
type write struct {
	batch store.Batch
	// claim, if set, must still stand.
	claim  *claim
	upkeep *upkeep

	refused error
	done    chan error
}

// upkeep is a statement that returns the queue and lane of each job that it may have made ready.
type upkeep struct {
	sql  string
	args func() []any
	// postpones is set if it may bring the next timer forward.
	postpones bool
}

// Commit implements [store.Store].
func (s *Store) Commit(ctx context.Context, batch store.Batch) error {
	if err := backend.Validate(batch); err != nil {
		return err
	}
	w := &write{batch: batch, claim: claimIn(ctx)}
	return s.try(ctx, s.patience, func() error { return s.write(w) })
}

func (s *Store) write(w *write) error {
	w.done = make(chan error, 1)
	return s.submit(s.writes, w, w.done)
}

func fixed(args ...any) func() []any { return func() []any { return args } }

func (s *Store) keepUp(sql string, args ...any) error {
	return s.write(&write{upkeep: &upkeep{sql: sql, args: fixed(args...)}})
}

func (s *Store) writeLoop() {
	w := writer{Store: s}
	for {
		select {
		case first := <-s.writes:
			w.commitGroup(first)
		case <-s.life.Done():
			return
		}
	}
}

type writer struct {
	*Store
	// ticketed is when River was last given tickets.
	ticketed time.Time
}

// bounded is for a call whose connection may die alone, while the session stands. It outlasts the
// wait for a lock that a frozen node has.
func (s *Store) bounded() (context.Context, context.CancelFunc) {
	return context.WithTimeout(s.life, 2*s.options.Timing.Silence)
}

// locked runs a transaction that no other process's overlaps.
func (s *Store) locked(ctx context.Context, do func(pgx.Tx) error) error {
	begin := pgx.TxOptions{BeginQuery: `BEGIN; SELECT pg_advisory_xact_lock(` + writerLock + `)`}
	return pgx.BeginTxFunc(ctx, s.pool, begin, do)
}

func (w *writer) commitGroup(first *write) {
	c := change{node: w.id, group: []*write{first}}
	ctx, cancel := w.bounded()
	defer cancel()
	var sent bool
	err := w.locked(ctx, func(tx pgx.Tx) error {
		c.group = backend.Gather(first, w.writes) // only now, for those who came during the wait
		err := w.make(ctx, tx, &c)
		sent = err == nil
		return err
	})
	if err != nil && sent && c.version != 0 && w.wentThrough(c.version) {
		err = nil
	}
	if err == nil {
		w.watchers.Notify(c.topics...)
	}
	for _, write := range c.group {
		if err != nil { // a refusal too may be due to a batch before it
			write.done <- backend.Unavailable(err)
			continue
		}
		write.claim.learn(write)
		write.done <- write.refused
	}
}

func (w *writer) make(ctx context.Context, tx pgx.Tx, c *change) error {
	if err := c.check(ctx, tx); err != nil {
		return err
	}
	if err := c.apply(ctx, tx); err != nil {
		return err
	}
	return w.issue(ctx, tx, c.called)
}

// wentThrough finds out what became of a transaction whose COMMIT was not answered. To guess
// would be to lose it, or to have it made twice.
func (s *Store) wentThrough(version store.Version) bool {
	for {
		var latest store.Version
		ctx, cancel := s.bounded()
		err := s.locked(ctx, func(tx pgx.Tx) error {
			return tx.QueryRow(ctx, `SELECT version FROM receipts WHERE node = $1`, s.id).Scan(&latest)
		})
		if cancel(); err == nil || errors.Is(err, pgx.ErrNoRows) || backoff.Sleep(s.patience, retryEvery) != nil {
			return latest == version
		}
	}
}
