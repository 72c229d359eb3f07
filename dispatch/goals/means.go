package goals

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/dispatch/asides"
	"goalpost/dispatch/audit"
	"goalpost/dispatch/outbox"
	"goalpost/dispatch/permits"
	"goalpost/dispatch/spend"
	"goalpost/goal"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/store"
)

// This file is what a goal may use: money, and tools that need permission.

func (r *record) budget() spend.Budget {
	if r.Parent != "" {
		return r.Budget
	}
	return spend.Budget{ID: fmt.Sprintf("goal:%s:%d", r.ID, r.Renewals), Span: spend.PerGoal}
}

func (d *Driver) tabOf(ctx context.Context, r *record) (*spend.Tab, error) {
	tab, err := d.Ledger.Join(ctx, r.Agent, "goal:"+string(r.ID), r.budget())
	if err == nil {
		tab.For(r.Creator)
	}
	return tab, err
}

// recount takes in what the goal's helpers have used.
func (r *record) recount(tx *store.Tx) {
	if r.Parent == "" {
		r.Used = r.Earlier.Plus(r.budget().Spent(tx))
	}
}

// charge stores a tab, in a commit that saves the goal.
func (r *record) charge(tx *store.Tx, tab *spend.Tab) {
	r.recount(tx)
	r.Used = r.Used.Plus(tab.Save(tx))
}

var capDetails = map[spend.Span]goal.Detail{spend.PerGoal: goal.GoalCap, spend.PerDay: goal.DayCap}

func (j *job) gate() *permits.Gate {
	return &permits.Gate{
		Office: j.Office, Guards: j.agent.Guards, Task: j.task, Wanted: j.wanted,
		Journal: journalOf(j.Goal, j.Round), Agent: j.g.Agent, Goal: j.Goal, For: j.g.Creator, Where: j.g.Home,
		Queue: store.QueueName(attempts), Lane: store.Lane(j.Goal),
		Parked: func(tx *store.Tx) {
			releaseSlot(tx, j.Goal) // or a few unanswered cards would hold up every goal
			j.setParked(tx, true)
		},
	}
}

func (j *job) setParked(tx *store.Tx, parked bool) {
	change(tx, j.Goal, func(r *record) {
		r.Parked = parked
		j.redraw(tx, r)
	})
}

func (d *Driver) guardsOf(id agents.ID) (guards agents.Guards) {
	if agent := d.Agents.Get(id); agent != nil {
		guards = agent.Guards()
	}
	return guards
}

func (d *Driver) grantTTL(r *record) time.Duration { return d.guardsOf(r.Agent).GrantTTL }

func (d *Driver) grant(tx *store.Tx, r *record) {
	permits.Grant(tx, r.ID, d.grantTTL(r), r.Terms.Grants...)
	d.log(tx, r, audit.Granted, i18n.LogGranted, strings.Join(r.Terms.Grants, ", "))
}

// grantsPending reports whether approving the goal's pause would grant it tools.
func (r *record) grantsPending() bool {
	return len(r.Terms.Grants) > 0 && slices.Contains(r.Pause.Choices(), goal.Approve)
}

func (d *Driver) grantsAsked(r *record) channels.Markdown {
	return d.say(i18n.GrantsAsked, strings.Join(r.Terms.Grants, ", "), d.Language.Span(d.grantTTL(r)))
}

// ownersElsewhere returns where owners are asked about a goal, besides its own chat.
func (d *Driver) ownersElsewhere(tx *store.Tx, r *record) []channels.Address {
	return slices.DeleteFunc(d.Office.Audience(tx, r.Creator, r.Home), r.Home.Same)
}

// instructions is all that a goal's worker will be told by people, uncut and as plain
// text: that is what an owner lends the tools to.
func (d *Driver) instructions(r *record) channels.Markdown {
	lines := []string{r.Contract.Objective, strings.TrimSpace(r.Context)}
	for _, c := range r.Contract.Criteria {
		lines = append(lines, string(c.ID)+" "+c.Text)
	}
	lines = append(lines, r.Contract.Conditions())
	for _, note := range r.Notes {
		lines = append(lines, note.By+": "+note.Text)
	}
	lines = append(lines, r.Plan.Requests...) // whose files the worker is shown
	told := channels.Paragraphs(d.say(i18n.GrantsFor, r.ID), channels.Escape(strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")))
	if r.Plan.Text != "" {
		told = channels.Paragraphs(told, d.planText(r.Goal))
	}
	return told
}

// guardGrants keeps a member's note from steering tools that an owner lent without seeing it.
// It follows the note.
func (d *Driver) guardGrants(tx *store.Tx, r *record, by channels.Person) (notice channels.Markdown) {
	switch {
	case d.Office.Rules.IsOwner(tx, by):
	case permits.Revoke(tx, r.ID):
		return d.say(i18n.GrantsRevoked)
	case r.grantsPending(): // on a card that was posted without it
		d.Desk.Withdraw(tx, r.Question, d.say(i18n.GrantsNote, by.Name, r.ID))
		d.ask(tx, r)
	}
	return ""
}

// warn tells people of what an attempt had to do without, once for each goal.
func (j *job) warn(tx *store.Tx, r *record) {
	for _, s := range j.substitutes {
		j.warnOnce(tx, r, "model "+s.Failed, audit.Substituted, asides.Substitution(j.Language, s))
	}
	if j.lacking != "" {
		j.warnOnce(tx, r, "tools", "", j.Language.Text(i18n.AsideLacking, j.lacking))
	}
}

func (d *Driver) warnOnce(tx *store.Tx, r *record, key string, kind audit.Kind, notice string) {
	if r.Parent != "" {
		change(tx, r.Parent, func(parent *record) { d.warnOnce(tx, parent, key, kind, notice) })
	} else if !slices.Contains(r.Warned, key) {
		r.Warned = append(r.Warned, key)
		outbox.Post(tx, r.Home, channels.Message{Text: d.say(i18n.Warning, d.log(tx, r, kind, i18n.LogNotice, notice)), Quiet: true})
	}
}

// lookedUp keeps a reply's sources, for the judge and for people.
func (r *record) lookedUp(reply llm.Reply) { r.Lookups.Add(llm.Reply{Grounding: reply.Grounding}) }
