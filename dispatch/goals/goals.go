// Package goals drives the state machine of package goal.
//
// An event is applied inside the transaction of whatever gave rise to it, so the
// new state, the next job and the messages about them are one commit. Only model
// calls and work on files run as jobs, and no command or button ever waits behind
// a round.
package goals

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/rs/zerolog"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/dispatch/approvals"
	"goalpost/dispatch/attachments"
	"goalpost/dispatch/audit"
	"goalpost/dispatch/changes"
	"goalpost/dispatch/delegation"
	"goalpost/dispatch/goals/tasks"
	"goalpost/dispatch/outbox"
	"goalpost/dispatch/permits"
	"goalpost/dispatch/proactive"
	"goalpost/dispatch/spend"
	"goalpost/dispatch/waves"
	"goalpost/goal"
	"goalpost/internal/i18n"
	"goalpost/internal/text"
	"goalpost/store"
)

// Options are what a driver works with.
type Options struct {
	Store      store.Store
	Agents     *agents.Roster
	Porter     *attachments.Porter
	Keeper     changes.Keeper
	Channels   map[channels.Name]channels.Channel
	Desk       approvals.Desk
	Office     permits.Office
	Ledger     *spend.Ledger
	Waves      *waves.Pool
	Delegation *delegation.Office
	Proactive  *proactive.Office
	Counters   *audit.Counters
	Language   i18n.Language
	Log        zerolog.Logger
}

// Driver creates goals, applies events to them and runs their rounds.
type Driver struct {
	Options
	current atomic.Pointer[edition]
	// process tells this run of the gateway from any other.
	process string
	// paired holds each agent and judge that have been audited as a pair.
	paired sync.Map
}

// New returns a driver, which runs nothing until Serve.
func New(o Options, s Settings) *Driver {
	d := &Driver{Options: o, process: text.Random(12)}
	d.current.Store(newEdition(s))
	d.Ledger.Configure(s.Caps)
	d.Waves.Uses[graphKind], d.Waves.Uses[teamKind] = graphs{d}, crews{d}
	d.Waves.Interrupted, d.Waves.Asking = d.interrupted, asking
	return d
}

const alarms store.Queue[goal.ID] = "goal-alarm"

// Serve runs goals until ctx ends.
func (d *Driver) Serve(ctx context.Context) {
	var workers sync.WaitGroup
	defer workers.Wait()
	for _, serve := range []func(context.Context){d.serveAdmission, d.serveAttempts, d.servePreviews, d.serveChores, d.serveLessons} {
		workers.Go(func() { serve(ctx) })
	}
	store.Worker[goal.ID]{Queue: alarms, Limit: 64, Run: store.Step(func(tx *store.Tx, id goal.ID) {
		d.apply(tx, id, goal.AlarmRang{})
	})}.Serve(ctx, d.Store)
}

// change loads a goal, lets edit work on it, and saves and returns it.
func change(tx *store.Tx, id goal.ID, edit func(*record)) record {
	r, found := records.Get(tx, id)
	if !found {
		tx.Fail(fmt.Errorf("goal %s has no record", id))
		return r
	}
	edit(&r)
	r.save(tx)
	return r
}

// apply feeds events to a stored goal and returns it as it then stands.
func (d *Driver) apply(tx *store.Tx, id goal.ID, events ...goal.Event) record {
	return change(tx, id, func(r *record) { d.feed(tx, r, events...) })
}

// feed applies events to a goal that the caller saves.
func (d *Driver) feed(tx *store.Tx, r *record, events ...goal.Event) {
	for _, event := range events {
		before := r.Goal
		var effects []goal.Effect
		if r.Goal, effects = r.Apply(tx.Now(), event); len(effects) == 0 {
			continue
		}
		if r.NotesFor(0) < before.NotesFor(0) && (r.teamHasWorked(tx) || tasks.Concluded(journalOf(r.ID, r.Round).Load(tx))) {
			r.Notes = before.Notes // no model that is sure to work in the round would be shown them, so they wait on
		}
		switch event.(type) {
		case goal.Decided, goal.Noted, goal.Stopped:
			if r.Parent == "" {
				r.rouse()
			}
		}
		d.chronicle(tx, r, before, event)
		if silenced := r.Pause.TakenBy != ""; silenced != (before.Pause.TakenBy != "") {
			silence(tx, r, silenced)
		}
		d.perform(tx, r, effects)
	}
	if r.Parent != "" {
		d.report(tx, r)
	}
}

// perform adds the effects to the transaction in which the caller saves r.
func (d *Driver) perform(tx *store.Tx, r *record, effects []goal.Effect) {
	lane := store.Lane(r.ID)
	for _, effect := range effects {
		if r.Parent != "" && forPeople(effect) {
			continue
		}
		switch e := effect.(type) {
		case goal.JoinQueue:
			joinQueue(tx, r, tx.Now())
		case goal.LeaveQueue:
			leaveQueue(tx, r)
		case goal.ReleaseSlot:
			releaseSlot(tx, r.ID)
			if r.Ticket != "" {
				leaveQueue(tx, r)
			}
			r.Parked, r.Yielded = false, false
			d.Waves.Cancel(tx, waves.OfGoal(r.ID))
			store.Wake(tx, store.QueueName(attempts), lane)
			d.Office.Close(tx, journalOf(r.ID, r.Round))
		case goal.Grant:
			d.grant(tx, r)
		case goal.Run:
			d.startAttempt(tx, r, e)
		case goal.SetAlarm:
			alarms.AddAt(tx, lane, e.At, r.ID)
		case goal.ClearAlarm:
			alarms.Cancel(tx, lane, e.At)
		case goal.Ask:
			permits.Revoke(tx, r.ID)
			d.ask(tx, r)
		case goal.Withdraw:
			d.withdraw(tx, r, e.By)
		case goal.HandOver:
			d.handOver(tx, r)
		case goal.Close:
			permits.Revoke(tx, r.ID)
			d.stopSubGoals(tx, r)
			r.unlist(tx)
			r.Waiter.Wake(tx)
		case goal.StillStopping:
			outbox.Say(tx, r.Home, d.say(i18n.ResultStillStopping, r.ID))
		case goal.Announce:
			d.announce(tx, r)
		case goal.Redraw:
			d.redraw(tx, r)
		}
	}
}

// forPeople reports whether an effect is one that a sub-goal leaves to its parent.
func forPeople(effect goal.Effect) bool {
	switch effect.(type) {
	case goal.Withdraw, goal.HandOver, goal.StillStopping, goal.Announce:
		return true
	}
	return false
}

func (d *Driver) say(phrase i18n.Phrase, args ...any) channels.Markdown {
	return channels.Say(d.Language, phrase, args...)
}
