package goals

import (
	"time"

	"goalpost/channels"
	"goalpost/dispatch/access"
	"goalpost/dispatch/approvals"
	"goalpost/dispatch/audit"
	"goalpost/dispatch/outbox"
	"goalpost/goal"
	"goalpost/internal/i18n"
	"goalpost/internal/text"
	"goalpost/store"
)

// UndoKind marks the approvals that [Driver.ResolveUndo] takes.
const UndoKind approvals.Kind = "undo"

const (
	confirm, decline approvals.Choice = "undo", "keep"
	undoPatience                      = time.Hour
	// shownOnCard keeps a list within one message.
	shownOnCard = 6
)

func atRest(g goal.Goal) bool {
	return (g.State.Final() || g.State == goal.NeedsHuman) && g.Ended == g.Attempt
}

// Undo is "/goal undo [id]". It returns what to answer at once, which may be nothing.
func (d *Driver) Undo(tx *store.Tx, where channels.Address, actor access.Actor, id goal.ID) channels.Markdown {
	switch r, refusal := d.recall(tx, where, actor, id); {
	case refusal != "":
		return refusal
	case !actor.MayDecideFor(r.Creator.Account()):
		return d.say(i18n.UndoNotYours, r.ID)
	case r.Parent != "":
		return d.say(i18n.GoalIsPart, r.ID, r.Parent)
	case !atRest(r.Goal):
		return d.say(i18n.UndoRunning, r.ID)
	default:
		chores.Add(tx, store.Lane(r.ID), chore{Kind: proposing, Goal: r.ID, Where: where, Attempt: r.Attempt})
		return ""
	}
}

// ResolveUndo carries out the decision on a request of UndoKind.
func (*Driver) ResolveUndo(tx *store.Tx, r approvals.Request) {
	if r.Decision.Choice == confirm {
		chores.Add(tx, store.Lane(r.Subject), chore{Kind: undoing, Goal: goal.ID(r.Subject), Where: r.Cards[0], Attempt: goal.Attempt(r.Serial), By: r.Decision.By.Name})
	}
}

// movedOn reports whether the goal has gone on since the undo was asked for. One that is held has not.
func (v review) movedOn() bool {
	return !v.g.Undoing && (v.g.Attempt != v.Attempt || !atRest(v.g.Goal))
}

// holdGoal makes a Retry wait for the undo, which would otherwise take back the new round's files.
func (v *review) holdGoal(tx *store.Tx) {
	if v.g, _ = records.Get(tx, v.Goal); v.g.ID != "" && !v.movedOn() {
		v.g = change(tx, v.Goal, func(r *record) { r.Undoing = true })
	}
}

func releaseGoal(tx *store.Tx, id goal.ID) {
	if r, _ := records.Peek(tx, id); r.Undoing {
		change(tx, id, func(r *record) { r.Undoing = false })
		store.Wake(tx, store.QueueName(attempts), store.Lane(id))
	}
}

// undo proposes or restores. Each file is looked at anew, so after a crash it goes
// on with those that are left.
func (v review) undo() func(*store.Tx) {
	var restored, refused []string
	for _, u := range v.Keeper.Undo(v.folder, v.history, v.Kind == undoing) {
		switch path := text.Clip(u.Path, 60); {
		case u.Refusal != nil:
			refused = append(refused, path+": "+text.Clip(v.Language.Explain(u.Refusal), 120))
		case u.Before.SHA256 == "":
			restored = append(restored, v.Language.Text(i18n.UndoRemoves, path))
		default:
			restored = append(restored, path)
		}
	}
	lists := func(heading i18n.Phrase, limit int) channels.Markdown {
		return channels.Paragraphs(v.bullets(v.say(heading, v.Goal), restored, limit), v.bullets(v.say(i18n.UndoRefused), refused, limit), v.untracked(limit))
	}
	report := lists(i18n.UndoDone, maxListed)
	switch {
	case len(restored) == 0:
		report = channels.Paragraphs(v.say(i18n.UndoNothing, v.Goal), report)
		// If a confirmed undo finds every file put back, a run that was cut off may have done that.
		if v.Kind == proposing || len(refused) > 0 {
			return v.answer(report)
		}
	case v.Kind == proposing:
		return func(tx *store.Tx) {
			v.Desk.Open(tx, approvals.Request{
				Kind: UndoKind, Subject: string(v.Goal), Serial: int(v.Attempt), For: v.g.Creator.Account(), Expires: tx.Now().Add(undoPatience),
				Options: []approvals.Option{{Choice: confirm, Label: v.Language.Text(i18n.ButtonUndo)}, {Choice: decline, Label: v.Language.Text(i18n.ButtonKeep)}},
				Text:    lists(i18n.UndoQuestion, shownOnCard), Cards: []channels.Address{v.Where},
			})
		}
	}
	return func(tx *store.Tx) {
		change(tx, v.Goal, func(r *record) {
			r.Shipping.Latest, r.UndoneBy = bundle{}, v.By
			r.Graph.Undone, r.Graph.Lines = r.Graph.Parts != nil, ""
			v.log(tx, r, audit.Undone, i18n.LogUndone, v.By, len(restored), len(refused))
		})
		outbox.Say(tx, v.Where, report)
	}
}
