package goals

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"goalpost/agents"
	"goalpost/dispatch/folders"
	"goalpost/dispatch/journal"
	"goalpost/dispatch/spend"
	"goalpost/dispatch/waves"
	"goalpost/goal"
	"goalpost/internal/backoff"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/store"
)

// attempt is a job: a plan, or the worker's or the judge's part of a round.
type attempt struct {
	Goal   goal.ID      `json:"goal"`
	Number goal.Attempt `json:"number"`
	// Round is set for the worker's part.
	Round     int       `json:"round,omitempty"`
	NotBefore time.Time `json:"not_before,omitzero"`
}

// attempts has a lane for each goal.
const attempts store.Queue[attempt] = "goal-attempt"

// maxAttempts is never reached: admission keeps the cap.
const maxAttempts = 1 << 15

func (d *Driver) startAttempt(tx *store.Tx, r *record, e goal.Run) {
	a, s := attempt{Goal: r.ID, Number: e.Attempt}, d.settings()
	if e.Automatic || r.Parent != "" && e.Attempt == 1 {
		a.NotBefore = d.throttle(tx, r, s.Guard, "", i18n.Rounds)
	}
	if r.State == goal.Working {
		a.Round = r.Round
		d.logRound(tx, r)
		d.predict(tx, r)
	}
	slots.Put(tx, a.Goal, slot{})
	attempts.Add(tx, store.Lane(a.Goal), a)
}

func (a attempt) wanted(tx *store.Tx) bool {
	r, _ := records.Get(tx, a.Goal)
	return r.Awaits(a.Number)
}

// journalOf names a round's journal. It outlives the round, as the judge's evidence.
func journalOf(id goal.ID, round int) journal.ID {
	return journal.ID(fmt.Sprintf("goal:%s:%d", id, round))
}

func (a attempt) steps(tx *store.Tx) agents.Journal {
	if a.Round == 0 {
		return nil
	}
	return journalOf(a.Goal, a.Round).Load(tx)
}

func (d *Driver) serveAttempts(ctx context.Context) {
	store.Worker[attempt]{
		Queue: attempts, Limit: maxAttempts,
		Run: func(ctx context.Context, task store.Task, a attempt) error {
			return (&job{Driver: d, attempt: a, task: task}).run(ctx)
		},
		GiveUp: func(tx *store.Tx, a attempt) {
			d.apply(tx, a.Goal, goal.Ended{Attempt: a.Number, Uncertain: a.steps(tx).Uncertain()}, goal.Failed{Attempt: a.Number, Reason: goal.Unknown})
		},
	}.Serve(ctx, d.Store)
}

// job is one run of an attempt.
type job struct {
	*Driver
	attempt
	task store.Task
	// These are as they were when it began.
	s     Settings
	g     record
	agent agents.Agent

	pulse   pulse
	journal agents.Journal
	tab     *spend.Tab
	// last is the worker's final reply, which its journal does not hold.
	last llm.Reply
	// These are what it had to do without.
	substitutes []llm.Substitute
	lacking     string
	// results are its sub-goals'.
	results string
	// replacesExecutors is set if some of its team's cannot go on, and a Retry needs new ones.
	replacesExecutors bool
	// heard is set once the round's files have been examined.
	heard *heard
}

func (j *job) run(serving context.Context) (err error) {
	ctx, stop := store.While(serving, j.Store, slots.Key(j.Goal), j.wanted)
	defer stop()
	if err := j.awaitTurn(ctx); err != nil && !store.Unwanted(ctx, err) {
		return err
	}
	var cutOff bool
	if err := j.task.Update(func(tx *store.Tx) { cutOff = j.begin(tx) }); err != nil {
		return err
	}
	if (j.g.Yielded || j.g.Undoing) && j.g.Awaits(j.Number) {
		return store.Later(j.g.Deadline)
	}
	if j.tab, err = j.tabOf(serving, &j.g); err != nil {
		return err
	}
	defer func() { j.tab.Close() }()
	var result goal.Event = goal.Failed{Attempt: j.Number, Reason: goal.Restart, DeadEnd: j.journal.HandedOff()}
	if j.g.Awaits(j.Number) && !cutOff {
		result, err = j.outcome(ctx)
	}
	if err == nil { // nobody may still be at work when the attempt is said to have ended
		err = j.Waves.Quiesce(serving, j.task, waves.OfGoal(j.Goal))
	}
	if err != nil {
		return errors.Join(err, j.task.Update(func(tx *store.Tx) { j.suspend(tx, errors.Is(err, folders.ErrUnserved)) }))
	}
	return j.task.Finish(func(tx *store.Tx) {
		change(tx, j.Goal, func(r *record) {
			if j.settle(tx, r); len(j.journal) > 0 {
				j.Office.Close(tx, journalOf(j.Goal, j.Round))
			}
			j.feed(tx, r, goal.Ended{Attempt: j.Number, Uncertain: j.reckon(tx, r) || j.journal.Uncertain()})
			if j.heard != nil {
				j.auditHearing(tx, r)
			}
			if r.Awaits(j.Number) {
				j.takeStock(tx, r, result)
			}
			j.feed(tx, r, result)
		})
		if cutOff && j.g.Parent != "" { // no other sub-goal may begin unasked
			parent, _ := records.Get(tx, j.g.Parent)
			j.interrupted(tx, parent.ID, parent.Attempt)
		}
	})
}

// suspend leaves an attempt that will be run again, perhaps on another node.
func (j *job) suspend(tx *store.Tx, stranded bool) {
	change(tx, j.Goal, func(r *record) { j.settle(tx, r) })
	switch s, _ := slots.Get(tx, j.Goal); {
	case s.Process != j.process:
	case stranded && j.wanted(tx): // or a few such goals would hold up every other agent's
		yieldSlot(tx, j.Goal)
	case !j.task.CutOff():
		slots.Put(tx, j.Goal, slot{})
	}
}

// settle keeps what any run of an attempt leaves, whether or not it has a result.
func (j *job) settle(tx *store.Tx, r *record) {
	r.charge(tx, j.tab)
	r.lookedUp(j.last)
	j.warn(tx, r)
}

// awaitTurn waits out the breaker's cooldown, and a time in which goals are turned off.
func (j *job) awaitTurn(ctx context.Context) error {
	if !time.Now().Before(j.NotBefore) && j.settings().Enabled {
		return nil
	}
	var wanted bool
	if err := store.View(ctx, j.Store, func(tx *store.Tx) { wanted = j.wanted(tx) }); err != nil || !wanted {
		return err
	}
	return cmp.Or(backoff.Sleep(ctx, time.Until(j.NotBefore)), j.awaitEnabled(ctx))
}

// begin marks the attempt as this process's. Another's mark on it means that it was
// cut off: a node that leaves it to others takes its mark back.
func (j *job) begin(tx *store.Tx) (cutOff bool) {
	j.g, _ = records.Get(tx, j.Goal)
	if j.s, j.journal = j.settings().Settings, j.steps(tx); !j.g.Awaits(j.Number) || j.g.Undoing {
		return false
	}
	if j.g.Yielded {
		if j.g.Ticket == "" { // ahead of the goals that came after it
			change(tx, j.Goal, func(r *record) { joinQueue(tx, r, r.Created) })
		}
		return false
	}
	if s, _ := slots.Get(tx, j.Goal); s.Process != "" && s.Process != j.process && !j.s.ResumeOnRestart {
		return true
	}
	if slots.Put(tx, j.Goal, slot{Process: j.process}); j.g.Parked {
		j.setParked(tx, false)
	}
	return false
}

// outcome does the attempt. After an error the job runs again.
func (j *job) outcome(ctx context.Context) (goal.Event, error) {
	defer j.watch()()
	var result goal.Event
	err := j.settleAgent(ctx)
	if err == nil {
		err = j.Waves.Clock.Work(ctx, j.g.Agent, func(ctx context.Context) (err error) {
			result, err = j.do(ctx)
			return err
		})
	}
	switch {
	case err == nil:
		return result, nil
	case errors.Is(err, errStalled):
		return goal.Hung{Attempt: j.Number}, nil
	case !i18n.Explained(err) && !store.Unwanted(ctx, err):
		return nil, err // our own failure, or a shutdown
	}
	if exhausted, capped := errors.AsType[*spend.Exhausted](err); capped {
		return goal.Failed{Attempt: j.Number, Reason: goal.BudgetExhausted, Detail: capDetails[exhausted.Span], Cause: exhausted.Explain(j.Language)}, nil
	}
	deadEnd := j.g.State == goal.Working && (llm.IsRefusal(err) || j.journal.HandedOff())
	return goal.Failed{Attempt: j.Number, Reason: goal.Infra, Cause: j.Language.Explain(err), DeadEnd: deadEnd}, nil
}

// settleAgent has the goal's agent chosen, if that is still to do.
func (j *job) settleAgent(ctx context.Context) error {
	if j.g.Candidates == nil {
		return nil
	}
	if err := j.choose(ctx); err != nil {
		return err
	}
	tab, err := j.tabOf(ctx, &j.g) // which is for that agent's day
	if err == nil {
		j.tab.Close()
		j.tab = tab
	}
	return err
}

func (j *job) do(ctx context.Context) (goal.Event, error) {
	if err := j.Waves.Folders.Need(ctx, j.task, j.g.Agent, j.g.Home); err != nil {
		return nil, err
	}
	agent, err := j.Agents.Find(j.g.Agent)
	if err != nil {
		return nil, err
	}
	j.agent = *agent
	j.agent.Model = j.watched(agent.Model)
	switch j.g.State {
	case goal.Planning:
		return j.plan(ctx)
	case goal.Working:
		return j.work(ctx)
	default:
		return j.judge(ctx)
	}
}

// takeStock keeps what the attempt found out besides its result, which comes next.
func (j *job) takeStock(tx *store.Tx, r *record, result goal.Event) {
	if j.heard != nil {
		r.Shipping.hold(r.Best.Round, j.heard.bundle)
	}
	switch e := result.(type) {
	case goal.Judged:
		j.observe(tx, r, observation(r.Work, e.Verdict, j.heard.calls))
	case goal.Failed:
		// It goes on only if a person says so.
		if e.Detail == goal.GoalCap && r.Parent == "" {
			r.Earlier, r.Renewals = r.Used, r.Renewals+1
		} else if e.Detail == goal.SpawnCap {
			r.Team.Spawns = 0
		}
		if j.replacesExecutors {
			r.Team.Tries++
		}
	case goal.Submitted:
		if e.Work.Obstacle != "" {
			j.observe(tx, r, unjudged)
		}
	}
}
