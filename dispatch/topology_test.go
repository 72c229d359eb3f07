package dispatch_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"goalpost/dispatch/spend"
	"goalpost/internal/llm"
	"goalpost/internal/llm/llmtest"
)

// restless hands work on at random, in every way that it is offered, and seldom stops. Each
// call uses no more than was set aside for it, so the cap must hold exactly.
func restless(random *rand.Rand) llmtest.Script {
	return func(req llmtest.Request) llmtest.Answer {
		answer := llmtest.Answer{Text: "enough", Delay: time.Duration(random.IntN(4)) * 20 * time.Second, Usage: llm.Usage{Input: 100, Output: int64(random.IntN(500))}}
		var asks, transfers []string
		for _, tool := range req.Tools {
			if to, found := strings.CutPrefix(tool.Function.Name, "ask_"); found {
				asks = append(asks, to)
			} else if strings.HasPrefix(tool.Function.Name, "transfer_to_") {
				transfers = append(transfers, tool.Function.Name)
			}
		}
		pick := func(names []string) string { return names[random.IntN(len(names))] }
		message := fmt.Sprint("job ", random.Int())
		switch move := random.IntN(8); {
		case req.Last().Role == "tool" && move < 4 || move == 0 || asks == nil:
		case move < 3 && transfers != nil:
			answer.Calls = []llmtest.Call{{Name: pick(transfers), Arguments: `{"message":"a"}`}, {Name: pick(transfers), Arguments: `{"message":"b"}`}}
		case move < 6 && req.Offers("plan"):
			answer.Calls = llmtest.Plan(pick(asks)+" "+message, pick(asks)+" two", pick(asks)+" three")(req).Calls
		default:
			answer.Calls = llmtest.Ask(pick(asks), message)(req).Calls
		}
		return answer
	}
}

func TestAnyTopologyComesToRestWithinItsBudget(t *testing.T) {
	for seed := range uint64(40) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			worker := restless(rand.New(rand.NewPCG(seed, 1)))
			scenario(t, llmtest.Roles{Agent: worker, Panel: llmtest.Accept}.Script(), func(r *rig) {
				ids := []string{"assistant", "a", "b", "c", "d", "e"}[:2+random.IntN(5)]
				var lines []string
				for i, from := range ids {
					for j, to := range ids {
						if j == i+1 || i != j && random.IntN(2) == 0 {
							lines = append(lines, from+" "+to)
						}
					}
				}
				s, budget := &r.options.Goals, int64(10_000+random.IntN(60_000))
				s.Caps.Request.Tokens, s.Caps.Goal.Tokens, s.Delegation.Patience = budget, budget, time.Duration(1+random.IntN(5))*time.Minute
				s.Waves.MaxActive, s.Waves.QueueDepth, s.Waves.MaxHops = 1+random.IntN(4), random.IntN(8), 2+random.IntN(7)
				if random.IntN(2) == 0 {
					s.Delegation.Verifier = "a"
				}
				r.connect(lines...)
				r.owner.Say([]string{"go", "go", "/goal go || done"}[random.IntN(3)])
				if stops := random.IntN(4) == 0; stops {
					r.pass(time.Duration(random.IntN(200)) * time.Second)
					r.owner.Say("/stop")
				}
				r.pass(12 * time.Hour)
				r.idle()
				r.equal(r.records("goal-slot/")+r.records("petition/"), "")
				var spent llm.Usage
				r.must(spend.Each(r.Context(), r.options.Store, func(e spend.Entry) error { spent = spent.Plus(e.Models.Sum()); return nil }))
				if calls := int64(len(r.model.Requests(llmtest.Agent))); spent.Effective() > budget || spent.Input < 100*calls {
					r.Errorf("%d calls are counted as %+v, with a budget of %d", calls, spent, budget)
				}
				r.model.SetScript(llmtest.Say("still here"))
				r.answers(r.owner, "hello", "still here")
			})
		})
	}
}
