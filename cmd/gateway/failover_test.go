//go:build unix

package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"goalpost/internal/llm/llmtest"
	"goalpost/store/postgres/pgtest"
)

const (
	everyone  = "owners = [1]\nallow = [\"*\"]\n"
	unlimited = everyone + "[spend]\nagent_day_tokens = 1_000_000_000_000\n"
)

// longRound is [loaded] with a goal, whose round goes from one tool call to the next until done is set.
func longRound(done *atomic.Bool) llmtest.Script {
	return llmtest.Roles{Panel: llmtest.Accept, Agent: func(r llmtest.Request) llmtest.Answer {
		switch {
		case !r.Offers("tasks_complete"):
			return loaded(r)
		case done.Load():
			return llmtest.Answer{Text: "Done."}
		}
		answer := llmtest.File("append", "steps.txt", fmt.Sprintln("step", len(r.Messages)))(r)
		answer.Delay = loaded(llmtest.Request{Messages: r.Messages[:2]}).Delay * 5
		return answer
	}}.Script()
}

func (c *cluster) setLongGoal() {
	c.owner.Say("/goal work || done")
	c.owner.Await("· working")
}

// finishLongGoal checks that the goal never paused, and that no step of it was cut off or repeated.
func (c *cluster) finishLongGoal(done *atomic.Bool) {
	done.Store(true)
	c.owner.Await("· done · round 1")
	c.lacks(strings.Join(c.owner.Texts(), "\n"), "needs you")
	for n, step := range strings.Split(strings.TrimSpace(c.file("steps.txt")), "\n") {
		if want := fmt.Sprint("step ", 2+2*n); step != want {
			c.Fatalf("got %q, want %q", step, want)
		}
	}
}

func TestAnyNodeMayBeKilled(t *testing.T) {
	together(t)
	c := clusterOf(configured(t, loaded, unlimited)).add("a", "b", "c")
	l := c.load()
	for _, name := range []string{"a", "b", "c"} { // the first has the bot, and leads River
		c.nodes[name].kill()
		l.flows("after a kill")
		c.restart(name)
	}
	l.check(3)
}

func TestAFrozenNodeIsReplacedAndDoesNoHarmWhenItThaws(t *testing.T) {
	together(t)
	c := clusterOf(configured(t, loaded, unlimited)).add("a", "b", "c")
	l, frozen := c.load(), c.nodes["a"]
	c.must(frozen.cmd.Process.Signal(syscall.SIGSTOP))
	l.flows("after the freeze")
	c.must(frozen.cmd.Process.Signal(syscall.SIGCONT))
	frozen.await(&frozen.log, "the database is back")
	l.flows("after the thaw")
	c.nodes["b"].terminate()
	c.nodes["c"].terminate()
	l.flows("on the thawed node alone")
	l.check(1)
}

func TestADatabaseRestartLosesNothingAndPausesNothing(t *testing.T) {
	together(t)
	var done atomic.Bool
	i, server := configured(t, longRound(&done), unlimited), pgtest.NewServer(t)
	i.env = append(i.env, "DATABASE_URL="+server.URL)
	i.put("agents/assistant/agent.toml", "max_tool_iterations = 1000")
	c := clusterOf(i).add("a", "b", "c")
	c.setLongGoal()
	l := c.load()
	for _, mode := range []string{"fast", "immediate"} {
		server.Stop(mode)
		i.telegram.User(2).Say("while it is " + mode)
		for _, p := range c.nodes {
			p.awaitReady(false)
		}
		server.Start()
		l.flows("after a stop in mode " + mode)
		i.telegram.User(2).Await("echo: while it is " + mode)
		for _, p := range c.nodes {
			p.awaitReady(true)
		}
	}
	c.finishLongGoal(&done)
	l.check(0)
}

func TestARollingRestartDropsNothingAndPausesNothing(t *testing.T) {
	together(t)
	var done atomic.Bool
	i := configured(t, longRound(&done), unlimited)
	i.put("agents/assistant/agent.toml", "max_tool_iterations = 1000")
	c := clusterOf(i).add("a")
	c.setLongGoal()
	l := c.add("b", "c").load()
	for _, name := range []string{"a", "b", "c"} {
		c.nodes[name].terminate()
		c.restart(name)
		l.flows("after a restart")
	}
	c.finishLongGoal(&done)
	l.check(0)
}

func TestOnlyARoundThatWasCutOffPauses(t *testing.T) {
	together(t)
	c := clusterOf(configured(t, hang, everyone)).add("a")
	c.setLongGoal()
	c.model.Await(llmtest.Agent, 1)
	c.add("b").nodes["a"].kill()
	c.owner.Press(c.owner.Await("needs you", "restart"), "Retry")
	c.model.Await(llmtest.Agent, 2)

	c.nodes["b"].terminate() // with nobody to take over
	c.restart("a")
	c.nodes["a"].await(&c.nodes["a"].log, `"state":"needs_human"`)
}

func TestADrainWaitsForACallAndForAnAnswerToAProgram(t *testing.T) {
	together(t)
	long := fmt.Sprint("sleep ", drainPatience.Seconds()+2)
	i := configured(t, func(r llmtest.Request) llmtest.Answer {
		if r.Last().Said() == "from a program" {
			return llmtest.Answer{Text: "for the program", Delay: time.Second}
		}
		return llmtest.Then(shell(long + "; echo slept"))(r)
	}, owned+"[mcp_server]\nlisten = \"127.0.0.1:0\"")
	i.env = append(i.env, "GATEWAY_MCP_TOKEN=a-token-for-the-tests", "PATH="+os.Getenv("PATH"))
	i.put("agents/assistant/agent.toml", "nodes = [\"a\", \"c\"]\ncapabilities.tools = [\"run\"]\nrun = { allow = [\"sh *\"], sandbox = false }")
	c := clusterOf(i).add("a", "b")

	req, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, regexp.MustCompile(`http://\S+/mcp`).FindString(c.nodes["b"].output.String()),
		strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"ask_agent","arguments":{"message":"from a program"}}}`))
	req.Header = http.Header{"Authorization": {"Bearer a-token-for-the-tests"}, "Content-Type": {"application/json"}}
	go func() { c.model.Await(llmtest.Agent, 1); _ = c.nodes["b"].cmd.Process.Signal(syscall.SIGTERM) }()
	res, err := http.DefaultClient.Do(req)
	c.must(err)
	defer res.Body.Close()
	if body, _ := io.ReadAll(res.Body); !strings.Contains(string(body), "for the program") {
		t.Errorf("the program got %s %s", res.Status, body)
	}

	c.owner.Say("take a nap")
	c.owner.AwaitPreview("🔧")
	c.add("c").nodes["a"].terminate()
	c.owner.Await("got: ", "slept")
}
