package goals

import (
	"time"

	"goalpost/channels"
	"goalpost/dispatch/access"
	"goalpost/dispatch/audit"
	"goalpost/goal"
	"goalpost/internal/i18n"
	"goalpost/internal/text"
	"goalpost/store"
)

const (
	// shownInLog bounds each text that an entry quotes, in characters.
	shownInLog = 200
	maxLogged  = 100
)

// log adds a line to the goal's timeline and, if it has a kind, to the audit log. It
// returns the line.
func (d *Driver) log(tx *store.Tx, r *record, kind audit.Kind, phrase i18n.Phrase, args ...any) string {
	r.Logged++
	line := text.OneLine(d.Language.Text(phrase, args...))
	audit.Record(tx, audit.Entry{Kind: kind, Goal: r.ID, Number: r.Logged, Text: line})
	return line
}

// Logged returns how many entries a goal's timeline has.
func Logged(tx *store.Tx, id goal.ID) int {
	r, _ := records.Get(tx, id)
	return r.Logged
}

// chronicle logs an event that moved the goal on from before.
func (d *Driver) chronicle(tx *store.Tx, r *record, before goal.Goal, event goal.Event) {
	switch e := event.(type) {
	case goal.Planned:
		d.log(tx, r, "", i18n.LogPlanned, text.Clip(e.Text, shownInLog))
	case goal.Submitted:
		d.logWork(tx, r, before.Round, e)
	case goal.Judged:
		if e.Verdict.Outcome == goal.Accepted {
			d.log(tx, r, "", i18n.LogAccepted, before.Round, e.Verdict.Source)
		} else {
			d.log(tx, r, "", i18n.LogRejected, before.Round, e.Verdict.Source, text.Abridge(e.Verdict.Feedback, shownInLog))
		}
	case goal.Hung:
		d.log(tx, r, audit.Stalled, i18n.LogStalled, before.Round)
	case goal.Stopped:
		d.log(tx, r, "", i18n.LogDecided, e.By, d.Language.Text(i18n.ButtonStop))
	case goal.Decided:
		d.log(tx, r, "", i18n.LogDecided, e.By, d.label(before.Pause, e.Choice))
	case goal.Noted:
		d.log(tx, r, "", i18n.LogNoted, e.By, text.Clip(e.Text, shownInLog))
	}
	if r.State == goal.Cancelled && before.State != goal.Cancelled && r.EndedBy == "" {
		d.log(tx, r, "", i18n.LogAbandoned, d.why(r.Goal), r.Pause.Reason)
	}
}

func (d *Driver) logWork(tx *store.Tx, r *record, round int, e goal.Submitted) {
	if e.Work.Obstacle == "" {
		d.log(tx, r, "", i18n.LogSubmitted, round, text.Clip(e.Work.Submission, shownInLog))
	}
	if len(e.Work.Claims) > 0 {
		d.log(tx, r, "", i18n.LogClaims, round, text.Clip(d.claims(r.Goal), shownInLog))
	}
	if pattern := e.Work.EarlyStop(); pattern != "" {
		d.Counters.Add(tx, audit.Bailed(pattern))
		d.log(tx, r, audit.EarlyStop, i18n.LogEarlyStop, round, pattern)
	}
}

func (d *Driver) logRound(tx *store.Tx, r *record) {
	d.log(tx, r, "", i18n.LogRound, r.Round)
	if r.Plan.Round == r.Round {
		d.log(tx, r, "", i18n.LogPlanGiven, r.Round)
	}
	if n := r.NotesFor(r.Round); n > 0 {
		d.log(tx, r, "", i18n.LogNotesGiven, r.Round, n)
	}
}

// Timeline is "/goal log [id]".
func (d *Driver) Timeline(tx *store.Tx, where channels.Address, actor access.Actor, id goal.ID) channels.Markdown {
	r, refusal := d.recall(tx, where, actor, id)
	if refusal != "" {
		return refusal
	}
	lines := []channels.Markdown{d.say(i18n.LogTitle, r.ID, r.Created.UTC().Format(time.DateTime))}
	if earlier := r.Logged - maxLogged; earlier > 0 {
		lines = append(lines, d.say(i18n.LogEarlier, earlier))
	}
	for _, entry := range audit.Timeline(tx, r.ID, maxLogged) {
		line := "`+" + channels.Markdown(entry.At.Sub(r.Created).Round(time.Second).String()) + "` " + channels.Escape(entry.Text)
		if entry.Kind != "" {
			line += " `" + channels.Markdown(entry.Kind) + "`"
		}
		lines = append(lines, line)
	}
	return channels.Lines(lines...)
}
