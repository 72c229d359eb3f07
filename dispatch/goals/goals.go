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
	"slices"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/dispatch/approvals"
	"goalpost/dispatch/attachments"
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
	Agents   agents.Roster
	Porter   *attachments.Porter
	Channels map[channels.Name]channels.Channel
	Judge    judge.Judge
	Desk     approvals.Desk
	Language i18n.Language
	Log      zerolog.Logger
}

// record is a goal, and where it lives.
type record struct {
	goal.Goal
	Agent agents.ID `json:"agent"`
	// Context tells models what came with the goal: a quoted message, or Files.
	Context string             `json:"context,omitempty"`
	Files   []attachments.File `json:"files,omitempty"`
	// Origin is where the goal was set, and has its board. Everything else goes to
	// Home, which is the board's thread or else the same place.
	Origin  channels.Address `json:"origin"`
	Home    channels.Address `json:"home"`
	Creator channels.Person  `json:"creator"`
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

func (r *record) unfinishedKey(place channels.Address) string {
	return unfinishedIn(place).Prefix + store.Ordinal(r.Created.UnixNano()) + string(r.ID)
}

// places returns the conversations that the goal belongs to.
func (r *record) places() []channels.Address {
	return slices.Compact([]channels.Address{r.Origin, r.Home})
}

func (r *record) belongsTo(where channels.Address) bool {
	return r.Origin.Conversation() == where.Conversation() || r.Home.Conversation() == where.Conversation()
}

func (r *record) handle() outbox.Handle { return outbox.Handle("board:" + r.ID) }

// ping names the creator if the goal has a thread, which they may not follow.
func (r *record) ping() channels.UserID {
	if r.Home == r.Origin || !r.Home.Group {
		return ""
	}
	return r.Creator.ID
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
			d.announce(tx, r)
		case goal.Redraw:
			if r.Pause.TakenBy != "" {
				outbox.Raise(tx, r.handle(), r.Origin, d.board(r, text.Clip)) // it has the only buttons
			} else {
				outbox.Show(tx, r.handle(), r.Origin, d.board(r, text.Clip))
			}
			g := r.Goal
			tx.OnCommit(func() {
				d.Log.Info().Str("goal", string(g.ID)).Str("state", string(g.State)).Int("round", g.Round).Msg("goal changed")
			})
		}
	}
}

func (d *Driver) announce(tx *store.Tx, r *record) {
	result := d.result(r.Goal)
	outbox.Post(tx, r.Home, channels.Message{Text: result, Ping: r.ping()})
	asked := turns.Request{From: r.Creator, Text: "/goal " + r.Contract.Objective + " ||\n" + r.Contract.Checklist()}
	for _, place := range r.places() {
		unfinished.Delete(tx, r.unfinishedKey(place))
		turns.Remember(tx, place, asked, string(result))
	}
}

func (d *Driver) say(phrase i18n.Phrase, args ...any) channels.Markdown {
	return channels.Say(d.Language, phrase, args...)
}
