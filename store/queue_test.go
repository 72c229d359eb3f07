package store_test

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"goalpost/store"
	"goalpost/store/bolt"
)

const (
	jobs  store.Queue[string]         = "jobs"
	notes store.Table[string, string] = "note"
)

// fullDisk refuses commits while full is set.
type fullDisk struct {
	store.Store
	full atomic.Bool
}

func (d *fullDisk) Commit(ctx context.Context, b store.Batch) error {
	if d.full.Load() {
		return store.ErrUnavailable
	}
	return d.Store.Commit(ctx, b)
}

func open(t *testing.T) *fullDisk {
	t.Helper()
	db, err := bolt.Open(filepath.Join(t.TempDir(), "store.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return &fullDisk{Store: db}
}

// serve enqueues the payloads in one lane, works for an hour of fake time and
// returns the notes that were written.
func serve(t *testing.T, db store.Store, w store.Worker[string], payloads ...string) (written []string) {
	t.Helper()
	err := store.Update(t.Context(), db, func(tx *store.Tx) {
		for _, p := range payloads {
			jobs.Add(tx, "lane", p)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
	defer cancel()
	w.Queue, w.Limit = jobs, 1
	w.Serve(ctx, db)
	if err := store.View(t.Context(), db, func(tx *store.Tx) { written = notes.Scan(tx, store.Query{}) }); err != nil {
		t.Fatal(err)
	}
	return written
}

func TestAJobThatAlwaysPanicsIsSetAside(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		got := serve(t, open(t), store.Worker[string]{
			Run: store.Step(func(tx *store.Tx, p string) {
				if p == "bad" {
					panic("boom")
				}
				notes.Put(tx, p, "ran "+p)
			}),
			GiveUp: func(tx *store.Tx, p string) { notes.Put(tx, p, "gave up on "+p) },
		}, "bad", "good")
		if want := []string{"gave up on bad", "ran good"}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestAFullDiskRepeatsNoWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db, runs := open(t), 0
		got := serve(t, db, store.Worker[string]{Run: func(_ context.Context, task store.Task, p string) error {
			runs++
			db.full.Store(true)
			time.AfterFunc(10*time.Minute, func() { db.full.Store(false) })
			return task.Finish(func(tx *store.Tx) { notes.Put(tx, p, p) })
		}}, "paid for")
		if runs != 1 || !slices.Equal(got, []string{"paid for"}) {
			t.Errorf("the job ran %d times and wrote %q", runs, got)
		}
	})
}

func TestAnUnreadableRecordDoomsTheTransaction(t *testing.T) {
	db := open(t)
	if err := db.Commit(t.Context(), store.Batch{Writes: map[store.Key][]byte{notes.Key("a"): []byte(`2"future"`)}}); err != nil {
		t.Fatal(err)
	}
	err := store.Update(t.Context(), db, func(tx *store.Tx) {
		note, _ := notes.Get(tx, "a")
		notes.Put(tx, "a", note+"!")
	})
	if err == nil || !strings.Contains(err.Error(), "note/a") {
		t.Errorf("got %v, want an error that names the record", err)
	}
	if record, _ := db.Get(t.Context(), notes.Key("a")); string(record.Value) != `2"future"` {
		t.Errorf("the record became %q", record.Value)
	}
}

func TestWhileEndsOnlyUnwantedWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := open(t)
		ctx, stop := store.While(t.Context(), db, notes.Key("a"), func(tx *store.Tx) bool {
			note, _ := notes.Peek(tx, "a")
			return note != "stop"
		})
		defer stop()
		for _, note := range []string{"go on", "stop"} {
			if err := store.Update(t.Context(), db, func(tx *store.Tx) { notes.Put(tx, "a", note) }); err != nil {
				t.Fatal(err)
			}
			synctest.Wait()
			if ended := ctx.Err() != nil; ended != (note == "stop") {
				t.Errorf("after %q, ended = %v", note, ended)
			}
		}
	})
}
