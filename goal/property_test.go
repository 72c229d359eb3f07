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
	announced, retries   int
	owed                 Effect // the RunWorker or RunJudge that has no result yet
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
			w.owed = nil
		case RunWorker, RunJudge:
			w.slot, w.owed = true, e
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
	decided = decided && w.asking && decision.Pause == before.LastPause
	if decided {
		w.asking = false
		if decision.Choice == Retry {
			w.retries++
		}
	}
	verdict, judged := event.(Judged)
	passed := judged && verdict.Verdict.Outcome == Accepted && w.owed == RunJudge{verdict.Attempt}
	w.goal = after
	w.perform(effects)

	for rule, holds := range map[string]bool{
		"done needs a pass or a person": after.State != Done || before.State == Done || passed || decided && decision.Choice == MarkDone,
		"an ended goal stays as it is":  !before.State.Final() || after.State == before.State && len(effects) == 0,
		"the contract is frozen":        reflect.DeepEqual(before.Contract, after.Contract),
		"only people grant more rounds": after.Round <= after.RoundCap && after.RoundCap <= after.Limits.Rounds*(1+w.retries),
		"no work starts past deadline":  after.Attempt == before.Attempt || w.now.Before(after.Deadline),
		"the queue holds the queued":    w.queued == (after.State == Queued),
		"slots are held by the running": w.slot == after.State.Running(),
		"a waiting goal has asked":      w.asking == (after.State == NeedsHuman),
		"a goal under way has an alarm": !w.alarm.IsZero() == (w.queued || w.slot),
		"the end is announced once":     w.announced <= 1 && (w.announced == 1) == after.State.Final(),
		"the board shows every change":  after.State == before.State || slices.Contains(effects, Effect(Redraw{})),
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
	return oneOf[Event](w,
		Submitted{a, words, oneOf(w, true, false)},
		Judged{a, Verdict{Outcome: Rejected, Feedback: words}},
		Submitted{a, words, true},
		Judged{a, Verdict{Outcome: oneOf(w, Accepted, Obstructed, ""), Feedback: words}},
		Failed{Attempt: a, Reason: oneOf(w, Infra, Restart, Unknown), DeadEnd: oneOf(w, false, true)})
}

func TestEveryGoalEndsOrWaitsAndNoneIsFalselyDone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := &world{T: t, now: epoch}
		limits := Limits{Rounds: rapid.IntRange(1, 5).Draw(t, "rounds"), WallClock: 24 * time.Hour}
		var effects []Effect
		w.goal, effects = New("g1", NewContract("write", "a\nb"), limits, w.now)
		w.perform(effects)

		// Events in any order: early, late, repeated.
		for range rapid.IntRange(0, 80).Draw(t, "events") {
			w.now = w.now.Add(oneOf(w, 0, time.Second, time.Minute, 9*time.Hour))
			offset := oneOf(w, 0, 0, 0, -1, -2, 1)
			result := w.result(w.goal.Attempt + Attempt(offset))
			decision := Decided{w.goal.LastPause + PauseID(offset), oneOf(w, Retry, Retry, TakeOver, MarkDone, GiveUp), "owner"}
			w.apply(oneOf[Event](w, result, Admitted{}, result, decision, result, AlarmRang{}, Spent{1}, oneOf[Event](w, result, result, Stopped{"owner"})))
		}

		// Then nobody comes. Models that never give up, or never answer, must
		// still bring the goal to rest.
		hang := oneOf(w, false, true)
		for step := 0; w.queued || w.slot; step++ {
			if step > 2*limits.Rounds {
				t.Fatalf("still under way after %d steps: %+v", step, w.goal)
			}
			switch fresh := fmt.Sprint("new words ", step); {
			case hang:
				w.now = w.alarm
				w.apply(AlarmRang{})
			case w.queued:
				w.apply(Admitted{})
			case w.goal.State == Working:
				w.apply(Submitted{w.goal.Attempt, fresh, true})
			default:
				w.apply(Judged{w.goal.Attempt, Verdict{Outcome: Rejected, Feedback: fresh}})
			}
		}
	})
}
