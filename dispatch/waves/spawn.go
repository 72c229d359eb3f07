package waves

import (
	"slices"
	"time"

	"goalpost/agents"
	"goalpost/dispatch/presence"
	"goalpost/internal/i18n"
	"goalpost/store"
)

const (
	// MaxTasks bounds one wave, and maxPerBudget all that one request or goal causes.
	MaxTasks     = 64
	maxPerBudget = 1000
	// nap is how long a parked job sleeps if nothing wakes it. It then only parks again.
	nap = 24 * time.Hour
	// proposalPatience is how long a wave stays proposed. It then settles with no tasks.
	proposalPatience = 24 * time.Hour
)

// spawned counts the tasks on each budget.
const spawned store.Table[string, int] = "wave-spawned"

// Caller is a running job that may hand work out.
type Caller struct {
	Parent
	// Cause is the job's own.
	Cause Cause
	Task  store.Task
	// Wanted reports, in a commit that would hand work out, whether the job still is.
	Wanted func(*store.Tx) bool
	// Parked, if set, runs in the commit that parks it.
	Parked func(*store.Tx)
}

// Draft returns a wave of the caller's, whose tasks are one hop further.
func (c Caller) Draft(kind Kind, name string) Wave {
	w := Wave{ID: c.Wave(name), Kind: kind, Parent: c.Parent, Cause: c.Cause}
	w.Cause.Hops++
	w.Cause.Waiting = append(slices.Clip(c.Cause.Waiting), c.Agent)
	return w
}

// Update commits a change for the caller, unless it is no longer wanted.
func (c Caller) Update(change func(*store.Tx)) error {
	return c.Task.Update(func(tx *store.Tx) {
		if c.Wanted(tx) {
			change(tx)
		} else {
			tx.Fail(store.ErrUnwanted)
		}
	})
}

// Outcome is a wave that has settled.
type Outcome struct {
	Wave
	Results []Result
}

// Await returns the outcome of the caller's wave of that name. If there is no such wave,
// begin must [Pool.Spawn] it. Until it has settled, the error is from [store.Later], and
// the job is woken then. A detached wave is not waited for.
func (p *Pool) Await(c Caller, name string, begin func(*store.Tx)) (outcome Outcome, _ error) {
	err := c.Update(func(tx *store.Tx) {
		switch w, found := waves.Get(tx, c.Wave(name)); {
		case !found:
			begin(tx)
		case w.Cause.Attempt != c.Cause.Attempt:
			p.revive(tx, w, c.Cause)
		}
		w, _ := waves.Get(tx, c.Wave(name))
		if outcome = (Outcome{Wave: w}); w.Settled {
			outcome.Results = w.Results(tx)
		} else if !w.Detached && c.Parked != nil {
			c.Parked(tx)
		}
	})
	if err == nil && !outcome.Settled && !outcome.Detached {
		err = store.Later(time.Now().Add(nap))
	}
	return outcome, err
}

// Results returns the tasks of a settled wave, as they stood when it settled.
func (w *Wave) Results(tx *store.Tx) (results []Result) {
	for _, t := range w.Tasks(tx) {
		if slices.Contains(w.Late, t.Index) {
			t.State, t.Note = TimedOut, ""
			results = append(results, Result{Task: t})
		} else {
			results = append(results, Result{t, t.Said(tx)})
		}
	}
	return results
}

// Spawn begins a wave. One that is Proposed takes no briefs yet.
func (p *Pool) Spawn(tx *store.Tx, w Wave, briefs ...Brief) {
	w.Since = tx.Now()
	enlist(tx, &w)
	p.add(tx, &w, briefs)
	p.tally(tx, &w)
}

// Dispatch lets a proposed wave run.
func (p *Pool) Dispatch(tx *store.Tx, w Wave, briefs ...Brief) {
	w.Proposed = false
	p.Spawn(tx, w, briefs...)
}

func enlist(tx *store.Tx, w *Wave) {
	if ids, _ := open.Get(tx, w.Cause.Family()); !slices.Contains(ids, w.ID) {
		open.Put(tx, w.Cause.Family(), append(ids, w.ID))
	}
}

// add gives a wave more tasks, and its patience anew.
func (p *Pool) add(tx *store.Tx, w *Wave, briefs []Brief) {
	count, _ := spawned.Get(tx, w.Cause.Budget.ID)
	for _, brief := range briefs {
		t := Task{Brief: brief, ID: w.task(len(w.Seen)), Wave: w.ID, Index: len(w.Seen), State: Pending}
		if count++; count > maxPerBudget {
			t.State, t.Note = TooFar, p.Language.Text(i18n.TaskTooMany, maxPerBudget)
		} else if t.Barred != "" {
			t.State, t.Note = Absent, t.Barred
		}
		messages.Put(tx, t.ID, t.Message)
		t.Message = ""
		tasks.Put(tx, t.ID, t)
		w.Seen = append(w.Seen, "")
	}
	spawned.Put(tx, w.Cause.Budget.ID, count)
	w.setDeadline(tx)
}

func (w *Wave) setDeadline(tx *store.Tx) {
	patience := w.Patience
	if w.Proposed {
		patience = proposalPatience
	}
	if w.clearDeadline(tx); patience > 0 {
		w.Deadline = tx.Now().Add(patience)
		w.TallyAt(tx, w.Deadline)
	}
}

func (w *Wave) clearDeadline(tx *store.Tx) {
	if !w.Deadline.IsZero() {
		tallies.Cancel(tx, store.Lane(w.ID), w.Deadline)
		w.Deadline = time.Time{}
	}
}

// revive starts again, from their journals, the tasks that a goal's pause left unanswered.
func (p *Pool) revive(tx *store.Tx, w Wave, now Cause) {
	if w.Cause.Budget.ID != now.Budget.ID { // its sweep will know only the new one
		spawned.Delete(tx, w.Cause.Budget.ID)
	}
	w.Cause.Attempt, w.Cause.Budget = now.Attempt, now.Budget
	if w.Closed {
		for _, t := range w.Tasks(tx) {
			if t.State == Stopped && !slices.Contains(w.Late, t.Index) || w.Insists && !t.State.Finished() {
				t.State, t.Note, t.Span, t.DeadEnd = Pending, "", "", false
				tasks.Put(tx, t.ID, t)
			}
		}
		w.Settled, w.Closed, w.Cancelled, w.Dismissed = false, false, false, false
		w.setDeadline(tx)
		enlist(tx, &w)
	}
	p.tally(tx, &w)
}

// obstacle returns how a task ends without starting, or "". Only an agent other than
// the parent's own counts as a hop.
func (p *Pool) obstacle(tx *store.Tx, w *Wave, agent agents.ID) (_ State, note string) {
	l := p.limits.Load()
	_, gone := p.Agents.Find(agent)
	switch {
	case gone != nil:
		return Absent, p.Language.Explain(gone)
	case presence.Stopped(tx, agent):
		return Absent, presence.Absence(agent).Explain(p.Language)
	case agent == w.Parent.Agent:
	case slices.Contains(w.Cause.Waiting, agent):
		return Circular, p.Language.Text(i18n.TaskCircular, agent)
	case w.Cause.Hops > l.MaxHops:
		return TooFar, p.Language.Text(i18n.TaskTooManyHops, l.MaxHops)
	case len(w.Cause.Waiting) > l.MaxDepth:
		return TooFar, p.Language.Text(i18n.TaskTooDeep, l.MaxDepth)
	}
	return "", ""
}

// Acyclic reports whether tasks, each of which comes after some others, can all be done.
func Acyclic(after [][]int) bool {
	done := make([]bool, len(after))
	waits := func(i int) bool { return i < 0 || i >= len(done) || !done[i] }
	for range after {
		for i := range after {
			done[i] = done[i] || !slices.ContainsFunc(after[i], waits)
		}
	}
	return !slices.Contains(done, false)
}
