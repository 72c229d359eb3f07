package delegation

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"goalpost/dispatch/audit"
	"goalpost/dispatch/room"
	"goalpost/dispatch/waves"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/text"
	"goalpost/store"
)

// maxBundle bounds the answers of one wave together, in characters.
const maxBundle = 48_000

// answer returns a task's, cut to so many characters, and says where the rest is.
func (o *Office) answer(r waves.Result, f file, limit int) string {
	head, cut := text.Head(r.Answer, limit)
	if cut {
		head += o.Language.Text(i18n.AnswerCut, utf8.RuneCountInString(r.Answer))
	}
	if entry, logged := f.Entries[r.Index]; logged && cut && limit < room.MaxText {
		head += o.Language.Text(i18n.AnswerInRoom, entry)
	}
	if r.Note != "" {
		head += "\n\n(" + r.Note + ")"
	}
	return head
}

// gap says why a task has no answer.
func (o *Office) gap(w waves.Wave, r waves.Result) string {
	switch {
	case !slices.Contains(w.Late, r.Index):
		return r.Standing(o.Language)
	case o.reachesPeople(w.Cause):
		return o.Language.Text(i18n.AnswerWillBeLate, o.Language.Span(w.Patience))
	}
	return o.Language.Text(i18n.AnswerTooLate, o.Language.Span(w.Patience))
}

// blocks gives each answer an equal share of the room that the shorter ones leave.
func (o *Office) blocks(w waves.Wave, results []waves.Result, f file) []llm.Block {
	results = slices.DeleteFunc(slices.Clone(results), func(r waves.Result) bool { return r.Part == verifying })
	blocks, left := make([]llm.Block, len(results)), maxBundle
	slices.SortStableFunc(results, func(a, b waves.Result) int { return len(a.Answer) - len(b.Answer) })
	for i, r := range results {
		name, said := "answer", o.answer(r, f, left/(len(results)-i))
		if left = max(0, left-utf8.RuneCountInString(said)); r.State != waves.Answered {
			name, said = "no_answer", o.gap(w, r)
		}
		blocks[r.Index] = llm.Block{Name: name, Text: fmt.Sprintf("## %d. %s (%s)\n%s", r.Index+1, r.Agent, r.Title, said)}
	}
	return blocks
}

// bundle is a plan's answers, as its coordinator reads them.
func (o *Office) bundle(outcome waves.Outcome, f file) string {
	if reader := o.Agents.Get(outcome.Parent.Agent); reader == nil || !reader.Team.HearsRoom {
		f.Entries = nil // it has no tool to read them with
	}
	blocks := o.blocks(outcome.Wave, outcome.Results, f)
	if f.Verifier != "" {
		last := outcome.Results[len(outcome.Results)-1]
		verdict := o.answer(last, f, maxBundle/4)
		if why := f.unverified(last); why != "" {
			verdict = o.Language.Text(i18n.NotVerified, o.Language.Text(reasons[why]))
		}
		blocks = append(blocks, llm.Block{Name: "verification", Text: o.Language.Text(i18n.Verification, f.Verifier) + "\n" + verdict})
	}
	return llm.Blocks(o.Language, blocks...)
}

// verifying is the part of the task that checks a plan's answers. It is the wave's last.
const verifying = "verifier"

// reason is why a bundle was not verified.
type reason string

const (
	participant reason = "participant"
	coordinator reason = "coordinator"
	stopped     reason = "stopped"
	circular    reason = "waiting_cycle"
	timedOut    reason = "timed_out"
	exhausted   reason = "budget_exhausted"
	noAnswer    reason = "no_answer"
)

var reasons = map[reason]i18n.Phrase{
	participant: i18n.VerifierTookPart, coordinator: i18n.VerifierCoordinates, stopped: i18n.VerifierStopped, circular: i18n.VerifierWaits,
	timedOut: i18n.VerifierTimedOut, exhausted: i18n.VerifierExhausted, noAnswer: i18n.VerifierSilent,
}

// unverified is empty if the wave's last task is a verifier's answer.
func (f file) unverified(last waves.Result) reason {
	if f.Unverified != "" {
		return f.Unverified
	}
	if last.Part != verifying { // the wave was cancelled before it could be asked
		return noAnswer
	}
	switch last.State {
	case waves.Answered:
		return ""
	case waves.Absent, waves.Stopped:
		return stopped
	case waves.Circular:
		return circular
	case waves.TimedOut:
		return timedOut
	case waves.Exhausted:
		return exhausted
	default:
		return noAnswer
	}
}

// verify asks the verifier once a plan's tasks have settled, or audits what came of that.
// No model has a say in whether it is asked.
func (o *Office) verify(tx *store.Tx, t *waves.Tally, f *file) {
	results := t.Results(tx)
	last := results[len(results)-1]
	switch {
	case last.Part == verifying:
	case f.Verifier == t.Parent.Agent:
		f.Unverified = coordinator
	case slices.ContainsFunc(t.Tasks, func(task waves.Task) bool { return task.Agent == f.Verifier }):
		f.Unverified = participant
	default:
		var blocks []llm.Block
		for i, answer := range o.blocks(t.Wave, results, file{}) { // a verifier cannot read the room log
			blocks = append(blocks, llm.Block{Name: "request", Text: text.Clip(t.Tasks[i].Asked(tx), maxBundle/len(results))}, answer)
		}
		t.Extra = []waves.Brief{{
			Agent: f.Verifier, Part: verifying, Title: o.Language.Text(i18n.VerifierTitle),
			Message: o.Language.Text(i18n.VerifierBrief, t.Parent.Agent) + "\n\n" + llm.Blocks(o.Language, blocks...),
		}}
		return
	}
	outcome := "ok"
	if why := f.unverified(last); why != "" {
		outcome = "skipped:" + string(why)
	}
	audit.Record(tx, audit.Entry{Kind: audit.PlanVerified, Text: o.Language.Text(i18n.LogTask, t.ID, f.Verifier, outcome)})
}
