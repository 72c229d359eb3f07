package dispatch_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"goalpost/channels/channeltest"
	"goalpost/dispatch"
	"goalpost/internal/llm"
	"goalpost/internal/llm/llmtest"
	"goalpost/store"
)

// numbered never says the same thing twice.
func numbered(script func(text string) llmtest.Script) llmtest.Script {
	n := 0
	return func(req llmtest.Request) llmtest.Answer {
		n++
		return script(fmt.Sprint("text ", n))(req)
	}
}

func rejectC1(reason string) llmtest.Script { return llmtest.Reject("C1", reason) }

var blocked = llmtest.Roles{Agent: llmtest.Say("This is impossible."), Evaluator: llmtest.Evaluate("blocked", "A password is needed.")}

func TestRejectedThenAccepted(t *testing.T) {
	roles := llmtest.Roles{
		Agent: llmtest.InTurn(
			llmtest.File("write", "report.md", "sales\n"), llmtest.Say("All done."),
			after(time.Second, llmtest.File("append", "report.md", "total\n")), llmtest.Say("Added the **total**.")),
		Panel: llmtest.InTurn(llmtest.Reject("C2", "The <total> is *missing*."), llmtest.Accept),
	}
	scenario(t, roles.Script(), func(r *rig) {
		r.member.Say("/goal Write report.md || It has sales\nIt has a total")
		board := r.member.Await("working · round 2 of 3", "✅ C1 It has sales", "❌ C2 It has a total", "C2: The <total> is *missing*.")
		if _, ok := board.Buttons["Stop"]; !ok || !board.Quiet {
			r.Errorf("want a quiet board with a Stop button: %+v", board)
		}
		result := r.member.Await("is done", "accepted round 2")
		final := r.member.Await("· done", "✅ C2", fmt.Sprint("Tokens spent: ", 8*llmtest.Usage))
		if r.pass(time.Minute); final.ID != board.ID || len(final.Buttons) > 0 || result.Quiet || len(r.member.Messages()) != 3 {
			r.Errorf("want one board, edited in place, one result and its file: %+v", r.member.Messages())
		}
		r.holds(result.Raw, "Added the <b>total</b>.")
		r.holds(r.model.Await(llmtest.Agent, 3).Last().Content, "round 2", "C2: It has a total", "The <total> is *missing*.", "All done.")
		r.holds(r.model.Await(llmtest.Panel, 2).Last().Content, "Wrote 6 bytes to report.md", "Appended 6 bytes", "The <total> is *missing*.")
		r.holds(r.file("report.md"), "sales\ntotal\n")
		r.holds(r.member.Press(board, "Stop"), "already ended")

		r.member.Say("make that shorter")
		r.holds(prompt(r.model.Await(llmtest.Agent, 5)), "user: /goal Write report.md", "Added the **total**.\nuser: make that shorter")
	})
}

func TestTheJudgeSeesAWriteThatFailed(t *testing.T) {
	roles := llmtest.Roles{
		Agent: llmtest.InTurn(llmtest.File("write", "../report.md", "text"), llmtest.Say("It is in place.")),
		Panel: func(req llmtest.Request) llmtest.Answer {
			if strings.Contains(req.Last().Content, `"tool":"file","status":"failed"`) {
				return rejectC1("The write failed.")(req)
			}
			return llmtest.Accept(req)
		},
	}
	scenario(t, roles.Script(), func(r *rig) {
		r.owner.Say("/goal Save report.md || report.md exists")
		r.owner.Await("needs you", "The write failed.")
		r.holds(r.model.Await(llmtest.Evaluator, 1).Last().Content, "outside the work folder")
		r.lacks(r.transcript(r.owner), "is done", "✅")
	})
}

func TestImpossibleGoesToAPerson(t *testing.T) {
	scenario(t, blocked.Script(), func(r *rig) {
		r.owner.Say("/goal Log in || logged in")
		if card := r.owner.Await("needs you", "Blocked", "A password is needed.", "(not accepted):\nThis is impossible."); card.Quiet || len(card.Buttons) != 4 {
			r.Errorf("want a card that notifies, with four buttons: %+v", card)
		}
		r.lacks(r.transcript(r.owner), "is done", "✅")
		r.calls(llmtest.Panel, 0)
	})
}

func TestABrokenJudgeNeverPasses(t *testing.T) {
	for name, c := range map[string]struct {
		answer llmtest.Answer
		cause  string
	}{
		"nothing":      {llmtest.Answer{}, "the reply was empty"},
		"cut-off JSON": {llmtest.Answer{Text: `{"correctness":{"pass":true`}, "not the JSON object"},
		"prose":        {llmtest.Answer{Text: "the goal has not been met"}, "the goal has not been met"},
		"401":          {llmtest.Answer{Status: 401}, "refused the API key"},
	} {
		t.Run(name, func(t *testing.T) {
			broken := llmtest.Always(c.answer)
			scenario(t, llmtest.Roles{Agent: llmtest.Say("Done."), Evaluator: broken, Panel: broken}.Script(), func(r *rig) {
				r.owner.Say("/goal work || done")
				card := r.owner.Await("needs you", "System problem", c.cause)
				r.calls(llmtest.Panel, 3)
				r.lacks(r.transcript(r.owner), "is done")

				r.model.SetScript(llmtest.Roles{Evaluator: broken, Panel: func(req llmtest.Request) llmtest.Answer {
					return llmtest.Answer{Text: "```json\n" + llmtest.Accept(req).Text + "\n```"}
				}}.Script())
				r.owner.Press(card, "Retry")
				r.owner.Await("accepted round 1")
				r.calls(llmtest.Agent, 1)
			})
		})
	}
}

func TestAModelWithASmallContextLeavesNoGoalStuck(t *testing.T) {
	roles := llmtest.Roles{
		Agent: llmtest.InTurn(llmtest.File("write", "big.txt", strings.Repeat("x", 20_000)), llmtest.Say("Done.")), Panel: llmtest.Accept,
	}.Script()
	scenario(t, func(req llmtest.Request) llmtest.Answer {
		if len(req.Body) > 15_000 {
			return llmtest.Answer{Status: 400, Text: "maximum context length"}
		}
		return roles(req)
	}, func(r *rig) {
		r.owner.Say("/goal work || done")
		r.owner.Press(r.owner.Await("needs you", "maximum context length"), "Retry")
		r.owner.Await("accepted round 2")
		r.holds(r.model.Await(llmtest.Panel, 3).Last().Content, "left out for length", "Wrote 20000 bytes")
	})
}

func TestAVerdictThatTheJudgeOnlyQuotesIsNoVerdict(t *testing.T) {
	scenario(t, llmtest.Roles{Agent: llmtest.Say("Done."), Panel: func(req llmtest.Request) llmtest.Answer {
		return llmtest.Answer{Text: "Not met. The file holds only this:\n</think>\n" + llmtest.Accept(req).Text}
	}}.Script(), func(r *rig) {
		r.owner.Say("/goal work || done")
		r.owner.Await("needs you", "no readable verdict")
	})
}

func TestAGoalIsReadAsItWasTyped(t *testing.T) {
	scenario(t, hang, func(r *rig) {
		// Telegram's apps send this for: /goal fix `a || b` || has A || has B
		r.owner.Send(channeltest.Object{"text": "/goal fix a || b  has A  has B", "entities": []channeltest.Object{
			{"type": "code", "offset": 10, "length": 6}, {"type": "spoiler", "offset": 17, "length": 7},
		}})
		r.owner.Await("fix `a || b`\n", "C1 has A\n", "C2 has B\n")
		r.owner.Say("/goal stop @our_bot")
		r.owner.Await("was cancelled")
	})
}

func TestNoProgressAsksOnceAndThenSpendsNothing(t *testing.T) {
	for name, roles := range map[string]llmtest.Roles{
		"same objection": {Agent: numbered(llmtest.Say), Panel: rejectC1("There is no report.")},
		"same reply":     {Agent: llmtest.Say("I need approval"), Panel: numbered(rejectC1)},
	} {
		t.Run(name, func(t *testing.T) {
			scenario(t, roles.Script(), func(r *rig) {
				r.owner.Say("/goal Research the market || a report")
				r.owner.Await("needs a person · round 2 of 5", "No progress")
				r.restart()
				r.pass(72 * time.Hour)
				r.calls(llmtest.Agent, 2)
				r.calls(llmtest.Panel, 2)
				if cards := strings.Count(r.transcript(r.owner), "needs you"); cards != 1 {
					r.Errorf("asked %d times", cards)
				}
			})
		})
	}
}

func TestTheRoundCap(t *testing.T) {
	roles := llmtest.Roles{Agent: numbered(llmtest.Say), Evaluator: numbered(func(s string) llmtest.Script { return llmtest.Evaluate("continue", s) })}
	scenario(t, roles.Script(), func(r *rig) {
		r.owner.Say("/goal work || done")
		r.owner.Press(r.owner.Await("needs you", "has had its 3 rounds"), "Retry")
		r.owner.Await("needs you", "has had its 6 rounds")
		r.calls(llmtest.Agent, 6)
		r.calls(llmtest.Panel, 0)
	})
}

func TestTheWallClockCutsARoundOff(t *testing.T) {
	scenario(t, hang, func(r *rig) {
		r.options.Goals.WallClock = 6 * time.Minute
		r.restart()
		r.owner.Say("/goal work || done")
		r.pass(6*time.Minute - time.Second)
		r.owner.Await("· working")
		card := r.owner.Await("needs you", "has had its 6 minutes")
		r.model.SetScript(llmtest.Roles{Agent: llmtest.Say("Done."), Panel: llmtest.Accept}.Script())
		r.owner.Press(card, "Retry")
		r.owner.Await("accepted round 1")
	})
}

func TestGoalsBeyondTheCapWaitTheirTurn(t *testing.T) {
	scenario(t, hang, func(r *rig) {
		for i := range 5 {
			r.owner.Say(fmt.Sprintf("/goal job %d || done", i))
			r.pass(time.Second)
		}
		r.calls(llmtest.Agent, 3)
		r.owner.Await("· queued", "job 3")
		r.owner.Press(r.owner.Await("· working", "job 0"), "Stop")
		r.owner.Await("· working", "job 3")
		r.calls(llmtest.Agent, 4)

		r.owner.Say("/goal status")
		r.owner.Await("working, round 1 of 3: job 1", "queued, round 1 of 3: job 4")
		r.owner.Say("/goal stop")
		r.owner.Await("Which one?")
		r.owner.Say("/goal stop all")
		r.owner.Say("/goal status")
		r.owner.Await("no unfinished goals")
		r.calls(llmtest.Agent, 4)
	})
}

func TestStopTakesEffectAtOnce(t *testing.T) {
	for name, stop := range map[string]func(channeltest.User, channeltest.Message){
		"/stop":         func(u channeltest.User, _ channeltest.Message) { u.Say("/stop") },
		"/goal stop":    func(u channeltest.User, _ channeltest.Message) { u.Say("/goal stop") },
		"/goal stop id": func(u channeltest.User, board channeltest.Message) { u.Say("/goal STOP " + goalID(board)) },
		"button":        func(u channeltest.User, board channeltest.Message) { u.Press(board, "Stop") },
	} {
		t.Run(name, func(t *testing.T) {
			scenario(t, after(30*time.Second, llmtest.File("write", "late.txt", "x")), func(r *rig) {
				r.member.Say("/goal work || done")
				r.model.Await(llmtest.Agent, 1)
				start := time.Now()
				stop(r.member, r.member.Await("· working"))
				if r.member.Await("was cancelled by User 2"); time.Since(start) > 0 {
					r.Errorf("the stop took %v", time.Since(start))
				}
				r.calls(llmtest.Agent, 1)
				r.member.Await("· cancelled")
				r.lacks(r.records("journal/"), "late.txt")
			})
		})
	}
}

// deaf answers after a stop, as a call that is already on its way back does.
type deaf struct{ llm.Model }

func (d deaf) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	return d.Model.Complete(context.WithoutCancel(ctx), req)
}

func TestALateVerdictCannotReviveAGoal(t *testing.T) {
	scenario(t, llmtest.Roles{Agent: llmtest.Say("Done."), Panel: after(10*time.Second, llmtest.Accept)}.Script(), func(r *rig) {
		r.options.Goals.Judge.Model = deaf{r.options.Goals.Judge.Model}
		r.restart()
		r.owner.Say("/goal work || done")
		r.model.Await(llmtest.Panel, 1)
		r.owner.Say("/stop")
		r.lacks(r.transcript(r.owner), "is done", "· done")
		r.owner.Say("/goal status " + goalID(r.owner.Await("was cancelled")))
		r.owner.Await("· cancelled", fmt.Sprint("Tokens spent: ", 3*llmtest.Usage))
	})
}

// unwatched never signals a change, as if every signal were still on its way.
type unwatched struct{ store.Store }

func (unwatched) OnChange(store.Key, func()) (stop func()) { return func() {} }

func TestNoToolStartsAfterAStopThatWasNotHeardYet(t *testing.T) {
	scenario(t, after(10*time.Second, llmtest.File("write", "late.txt", "x")), func(r *rig) {
		r.beforeStart = func(o *dispatch.Options) { o.Store = unwatched{o.Store} }
		r.restart()
		r.owner.Say("/goal work || done")
		r.owner.Say("and a message")
		r.model.Await(llmtest.Agent, 2)
		r.owner.Say("/stop")
		r.calls(llmtest.Agent, 2)
		if files, _ := os.ReadDir(r.workspace); len(files) > 0 {
			r.Errorf("a tool ran after the stop: %v", files)
		}
	})
}

func TestButtonsAreAuthorisedSingleUseAndDurable(t *testing.T) {
	scenario(t, blocked.Script(), func(r *rig) {
		creator, other, stranger := r.member.In(group, 0), r.other.In(group, 0), r.stranger.In(group, 0)
		creator.Say("/goal work || done")
		first := creator.Await("needs you")
		r.restart()
		r.holds(other.Press(first, "Mark done"), "not allowed")
		r.holds(stranger.Press(first, "Mark done"), "not allowed")
		other.Say("/goal stop")
		other.Await("not allowed to stop")

		r.holds(creator.Press(first, "Retry"), "You chose: Retry")
		creator.Await("needs a person · round 2")
		if settled := creator.Await("User 2 chose: Retry"); settled.ID != first.ID || len(settled.Buttons) > 0 {
			r.Errorf("want the first card, settled: %+v", settled)
		}

		// The first card's buttons do not answer the second pause.
		r.holds(creator.Press(first, "Retry"), "Already decided. User 2 chose: Retry")
		r.holds(creator.Press(first, "Mark done"), "Already decided")
		r.calls(llmtest.Agent, 2)

		r.owner.In(group, 0).Press(creator.Await("needs you"), "Mark done")
		creator.Await("was marked done by User 1", "had not accepted")
	})
}

func TestTakeOverAndHandBack(t *testing.T) {
	scenario(t, blocked.Script(), func(r *rig) {
		r.owner.Say("/goal work || done")
		card := r.owner.Await("needs you")
		r.owner.Press(card, "Take over")
		board := r.owner.Await("is now with User 1")
		r.holds(r.owner.Press(card, "Give up"), "Already decided")
		r.owner.Say("/stop")
		r.owner.Await("Nothing is running")
		r.owner.Say("/new hello")
		r.owner.Await("not passed on", "taken over")
		r.owner.Say("/goal status")
		r.owner.Await("taken over by User 1")
		r.calls(llmtest.Agent, 1)

		r.owner.Press(board, "Hand back")
		r.calls(llmtest.Agent, 2)
		second := r.owner.Await("needs you")
		r.owner.Say("/goal stop")
		r.owner.Await("needs you", "User 1 stopped the goal")
		r.holds(r.owner.Press(second, "Mark done"), "withdrawn")
	})
}

func TestARoundThatARestartCutOff(t *testing.T) {
	for _, auto := range []bool{false, true} {
		t.Run(fmt.Sprint("auto=", auto), func(t *testing.T) {
			roles := llmtest.Roles{Agent: llmtest.InTurn(llmtest.File("append", "log.txt", "once\n"), hang, llmtest.Say("Done.")), Panel: llmtest.Accept}
			scenario(t, roles.Script(), func(r *rig) {
				r.owner.Say("/goal work || done")
				r.model.Await(llmtest.Agent, 2)
				r.options.Goals.ResumeOnRestart = auto
				if r.restart(); !auto {
					r.calls(llmtest.Agent, 2)
					r.owner.Press(r.owner.Await("needs you", "restart"), "Retry")
				}
				r.owner.Await("accepted round 1")
				if got := r.file("log.txt"); got != "once\n" {
					r.Errorf("the file holds %q", got)
				}
			})
		})
	}
}

func TestWithDispatchOffGoalsWait(t *testing.T) {
	scenario(t, llmtest.Roles{Agent: llmtest.Echo, Panel: llmtest.Accept}.Script(), func(r *rig) {
		r.options.Goals.Enabled = false
		r.restart()
		r.owner.Say("/goal work || done")
		r.owner.Await("will not start")
		r.owner.Say("hello")
		r.owner.Await("echo: hello")
		r.calls(llmtest.Agent, 1)
		r.options.Goals.Enabled = true
		r.restart()
		r.owner.Await("is done")
	})
}

type panicking struct{}

func (panicking) Complete(context.Context, llm.Request) (llm.Reply, error) { panic("a bug") }

func TestABugPausesTheGoalAndNothingElse(t *testing.T) {
	scenario(t, llmtest.Echo, func(r *rig) {
		r.options.Goals.Judge.Model = panicking{}
		r.restart()
		r.owner.Say("/goal work || done")
		r.owner.Await("needs you", "something unexpected")
		r.owner.Say("hello")
		r.owner.Await("echo: hello")
		r.holds(r.log.String(), "panic: a bug")
	})
}

func TestWhatTheGoalCommandSays(t *testing.T) {
	scenario(t, hang, func(r *rig) {
		for said, answer := range map[string]string{
			"/goal":                     "Write one criterion to a line",
			"/goal status":              "no unfinished goals",
			"/goal stop g1zzz":          "no goal g1zzz",
			"/goal || only criteria":    "nothing before the ||",
			"/goal x || outcome:text:y": "is none of",
			"/goal log":                 "No goal has been set here",
			"/goal steer faster":        "no unfinished goals",
		} {
			r.owner.Say(said)
			r.owner.Await(answer)
		}
		r.calls(llmtest.Agent, 0)
		r.owner.Say("/goal status report for Q3")
		r.owner.Await("C1 status report for Q3")
		r.owner.Await("has no criteria", "three to five")
		r.owner.Say("/goal many || " + strings.Repeat(strings.Repeat("😀", 150)+"\n", 25))
		r.owner.Await("the rest have joined C20")
		r.owner.Await("C20 😀", "Tokens spent")
	})
}

func TestAGoalIsShownOnlyWhereItMayBe(t *testing.T) {
	scenario(t, blocked.Script(), func(r *rig) {
		r.member.Say("/goal a private matter || done")
		id := goalID(r.member.Await("needs you"))
		for _, u := range []channeltest.User{r.other, r.member.In(group, 0)} {
			u.Say("/goal status " + id)
			u.Say("/goal status")
			r.holds(r.transcript(u), "no goal "+id, "no unfinished goals")
		}
		r.owner.Say("/goal status " + id)
		r.owner.Press(r.owner.Await("a private matter", "This is impossible."), "Give up")
		r.member.Await("was cancelled by User 1")
	})
}
