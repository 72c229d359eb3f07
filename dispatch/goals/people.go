package goals

import (
	"strings"

	"goalpost/channels"
	"goalpost/dispatch/access"
	"goalpost/dispatch/approvals"
	"goalpost/goal"
	"goalpost/internal/i18n"
	"goalpost/internal/text"
	"goalpost/store"
)

// Kind marks the approvals that [Driver.Resolve] takes.
const Kind approvals.Kind = "needs_human"

const (
	stopButton = "stop:"
	// maxListed bounds a list of goals in chat.
	maxListed = 30
)

var choiceLabels = map[goal.Choice]i18n.Phrase{
	goal.Retry: i18n.ButtonRetry, goal.MarkDone: i18n.ButtonMarkDone,
	goal.GiveUp: i18n.ButtonGiveUp, goal.TakeOver: i18n.ButtonTakeOver,
}

// ask posts a card. A goal that someone has taken over needs no second card: its
// board carries the buttons.
func (d *Driver) ask(tx *store.Tx, r *record, e goal.Ask) {
	request := approvals.Request{Kind: Kind, Subject: string(r.ID), Serial: int(e.Pause), For: r.Creator.Account(), Ping: r.ping()}
	takenOver := r.Pause.TakenBy != ""
	for _, choice := range e.Choices {
		label := choiceLabels[choice]
		if takenOver && choice == goal.Retry {
			label = i18n.ButtonHandBack
		}
		request.Options = append(request.Options, approvals.Option{Choice: approvals.Choice(choice), Label: d.Language.Text(label)})
	}
	if !takenOver {
		request.Text, request.Cards = d.card(r.Goal), []channels.Address{r.Home}
	}
	request = d.Desk.Open(tx, request)
	r.Question, r.QuestionButtons = request.ID, request.Buttons()
}

// Resolve carries out the decision on a request of this package's Kind.
func (d *Driver) Resolve(tx *store.Tx, r approvals.Request) {
	d.apply(tx, goal.ID(r.Subject), goal.Decided{
		Pause: goal.PauseID(r.Serial), Choice: goal.Choice(r.Decision.Choice), By: r.Decision.By.Name,
	})
}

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
	case r.State.Final():
		return d.Language.Text(i18n.GoalAlreadyEnded, id), false
	}
	d.apply(tx, id, goal.Stopped{By: actor.Name})
	return d.Language.Text(i18n.GoalStopping, id), true
}

// StopOne is "/goal stop [id]". It returns what to answer, which may be nothing.
func (d *Driver) StopOne(tx *store.Tx, where channels.Address, actor access.Actor, id goal.ID) channels.Markdown {
	if id == "" {
		switch ids := unfinished.Scan(tx, unfinishedIn(where)); len(ids) {
		case 0:
			return d.say(i18n.GoalsNone)
		case 1:
			id = ids[0]
		default:
			return channels.Paragraphs(d.list(tx, ids), d.say(i18n.GoalsWhich))
		}
	}
	r, found := visible(tx, where, actor, id)
	if !found {
		return d.say(i18n.GoalNotFound, id)
	}
	notice, stopped := d.Stop(tx, id, actor)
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

// Status is "/goal status [id]".
func (d *Driver) Status(tx *store.Tx, where channels.Address, actor access.Actor, id goal.ID) channels.Message {
	if id == "" {
		ids := unfinished.Scan(tx, unfinishedIn(where))
		if len(ids) != 1 || d.boardsAreLive(where) {
			return channels.Message{Text: d.list(tx, ids)}
		}
		id = ids[0]
	}
	r, found := visible(tx, where, actor, id)
	if !found {
		return channels.Message{Text: d.say(i18n.GoalNotFound, id)}
	}
	status := d.board(&r, whole)
	if r.State == goal.NeedsHuman {
		status.Buttons = r.QuestionButtons // the card may be far up the chat
	}
	if r.PassedJudge() {
		status.Text = channels.Paragraphs(status.Text, d.result(r.Goal))
	} else {
		status.Text = channels.Paragraphs(status.Text, d.unaccepted(channels.Markdown(r.Submission)))
	}
	return status
}

// visible returns a goal of this conversation. In a private chat it also returns
// any that the actor may decide; in a group that would show it to others.
func visible(tx *store.Tx, where channels.Address, actor access.Actor, id goal.ID) (record, bool) {
	r, found := records.Peek(tx, id)
	return r, found && (r.belongsTo(where) || !where.Group && actor.MayDecideFor(r.Creator.Account()))
}

func (d *Driver) list(tx *store.Tx, ids []goal.ID) channels.Markdown {
	if len(ids) == 0 {
		return d.say(i18n.GoalsNone)
	}
	var lines []channels.Markdown
	for _, id := range ids[:min(len(ids), maxListed)] {
		r, _ := records.Peek(tx, id)
		state, objective := states[r.State], text.Clip(text.OneLine(r.Contract.Objective), 60)
		lines = append(lines, d.say(i18n.GoalLine, state.icon, id, d.Language.Text(state.name), r.Round, r.RoundCap, objective))
	}
	if more := len(ids) - maxListed; more > 0 {
		lines = append(lines, d.say(i18n.GoalsMore, more))
	}
	return channels.Lines(lines...)
}
