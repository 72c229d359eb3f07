// Package storetest is the suite that every store back end must pass.
package storetest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"goalpost/store"
)

// Backend makes an empty database and returns a function that opens it. The
// suite closes and reopens it to stand for a restart.
type Backend func(t *testing.T) (open func() store.Store)

// Clock runs a test. It is synctest.Test for a back end that lives in this
// process, so that timers run on fake time.
type Clock func(*testing.T, func(*testing.T))

// Run runs the suite.
func Run(t *testing.T, clock Clock, backend Backend) {
	for name, test := range map[string]func(*rig){
		"versions change with every put":              versions,
		"a failed check writes nothing":               atomicity,
		"a conflict fails alone":                      conflictFailsAlone,
		"concurrent updates lose nothing":             concurrentUpdates,
		"scans are ordered and bounded":               scans,
		"bad names are refused":                       badNames,
		"watch signals puts and deletes":              watch,
		"hold is exclusive":                           hold,
		"lanes keep their order":                      laneOrder,
		"a busy lane delays no other":                 parallelLanes,
		"a postponed job holds its lane, no worker":   postponement,
		"a wake ends its wait":                        waking,
		"only one commit finishes a job":              finishOnce,
		"unfinished jobs and records survive restart": recovery,
		"timers fire once, in order, unless canceled": timers,
		"a dump has every record, job and timer":      dumpsAll,
		"a dump is of one moment, and delays nobody":  dumpOfOneMoment,
		"a dump splits no commit":                     dumpUnderLoad,
		"a dump ends with its visitor or its context": dumpEnds,
	} {
		t.Run(name, func(t *testing.T) {
			clock(t, func(t *testing.T) {
				r := &rig{T: t, open: backend(t)}
				r.db = r.open()
				t.Cleanup(r.close)
				test(r)
			})
		})
	}
}

type rig struct {
	*testing.T
	open    func() store.Store
	db      store.Store
	cancels []context.CancelFunc
	workers sync.WaitGroup
}

func (r *rig) close() {
	for _, cancel := range r.cancels {
		cancel()
	}
	r.workers.Wait()
	r.check(r.db.Close(), nil)
}

func (r *rig) restart() {
	r.close()
	r.db = r.open()
}

func (r *rig) check(err, want error) {
	r.Helper()
	if !errors.Is(err, want) {
		r.Errorf("got error %v, want %v", err, want)
	}
}

func (r *rig) commit(b store.Batch) {
	r.Helper()
	r.check(r.db.Commit(r.Context(), b), nil)
}

func (r *rig) get(key store.Key) store.Record {
	r.Helper()
	record, err := r.db.Get(r.Context(), key)
	r.check(err, nil)
	return record
}

func put(key store.Key, value string) map[store.Key][]byte {
	return map[store.Key][]byte{key: []byte(value)}
}

func absent(key store.Key) map[store.Key]store.Version { return map[store.Key]store.Version{key: 0} }

func versions(r *rig) {
	seen := []store.Version{r.get("k").Version}
	for range 3 {
		r.commit(store.Batch{Writes: put("k", "same")})
		got := r.get("k")
		if string(got.Value) != "same" || slices.Contains(seen, got.Version) {
			r.Fatalf("got %+v after versions %v", got, seen)
		}
		seen = append(seen, got.Version)
		r.commit(store.Batch{Writes: map[store.Key][]byte{"k": nil}})
		if got := r.get("k"); got.Version != 0 || got.Value != nil {
			r.Fatalf("a deleted record reads %+v", got)
		}
	}
}

func atomicity(r *rig) {
	r.commit(store.Batch{Writes: put("taken", "1")})
	refused := store.Batch{Checks: absent("taken"), Writes: put("other", "2"), Jobs: []store.Job{job("a", "refused")}}
	r.check(r.db.Commit(r.Context(), refused), store.ErrConflict)
	if got := r.get("other"); got.Version != 0 {
		r.Errorf("a refused batch wrote %+v", got)
	}
	r.commit(store.Batch{Jobs: []store.Job{job("a", "accepted")}})
	r.expect(r.drain(), "accepted")
}

func conflictFailsAlone(r *rig) {
	const writers, keys = 200, 20
	results := make([]error, writers)
	var wg sync.WaitGroup
	for i := range writers {
		key := store.Key(fmt.Sprint("seen/", i%keys))
		wg.Go(func() { results[i] = r.db.Commit(r.Context(), store.Batch{Checks: absent(key), Writes: put(key, "x")}) })
	}
	wg.Wait()
	lost := slices.DeleteFunc(results, func(err error) bool { return err == nil })
	if len(lost) != writers-keys {
		r.Errorf("%d of %d put-if-absent commits won, want %d", writers-len(lost), writers, keys)
	}
	for _, err := range lost {
		r.check(err, store.ErrConflict)
	}
}

func concurrentUpdates(r *rig) {
	const counters store.Table[string, int] = "counter"
	var wg sync.WaitGroup
	for range 30 {
		wg.Go(func() {
			r.check(store.Update(r.Context(), r.db, func(tx *store.Tx) {
				n, _ := counters.Get(tx, "n")
				counters.Put(tx, "n", n+1)
			}), nil)
		})
	}
	wg.Wait()
	var n int
	r.check(store.View(r.Context(), r.db, func(tx *store.Tx) { n, _ = counters.Peek(tx, "n") }), nil)
	if n != 30 {
		r.Errorf("the counter is %d, want 30", n)
	}
}

func scans(r *rig) {
	for _, key := range []store.Key{"b/2", "a/1", "b/日", "b/1", "b0", "b/Z", "c/1"} {
		r.commit(store.Batch{Writes: put(key, string(key))})
	}
	for _, c := range []struct {
		store.Range
		want string
	}{
		{store.Range{Prefix: "b/"}, "b/1 b/2 b/Z b/日"},
		{store.Range{Prefix: "b/", From: "b/2", Limit: 2}, "b/2 b/Z"},
		{store.Range{Prefix: "b/", Reverse: true, Limit: 3}, "b/日 b/Z b/2"},
		{store.Range{Prefix: "b/", From: "b/3", Reverse: true}, "b/日 b/Z"},
		{store.Range{Prefix: "b/", Before: "b/Z", Reverse: true}, "b/2 b/1"},
		{store.Range{Prefix: "b/", Before: "b/2"}, "b/1"},
		{store.Range{Prefix: "b/", From: "b/Z", Before: "c/2"}, "b/Z b/日"},
		{store.Range{Prefix: "c/", Reverse: true}, "c/1"},
		{store.Range{Prefix: "a/", Reverse: true}, "a/1"},
		{store.Range{Prefix: "d/", Reverse: true}, ""},
	} {
		records, err := r.db.Scan(r.Context(), c.Range)
		r.check(err, nil)
		var values []string
		for _, record := range records {
			values = append(values, string(record.Value))
		}
		if got := strings.Join(values, " "); got != c.want {
			r.Errorf("Scan(%+v) = %q, want %q", c.Range, got, c.want)
		}
	}
}

func badNames(r *rig) {
	for _, name := range []string{"", "a\x00b", strings.Repeat("k", store.MaxKeyBytes+1)} {
		for _, b := range []store.Batch{{Writes: put(store.Key(name), "v")}, {Jobs: []store.Job{job(store.Lane(name), "v")}}} {
			if err := r.db.Commit(r.Context(), b); err == nil || errors.Is(err, store.ErrUnavailable) {
				r.Errorf("the name %.20q gave %v, want a lasting refusal", name, err)
			}
		}
	}
}

func watch(r *rig) {
	changed, stop := store.Watch(r.db, "k")
	defer stop()
	for _, value := range [][]byte{[]byte("v"), nil} {
		r.commit(store.Batch{Writes: map[store.Key][]byte{"k": value}})
		<-changed
		if got := r.get("k").Value; !slices.Equal(got, value) {
			r.Errorf("after the signal the value is %q, want %q", got, value)
		}
	}
}

func hold(r *rig) {
	ran := errors.New("ran")
	try := func(ctx context.Context, name string) error {
		return r.db.Hold(ctx, name, func(context.Context) error { return ran })
	}
	r.check(r.db.Hold(r.Context(), "bot", func(ctx context.Context) error {
		r.check(try(ctx, "another bot"), ran)
		ended, cancel := context.WithCancel(ctx)
		cancel()
		return try(ended, "bot")
	}), context.Canceled)
	r.check(try(r.Context(), "bot"), ran)
}
