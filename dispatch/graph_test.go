package dispatch_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"goalpost/agents"
	"goalpost/dispatch/goals"
	"goalpost/dispatch/routing"
	"goalpost/goal"
	"goalpost/internal/llm/llmtest"
)

// diamond is north and south side by side, merge after north, and nothing after south.
var diamond = llmtest.Say(`{"subgoals":[
	{"objective":"north","criteria":["north.md exists"],"depends_on":[]},
	{"objective":"south","criteria":["south.md exists"],"depends_on":[]},
	{"objective":"merge","criteria":["merge.md exists"],"depends_on":[0]}]}`)

// writesItsGoal takes a minute over each step.
func writesItsGoal(req llmtest.Request) llmtest.Answer {
	if name := req.Block("goal"); req.Last().Role == "tool" || name == "whole" {
		return llmtest.Answer{Text: name + " is finished in round " + req.Block("state"), Delay: time.Minute}
	}
	return after(time.Minute, llmtest.Overwrite(req.Block("goal")+".md", req.Block("state")))(req)
}

func rejects(objective string) llmtest.Script {
	return func(req llmtest.Request) llmtest.Answer {
		return map[bool]llmtest.Script{true: llmtest.Reject("C1", "it is thin"), false: llmtest.Accept}[req.Block("goal") == objective](req)
	}
}

func graphRoles(panel llmtest.Script) llmtest.Script {
	return llmtest.Roles{Agent: writesItsGoal, Panel: panel, Split: diamond}.Script()
}

func (r *rig) split(slots int) {
	r.configure(func(s *goals.Settings) { s.Planner, s.MaxConcurrent = true, slots })
	r.owner.Say("/goal whole || all of it")
}

// subGoal returns the id of one of the newest goal's.
func (r *rig) subGoal(number int) string {
	r.owner.Say("/goal log")
	intro := fmt.Sprintf("Sub-goal %d began as ", number)
	_, rest, _ := strings.Cut(r.owner.Await(intro).Text, intro)
	return rest[:6]
}

// rounds returns the goals that the agent has begun a round of, in order.
func (r *rig) rounds() (all string) {
	for _, req := range r.model.Requests(llmtest.Agent) {
		if req.Last().Role == "user" {
			all += req.Block("goal") + " "
		}
	}
	return all
}

func TestSubGoalsRunSideBySideOnOneBoardAndTheParentIsStillJudged(t *testing.T) {
	on(t, editable, func() llmtest.Script {
		return graphRoles(func(req llmtest.Request) llmtest.Answer {
			if req.Block("goal") == "whole" && req.Block("earlier_feedback") == "" {
				return llmtest.Reject("C1", "not all of it")(req)
			}
			return llmtest.Accept(req)
		})
	}, func(r *rig) {
		u := r.owner.Everywhere()
		r.split(3)
		board := u.Await("Sub-goals · 0 of 3", "🔨 1. north · working, round 1 of 3", "🔨 2. south · working", "⬜ 3. merge · not begun")
		r.pass(6*time.Minute + time.Second)
		u.Await("· done", "Sub-goals · 3 of 3")
		u.Await("accepted round 2")
		r.equal(fmt.Sprint(r.filesIn(u), len(u.Texts())), "[merge.md north.md south.md] 5")
		merge, whole := r.model.Await(llmtest.Agent, 5), r.model.Await(llmtest.Agent, 7)
		r.holds(merge.Block("context"), "all of it", "north is finished")
		r.lacks(merge.Body, "south is finished")
		r.holds(whole.Block("results_of_sub_goals"), "south is finished", "merge is finished")
		r.holds(r.model.Await(llmtest.Panel, 4).Block("tool_record"), "north.md", "merge.md")
		r.holds(u.Await("· done", "Sub-goals").Text, "2,280") // every one of the 19 calls
		r.owner.Say("/goal undo " + goalID(board))
		r.owner.Press(u.Await("Put these files back", "north.md", "merge.md"), "Undo")
		r.pass(time.Minute)
		r.absent("south.md")
		r.idle()
	})
}

func TestSubGoalsKeepToTheCapOnGoals(t *testing.T) {
	scenario(t, graphRoles(llmtest.Accept), func(r *rig) {
		r.split(1)
		r.pass(5 * time.Minute)
		r.member.Say("/goal other || done || outcome:files:other.md")
		r.pass(time.Hour)
		r.equal(r.rounds(), "north south merge other whole ")
		for i, all := 1, r.model.Requests(llmtest.Agent); i < len(all); i++ {
			if gap := all[i].At.Sub(all[i-1].At); gap < time.Minute {
				r.Errorf("request %d came %s after the last", i, gap)
			}
		}
		r.calls(llmtest.Split, 1)
		r.owner.Await("accepted")
	})
}

func TestABadPlanLeavesOneGoal(t *testing.T) {
	part := func(after int) string { return fmt.Sprintf(`{"objective":"x","criteria":[],"depends_on":[%d]}`, after) }
	for why, answer := range map[string]llmtest.Answer{
		"in a circle":     {Text: `{"subgoals":[` + part(1) + "," + part(0) + `]}`},
		"is not there":    {Text: `{"subgoals":[` + part(7) + "," + part(-1) + `]}`},
		"not be read":     {Text: "I would split it."},
		"at most 12":      {Text: `{"subgoals":[` + strings.Repeat(part(0)+",", 12) + part(0) + `]}`},
		"refused the key": {Status: 401},
		"":                {Text: `{"subgoals":[]}`},
	} {
		t.Run(why, func(t *testing.T) {
			scenario(t, llmtest.Roles{Agent: writesItsGoal, Panel: llmtest.Accept, Split: llmtest.Always(answer)}.Script(), func(r *rig) {
				r.split(3)
				r.owner.Await("accepted round 1")
				r.equal(r.rounds(), "whole ")
				r.equal(fmt.Sprint(strings.Contains(r.audit(), "goal_split_refused")), fmt.Sprint(why != ""))
				if answer.Status == 0 {
					r.holds(r.audit(), why)
				}
			})
		})
	}
}

func TestAStuckSubGoalPausesItsDependantsUnderOneCard(t *testing.T) {
	scenario(t, graphRoles(rejects("north")), func(r *rig) {
		r.split(3)
		r.pass(time.Hour)
		card := r.owner.Await("needs you", "Sub-goal 1 (north, g", "it is thin", "Paused with it: 3", "no_progress")
		r.owner.Await("✅ 2. south", "⏸ 3. merge")
		r.equal(fmt.Sprint(len(r.owner.Texts())), "2")
		sub := r.subGoal(1)
		r.restart()
		r.model.SetScript(graphRoles(llmtest.Accept))
		replyTo(r.owner, card, "use the atlas")
		r.pass(time.Hour)
		r.owner.Await("accepted round 1")
		r.equal(fmt.Sprint(strings.Count(r.rounds(), "south"), strings.Count(r.rounds(), "north")), "1 3")
		r.holds(r.model.Await(llmtest.Agent, 7).Block("notes_from_people"), "use the atlas")
		r.answers(r.owner, "/goal status "+sub, "done")
		r.idle()
	})
}

func TestAGoalDoesWithoutASubGoalThatIsStuckTwice(t *testing.T) {
	scenario(t, graphRoles(rejects("north")), func(r *rig) {
		r.split(3)
		r.pass(time.Hour)
		r.owner.Press(r.owner.Await("needs you", "goes on with round 1"), "Retry")
		r.pass(time.Hour)
		r.owner.Press(r.owner.Await("needs you", "tried twice", "starts round 2"), "Retry")
		r.pass(time.Hour)
		r.owner.Await("accepted round 2")
		all := r.model.Requests(llmtest.Agent)
		r.holds(all[len(all)-1].Block("results_of_sub_goals"), "not achieved", "south is finished")
		r.lacks(r.records("goal/"), `"state":"needs_human"`)
	})
}

func TestARestartOrAStopReachesEverySubGoal(t *testing.T) {
	scenario(t, graphRoles(llmtest.Accept), func(r *rig) {
		r.split(3)
		r.pass(150 * time.Second)
		r.restart()
		r.owner.Press(r.owner.Await("needs you", "Paused by a restart"), "Retry")
		r.pass(90 * time.Second)
		sub := r.subGoal(3)
		r.answers(r.owner, "/goal stop "+sub, "is a sub-goal")
		r.owner.Say("/stop")
		r.owner.Await("was cancelled", "/goal changes")
		before := len(r.model.Requests(llmtest.Agent))
		r.pass(time.Hour)
		r.calls(llmtest.Agent, before)
		r.equal(fmt.Sprint(strings.Count(r.rounds(), "north"), r.records("goal-slot/"), r.records("goal-waiting/")), "1")
		r.idle()
	})
}

func TestSubGoalsShareTheirGoalsCapAndItsClock(t *testing.T) {
	scenario(t, graphRoles(llmtest.Accept), func(r *rig) {
		r.configure(func(s *goals.Settings) { s.Caps.Goal.Tokens, s.WallClock = 1_000_000, 90*time.Second })
		r.split(3)
		r.pass(time.Hour)
		card := r.owner.Await("needs you", "90 seconds")
		r.calls(llmtest.Agent, 4)
		r.configure(func(s *goals.Settings) { s.Caps.Goal.Tokens = 5000 })
		r.owner.Press(card, "Retry")
		card = r.owner.Await("needs you", "goal_tokens")
		r.configure(func(s *goals.Settings) { s.Caps.Goal.Tokens = 1_000_000 })
		for range 4 {
			if r.owner.Press(card, "Retry"); !strings.Contains(r.transcript(r.owner), "accepted") {
				r.pass(time.Hour)
				card = r.owner.Await("needs you")
			}
		}
		r.owner.Await("accepted round 1")
		r.equal(fmt.Sprint(strings.Count(r.rounds(), "north")), "1")
	})
}

func TestAPolicyPicksAGoalsAgent(t *testing.T) {
	choice := "b"
	script := func(req llmtest.Request) llmtest.Answer {
		if req.Offers("assign") {
			return llmtest.Use("assign", `{"agent":"`+choice+`"}`)(req)
		}
		return llmtest.Answer{Text: "by " + speaker(req)}
	}
	scenario(t, llmtest.Roles{Agent: script, Panel: llmtest.Accept}.Script(), func(r *rig) {
		r.options.Bindings[routing.Place{Channel: "elsewhere"}] = "bound"
		r.options.Goals.Autonomy = map[agents.ID]goal.Autonomy{"careful": goal.Operator}
		r.options.Goals.Policy = goals.RoundRobin
		r.connect("a", "b", "bound", "careful", "off")
		r.owner.Say("/agent stop off")
		doers := func(goals int) (all string) {
			for range goals {
				r.member.Say("/goal work || done")
				texts := strings.Fields(r.transcript(r.member))
				all += texts[len(texts)-1] + " "
				r.restart()
			}
			return all
		}
		r.equal(doers(4), "a assistant b a ")
		r.member.Await("Agent: b")
		r.configure(func(s *goals.Settings) { s.Policy = goals.LLMSelect })
		r.equal(doers(1), "b ")
		choice = "bound"
		r.equal(doers(1), "assistant ")
		r.member.Say("/agent a")
		r.equal(doers(1), "a ")
		r.configure(func(s *goals.Settings) { s.Policy = goals.RoleTeam })
		r.equal(doers(1), "a ")
		r.holds(r.audit(), "by llm_select", "named no agent from the list", "by role_team")
	})
}

func TestANoteReachesTheSubGoalsThatAreUnderWay(t *testing.T) {
	two := llmtest.Say(`{"subgoals":[{"objective":"north","criteria":["n"],"depends_on":[]},{"objective":"south","criteria":["s"],"depends_on":[]}]}`)
	panel := func(q llmtest.Request) llmtest.Answer {
		if q.Block("goal") == "north" && q.Block("earlier_feedback") == "" {
			return llmtest.Reject("C1", "thin")(q)
		}
		return llmtest.Accept(q)
	}
	scenario(t, llmtest.Roles{Agent: writesItsGoal, Panel: panel, Split: two}.Script(), func(r *rig) {
		r.split(3)
		r.pass(10 * time.Second)
		replyTo(r.owner, r.owner.Await("Sub-goals"), "use the atlas")
		r.pass(time.Hour)
		var heard string
		for _, q := range r.model.Requests(llmtest.Agent) {
			if q.Last().Role == "user" && strings.Contains(q.Body, "use the atlas") {
				heard += q.Block("goal") + " "
			}
		}
		r.equal(heard, "north whole ")
	})
}

func TestABoardWithManySubGoalsFitsOneMessage(t *testing.T) {
	var parts []string
	for i := range 8 {
		parts = append(parts, fmt.Sprintf(`{"objective":"Look into the prices and terms of supplier number %d and sum them up","criteria":["x"],"depends_on":[]}`, i))
	}
	split := llmtest.Say(`{"subgoals":[` + strings.Join(parts, ",") + `]}`)
	onDiscord.play(t, llmtest.Roles{Agent: llmtest.Say("x"), Split: split, Panel: llmtest.Reject("C1", strings.Repeat("The prices have no source. ", 10))}.Script(), func(r *rig) {
		u := r.owner.Everywhere()
		r.configure(func(s *goals.Settings) { s.Planner = true })
		r.owner.Say("/goal Compare eight suppliers of office chairs and recommend one" + strings.Repeat(" || The comparison names each supplier with its price and terms", 5))
		r.pass(time.Hour)
		r.holds(u.Texts()[0], "Sub-goals ·", "8. Look", "okens")
	})
}

func TestUndoneSubGoalsNoLongerCountAsDone(t *testing.T) {
	scenario(t, graphRoles(rejects("north")), func(r *rig) {
		r.split(3)
		r.pass(time.Hour)
		card := r.owner.Await("needs you")
		r.owner.Say("/goal undo")
		r.owner.Press(r.owner.Await("Put these files back"), "Undo")
		r.pass(time.Minute)
		r.model.SetScript(graphRoles(llmtest.Accept))
		r.owner.Press(card, "Retry")
		r.pass(time.Hour)
		all := r.model.Requests(llmtest.Agent)
		r.absent("south.md")
		r.equal(all[len(all)-1].Block("goal"), "whole")
		r.lacks(all[len(all)-1].Body, "south is finished")
	})
}

func TestARestartPausesAWholeGraph(t *testing.T) {
	scenario(t, graphRoles(llmtest.Accept), func(r *rig) {
		r.split(1)
		r.pass(30 * time.Second)
		r.restart()
		r.pass(time.Hour)
		r.owner.Await("needs you", "restart")
		r.equal(r.rounds(), "north ")
	})
}
