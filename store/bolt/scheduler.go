package bolt

import (
	"context"
	"sync"
	"time"

	"goalpost/internal/crew"
	"goalpost/store"
)

// pending is a job that is on disk and not finished.
type pending struct {
	id  store.JobID
	job store.Job
}

// lane exists while it has jobs. It is then in exactly one place: in its
// queue's ready list, with a worker, or behind a timer.
type lane struct {
	name  store.Lane
	jobs  []pending
	timer *time.Timer
	// roused is set by a wake that came while its job may have been running.
	roused bool
}

type queue struct {
	lanes map[store.Lane]*lane
	// ready is first in, first out, and a lane rejoins it after every job, so
	// that a busy lane starves no other.
	ready []*lane
	shift *shift // nil while nobody calls Work
}

// shift is one call of Work.
type shift struct {
	ctx     context.Context
	handle  store.Handler
	free    int
	crew    crew.Crew
	running sync.WaitGroup
}

type scheduler struct {
	mu     sync.Mutex
	queues map[store.QueueName]*queue
	// unfinished holds the jobs that no commit has finished.
	unfinished map[store.JobID]bool
}

// Work implements [store.Store].
func (s *Store) Work(ctx context.Context, name store.QueueName, limit int, handle store.Handler) {
	sc, c := &s.scheduler, &shift{ctx: ctx, handle: handle, free: limit}
	sc.mu.Lock()
	q := sc.queue(name)
	q.shift = c
	sc.start(q)
	sc.mu.Unlock()

	<-ctx.Done()
	sc.mu.Lock()
	q.shift = nil
	sc.mu.Unlock()
	c.running.Wait()

	sc.mu.Lock()
	defer sc.mu.Unlock()
	for _, l := range q.lanes {
		if l.timer != nil && l.timer.Stop() {
			sc.wake(q, l)
		}
	}
}

func (sc *scheduler) add(jobs ...pending) {
	sc.mu.Lock()
	defer sc.mu.Unlock()
	for _, p := range jobs {
		q := sc.queue(p.job.Queue)
		sc.unfinished[p.id] = true
		if l := q.lanes[p.job.Lane]; l != nil {
			l.jobs = append(l.jobs, p)
			continue
		}
		l := &lane{name: p.job.Lane, jobs: []pending{p}}
		q.lanes[l.name] = l
		sc.wake(q, l)
	}
}

func (sc *scheduler) rouse(lanes []store.Job) {
	sc.mu.Lock()
	defer sc.mu.Unlock()
	for _, named := range lanes {
		q := sc.queue(named.Queue)
		if l := q.lanes[named.Lane]; l != nil {
			if l.roused = true; l.timer != nil && l.timer.Stop() {
				sc.wake(q, l)
			}
		}
	}
}

func (sc *scheduler) finish(id store.JobID) {
	sc.mu.Lock()
	defer sc.mu.Unlock()
	delete(sc.unfinished, id)
}

func (sc *scheduler) run(q *queue, c *shift, l *lane, p pending) {
	defer c.running.Done()
	again := c.handle(c.ctx, p.id, p.job)
	sc.mu.Lock()
	defer sc.mu.Unlock()
	c.free++
	switch {
	case sc.unfinished[p.id] && l.roused:
		q.ready = append(q.ready, l)
	case sc.unfinished[p.id]:
		l.timer = time.AfterFunc(time.Until(again.At), func() {
			sc.mu.Lock()
			defer sc.mu.Unlock()
			sc.wake(q, l)
		})
	case len(l.jobs) == 1:
		delete(q.lanes, l.name)
	default:
		l.jobs[0] = pending{}
		l.jobs = l.jobs[1:]
		q.ready = append(q.ready, l)
	}
	sc.start(q)
}

// The methods below need sc.mu held.

func (sc *scheduler) queue(name store.QueueName) *queue {
	if sc.queues == nil {
		sc.queues, sc.unfinished = map[store.QueueName]*queue{}, map[store.JobID]bool{}
	}
	if sc.queues[name] == nil {
		sc.queues[name] = &queue{lanes: map[store.Lane]*lane{}}
	}
	return sc.queues[name]
}

func (sc *scheduler) wake(q *queue, l *lane) {
	l.timer = nil
	q.ready = append(q.ready, l)
	sc.start(q)
}

func (sc *scheduler) start(q *queue) {
	for c := q.shift; c != nil && c.free > 0 && len(q.ready) > 0 && c.ctx.Err() == nil; c.free-- {
		l := q.ready[0]
		q.ready = q.ready[1:]
		p := l.jobs[0]
		l.roused = false
		c.running.Add(1)
		c.crew.Go(c.ctx, func() { sc.run(q, c, l, p) })
	}
}
