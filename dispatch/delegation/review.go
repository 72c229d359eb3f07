package delegation

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/dispatch/access"
	"goalpost/dispatch/approvals"
	"goalpost/dispatch/command"
	"goalpost/dispatch/outbox"
	"goalpost/dispatch/quotes"
	"goalpost/dispatch/waves"
	"goalpost/internal/i18n"
	"goalpost/internal/text"
	"goalpost/store"
)

// Each version of a plan has a card of its own, and an edit withdraws the last. So a
// Dispatch can only ever mean the tasks that stand above its button.

// Kind marks the approvals that [Office.Resolve] takes.
const Kind approvals.Kind = "plan"

const dispatch, edit, discard approvals.Choice = "dispatch", "edit", "discard"

const tagPrefix = "plan "

// proposals has the plan whose card is the latest in each conversation.
const proposals store.Table[channels.ConversationID, waves.ID] = "wave-proposal"

// followProposal is Follow for a plan that has not been dispatched.
func (o *Office) followProposal(tx *store.Tx, t *waves.Tally, f *file) {
	switch {
	case t.Cancelled:
		o.Desk.Withdraw(tx, f.Approval, o.say(i18n.PermitWithdrawn))
		f.Approval = ""
	case t.Proposed && f.Approval == "":
		o.propose(tx, t.Wave, f)
	case t.Settles && t.Detached:
		why := o.Language.Text(i18n.PlanNotDispatched, cmp.Or(f.By, o.Language.Text(i18n.PlanNobodyDecided)))
		o.Relay(tx, Relay{Agent: t.Parent.Agent, Cause: t.Cause, Title: o.Language.Text(i18n.ButtonDiscard), Prompt: why, Said: o.Language.Text(i18n.PlanDropped)})
	}
}

func (o *Office) propose(tx *store.Tx, w waves.Wave, f *file) {
	request := approvals.Request{
		Kind: Kind, Subject: string(w.ID), For: w.Cause.For.Account(), Expires: w.Deadline, Tag: channels.Tag(tagPrefix + w.ID), Cards: []channels.Address{w.Cause.Where},
		Options: []approvals.Option{
			{Choice: dispatch, Label: o.Language.Text(i18n.ButtonDispatch)},
			{Choice: edit, Label: o.Language.Text(i18n.ButtonEdit), Hint: o.Language.Text(i18n.PlanEditHint)},
			{Choice: discard, Label: o.Language.Text(i18n.ButtonDiscard)},
		},
	}
	if w.Cause.Scope == "" { // a program asked, and cannot decide
		request.Cards = o.Office.Audience(tx, w.Cause.For, w.Cause.Where)
	}
	var tasks []channels.Markdown
	for i, brief := range f.Draft {
		tasks = append(tasks, channels.Lines(o.say(i18n.PlanTask, i+1, brief.Agent), channels.Fenced("", brief.Message)))
	}
	listing := channels.Paragraphs(tasks...)
	long := utf8.RuneCountInString(string(listing)) > onCard*2/3
	for _, at := range request.Cards {
		if proposals.Put(tx, at.Conversation(), w.ID); long {
			outbox.Post(tx, at, channels.Message{Text: listing, Quiet: true, Tag: request.Tag})
		}
	}
	if long {
		listing = o.say(i18n.PlanIsAbove, len(tasks))
	}
	request.Text = channels.Paragraphs(o.say(i18n.PlanReviewTitle, w.Parent.Agent), listing, channels.Lines(
		o.say(i18n.PlanVerifier, cmp.Or(string(f.Verifier), o.Language.Text(i18n.None))),
		o.say(i18n.PlanMayAdd, text.Clip(names(o.Language, o.teamOf(w).Connections), 300)),
	))
	f.Approval = o.Desk.Open(tx, request).ID
}

func (o *Office) teamOf(w waves.Wave) agents.Team {
	if agent := o.Agents[w.Parent.Agent]; agent != nil {
		return agent.Team
	}
	return agents.Team{}
}

// Resolve carries out the decision on a request of this package's Kind.
func (o *Office) Resolve(tx *store.Tx, r approvals.Request) {
	w, _ := waves.Find(tx, waves.ID(r.Subject))
	f, _ := files.Get(tx, w.ID)
	if !w.Proposed || w.Cancelled || f.Approval != r.ID {
		return
	}
	briefs := f.Draft
	if f.Draft, f.By = nil, r.Decision.By.Name; r.Decision.Choice == discard {
		briefs = nil
	}
	files.Put(tx, w.ID, f)
	o.Dispatch(tx, w, briefs...)
}

// Claim reports whether a message that is no command edits a plan, or tries to, and
// returns what to answer. It does if it replies to the card, or has the form of an edit
// while a plan waits in its conversation.
func (o *Office) Claim(tx *store.Tx, where channels.Address, actor access.Actor, quote *channels.Quote, message string) (answer channels.Markdown, claimed bool) {
	tagged, replies := strings.CutPrefix(string(quotes.TagOf(tx, where, quote)), tagPrefix)
	id := waves.ID(tagged)
	if !replies {
		if id, _ = proposals.Peek(tx, where.Conversation()); id == "" {
			return "", false
		}
	}
	w, _ := waves.Find(tx, id)
	if !w.Proposed || w.Cancelled {
		return "", false
	}
	e, readable := command.ParseEdit(message)
	switch {
	case !replies && (!readable || !actor.MayDecideFor(w.Cause.For.Account())):
		return "", false
	case !actor.MayDecideFor(w.Cause.For.Account()):
		return o.say(i18n.NoticeNotAllowed), true
	case !readable:
		return o.say(i18n.PlanEditHint), true
	}
	f, _ := files.Get(tx, id)
	if err := o.amend(&f, o.teamOf(w), actor, e); err != nil {
		return o.say(i18n.PlanUnchanged, o.Language.Explain(err)), true
	}
	o.Desk.Withdraw(tx, f.Approval, o.say(i18n.PlanEditedBy, actor.Name))
	o.propose(tx, w, &f)
	files.Put(tx, id, f)
	return "", true
}

func (o *Office) amend(f *file, team agents.Team, actor access.Actor, e command.Edit) (err error) {
	for _, number := range e.Tasks {
		if number < 1 || number > len(f.Draft) {
			return i18n.Error(i18n.PlanNoSuchTask, number, len(f.Draft))
		}
	}
	switch agent := agents.ID(e.Agent); e.Kind {
	case command.Rewrite:
		task := &f.Draft[e.Tasks[0]-1]
		*task, err = newBrief(o.Language, team, task.Agent, e.Text)
	case command.Add:
		var brief waves.Brief
		brief, err = newBrief(o.Language, team, agent, e.Text)
		f.Draft = append(f.Draft, brief)
	case command.Remove:
		for _, number := range e.Tasks {
			f.Draft[number-1].Agent = ""
		}
		f.Draft = slices.DeleteFunc(f.Draft, func(b waves.Brief) bool { return b.Agent == "" })
	case command.Verifier:
		// A verifier needs no connection, so a member could reach any agent's files through it.
		known := agent == o.settings.Load().Verifier || slices.Contains(team.Connections, agent) || actor.Role == access.Owner && o.Agents[agent] != nil
		if f.Verifier = agent; agent != "" && !known {
			err = i18n.Error(i18n.NotConnected, text.Clip(e.Agent, 40), names(o.Language, team.Connections))
		}
	}
	if len(f.Draft) == 0 || len(f.Draft) > waves.MaxTasks {
		return i18n.Error(i18n.PlanSize, waves.MaxTasks)
	}
	return err
}
