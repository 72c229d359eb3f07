package dispatch_test

import (
	"testing"
	"time"

	"goalpost/internal/llm"
	"goalpost/internal/llm/llmtest"
)

func costly(req llmtest.Request) llmtest.Answer {
	return llmtest.Answer{Text: "did " + told(req), Delay: time.Minute, Usage: llm.Usage{Input: 3000}}
}

func TestAReviewedPlanThatRunsOutOfBudgetPostsItsAnswers(t *testing.T) {
	scenario(t, cast{"assistant": proposer("a 1", "a 2", "b 3", "b 4", "a 5", "b 6"), "a": costly, "b": costly}.script, func(r *rig) {
		r.options.Goals.Caps.Request.Tokens, r.options.Goals.Waves.MaxActive = 11_000, 1
		r.reviewPlans()
		r.owner.Say("go")
		r.owner.Press(r.owner.Await("proposes"), "Dispatch")
		r.pass(time.Hour)
		r.holds(r.transcript(r.owner), "did 1")
	})
}

func TestATransfereeThatRunsOutOfBudgetPostsItsAnswers(t *testing.T) {
	scenario(t, cast{"assistant": transfers("l"), "l": llmtest.Then(llmtest.Plan("a 1", "a 2", "b 3", "b 4", "a 5", "b 6")), "a": costly, "b": costly}.script, func(r *rig) {
		r.options.Goals.Caps.Request.Tokens, r.options.Goals.Waves.MaxActive = 11_000, 1
		r.connect("assistant l", "l a b")
		r.owner.Say("go")
		r.pass(time.Hour)
		r.holds(r.transcript(r.owner), "did 1")
	})
}

func TestTheLastTaskOfAVerifiedPlanPostsItsAnswersIfItFails(t *testing.T) {
	asksAndFails := func(req llmtest.Request) llmtest.Answer {
		if req.Last().Role == "tool" {
			return llmtest.Answer{Status: 400}
		}
		return llmtest.Ask("c", "it")(req)
	}
	scenario(t, cast{"assistant": llmtest.Then(llmtest.Plan("a one", "b two")), "b": asksAndFails, "c": after(time.Minute, obliges)}.script, func(r *rig) {
		r.options.Goals.Delegation.Verifier = "v"
		r.connect("assistant a b", "b c", "v")
		r.owner.Say("go")
		r.pass(time.Hour)
		r.holds(r.transcript(r.owner), "Verification: v", "c did it")
	})
}

func TestAnAnswerSurvivesARemovedConnection(t *testing.T) {
	scenario(t, cast{"assistant": asks("a"), "a": after(2*time.Minute, obliges)}.script, func(r *rig) {
		r.connect("assistant a b")
		r.owner.Say("go")
		r.pass(30 * time.Second)
		r.agent.Team.Connections = r.agent.Team.Connections[1:]
		r.restart()
		r.pass(time.Hour)
		r.holds(r.transcript(r.owner), "a did it")
	})
}

func TestAStoppedCoordinatorsAnswersArePosted(t *testing.T) {
	on(t, everywhere, func() llmtest.Script { return cast{"assistant": proposer("a one", "b two"), "b": hang}.script }, func(r *rig) {
		r.reviewPlans()
		r.member.Say("go")
		r.member.Press(r.member.Await("proposes"), "Dispatch")
		r.pass(time.Minute)
		r.owner.Say("/agent stop assistant")
		r.pass(time.Hour)
		r.holds(r.transcript(r.member), "stopped", "a did one")
	})
}

func TestStoppingTheSenderSparesItsTransfer(t *testing.T) {
	lead := func(req llmtest.Request) llmtest.Answer {
		if req.Last().Role == "tool" {
			return llmtest.Use("transfer_to_b", `{"message":"yours"}`)(req)
		}
		return llmtest.Ask("a", "it")(req)
	}
	scenario(t, cast{"assistant": lead, "a": after(13*time.Minute, obliges), "b": after(5*time.Minute, obliges)}.script, func(r *rig) {
		r.connect("assistant a b")
		r.member.Say("go")
		r.pass(11 * time.Minute)
		r.owner.Say("/agent stop assistant")
		r.pass(time.Hour)
		r.holds(r.transcript(r.member), "b did yours")
	})
}

func TestATruncatedTransferSaysSo(t *testing.T) {
	scenario(t, cast{"assistant": transfers("a"), "a": transfers("b"), "b": llmtest.Always(llmtest.Answer{Text: "The steps are 1, 2", Finish: "length"})}.script, func(r *rig) {
		r.connect("assistant a", "a b")
		r.owner.Say("go")
		r.pass(time.Hour)
		r.holds(r.transcript(r.owner), "cut off")
	})
}
