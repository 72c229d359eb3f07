package postgres

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"goalpost/internal/digest"
	"goalpost/internal/testkit"
	"goalpost/store"
	"goalpost/store/postgres/pgtest"
	"goalpost/store/storetest"
)

var brisk = Timing{Beat: 100 * time.Millisecond, Silence: 3 * time.Second, Grace: time.Second}

func mustOpen(tb testing.TB, url, name string) *Store {
	tb.Helper()
	s, err := Open(context.WithoutCancel(tb.Context()), Options{URL: url, Node: name, Timing: brisk, Log: zerolog.New(tb.Output())})
	if err != nil {
		tb.Fatal(err)
	}
	return s
}

func TestContract(t *testing.T) {
	pgtest.Require(t)
	storetest.Run(t, func(t *testing.T, test func(*testing.T)) { t.Parallel(); test(t) }, func(t *testing.T) func() store.Store {
		url := pgtest.Database(t)
		return func() store.Store { return mustOpen(t, url, "a") }
	})
}

const (
	jobs     store.Queue[string]      = "jobs"
	counters store.Table[string, int] = "counter"
)

// node is a store with its workers.
type node struct {
	*testing.T
	*Store
	ctx     context.Context
	workers sync.WaitGroup
}

func start(t *testing.T, url, name string) *node {
	t.Helper()
	ctx, cancel := context.WithCancel(context.WithoutCancel(t.Context()))
	n := &node{T: t, Store: mustOpen(t, url, name), ctx: ctx}
	t.Cleanup(func() {
		cancel()
		context.AfterFunc(afterward(t), n.end)
		n.workers.Wait()
		n.Close()
	})
	return n
}

// afterward ends when a node that is cut off has had its time to stop.
func afterward(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), time.Second)
	context.AfterFunc(ctx, cancel)
	return ctx
}

func (n *node) work(run func(context.Context, store.Task, string) error) {
	n.workers.Go(func() { store.Worker[string]{Queue: jobs, Limit: 16, Run: run}.Serve(n.ctx, n.Store) })
}

// finishing does every job at once, and reports "node:payload".
func (n *node) finishing(ran chan<- string) {
	n.work(func(_ context.Context, task store.Task, p string) error {
		return task.Finish(func(tx *store.Tx) { tx.OnCommit(func() { ran <- n.options.Node + ":" + p }) })
	})
}

func (n *node) update(change func(*store.Tx)) {
	n.Helper()
	if err := store.Update(n.ctx, n.Store, change); err != nil {
		n.Fatal(err)
	}
}

func (n *node) add(lane store.Lane, payloads ...string) {
	n.Helper()
	n.update(func(tx *store.Tx) {
		for _, p := range payloads {
			jobs.Add(tx, lane, p)
		}
	})
}

func increment(tx *store.Tx) {
	count, _ := counters.Get(tx, "n")
	counters.Put(tx, "n", count+1)
}

func (n *node) counted(want int) {
	n.Helper()
	var got int
	if n.update(func(tx *store.Tx) { got, _ = counters.Peek(tx, "n") }); got != want {
		n.Errorf("the counter is %d, want %d", got, want)
	}
}

func next[T any](t *testing.T, from <-chan T) T {
	t.Helper()
	select {
	case value := <-from:
		return value
	case <-time.After(testkit.Patience):
		t.Fatal("nothing came")
		panic("unreachable")
	}
}

func expect(t *testing.T, from <-chan string, all ...string) {
	t.Helper()
	for _, want := range all {
		if got := next(t, from); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
}

func TestNodesThatStartTogetherMigrateOnce(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	var nodes sync.WaitGroup
	for i := range 4 {
		nodes.Go(func() {
			s, err := Open(t.Context(), Options{URL: url, Node: fmt.Sprint(i)})
			if err == nil {
				err = errors.Join(store.Update(t.Context(), s, increment), s.Close())
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	nodes.Wait()
	start(t, url, "").counted(4)
}

func TestANewerSchemaIsRefused(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	mustOpen(t, url, "").Close()
	pgtest.Exec(t, url, `INSERT INTO goalpost.migrations VALUES (99)`)
	if _, err := Open(t.Context(), Options{URL: url}); !errors.Is(err, store.ErrNewer) {
		t.Errorf("got %v, want ErrNewer", err)
	}
}

func TestNoErrorHoldsThePassword(t *testing.T) {
	for _, url := range []string{"postgres://bot:hunter2%zz@127.0.0.1/db", "postgres://bot:hunter2@127.0.0.1:1/db", "hunter2"} {
		if _, err := Open(t.Context(), Options{URL: url}); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gave %v", url, err)
		}
	}
}

func TestCommitsAndLanesAreOrderedAcrossNodes(t *testing.T) {
	t.Parallel()
	const lanes, each = 6, 15
	url, done := pgtest.Database(t), make(chan string, lanes*each)
	nodes := []*node{start(t, url, "a"), start(t, url, "b"), start(t, url, "c")}
	for _, n := range nodes {
		n.work(func(_ context.Context, task store.Task, p string) error {
			return task.Finish(func(tx *store.Tx) {
				lane, _, _ := strings.Cut(p, " ")
				count, _ := counters.Get(tx, lane)
				counters.Put(tx, lane, count+1)
				increment(tx)
				tx.OnCommit(func() {
					if done <- p; p != fmt.Sprint(lane, " ", count) {
						t.Errorf("%q ran after %d others of its lane", p, count)
					}
				})
			})
		})
	}
	for i := range lanes * each {
		nodes[i%len(nodes)].add(store.Lane(fmt.Sprint(i%lanes)), fmt.Sprint(i%lanes, " ", i/lanes))
	}
	for range lanes * each {
		next(t, done)
	}
	nodes[0].counted(lanes * each)
}

func TestAWatchHearsOtherNodes(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	a, b := start(t, url, "a"), start(t, url, "b")
	changed, stop := store.Watch(a, counters.Key("n"))
	defer stop()
	for want, crowd := range []int{0, 0, 2 * maxTopics} {
		b.update(func(tx *store.Tx) {
			for i := range crowd {
				counters.Put(tx, fmt.Sprint(i), i)
			}
			increment(tx)
		})
		for got := 0; got <= want; a.update(func(tx *store.Tx) { got, _ = counters.Peek(tx, "n") }) {
			next(t, changed)
		}
	}
}

func TestAJobGoesToTheNodeThatHasItsSite(t *testing.T) {
	t.Parallel()
	url, events := pgtest.Database(t), make(chan string, 10)
	a, b := start(t, url, "a"), start(t, url, "b")
	a.work(func(context.Context, store.Task, string) error {
		events <- "not here"
		return store.Elsewhere("folder", time.Now().Add(time.Hour))
	})
	a.add("lane", "first")
	expect(t, events, "not here")
	ran := make(chan string, 1)
	b.finishing(ran)
	if err := b.Offer(t.Context(), []store.Site{"folder"}); err != nil {
		t.Fatal(err)
	}
	expect(t, ran, "b:first")
	for i := range 5 {
		a.add("lane", fmt.Sprint(i))
		expect(t, ran, fmt.Sprint("b:", i))
	}
	if nodes, err := a.Nodes(t.Context()); err != nil || len(nodes) != 2 || nodes[0].Offers("folder") || !nodes[1].Offers("folder") {
		t.Errorf("the nodes are %v, %v", nodes, err)
	}
}

func TestOnlyANodeWithHeirsLeaves(t *testing.T) {
	t.Parallel()
	url, events := pgtest.Database(t), make(chan string, 10)
	a := start(t, url, "a")
	a.work(func(_ context.Context, task store.Task, p string) error {
		events <- "a:" + p
		<-a.member.serving.Done()
		events <- fmt.Sprint("leaving: ", task.Leaving())
		return store.ErrLeaving
	})
	a.add("lane", "x")
	expect(t, events, "a:x")
	b := start(t, url, "b")
	b.finishing(events)
	a.Drain(t.Context())
	expect(t, events, "leaving: true", "b:x")
	if b.Drain(t.Context()) {
		t.Error("the last node counts on one that drains")
	}
}

func TestReleasedMigrationsNeverChange(t *testing.T) {
	for name, want := range map[string]string{"001.sql": "b18b091d39d81498c28f9cd958a05dc306525c5579c2456b6227145ae6cbe159"} {
		content, err := migrations.ReadFile("migrations/" + name)
		if got := digest.Of(bytes.ReplaceAll(content, []byte("\r"), nil)).SHA256; err != nil || got != want {
			t.Errorf("%s has the hash %s: %v. Add a new file instead", name, got, err)
		}
	}
}
