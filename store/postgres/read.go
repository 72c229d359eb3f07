package postgres

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/jackc/pgx/v5"

	"goalpost/store"
	"goalpost/store/backend"
)

// readers is how many round trips of reads may be under way.
const readers = 2

// read is a record's key, or else a query. Those that are waiting share a round trip.
type read struct {
	record *store.Record

	sql   string
	args  []any
	visit func(pgx.Rows) error

	done chan error
}

// Get implements [store.Store].
func (s *Store) Get(ctx context.Context, key store.Key) (store.Record, error) {
	record := store.Record{Key: key}
	err := s.read(ctx, &read{record: &record})
	return record, err
}

const scanQuery = `SELECT key, value, version FROM records WHERE key >= $1 AND key < $2 ORDER BY key`

// Scan implements [store.Store].
func (s *Store) Scan(ctx context.Context, r store.Range) ([]store.Record, error) {
	low, high := backend.Bounds(r)
	sql := scanQuery + ` LIMIT $3`
	if r.Reverse {
		sql = scanQuery + ` DESC LIMIT $3`
	}
	return s.query(ctx, scanRecord, sql, low, high, cmp.Or(max(0, r.Limit), math.MaxInt))
}

func scanRecord(row pgx.CollectableRow) (r store.Record, err error) {
	var key []byte
	err = row.Scan(&key, &r.Value, &r.Version)
	r.Key = store.Key(key)
	return r, err
}

func scanJob(row pgx.CollectableRow) (job store.Job, err error) {
	var queue, lane []byte
	var due *time.Time
	if err = row.Scan(&queue, &lane, &job.Payload, &due); due != nil {
		job.Due = *due
	}
	job.Queue, job.Lane = store.QueueName(queue), store.Lane(lane)
	return job, err
}

func (s *Store) query[T any](ctx context.Context, scan pgx.RowToFunc[T], sql string, args ...any) (found []T, err error) {
	err = s.read(ctx, &read{sql: sql, args: args, visit: func(rows pgx.Rows) (err error) {
		found, err = pgx.AppendRows(found[:0], rows, scan)
		return err
	}})
	return found, err
}

func (s *Store) read(ctx context.Context, r *read) error {
	r.done = make(chan error, 1)
	return s.try(ctx, ctx, func() error { return s.submit(s.reads, r, r.done) })
}

// submit hands a request to a loop, and waits for the answer.
func (s *Store) submit[R any](loop chan<- R, request R, done <-chan error) error {
	select {
	case loop <- request:
		return <-done
	case <-s.link.current().Done():
		return errDown
	}
}

func (s *Store) readLoop() {
	for {
		select {
		case first := <-s.reads:
			group := backend.Gather(first, s.reads)
			ctx, cancel := s.bounded()
			err := backend.Unavailable(s.pool.SendBatch(ctx, pipeline(group)).Close())
			cancel()
			for _, r := range group {
				r.done <- err
			}
		case <-s.life.Done():
			return
		}
	}
}

// pipeline asks for all the records in one query.
func pipeline(group []*read) *pgx.Batch {
	var batch pgx.Batch
	var keys [][]byte
	wanted := map[store.Key][]*store.Record{}
	for _, r := range group {
		if r.record == nil {
			batch.Queue(r.sql, r.args...).Query(r.visit)
			continue
		}
		key := r.record.Key
		if wanted[key] == nil {
			keys = append(keys, []byte(key))
		}
		*r.record, wanted[key] = store.Record{Key: key}, append(wanted[key], r.record)
	}
	if keys != nil {
		batch.Queue(`SELECT key, value, version FROM records WHERE key = ANY($1)`, keys).Query(func(rows pgx.Rows) error {
			return each(rows, scanRecord, func(found store.Record) error {
				for _, record := range wanted[found.Key] {
					*record = found
				}
				return nil
			})
		})
	}
	return &batch
}

// each leaves the rows for the caller to close.
func each[T any](rows pgx.Rows, scan pgx.RowToFunc[T], visit func(T) error) error {
	for rows.Next() {
		value, err := scan(rows)
		if err == nil {
			err = visit(value)
		}
		if err != nil {
			return err
		}
	}
	return rows.Err()
}

// Dump implements [store.Store].
func (s *Store) Dump(ctx context.Context, record func(store.Record) error, job func(store.Job) error) error {
	conn, err := s.connect(ctx)
	if err != nil {
		return backend.Unavailable(err)
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, `BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY; SET LOCAL idle_in_transaction_session_timeout = 0`); err != nil {
		return backend.Unavailable(err)
	}
	if err := dump(ctx, conn, `SELECT key, value, version FROM records`, scanRecord, record); err != nil {
		return err
	}
	if err := dump(ctx, conn, `SELECT queue, lane, payload, NULL::timestamptz FROM jobs ORDER BY id`, scanJob, job); err != nil {
		return err
	}
	return dump(ctx, conn, `SELECT queue, lane, payload, due FROM timers ORDER BY due, queue, lane`, scanJob, job)
}

// dump does not close its rows after a failure, which would read them to their end.
func dump[T any](ctx context.Context, conn *pgx.Conn, sql string, scan pgx.RowToFunc[T], visit func(T) error) error {
	rows, err := conn.Query(ctx, sql)
	if err != nil {
		return err
	}
	return each(rows, scan, func(value T) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return visit(value)
	})
}
