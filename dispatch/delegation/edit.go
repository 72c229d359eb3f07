package delegation

import (
	"slices"
	"strconv"
	"strings"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/dispatch/access"
	"goalpost/dispatch/command"
	"goalpost/dispatch/quotes"
	"goalpost/dispatch/waves"
	"goalpost/internal/i18n"
	"goalpost/internal/text"
	"goalpost/store"
)

// Claim reports whether a message that is no command edits a plan, or tries to, and
// returns what to answer. It does if it replies to the card, or is nothing but edits
// while a plan waits in its conversation.
func (o *Office) Claim(tx *store.Tx, where channels.Address, actor access.Actor, quote *channels.Quote, message string) (answer channels.Markdown, claimed bool) {
	tagged, replies := strings.CutPrefix(string(quotes.TagOf(tx, where, quote)), tagPrefix)
	if !replies && tagged != "" && !quote.Root { // it is for another card
		return "", false
	}
	version, written, _ := strings.Cut(tagged, " ")
	id := waves.ID(written)
	if !replies {
		if id, _ = proposals.Peek(tx, where.Conversation()); id == "" {
			return "", false
		}
	}
	w, _ := waves.Find(tx, id)
	if !w.Proposed || w.Cancelled {
		return "", false
	}
	f, _ := files.Get(tx, id)
	edits, mayDecide := command.ParseEdits(message), actor.MayDecideFor(w.Cause.For.Account())
	nobody := func(e command.Edit) bool { return e.Agent != "" && o.Agents.Get(agents.ID(e.Agent)) == nil }
	switch {
	case !replies && (edits == nil || !mayDecide || slices.ContainsFunc(edits, nobody)):
		return "", false
	case !mayDecide:
		return o.say(i18n.NoticeNotAllowed), true
	case replies && version != strconv.Itoa(f.Version): // whose numbers may mean other tasks now
		return o.say(i18n.PlanSuperseded), true
	case edits == nil:
		return channels.Lines(o.say(i18n.PlanEditHint), o.say(i18n.PlanPressToRun)), true
	}
	if err := o.amend(&f, w, actor, edits); err != nil {
		return o.say(i18n.PlanUnchanged, o.Language.Explain(err)), true
	}
	o.Desk.Withdraw(tx, f.Approval, o.say(i18n.PlanEditedBy, actor.Name))
	f.Version++
	o.propose(tx, w, &f)
	files.Put(tx, id, f)
	return "", true
}

// amend makes all the edits or none. Their numbers are those that the card shows.
func (o *Office) amend(f *file, w waves.Wave, actor access.Actor, edits []command.Edit) error {
	team, shown := o.teamOf(w), len(f.Draft)
	var guarded bool
	if agent := o.Agents.Get(w.Parent.Agent); agent != nil && actor.Role != access.Owner {
		guarded = agent.Guards().EachCall.Has(agents.PlanTool) || agent.Guards().Scoped.Has(agents.PlanTool)
	}
	removed := map[int]bool{}
	for _, e := range edits {
		if i := slices.IndexFunc(e.Tasks, func(number int) bool { return number < 1 || number > shown }); i >= 0 {
			return i18n.Error(i18n.PlanNoSuchTask, e.Tasks[i], shown)
		}
		var err error
		switch agent := agents.ID(e.Agent); {
		case e.Kind == command.Remove:
			for _, number := range e.Tasks {
				removed[number-1] = true
			}
		case guarded: // an owner has allowed this plan, and no other
			err = i18n.Error(i18n.PlanGuarded)
		case e.Kind == command.Rewrite:
			task := &f.Draft[e.Tasks[0]-1]
			*task, err = newBrief(o.Language, team, task.Agent, e.Text)
		case e.Kind == command.Add:
			var brief waves.Brief
			brief, err = newBrief(o.Language, team, agent, e.Text)
			f.Draft = append(f.Draft, brief)
		// A verifier needs no connection, so a member could reach any agent's files through it.
		case agent == "" || agent == o.settings.Load().Verifier || slices.Contains(team.Connections, agent) || actor.Role == access.Owner && o.Agents.Get(agent) != nil:
			f.Verifier = agent
		default:
			err = i18n.Error(i18n.NotConnected, text.Clip(e.Agent, 40), names(o.Language, team.Connections))
		}
		if err != nil {
			return err
		}
	}
	var kept []waves.Brief
	for i, brief := range f.Draft {
		if !removed[i] {
			kept = append(kept, brief)
		}
	}
	if f.Draft = kept; len(kept) == 0 || len(kept) > waves.MaxTasks {
		return i18n.Error(i18n.PlanSize, waves.MaxTasks)
	}
	return reviewable(kept)
}
