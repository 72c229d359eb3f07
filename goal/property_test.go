package goal

import (
	"flag"
	"fmt"
	"reflect"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// Defaults only: the command line is parsed afterwards.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "2000"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

// world carries out a goal's effects and checks that they add up.
type world struct {
	*rapid.T
	goal                 Goal
	now, alarm           time.Time
	queued, slot, asking bool
	approved             bool
	announced, retries   int
	closed               int
	owed                 Attempt // which has no result yet
}

func (w *world) perform(effects []Effect) {
	for _, effect := range effects {
		switch e := effect.(type) {
		case JoinQueue:
			w.flip(&w.queued, true, e)
		case LeaveQueue:
			w.flip(&w.queued, false, e)
		case ReleaseSlot:
			w.flip(&w.slot, false, e)
			w.owed = 0
		case Run:
			w.slot, w.owed = true, e.Attempt
		case Close:
			w.closed++
		case SetAlarm:
			w.alarm = e.At
		case ClearAlarm:
			if !e.At.Equal(w.alarm) {
				w.Fatalf("cleared the alarm for %v, but it was set for %v", e.At, w.alarm)
			}
			w.alarm = time.Time{}
		case Ask:
			w.flip(&w.asking, true, e)
		case Withdraw:
			w.flip(&w.asking, false, e)
		case Announce:
			w.announced++
		}
	}
}

func (w *world) flip(held *bool, to bool, cause Effect) {
	if *held == to {
		w.Fatalf("%T out of turn", cause)
	}
	*held = to
}

func (w *world) apply(event Event) {
	before := w.goal
	after, effects := before.Apply(w.now, event)
	decision, decided := event.(Decided)
	if decided = decided && w.asking && decision.Pause == before.LastPause && slices.Contains(before.Pause.Choices(), decision.Choice); decided {
		w.asking, w.approved = false, w.approved || decision.Choice == Approve
	}
	note, noted := event.(Noted)
	if decided && decision.Choice == Retry || noted && w.asking && note.Answers == before.LastPause {
		w.retries++
	}
	judged, _ := event.(Judged)
	passed := judged.Verdict.Outcome == Accepted && judged.Verdict.Source == ByPanel && before.State == Judging && w.owed == judged.Attempt
	w.goal = after
	w.perform(effects)

	terms, pending := after.Terms, after.State == Cancelled && after.Halt() == HaltPending
	gated := terms.PlanFirst || terms.Autonomy == Collaborator
	for rule, holds := range map[string]bool{
		"done needs a pass or a person":  after.State != Done || before.State == Done || passed || decided && decision.Choice == MarkDone,
		"an ended goal stays as it is":   !before.State.Final() || after.State == before.State && after.Attempt == before.Attempt,
		"the contract is frozen":         reflect.DeepEqual(before.Contract, after.Contract),
		"only people grant more rounds":  after.Round <= after.RoundCap && after.RoundCap <= terms.Rounds*(1+w.retries),
		"no work starts past deadline":   after.Attempt == before.Attempt || w.now.Before(after.Deadline),
		"no work starts before approval": !gated || w.approved || after.State != Working,
		"an approved plan stays":         before.Plan.Round == 0 || before.Plan.Text == after.Plan.Text,
		"an operator starts each round":  terms.Autonomy != Operator || after.Round <= w.retries+1,
		"an observer asks only at gates": terms.Autonomy != Observer || !w.asking || after.Pause.Gate(),
		"the queue holds the queued":     w.queued == (after.State == Queued),
		"slots are held by the running":  w.slot == after.State.Running(),
		"a waiting goal has asked":       w.asking == (after.State == NeedsHuman),
		"a goal under way has an alarm":  pending || !w.alarm.IsZero() == (w.queued || w.slot || w.asking && after.Pause.Gate() && terms.needsKickoff()),
		"the end is announced once":      w.announced <= 1 && (w.announced == 1) == (after.State.Final() && !pending),
		"an ended goal is closed once":   w.closed <= 1 && (w.closed == 1) == after.State.Final(),
		"the board shows every change":   after.State == before.State || slices.Contains(effects, Effect(Redraw{})),
	} {
		if !holds {
			w.Fatalf("broken: %s\nevent  %#v\nbefore %+v\nafter  %+v", rule, event, before, after)
		}
	}
}

func oneOf[V any](w *world, values ...V) V { return rapid.SampledFrom(values).Draw(w.T, "") }

// result draws any answer to an attempt, fitting or not.
func (w *world) result(a Attempt) Event {
	words := fmt.Sprint(rapid.IntRange(0, 20).Draw(w.T, "words"))
	submitted := Submitted{Attempt: a, Work: Work{Submission: words, Changed: oneOf(w, true, false), Obstacle: oneOf(w, "", "", "", "stuck")}}
	return oneOf[Event](w,
		submitted, Judged{a, Verdict{Outcome: Rejected, Feedback: words}}, submitted, Planned{a, words}, Ended{a, oneOf(w, false, true)},
		Judged{a, Verdict{Outcome: oneOf(w, Accepted, Obstructed, ""), Source: oneOf(w, ByPanel, ByEvaluator), Feedback: words}},
		Failed{Attempt: a, Reason: oneOf(w, Infra, Restart, Unknown), DeadEnd: oneOf(w, false, true)}, Hung{a})
}

func TestEveryGoalEndsOrWaitsAndNoneIsFalselyDone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := &world{T: t, now: epoch}
		terms := Terms{
			Rounds: rapid.IntRange(1, 5).Draw(t, "rounds"), WallClock: 24 * time.Hour,
			Autonomy: oneOf(w, Approver, Approver, Operator, Collaborator, Observer), PlanFirst: oneOf(w, false, false, true),
		}
		var effects []Effect
		w.goal, effects = New("g1", NewContract("write", "a\nb"), terms, w.now)
		w.perform(effects)

		// Events in any order: early, late, repeated.
		for range rapid.IntRange(0, 80).Draw(t, "events") {
			w.now = w.now.Add(oneOf(w, 0, time.Second, time.Minute, 9*time.Hour))
			offset := oneOf(w, 0, 0, 0, -1, -2, 1)
			result := w.result(w.goal.Attempt + Attempt(offset))
			decision := Decided{w.goal.LastPause + PauseID(offset), oneOf(w, Retry, Approve, Retry, TakeOver, MarkDone, GiveUp), "owner"}
			w.apply(oneOf[Event](w, result, Admitted{}, result, decision, result, AlarmRang{}, Noted{"owner", "words", decision.Pause},
				oneOf[Event](w, result, result, Suspended{}, Stopped{"owner"})))
		}

		// Then nobody comes. Models that never give up, or never answer, must
		// still bring the goal to rest.
		hang, stall := oneOf(w, false, true), oneOf(w, false, true)
		for step := 0; w.queued || w.slot; step++ {
			if step > 2*terms.Rounds+maxStalls {
				t.Fatalf("still under way after %d steps: %+v", step, w.goal)
			}
			switch fresh := fmt.Sprint("new words ", step); {
			case hang:
				w.now = w.alarm
				w.apply(AlarmRang{})
			case w.queued:
				w.apply(Admitted{})
			case stall:
				w.apply(Hung{w.goal.Attempt})
			case w.goal.State == Planning:
				w.apply(Planned{w.goal.Attempt, fresh})
			case w.goal.State == Working:
				w.apply(Submitted{Attempt: w.goal.Attempt, Work: Work{Submission: fresh, Changed: true}})
			default:
				w.apply(Judged{w.goal.Attempt, Verdict{Outcome: Rejected, Feedback: fresh}})
			}
		}
	})
}
