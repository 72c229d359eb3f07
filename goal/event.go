package goal

import "time"

// Event is something that happened to a goal.
type Event interface{ event() }

type (
	// Admitted gives a queued goal one of the deployment's slots.
	Admitted struct{}

	// Submitted ends the worker's part of a round.
	Submitted struct {
		Attempt Attempt
		Text    string
		// Changed is set if a tool changed something during the round.
		Changed bool
	}

	// Judged ends a round.
	Judged struct {
		Attempt Attempt
		Verdict Verdict
	}

	// Failed means that an attempt will give no result. Reason is Infra,
	// Restart or Unknown.
	Failed struct {
		Attempt Attempt
		Reason  PauseReason
		Cause   string
		// DeadEnd means that the round would fail the same way if it resumed.
		DeadEnd bool
	}

	// Spent counts tokens, also those of an attempt that came too late.
	Spent struct{ Tokens int64 }

	// AlarmRang asks the goal to look at its deadline.
	AlarmRang struct{}

	// Stopped is a person's stop command or button.
	Stopped struct{ By string }

	// Decided is a person's answer to one pause.
	Decided struct {
		Pause  PauseID
		Choice Choice
		By     string
	}
)

// Choice is an answer to a pause.
type Choice string

// The answers to a pause.
const (
	Retry    Choice = "retry"
	MarkDone Choice = "done"
	GiveUp   Choice = "giveup"
	TakeOver Choice = "takeover"
)

// Effect is something that the caller must do, in the commit that saves the goal.
type Effect interface{ effect() }

type (
	// JoinQueue asks for a slot, which Admitted grants.
	JoinQueue struct{}
	// LeaveQueue withdraws that request.
	LeaveQueue struct{}
	// ReleaseSlot gives the slot back, and cuts off the attempt that is running.
	ReleaseSlot struct{}

	// RunWorker runs or resumes the current round, and leads to Submitted or Failed.
	RunWorker struct{ Attempt Attempt }
	// RunJudge judges the submission, and leads to Judged or Failed.
	RunJudge struct{ Attempt Attempt }

	// SetAlarm asks for AlarmRang at the given time.
	SetAlarm struct{ At time.Time }
	// ClearAlarm withdraws that request.
	ClearAlarm struct{ At time.Time }

	// Ask offers a person the choices, and leads to Decided.
	Ask struct {
		Pause   PauseID
		Choices []Choice
	}
	// Withdraw takes back a question that nobody answered.
	Withdraw struct{}

	// Redraw brings the board up to date.
	Redraw struct{}
	// Announce tells people how the goal ended.
	Announce struct{}
)

func (Admitted) event()  {}
func (Submitted) event() {}
func (Judged) event()    {}
func (Failed) event()    {}
func (Spent) event()     {}
func (AlarmRang) event() {}
func (Stopped) event()   {}
func (Decided) event()   {}

func (JoinQueue) effect()   {}
func (LeaveQueue) effect()  {}
func (ReleaseSlot) effect() {}
func (RunWorker) effect()   {}
func (RunJudge) effect()    {}
func (SetAlarm) effect()    {}
func (ClearAlarm) effect()  {}
func (Ask) effect()         {}
func (Withdraw) effect()    {}
func (Redraw) effect()      {}
func (Announce) effect()    {}
