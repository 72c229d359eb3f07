package goals

import (
	"cmp"
	"slices"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/dispatch/room"
	"goalpost/dispatch/turns"
	"goalpost/dispatch/waves"
	"goalpost/goal"
	"goalpost/internal/llm"
	"goalpost/store"
)

// This file is what a goal's waves have in common, whether of delegates, team members
// or sub-goals.

// caller parks the round with its slot, since the goal is still at work.
func (j *job) caller() waves.Caller {
	g := &j.g
	return waves.Caller{
		Journal: journalOf(j.Goal, j.Round), Agent: g.Agent, Queue: store.QueueName(attempts), Lane: store.Lane(j.Goal),
		Cause: waves.Cause{
			Where: g.Home, For: g.Creator, Goal: j.Goal, Attempt: j.Number, Budget: g.budget(), Unattended: g.Unattended,
			Scope: turns.Scope(g.Origin), Room: room.ID(waves.OfGoal(cmp.Or(g.Parent, g.ID))),
		},
		Task: j.task, Wanted: j.wanted,
		Parked: func(tx *store.Tx) { slots.Put(tx, j.Goal, slot{}) },
	}
}

// edit commits a change to the goal, if its attempt is still wanted.
func (j *job) edit(do func(*store.Tx, *record)) error {
	return j.caller().Update(func(tx *store.Tx) {
		j.g = change(tx, j.Goal, func(r *record) {
			r.charge(tx, j.tab)
			do(tx, r)
		})
	})
}

// interrupted pauses a goal whose task a restart cut off, unless rounds go on by themselves.
func (d *Driver) interrupted(tx *store.Tx, id goal.ID, a goal.Attempt) {
	if !d.settings().ResumeOnRestart {
		d.apply(tx, id, goal.Failed{Attempt: a, Reason: goal.Restart})
	}
}

// asking frees the slot of a goal that is parked behind a task which waits for an owner, or a
// few unanswered cards would hold up every goal.
func asking(tx *store.Tx, id goal.ID, a goal.Attempt) {
	if s, held := slots.Get(tx, id); held && s.Process == "" && (attempt{Goal: id, Number: a}).wanted(tx) {
		yieldSlot(tx, id)
	}
}

// Show puts on a goal's board who is working for it.
func (d *Driver) Show(tx *store.Tx, id goal.ID, lines channels.Markdown) {
	d.display(tx, id, lines, func(r *record) *channels.Markdown { return &r.Helpers })
}

func (d *Driver) display(tx *store.Tx, id goal.ID, lines channels.Markdown, place func(*record) *channels.Markdown) {
	if r, _ := records.Peek(tx, id); *place(&r) != lines && r.Parent == "" {
		change(tx, id, func(r *record) {
			*place(r) = lines
			r.recount(tx)
			d.redraw(tx, r)
		})
	}
}

// callsOf returns the tool calls of each round so far, with those of all who worked for it.
func callsOf(tx *store.Tx, r *record) (rounds [][]agents.Call) {
	for round := 1; round <= r.Round; round++ {
		rounds = append(rounds, slices.Concat(helpersCalls(tx, r, round), journalOf(r.ID, round).Load(tx).Calls()))
	}
	return rounds
}

func helpersCalls(tx *store.Tx, r *record, round int) (calls []agents.Call) {
	for _, t := range waves.Descendants(tx, journalOf(r.ID, round)) {
		if id := r.subGoalOf(t); id != "" {
			sub, _ := records.Peek(tx, id)
			calls = append(calls, slices.Concat(callsOf(tx, &sub)...)...)
		}
		for _, call := range t.ID.Load(tx).Calls() {
			if t.Agent != r.Agent { // whose files are in another folder
				call.Name, call.Paths = string(t.Agent)+":"+call.Name, nil
			}
			calls = append(calls, call)
		}
	}
	return calls
}

// reckon notes what the round's helpers have done and looked up, and reports whether any began a change
// whose outcome nobody knows.
func (j *job) reckon(tx *store.Tx, r *record) (uncertain bool) {
	if j.Round == 0 {
		return false
	}
	for _, t := range waves.Descendants(tx, journalOf(r.ID, j.Round)) {
		found := t.LookedUp(tx)
		if id := r.subGoalOf(t); id != "" {
			sub, _ := records.Peek(tx, id)
			found = sub.Lookups.Grounding
		}
		r.lookedUp(llm.Reply{Grounding: found})
	}
	for _, call := range helpersCalls(tx, r, j.Round) {
		r.Touched, uncertain = r.Touched || call.Before != nil, uncertain || call.Status == agents.Unknown
	}
	return uncertain
}
