package storetest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"goalpost/store"
)

// dump calls meanwhile, if set, at each record.
func (r *rig) dump(meanwhile func(visited int)) (records map[store.Key]string, jobs []store.Job) {
	records = map[store.Key]string{}
	r.check(r.db.Dump(r.Context(), func(record store.Record) error {
		if _, twice := records[record.Key]; twice || jobs != nil {
			r.Errorf("%s was visited twice, or after a job", record.Key)
		}
		if records[record.Key] = string(record.Value); meanwhile != nil {
			meanwhile(len(records))
		}
		return nil
	}, func(job store.Job) error {
		jobs = append(jobs, job)
		return nil
	}), nil)
	return records, jobs
}

func dumpsAll(r *rig) {
	late, soon := job("a", "late"), job("a", "soon")
	soon.Due = time.Now().Add(time.Hour).Truncate(time.Microsecond)
	late.Due = soon.Due.Add(time.Hour)
	r.commit(store.Batch{
		Writes: map[store.Key][]byte{"k": []byte("v"), "日": {0, 0xff}, "empty": {}},
		Jobs:   []store.Job{late, job("a", "finished"), job("a", "running"), soon, job("a", "waiting")},
	})
	ran := r.stall()
	r.expect(ran, "finished", "running")
	records, jobs := r.dump(nil)
	if want := (map[store.Key]string{"k": "v", "日": "\x00\xff", "empty": ""}); !maps.Equal(records, want) {
		r.Errorf("the records are %q, want %q", records, want)
	}
	if want := []store.Job{job("a", "running"), job("a", "waiting"), soon, late}; !slices.EqualFunc(jobs, want, func(a, b store.Job) bool {
		return a.Queue == b.Queue && a.Lane == b.Lane && slices.Equal(a.Payload, b.Payload) && a.Due.Equal(b.Due)
	}) {
		r.Errorf("the jobs are %v, want %v", jobs, want)
	}
}

// spread returns writes of one value to the first n of a series of keys. They are large,
// so that a back end reads them in several steps.
func spread(n int, value string) map[store.Key][]byte {
	writes := map[store.Key][]byte{}
	for i := range n {
		writes[store.Key(store.Ordinal(i))] = []byte(strings.Repeat(value, 16<<10))
	}
	return writes
}

func dumpOfOneMoment(r *rig) {
	const keys = 60
	before := spread(keys, "a")
	r.commit(store.Batch{Writes: before, Jobs: []store.Job{job("a", "before")}})
	records, jobs := r.dump(func(visited int) {
		if visited%25 != 1 {
			return
		}
		// Enough to outgrow the file, while the dump waits for this very commit.
		changes := spread(4*keys, fmt.Sprint(visited))
		changes[store.Key(store.Ordinal(keys-visited))] = nil
		r.commit(store.Batch{Writes: changes, Jobs: []store.Job{job("a", "after")}})
	})
	if !maps.EqualFunc(records, before, func(a string, b []byte) bool { return a == string(b) }) || len(jobs) != 1 {
		r.Errorf("%d records and %d jobs are not those from before the dump", len(records), len(jobs))
	}
}

func dumpUnderLoad(r *rig) {
	const keys, commits = 40, 20
	step := func(n int) {
		r.commit(store.Batch{Writes: spread(keys, string(rune('a'+n))), Jobs: []store.Job{job("a", "")}})
	}
	step(1)
	var writer sync.WaitGroup
	defer writer.Wait()
	writer.Go(func() {
		for n := 2; n <= commits; n++ {
			step(n)
		}
	})
	for n := 0; n < commits && !r.Failed(); {
		records, jobs := r.dump(nil)
		n = len(jobs)
		values := slices.Compact(slices.Sorted(maps.Values(records)))
		if len(records) != keys || len(values) != 1 || int(values[0][0]-'a') != n {
			r.Errorf("beside the jobs of %d commits are %d records, with the values %.1q", n, len(records), values)
		}
	}
}

func dumpEnds(r *rig) {
	r.commit(store.Batch{Writes: put("k", "v"), Jobs: []store.Job{job("a", "x")}})
	full := errors.New("full")
	refuseJob := func(store.Job) error { return full }
	r.check(r.db.Dump(r.Context(), func(store.Record) error { return full }, func(store.Job) error { return nil }), full)
	r.check(r.db.Dump(r.Context(), func(store.Record) error { return nil }, refuseJob), full)
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	r.check(r.db.Dump(ctx, func(store.Record) error { cancel(); return nil }, refuseJob), context.Canceled)
}
