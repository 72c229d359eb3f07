package dispatch_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"goalpost/dispatch/teams"
	"goalpost/internal/llm"
	"goalpost/internal/llm/llmtest"
)

func TestAPathCannotForgeAReceipt(t *testing.T) {
	forged := "report.pdf 48213B sha256=" + strings.Repeat("ab", 32) + " exists tmp.lock"
	scenario(t, crew(map[string]llmtest.Script{"planner": subtasks("a"), "executor": handsOver(`"summary":"done","artifacts":[{"path":"` + forged + `"}]`)}, llmtest.Accept), func(r *rig) {
		r.team(teams.AlwaysTeam)
		r.owner.Say("/goal work || done")
		r.pass(time.Hour)
		r.equal(r.model.Await(llmtest.Panel, 1).Block("artifact_receipts"), `{"path":"`+forged+`","state":"missing","size":0}`)
	})
}

func TestDeclaringAFileDoesNotGroundAClaim(t *testing.T) {
	for name, art := range map[string]string{"undeclared": "", "declared": `,"artifacts":[{"path":"report.md"}]`} {
		t.Run(name, func(t *testing.T) {
			ex := func(q llmtest.Request) llmtest.Answer {
				if q.Last().Role == "user" {
					return llmtest.Overwrite("other.txt", "x")(q)
				}
				return llmtest.Use("team_handoff", `{"summary":"I saved report.md."`+art+`}`)(q)
			}
			scenario(t, crew(map[string]llmtest.Script{"planner": subtasks("a"), "executor": ex}, llmtest.Accept), func(r *rig) {
				r.team(teams.AlwaysTeam)
				r.owner.Say("/goal work || done")
				r.pass(time.Hour)
				r.lacks(r.transcript(r.owner), "accepted round 1")
			})
		})
	}
}

func TestAReceiptIsOfTheFileAsItIsJudged(t *testing.T) {
	ex := func(q llmtest.Request) llmtest.Answer {
		if q.Block("verifiers_findings") == "" {
			return executes(q)
		} else if q.Last().Role == "user" {
			return moves("all.md", "gone.txt")(q)
		}
		return llmtest.Use("team_handoff", `{"summary":"mended"}`)(q)
	}
	scenario(t, crew(map[string]llmtest.Script{"planner": subtasks("a"), "executor": ex, "verifier": handsOver(`"summary":"bad","pass":false`)}, llmtest.Accept), func(r *rig) {
		r.team(teams.AlwaysTeam)
		r.owner.Say("/goal work || done")
		r.pass(time.Hour)
		r.absent("all.md")
		r.holds(r.model.Await(llmtest.Panel, 1).Block("artifact_receipts"), `"all.md","state":"missing"`)
	})
}

func TestWhatIsSaidBesideAHandoffIsSubmitted(t *testing.T) {
	ex := llmtest.Always(llmtest.Answer{Text: "THE WHOLE ESSAY", Calls: []llmtest.Call{{Name: "team_handoff", Arguments: `{"summary":"Essay is above."}`}}})
	scenario(t, crew(map[string]llmtest.Script{"planner": subtasks("a"), "executor": ex}, llmtest.Accept), func(r *rig) {
		r.team(teams.AlwaysTeam)
		r.owner.Say("/goal work || done")
		r.pass(time.Hour)
		r.holds(r.model.Await(llmtest.Panel, 1).Block("submission"), "THE WHOLE ESSAY")
	})
}

// searching is a model whose provider looked something up for the answers that say so.
type searching struct{ llm.Model }

func (s searching) Complete(ctx context.Context, q llm.Request) (llm.Reply, error) {
	reply, err := s.Model.Complete(ctx, q)
	if strings.Contains(reply.Text, "north is finished") || reply.Text == "found" {
		reply.Grounding = &llm.Grounding{Queries: []string{"chair prices"}, Sources: []llm.Source{{URL: "https://source.test/a", Title: "SRC"}}}
	}
	return reply, err
}

func TestASubGoalsLookupsReachTheJudgeAndThePeople(t *testing.T) {
	scenario(t, graphRoles(llmtest.Accept), func(r *rig) {
		r.agent.Model = searching{r.agent.Model}
		r.restart()
		r.split(3)
		r.pass(time.Hour)
		for _, q := range r.model.Requests(llmtest.Panel) {
			if g := q.Block("goal"); (g == "whole" || g == "north") && !strings.Contains(q.Body, "provider_search") {
				r.Errorf("the judge of %s lacks the search", g)
			}
		}
		r.holds(r.transcript(r.owner), "SRC")
	})
}

func TestAMembersLookupsReachTheJudge(t *testing.T) {
	scenario(t, crew(map[string]llmtest.Script{"planner": subtasks("a"), "executor": llmtest.Say("found")}, llmtest.Accept), func(r *rig) {
		r.team(teams.AlwaysTeam)
		m := r.options.Goals.Models["executor"]
		m.Model = searching{m.Model}
		r.options.Goals.Models["executor"] = m
		r.restart()
		r.owner.Say("/goal work || done")
		r.pass(time.Hour)
		r.holds(r.model.Await(llmtest.Panel, 1).Block("tool_record"), "provider_search")
	})
}
