package goals

import (
	"slices"
	"strconv"

	"goalpost/channels"
	"goalpost/goal"
	"goalpost/internal/i18n"
	"goalpost/internal/text"
)

// A board and a card must each fit one message, so their texts are clipped to
// these many characters. "/goal status <id>" shows them whole.
const (
	shownObjective = 200
	shownCriteria  = 1200 // shared among them
	shownFeedback  = 500
)

var states = map[goal.State]struct {
	icon string
	name i18n.Phrase
}{
	goal.Queued:     {"🕒", i18n.StateQueued},
	goal.Working:    {"🔨", i18n.StateWorking},
	goal.Judging:    {"⚖️", i18n.StateJudging},
	goal.NeedsHuman: {"🙋", i18n.StateNeedsHuman},
	goal.Done:       {"🏁", i18n.StateDone},
	goal.Cancelled:  {"⏹", i18n.StateCancelled},
}

// clipper shortens a text to a limit, or not.
type clipper func(s string, limit int) string

func whole(s string, _ int) string { return s }

func (d *Driver) board(r *record, clip clipper) channels.Message {
	state := states[r.State]
	heading := d.say(i18n.BoardTitle, state.icon, r.ID, d.Language.Text(state.name), r.Round, r.RoundCap)
	if !r.Contract.Implicit() {
		heading = channels.Lines(heading, channels.Escape(clip(r.Contract.Objective, shownObjective)))
	}
	var criteria []channels.Markdown
	for _, c := range r.Contract.Criteria {
		shown := clip(text.OneLine(c.Text), min(shownObjective, shownCriteria/len(r.Contract.Criteria)))
		criteria = append(criteria, channels.Escape(mark(r.Goal, c.ID)+" "+string(c.ID)+" "+shown))
	}
	board := channels.Message{Quiet: true}
	var status channels.Markdown
	switch {
	case r.Pause.TakenBy != "":
		status, board.Buttons = d.say(i18n.BoardTakenBy, r.Pause.TakenBy), r.QuestionButtons
	case r.State == goal.NeedsHuman:
		status = d.pauseReason(r.Goal)
	case !r.State.Final():
		board.Buttons = [][]channels.Button{{{ID: channels.ButtonID(stopButton + r.ID), Label: d.Language.Text(i18n.ButtonStop)}}}
	}
	board.Text = channels.Paragraphs(heading, channels.Lines(criteria...), d.feedback(r.Goal, clip), status, d.say(i18n.BoardTokens, r.Tokens))
	return board
}

// mark shows the judge's ruling on a criterion, never the worker's claim.
func mark(g goal.Goal, id goal.CriterionID) string {
	i := slices.IndexFunc(g.Rulings, func(r goal.Ruling) bool { return r.Criterion == id })
	switch {
	case i < 0:
		return "⬜"
	case g.Rulings[i].Pass:
		return "✅"
	}
	return "❌"
}

// feedback is empty once the judge has accepted, since no objection stands.
func (d *Driver) feedback(g goal.Goal, clip clipper) channels.Markdown {
	if g.LastFeedback() == "" || g.PassedJudge() {
		return ""
	}
	return d.say(i18n.BoardFeedback, clip(g.LastFeedback(), shownFeedback))
}

// unaccepted introduces a submission that the judge has not accepted, if there is one.
func (d *Driver) unaccepted(submission channels.Markdown) channels.Markdown {
	if submission == "" {
		return ""
	}
	return channels.Lines(d.say(i18n.CardSubmission), submission)
}

func (d *Driver) card(g goal.Goal) channels.Markdown {
	// As plain text, so that the worker cannot restyle what follows it on the card.
	excerpt := channels.Markdown(text.Clip(g.Submission, shownFeedback)).Render().Plain().String()
	return channels.Paragraphs(
		d.say(i18n.CardTitle, g.ID, text.Clip(text.OneLine(g.Contract.Objective), shownObjective)),
		d.pauseReason(g), d.feedback(g, text.Clip), d.unaccepted(channels.Escape(excerpt)))
}

func (d *Driver) pauseReason(g goal.Goal) channels.Markdown {
	switch p := g.Pause; {
	case p.Reason == goal.NoProgress:
		return d.say(i18n.PauseNoProgress)
	case p.Reason == goal.BudgetExhausted && p.TimeUp:
		return d.say(i18n.PauseTime, strconv.FormatFloat(g.Limits.WallClock.Hours(), 'g', 4, 64))
	case p.Reason == goal.BudgetExhausted:
		return d.say(i18n.PauseRounds, g.RoundCap)
	case p.Reason == goal.Blocked:
		return d.say(i18n.PauseBlocked)
	case p.Reason == goal.Infra:
		return d.say(i18n.PauseInfra, p.Cause)
	case p.Reason == goal.Restart:
		return d.say(i18n.PauseRestart)
	}
	return d.say(i18n.PauseUnknown)
}

func (d *Driver) result(g goal.Goal) channels.Markdown {
	switch {
	case g.State == goal.Cancelled:
		return d.say(i18n.ResultCancelled, g.ID, g.EndedBy)
	case !g.PassedJudge():
		return d.say(i18n.ResultMarkedDone, g.ID, g.EndedBy)
	}
	// The model's Markdown goes last, where an open code fence swallows nothing.
	return channels.Paragraphs(d.say(i18n.ResultAccepted, g.ID, g.Round), channels.Markdown(g.Submission))
}
