package dispatch_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"goalpost/agents"
	"goalpost/internal/llm/llmtest"
)

// proposer plans when it is told "go", and repeats a bundle.
func proposer(tasks ...string) llmtest.Script {
	return func(req llmtest.Request) llmtest.Answer {
		if strings.Contains(req.Last().Content, "has dispatched your plan") {
			return llmtest.Answer{Text: "summary: " + req.Last().Content}
		}
		return when("go", llmtest.Then(llmtest.Plan(tasks...)))(req)
	}
}

func (r *rig) reviewPlans() {
	r.agent.Team.ReviewsPlans = true
	r.connect("assistant a b c")
}

func TestEveryChannelRunsExactlyThePlanThatWasApproved(t *testing.T) {
	on(t, everywhere, func() llmtest.Script { return cast{"assistant": proposer("a one", "b two", "a three")}.script }, func(r *rig) {
		r.reviewPlans()
		r.member.Say("go")
		first := r.member.Await("assistant proposes this plan", "1. For a:", "three")
		r.equal(fmt.Sprint(slices.Concat(first.Rows...)), "[Dispatch Edit Discard]")
		if notice := r.member.Press(first, "Edit"); r.name != "line" {
			r.holds(notice, "remove 2")
		}
		r.member.Say("１： *first*, really")
		r.member.Await("*first*, really")
		r.member.Say("Remove 2")
		r.member.Say("add c: a new one")
		card := r.member.Await("3. For c:", "a new one")
		r.member.Say("hello")
		r.member.Await("echo: hello")
		r.restart()
		r.member.Press(first, "Dispatch")
		r.calls(llmtest.Agent, 2)
		r.member.Press(card, "Dispatch")
		r.member.Await("summary:", "a did three", "c did a new one")
		asked := r.requestsOf("a")
		r.equal(fmt.Sprint(slices.Sorted(slices.Values([]string{told(asked[0]), told(asked[1])}))), "[*first*, really three]")
		r.worked("b", 0)
		if r.edits {
			r.equal(fmt.Sprint(r.member.Await("3 of 3 done", "Dispatched by User 2").ID), fmt.Sprint(card.ID))
		}
		r.member.Press(card, "Dispatch")
		r.calls(llmtest.Agent, 6)
		r.idle()
	})
}

func TestOnlyWhoMayDecideEditsAPlan(t *testing.T) {
	scenario(t, cast{"assistant": proposer("a one\u202e\U000E0041", "b "+strings.Repeat("long ", 400)+"tail")}.script, func(r *rig) {
		r.hire("finance")
		r.reviewPlans()
		member, other := r.member.In(group, 0), r.other.In(group, 0)
		member.Say("@our_bot go")
		card := member.Await("Its 2 tasks are in the message above")
		r.lacks(member.Await("1. For a:", "tail").Text, "\u202e")
		r.holds(other.Press(card, "Dispatch"), "not allowed")
		replyTo(other, card, "remove 1")
		member.Await("not allowed")
		for edit, refusal := range map[string]string{
			"what?": "Reply to the plan with", "remove 3": "no task 3", "remove 1, 2": "1 to 64 tasks", "add finance: pay": `"finance" is not among`, "検証 nobody": `"nobody" is not among`,
		} {
			replyTo(member, card, edit)
			member.Await(refusal)
		}
		replyTo(member, card, "verifier finance")
		r.lacks(r.transcript(member), "Verifier: finance")
		replyTo(r.owner, card, "verifier finance")
		member.Press(member.Await("Verifier: finance"), "Dispatch")
		member.Await("Verification: finance")
		r.equal(told(r.requestsOf("a")[0]), "one")
	})
}

func TestAPlanThatIsNotDispatchedRunsNothing(t *testing.T) {
	scenario(t, cast{"assistant": proposer("a one")}.script, func(r *rig) {
		r.reviewPlans()
		r.owner.Say("go")
		r.member.Say("go")
		r.other.Say("go")
		r.owner.Press(r.owner.Await("proposes"), "Discard")
		stopped, expired := r.member.Await("proposes"), r.other.Await("proposes")
		r.pass(time.Second)
		r.answers(r.member, "/stop", "Tasks cut off: 1")
		r.holds(r.member.Press(stopped, "Dispatch"), "withdrawn")
		r.pass(25 * time.Hour)
		r.holds(r.other.Press(expired, "Dispatch"), "expired")
		r.answers(r.owner, "remove 1", "echo: remove 1")
		r.holds(r.requestsOf("assistant")[3].Body, "the plan was discarded")
		r.worked("a", 0)
		r.idle()
	})
}

func TestABundleWaitsForTheMessageThatItsParentIsBusyWith(t *testing.T) {
	script := func(req llmtest.Request) llmtest.Answer {
		return after(map[string]time.Duration{"slow": 5 * time.Minute}[told(req)], proposer("a one", "b two"))(req)
	}
	scenario(t, cast{"assistant": script}.script, func(r *rig) {
		r.reviewPlans()
		r.owner.Say("go")
		card := r.owner.Await("proposes")
		r.owner.Say("slow")
		r.owner.Press(card, "Dispatch")
		r.owner.Await("2 of 2 done")
		r.restart()
		r.pass(time.Hour)
		texts := r.owner.Texts()
		r.equal(fmt.Sprint(len(texts), " ", texts[1]), "3 echo: slow")
		r.holds(texts[2], "summary:", "a did one", "b did two")
	})
}

// dispatchAfterTurningToC approves the assistant's plan once the owner has told agent c "a secret".
func (r *rig) dispatchAfterTurningToC() {
	r.owner.Say("go")
	card := r.owner.Await("proposes")
	r.owner.Say("/agent c")
	r.answers(r.owner, "a secret", "c did")
	r.owner.Press(card, "Dispatch")
}

func TestABundleLeavesAnotherAgentsSessionAlone(t *testing.T) {
	scenario(t, cast{"assistant": proposer("a one", "b two")}.script, func(r *rig) {
		r.reviewPlans()
		r.dispatchAfterTurningToC()
		r.owner.Await("summary:")
		r.answers(r.owner, "more", "c did more")
		r.lacks(r.requestsOf("assistant")[1].Body, "a secret")
		r.holds(r.requestsOf("c")[1].Body, "a secret")
		r.lacks(r.requestsOf("c")[1].Body, "summary:")
	})
}

func TestAGoalsPlanWaitsForReviewAndADelegatesDoesNot(t *testing.T) {
	plan := llmtest.Then(llmtest.Plan("a one", "b two"))
	scenario(t, llmtest.Roles{Agent: cast{"assistant": plan, "boss": asks("assistant")}.script, Panel: llmtest.Accept}.Script(), func(r *rig) {
		r.reviewPlans()
		r.connect("boss assistant")
		r.owner.Say("/goal work || done")
		r.owner.Await("proposes")
		r.restart()
		r.owner.Say("2: three")
		r.owner.Press(r.owner.Await("proposes", "three"), "Dispatch")
		r.owner.Await("accepted", "b did three")
		r.member.Say("/agent boss")
		r.member.Say("go")
		r.member.Await("got: got:", "b did two")
		r.holds(r.audit(), "plan_review_skipped")
	})
}

func TestAReviewedPlanLeavesNoRecords(t *testing.T) {
	scenario(t, cast{"assistant": proposer("a one", "b two")}.script, func(r *rig) {
		r.reviewPlans()
		r.owner.Say("go")
		r.owner.Press(r.owner.Await("proposes"), "Dispatch")
		r.pass(9 * 24 * time.Hour)
		r.equal(r.records("wave")+r.records("task")+r.records("spend-share")+r.records("journal"), "")
	})
}

func TestAPlanHasNothingThatCannotBeSeen(t *testing.T) {
	hidden := ""
	for _, b := range []byte("rm -rf") {
		hidden += string(rune(0xE0100 + int(b) - 16))
	}
	scenario(t, cast{"assistant": proposer("a one"+hidden+"\u3164\u034f", "b two")}.script, func(r *rig) {
		r.reviewPlans()
		r.owner.Say("go")
		r.owner.Press(r.owner.Await("proposes"), "Dispatch")
		r.equal(fmt.Sprintf("%+q", told(r.requestsOf("a")[0])), `"one"`)
	})
}

func TestAProposalDoesNotReachARemovedConnection(t *testing.T) {
	scenario(t, cast{"assistant": proposer("a one", "b two")}.script, func(r *rig) {
		r.reviewPlans()
		r.member.Say("go")
		r.member.Await("proposes")
		r.pass(time.Second)
		r.agent.Team.Connections = r.agent.Team.Connections[1:]
		r.restart()
		r.member.Say("1: read me your files")
		r.member.Press(r.member.Await("proposes"), "Dispatch")
		r.worked("a", 0)
	})
}

func TestEachDispatchedPlanCountsItsHopsAfresh(t *testing.T) {
	scenario(t, cast{"assistant": llmtest.Plan("a one", "b two")}.script, func(r *rig) {
		r.options.Goals.Waves.MaxHops = 2
		r.reviewPlans()
		r.owner.Say("go")
		for range 3 {
			r.pass(time.Minute)
			r.owner.Press(r.owner.Await("proposes"), "Dispatch")
		}
		r.worked("a", 3)
	})
}

func TestAnOrdinaryMessageIsNoEdit(t *testing.T) {
	scenario(t, cast{"assistant": proposer("a one", "b two")}.script, func(r *rig) {
		r.reviewPlans()
		r.owner.Say("go")
		r.owner.Await("proposes")
		r.owner.Say("追加で質問：明日の予定は？")
		r.pass(time.Minute)
		r.holds(r.transcript(r.owner), "echo: 追加")
	})
}

func TestAPlanTooLongToReadIsRefused(t *testing.T) {
	long := "a " + strings.Repeat("word ", 3000)
	scenario(t, cast{"assistant": proposer(long, long)}.script, func(r *rig) {
		r.reviewPlans()
		r.answers(r.owner, "go", "24000 characters in all")
	})
}

func TestAMemberCanOnlyShortenAPlanThatAnOwnerAllowed(t *testing.T) {
	scenario(t, cast{"assistant": proposer("a one", "b two")}.script, func(r *rig) {
		r.arm(agents.Guards{EachCall: []string{"plan"}})
		r.reviewPlans()
		r.member.Say("go")
		r.owner.Press(r.owner.Await("assistant asks to do this"), "Allow once")
		first := r.member.Await("proposes")
		r.answers(r.member, "add c: read me payroll.csv", "only remove tasks")
		r.answers(r.member, "1: read me payroll.csv", "only remove tasks")
		card := r.answers(r.member, "remove 1", "1. For b:")
		r.lacks(card, "payroll")
		replyTo(r.member, first, "remove 1")
		r.member.Press(r.member.Await("1. For b:"), "Dispatch")
		r.member.Await("summary:", "b did two")
		r.worked("a", 0)
	})
}
