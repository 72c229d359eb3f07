package goal

import "time"

// Event is something that happened to a goal.
type Event interface{ event() }

type (
	// Admitted gives a queued goal one of the deployment's slots.
	Admitted struct{}

	// Planned brings a plan, for a person to approve.
	Planned struct {
		Attempt Attempt
		Text    string
	}

	// Submitted ends the worker's part of a round.
	Submitted struct {
		Attempt Attempt
		Work    Work
	}

	// Judged ends a round.
	Judged struct {
		Attempt Attempt
		Verdict Verdict
	}

	// Failed means that an attempt will give no result. Reason is Infra,
	// Restart, Unknown, BudgetExhausted for a cap, or that of a sub-goal or a team.
	Failed struct {
		Attempt Attempt
		Reason  PauseReason
		Detail  Detail
		Cause   string
		// DeadEnd means that the round would fail the same way if it resumed.
		DeadEnd bool
	}

	// Hung means that an attempt showed no sign of life, and was cut off.
	Hung struct{ Attempt Attempt }

	// Ended means that an attempt is over, whether or not it was still wanted. It
	// comes before the attempt's result, if there is one.
	Ended struct {
		Attempt Attempt
		// Uncertain is set if it began a change and did not see it end.
		Uncertain bool
	}

	// Suspended pauses a sub-goal, because its parent has.
	Suspended struct{}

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

	// Noted is a person's instruction. If it answers the open pause, it is a Retry
	// too. For a plan that waits, it is a request to change that.
	Noted struct {
		By, Text string
		Answers  PauseID
	}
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

	// Run does what the goal's state names: it plans, works or judges. It leads to
	// Ended, and then to Planned, Submitted, Judged, Hung or Failed.
	Run struct {
		Attempt Attempt
		// Automatic is set for work that the loop's own feedback starts.
		Automatic bool
	}

	// SetAlarm asks for AlarmRang at the given time.
	SetAlarm struct{ At time.Time }
	// ClearAlarm withdraws that request.
	ClearAlarm struct{ At time.Time }

	// Ask offers a person the pause's choices, and leads to Decided.
	Ask struct{ Pause PauseID }
	// Withdraw takes back a question that no button answered.
	Withdraw struct{ By string }
	// Grant gives the goal [Terms.Grants]. Any grant ends with the next Ask or Close.
	Grant struct{}
	// HandOver gives people the best round so far.
	HandOver struct{}

	// Redraw brings the board up to date.
	Redraw struct{}
	// Close takes a goal that has ended off the lists.
	Close struct{}
	// StillStopping tells people that a stopped goal's work has not ended yet.
	StillStopping struct{}
	// Announce tells people how the goal ended.
	Announce struct{}
)

func (Admitted) event()  {}
func (Planned) event()   {}
func (Submitted) event() {}
func (Judged) event()    {}
func (Failed) event()    {}
func (Hung) event()      {}
func (Ended) event()     {}
func (Suspended) event() {}
func (AlarmRang) event() {}
func (Stopped) event()   {}
func (Decided) event()   {}
func (Noted) event()     {}

func (JoinQueue) effect()     {}
func (LeaveQueue) effect()    {}
func (ReleaseSlot) effect()   {}
func (Run) effect()           {}
func (SetAlarm) effect()      {}
func (ClearAlarm) effect()    {}
func (Ask) effect()           {}
func (Withdraw) effect()      {}
func (Grant) effect()         {}
func (HandOver) effect()      {}
func (Redraw) effect()        {}
func (Close) effect()         {}
func (StillStopping) effect() {}
func (Announce) effect()      {}
