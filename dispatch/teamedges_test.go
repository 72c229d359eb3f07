package dispatch_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"goalpost/dispatch/goals"
	"goalpost/internal/llm/llmtest"
)

// stopAndStartDuringACall stops the assistant while b is in a call that cannot be cut off, and
// starts it again before that has ended.
func (r *rig) stopAndStartDuringACall() {
	r.pass(10 * time.Second)
	r.owner.Say("/agent stop assistant")
	r.pass(10 * time.Second)
	r.owner.Say("/agent start assistant")
	r.pass(time.Hour)
}

func TestAPlanThatWasCutOffPassesNoAnswerOffAsItsVerification(t *testing.T) {
	scenario(t, cast{"assistant": llmtest.Then(llmtest.Plan("b one", "a two")), "b": llmtest.Use("pay", "{}")}.script, func(r *rig) {
		r.options.Goals.Delegation.Verifier = "v"
		r.slowTool()
		r.hire("b").Tools = r.agent.Tools
		r.connect("assistant a b", "v")
		r.member.Say("go")
		r.stopAndStartDuringACall()
		r.worked("v", 0)
		_, verification, _ := strings.Cut(r.requestsOf("assistant")[1].Last().Content, "Verification: v")
		r.holds(verification, "gave no answer")
		r.lacks(verification, "a did two")
	})
}

func TestACoordinatorThatIsStartedAgainAtOnceLosesNoAnswers(t *testing.T) {
	scenario(t, cast{"assistant": proposer("a one", "b two"), "b": llmtest.Use("pay", "{}")}.script, func(r *rig) {
		r.slowTool()
		r.hire("b").Tools = r.agent.Tools
		r.reviewPlans()
		r.member.Say("go")
		r.member.Press(r.member.Await("proposes"), "Dispatch")
		r.stopAndStartDuringACall()
		r.equal(fmt.Sprint(strings.Count(r.transcript(r.member), "a did one")), "1")
		r.idle()
	})
}

func TestStoppingAChainPostsTheAnswersOfEachLink(t *testing.T) {
	for name, c := range map[string]struct {
		stop, want string
	}{
		"its head":    {"/agent stop assistant", "1"},
		"its middle":  {"/agent stop l", "1"},
		"its group":   {"/agent stop desk", "1"},
		"its request": {"/stop", "0"},
	} {
		t.Run(name, func(t *testing.T) {
			scenario(t, cast{"assistant": asks("l"), "l": llmtest.Then(llmtest.Plan("a one", "b two")), "b": hang}.script, func(r *rig) {
				r.agent.Team.Group, r.hire("l").Team.Group = "desk", "desk"
				r.connect("assistant l", "l a b")
				r.owner.Say("go")
				r.pass(time.Minute)
				r.owner.Say(c.stop)
				r.pass(time.Hour)
				r.equal(fmt.Sprint(strings.Count(r.transcript(r.owner), "a did one")), c.want)
				r.idle()
			})
		})
	}
}

func TestAShortReportIsNotTakenForSilence(t *testing.T) {
	for said, posts := range map[string]string{
		"The disk is full.\nBackups:\nNothing to report.": "1",
		"Errors:\nNOTHING_TO_REPORT\nOverdue: the rent":   "1",
		"```\nNOTHING_TO_REPORT\n```":                     "0",
		"All is well.\n\nNOTHING_TO_REPORT":               "0",
	} {
		t.Run(said, func(t *testing.T) {
			scenario(t, llmtest.Say(said), func(r *rig) {
				room := r.agenda("", r.due("job", "every 1h"))
				r.pass(90 * time.Minute)
				r.equal(fmt.Sprint(len(room.Texts())), posts)
			})
		})
	}
}

func TestAChangeRestartsAFailingScheduleThatHasBeenTriedSince(t *testing.T) {
	scenario(t, llmtest.Always(llmtest.Answer{Status: 401}), func(r *rig) {
		job := r.due("job", "every 1h")
		room := r.agenda("", job)
		r.pass(6 * time.Hour)
		r.model.SetScript(obliges)
		r.answers(room, "/schedule run job", "did do job")
		job.Request = "it better"
		r.agenda("", job)
		r.pass(time.Hour)
		r.holds(r.transcript(room), "did it better")
	})
}

func TestAScheduleThatPausesAgainAfterAResumeSaysSo(t *testing.T) {
	scenario(t, obliges, func(r *rig) {
		room := r.agenda("")
		id := scheduleID(r.answers(r.member.In(group, 0), "/schedule every 1h one", "Scheduled"))
		rule := r.options.Access[r.name]
		rule.Allow = rule.Allow[1:]
		r.options.Access[r.name] = rule
		r.restart()
		r.pass(2 * time.Hour)
		r.answers(room, "/schedule resume "+id, "Next:")
		r.pass(2 * time.Hour)
		r.equal(fmt.Sprint(strings.Count(r.transcript(room), "not run")), "2")
	})
}

func TestACardForCommandsGoesWithTheLastScheduleThatHasThem(t *testing.T) {
	scenario(t, obliges, func(r *rig) {
		job := r.due("job", "daily 09:00")
		job.Precheck = probe("echo mistyped")
		r.agenda("", job)
		card := r.owner.Await("asks to run this", "mistyped")
		job.Name = "renamed"
		r.agenda("", job)
		r.lacks(r.transcript(r.owner), "renamed", "expired")
		job.Precheck = probe("echo mended")
		r.agenda("", job)
		r.owner.Await("asks to run this", "mended")
		r.holds(r.owner.Press(card, "Approve"), "expired")
		r.agenda("")
		r.equal(r.records("approval-waiting/")+r.records("schedule-question/"), "")
	})
}

func TestNothingIsLeftOfAGoalWhoseCapWasRenewedDuringAWave(t *testing.T) {
	scenario(t, graphRoles(llmtest.Accept), func(r *rig) {
		r.configure(func(s *goals.Settings) { s.Caps.Goal.Tokens = 5000 })
		r.split(3)
		r.pass(time.Hour)
		card := r.owner.Await("needs you", "goal_tokens")
		r.configure(func(s *goals.Settings) { s.Caps.Goal.Tokens = 1_000_000 })
		r.owner.Press(card, "Retry")
		r.pass(time.Hour)
		r.owner.Await("accepted")
		r.isSweptClean()
	})
}

func TestOnlyAReaderOfTheRoomLogIsSentThere(t *testing.T) {
	for _, hears := range []bool{true, false} {
		t.Run(fmt.Sprint(hears), func(t *testing.T) {
			long := llmtest.Say(strings.Repeat("x", 19_000))
			scenario(t, cast{"assistant": llmtest.Then(llmtest.Plan("a one", "b two", "c three")), "a": long, "b": long, "c": long}.script, func(r *rig) {
				r.options.Goals.Delegation.Verifier = "v"
				r.connect("assistant a b c", "v")
				r.agent.Team.HearsRoom = hears
				r.restart()
				r.owner.Say("go")
				for _, req := range []llmtest.Request{r.requestsOf("v")[0], r.requestsOf("assistant")[1]} {
					r.holds(req.Last().Content, "[Cut.")
					r.equal(fmt.Sprint(strings.Contains(req.Last().Content, "in the room log")), fmt.Sprint(req.Offers("room_log")))
				}
			})
		})
	}
}
