package goals

import (
	"cmp"
	"strings"

	"goalpost/channels"
	"goalpost/dispatch/access"
	"goalpost/goal"
	"goalpost/internal/i18n"
	"goalpost/internal/text"
	"goalpost/store"
)

const (
	stopButton = "stop:"
	// maxListed bounds a list of goals in chat.
	maxListed = 30
)

// ParseStopButton returns the goal whose Stop button this is, if it is one.
func ParseStopButton(button channels.ButtonID) (goal.ID, bool) {
	id, ok := strings.CutPrefix(string(button), stopButton)
	return goal.ID(id), ok
}

// Stop cancels a goal, and returns a plain-text notice for the actor. If it did
// cancel it, the goal's own conversation is told as well.
func (d *Driver) Stop(tx *store.Tx, id goal.ID, actor access.Actor) (notice string, stopped bool) {
	switch r, found := records.Get(tx, id); {
	case !found || !actor.MayDecideFor(r.Creator.Account()):
		return d.Language.Text(i18n.GoalNotYours, id), false
	case r.Parent != "":
		return d.Language.Text(i18n.GoalIsPart, id, r.Parent), false
	case r.State.Final():
		return d.Language.Text(i18n.GoalAlreadyEnded, id), false
	}
	if d.apply(tx, id, goal.Stopped{By: actor.Name}).Halt() == goal.HaltPending {
		return d.Language.Text(i18n.GoalStopping, id), true
	}
	return d.Language.Text(i18n.GoalStopped, id), true
}

// StopOne is "/goal stop [id]". It returns what to answer, which may be nothing.
func (d *Driver) StopOne(tx *store.Tx, where channels.Address, actor access.Actor, id goal.ID) channels.Markdown {
	r, refusal := d.pick(tx, where, actor, id, "stop")
	if refusal != "" {
		return refusal
	}
	notice, stopped := d.Stop(tx, r.ID, actor)
	if stopped && r.Home.Conversation() == where.Conversation() {
		return ""
	}
	return channels.Escape(notice)
}

// StopAll stops a conversation's goals, with or without those that wait for a
// person. It returns how many there were, and which the actor may not stop.
func (d *Driver) StopAll(tx *store.Tx, where channels.Address, actor access.Actor, paused bool) (found int, refusals channels.Markdown) {
	var refused []channels.Markdown
	for _, id := range unfinished.Scan(tx, unfinishedIn(where)) {
		if r, _ := records.Peek(tx, id); !paused && r.State == goal.NeedsHuman {
			continue
		}
		found++
		if notice, stopped := d.Stop(tx, id, actor); !stopped {
			refused = append(refused, channels.Escape(notice))
		}
	}
	return found, channels.Lines(refused...)
}

// Unfinished reports whether a conversation has a goal that has not ended.
func Unfinished(tx *store.Tx, where channels.Address) bool {
	return unfinished.Count(tx, unfinishedIn(where)) > 0
}

// Status is "/goal status [id]".
func (d *Driver) Status(tx *store.Tx, where channels.Address, actor access.Actor, id goal.ID) channels.Message {
	if id == "" {
		ids := unfinished.Scan(tx, unfinishedIn(where))
		if len(ids) != 1 || d.boardsAreLive(where) {
			return channels.Message{Text: d.list(tx, ids)}
		}
		id = ids[0]
	}
	r, refusal := d.find(tx, where, actor, id)
	if refusal != "" {
		return channels.Message{Text: refusal}
	}
	status := d.board(&r, whole)
	if r.Parent != "" {
		status.Buttons, status.Tag, status.Text = nil, tagOf(r.Parent, 0), channels.Paragraphs(status.Text, d.say(i18n.GoalIsPart, r.ID, r.Parent))
	} else if r.State == goal.NeedsHuman {
		status.Buttons, status.Tag = r.QuestionButtons, tagOf(r.ID, r.LastPause) // the card may be far up the chat
	}
	switch {
	case r.PassedJudge():
		status.Text = channels.Paragraphs(status.Text, d.result(&r))
	case r.State == goal.NeedsHuman && r.grantsPending(): // or its Approve would lend the tools unseen
		status.Text = channels.Paragraphs(status.Text, d.instructions(&r), d.grantsAsked(&r))
	case r.Pause.Detail == goal.PlanReview:
		status.Text = channels.Paragraphs(status.Text, d.planText(r.Goal))
	default:
		status.Text = channels.Paragraphs(status.Text, d.unaccepted(channels.Markdown(r.Work.Submission)))
	}
	return status
}

// find returns a goal of this conversation. In a private chat, or beside its card, it also
// returns any that the actor may decide; in another group that would show it to others.
func (d *Driver) find(tx *store.Tx, where channels.Address, actor access.Actor, id goal.ID) (_ record, refusal channels.Markdown) {
	r, found := records.Peek(tx, id)
	mirror, copied := d.mirror(tx, &r)
	hasCard := copied && mirror.Same(where) && r.State == goal.NeedsHuman
	if found && (r.belongsTo(where) || (!where.Group || hasCard) && actor.MayDecideFor(r.Creator.Account())) {
		return r, ""
	}
	return record{}, d.say(i18n.GoalNotFound, id)
}

// pick is find for a command that, given no id, means the only unfinished goal.
func (d *Driver) pick(tx *store.Tx, where channels.Address, actor access.Actor, id goal.ID, verb channels.Markdown) (_ record, refusal channels.Markdown) {
	if id != "" {
		return d.find(tx, where, actor, id)
	}
	switch ids := unfinished.Scan(tx, unfinishedIn(where)); len(ids) {
	case 0:
		return record{}, d.say(i18n.GoalsNone)
	case 1:
		return d.find(tx, where, actor, ids[0])
	default:
		return record{}, channels.Paragraphs(d.list(tx, ids), d.say(i18n.GoalsWhich, verb))
	}
}

// recall is find for a command that, given no id, means the thread's goal or else the newest.
func (d *Driver) recall(tx *store.Tx, where channels.Address, actor access.Actor, id goal.ID) (_ record, refusal channels.Markdown) {
	if id = cmp.Or(id, threadsGoal(where), Newest(tx, where)); id == "" {
		return record{}, d.say(i18n.GoalsNever)
	}
	return d.find(tx, where, actor, id)
}

func (d *Driver) list(tx *store.Tx, ids []goal.ID) channels.Markdown {
	if len(ids) == 0 {
		return d.say(i18n.GoalsNone)
	}
	var lines []channels.Markdown
	for _, id := range ids[:min(len(ids), maxListed)] {
		r, _ := records.Peek(tx, id)
		state, objective := states[r.State], text.Clip(text.OneLine(r.Contract.Objective), 60)
		name := d.Language.Text(state.name)
		if r.Pause.TakenBy != "" {
			name = d.Language.Text(i18n.StateTakenBy, r.Pause.TakenBy)
		}
		lines = append(lines, d.say(i18n.GoalLine, state.icon, id, name, r.Round, r.RoundCap, objective))
	}
	if more := len(ids) - maxListed; more > 0 {
		lines = append(lines, d.say(i18n.GoalsMore, more))
	}
	return channels.Lines(lines...)
}
