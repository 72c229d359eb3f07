package main

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"goalpost/channels/channeltest"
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
		reportMedian(b, all, name+"-to-round")
	}
}

func reportMedian(b *testing.B, all []time.Duration, what string) {
	slices.Sort(all)
	b.ReportMetric(all[len(all)/2].Seconds()*1000, "p50-ms/"+what)
}

// BenchmarkChat times a message to its answer on each channel, through the binary.
func BenchmarkChat(b *testing.B) {
	long := strings.Repeat("Some **bold** text, `code` and a [link](https://example.com).\n\n", 300)
	table := []channeltest.File{{Name: "a.csv", Content: []byte(strings.Repeat("1,2,3,4,5\n", 100_000))}}
	for _, name := range slices.Sorted(maps.Keys(platforms)) {
		b.Run(name, func(b *testing.B) {
			i, fakes := connected(b, func(r llmtest.Request) llmtest.Answer {
				return llmtest.Answer{Text: map[bool]string{true: long}[r.Last().Said() == "long"] + "the end", Whole: true}
			}, "", name)
			i.start()
			fakes[name].AwaitConnected()
			waits, users := map[string][]time.Duration{}, 10
			for b.Loop() {
				for what, post := range map[string]channeltest.Post{"short": {Text: "hi"}, "20KB-answer": {Text: "long"}, "1MB-file": {Files: table}} {
					users++
					user, sent := fakes[name].User(users), time.Now()
					user.Post(post)
					user.Await("the end")
					waits[what] = append(waits[what], time.Since(sent))
				}
			}
			for what, all := range waits {
				reportMedian(b, all, what)
			}
		})
	}
}
