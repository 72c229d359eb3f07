package dispatch_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"goalpost/agents"
	"goalpost/dispatch/goals"
	"goalpost/dispatch/teams"
	"goalpost/internal/llm/llmtest"
)

func TestANoteReachesAnExecutorThatResumes(t *testing.T) {
	scenario(t, crew(map[string]llmtest.Script{"planner": subtasks("a"), "executor": llmtest.Always(llmtest.Answer{Status: 401})}, llmtest.Accept), func(r *rig) {
		r.team(teams.AlwaysTeam)
		r.owner.Say("/goal work || done")
		r.pass(time.Hour)
		r.model.SetScript(crew(nil, llmtest.Accept))
		replyTo(r.owner, r.owner.Await("needs you"), "do NOT email the client")
		r.pass(time.Hour)
		r.owner.Await("accepted")
		r.holds(r.lastOfExecutors().Body, "do NOT email")
	})
}

func (r *rig) lastOfExecutors() (last llmtest.Request) {
	for _, req := range r.model.Requests(llmtest.Agent) {
		if req.Model == "executor" {
			last = req
		}
	}
	return last
}

func TestOnlyTheExecutorThatWasRefusedIsReplaced(t *testing.T) {
	down := true
	ex := func(q llmtest.Request) llmtest.Answer {
		switch {
		case q.Block("your_subtask") == "b" && down:
			return llmtest.Answer{Status: 400, Text: `{"error":{"message":"bad"}}`}
		case q.Block("your_subtask") == "a" && q.Last().Role == "user":
			return uses("pay", "invoice")(q)
		}
		return llmtest.Use("team_handoff", `{"summary":"PAID-ALREADY"}`)(q)
	}
	scenario(t, crew(map[string]llmtest.Script{"executor": ex}, llmtest.Accept), func(r *rig) {
		runs := r.arm(agents.Guards{})
		r.team(teams.AlwaysTeam)
		r.owner.Say("/goal work || done")
		r.pass(time.Hour)
		down = false
		r.owner.Press(r.owner.Await("needs you"), "Retry")
		r.pass(time.Hour)
		r.ran(runs, 1)
		r.holds(r.lastOfExecutors().Block("results_of_finished_subtasks"), "PAID-ALREADY")
		r.owner.Await("accepted round 1")
	})
}

func TestABlockedSubtaskHoldsUpThoseThatNeedIt(t *testing.T) {
	ex := func(q llmtest.Request) llmtest.Answer {
		if q.Block("your_subtask") == "backup" {
			return llmtest.Use("team_handoff", `{"summary":"no password","blocked":true}`)(q)
		} else if q.Last().Role == "user" {
			return uses("pay", "wipe")(q)
		}
		return llmtest.Say("wiped")(q)
	}
	scenario(t, crew(map[string]llmtest.Script{"executor": ex, "planner": handsOver(`"packet_id":"backup","summary":"backup"`, `"packet_id":"wipe","summary":"wipe","depends_on":["backup"]`)}, llmtest.Accept), func(r *rig) {
		runs := r.arm(agents.Guards{})
		r.team(teams.AlwaysTeam)
		r.owner.Say("/goal work || done")
		r.pass(time.Hour)
		r.ran(runs, 0)
	})
}

func TestAModelThatLeavesTheConfigRepeatsNoWork(t *testing.T) {
	pays := func(q llmtest.Request) llmtest.Answer {
		if q.Last().Role == "user" {
			return uses("pay", "invoice")(q)
		}
		return llmtest.Say("paid")(q)
	}
	scenario(t, crew(map[string]llmtest.Script{"planner": subtasks("a"), "executor": pays, "m": pays, "verifier": hang}, llmtest.Accept), func(r *rig) {
		runs := r.arm(agents.Guards{})
		r.team(teams.AlwaysTeam)
		r.owner.Say("/goal work || done")
		r.pass(time.Minute)
		delete(r.options.Goals.Models, "verifier") // the operator renames the model that hangs
		r.restart()
		r.owner.Press(r.owner.Await("needs you"), "Retry")
		r.pass(time.Hour)
		r.ran(runs, 1)
		r.holds(r.audit()+r.transcript(r.owner), "no longer in the config")
	})
}

func TestAPlanThatNoBudgetFitsIsDoneAlone(t *testing.T) {
	scenario(t, crew(map[string]llmtest.Script{"planner": subtasks("a", "b", "c", "d")}, llmtest.Accept), func(r *rig) {
		r.team(teams.AlwaysTeam)
		r.configure(func(s *goals.Settings) {
			s.TeamBudget.Spawns, s.TeamBudget.Degrade = 4, []teams.Saving{teams.NoUtility, teams.NoRepair}
		})
		r.owner.Say("/goal work || done")
		r.equal(r.turns(), "pm")
		r.owner.Await("accepted", "alone")
	})
}

func TestOneExecutorDoesAllOfAPlanWithTooManySubtasks(t *testing.T) {
	names := append(strings.Split("abcdefghijkl", ""), "the thirteenth")
	scenario(t, crew(map[string]llmtest.Script{"planner": subtasks(names...)}, llmtest.Accept), func(r *rig) {
		r.team(teams.AlwaysTeam)
		r.owner.Say("/goal work || done")
		r.equal(r.turns(), "pev")
		r.holds(r.lastOfExecutors().Block("subtasks"), "a\n", "the thirteenth")
		r.holds(r.audit(), "at most 12 subtasks")
	})
}

func TestAMemberThatWaitsForAnOwnerFreesItsGoalsSlot(t *testing.T) {
	scenario(t, crew(map[string]llmtest.Script{"planner": subtasks("a"), "executor": llmtest.Then(uses("run", "ls"))}, llmtest.Accept), func(r *rig) {
		r.arm(agents.Guards{})
		r.team(teams.AlwaysTeam)
		r.configure(func(s *goals.Settings) { s.MaxConcurrent = 1 })
		r.owner.Say("/goal work || done")
		r.pass(time.Minute)
		r.configure(func(s *goals.Settings) { s.Teams = nil })
		r.member.Say("/goal other || done")
		r.pass(50 * time.Minute)
		r.holds(r.transcript(r.member), "accepted")
	})
}

func TestACommandBesideAnotherMembersEditsCanBeUndone(t *testing.T) {
	ex := func(q llmtest.Request) llmtest.Answer {
		n := 0
		for _, m := range q.Messages {
			if m.Role == "tool" {
				n++
			}
		}
		switch sub := q.Block("your_subtask"); {
		case sub == "a" && n == 0:
			return after(10*time.Second, llmtest.Use("pay", "{}"))(q) // runs 10s..70s and writes nothing
		case sub == "b" && n < 2:
			return after(time.Duration(1+20*n)*time.Second, llmtest.Overwrite("b.md", fmt.Sprint("draft ", n)))(q)
		}
		return llmtest.Say("ok")(q)
	}
	scenario(t, crew(map[string]llmtest.Script{"executor": ex}, llmtest.Accept), func(r *rig) {
		r.slowTool()
		r.team(teams.AlwaysTeam)
		r.owner.Say("/goal work || done")
		r.pass(time.Hour)
		r.owner.Say("/goal undo")
		r.holds(r.transcript(r.owner), "Put these files back")
	})
}

func TestGraphsAndTeamsEndWhateverInterruptsThem(t *testing.T) {
	for seed := range uint64(24) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			rnd, team := rand.New(rand.NewPCG(seed, 1)), seed%2 == 0
			script := graphRoles(llmtest.Accept)
			if team {
				script = crew(map[string]llmtest.Script{"planner": subtasks("a", "b", "c")}, llmtest.Accept)
			}
			scenario(t, script, func(r *rig) {
				g := &r.options.Goals
				g.Planner, g.MaxConcurrent, g.ResumeOnRestart = !team, 1+rnd.IntN(3), rnd.IntN(2) == 0
				g.WallClock, g.Waves.MaxActive = time.Duration(2+rnd.IntN(3))*time.Minute, 1+rnd.IntN(3)
				if rnd.IntN(3) == 0 {
					g.Caps.Goal.Tokens = int64(6000 + rnd.IntN(4000))
				}
				if r.restart(); team {
					r.team(teams.AlwaysTeam)
				}
				r.owner.Say("/goal whole || all of it")
				pressed, stopped := 0, false
				for step := range 90 {
					r.pass(time.Duration(rnd.IntN(3)) * 30 * time.Second)
					all := strings.Join(r.owner.Texts(), "\n")
					if strings.Contains(all, "is done.") || strings.Contains(all, "was cancelled") {
						break
					}
					if n := strings.Count(all, "needs you"); n > pressed {
						pressed = n
						r.owner.Press(r.owner.Await("needs you"), "Retry")
					}
					switch n := rnd.IntN(24); {
					case step > 12:
					case n < 5:
						r.restart()
					case n == 5:
						r.owner.Say("/stop")
						stopped = true
					case n == 6:
						r.owner.Say("/agent stop assistant")
						r.pass(time.Second)
						r.owner.Say("/agent start assistant")
					}
				}
				r.pass(10 * time.Minute)
				all := r.transcript(r.owner)
				if !strings.Contains(all, "is done.") && (!stopped || !strings.Contains(all, "was cancelled")) {
					r.Errorf("not ended: %.1500s", all)
				}
				r.idle()
				r.equal(r.records("goal-slot/")+r.records("goal-waiting/"), "")
				r.lacks(r.records("goal/"), `"state":"needs_human"`, `"state":"working"`, `"state":"queued"`)
				if p := r.model.Requests(llmtest.Panel); len(p) > 0 && strings.Count(p[len(p)-1].Block("tool_record"), `"tool":"file"`) > 3 {
					r.Error("repeated", p[len(p)-1].Block("tool_record"))
				}
			})
		})
	}
}
