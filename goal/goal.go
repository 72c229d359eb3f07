// Package goal is the goal loop as a pure state machine.
//
// [Goal.Apply] turns a goal and an event into the next goal and the effects
// that its caller must carry out. It does no I/O and reads no clock. The caller
// commits the new goal and its effects together.
//
//	Queued → Working ⇄ Judging → Done
//	   ↑        ↓         ↓
//	   └──── NeedsHuman ←─┘ → Done, Cancelled
//
// Only a judge's acceptance or a person's decision leads to Done. Work may be
// repeated or finish late, so each piece of it has an [Attempt] number, and a
// result with any other number is dropped.
package goal

import "time"

// ID is a goal's short name, which people type.
type ID string

// State is where a goal stands.
type State string

// The states of a goal. Done and Cancelled are final.
const (
	Queued     State = "queued"
	Working    State = "working"
	Judging    State = "judging"
	NeedsHuman State = "needs_human"
	Done       State = "done"
	Cancelled  State = "cancelled"
)

// Running reports whether a model is at work, which takes one of the
// deployment's slots.
func (s State) Running() bool { return s == Working || s == Judging }

// Final reports whether the goal has ended.
func (s State) Final() bool { return s == Done || s == Cancelled }

// PauseReason is why a goal needs a person. It is set where the pause arises,
// never inferred from a model's words.
type PauseReason string

// The reasons for a pause.
const (
	NoProgress      PauseReason = "no_progress"
	BudgetExhausted PauseReason = "budget_exhausted"
	Blocked         PauseReason = "blocked_needs_decision"
	Infra           PauseReason = "infra"
	Restart         PauseReason = "restart"
	Unknown         PauseReason = "unknown"
)

// Attempt numbers each piece of work that a goal asks for.
type Attempt int

// PauseID numbers the questions that a goal asks a person.
type PauseID int

// Limits bound a goal. A person's Retry grants them anew.
type Limits struct {
	Rounds    int           `json:"rounds"`
	WallClock time.Duration `json:"wall_clock"`
}

// Goal is the whole state of one goal.
type Goal struct {
	ID       ID       `json:"id"`
	Contract Contract `json:"contract"`
	Limits   Limits   `json:"limits"`

	State State `json:"state"`
	// Stage is how far the current round has come, and so where it resumes.
	Stage    Stage     `json:"stage"`
	Round    int       `json:"round"`
	RoundCap int       `json:"round_cap"`
	Deadline time.Time `json:"deadline"`
	Attempt  Attempt   `json:"attempt"`
	Tokens   int64     `json:"tokens"`

	// Submission is the worker's latest reply.
	Submission string `json:"submission,omitempty"`
	// Repeated is set when that reply is the previous one again and no tool
	// changed anything in between.
	Repeated bool `json:"repeated,omitempty"`
	// Rulings are the judge's on the latest submission that it looked at.
	Rulings []Ruling `json:"rulings,omitempty"`
	// Feedback holds what the judge said about each round that it turned down.
	Feedback []string `json:"feedback,omitempty"`

	LastPause PauseID `json:"last_pause,omitempty"`
	// Pause is set only in NeedsHuman.
	Pause Pause `json:"pause,omitzero"`
	// EndedBy names the person who ended the goal. It is empty if the judge did.
	EndedBy string `json:"ended_by,omitempty"`
}

// Stage is a part of a round.
type Stage string

// The stages of a round, in order.
const (
	StageWork  Stage = "work"
	StageJudge Stage = "judge"
	StageOver  Stage = "over"
)

// Pause is why a goal waits for a person.
type Pause struct {
	Reason PauseReason `json:"reason"`
	// Cause says what failed, for Infra.
	Cause string `json:"cause,omitempty"`
	// TimeUp tells the wall clock from the round cap, for BudgetExhausted.
	TimeUp bool `json:"time_up,omitempty"`
	// TakenBy names the person who took the goal over.
	TakenBy string `json:"taken_by,omitempty"`
}

// Outcome is the judge's answer in one word.
type Outcome string

// The outcomes of judging.
const (
	Accepted Outcome = "accepted"
	Rejected Outcome = "rejected"
	// Obstructed means that no further round can help without a person.
	Obstructed Outcome = "obstructed"
)

// Verdict is the judge's answer.
type Verdict struct {
	Outcome  Outcome
	Feedback string
	// Rulings is empty when the evaluator decided without the panel.
	Rulings []Ruling
}

// Ruling is the judge's answer on one criterion.
type Ruling struct {
	Criterion CriterionID `json:"criterion"`
	Pass      bool        `json:"pass"`
	Reason    string      `json:"reason"`
}

// LastFeedback returns the judge's latest objection, or "".
func (g Goal) LastFeedback() string {
	if len(g.Feedback) == 0 {
		return ""
	}
	return g.Feedback[len(g.Feedback)-1]
}

// PassedJudge reports whether the goal is done by the judge's word, not a person's.
func (g Goal) PassedJudge() bool { return g.State == Done && g.EndedBy == "" }

// Awaits reports whether the goal still wants the result of that attempt.
func (g Goal) Awaits(a Attempt) bool { return g.State.Running() && g.Attempt == a }
