package delegation

import (
	"cmp"
	"fmt"
	"slices"
	"unicode/utf8"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/dispatch/approvals"
	"goalpost/dispatch/outbox"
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

// reviewers returns where a plan's card goes.
func (o *Office) reviewers(tx *store.Tx, c waves.Cause) []channels.Address {
	if c.Scope == "" || c.Where.Channel == outbox.Feed { // where nobody can decide
		return o.Office.Audience(tx, c.For, c.Where)
	}
	return []channels.Address{c.Where}
}

// maxReviewed bounds the tasks of a plan that a person must read, in characters.
const maxReviewed = 24_000

func reviewable(plan []waves.Brief) error {
	var length int
	for _, brief := range plan {
		length += utf8.RuneCountInString(brief.Message)
	}
	if length > maxReviewed {
		return i18n.Error(i18n.PlanTooLong, maxReviewed)
	}
	return nil
}

func (o *Office) propose(tx *store.Tx, w waves.Wave, f *file) {
	request := approvals.Request{
		Kind: Kind, Subject: string(w.ID), For: w.Cause.For.Account(), Expires: w.Deadline, Tag: channels.Tag(fmt.Sprint(tagPrefix, f.Version, " ", w.ID)), Cards: o.reviewers(tx, w.Cause),
		Options: []approvals.Option{
			{Choice: dispatch, Label: o.Language.Text(i18n.ButtonDispatch)},
			{Choice: edit, Label: o.Language.Text(i18n.ButtonEdit), Hint: o.Language.Text(i18n.PlanEditHint)},
			{Choice: discard, Label: o.Language.Text(i18n.ButtonDiscard)},
		},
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
		request.Annex, listing = listing, o.say(i18n.PlanIsAbove, len(tasks))
	}
	request.Text = channels.Paragraphs(o.say(i18n.PlanReviewTitle, w.Parent.Agent), listing, channels.Lines(
		o.say(i18n.PlanVerifier, cmp.Or(string(f.Verifier), o.Language.Text(i18n.None))),
		o.say(i18n.PlanMayAdd, text.Clip(names(o.Language, o.teamOf(w).Connections), 300)),
	))
	f.Approval = o.Desk.Open(tx, request).ID
}

func (o *Office) teamOf(w waves.Wave) agents.Team {
	if agent := o.Agents.Get(w.Parent.Agent); agent != nil {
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
	for i, brief := range briefs { // the config may have changed while it waited
		if connections := o.teamOf(w).Connections; !slices.Contains(connections, brief.Agent) {
			briefs[i].Barred = o.Language.Text(i18n.NotConnected, brief.Agent, names(o.Language, connections))
		}
	}
	files.Put(tx, w.ID, f)
	o.Dispatch(tx, w, briefs...)
}
