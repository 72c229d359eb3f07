package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"goalpost/internal/llm/llmtest"
	"goalpost/internal/testkit"
)

// appends adds a line to a file, and then answers. A call that ran twice would show.
func appends(name string, then llmtest.Script) llmtest.Script {
	return func(r llmtest.Request) llmtest.Answer {
		if r.Last().Role == "user" {
			return llmtest.File("append", name+".md", "once\n")(r)
		}
		return then(r)
	}
}

func (i *install) hire(id, settings string) {
	folder := filepath.Join(i.home, "agents", id)
	i.must(os.MkdirAll(filepath.Join(folder, "workspace"), 0o700))
	i.must(os.WriteFile(filepath.Join(folder, "agent.toml"), []byte(settings), 0o600))
}

// pair connects the assistant to two agents.
func (i *install) pair() {
	i.hire("assistant", `connections = ["a", "b"]`)
	i.hire("a", "")
	i.hire("b", "")
}

// TestAKillLosesNoAnswerAndRepeatsNoTask kills the gateway when the task "quick" has
// finished, and "slow" has changed a file and waits for its model.
func TestAKillLosesNoAnswerAndRepeatsNoTask(t *testing.T) {
	t.Parallel()
	handoff := func(arguments ...string) llmtest.Script {
		var calls []llmtest.Call
		for _, a := range arguments {
			calls = append(calls, llmtest.Call{Name: "team_handoff", Arguments: a})
		}
		return llmtest.Then(llmtest.Always(llmtest.Answer{Calls: calls}))
	}
	for name, c := range map[string]struct{ config, order, folder string }{
		"a wave":  {"", "go", "a"},
		"a graph": {"goal_loop = { planner_enabled = true, resume_on_restart = 'auto' }", "/goal whole || done", "assistant"},
		"a team round": {
			"team = { gate = 'always_team', roles = { planner.model = 'default', verifier.model = 'strict' } }", "/goal whole || done", "assistant",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			begun, hung, slow := map[string]int{}, new(testkit.Output), llmtest.Hang
			worker := func(r llmtest.Request) llmtest.Answer {
				task := regexp.MustCompile(`^(quick|slow)\b`).FindString(cmp.Or(r.Block("your_subtask"), r.Block("goal"), r.Messages[1].Said()))
				if r.Last().Role == "user" {
					begun[task]++
				}
				switch {
				case task == "quick":
					return appends(task, llmtest.Say("quick is done"))(r)
				case task == "slow":
					return appends(task, func(llmtest.Request) llmtest.Answer { _, _ = fmt.Fprint(hung, "hung"); return slow })(r)
				case strings.Contains(r.Messages[1].Content, "You are the planner"):
					return handoff(`{"packet_id":"quick","summary":"quick"}`, `{"packet_id":"slow","summary":"slow"}`)(r)
				case r.Model == "judge":
					return handoff(`{"summary":"fine","pass":true}`)(r)
				case r.Block("goal") != "":
					return llmtest.Answer{Text: "got: " + r.Block("results_of_sub_goals") + r.Block("executors_results")}
				}
				return llmtest.Then(llmtest.Plan("a quick", "a slow"))(r)
			}
			split := llmtest.Say(`{"subgoals":[{"objective":"quick","criteria":[],"depends_on":[]},{"objective":"slow","criteria":[],"depends_on":[]}]}`)
			script := llmtest.Roles{Agent: worker, Panel: llmtest.Accept, Split: split}.Script()
			i := configured(t, script, `owners = [1]`)
			i.reconfigure("admin.listen", c.config+"\nadmin.listen")
			i.pair()
			folder := filepath.Join(i.home, "agents", c.folder, "workspace")
			for _, task := range []string{"quick", "slow"} {
				i.must(os.WriteFile(filepath.Join(folder, task+".md"), nil, 0o600))
			}
			p := i.start()
			i.owner.Say(c.order)
			p.await(hung, "hung")
			i.owner.Await("1 of 2 done")
			p.kill()
			i.model.SetScript(func(r llmtest.Request) llmtest.Answer { slow = llmtest.Answer{Text: "slow is done"}; return script(r) })
			if i.start(); name == "a team round" {
				i.owner.Press(i.owner.Await("needs you", "restart"), "Retry")
			}
			i.owner.Await("got:", "quick is done", "slow is done")
			i.model.SetScript(nil) // which also orders the read of begun
			for _, task := range []string{"quick", "slow"} {
				if content, _ := os.ReadFile(filepath.Join(folder, task+".md")); string(content) != "once\n" || begun[task] != 1 {
					t.Errorf("%s was begun %d times, and wrote %q", task, begun[task], content)
				}
			}
		})
	}
}

func TestTheExampleTeamRunsAsWritten(t *testing.T) {
	t.Parallel()
	i := configured(t, func(r llmtest.Request) llmtest.Answer {
		switch {
		case strings.Contains(r.Last().Content, "has dispatched"):
			return llmtest.Answer{Text: "in the end: " + r.Last().Content}
		case r.Offers("plan"):
			return llmtest.Plan("facts the hours", "writer the post")(r)
		}
		return llmtest.Answer{Text: fmt.Sprint("finds facts: ", strings.Contains(r.Messages[0].Content, "You find facts"), ", edits: ", r.Offers("sd"))}
	}, `owners = [1]`)
	i.follow("delegation.md")
	i.start()
	i.owner.Say("Draft a post about our opening hours, and check the facts")
	i.owner.Press(i.owner.Await("lead proposes", "Verifier: checker"), "Dispatch")
	i.owner.Await("3 of 3 done")
	i.owner.Await("in the end", "finds facts: true, edits: false", "finds facts: false, edits: true", "Verification: checker")
	i.run(0, "agent stop desk", "stopped: facts, writer")
	i.run(0, "agent", "Group desk", "facts [Researcher] (stopped)")
	i.run(1, "agent start nobody", "no agent or group")
}

// BenchmarkWave times a message whose agent hands out tasks of one second each, to its answer.
func BenchmarkWave(b *testing.B) {
	for _, size := range []int{2, 32, 64} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			var tasks []string
			for n := range size {
				tasks = append(tasks, fmt.Sprint("ab"[n%2:n%2+1], " task ", n))
			}
			i := configured(b, func(r llmtest.Request) llmtest.Answer {
				switch {
				case !r.Offers("plan"):
					return llmtest.Answer{Text: strings.Repeat("An answer. ", 100), Delay: time.Second, Whole: true}
				case r.Last().Role == "tool":
					return llmtest.Answer{Text: fmt.Sprint("answers: ", strings.Count(r.Last().Content, "<answer"))}
				}
				return llmtest.Plan(tasks...)(r)
			}, `allow = ["*"]`)
			i.pair()
			i.start()
			var waits []time.Duration
			for n := 0; b.Loop(); n++ {
				user, sent := i.telegram.User(10+n), time.Now()
				user.Say("go")
				user.Await(fmt.Sprint("answers: ", size))
				waits = append(waits, time.Since(sent))
			}
			reportMedian(b, waits, "wave")
		})
	}
}

func TestAnAgentIsMadeWithoutTheGatewaysSecrets(t *testing.T) {
	i := configured(t, llmtest.Echo, owned+"\n[channels.slack]\napp_token = 'keyring:app'\n[mcp_server]\nlisten = '127.0.0.1:0'")
	i.put("mcp.json", `{"mcpServers": {"a": {"url": "${A_URL}", "headers": {"Authorization": "Bearer ${A_KEY}"}}}}`)
	i.env = i.env[:2]
	i.run(0, "agent new writer", "writer")
}
