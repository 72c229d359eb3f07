package goals

import (
	"slices"
	"time"

	"goalpost/channels"
	"goalpost/dispatch/approvals"
	"goalpost/dispatch/outbox"
	"goalpost/goal"
	"goalpost/internal/i18n"
	"goalpost/internal/text"
	"goalpost/store"
)

// Kind marks the approvals that [Driver.Resolve] takes.
const Kind approvals.Kind = "needs_human"

// revise is on a plan's card only to say how it is done.
const revise approvals.Choice = "revise"

func (d *Driver) label(p goal.Pause, choice goal.Choice) string {
	label := map[goal.Choice]i18n.Phrase{
		goal.Retry: i18n.ButtonRetry, goal.MarkDone: i18n.ButtonMarkDone, goal.GiveUp: i18n.ButtonGiveUp,
		goal.TakeOver: i18n.ButtonTakeOver, goal.Approve: i18n.ButtonApprove,
	}[choice]
	switch {
	case choice == goal.Retry && p.TakenBy != "":
		label = i18n.ButtonHandBack
	case choice == goal.Retry && p.Detail == goal.Manual:
		label = i18n.ButtonRunRound
	case choice == goal.GiveUp && p.Detail == goal.PlanReview:
		label = i18n.ButtonDiscard
	case choice == goal.GiveUp && p.Detail == goal.Kickoff:
		label = i18n.ButtonDeny
	}
	return d.Language.Text(label)
}

// ask opens the pause's question.
func (d *Driver) ask(tx *store.Tx, r *record) {
	if r.Parent != "" { // which asks for all its sub-goals at once
		d.log(tx, r, "", i18n.LogPaused, d.why(r.Goal), r.Pause.Reason)
		return
	}
	request := approvals.Request{
		Kind: Kind, Subject: string(r.ID), Serial: int(r.LastPause), For: r.Creator.Account(), Ping: r.ping(),
		Tag: tagOf(r.ID, r.LastPause), Expires: r.Deadline,
	}
	if r.grantsPending() {
		request.For = "" // which leaves the owners
	}
	if r.grantsPending() || !r.Deadline.IsZero() && r.Deadline.Before(r.Home.Via.Quiet.End(tx.Now()).Add(time.Hour)) {
		r.rouse()
	}
	for _, choice := range r.Pause.Choices() {
		if choice == goal.GiveUp && r.Pause.Detail == goal.PlanReview {
			request.Options = append(request.Options, approvals.Option{Choice: revise, Label: d.Language.Text(i18n.ButtonRevise), Hint: d.Language.Text(i18n.ReviseHint, r.ID)})
		}
		request.Options = append(request.Options, approvals.Option{Choice: approvals.Choice(choice), Label: d.label(r.Pause, choice)})
	}
	request = d.Desk.Open(tx, request)
	r.Question, r.QuestionButtons = request.ID, request.Buttons()
	if r.Pause.TakenBy != "" {
		d.Desk.Post(tx, r.Question, d.say(i18n.CardTakenBy, r.ID, r.Pause.TakenBy), "", r.Home)
		return
	}
	d.log(tx, r, "", i18n.LogPaused, d.why(r.Goal), r.Pause.Reason)
	if r.Pause.Detail == goal.PlanReview {
		outbox.Post(tx, r.Home, channels.Message{Text: d.planText(r.Goal), Quiet: true, Tag: request.Tag})
	}
	if r.Pause.Stuck() {
		previews.Add(tx, store.Lane(r.ID), preview{r.ID, r.LastPause})
	} else {
		d.postCard(tx, r, "")
	}
}

// planText shows the plan as plain text, so that no markup hides any of what is approved.
func (d *Driver) planText(g goal.Goal) channels.Markdown {
	return channels.Paragraphs(d.say(i18n.PlanTitle, g.ID), channels.Escape(g.Plan.Text))
}

func (d *Driver) postCard(tx *store.Tx, r *record, steps channels.Markdown) {
	g := r.Goal
	card := channels.Paragraphs(d.say(i18n.CardTitle, g.ID, text.Clip(text.OneLine(g.Contract.Objective), shownObjective/2)), d.reason(g))
	if g.Attempt > 0 && g.Pause.Detail != goal.PlanReview {
		var excerpt string
		if handedOver := g.Pause.Reason == goal.BudgetExhausted && g.Best.Round == g.Round; !handedOver {
			// As plain text, so that the worker cannot restyle what follows it on the card.
			excerpt = channels.Markdown(text.Clip(g.Work.Submission, shownObjective)).PlainText()
		}
		card = channels.Paragraphs(card, d.feedback(g, text.Abridge), d.ledger(g), d.unaccepted(channels.Escape(excerpt)),
			channels.Lines(d.retryLine(tx.Now(), g), steps), d.say(i18n.CardReplyHint))
	}
	more := d.audience(tx, r)
	var annex channels.Markdown
	if g.Pause.Detail == goal.PlanReview {
		annex = d.planText(g)
	}
	if r.grantsPending() {
		annex = d.instructions(r)
		card = channels.Paragraphs(card, d.grantsAsked(r))
	}
	if more != nil || r.grantsPending() || r.Creator.Channel != r.Home.Channel {
		card = channels.Paragraphs(card, d.say(i18n.PermitFor, r.Creator.Name, r.Creator.Account()))
	}
	uninformed := more
	if r.grantsPending() && r.Home.Group && len(r.Notes)+len(r.Plan.Requests) > 0 { // which may have come from a private chat
		uninformed = append(slices.Clip(more), r.Home)
	}
	for _, at := range uninformed {
		if annex != "" { // or it could be approved there unseen
			outbox.Post(tx, at, channels.Message{Text: annex, Quiet: true, Tag: tagOf(r.ID, r.LastPause)})
		}
	}
	d.Desk.Post(tx, r.Question, card, annex, append([]channels.Address{r.Home}, more...)...)
}

// retryLine asks the machine itself what a Retry would do.
func (d *Driver) retryLine(now time.Time, g goal.Goal) channels.Markdown {
	next, _ := g.Apply(now, goal.Decided{Pause: g.LastPause, Choice: goal.Retry})
	button := d.label(g.Pause, goal.Retry)
	switch {
	case g.Pause.Detail == goal.GoalCap || g.Pause.Detail == goal.SpawnCap:
		return d.say(i18n.RetryRenews, button)
	case next.Stage == goal.StagePlan:
		return d.say(i18n.RetryPlans, button)
	case next.Stage == goal.StageJudge:
		return d.say(i18n.RetryJudges, button, next.Round)
	case next.Round == g.Round:
		return d.say(i18n.RetryResumes, button, next.Round)
	}
	return d.say(i18n.RetryStarts, button, next.Round, next.RoundCap)
}

func (d *Driver) reason(g goal.Goal) channels.Markdown {
	if g.Pause.Gate() {
		return channels.Escape(d.why(g))
	}
	return channels.Escape(d.why(g)) + " `" + channels.Markdown(g.Pause.Reason) + "`"
}

var pausePhrases = map[goal.Pause]i18n.Phrase{
	{Reason: goal.NoProgress, Detail: goal.SameGap}:    i18n.PauseSameGap,
	{Reason: goal.NoProgress, Detail: goal.SameReply}:  i18n.PauseSameReply,
	{Reason: goal.NoProgress, Detail: goal.SameState}:  i18n.PauseSameState,
	{Reason: goal.NoProgress, Detail: goal.SameAction}: i18n.PauseSameAction,
	{Reason: goal.Blocked}:                             i18n.PauseBlocked,
	{Reason: goal.Blocked, Detail: goal.PlanReview}:    i18n.PausePlanReview,
	{Reason: goal.Blocked, Detail: goal.Manual}:        i18n.PauseManual,
	{Reason: goal.Blocked, Detail: goal.Held}:          i18n.PauseHeld,
	{Reason: goal.Blocked, Detail: goal.NoSubtasks}:    i18n.PauseNoSubtasks,
	{Reason: goal.Infra, Detail: goal.Stalled}:         i18n.PauseStalled,
	{Reason: goal.Restart}:                             i18n.PauseRestart,
	{Reason: goal.Unknown}:                             i18n.PauseUnknown,
}

// why explains a pause, as plain text.
func (d *Driver) why(g goal.Goal) string {
	p, limit := g.Pause, d.Language.Span(g.Terms.WallClock)
	switch {
	case p.Detail == goal.Kickoff:
		return d.Language.Text(i18n.PauseKickoff, limit)
	case p.Detail == goal.SubGoals:
		return p.Cause
	case p.Detail == goal.TimeUp:
		return d.Language.Text(i18n.PauseTime, limit)
	case p.Reason == goal.BudgetExhausted && p.Cause != "":
		return d.Language.Text(i18n.PauseSpend, p.Cause)
	case p.Reason == goal.BudgetExhausted:
		return d.Language.Text(i18n.PauseRounds, d.Language.Count(g.RoundCap, i18n.Rounds))
	case p.Reason == goal.Blocked && p.Cause != "":
		return d.Language.Text(i18n.PauseObstacle, text.Clip(text.OneLine(p.Cause), shownFeedback))
	case p.Reason == goal.Infra && p.Detail == "":
		return d.Language.Text(i18n.PauseInfra, p.Cause)
	}
	return d.Language.Text(pausePhrases[goal.Pause{Reason: p.Reason, Detail: p.Detail}])
}

func (d *Driver) withdraw(tx *store.Tx, r *record, by string) {
	why := d.say(i18n.CardAnswered, by)
	if by == "" {
		why = d.say(i18n.CardExpired)
	} else if r.State == goal.Cancelled {
		why = d.say(i18n.CardWithdrawn, by)
	}
	d.Desk.Withdraw(tx, r.Question, why)
}

// Resolve carries out the decision on a request of this package's Kind.
func (d *Driver) Resolve(tx *store.Tx, r approvals.Request) {
	d.apply(tx, goal.ID(r.Subject), goal.Decided{
		Pause: goal.PauseID(r.Serial), Choice: goal.Choice(r.Decision.Choice), By: r.Decision.By.Name,
	})
}
