package store

import (
	"context"
	"errors"
	"time"
)

// Tx gathers reads and writes into one [Batch].
//
// A failed read returns a zero value and dooms the transaction: nothing is
// committed, and Update or View returns the failure. Code inside a transaction
// therefore checks no errors, and must have no effect but through the Tx.
type Tx struct {
	ctx       context.Context
	store     Store
	now       time.Time
	batch     Batch
	read      map[Key][]byte
	committed []func()
	err       error
}

// Update runs change and commits what it wrote. If a record that it read with
// Get has changed meanwhile, it runs change again.
func Update(ctx context.Context, s Store, change func(*Tx)) error {
	for {
		tx := &Tx{ctx: ctx, store: s, now: time.Now()}
		change(tx)
		if err := tx.commit(); !errors.Is(err, ErrConflict) {
			return err
		}
	}
}

// View runs read and commits nothing. Its reads are not one snapshot.
func View(ctx context.Context, s Store, read func(*Tx)) error {
	tx := &Tx{ctx: ctx, store: s, now: time.Now()}
	read(tx)
	return tx.err
}

// Context returns that of the transaction.
func (tx *Tx) Context() context.Context { return tx.ctx }

// Now returns the time at which the transaction began.
func (tx *Tx) Now() time.Time { return tx.now }

// Fail abandons the transaction. The first failure is the one returned.
func (tx *Tx) Fail(err error) {
	if tx.err == nil {
		tx.err = err
	}
}

// OnCommit runs f once the transaction is on disk.
func (tx *Tx) OnCommit(f func()) { tx.committed = append(tx.committed, f) }

func (tx *Tx) commit() error {
	if tx.err != nil {
		return tx.err
	}
	if b := tx.batch; len(b.Writes)+len(b.Jobs)+len(b.Cancels)+len(b.Wakes) > 0 || b.Finish != 0 {
		if err := tx.store.Commit(tx.ctx, b); err != nil {
			return err
		}
	}
	for _, f := range tx.committed {
		f()
	}
	return nil
}

// get returns key's value as this transaction sees it, or nil. With check, the
// commit depends on that value.
func (tx *Tx) get(key Key, check bool) []byte {
	if value, ok := tx.batch.Writes[key]; ok {
		return value
	}
	if value, ok := tx.read[key]; ok {
		return value
	}
	record, err := tx.store.Get(tx.ctx, key)
	tx.Fail(err)
	if check {
		if tx.read == nil {
			tx.read, tx.batch.Checks = map[Key][]byte{}, map[Key]Version{}
		}
		tx.read[key], tx.batch.Checks[key] = record.Value, record.Version
	}
	return record.Value
}

func (tx *Tx) scan(r Range) []Record {
	records, err := tx.store.Scan(tx.ctx, r)
	tx.Fail(err)
	return records
}

func (tx *Tx) write(key Key, value []byte) {
	if tx.batch.Writes == nil {
		tx.batch.Writes = map[Key][]byte{}
	}
	tx.batch.Writes[key] = value
}
