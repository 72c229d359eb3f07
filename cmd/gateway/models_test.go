package main

import (
	"fmt"
	"strings"
	"testing"

	"goalpost/internal/llm"
	"goalpost/internal/llm/llmtest"
	"goalpost/internal/llm/wires"
)

func TestEveryProtocolTakesAGoalThroughAKill(t *testing.T) {
	for name, protocol := range wires.Protocols {
		t.Run(name, func(t *testing.T) {
			found := &llm.Grounding{Queries: []string{"sales 2026"}, Sources: []llm.Source{{URL: "https://news.test/a", Title: "Sales"}}}
			write := func(req llmtest.Request) llmtest.Answer {
				answer := llmtest.Overwrite("report.md", "42")(req)
				answer.Text, answer.Thinking, answer.Grounding = "Sales rose.", "First the file.", found
				return answer
			}
			i := configured(t, llmtest.Roles{Agent: llmtest.InTurn(write, hang, llmtest.Say("Done.")), Panel: llmtest.Accept}.Script(), owned+"[goal_loop]\nresume_on_restart = \"auto\"")
			search := map[bool]string{true: `"web_search"`}[len(protocol.Tools) > 0]
			for _, model := range []string{"worker", "judge"} {
				i.reconfigure(fmt.Sprintf(`/v1", model = %q`, model), fmt.Sprintf(`%s", protocol = %q, provider_tools = [%s], model = %q`, llmtest.BasePath(name), name, search, model))
			}
			i.reconfigure(`model = "judge"`, `model = "judge", api_key = "env:MODEL_KEY"`)
			p := i.start()
			i.owner.Say("/goal work || outcome:files:report.md")
			before := i.model.Await(llmtest.Agent, 2)
			p.kill()
			i.start()
			i.owner.Await("accepted round 1")
			if after := i.model.Await(llmtest.Agent, 3); after.Body != before.Body || after.Protocol != name {
				t.Errorf("before the kill:\n%s\nafter it:\n%s", before.Body, after.Body)
			}
			if judge := i.model.Await(llmtest.Panel, 1); len(judge.ProviderTools) > 0 || strings.Contains(judge.Body, "news.test/a") != (search != "") {
				t.Errorf("the judge was asked:\n%s", judge.Body)
			}
			if search != "" {
				i.owner.Await("Sources, as the provider reports them (1)", "https://news.test/a")
			}
		})
	}
}

func TestAFallbackAnnouncesItselfAndIsPaidForAtItsOwnPrice(t *testing.T) {
	script := func(req llmtest.Request) llmtest.Answer {
		if req.Model == "worker" {
			return llmtest.Answer{Status: 401, Text: `{"error":{"message":"Bad key."}}`}
		}
		return llmtest.Answer{Text: "Hello.", Thinking: "They greet me."}
	}
	i := configured(t, script, owned)
	i.reconfigure(`model = "worker"`, `model = "worker", fallback = "Strict"`)
	i.reconfigure(`model = "judge"`, `model = "judge", protocol = "openai-responses", api_key = "env:MODEL_KEY", price = { input = 1000, output = 5000 }`)
	i.equip("show_thinking = true\neffort = \"low\"")
	i.start()
	i.owner.Say("hello")
	i.owner.Await("Hello.")
	i.owner.Await("the model strict answered in place of default", "Bad key.")
	i.owner.Await("Thinking summary", "They greet me.")
	i.owner.Say("/usage")
	i.owner.Await("This conversation: $0.20", "20,000,000 / $50.00 for its day")
}
