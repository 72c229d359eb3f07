package goals

import (
	"slices"

	"goalpost/channels"
	"goalpost/dispatch/audit"
	"goalpost/dispatch/outbox"
	"goalpost/dispatch/proactive"
	"goalpost/goal"
	"goalpost/internal/i18n"
	"goalpost/internal/text"
	"goalpost/store"
)

// This file is where a goal's board and cards go.

// Owner marks what a goal posts.
const Owner channels.OwnerKind = "goal"

// place puts up a goal's board. Where it can, the goal goes on in a thread under that.
func (d *Driver) place(tx *store.Tx, r *record, at channels.Address, remarks ...channels.Message) {
	at.Via.For = channels.Owner{Kind: Owner, ID: string(r.ID)}
	r.Board, r.Home = at, at
	outbox.Show(tx, r.handle(), at, d.board(r, text.Abridge), remarks...)
	if threader, ok := d.Channels[at.Channel].(channels.Threader); ok && threader.CanThread(at) {
		outbox.OpenThread(tx, r.handle(), at, string(r.ID)+" · "+text.Clip(text.OneLine(r.Contract.Objective), maxTitle))
		r.Home = at.In(outbox.ThreadOf(r.handle()))
	}
	if !r.State.Final() {
		for _, place := range r.places() {
			unfinished.Put(tx, r.unfinishedKey(place), r.ID)
		}
	}
	newest.Put(tx, at.Conversation(), r.ID)
	newest.Put(tx, r.Origin.Conversation(), r.ID)
}

func (r *record) unlist(tx *store.Tx) {
	for _, place := range r.places() {
		unfinished.Delete(tx, r.unfinishedKey(place))
	}
}

// Lost moves a goal whose chat is gone to its agent's proactive channel, or else to the
// feed. It returns where the goal posts now, and the schedule that set it, if one did.
func (d *Driver) Lost(tx *store.Tx, id goal.ID, gone channels.Address, cause string) (home channels.Address, setBy channels.Owner) {
	moved := change(tx, id, func(r *record) {
		if !gone.Same(r.Board) && !gone.Same(r.Home) { // it has moved already
			return
		}
		at := d.Proactive.Channel(tx, r.Agent)
		// A private goal is shown to others only if a person set it and it may need one.
		if r.Moves > 0 || at.Same(r.Board) || r.State == goal.Cancelled || !r.Origin.Group && (r.State == goal.Done || r.SetBy.ID != "") {
			at = proactive.Feed(r.Agent)
		}
		r.unlist(tx)
		if r.Pause.TakenBy != "" {
			silence(tx, r, false)
		}
		r.Moves++
		d.place(tx, r, at, channels.Message{Text: d.say(i18n.GoalNotice, r.ID, d.log(tx, r, audit.Moved, i18n.GoalMoved, cause)), Quiet: true})
		if r.State == goal.NeedsHuman {
			d.Desk.Withdraw(tx, r.Question, d.say(i18n.CardExpired))
			d.ask(tx, r)
		}
	})
	return moved.Home, moved.SetBy
}

// audience returns where a goal's card goes besides its home.
func (d *Driver) audience(tx *store.Tx, r *record) (more []channels.Address) {
	if r.grantsPending() || r.Home.Channel == outbox.Feed { // where nobody can decide
		more = d.ownersElsewhere(tx, r)
	}
	if at, copied := d.mirror(tx, r); copied && !slices.ContainsFunc(more, at.Same) {
		more = append(more, at)
	}
	return more
}

// mirror returns where a goal's cards are copied. What was set in a private chat stays there.
func (d *Driver) mirror(tx *store.Tx, r *record) (_ channels.Address, copied bool) {
	at := d.Proactive.Channel(tx, r.Agent)
	return at, r.Origin.Group && at.Channel != outbox.Feed && !r.belongsTo(at)
}

// rouse ends a goal's quiet hours: somebody is attending to it, or must before they end.
func (r *record) rouse() { r.Board, r.Home = r.Board.Urgently(), r.Home.Urgently() }
