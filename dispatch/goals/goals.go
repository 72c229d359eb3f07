// Package goals drives the state machine of package goal.
//
// An event is applied inside the transaction of whatever gave rise to it, so the
// new state, the next job and the messages about them are one commit. Only the
// model calls run as jobs, in one lane for each goal, and no command or button
// ever waits in that lane.
package goals

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/dispatch/approvals"
	"goalpost/dispatch/outbox"
	"goalpost/dispatch/turns"
	"goalpost/goal"
	"goalpost/internal/i18n"
	"goalpost/internal/text"
	"goalpost/judge"
	"goalpost/store"
)

// MaxUnfinished bounds the unfinished goals of one conversation.
const MaxUnfinished = 1000

// Settings are the operator's.
type Settings struct {
	// Enabled lets goals run. Without it they are stored and wait.
	Enabled                bool
	RoundCap, SimpleRounds int
	WallClock              time.Duration
	MaxConcurrent          int
	// ResumeOnRestart goes on with a round that a restart cut off, without asking.
	ResumeOnRestart bool
}

// Driver creates goals, applies events to them and runs their rounds.
type Driver struct {
	Store    store.Store
	Settings Settings
	Agent    *agents.Agent
	Judge    judge.Judge
	Desk     approvals.Desk
	Language i18n.Language
	Log      zerolog.Logger
}

// record is a goal, and where it lives.
type record struct {
	goal.Goal
	Origin  channels.Address `json:"origin"`
	Creator channels.Account `json:"creator"`
	Created time.Time        `json:"created"`
	// Ticket is the goal's place in the waiting list while it is queued.
	Ticket string `json:"ticket,omitempty"`
	// Question and its buttons are the latest that a person was asked.
	Question        approvals.ID        `json:"question,omitempty"`
	QuestionButtons [][]channels.Button `json:"question_buttons,omitempty"`
}

const (
	records store.Table[goal.ID, record] = "goal"
	// unfinished lists each conversation's goals, oldest first, until they end.
	unfinished store.Table[string, goal.ID] = "goal-unfinished"
	alarms     store.Queue[goal.ID]         = "goal-alarm"
)

func unfinishedIn(where channels.Address) store.Query {
	return store.Query{Prefix: string(where.Conversation()) + "/"}
}

func (r *record) unfinishedKey() string {
	return unfinishedIn(r.Origin).Prefix + store.Ordinal(r.Created.UnixNano()) + string(r.ID)
}

// Serve runs goals until ctx ends.
func (d *Driver) Serve(ctx context.Context) {
	var workers sync.WaitGroup
	defer workers.Wait()
	if d.Settings.Enabled {
		workers.Go(func() { d.serveAdmission(ctx) })
		workers.Go(func() { d.serveRounds(ctx) })
	}
	store.Worker[goal.ID]{Queue: alarms, Limit: 64, Run: store.Step(func(tx *store.Tx, id goal.ID) {
		d.apply(tx, id, goal.AlarmRang{})
	})}.Serve(ctx, d.Store)
}

// Create starts a goal, whose board confirms it. It returns anything else that
// the creator should be told.
func (d *Driver) Create(tx *store.Tx, where channels.Address, creator channels.Person, contract goal.Contract) channels.Markdown {
	if unfinished.Count(tx, unfinishedIn(where)) >= MaxUnfinished {
		return d.say(i18n.GoalTooMany, MaxUnfinished)
	}
	limits := goal.Limits{Rounds: d.Settings.RoundCap, WallClock: d.Settings.WallClock}
	if contract.Simple() {
		limits.Rounds = min(limits.Rounds, d.Settings.SimpleRounds)
	}
	created, effects := goal.New(freeID(tx), contract, limits, tx.Now())
	r := record{Goal: created, Origin: where, Creator: creator.Account(), Created: tx.Now()}
	unfinished.Put(tx, r.unfinishedKey(), r.ID)
	d.perform(tx, &r, effects)
	records.Put(tx, r.ID, r)

	var notes []channels.Markdown
	if !d.Settings.Enabled {
		notes = append(notes, d.say(i18n.GoalDispatchOff, r.ID))
	}
	if contract.Implicit() {
		notes = append(notes, d.say(i18n.GoalNoCriteria, r.ID))
	}
	if contract.Folded() {
		notes = append(notes, d.say(i18n.GoalCriteriaFolded, goal.MaxCriteria))
	}
	return channels.Paragraphs(notes...)
}

// freeID returns an id such as "g7k2m9". The digit keeps it from being a word.
func freeID(tx *store.Tx) goal.ID {
	for {
		id := goal.ID(fmt.Sprintf("g%d%s", rand.N(10), text.Random(4)))
		if _, taken := records.Get(tx, id); !taken {
			return id
		}
	}
}

// apply feeds events to a goal and returns it as it then stands.
func (d *Driver) apply(tx *store.Tx, id goal.ID, events ...goal.Event) record {
	r, found := records.Get(tx, id)
	if !found {
		tx.Fail(fmt.Errorf("goal %s has no record", id))
		return r
	}
	for _, event := range events {
		var effects []goal.Effect
		r.Goal, effects = r.Apply(tx.Now(), event)
		d.perform(tx, &r, effects)
	}
	records.Put(tx, r.ID, r)
	return r
}

// perform adds the effects to the transaction in which the caller saves r.
func (d *Driver) perform(tx *store.Tx, r *record, effects []goal.Effect) {
	lane := store.Lane(r.ID)
	for _, effect := range effects {
		switch e := effect.(type) {
		case goal.JoinQueue:
			joinQueue(tx, r)
		case goal.LeaveQueue:
			leaveQueue(tx, r)
		case goal.ReleaseSlot:
			releaseSlot(tx, r.ID)
		case goal.RunWorker:
			startAttempt(tx, attempt{r.ID, e.Attempt})
		case goal.RunJudge:
			startAttempt(tx, attempt{r.ID, e.Attempt})
		case goal.SetAlarm:
			alarms.AddAt(tx, lane, e.At, r.ID)
		case goal.ClearAlarm:
			alarms.Cancel(tx, lane, e.At)
		case goal.Ask:
			d.ask(tx, r, e)
		case goal.Withdraw:
			d.Desk.Withdraw(tx, r.Question, d.say(i18n.CardWithdrawn, r.EndedBy))
		case goal.Announce:
			unfinished.Delete(tx, r.unfinishedKey())
			result := d.result(r.Goal)
			outbox.Say(tx, r.Origin, result)
			turns.Remember(tx, r.Origin, "/goal "+r.Contract.Objective+" ||\n"+r.Contract.Checklist(), string(result))
		case goal.Redraw:
			outbox.Show(tx, outbox.Handle("board:"+r.ID), r.Origin, d.board(r, text.Clip))
			g := r.Goal
			tx.OnCommit(func() {
				d.Log.Info().Str("goal", string(g.ID)).Str("state", string(g.State)).Int("round", g.Round).Msg("goal changed")
			})
		}
	}
}

func (d *Driver) say(phrase i18n.Phrase, args ...any) channels.Markdown {
	return channels.Say(d.Language, phrase, args...)
}
