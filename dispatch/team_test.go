package dispatch_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"goalpost/agents"
	"goalpost/dispatch/goals"
	"goalpost/dispatch/teams"
	"goalpost/internal/llm"
	"goalpost/internal/llm/llmtest"
	"goalpost/internal/llm/openai"
	"goalpost/internal/testkit"
)

// team gives the agent a planner, an executor, a verifier and a utility, on models of those names.
func (r *rig) team(gate teams.Mode) {
	s := &r.options.Goals
	wish := teams.Wish{Gate: gate, Own: "m", Roles: map[teams.Role]teams.Member{}}
	s.Models = map[string]goals.Model{}
	for _, role := range []teams.Role{teams.Planner, teams.Executor, teams.Verifier, teams.Utility} {
		wire := openai.New(llm.Config{BaseURL: "http://model.test/v1", Model: string(role), Client: testkit.Serve(r, r.model)})
		s.Models[string(role)], wish.Roles[role] = goals.Model{Model: &llm.Reliable{Name: string(role), Wire: wire}, ID: string(role)}, teams.Member{Model: string(role)}
	}
	s.Teams = map[agents.ID]teams.Wish{"assistant": wish}
	s.TeamBudget = teams.Budget{Spawns: 12, TurnsPerRole: 3, Degrade: []teams.Saving{teams.NoUtility, teams.NoRepair, teams.OneExecutor}}
	r.restart()
}

func handsOver(packets ...string) llmtest.Script {
	var calls []llmtest.Call
	for _, packet := range packets {
		calls = append(calls, llmtest.Call{Name: "team_handoff", Arguments: "{" + packet + "}"})
	}
	return llmtest.Then(llmtest.Always(llmtest.Answer{Calls: calls}))
}

func subtasks(names ...string) llmtest.Script {
	var packets []string
	for _, name := range names {
		packets = append(packets, fmt.Sprintf(`"packet_id":%q,"summary":%[1]q`, name))
	}
	return handsOver(packets...)
}

// executes writes the file of its subtask, in a minute.
func executes(req llmtest.Request) llmtest.Answer {
	name := req.Block("your_subtask") + map[bool]string{true: "all"}[req.Block("your_subtask") == ""]
	if req.Last().Role == "user" {
		return after(time.Minute, llmtest.Overwrite(name+".md", name+req.Block("state")))(req)
	}
	return llmtest.Use("team_handoff", fmt.Sprintf(`{"summary":"made %s","artifacts":[{"path":"%[1]s.md"}]}`, name))(req)
}

// crew is a team that does well, but for the scripts that are given by model.
func crew(scripts map[string]llmtest.Script, panel llmtest.Script) llmtest.Script {
	usual := map[string]llmtest.Script{
		"planner": subtasks("a", "b"), "executor": executes, "verifier": handsOver(`"summary":"fine","pass":true`), "utility": llmtest.Say("joined"), "m": llmtest.Say("alone"),
	}
	return llmtest.Roles{Panel: panel, Agent: func(req llmtest.Request) llmtest.Answer {
		if own := scripts[req.Model]; own != nil {
			return own(req)
		}
		return usual[req.Model](req)
	}}.Script()
}

// turns returns the models that have begun a turn, in order, by their first letters.
func (r *rig) turns() (all string) {
	r.pass(time.Hour)
	for _, req := range r.model.Requests(llmtest.Agent) {
		if req.Last().Role == "user" {
			all += req.Model[:1]
		}
	}
	return all
}

func TestATeamDoesARoundAndItsToolCallsAreTheEvidence(t *testing.T) {
	planner := llmtest.InTurn(llmtest.File("write", "early.md", "x"), llmtest.Always(llmtest.Answer{Calls: []llmtest.Call{
		{Name: "team_handoff", Arguments: `{"packet_id":"a","summary":"draft"}`}, {Name: "team_handoff", Arguments: `{"summary":"nameless"}`},
		{Name: "team_handoff", Arguments: `{"packet_id":"b","summary":"b","depends_on":["a"]}`}, {Name: "team_handoff", Arguments: `{"packet_id":"a","summary":"a"}`},
	}}), llmtest.Say("planned"))
	executor := func(req llmtest.Request) llmtest.Answer {
		if req.Block("verifiers_findings") != "" {
			return handsOver(`"summary":"mended","evidence":"full","artifacts":[{"path":"a.md","sha256":"00"},{"path":"../x"},{"path":"no.md"}]`)(req)
		}
		return executes(req)
	}
	scenario(t, crew(map[string]llmtest.Script{"planner": planner, "executor": executor, "verifier": handsOver(`"summary":"b is short","pass":false`)}, llmtest.Accept), func(r *rig) {
		r.team(teams.AlwaysTeam)
		r.owner.Say("/goal work || done || outcome:files:a.md, b.md")
		r.owner.Await("Team: executor · 0 of 2", "🔨 1. a", "⬜ 2. b")
		r.configure(func(s *goals.Settings) { s.Teams = nil }) // which is for the next goal
		r.equal(r.turns(), "peeuve")
		r.owner.Await("accepted round 1", "mended")
		r.equal(fmt.Sprint(r.filesIn(r.owner), len(r.owner.Texts())), "[a.md b.md] 4")
		r.absent("early.md")
		r.holds(r.model.Await(llmtest.Agent, 6).Last().Content, `The result of the subtask "a"`, "made a")
		verifier, panel := r.model.Await(llmtest.Agent, 9), r.model.Await(llmtest.Panel, 1)
		r.equal(fmt.Sprint(len(verifier.Tools), verifier.Block("submission")), "1joined")
		r.holds(verifier.Block("tool_record"), `"tool":"file"`, "b.md")
		r.holds(verifier.Block("artifact_receipts"), "b.md", "made_or_changed")
		r.holds(panel.Block("tool_record"), `"tool":"file"`)
		r.holds(panel.Block("artifact_receipts"), `"hash_wrongly_declared":"00"`, "no.md")
		r.lacks(panel.Body, "team_handoff", "b is short")
		r.holds(r.audit(), "team_gate_decision", "team_round_started", "team_member_spawned verifier", "team_handoff", "team_packet_skipped",
			"team_packet_artifact_refused", "team_packet_artifact_mismatch", "artifact_receipt", "team_packet_fidelity_corrected")
		r.member.Say("/goal work || done")
		r.member.Await("accepted", "alone")
		r.idle()
	})
}

func TestATeamDoesWithLessUntilItsBudgetIsSpent(t *testing.T) {
	round := 0
	objects := func(req llmtest.Request) llmtest.Answer {
		round++
		return llmtest.Reject("C1", fmt.Sprint("objection ", round))(req)
	}
	scenario(t, crew(map[string]llmtest.Script{"planner": subtasks("a", "b", "c", "d")}, objects), func(r *rig) {
		r.team(teams.AlwaysTeam)
		r.owner.Say("/goal research it || done")
		r.equal(r.turns(), "peeeeuv"+"pev")
		card := r.owner.Await("needs you", "max_spawns_per_task", "budget_exhausted")
		r.owner.Await("not accepted", "made all")
		r.holds(r.audit(), "Done without: utility verifier_second_pass executor_replica")
		r.owner.Press(card, "Retry")
		r.equal(r.turns()[10:], "peeeeuv"+"mm") // the last two after max_turns_per_role
	})
}

func TestTheGreyZoneAsksThePlannerFirst(t *testing.T) {
	for want, names := range map[string][]string{"peeeeuv": {"a", "b", "c", "d"}, "pm": {"a", "b", "c"}} {
		t.Run(want, func(t *testing.T) {
			scenario(t, crew(map[string]llmtest.Script{"planner": subtasks(names...)}, llmtest.Accept), func(r *rig) {
				r.options.Goals.Matrix = teams.Matrix{MDE: 0.3, Cells: []teams.Cell{{Role: teams.Executor, Model: "m", Score: 0.5}, {Role: teams.Executor, Model: "executor", Score: 0.8}}}
				r.team(teams.Auto)
				r.member.Say("/goal small || done")
				r.equal(r.turns(), "m")
				r.owner.Say("/goal write a.md || one || two || three")
				r.equal(r.turns(), "m"+want)
				r.holds(r.audit(), "solo [capability_gap]", "grey_zone [capability_gap long_horizon]")
			})
		})
	}
}

func TestATeamOfOneFamilyIsRefusedWhole(t *testing.T) {
	scenario(t, crew(nil, llmtest.Accept), func(r *rig) {
		r.team(teams.AlwaysTeam)
		r.options.Goals.Teams["assistant"].Roles[teams.Verifier] = teams.Member{Model: "executor"}
		r.restart()
		r.owner.Say("/goal work || done")
		r.equal(r.turns(), "m")
		r.holds(r.audit(), "team_refused", "both of the family")
	})
}

func TestAStageThatFailsAsksAPersonAndResumes(t *testing.T) {
	down := llmtest.Always(llmtest.Answer{Status: 401})
	for name, c := range map[string]struct {
		scripts            map[string]llmtest.Script
		card, before, then string
	}{
		"no subtasks":     {map[string]llmtest.Script{"planner": llmtest.Say("just do it")}, "handed over no subtasks", "p", "m"},
		"executor is out": {map[string]llmtest.Script{"executor": down}, "a (executor, executor): not finished", "pee", "eeuv"},
		"executor stalls": {map[string]llmtest.Script{"executor": hang}, "sent nothing for too long", "pee", "eeuv"},
		"it is blocked":   {map[string]llmtest.Script{"executor": handsOver(`"summary":"no password","blocked":true`)}, "no password", "pee", "eeuv"},
		"verifier is out": {map[string]llmtest.Script{"verifier": down}, "", "peeuv", ""},
	} {
		t.Run(name, func(t *testing.T) {
			scenario(t, crew(c.scripts, llmtest.Accept), func(r *rig) {
				r.team(teams.AlwaysTeam)
				r.owner.Say("/goal work || done")
				r.equal(r.turns(), c.before)
				if r.model.SetScript(crew(nil, llmtest.Accept)); c.card != "" {
					r.owner.Press(r.owner.Await("needs you", c.card), "Retry")
				}
				r.equal(r.turns(), c.before+c.then)
				r.owner.Await("accepted")
				r.holds(r.audit(), "team_stage_failed")
			})
		})
	}
}

func TestAStoppedTeamIsSaidToHaveStoppedOnlyOnceItHas(t *testing.T) {
	scenario(t, crew(map[string]llmtest.Script{"executor": llmtest.Use("pay", "{}")}, llmtest.Accept), func(r *rig) {
		r.slowTool()
		r.team(teams.AlwaysTeam)
		r.owner.Say("/goal work || done")
		r.model.Await(llmtest.Agent, 4)
		r.pass(time.Second)
		r.owner.Say("/stop")
		r.pass(5 * time.Second)
		r.lacks(strings.Join(r.owner.Texts(), ""), "was cancelled")
		r.equal(r.turns(), "pee")
		r.owner.Await("was cancelled")
		r.idle()
	})
}
