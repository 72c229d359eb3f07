package main

import (
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"goalpost/channels/channeltest"
	"goalpost/internal/llm"
	"goalpost/internal/llm/llmtest"
	"goalpost/store/postgres/pgtest"
)

func TestWebhooksButtonsAndStopWorkOnAnyNode(t *testing.T) {
	together(t)
	for _, name := range []string{"telegram-hook", "slack-hook", "line"} {
		t.Run(name, func(t *testing.T) {
			hooks := new(balancer)
			i, fakes := connectedThrough(t, &http.Client{Transport: hooks}, llmtest.Roles{Agent: llmtest.Echo, Evaluator: llmtest.Evaluate("blocked", "Ask.")}.Script(), "", name)
			for _, p := range clusterOf(i).add("a", "b", "c").nodes {
				hooks.hosts = append(hooks.hosts, regexp.MustCompile(`"listen":"([^"]+)"`).FindStringSubmatch(p.log.String())[1])
			}
			owner := fakes[name].User(1)
			for n := range 6 {
				owner.Say(fmt.Sprint("hello ", n))
				owner.Await(fmt.Sprint("echo: hello ", n))
			}
			if pushes := fakes[name].Calls("message/push"); len(pushes) > 0 {
				t.Errorf("a reply token did not reach the node that sends: %v", pushes)
			}
			for n := range 3 {
				u := fakes[name].User(10 + n)
				u.Say("/goal work || done")
				u.Everywhere().Press(u.Everywhere().Await("needs you"), "Give up")
				u.Everywhere().Await("was cancelled by")
			}
			i.model.SetScript(hang)
			for n := range 3 {
				u, asked := fakes[name].User(20+n), len(i.model.Requests(llmtest.Agent))
				u.Say("take your time")
				i.model.Await(llmtest.Agent, asked+1)
				i.model.SetScript(llmtest.Echo)
				u.Say("/stop")
				u.Say("next")
				u.Await("echo: next")
				i.model.SetScript(hang)
			}
		})
	}
}

func TestTheSpendCapHoldsForTheDeployment(t *testing.T) {
	together(t)
	const users, each, limit = 30, 5000, 60_000
	c := clusterOf(configured(t, llmtest.Always(llmtest.Answer{Text: "paid", Delay: 300 * time.Millisecond, Usage: llm.Usage{Input: each}}),
		fmt.Sprintf("allow = [\"*\"]\n[spend]\nagent_day_tokens = %d", limit))).add("a", "b", "c")
	for n := range users {
		c.telegram.User(10 + n).Say(strings.Repeat("word ", each*4/5))
	}
	var paid int
	for n := range users {
		if c.telegram.User(10+n).Await("").Text == "paid" {
			paid++
		}
	}
	if calls := len(c.model.Requests(llmtest.Agent)); calls != paid || paid*each > limit || paid*each < limit/2 {
		t.Errorf("%d calls of %d tokens gave %d answers, under a cap of %d", calls, each, paid, limit)
	}
}

func TestThePageOfOneNodeSpeaksForAll(t *testing.T) {
	together(t)
	c := clusterOf(configured(t, llmtest.Echo, owned)).add("a", "b")
	b := c.nodes["b"].browse(t, "/health")
	b.await("Nodes, and the agents")
	b.open(c.nodes["b"], "/agents")
	b.fill("[name=name]", "scout\r")
	c.nodes["a"].awaitStatus("Node a: assistant, scout")
	b = c.nodes["b"].browse(t, "/settings") // the first may be on its way to the new agent's page
	b.fill(`[name="spend.request_tokens"]`, "7\r")
	c.nodes["a"].log.AwaitTimes(t.Context(), "settings reloaded", 2)
	for name, p := range c.nodes {
		if !strings.Contains(p.homeFile("config.toml"), "request_tokens") {
			t.Errorf("%s has not got the change", name)
		}
	}
}

func TestMovingUpAndDown(t *testing.T) {
	if pgtest.Require(t); onPostgres {
		t.SkipNow()
	}
	t.Parallel()
	i := configured(t, llmtest.Roles{Agent: llmtest.Echo, Evaluator: llmtest.Evaluate("blocked", "Ask.")}.Script(), `allow = ["*"]`)
	i.env = append(i.env, "DATABASE_URL="+pgtest.Database(t))
	p, cards := i.start(), map[int]channeltest.Message{}
	for n := range 2 {
		u := i.telegram.User(10 + n)
		u.Say("/goal work || done")
		cards[n] = u.Await("needs you")
		u.Say("/help")
		u.Await("Write to me")
	}
	archive, onFile := filepath.Join(t.TempDir(), "backup.tar.gz"), i.homeFile("config.toml")
	const key = "store.url = \"env:DATABASE_URL\"\n"
	p.terminate()
	i.configure(key + onFile)
	i.run(1, "run", "this home's data is in", "gateway restore --store env:DATABASE_URL")
	i.configure(onFile)
	i.run(0, "backup "+archive)

	up := i.moved()
	up.run(1, "restore --store env:UNSET "+archive, "UNSET is not set")
	up.run(0, "restore --store env:DATABASE_URL "+archive, "now in PostgreSQL", `url = "env:DATABASE_URL"`)
	up.moved().run(1, "restore --store env:DATABASE_URL "+archive, "already has a store")
	up.run(1, "run", "this home's data is in PostgreSQL")
	up.configure(key + onFile)
	p = up.start()
	i.telegram.User(10).Press(cards[0], "Mark done")
	i.telegram.User(10).Await("was marked done by")
	p.terminate()
	up.run(0, "backup --force "+archive)

	down := i.moved()
	down.run(0, "restore --store none "+archive)
	down.configure(onFile)
	down.start()
	i.telegram.User(11).Press(cards[1], "Give up")
	i.telegram.User(11).Await("was cancelled by")
}

func TestTheGoalCapAndSchedulesHoldForTheDeployment(t *testing.T) {
	together(t)
	i := configured(t, func(r llmtest.Request) llmtest.Answer {
		if r.Offers("tasks_complete") {
			return llmtest.Hang
		}
		return llmtest.Answer{Text: r.Last().Said()}
	}, "owners = [1]\nallow = [\"*\"]\n[goal_loop]\nmax_concurrent = 2")
	i.put("agents/assistant/agent.toml", "proactive.channel = \"telegram:1\"\n[[schedules]]\nname = \"tick\"\nevery = \"1s\"\nrequest = \"Report\"")
	c, began := clusterOf(i).add("a", "b", "c"), time.Now()
	for n := range 6 {
		c.telegram.User(10 + n).Say("/goal work || done")
		c.telegram.User(10 + n).Await("work")
	}
	i.model.Await(llmtest.Agent, len(i.model.Requests(llmtest.Agent))+3)
	var rounds, firings int
	for _, r := range i.model.Requests(llmtest.Agent) {
		if r.Offers("tasks_complete") {
			rounds++
		} else if r.At.After(began) {
			firings++
		}
	}
	if most := int(time.Since(began).Seconds()) + 2; rounds != 2 || firings > most {
		t.Errorf("%d goals run, want 2, and the schedule fired %d times, want at most %d", rounds, firings, most)
	}
}

func TestMistakesWithNodesAreNamed(t *testing.T) {
	together(t)
	c := clusterOf(configured(t, llmtest.Echo, owned)).add("a")
	c.apart("A").run(1, "run", "a node named a is running")

	other := c.apart("b")
	other.reconfigure(owned, "allow = [\"*\"]")
	const drift = "the nodes a and b have different settings"
	c.join("b", other).await(&c.nodes["b"].output, drift)
	c.nodes["a"].run(1, "status", drift)
	c.nodes["a"].run(1, "doctor", drift+": compare their config.toml")
	c.nodes["b"].terminate()

	other.reconfigure("allow = [\"*\"]", owned)
	for file, content := range map[string][2]string{
		"agents/assistant/agent.toml": {`nodes = ["b"]`, ""},
		"mcp.json":                    {`{"mcpServers": {"extra": {"command": "true"}}}`, `{"mcpServers": {}}`},
	} {
		other.put(file, content[0])
		c.join("b", other).await(&c.nodes["b"].output, drift+": compare their "+file)
		c.nodes["b"].terminate()
		other.put(file, content[1])
	}
	for _, command := range []string{"run", "doctor", "backup " + t.TempDir()} {
		wrong := *other
		wrong.env = append(slices.Clip(other.env), "DATABASE_URL=postgres://bot:p@ss/hunter2@127.0.0.1:1/db")
		c.lacks(wrong.run(1, command, "write @ as %40"), "hunter2")
	}
	other.withStore().run(1, "run", "another store than the one that this home has run on")
}
