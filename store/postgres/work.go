package postgres

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"goalpost/internal/backoff"
	"goalpost/store"
)

// crew is one call of Work.
type crew struct {
	ctx    context.Context
	handle store.Handler
	// busy keeps the limit, since a queue's jobs also come by the routes of sites.
	busy    chan struct{}
	workers sync.WaitGroup
}

type laneID struct {
	queue store.QueueName
	lane  store.Lane
}

// shift is a ticket that this node has fetched.
type shift struct {
	claim
	standing store.Standing
	// These are set once its job has been read.
	lane laneID
	crew *crew
	over chan struct{}
}

// crews is the work that this node does.
type crews struct {
	mu      sync.Mutex
	byQueue map[store.QueueName]*crew
	shifts  map[*shift]bool
	latest  map[laneID]*shift
}

// wakeQueue is what a start does to postponed jobs.
const wakeQueue = `UPDATE jobs SET not_before = NULL, site = NULL WHERE not_before IS NOT NULL AND queue = $1 RETURNING queue, lane`

// Work implements [store.Store].
func (s *Store) Work(ctx context.Context, queue store.QueueName, limit int, handle store.Handler) {
	c := &crew{ctx: ctx, handle: handle, busy: make(chan struct{}, limit)}
	s.crews.set(queue, c)
	_ = s.keepUp(wakeQueue, []byte(queue)) // or else they run at their time
	s.fetch(ctx, route("queue", string(queue)), limit)
	<-ctx.Done()
	s.crews.set(queue, nil)
	c.workers.Wait()
}

// redeem runs a ticket's job. What it fails to record, [recall] makes good.
func (s *Store) redeem(t ticket) {
	sh := &shift{ticket: t, standing: store.Standing{Leaving: s.member.leaving.Load}, over: make(chan struct{})}
	ctx := sh.attach(s.life)
	defer sh.revoke()
	s.crews.begin(sh)
	defer s.crews.end(sh)
	found, err := s.query(ctx, scanJob, `SELECT queue, lane, payload, due FROM jobs WHERE id = $1 AND run = $2 AND called`, t.Job, t.Run)
	if err != nil || len(found) == 0 {
		return
	}
	var retry store.Retry
	if c, earlier := s.crews.assign(sh, found[0]); c != nil {
		if earlier != nil { // which has finished its job or lost it, but has yet to return
			if !earlier.finished.Load() {
				earlier.lose()
			}
			<-earlier.over
		}
		retry = s.run(ctx, c, sh, found[0])
	}
	if !sh.finished.Load() {
		back := &write{upkeep: &upkeep{sql: handBack, args: fixed(t.Job, t.Run, retry.At, retry.Site, s.id), postpones: !retry.At.IsZero()}}
		_ = s.try(ctx, s.patience, func() error { return s.write(back) })
	}
}

// handBack postpones job $1 until $3, unless it was woken, or needs a site, $4, that a node but $5 has.
const handBack = `
	UPDATE jobs SET called = false, site = CASE WHEN NOT roused AND $3 > 'epoch'::timestamptz THEN nullif($4, '') END,
		not_before = CASE WHEN NOT roused AND $3 > 'epoch'::timestamptz AND NOT EXISTS (SELECT FROM nodes WHERE $4 = ANY(sites) AND NOT draining AND nodes.id <> $5) THEN $3 END
	WHERE id = $1 AND run = $2 AND called RETURNING queue, lane`

func (s *Store) run(claimed context.Context, c *crew, sh *shift, job store.Job) store.Retry {
	ctx, cancel := context.WithCancel(sh.standing.Attach(context.WithValue(c.ctx, claimKey{}, &sh.claim)))
	defer cancel()
	defer context.AfterFunc(claimed, cancel)()
	// The node that fired a timer may have a faster clock than this one.
	_ = backoff.Sleep(ctx, time.Until(job.Due))
	job.Due = time.Time{}
	select {
	case c.busy <- struct{}{}:
		defer func() { <-c.busy }()
	case <-ctx.Done():
	}
	if ctx.Err() != nil || s.member.leaving.Load() {
		return store.Retry{}
	}
	return c.handle(ctx, sh.Job, job)
}

func (cs *crews) set(queue store.QueueName, c *crew) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if cs.byQueue == nil {
		cs.byQueue = map[store.QueueName]*crew{}
	}
	cs.byQueue[queue] = c
}

func (cs *crews) begin(sh *shift) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if cs.shifts == nil {
		cs.shifts, cs.latest = map[*shift]bool{}, map[laneID]*shift{}
	}
	cs.shifts[sh] = true
}

// assign returns the job's crew, if it has one, and this node's last shift in its lane.
func (cs *crews) assign(sh *shift, job store.Job) (_ *crew, earlier *shift) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if sh.crew = cs.byQueue[job.Queue]; sh.crew != nil {
		sh.crew.workers.Add(1)
		sh.lane = laneID{job.Queue, job.Lane}
		earlier, cs.latest[sh.lane] = cs.latest[sh.lane], sh
	}
	return sh.crew, earlier
}

func (cs *crews) end(sh *shift) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if delete(cs.shifts, sh); cs.latest[sh.lane] == sh {
		delete(cs.latest, sh.lane)
	}
	if close(sh.over); sh.crew != nil {
		sh.crew.workers.Done()
	}
}

func (cs *crews) all() []*shift {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return slices.Collect(maps.Keys(cs.shifts))
}

// known returns the jobs of the tickets that this node has fetched.
func (cs *crews) known() (jobs []store.JobID) {
	for _, sh := range cs.all() {
		jobs = append(jobs, sh.Job)
	}
	return jobs
}
