package goal

// PauseID numbers the questions that a goal asks a person.
type PauseID int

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

// Detail tells apart the pauses that share a reason.
type Detail string

// The details, with the reason that each belongs to.
const (
	SameGap    Detail = "same_gap"    // NoProgress: one objection twice in a row
	SameReply  Detail = "same_reply"  // NoProgress: one reply twice, and nothing changed
	SameState  Detail = "same_state"  // NoProgress: back at an earlier round's work and objection
	SameAction Detail = "same_action" // NoProgress: an objection met as it was before

	TimeUp   Detail = "time_up"   // BudgetExhausted, which is otherwise by rounds
	GoalCap  Detail = "goal_cap"  // BudgetExhausted: the goal's spend
	DayCap   Detail = "day_cap"   // BudgetExhausted: its agent's, today
	SpawnCap Detail = "spawn_cap" // BudgetExhausted: its team's members
	Stalled  Detail = "stalled"   // Infra

	SubGoals   Detail = "sub_goals"   // with the reason of the first that is stuck
	Held       Detail = "held"        // Blocked: its parent has paused
	NoSubtasks Detail = "no_subtasks" // Blocked: its team's planner gave none

	Kickoff    Detail = "kickoff"     // Blocked: the start needs approval
	PlanReview Detail = "plan_review" // Blocked: the plan does
	Manual     Detail = "manual"      // Blocked: each round does
)

// Pause is why a goal waits for a person.
type Pause struct {
	Reason PauseReason `json:"reason"`
	Detail Detail      `json:"detail,omitempty"`
	// Cause says what failed, for Infra; which cap was met; which sub-goals are stuck; or what the worker lacks, if it called itself Blocked.
	Cause string `json:"cause,omitempty"`
	// TakenBy names the person who took the goal over.
	TakenBy string `json:"taken_by,omitempty"`
}

// Gate reports whether nothing is wrong, and the goal only waits for leave to go on.
func (p Pause) Gate() bool {
	return p.Detail == Kickoff || p.Detail == PlanReview || p.Detail == Manual
}

// Stuck reports whether the goal's own work has been tried and has not got there, with
// nothing wrong around it.
func (p Pause) Stuck() bool {
	return p.Reason == NoProgress && p.Detail != SubGoals || p.Detail == "" && (p.Reason == BudgetExhausted || p.Reason == Blocked)
}

// Choice is an answer to a pause.
type Choice string

// The answers to a pause.
const (
	Retry    Choice = "retry"
	MarkDone Choice = "done"
	GiveUp   Choice = "giveup"
	TakeOver Choice = "takeover"
	Approve  Choice = "approve"
)

// Choices returns the answers that a pause takes.
func (p Pause) Choices() []Choice {
	switch {
	case p.Detail == Kickoff || p.Detail == PlanReview:
		return []Choice{Approve, GiveUp}
	case p.TakenBy != "":
		return []Choice{Retry, MarkDone, GiveUp}
	}
	return []Choice{Retry, MarkDone, GiveUp, TakeOver}
}
