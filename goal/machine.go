package goal

import (
	"slices"
	"strings"
	"time"

	"goalpost/internal/text"
)

// New creates a goal, queued for its first round.
func New(id ID, contract Contract, limits Limits, now time.Time) (Goal, []Effect) {
	m := machine{now: now, Goal: Goal{
		ID: id, Contract: contract, Limits: limits, Stage: StageWork, Round: 1, RoundCap: limits.Rounds,
	}}
	m.enqueue()
	return m.Goal, m.effects
}

// Apply returns the goal after an event, and what must be done about it. An
// event that is stale, repeated or out of place changes nothing.
func (g Goal) Apply(now time.Time, event Event) (Goal, []Effect) {
	m := machine{Goal: g, now: now}
	switch e := event.(type) {
	case Spent:
		m.Tokens += e.Tokens
	case Admitted:
		if m.State == Queued && !m.pauseIfTimeUp() {
			m.emit(LeaveQueue{})
			m.run()
		}
	case Submitted:
		if m.Awaits(e.Attempt) && m.State == Working {
			m.Repeated = m.Round > 1 && !e.Changed && sameWords(e.Text, m.Submission)
			m.Submission, m.Stage = e.Text, StageJudge
			if !m.pauseIfTimeUp() {
				m.run()
			}
		}
	case Judged:
		if m.Awaits(e.Attempt) && m.State == Judging {
			m.judged(e.Verdict)
		}
	case Failed:
		if m.Awaits(e.Attempt) {
			if e.DeadEnd {
				m.Stage = StageOver
			}
			m.pause(Pause{Reason: e.Reason, Cause: e.Cause})
		}
	case AlarmRang:
		if m.State == Queued || m.State.Running() {
			m.pauseIfTimeUp()
		}
	case Stopped:
		if m.State == NeedsHuman {
			m.emit(Withdraw{})
		}
		if !m.State.Final() {
			m.end(Cancelled, e.By)
		}
	case Decided:
		if m.State == NeedsHuman && e.Pause == m.LastPause {
			m.decided(e)
		}
	}
	return m.Goal, m.effects
}

// machine is a goal in the middle of one transition.
type machine struct {
	Goal
	now     time.Time
	effects []Effect
}

func (m *machine) emit(effects ...Effect) { m.effects = append(m.effects, effects...) }

func (m *machine) judged(v Verdict) {
	if v.Outcome != Accepted && v.Outcome != Rejected && v.Outcome != Obstructed {
		m.pause(Pause{Reason: Unknown})
		return
	}
	m.Stage, m.Rulings = StageOver, v.Rulings
	if v.Outcome == Accepted {
		m.end(Done, "")
		return
	}
	stuck := m.Repeated || len(m.Feedback) > 0 && sameWords(v.Feedback, m.LastFeedback())
	m.Feedback = append(slices.Clip(m.Feedback), v.Feedback)
	switch {
	case v.Outcome == Obstructed:
		m.pause(Pause{Reason: Blocked})
	case stuck:
		m.pause(Pause{Reason: NoProgress})
	case m.Round >= m.RoundCap:
		m.pause(Pause{Reason: BudgetExhausted})
	case !m.pauseIfTimeUp():
		m.nextRound()
		m.run()
	}
}

func (m *machine) decided(d Decided) {
	switch d.Choice {
	case Retry:
		// A round that was cut short resumes, so its tool calls are not repeated.
		if m.Stage == StageOver {
			m.nextRound()
		}
		if m.Round > m.RoundCap {
			m.RoundCap += m.Limits.Rounds
		}
		m.enqueue()
	case MarkDone:
		m.end(Done, d.By)
	case GiveUp:
		m.end(Cancelled, d.By)
	case TakeOver:
		m.Pause.TakenBy = d.By
		m.ask(Retry, MarkDone, GiveUp)
	}
}

func (m *machine) nextRound() { m.Round, m.Stage = m.Round+1, StageWork }

func (m *machine) enqueue() {
	m.State, m.Pause, m.Deadline = Queued, Pause{}, m.now.Add(m.Limits.WallClock)
	m.emit(JoinQueue{}, SetAlarm{m.Deadline}, Redraw{})
}

func (m *machine) run() {
	m.Attempt++
	if m.Stage == StageWork {
		m.State = Working
		m.emit(RunWorker{m.Attempt}, Redraw{})
	} else {
		m.State = Judging
		m.emit(RunJudge{m.Attempt}, Redraw{})
	}
}

func (m *machine) pauseIfTimeUp() bool {
	if m.now.Before(m.Deadline) {
		return false
	}
	m.pause(Pause{Reason: BudgetExhausted, TimeUp: true})
	return true
}

func (m *machine) pause(p Pause) {
	m.halt()
	m.State, m.Pause = NeedsHuman, p
	m.ask(Retry, MarkDone, GiveUp, TakeOver)
}

func (m *machine) ask(choices ...Choice) {
	m.LastPause++
	m.emit(Ask{m.LastPause, choices}, Redraw{})
}

func (m *machine) end(state State, by string) {
	m.halt()
	m.State, m.Pause, m.EndedBy = state, Pause{}, by
	m.emit(Announce{}, Redraw{})
}

// halt gives up what the goal holds while it is under way.
func (m *machine) halt() {
	switch {
	case m.State == Queued:
		m.emit(LeaveQueue{}, ClearAlarm{m.Deadline})
	case m.State.Running():
		m.emit(ReleaseSlot{}, ClearAlarm{m.Deadline})
	}
}

func sameWords(a, b string) bool { return strings.EqualFold(text.OneLine(a), text.OneLine(b)) }
