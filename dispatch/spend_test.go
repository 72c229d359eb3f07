package dispatch_test

import (
	"strings"
	"testing"
	"time"

	"goalpost/dispatch/goals"
	"goalpost/dispatch/spend"
	"goalpost/internal/llm"
	"goalpost/internal/llm/llmtest"
)

// heavy reports 100,000 tokens in, 80,000 of them cached, and 1,000 out: 32,000
// effective ones, for $0.33.
func heavy(script llmtest.Script) llmtest.Script {
	return func(req llmtest.Request) llmtest.Answer {
		answer := script(req)
		answer.Usage = llm.Usage{Input: 100_000, Cached: 80_000, Output: 1000}
		return answer
	}
}

func capped(caps spend.Caps) func(*goals.Settings) { return func(s *goals.Settings) { s.Caps = caps } }

func TestADaysCapStopsAGoalAndOutlivesARestart(t *testing.T) {
	scenario(t, heavy(llmtest.Roles{Agent: says("Done."), Panel: llmtest.Accept}.Script()), func(r *rig) {
		r.configure(capped(spend.Caps{Day: spend.Cap{Tokens: 96_500}}))
		r.owner.Say("hello")
		r.owner.Await("Done.")
		r.owner.Say("/goal work || done") // the worker and the evaluator, and then no panel
		card := r.owner.Await("needs you", "cap for today, 96,500 effective tokens", "asks the judge again")
		r.restart()
		r.member.Say("hello")
		r.member.Await("could not answer", "agent_day_tokens")
		r.calls(llmtest.Agent, 2)
		r.calls(llmtest.Panel, 0)
		r.calls(llmtest.Preview, 0)
		if told := strings.Count(r.transcript(r.owner), "needs you"); told != 1 {
			r.Errorf("told %d times", told)
		}
		r.owner.Say("/usage")
		r.owner.Await("This conversation: $0.33 · 32,000 effective tokens (100,000 in, 80% of it cached; 1,000 out)", "last request had 100,000 tokens",
			"assistant today, in all: $0.99 · 96,000", "96,500 for its day")

		r.pass(24 * time.Hour)
		r.owner.Press(card, "Retry")
		r.owner.Await("· done", "Tokens spent: 404,000 · $1.32")
	})
}

func TestAGoalsCapIsRenewedOnlyByAPerson(t *testing.T) {
	scenario(t, heavy(accepting(writes("a", "1"), writes("b", "2"), writes("c", "3"), says("Done."))), func(r *rig) {
		r.configure(capped(spend.Caps{Goal: spend.Cap{Cost: llm.Dollars(1)}}))
		r.owner.Say("/goal work || done")
		card := r.owner.Await("needs you", "cap for one goal, $1.00", "may spend as much again")
		r.restart()
		r.calls(llmtest.Agent, 3)
		r.owner.Press(card, "Retry")
		r.owner.Await("accepted round 1")
		r.calls(llmtest.Agent, 4)
	})
}

func TestARequestsCapHoldsAcrossARestart(t *testing.T) {
	scenario(t, heavy(llmtest.InTurn(writes("a", "1"), hang, writes("b", "2"), says("Done."))), func(r *rig) {
		r.configure(capped(spend.Caps{Request: spend.Cap{Tokens: 65_000}}))
		r.owner.Say("hello")
		r.model.Await(llmtest.Agent, 2)
		r.restart()
		r.owner.Await("cap for one request", "stays changed")
		r.owner.Say("go on")
		r.owner.Await("Done.")
	})
}

func TestCallsSideBySideCannotPassACapTogether(t *testing.T) {
	scenario(t, after(time.Second, heavy(says("Done."))), func(r *rig) {
		r.configure(capped(spend.Caps{Day: spend.Cap{Tokens: 5000}})) // room for the estimate of one
		r.owner.Say("a")
		r.member.Say("b")
		r.other.Say("c")
		r.calls(llmtest.Agent, 1)
		chats := r.transcript(r.owner) + r.transcript(r.member) + r.transcript(r.other)
		if strings.Count(chats, "cap for today") != 2 {
			r.Errorf("want two refusals:\n%s", chats)
		}
	})
}

func TestACallThatIsStoppedCountsAllTheSame(t *testing.T) {
	scenario(t, llmtest.Always(llmtest.Answer{Text: strings.Repeat("word ", 100), Pace: time.Second}), func(r *rig) {
		r.owner.Say("hello")
		r.pass(10 * time.Second)
		r.owner.Say("/stop")
		r.pass(time.Minute)
		r.holds(r.records("spend/"), `"default":{"input":`, `"cost":`)
	})
}
