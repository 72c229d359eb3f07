package delegation

import (
	"slices"
	"strconv"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/dispatch/journal"
	"goalpost/dispatch/waves"
	"goalpost/internal/i18n"
	"goalpost/store"
)

// An answer has been paid for. If the agent that asked does not get to use it, people get it.

// Turn is one of a conversation's that has ended.
type Turn struct {
	waves.Caller
	Steps agents.Journal
	// Failed is set if it has no answer, and Stopped if a person wants none.
	Failed, Stopped bool
	// Bundle is the plan whose answers it was given, if any.
	Bundle waves.ID
}

// heeded reports whether the model has read a wave's result, and gone on to answer.
func (t Turn) heeded(w waves.Wave) bool {
	for step, s := range t.Steps {
		if w.ID == t.Wave(strconv.Itoa(step)) && s.Result != nil {
			replied := slices.ContainsFunc(t.Steps[step:], func(later agents.Step) bool { return later.Reply != nil })
			return !t.Failed && s.Result.Status == agents.OK && (replied || t.Steps.LastWord() == "")
		}
	}
	return false
}

// Conclude returns the answers that a turn leaves unused, and the waves that it has handed out.
func (o *Office) Conclude(tx *store.Tx, t Turn) (unused []channels.Markdown, own []waves.Wave) {
	if len(t.Steps) > 0 {
		own = waves.Children(tx, t.Journal)
	}
	if own != nil && !o.reachesPeople(t.Cause) {
		o.CancelBelow(tx, t.Cause.Family(), t.Journal)
	}
	if t.Failed && !t.Stopped && t.Bundle != "" {
		unused = o.abandon(tx, t.Bundle)
	}
	for _, w := range own {
		if !t.Stopped && !w.Detached && !t.heeded(w) {
			unused = append(unused, o.abandon(tx, w.ID)...)
		}
	}
	return unused, own
}

// abandon returns the answers that a wave has so far. Its tally posts those that follow.
func (o *Office) abandon(tx *store.Tx, id waves.ID) []channels.Markdown {
	w, _ := waves.Find(tx, id)
	f, _ := files.Get(tx, id)
	f.Abandoned = true
	files.Put(tx, id, f)
	return o.answers(tx, w)
}

func (o *Office) answers(tx *store.Tx, w waves.Wave) (all []channels.Markdown) {
	for _, r := range w.Results(tx) {
		if r.Answer != "" && w.Seen[r.Index].Ended() {
			all = append(all, channels.Paragraphs(o.say(i18n.AnswerUnused, r.Agent, r.Title), channels.Markdown(r.Answer)))
		}
	}
	return all
}

// salvage returns what the waves of a task that has failed had answered.
func (o *Office) salvage(tx *store.Tx, task journal.ID) (unused []channels.Markdown) {
	for _, w := range waves.Children(tx, task) {
		if !w.Detached {
			unused = append(unused, o.abandon(tx, w.ID)...)
		}
	}
	return unused
}
