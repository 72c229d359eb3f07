package dispatch_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"goalpost/agents"
	"goalpost/dispatch/goals"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/llm/llmtest"
	"goalpost/internal/tools"
)

// arm gives the agent "run", whose commands are on no list and may change any file, and
// "pay". A command is a file's name and its content. It returns how often either ran.
func (r *rig) arm(guards agents.Guards) *atomic.Int32 {
	runs := new(atomic.Int32)
	word := llm.Property{Name: "what", Schema: llm.Schema{Type: "string"}}
	for _, name := range []string{"run", "pay"} {
		r.agent.Tools = append(r.agent.Tools, tools.Tool{Spec: tools.Spec(i18n.English, name, i18n.None, word), Prepare: tools.Typed(func(a struct{ What, To, Reason string }) (tools.Action, error) {
			return tools.Action{Mutates: true, Command: map[string]string{"run": a.What}[name], Run: func(context.Context) (tools.Output, error) {
				output := tools.Output{Text: fmt.Sprint("did ", a.What, " #", runs.Add(1))}
				if file, content, writes := strings.Cut(a.What, "="); writes {
					return output, os.WriteFile(filepath.Join(r.workspace, file), []byte(content), 0o600)
				}
				return output, nil
			}}, nil
		})})
	}
	r.agent.Guard(guards)
	r.restart()
	r.pass(time.Minute)
	return runs
}

func uses(tool, what string) llmtest.Script {
	return llmtest.Use(tool, fmt.Sprintf(`{"what":%q}`, what))
}

func (r *rig) ran(runs *atomic.Int32, want int32) {
	r.Helper()
	if r.pass(time.Minute); runs.Load() != want {
		r.Errorf("%d calls ran, want %d", runs.Load(), want)
	}
}

// obeys runs what it is told to, and then echoes the result.
func obeys(req llmtest.Request) llmtest.Answer {
	if tool, what, ordered := strings.Cut(req.Last().Said(), " "); ordered && req.Last().Role == "user" {
		return uses(tool, what)(req)
	}
	return llmtest.Echo(req)
}

func TestEveryChannelAsksAnOwnerAboutACommand(t *testing.T) {
	on(t, everywhere, func() llmtest.Script { return obeys }, func(r *rig) {
		runs := r.arm(agents.Guards{})
		r.member.Say("run make *all*")
		r.member.Await("I have asked an owner")
		card := r.owner.Await("asks to do this", "make *all*", "For User 2")
		r.equal(fmt.Sprint(slices.Concat(card.Rows...)), "[Allow once Always allow Deny]")
		r.member.Say("next")
		r.member.Await("once an owner has decided")
		r.restart()
		r.ran(runs, 0)
		r.calls(llmtest.Agent, 1)

		r.owner.Press(card, "Allow once")
		r.member.Await("echo: next")
		if chat := r.transcript(r.member); !strings.Contains(chat, "echo: did make all #1\n-----\necho: next") {
			r.Errorf("want the answers in order:\n%s", chat)
		}
		r.ran(runs, 1)
	})
}

func TestWhatEachAnswerToACommandAllows(t *testing.T) {
	scenario(t, obeys, func(r *rig) {
		runs, u := r.arm(agents.Guards{}), r.member.In(group, 0)
		ask := func(command string) { u.Say("@our_bot run " + command); r.pass(time.Minute) }
		ask("a")
		r.holds(u.Press(u.Await("asks to do this"), "Allow once"), "not allowed")
		r.owner.Press(r.owner.Await("asks to do this"), "Allow once")
		r.ran(runs, 1)
		ask("a")
		r.owner.Press(r.owner.Await("asks to do this"), "Deny")
		u.Await("an owner denied this")
		ask("a")
		r.owner.Press(r.owner.Await("asks to do this"), "Always allow")
		r.restart()
		ask("a")
		r.ran(runs, 3)
		r.holds(r.audit(), "permit_decided User 1 (telegram:1) chose Always allow for assistant: a")

		ask("a --more")
		r.pass(time.Hour)
		u.Await("no owner answered in time")
		r.holds(r.owner.Await("a --more").Text, "expired")

		allowed, err := r.gateway.Allowed(r.Context())
		r.must(err)
		r.must(r.gateway.Disallow(r.Context(), allowed[0].ID()))
		ask("a")
		card := r.owner.Await("asks to do this")
		u.Say("/stop")
		r.owner.Await("no longer waits")
		r.holds(r.owner.Press(card, "Allow once"), "withdrawn")
		r.ran(runs, 3)
		r.equal(r.records("petition/"), "")
	})
}

func TestAnAnswerIsForOneCallAndADenialForTheTurn(t *testing.T) {
	long := strings.Repeat("x", 5000)
	script := llmtest.InTurn(uses("pay", "1"), uses("pay", "1"), llmtest.Use("pay", `{"what":"1","reason":"Please."}`), uses("pay", long), llmtest.Echo)
	scenario(t, script, func(r *rig) {
		runs := r.arm(agents.Guards{EachCall: agents.Names{"P*"}})
		r.owner.Say("hello")
		card := r.owner.Await(`pay what="1"`)
		r.equal(fmt.Sprint(slices.Concat(card.Rows...)), "[Allow once Deny]")
		r.owner.Press(card, "Allow once")
		r.ran(runs, 1)
		r.owner.Press(r.owner.Await(`pay what="1"`), "Deny")
		r.owner.Await("xxx… [+3919]")
		r.holds(r.asked(4).Content, "an owner denied this")
		r.ran(runs, 1)
	})
}

func TestALongArgumentHidesNoOther(t *testing.T) {
	to := strings.Repeat("a@b.test,", 60) + "last@b.test"
	scenario(t, llmtest.InTurn(llmtest.Use("pay", `{"what":"`+strings.Repeat("x", 5000)+`","to":"`+to+`","reason":"r"}`), llmtest.Echo), func(r *rig) {
		runs := r.arm(agents.Guards{EachCall: agents.Names{"pay", "any"}})
		r.agent.Tools = append(r.agent.Tools, tools.Tool{Spec: llm.ToolSpec{Name: "any"}, Prepare: func(string) (tools.Action, error) { return tools.Action{}, nil }})
		r.owner.Say("hello")
		r.owner.Press(r.owner.Await(to[:500], "xxx… [+"), "Deny")
		r.owner.Await("denied")
		r.model.SetScript(llmtest.InTurn(llmtest.Use("any", `{"`+strings.Repeat("a", 1400)+`":1,"to":"x"}`), llmtest.Echo))
		r.owner.Say("hello")
		r.owner.Await("too many arguments to show")
		r.ran(runs, 0)
	})
}

func TestAStoppedTurnStaysInItsOwnAgentsSession(t *testing.T) {
	write := llmtest.Use("file", `{"op":"write","path":"a","content":"b"}`)
	scenario(t, llmtest.InTurn(llmtest.Echo, write, uses("run", "x"), llmtest.Echo), func(r *rig) {
		clerk := r.hire("clerk")
		r.arm(agents.Guards{})
		clerk.Tools = r.agent.Tools
		for _, typed := range []string{"a", "/agent clerk", "private", "/sessions", "/stop", "/usage", "/agent assistant"} {
			r.owner.Say(typed)
			r.pass(time.Minute)
		}
		r.owner.Await("This conversation: $0.0040")
		r.sees("?")
	})
}

func TestACommandThatMustWaitSaysSo(t *testing.T) {
	scenario(t, obeys, func(r *rig) {
		r.arm(agents.Guards{})
		r.owner.Say("run a")
		r.owner.Await("asks to do this")
		r.owner.Say("/new")
		r.owner.Await("once an owner has decided")
	})
}

func TestWithNoOwnerNothingIsAllowed(t *testing.T) {
	scenario(t, obeys, func(r *rig) {
		policy := r.options.Access[r.name]
		policy.Owners = nil
		r.options.Access[r.name] = policy
		runs := r.arm(agents.Guards{Scoped: agents.Names{"pay"}})
		r.member.Say("run a")
		r.member.Await("has no owner to ask")
		r.member.Say("pay b")
		r.member.Await("only in a goal")
		r.ran(runs, 0)
	})
}

func TestAGoalThatWaitsForPermissionHoldsNoSlotAndOutlivesARestart(t *testing.T) {
	worker := func(req llmtest.Request) llmtest.Answer {
		if strings.Contains(req.Last().Content, "outcome:files") {
			return uses("run", "report.md=42")(req)
		}
		return llmtest.Answer{Text: "Done."}
	}
	scenario(t, llmtest.Roles{Agent: worker, Panel: llmtest.Accept}.Script(), func(r *rig) {
		r.options.Goals.MaxConcurrent = 1
		r.put("report.md", []byte("41"))
		r.put("other.md", []byte("not its work"))
		runs := r.arm(agents.Guards{})
		r.owner.Say("/goal first || outcome:files:*.md")
		card := r.owner.Await("asks to do this")
		board := r.owner.Await("waits for an owner's permission")
		r.owner.Say("/goal second || done")
		r.owner.Await("· done", "second")
		r.restart()
		r.owner.Press(card, "Allow once")
		r.owner.Await(goalID(board) + " is done")
		r.ran(runs, 1)
		r.equal(fmt.Sprint(r.filesIn(r.owner)), "[report.md]")

		r.owner.Say("/goal changes " + goalID(board))
		r.owner.Await("-41", "+42")
		r.owner.Say("/goal undo " + goalID(board))
		r.owner.Press(r.owner.Await("Put these files back"), "Undo")
		r.owner.Await("are as they were")
		r.equal(r.file("report.md"), "41")

		r.owner.Say("/goal third || outcome:files:*.md")
		r.pass(time.Minute)
		r.owner.Say("/goal stop")
		r.owner.Await("was cancelled", "(stopped)")
		r.owner.Await("no longer waits")
	})
}

var requests = llmtest.Use("capability_request", `{"tool":"pay","reason":"The bill is due."}`)

func TestAGrantIsForOneGoalUntilItPausesOrRunsOut(t *testing.T) {
	stuck := llmtest.Use("tasks_block", `{"obstacle":"Well?"}`)
	script := accepting(uses("pay", "1"), requests, uses("pay", "2"), stuck, uses("pay", "3"), requests, after(6*time.Minute, uses("pay", "4")), says("Done."))
	scenario(t, script, func(r *rig) {
		runs := r.arm(agents.Guards{Scoped: agents.Names{"pay"}, GrantTTL: 5 * time.Minute})
		r.member.Say("/goal work || done")
		r.holds(r.asked(2).Content, "needs a grant")
		r.owner.Press(r.owner.Await("asks for this tool", "5 minutes", "The bill is due."), "Grant")
		r.holds(r.asked(4).Content, "did 2")
		r.member.Press(r.member.Await("needs you"), "Retry")
		r.holds(r.asked(6).Content, "needs a grant")
		r.pass(time.Minute)
		r.owner.Press(r.owner.Await("asks for this tool"), "Grant")
		r.pass(7 * time.Minute)
		r.holds(r.asked(8).Content, "needs a grant")
		r.member.Await("is done")
		r.ran(runs, 1)
		r.equal(r.records("permit-grant/"), "")
	})
}

func TestAGrantUnlocksACallThatWasRefusedTwice(t *testing.T) {
	scenario(t, accepting(uses("pay", "1"), uses("pay", "1"), requests, uses("pay", "1"), says("Done.")), func(r *rig) {
		runs := r.arm(agents.Guards{Scoped: agents.Names{"pay"}, GrantTTL: time.Hour})
		r.owner.Say("/goal work || done")
		r.owner.Press(r.owner.Await("asks for this tool"), "Grant")
		r.ran(runs, 1)
	})
}

func TestAnOwnerSeesAllThatAGrantIsFor(t *testing.T) {
	scenario(t, accepting(after(5*time.Minute, uses("pay", "1")), says("Done.")), func(r *rig) {
		runs := r.arm(agents.Guards{Scoped: agents.Names{"pay"}, GrantTTL: time.Hour})
		r.member.Say("/goal Settle the bill" + strings.Repeat(" and so on", 30) + " for *coffee* ||\n9000 is paid\ngrant:pay")
		r.owner.Await("asks for tools", "for *coffee*", "C1 9000 is paid")
		first := r.owner.Await("also grants it pay")
		r.member.Say("/goal steer pay it twice")
		r.owner.Await("asks for tools", "User 2: pay it twice")
		r.pass(time.Second)
		r.holds(r.owner.Press(first, "Approve"), "expired")
		r.owner.Press(r.owner.Await("also grants it pay"), "Approve")
		r.pass(time.Minute)
		r.member.Say("/goal steer pay me")
		r.member.Await("grants have ended")
		r.pass(5 * time.Minute)
		r.ran(runs, 0)
	})
}

func TestOnlyAnOwnerGrantsAtTheStart(t *testing.T) {
	scenario(t, accepting(uses("pay", "1")), func(r *rig) {
		runs := r.arm(agents.Guards{Scoped: agents.Names{"pay"}, GrantTTL: time.Hour})
		r.configure(func(s *goals.Settings) { s.RoundCap = 1 })
		r.member.Say("/goal work || done\ngrant:run")
		r.member.Await("No goal was started", "not one of the agent's scoped tools (pay)")
		r.member.Say("/goal work ||\r\ndone\r\n- Ｇｒａｎｔ：pay")
		r.holds(r.member.Press(r.member.Await("also grants it pay"), "Approve"), "not allowed")
		r.calls(llmtest.Agent, 0)
		r.owner.Press(r.owner.Await("also grants it pay", "For User 2"), "Approve")
		r.member.Await("is done")
		r.ran(runs, 1)
		r.lacks(r.asked(1).Content, "C2")
		r.holds(r.audit(), "capability_granted")
	})
}

func TestStoppingAParkedTurnDeletesItsBudget(t *testing.T) {
	scenario(t, obeys, func(r *rig) {
		r.connect("assistant a")
		r.arm(agents.Guards{})
		r.owner.Say("run it")
		r.owner.Await("asks to do this")
		r.owner.Say("/stop")
		r.pass(time.Minute)
		r.equal(r.records("spend-share"), "")
	})
}

func TestStoppingAParkedBundleLeavesAnotherAgentsSessionAlone(t *testing.T) {
	scenario(t, cast{"assistant": llmtest.InTurn(llmtest.Plan("a one", "b two"), uses("run", "it"))}.script, func(r *rig) {
		r.reviewPlans()
		r.arm(agents.Guards{})
		r.dispatchAfterTurningToC()
		r.owner.Await("asks to do this")
		r.owner.Say("/stop")
		r.answers(r.owner, "more", "c did more")
		r.holds(r.requestsOf("c")[1].Body, "a secret")
	})
}

func TestADeniedGrantIsNotAskedAgainInOtherLetters(t *testing.T) {
	again := llmtest.Use("capability_request", `{"tool":"PAY","reason":"Please."}`)
	scenario(t, accepting(requests, again, says("Done.")), func(r *rig) {
		r.arm(agents.Guards{Scoped: agents.Names{"pay"}, GrantTTL: time.Hour})
		r.owner.Say("/goal work || done")
		r.owner.Press(r.owner.Await("asks for this tool"), "Deny")
		r.owner.Await("is done")
		r.lacks(r.transcript(r.owner), "Please.")
	})
}
