package goal

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

const (
	// maxStalls is how often a round that hangs is started again.
	maxStalls = 2
	// stopGrace is how long a stop may take before people are told that it is slow.
	stopGrace = 3 * time.Second
)

// New creates a goal: queued, or waiting for leave to start.
func New(id ID, contract Contract, terms Terms, now time.Time) (Goal, []Effect) {
	m := machine{now: now, ID: id, Contract: contract, Terms: terms, Stage: StageWork, Round: 1, RoundCap: terms.Rounds}
	switch {
	case terms.PlanFirst: // whose approval is also that of the start
		m.Stage = StagePlan
		m.enqueue()
	case terms.needsKickoff():
		m.askToStart(Kickoff)
	case terms.Autonomy == Operator:
		m.pause(Pause{Reason: Blocked, Detail: Manual})
	default:
		m.enqueue()
	}
	return m.Goal, m.effects
}

// Apply returns the goal after an event, and what must be done about it. An
// event that is stale, repeated or out of place changes nothing.
func (g Goal) Apply(now time.Time, event Event) (Goal, []Effect) {
	m := machine{Goal: g, now: now}
	switch e := event.(type) {
	case Admitted:
		if m.State == Queued && !m.pauseIfTimeUp() {
			m.emit(LeaveQueue{})
			m.run(false)
		}
	case Planned:
		if m.Awaits(e.Attempt) && m.State == Planning {
			m.Plan.Text = e.Text
			m.askToStart(PlanReview)
		}
	case Submitted:
		if m.Awaits(e.Attempt) && m.State == Working {
			m.submitted(e)
		}
	case Judged:
		if m.Awaits(e.Attempt) && m.State == Judging {
			m.judged(e.Verdict)
		}
	case Failed:
		if m.Awaits(e.Attempt) {
			if e.DeadEnd && m.State == Working {
				m.Stage = StageOver
			}
			m.pause(Pause{Reason: e.Reason, Detail: e.Detail, Cause: e.Cause})
		}
	case Hung:
		if m.Awaits(e.Attempt) {
			m.hung()
		}
	case Ended:
		m.ended(e)
	case Suspended:
		if m.State == Queued || m.State.Running() {
			m.pause(Pause{Reason: Blocked, Detail: Held})
		}
	case AlarmRang:
		m.alarmRang()
	case Stopped:
		if !m.State.Final() {
			m.withdraw(e.By)
			m.end(Cancelled, e.By)
		}
	case Decided:
		if m.State == NeedsHuman && e.Pause == m.LastPause && slices.Contains(m.Pause.Choices(), e.Choice) {
			m.decided(e)
		}
	case Noted:
		if !m.State.Final() {
			m.noted(e)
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

func (m *machine) submitted(e Submitted) {
	m.Repeated = m.Round > 1 && !e.Work.Changed && digest(e.Work.Submission) == digest(m.Work.Submission)
	e.Work.Memo = cmp.Or(e.Work.Memo, m.Work.Memo)
	if len(e.Work.Claims) == 0 {
		e.Work.Claims = m.Work.Claims // a round with no report changes none
	}
	if e.Work.Obstacle != "" { // it submits nothing, and the feedback is about the last round that did
		e.Work.Submission = strings.TrimSpace(m.Work.Submission + "\n\n" + e.Work.Submission)
	}
	if m.Work, m.Stage = e.Work, StageJudge; e.Work.Obstacle != "" {
		m.Stage = StageOver
		m.pause(Pause{Reason: Blocked, Cause: e.Work.Obstacle})
	} else if !m.pauseIfTimeUp() {
		m.run(false)
	}
}

func (m *machine) judged(v Verdict) {
	accepts := v.Outcome == Accepted && (v.Source == ByPanel || v.Source == ByExternal)
	if !accepts && v.Outcome != Rejected && v.Outcome != Obstructed {
		m.pause(Pause{Reason: Unknown})
		return
	}
	if m.Stage, m.Rulings = StageOver, v.Rulings; accepts {
		m.end(Done, "")
		return
	}
	if score := v.score(); score >= m.Best.Score {
		m.Best = Best{Round: m.Round, Score: score, Submission: m.Work.Submission, Feedback: v.Feedback}
	}
	rulings := slices.Clone(v.Rulings)
	for i := range rulings {
		rulings[i].Reason = ""
	}
	m.Rejections = append(slices.Clip(m.Rejections), Rejection{
		Round: m.Round, Rulings: rulings,
		Feedback: v.Feedback, Gap: m.Contract.gap(v), State: cmp.Or(v.Files, digest(m.Work.Submission)), Action: m.Work.Action,
	})
	switch circling := m.circling(); {
	case v.Outcome == Obstructed:
		m.pause(Pause{Reason: Blocked})
	case m.Round >= m.RoundCap:
		m.pause(Pause{Reason: BudgetExhausted})
	case circling != "":
		m.pause(Pause{Reason: NoProgress, Detail: circling})
	case m.Terms.Autonomy == Operator:
		m.pause(Pause{Reason: Blocked, Detail: Manual})
	case !m.pauseIfTimeUp():
		m.nextRound()
		m.run(true)
	}
}

func (m *machine) hung() {
	if m.Stalls++; m.Stalls > maxStalls {
		m.pause(Pause{Reason: Infra, Detail: Stalled})
	} else if !m.pauseIfTimeUp() {
		m.run(true)
	}
}

func (m *machine) ended(e Ended) {
	pending := m.State == Cancelled && m.Halt() == HaltPending
	m.Ended, m.Uncertain = max(m.Ended, min(e.Attempt, m.Attempt)), m.Uncertain || e.Uncertain
	if pending && m.Halt() != HaltPending {
		m.clearAlarm()
		m.emit(Announce{}, Redraw{})
	}
}

func (m *machine) alarmRang() {
	switch {
	case !m.timeIsUp():
	case m.State == Cancelled:
		m.clearAlarm()
		m.emit(StillStopping{})
	case m.State == NeedsHuman: // a start that nobody approved
		m.withdraw("")
		m.abandon(m.Pause)
	default:
		m.pauseIfTimeUp()
	}
}

func (m *machine) decided(d Decided) {
	if d.Choice == Approve && len(m.Terms.Grants) > 0 && !m.timeIsUp() {
		m.emit(Grant{})
	}
	switch {
	case m.timeIsUp(): // the alarm is on its way
		m.abandon(m.Pause)
	case d.Choice == Approve && m.Stage == StagePlan:
		m.Stage, m.Plan.Round, m.Stalls = StageWork, m.Round, 0
		m.enqueue()
	case d.Choice == Approve || d.Choice == Retry:
		m.retry()
	case d.Choice == MarkDone:
		m.end(Done, d.By)
	case d.Choice == GiveUp:
		m.end(Cancelled, d.By)
	default:
		m.Pause.TakenBy = d.By
		m.ask()
	}
}

func (m *machine) noted(n Noted) {
	if m.Pause.Detail == PlanReview {
		m.Plan.Requests = append(slices.Clip(m.Plan.Requests), n.Text)
		m.withdraw(n.By)
		m.enqueue()
		return
	}
	note := Note{By: n.By, Text: n.Text}
	if m.Pause.Reason == Blocked {
		note.Question = m.Pause.Cause
	}
	m.Notes = append(slices.Clip(m.Notes), note)
	if m.State != NeedsHuman || n.Answers != m.LastPause || !slices.Contains(m.Pause.Choices(), Retry) {
		m.emit(Redraw{})
		return
	}
	if m.withdraw(n.By); m.Stage == StageJudge {
		m.Stage = StageOver // judging the same work again would pass the note over
	}
	m.retry()
}

func (m *machine) retry() {
	// A round that was cut short resumes, so its tool calls are not repeated.
	if m.Stalls = 0; m.Stage == StageOver {
		m.nextRound()
	}
	if m.Round > m.RoundCap {
		m.RoundCap += m.Terms.Rounds
	}
	m.enqueue()
}

func (m *machine) nextRound() {
	if m.Plan.Round == m.Round && len(m.Rejections) == 0 {
		m.Plan.Round++ // nothing has come of it yet
	}
	m.Round, m.Stage, m.Stalls = m.Round+1, StageWork, 0
}

func (m *machine) enqueue() {
	m.State, m.Pause = Queued, Pause{}
	m.emit(JoinQueue{})
	m.setAlarm(m.Terms.WallClock)
	m.emit(Redraw{})
}

func (m *machine) run(automatic bool) {
	m.Attempt++
	if m.State = map[Stage]State{StagePlan: Planning, StageWork: Working, StageJudge: Judging}[m.Stage]; m.State == Working {
		m.GiveNotes()
	}
	m.emit(Run{m.Attempt, automatic}, Redraw{})
}

func (m *machine) setAlarm(after time.Duration) {
	m.clearAlarm()
	m.Deadline = m.now.Add(after)
	m.emit(SetAlarm{m.Deadline})
}

func (m *machine) clearAlarm() {
	if !m.Deadline.IsZero() {
		m.emit(ClearAlarm{m.Deadline})
		m.Deadline = time.Time{}
	}
}

func (m *machine) timeIsUp() bool { return !m.Deadline.IsZero() && !m.now.Before(m.Deadline) }

func (m *machine) pauseIfTimeUp() bool {
	up := m.timeIsUp()
	if up {
		m.pause(Pause{Reason: BudgetExhausted, Detail: TimeUp})
	}
	return up
}

func (m *machine) pause(p Pause) {
	if p.Reason == BudgetExhausted && p.Detail != DayCap && m.Best.Round > 0 {
		m.emit(HandOver{})
	}
	if m.Terms.Autonomy == Observer && !p.Gate() {
		m.abandon(p)
		return
	}
	m.halt()
	m.State, m.Pause = NeedsHuman, p
	m.ask()
}

func (m *machine) askToStart(gate Detail) {
	if m.pause(Pause{Reason: Blocked, Detail: gate}); m.Terms.needsKickoff() {
		m.setAlarm(m.Terms.WallClock)
	}
}

func (m *machine) ask() {
	m.LastPause++
	m.emit(Ask{m.LastPause}, Redraw{})
}

func (m *machine) withdraw(by string) {
	if m.State == NeedsHuman {
		m.emit(Withdraw{by})
	}
}

// abandon ends a goal for a pause that nobody will answer.
func (m *machine) abandon(p Pause) {
	m.end(Cancelled, "")
	m.Pause = p
}

func (m *machine) end(state State, by string) {
	m.halt()
	m.State, m.Pause, m.EndedBy = state, Pause{}, by
	if m.emit(Close{}); state == Cancelled && m.Halt() == HaltPending {
		m.setAlarm(stopGrace)
	} else {
		m.emit(Announce{})
	}
	m.emit(Redraw{})
}

// halt gives up what the goal holds while it is under way.
func (m *machine) halt() {
	switch {
	case m.State == Queued:
		m.emit(LeaveQueue{})
	case m.State.Running():
		m.emit(ReleaseSlot{})
	}
	m.clearAlarm()
}
