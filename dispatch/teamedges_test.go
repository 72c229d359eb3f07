package dispatch_test

import (
	"strings"
	"testing"
	"time"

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
