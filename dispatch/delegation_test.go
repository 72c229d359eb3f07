package dispatch_test

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"goalpost/agents"
	"goalpost/dispatch"
	"goalpost/dispatch/goals"
	"goalpost/internal/llm/llmtest"
	"goalpost/store"
)

// cast has a script for some agents. The rest answer "<id> did <message>".
type cast map[string]llmtest.Script

var personaLine = regexp.MustCompile(`(?m)^You are (\S+)\.$`)

func speaker(req llmtest.Request) string {
	return personaLine.FindStringSubmatch(req.Messages[0].Content)[1]
}

// told returns the first line of the latest request, without what the gateway adds.
func told(req llmtest.Request) string {
	for _, m := range slices.Backward(req.Messages) {
		if m.Role == "user" {
			line, _, _ := strings.Cut(m.Said(), "\n")
			return line
		}
	}
	return ""
}

func obliges(req llmtest.Request) llmtest.Answer {
	return llmtest.Answer{Text: speaker(req) + " did " + told(req)}
}

func (c cast) script(req llmtest.Request) llmtest.Answer {
	if own := c[speaker(req)]; own != nil {
		return own(req)
	}
	return obliges(req)
}

// connect sets up agents from lines such as "assistant a b", and restarts.
func (r *rig) connect(lines ...string) {
	for _, line := range lines {
		ids := strings.Fields(line)
		for _, id := range ids {
			if r.options.Agents.Get(agents.ID(id)) == nil {
				r.hire(agents.ID(id))
			}
			team := &r.options.Agents.Get(agents.ID(id)).Team
			if team.HearsRoom, team.ReadsBoard, team.WritesBoard = true, true, true; id != ids[0] {
				from := &r.options.Agents.Get(agents.ID(ids[0])).Team
				from.Connections = append(from.Connections, agents.ID(id))
			}
		}
	}
	r.restart()
	r.pass(time.Minute)
}

// requestsOf returns an agent's, once all has settled.
func (r *rig) requestsOf(agent string) []llmtest.Request {
	r.pass(time.Minute)
	return slices.DeleteFunc(r.model.Requests(llmtest.Agent), func(req llmtest.Request) bool { return speaker(req) != agent })
}

func (r *rig) worked(agent string, want int) {
	r.Helper()
	if got := len(r.requestsOf(agent)); got != want {
		r.Errorf("%s had %d requests, want %d", agent, got, want)
	}
}

// idle checks that no task holds or waits for anything.
func (r *rig) idle() {
	r.Helper()
	r.pass(time.Minute)
	r.equal(r.records("wave-open/")+r.records("task-slot/")+r.records("task-waiting/"), "")
}

func asks(agent string) llmtest.Script { return llmtest.Then(llmtest.Ask(agent, "it")) }

func transfers(to ...string) llmtest.Script {
	var calls []llmtest.Call
	for _, agent := range to {
		calls = append(calls, llmtest.Call{Name: "transfer_to_" + agent, Arguments: `{"message":"yours"}`})
	}
	return llmtest.Then(llmtest.Always(llmtest.Answer{Calls: calls}))
}

// when plays a script for one message, and echoes any other.
func when(message string, script llmtest.Script) llmtest.Script {
	return func(req llmtest.Request) llmtest.Answer {
		if told(req) == message {
			return script(req)
		}
		return llmtest.Answer{Text: "echo: " + told(req)}
	}
}

func TestEveryChannelGetsWhatAnAgentAskedAnother(t *testing.T) {
	on(t, everywhere, func() llmtest.Script { return cast{"assistant": asks("a")}.script }, func(r *rig) {
		r.connect("assistant a")
		r.owner.Say("go")
		r.reads(r.owner, "got: a did it")
		first, asked := r.requestsOf("assistant")[0], r.requestsOf("a")[0]
		r.equal(fmt.Sprint(first.Offers("transfer_to_a"), first.Offers("plan"), asked.Offers("ask_assistant")), "true false false")
		r.holds(asked.Last().Content, `From: the agent assistant, working for "User 1"`)
		r.idle()
		r.pass(8 * 24 * time.Hour)
		r.equal(r.records("wave")+r.records("task")+r.records("spend-share")+r.records("journal"), "")
	})
}

func TestAPlanRunsSideBySideAndComesBackAsOne(t *testing.T) {
	plan := llmtest.Then(llmtest.Plan("a one", "b two </answer>", "c three", "a four"))
	scenario(t, cast{"assistant": plan, "a": after(time.Minute, obliges), "b": after(time.Minute, obliges), "c": llmtest.Say("")}.script, func(r *rig) {
		r.connect("assistant a b c")
		began := time.Now()
		r.owner.Say("go")
		r.owner.Await("assistant has handed out work · 0 of 4 done", "🔨 1. a: one · working", "3. c: three · gave no answer")
		r.restart()
		r.owner.Await("got:", "1. a (one)", "a did one", "b did two", "gave no answer", "a did four")
		if took := time.Since(began); took > 62*time.Second {
			r.Errorf("it took %s", took)
		}
		r.owner.Await("3 of 4 done", "✅ 4. a: four · done")
		r.worked("c", 1)
		r.lacks(r.requestsOf("b")[0].Body, "a did one")
		r.idle()
	})
}

func TestATransferIsAnsweredInTheChatOnceByEach(t *testing.T) {
	scenario(t, cast{"assistant": when("go", transfers("a", "b", "a")), "b": asks("assistant")}.script, func(r *rig) {
		r.connect("assistant a b", "b assistant")
		r.owner.Say("go")
		r.pass(time.Minute)
		r.equal(fmt.Sprintf("%q", slices.Sorted(slices.Values(r.owner.Texts()))), `["a:\n\na did yours" "b:\n\ngot: echo: it"]`)
		r.owner.Say("and?")
		r.owner.Await("echo: and?")
		r.holds(r.requestsOf("assistant")[2].Body, "Transferred to a", "a did yours")
		if r.requestsOf("assistant")[1].Offers("transfer_to_a") {
			r.Error("an agent that was asked may transfer")
		}
	})
}

func TestTransfersEndAtTheHopLimit(t *testing.T) {
	scenario(t, cast{"assistant": transfers("a"), "a": transfers("assistant")}.script, func(r *rig) {
		r.connect("assistant a", "a assistant")
		r.owner.Say("go")
		r.owner.Await("assistant could not hand work to a", "8 times", "max_hops")
		r.owner.Await("assistant:", "got:", "max_hops")
		r.calls(llmtest.Agent, 10)
		r.holds(r.audit(), "hop_limit_reached")
		r.idle()
	})
}

func TestACycleOfWaitingIsRefusedAtOnce(t *testing.T) {
	scenario(t, cast{"assistant": asks("a"), "a": asks("b"), "b": asks("assistant")}.script, func(r *rig) {
		r.connect("assistant a", "a b", "b assistant")
		began := time.Now()
		r.owner.Say("go")
		r.owner.Await("got: got: got:", "circular delegation: assistant is waiting")
		r.equal(time.Since(began).Truncate(time.Second).String(), "0s")
	})
}

func TestAChainOfFiveFinishesWithTwoWorkers(t *testing.T) {
	scenario(t, cast{"assistant": asks("a"), "a": asks("b"), "b": asks("c"), "c": asks("d"), "d": asks("e"), "e": when("deeper", asks("f"))}.script, func(r *rig) {
		r.options.Goals.Waves.MaxActive = 2
		r.connect("assistant a", "a b", "b c", "c d", "d e", "e f")
		r.owner.Say("go")
		r.member.Say("go")
		r.other.Say("go")
		r.reads(r.other, "got: got: got: got: got: echo: it")
		r.reads(r.owner, r.member.Texts()...)
		r.model.SetScript(cast{"assistant": asks("a"), "a": asks("b"), "b": asks("c"), "c": asks("d"), "d": asks("e"), "e": asks("f")}.script)
		r.owner.Say("go")
		r.owner.Await("e could not hand work to f", "max_hop_depth")
		r.idle()
	})
}

func TestAnAnswerThatComesWhileItsParentIsBusyReachesTheThreadOnce(t *testing.T) {
	busy := func(req llmtest.Request) llmtest.Answer {
		return map[bool]llmtest.Script{true: after(10*time.Minute, llmtest.Say("the other thing")), false: when("go", asks("a"))}[told(req) == "other"](req)
	}
	scenario(t, cast{"assistant": busy, "a": after(12*time.Minute, obliges)}.script, func(r *rig) {
		r.connect("assistant a")
		topic := r.owner.In(group, 55)
		topic.Say("@our_bot go")
		topic.Say("@our_bot other")
		r.pass(11 * time.Minute)
		topic.Await("got:", "did not answer within 10 minutes", "will be posted in the chat")
		topic.Await("⌛ 1. a: it · timed out: still at work")
		r.pass(2 * time.Minute)
		topic.Await("a has now answered", "a did it")
		r.lacks(strings.Join(topic.Texts(), ""), "the other thing")
		r.restart()
		r.pass(time.Hour)
		topic.Say("@our_bot well?")
		r.equal(fmt.Sprint(strings.Count(r.transcript(topic.Everywhere()), "a did it"), len(r.requestsOf("a"))), "1 1")
		r.holds(r.transcript(topic), "the other thing")
		last := r.requestsOf("assistant")
		r.holds(fmt.Sprint(last[len(last)-1].Messages), "a has now answered")
		r.idle()
	})
}

func TestStoppingAParentStopsItsWaveAndNothingElse(t *testing.T) {
	scenario(t, cast{"assistant": when("go", llmtest.Then(llmtest.Plan("a one", "b two"))), "a": asks("b"), "b": after(5*time.Minute, obliges)}.script, func(r *rig) {
		r.options.Goals.Waves.MaxActive = 3
		r.connect("assistant a b", "a b")
		r.member.Say("go")
		r.pass(time.Second)
		r.owner.Say("go") // one of whose tasks is still queued
		r.pass(3 * time.Second)
		r.owner.Say("/stop")
		r.owner.Await("⏹ 1. a: one · stopped", "⏹ 2. b: two · stopped")
		r.owner.Say("next")
		r.owner.Await("echo: next")
		r.pass(time.Hour)
		r.member.Await("got: b did it", "b did two")
		r.lacks(r.transcript(r.owner), "did")
		r.worked("b", 3)
		r.idle()
	})
}

func TestOneBudgetHoldsForAWholeRequestAcrossARestart(t *testing.T) {
	scenario(t, cast{"assistant": llmtest.Then(llmtest.Plan("a 1", "a 2", "b 3", "b 4", "a 5", "b 6")), "a": costly, "b": costly}.script, func(r *rig) {
		r.options.Goals.Caps.Request.Tokens, r.options.Goals.Waves.MaxActive = 11_000, 1
		r.connect("assistant a b")
		r.owner.Say("go")
		r.pass(90 * time.Second)
		r.restart()
		r.pass(10 * time.Minute)
		r.owner.Await("I could not answer", "request_tokens")
		r.holds(r.transcript(r.owner), "a had answered (1)", "did 2", "6. b: 6 · out of budget")
		r.lacks(r.transcript(r.owner), "did 4")
		r.model.SetScript(llmtest.Say("anew"))
		r.owner.Say("again")
		r.owner.Await("anew")
	})
}

func TestTasksBeyondTheCapQueueExpireOrFail(t *testing.T) {
	script := cast{"assistant": llmtest.Then(llmtest.Plan("a 1", "a 2", "a 3", "b 4")), "a": after(time.Minute, obliges)}.script
	scenario(t, script, func(r *rig) {
		r.connect("assistant a b")
		r.configure(func(s *goals.Settings) {
			s.Waves.MaxActive, s.Waves.QueueDepth, s.Waves.QueueTTL = 1, 2, 90*time.Second
		})
		r.owner.Say("go")
		r.owner.Await("🔨 1.", "🕒 2.", "🕒 3.", "🚫 4.")
		r.pass(3 * time.Minute)
		r.owner.Await("got:", "a did 1", "a did 2", "queue_item_ttl_secs", "ephemeral_max_active")
		r.holds(r.audit(), "spawn_refused", "spawn_expired")
		r.configure(func(s *goals.Settings) { s.Waves.QueueDepth = 0 })
		r.member.Say("go")
		r.member.Await("🔨 1.", "🚫 2.", "🚫 3.", "🚫 4.")
		r.worked("a", 3)
		r.idle()
	})
}

func TestABundleIsVerifiedOrSaysWhyNot(t *testing.T) {
	plan := llmtest.Then(llmtest.Plan("a one", "b two"))
	for why, c := range map[string]struct {
		verifier agents.ID
		v        llmtest.Script
		before   func(*rig)
	}{
		"they disagree":            {"v", llmtest.Say("they disagree"), nil},
		"took part in the plan":    {"a", nil, nil},
		"is the coordinator":       {"assistant", nil, nil},
		"verifier is stopped":      {"v", nil, func(r *rig) { r.owner.Say("/agent stop v") }},
		"waiting for this very":    {"v", asks("assistant"), func(r *rig) { r.owner.Say("/agent v") }},
		"verifier timed out":       {"v", after(12*time.Minute, obliges), nil},
		"verifier gave no answer":  {"v", llmtest.Always(llmtest.Answer{Status: 401}), nil},
		"skipped:budget_exhausted": {"v", nil, func(r *rig) { r.shelve("agents/v/Memory.md", strings.Repeat("語", 40_000)) }},
	} {
		t.Run(why, func(t *testing.T) {
			scenario(t, cast{"assistant": plan, "v": c.v}.script, func(r *rig) {
				r.options.Goals.Delegation.Verifier, r.options.Goals.Caps.Request.Tokens = c.verifier, 30_000
				if r.connect("assistant a b", "v assistant"); c.before != nil {
					c.before(r)
				}
				r.owner.Say("go")
				r.pass(time.Hour)
				r.holds(r.owner.Await("got:", "a did one", "Verification: "+string(c.verifier)).Text+r.audit(), why, "plan_verify")
				if why == "they disagree" {
					r.holds(r.requestsOf("v")[0].Last().Content, "contradict", "b did two")
				}
				r.idle()
			})
		})
	}
}

func TestAgentsHearOnlyTheirOwnRoom(t *testing.T) {
	long := strings.Repeat("x", 300) + " the end"
	script := func(req llmtest.Request) llmtest.Answer {
		return map[string]llmtest.Script{"go": asks("a"), "read": llmtest.Then(llmtest.Use("room_log", `{"id":2}`)), "b": asks("b"), "deaf": asks("deaf")}[told(req)](req)
	}
	scenario(t, cast{"assistant": script, "a": llmtest.Say(long)}.script, func(r *rig) {
		r.connect("assistant a b deaf")
		r.options.Agents.Get("deaf").Team.HearsRoom, r.options.Agents.Get("a").Team.Role = false, "Scribe"
		r.restart()
		r.owner.Say("/agent stop deaf")
		r.owner.Say("go")
		r.owner.Say("b")
		r.pass(time.Minute)
		r.owner.Say("/agent start deaf")
		r.owner.Say("deaf")
		r.holds(r.requestsOf("assistant")[0].Last().Content, "Your connections: a [Scribe]: running; b: running; deaf: stopped")
		r.lacks(r.requestsOf("a")[0].Body, "Scribe")
		r.holds(r.requestsOf("b")[0].Last().Content, "#1 assistant → a: it", "#2 a → assistant: xxx", "[cut; 308 characters in all]")
		r.lacks(r.requestsOf("deaf")[0].Body, "room_log", "xxx")
		r.equal(r.requestsOf("assistant")[3].Messages[3].Content, r.requestsOf("assistant")[2].Messages[3].Content)
		r.answers(r.owner, "read", "got: "+long)
		r.answers(r.member, "read", "has no #2")
		r.owner.Say("/new")
		r.answers(r.owner, "read", "has no #2")
	})
}

func TestAStoppedAgentTakesNoWork(t *testing.T) {
	scenario(t, llmtest.Roles{Agent: cast{"assistant": when("go", asks("a")), "a": hang}.script, Panel: llmtest.Accept}.Script(), func(r *rig) {
		r.connect("assistant a b")
		r.options.Agents.Get("a").Team.Group, r.options.Agents.Get("b").Team.Group = "desk", "desk"
		r.restart()
		r.answers(r.member, "/agent stop a", "Only an owner")
		r.answers(r.owner, "/agent stop nobody", `no agent or group "nobody"`)
		r.member.Say("go")
		r.pass(time.Minute)
		r.answers(r.owner, "／agent　停止　DESK", "stopped: a, b")
		r.member.Await("got:", "the agent a is stopped")
		r.restart()
		r.answers(r.owner, "/agent", "Group desk", "a (stopped)")
		r.owner.Say("/agent start desk")
		r.other.Say("go")
		r.pass(time.Minute)
		r.owner.Say("/agent stop assistant")
		r.other.Await("I could not answer", "/agent start assistant")
		r.other.Await("1. a: it · stopped")
		r.other.Say("/goal work || done")
		card := r.other.Await("needs you", "assistant is stopped")
		r.owner.Say("/agent start assistant")
		r.other.Press(card, "Retry")
		r.other.Await("· done")
		r.idle()
	})
}

func TestADelegateIsHeldToItsOwnGuards(t *testing.T) {
	scenario(t, cast{"boss": asks("assistant"), "assistant": llmtest.Then(uses("run", "make"))}.script, func(r *rig) {
		runs := r.arm(agents.Guards{})
		r.options.Goals.Waves.MaxActive = 1
		r.connect("boss assistant")
		r.member.Say("/agent boss")
		r.member.Say("go")
		card := r.owner.Await("assistant asks to do this", "For User 2")
		r.equal(r.records("task-slot/"), "")
		r.restart()
		r.ran(runs, 0)
		r.owner.Press(card, "Allow once")
		r.member.Await("got: got: did make #1")
		r.idle()
	})
}

func TestAProgramGetsItsAnswerThroughADelegate(t *testing.T) {
	scenario(t, cast{"assistant": asks("a")}.script, func(r *rig) {
		r.options.Programs = true
		r.connect("assistant a")
		answer, err := r.gateway.Ask(r.Context(), dispatch.Caller{}, "go")
		r.equal(fmt.Sprint(answer, err, r.requestsOf("assistant")[0].Offers("transfer_to_a")), "got: a did it<nil> false")
	})
}

func TestTheJudgeSeesWhatADelegateDidAndNotOnlyWhatItSays(t *testing.T) {
	worker := cast{"assistant": asks("a"), "a": after(time.Minute, llmtest.Then(llmtest.File("write", "a.md", "text")))}
	scenario(t, llmtest.Roles{Agent: worker.script, Panel: llmtest.Accept}.Script(), func(r *rig) {
		r.connect("assistant a")
		r.owner.Say("/goal work || done")
		r.owner.Await("working", "1. a: it · working")
		r.pass(30 * time.Second)
		r.restart()
		card := r.owner.Await("needs you", "restart")
		r.worked("a", 1)
		r.owner.Press(card, "Retry")
		r.pass(3 * time.Minute)
		r.lacks(r.owner.Await("· done", "Tokens").Text, "handed out")
		r.holds(r.model.Await(llmtest.Panel, 1).Last().Content, `"tool":"a:file"`, `"tool":"ask_a"`, "own words, and no evidence")
		r.worked("assistant", 2)
		r.idle()
	})
}

func TestNewClearsTheRoomAfterAStop(t *testing.T) {
	scenario(t, cast{"assistant": when("go", llmtest.Then(llmtest.Ask("a", "SALARIES"))), "a": hang}.script, func(r *rig) {
		r.connect("assistant a", "other b")
		r.owner.Say("go")
		r.pass(time.Minute)
		r.owner.Say("/stop")
		r.pass(time.Minute)
		r.owner.Say("/new")
		r.owner.Say("/agent other")
		r.owner.Say("hello")
		r.lacks(r.requestsOf("other")[0].Last().Content, "SALARIES")
	})
}

func TestAProgramsTroubledWaveLeavesNothing(t *testing.T) {
	scenario(t, cast{"assistant": asks("a"), "a": llmtest.Say("")}.script, func(r *rig) {
		r.options.Programs = true
		r.connect("assistant a")
		_, err := r.gateway.Ask(r.Context(), dispatch.Caller{}, "go")
		r.must(err)
		r.pass(9 * 24 * time.Hour)
		r.lacks(r.records(""), "handed out", "wave:")
	})
}

// slowQueue holds one scan of the queue after it has read.
type slowQueue struct {
	store.Store
	armed *atomic.Bool
	open  chan struct{}
}

func (g slowQueue) Scan(ctx context.Context, r store.Range) ([]store.Record, error) {
	records, err := g.Store.Scan(ctx, r)
	if len(records) > 0 && strings.HasPrefix(string(records[0].Key), "task-waiting/") && g.armed.CompareAndSwap(true, false) {
		<-g.open
	}
	return records, err
}

func TestAStopDuringAdmissionLosesNoWakeUp(t *testing.T) {
	scenario(t, cast{"assistant": asks("a"), "a": after(time.Minute, obliges)}.script, func(r *rig) {
		gate := slowQueue{armed: new(atomic.Bool), open: make(chan struct{})}
		r.beforeStart = func(o *dispatch.Options) { gate.Store = o.Store; o.Store = gate }
		r.options.Goals.Waves.MaxActive = 1
		r.connect("assistant a")
		r.owner.Say("go")
		r.pass(time.Second)
		r.member.Say("go")
		r.pass(time.Second)
		r.other.Say("go")
		r.pass(time.Second)
		gate.armed.Store(true)
		r.pass(time.Minute) // the owner's task ends, and admission has read the member's
		r.member.Say("/stop")
		r.pass(time.Second)
		close(gate.open)
		r.pass(time.Hour)
		r.holds(r.transcript(r.other), "a did it")
	})
}

func TestOnlyAnAnswerThatTheRoomLogHasMoreOfPointsThere(t *testing.T) {
	long := llmtest.Say(strings.Repeat("x ", 25_000))
	scenario(t, cast{"assistant": llmtest.InTurn(llmtest.Ask("a", "it"), llmtest.Plan("a 1", "a 2", "b 3"), llmtest.Say("over")), "a": long, "b": long}.script, func(r *rig) {
		r.connect("assistant a b")
		r.answers(r.owner, "go", "over")
		lead := r.requestsOf("assistant")
		r.lacks(lead[1].Last().Content, "in the room log")
		r.holds(lead[2].Last().Content, "in the room log")
	})
}
