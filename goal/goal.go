// Package goal is the goal loop as a pure state machine.
//
// [Goal.Apply] turns a goal and an event into the next goal and the effects
// that its caller must carry out. It does no I/O and reads no clock. The caller
// commits the new goal and its effects together. docs/goals.md has the diagram.
//
// Only a judge's acceptance or a person's decision leads to Done. Work may be
// repeated or finish late, so each piece of it has an [Attempt] number, and a
// result with any other number is dropped.
package goal

import (
	"cmp"
	"slices"
	"time"
)

// ID is a goal's short name, which people type.
type ID string

// State is where a goal stands.
type State string

// The states of a goal. Done and Cancelled are final.
const (
	Queued     State = "queued"
	Planning   State = "planning"
	Working    State = "working"
	Judging    State = "judging"
	NeedsHuman State = "needs_human"
	Done       State = "done"
	Cancelled  State = "cancelled"
)

// Running reports whether a model is at work, which takes one of the
// deployment's slots.
func (s State) Running() bool { return s == Planning || s == Working || s == Judging }

// Final reports whether the goal has ended.
func (s State) Final() bool { return s == Done || s == Cancelled }

// Attempt numbers each piece of work that a goal asks for.
type Attempt int

// Autonomy is how far an agent may go without a person.
type Autonomy string

// The levels. The zero Autonomy acts as Approver.
const (
	Operator     Autonomy = "operator"     // a person starts each round
	Collaborator Autonomy = "collaborator" // a person approves the start
	Consultant   Autonomy = "consultant"   // likewise
	Approver     Autonomy = "approver"     // a person is asked when it is stuck
	Observer     Autonomy = "observer"     // when it is stuck, it says so and ends
)

// Terms are what a goal is created with, besides its contract. A person's Retry
// grants the rounds and the time anew.
type Terms struct {
	Rounds    int           `json:"rounds"`
	WallClock time.Duration `json:"wall_clock"`
	Autonomy  Autonomy      `json:"autonomy,omitempty"`
	PlanFirst bool          `json:"plan_first,omitempty"`
	// Grants are the scoped tools that come with the approval of its start.
	Grants []string `json:"grants,omitempty"`
}

// needsKickoff reports whether the start must be approved, and in time.
func (t Terms) needsKickoff() bool {
	return t.Autonomy == Collaborator || t.Autonomy == Consultant || len(t.Grants) > 0
}

// Goal is the whole state of one goal.
type Goal struct {
	ID       ID       `json:"id"`
	Contract Contract `json:"contract"`
	Terms    Terms    `json:"terms"`

	State State `json:"state"`
	// Stage is how far the current round has come, and so where it resumes.
	Stage    Stage `json:"stage"`
	Round    int   `json:"round"`
	RoundCap int   `json:"round_cap"`
	// Deadline is when the alarm rings. It is zero while none is set.
	Deadline time.Time `json:"deadline,omitzero"`
	// Attempt is the latest that was asked for, and Ended the latest known to be over.
	Attempt Attempt `json:"attempt"`
	Ended   Attempt `json:"ended"`
	// Stalls counts how often the current round had to be started again.
	Stalls int `json:"stalls,omitempty"`

	Plan  Plan   `json:"plan,omitzero"`
	Notes []Note `json:"notes,omitempty"`

	// Work is the worker's latest.
	Work Work `json:"work,omitzero"`
	// Repeated is set when that is the previous reply again and no tool changed
	// anything in between.
	Repeated bool `json:"repeated,omitempty"`
	// Rulings are the judge's on the latest submission that it looked at.
	Rulings []Ruling `json:"rulings,omitempty"`
	// Rejections has an entry for each round that was turned down.
	Rejections []Rejection `json:"rejections,omitempty"`
	Best       Best        `json:"best,omitzero"`

	LastPause PauseID `json:"last_pause,omitempty"`
	// Pause is set in NeedsHuman, and in a goal that a pause ended.
	Pause Pause `json:"pause,omitzero"`
	// EndedBy names the person who ended the goal. It is empty if none did.
	EndedBy string `json:"ended_by,omitempty"`
	// Uncertain is set once a change was begun whose outcome nobody knows.
	Uncertain bool `json:"uncertain,omitempty"`
}

// Stage is a part of a round.
type Stage string

// The stages of a round, in order. Only a first round may have StagePlan.
const (
	StagePlan  Stage = "plan"
	StageWork  Stage = "work"
	StageJudge Stage = "judge"
	StageOver  Stage = "over"
)

// Plan is what the agent proposes to do, for a goal with [Terms.PlanFirst].
type Plan struct {
	Text string `json:"text"`
	// Requests are the changes that people have asked for.
	Requests []string `json:"requests,omitempty"`
	// Round is the one that is given Text: the first to be judged. It is 0 until that is approved.
	Round int `json:"round,omitempty"`
}

// Note is a person's instruction to the worker. It is no part of the contract.
type Note struct {
	By   string `json:"by"`
	Text string `json:"text"`
	// Question is the worker's, if it was waiting for an answer.
	Question string `json:"question,omitempty"`
	// Round is the first that was given it, or 0 while it waits for one.
	Round int `json:"round,omitempty"`
}

// NotesFor counts the notes that a round was the first to be given or, with 0, that wait.
func (g Goal) NotesFor(round int) (n int) {
	for _, note := range g.Notes {
		if note.Round == round {
			n++
		}
	}
	return n
}

// GiveNotes marks the notes that wait as given to the current round.
func (g *Goal) GiveNotes() {
	g.Notes = slices.Clone(g.Notes)
	for i := range g.Notes {
		g.Notes[i].Round = cmp.Or(g.Notes[i].Round, g.Round)
	}
}

// Halt is how sure it is that a cancelled goal does nothing more.
type Halt string

// The answers.
const (
	HaltPending   Halt = "cancel_pending"
	HaltSure      Halt = "stopped"
	HaltUncertain Halt = "stopped_uncertain"
)

// Halt is for a goal that is Cancelled.
func (g Goal) Halt() Halt {
	switch {
	case g.Ended < g.Attempt:
		return HaltPending
	case g.Uncertain:
		return HaltUncertain
	}
	return HaltSure
}

// LastFeedback returns the latest objection, or "".
func (g Goal) LastFeedback() string {
	if len(g.Rejections) == 0 {
		return ""
	}
	return g.Rejections[len(g.Rejections)-1].Feedback
}

// Feedback returns every objection so far.
func (g Goal) Feedback() (all []string) {
	for _, r := range g.Rejections {
		all = append(all, r.Feedback)
	}
	return all
}

// PassedJudge reports whether the goal is done by the judge's word, not a person's.
func (g Goal) PassedJudge() bool { return g.State == Done && g.EndedBy == "" }

// Awaits reports whether the goal still wants the result of that attempt.
func (g Goal) Awaits(a Attempt) bool { return g.State.Running() && g.Attempt == a }
