package main

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"goalpost/internal/llm/llmtest"
)

// BenchmarkGoal times the gateway's own share of a goal, through the binary: the
// fake model answers at once. Each goal is rejected, blocked, retried and accepted.
func BenchmarkGoal(b *testing.B) {
	i := configured(b, nil, `allow = ["*"]`)
	i.start()
	waits := map[string][]time.Duration{}
	for n := 0; b.Loop(); n++ {
		i.model.SetScript(llmtest.Roles{
			Agent:     llmtest.InTurn(llmtest.Say("one"), llmtest.Say("two"), llmtest.Say("three")),
			Evaluator: llmtest.InTurn(llmtest.Evaluate("continue", "more"), llmtest.Evaluate("blocked", "ask"), llmtest.Evaluate("candidate_complete", "")),
			Panel:     llmtest.Accept,
		}.Script())
		user := i.telegram.User(10 + n)
		until := func(round int, name string, from time.Time) {
			waits[name] = append(waits[name], i.model.Await(llmtest.Agent, 3*n+round).At.Sub(from))
		}
		typed := time.Now()
		user.Say("/goal work || done")
		card := user.Await("needs you")
		pressed := time.Now()
		user.Press(card, "Retry")
		user.Await("· done")
		until(1, "goal", typed)
		until(2, "verdict", i.model.Await(llmtest.Evaluator, 3*n+1).At)
		until(3, "button", pressed)
	}
	for name, all := range waits {
		slices.Sort(all)
		b.ReportMetric(all[len(all)/2].Seconds()*1000, fmt.Sprintf("p50-ms/%s-to-round", name))
	}
}
