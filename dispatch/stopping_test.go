package dispatch_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"goalpost/dispatch/goals"
	"goalpost/internal/llm"
	"goalpost/internal/llm/llmtest"
	"goalpost/internal/tools"
)

func TestTheStateBlockAdvises(t *testing.T) {
	for streak, advice := range map[int]string{2: "", 3: "Read a result before", 5: "Try another way", 8: "Stop repeating it"} {
		t.Run(fmt.Sprint(streak), func(t *testing.T) {
			var same llmtest.Answer
			for i := range streak {
				same.Calls = append(same.Calls, llmtest.Call{Name: "fd", Arguments: fmt.Sprintf(`{"reason":"%d", "pattern":"a"}`, i)})
			}
			worker := does(writes("a.md", "a"), llmtest.Always(same), llmtest.Use("tasks_update", `{"notes":"Try b."}`), says("I will stop here."))
			scenario(t, llmtest.Roles{Agent: llmtest.InTurn(worker...), Panel: rejectC1("No.")}.Script(), func(r *rig) {
				r.owner.Say("/goal work || done")
				state := block(r.model.Await(llmtest.Agent, len(worker)+1), "state")
				r.holds(state, "Round 2 of 3.", "C1. Judge: not met.", `["a.md"]`, "Your own notes: Try b.", "stopped early", advice)
				if strings.Contains(state, fmt.Sprintf("fd with the same arguments %d times", streak)) != (advice != "") {
					r.Errorf("got %s", state)
				}
				r.holds(r.model.Await(llmtest.Panel, 1).Last().Content, "stopped early")
				r.holds(r.audit(), "premature_stop_suspected", `goal_loop_bail_pattern_total{pattern="stopping_here"}:2`)
			})
		})
	}
}

func TestEarlierGoalsWarnAndTeach(t *testing.T) {
	scenario(t, numbered(says), func(r *rig) {
		briefs := func() (all string) {
			before := len(r.model.Requests(llmtest.Agent))
			r.owner.Say("/goal work || outcome:files:a.md")
			r.pass(time.Minute)
			return block(r.model.Requests(llmtest.Agent)[before], "state")
		}
		r.lacks(briefs()+briefs(), "Warning", "Learnt")
		r.restart()
		r.holds(briefs(), "Warning: 100% of the last 4 rounds", "Learnt from earlier goals: Before you submit, list the files")
		r.owner.Say("/goal log")
		r.owner.Await("a 100% chance of failing", "Evidence: full")
		briefs()
		r.lacks(briefs(), "Learnt")
		r.holds(r.records("timeline/"), "did not help, and is retired")

		r.configure(func(s *goals.Settings) { s.Forecast = false })
		r.lacks(briefs(), "Warning")
		r.calls(llmtest.Evaluator, 0)
	})
}

func TestAStalledRoundResumesAndThenAsks(t *testing.T) {
	scenario(t, llmtest.InTurn(llmtest.File("append", "log.txt", "once"), hang), func(r *rig) {
		r.configure(func(s *goals.Settings) { s.Stall, s.Report = 4*time.Minute, time.Minute })
		r.owner.Say("/goal work || done")
		r.pass(5 * time.Minute)
		r.owner.Await("· working · round 1", "started again (1 so far)")
		r.pass(time.Hour)
		r.owner.Await("needs you", "fell silent three times", "Retry goes on with round 1 where it stopped")
		r.calls(llmtest.Agent, 4)
		r.equal(r.file("log.txt"), "once")
		r.equal(fmt.Sprint(strings.Count(r.transcript(r.owner), "finished no step for 1 minute,")), "1")
	})
}

func TestAnEvaluatorThatHangsLeavesItToThePanel(t *testing.T) {
	scenario(t, llmtest.Roles{Agent: says("Done."), Evaluator: hang, Panel: llmtest.Accept}.Script(), func(r *rig) {
		r.owner.Say("/goal work || done")
		r.pass(10 * time.Minute)
		r.owner.Await("accepted round 1")
		r.holds(r.audit(), "pre_evaluator failed", "sent nothing")
	})
}

func TestAModelThatTricklesIsSlowButNotStalled(t *testing.T) {
	slow := llmtest.Always(llmtest.Answer{Text: strings.Repeat("abc", 6), Pace: 2 * time.Minute})
	scenario(t, llmtest.Roles{Agent: slow, Panel: llmtest.Accept}.Script(), func(r *rig) {
		r.configure(func(s *goals.Settings) { s.Stall = 3 * time.Minute })
		r.owner.Say("/goal work || done")
		r.pass(time.Hour)
		r.holds(r.transcript(r.owner), "no step for 10 minutes, and is still running", "accepted round 1")
		r.calls(llmtest.Agent, 1)
	})
}

func TestTheBreakerHoldsOneConversationBack(t *testing.T) {
	scenario(t, llmtest.Roles{Agent: numbered(says), Panel: numbered(rejectC1)}.Script(), func(r *rig) {
		r.configure(func(s *goals.Settings) {
			s.SimpleRounds, s.Guard = 5, goals.Guard{Window: time.Minute, Max: 2, Cooldown: time.Hour}
		})
		r.owner.Say("/goal work || done")
		r.owner.Await("further ones wait for 1 hour")
		r.restart()
		r.calls(llmtest.Agent, 3)
		r.member.Say("/goal other work || done")
		r.calls(llmtest.Agent, 6)
		r.member.Say("/stop")
		r.member.Await("was cancelled", "(stopped)")
		r.pass(time.Hour)
		r.owner.Await("has had its 5 rounds")
		r.holds(r.audit(), "dispatch_guard_tripped")
	})
}

func TestACardWaitsFifteenSecondsForItsPreview(t *testing.T) {
	roles := blocked
	roles.Preview = hang
	scenario(t, roles.Script(), func(r *rig) {
		start := time.Now()
		r.owner.Say("/goal work || done")
		if r.owner.Await("needs you", "Retry starts round 2", "gave no preview"); time.Since(start) != 15*time.Second {
			r.Errorf("the card took %v", time.Since(start))
		}
		r.member.Say("/goal work || done")
		r.member.Await("needs a person")
		r.member.Say("/goal stop")
		r.lacks(r.transcript(r.member), "needs you")
	})
}

// slowTool gives the agent a change that takes a minute, and cannot be interrupted.
func (r *rig) slowTool() {
	r.agent.Tools = append(r.agent.Tools, tools.Tool{
		Spec: llm.ToolSpec{Name: "pay", Parameters: llm.Object().JSON()},
		Prepare: func(string) (tools.Action, error) {
			return tools.Action{Mutates: true, Run: func(context.Context) (tools.Output, error) {
				time.Sleep(time.Minute)
				return tools.Output{Text: "Paid."}, nil
			}}, nil
		},
	})
}

func TestAStopIsPendingUntilTheCallHasEnded(t *testing.T) {
	scenario(t, llmtest.Use("pay", "{}"), func(r *rig) {
		r.slowTool()
		r.owner.Say("/goal work || done")
		r.pass(time.Second)
		r.holds(r.owner.Press(r.owner.Await("· working"), "Stop"), "Stopping goal")
		r.pass(10 * time.Second)
		r.owner.Await("· cancelled", "cancel_pending")
		r.owner.Await("I will write when it has")
		r.lacks(strings.Join(r.owner.Texts(), "\n"), "(stopped)")
		r.owner.Await("was cancelled by User 1", "(stopped)", "/goal undo")
		r.owner.Await("· cancelled", "(stopped)")
		r.calls(llmtest.Agent, 1)
	})
}

func TestAStopAfterACrashInMidCallIsUncertain(t *testing.T) {
	scenario(t, llmtest.InTurn(llmtest.File("append", "a.txt", "a"), hang), func(r *rig) {
		r.owner.Say("/goal work || done")
		id := goalID(r.owner.Await("· working"))
		r.forget("journal/goal:" + id + ":1/0000000000000000002") // the call's result
		r.restart()
		r.owner.Press(r.owner.Await("needs you", "restart"), "Give up")
		r.owner.Await("was cancelled", "stopped_uncertain")
		r.owner.Say("/goal undo")
		r.owner.Await("a.txt: the outcome of the last call on it is unknown")
	})
}

func TestSettingsChangeWhileGoalsRun(t *testing.T) {
	scenario(t, llmtest.Roles{Agent: after(5*time.Minute, says("Done.")), Panel: llmtest.Accept}.Script(), func(r *rig) {
		r.configure(func(s *goals.Settings) { s.MaxConcurrent = 1 })
		r.owner.Say("/goal one || done")
		r.owner.Say("/goal two || done")
		r.calls(llmtest.Agent, 1)
		r.configure(func(s *goals.Settings) { s.MaxConcurrent = 2 })
		r.calls(llmtest.Agent, 2)
		r.configure(func(s *goals.Settings) { s.Enabled = false })
		r.pass(time.Hour)
		r.calls(llmtest.Evaluator, 0)
		r.configure(func(s *goals.Settings) { s.Enabled = true })
		r.calls(llmtest.Panel, 2)
	})
}
