package dispatch_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"goalpost/agents"
	"goalpost/channels/channeltest"
	"goalpost/dispatch/goals"
	"goalpost/goal"
	"goalpost/internal/llm/llmtest"
)

// replyTo answers a message where it stands.
func replyTo(u channeltest.User, m channeltest.Message, text string, files ...channeltest.File) {
	u.In(m.Chat, m.Thread).Post(channeltest.Post{Text: text, ReplyTo: &m, Files: files})
}

// unseenByJudges checks that no judge, and no preview, was shown a text.
func (r *rig) unseenByJudges(text string) {
	r.Helper()
	for _, kind := range []llmtest.Kind{llmtest.Evaluator, llmtest.Panel, llmtest.Preview} {
		for _, req := range r.model.Requests(kind) {
			r.lacks(req.Body, text)
		}
	}
}

func TestEveryChannelSteersTheNextRound(t *testing.T) {
	script := func() llmtest.Script {
		return llmtest.Roles{Agent: after(5*time.Minute, numbered(says)), Panel: llmtest.InTurn(rejectC1("No."), llmtest.Accept)}.Script()
	}
	on(t, everywhere, script, func(r *rig) {
		u := r.member.In(group, 0).Everywhere()
		u.Say("/goal work || done")
		board := u.Await("Goal g", "C1")
		r.pass(time.Second)
		replyTo(u, board, "Use metres.")
		u.Await("Noted for the next round")
		replyTo(r.other, board, "Use feet.")
		u.Await("only the creator")
		u.Say("/goal steer Be brief.")

		r.lacks(r.asked(1).Content, "metres")
		r.pass(5 * time.Minute)
		r.holds(r.asked(2).Content, "User 2: Use metres.", "User 2: Be brief.")
		r.lacks(r.asked(2).Content, "feet")
		u.Say("/goal steer " + goalID(board) + " Too late.")
		r.pass(5 * time.Minute)
		u.Await("is done", "were not used: 1")
		r.unseenByJudges("metres")
		r.calls(llmtest.Agent, 2)

		u.Say("/goal log")
		u.Await("User 2 set the goal", "A note from User 2: Use metres.", "Round 1 was turned down (panel): C1: No.",
			"+5m0s Round 2 was given new notes: 2.", "Round 2 was accepted (panel)", "The goal has ended: done")
	})
}

func TestEveryChannelRetriesOnAReplyToTheCard(t *testing.T) {
	script := func() llmtest.Script {
		return llmtest.Roles{Agent: llmtest.InTurn(llmtest.Use("tasks_block", `{"obstacle":"Which year?"}`), says("Done.")), Panel: llmtest.Accept}.Script()
	}
	on(t, everywhere, script, func(r *rig) {
		u := r.member.In(group, 0).Everywhere()
		u.Say("/goal work || done")
		card := u.Await("needs you", "Which year?", "Retry starts round 2 of 3", "1. It tries again.")
		r.restart()
		replyTo(u, card, "It is 2031.")
		u.Await("accepted round 2")
		r.holds(r.asked(2).Content, "You asked: Which year?\nUser 2: It is 2031.")
		r.unseenByJudges("2031")
		r.holds(u.Press(card, "Retry"), "withdrawn")
	})
}

func TestEveryChannelRunsOnlyTheApprovedPlan(t *testing.T) {
	const second = "1. Read *all* of [it](http://a.test).\n2. <!-- unseen --> Write."
	script := func() llmtest.Script {
		return llmtest.Roles{Agent: llmtest.InTurn(says("1. Guess."), says(second), numbered(says)), Panel: llmtest.InTurn(rejectC1("No."), llmtest.Accept)}.Script()
	}
	on(t, everywhere, script, func(r *rig) {
		u := r.member.In(group, 0).Everywhere()
		u.Say("/goal plan work || done")
		u.Await("The plan", "1. Guess.")
		first := u.Await("needs you", "Nothing runs until")
		if got := fmt.Sprint(slices.Concat(first.Rows...)); got != "[Approve Revise Discard]" {
			r.Errorf("the buttons are %s", got)
		}
		r.holds(u.Press(first, "Revise"), "Reply to the plan")
		replyTo(u, first, "Do not guess.")
		u.Await("The plan", second)
		r.holds(r.asked(2).Content, "1. Guess.", "Do not guess.")
		r.restart()
		r.holds(u.Press(first, "Approve"), "withdrawn")
		r.calls(llmtest.Agent, 2)
		if offered := r.model.Await(llmtest.Agent, 2).Tools; len(offered) > 0 {
			r.Errorf("the planner was offered %d tools", len(offered))
		}

		u.Press(u.Await("needs you"), "Approve")
		u.Await("accepted round 2")
		if got := block(r.model.Await(llmtest.Agent, 3), "execution_plan"); got != second {
			r.Errorf("the round was given %q", got)
		}
		r.lacks(r.asked(4).Content, "Read *all*")
		r.unseenByJudges("Read *all*")
	})
}

func TestEveryChannelFallsSilentWhileAGoalIsTakenOver(t *testing.T) {
	script := func() llmtest.Script {
		return llmtest.Roles{Agent: llmtest.InTurn(says("I cannot."), says("Done."), llmtest.Echo), Panel: llmtest.Accept,
			Evaluator: llmtest.InTurn(llmtest.Evaluate("blocked", "Ask."), llmtest.Evaluate("candidate_complete", ""))}.Script()
	}
	on(t, everywhere, script, func(r *rig) {
		u := r.member.In(group, 0).Everywhere()
		u.Say("/goal work || done")
		card := u.Await("needs you")
		u.Press(card, "Take over")
		taken, home := u.Await("is now with User 2"), u.In(card.Chat, card.Thread)
		r.restart()
		said := len(u.Messages())
		home.Say("@our_bot are you there?")
		replyTo(u, card, "I will do it by hand.")
		if r.calls(llmtest.Agent, 1); len(u.Messages()) != said {
			r.Errorf("the agent spoke: %q", u.Texts()[said:])
		}
		u.Press(taken, "Hand back")
		u.Await("accepted round 2")
		home.Say("@our_bot hello")
		u.Await("echo: hello")
	})
}

func TestANoteBringsItsFilesToTheWorkerAlone(t *testing.T) {
	scenario(t, llmtest.Roles{Agent: llmtest.InTurn(llmtest.Use("tasks_block", `{"obstacle":"No data."}`), says("Done.")), Panel: llmtest.Accept}.Script(), func(r *rig) {
		r.owner.Say("/goal work || done")
		replyTo(r.owner, r.owner.Await("needs you"), "Here.", photo(8, 8), channeltest.File{Name: "sales.csv", Content: []byte("1,2")})
		r.owner.Await("accepted round 2")
		if r.holds(r.asked(2).Content, "Here.", "/sales.csv"); len(r.asked(2).Media) != 1 || len(r.model.Await(llmtest.Panel, 1).Last().Media) > 0 {
			r.Error("want the picture shown to the worker, and not to the judge")
		}
	})
}

func TestNotesCannotMakeARequestTooLargeToSend(t *testing.T) {
	scenario(t, blocked.Script(), func(r *rig) {
		r.attach("/goal work || done", starting("a.pdf", pdf, 8_000_000))
		card := r.owner.Await("needs you")
		replyTo(r.owner, card, "And this.", starting("b.pdf", pdf, 8_000_000))
		r.owner.Await("not passed on", "14 MB together")
		replyTo(r.owner, card, "Then this.", starting("c.pdf", pdf, 1_000_000))
		if shown := r.asked(2).Media; len(shown) != 2 {
			r.Errorf("the worker was shown %d files, want the goal's and the last note's", len(shown))
		}
	})
}

func TestARoundThatBlocksLosesNeitherThePlanNorItsFiles(t *testing.T) {
	stuck := llmtest.Use("tasks_block", `{"obstacle":"Which year?"}`)
	scenario(t, accepting(says("1. Translate."), writes("en/index.md", "a"), writes("ja/index.md", "あ"), writes("scratch.txt", "b"), stuck, stuck), func(r *rig) {
		r.owner.Say("/goal plan work || outcome:files:*/index.md")
		r.owner.Press(r.owner.Await("needs you"), "Approve")
		r.owner.Press(r.owner.Await("needs you", "Which year?"), "Retry")
		second := r.model.Await(llmtest.Agent, 6)
		r.holds(block(second, "execution_plan")+block(second, "state"), "1. Translate.", "It said: Which year?", "ja/index.md")
		r.owner.Press(r.owner.Await("needs you", "starts round 3"), "Mark done")
		r.owner.Await("also wrote 1 file,")
		r.holds(fmt.Sprint(r.filesIn(r.owner)), "en-index.md", "ja-index.md")
	})
}

func TestACardShowsHowACheckEnded(t *testing.T) {
	scenario(t, accepting(numbered(says)), func(r *rig) {
		r.configure(checking(`seq 500; printf '\033[31m3 failed\033[0m.'; exit 1`))
		r.owner.Say("/goal " + checkGoal)
		r.owner.Await("needs you", "exit code 1", "3 failed.", "has all of it")
		r.owner.Say("/stop")
		r.owner.Await("Goals that wait for a person stay")
	})
}

func TestWhatANoteCannotDo(t *testing.T) {
	scenario(t, blocked.Script(), func(r *rig) {
		r.owner.Say("/goal work || done")
		board := r.owner.Await("needs a person")
		r.owner.Await("needs you")
		for note, answer := range map[string]string{"/goal steer": "no note in that", "/goal steer " + strings.Repeat("あ", 4001): "at most 4000 characters"} {
			r.owner.Say(note)
			r.owner.Await(answer)
		}
		replyTo(r.owner, board, "Not a retry.")
		r.owner.Await("still waits for a decision")
		for range 50 {
			r.owner.Say("/goal steer more")
		}
		r.owner.Await("at most 50 notes")
		r.calls(llmtest.Agent, 1)

		r.configure(func(s *goals.Settings) { s.Steering = false })
		r.owner.Say("/goal steer faster")
		r.owner.Await("steering_enabled is false")
		replyTo(r.owner, board, "What is this?")
		r.holds(r.asked(2).Content, "Quoting your own message", "What is this?")
	})
}

func TestAReplyCountsThoughACrashLeftTheCardWithoutItsTag(t *testing.T) {
	scenario(t, blocked.Script(), func(r *rig) {
		r.owner.Say("/goal work || done")
		card := r.owner.Await("needs you")
		r.forget("tag/")
		replyTo(r.owner, card, "The password is in key.txt.")
		r.holds(r.asked(2).Content, "round 2", "User 1: The password is in key.txt.")
	})
}

func TestAutonomy(t *testing.T) {
	at := func(level goal.Autonomy, play func(*rig)) {
		t.Run(string(level), func(t *testing.T) {
			scenario(t, llmtest.Roles{Agent: numbered(says), Panel: numbered(rejectC1)}.Script(), func(r *rig) {
				r.configure(func(s *goals.Settings) { s.Autonomy = map[agents.ID]goal.Autonomy{"assistant": level} })
				r.member.Say("/goal work || done")
				play(r)
			})
		})
	}
	at(goal.Operator, func(r *rig) {
		for round := range 2 {
			r.calls(llmtest.Agent, round)
			r.member.Press(r.member.Await("needs you", "only when a person starts it"), "Proceed")
		}
		r.calls(llmtest.Agent, 2)
	})
	at(goal.Collaborator, func(r *rig) {
		card := r.member.Await("needs you", "starts only with approval", "24 hours")
		r.calls(llmtest.Agent, 0)
		r.member.Press(card, "Approve")
		r.member.Await("needs you", "has had its 3 rounds")
	})
	at(goal.Consultant, func(r *rig) {
		card := r.member.Await("needs you")
		r.restart()
		r.pass(24 * time.Hour)
		r.member.Await("was not approved in time")
		r.holds(r.member.Press(card, "Approve"), "expired")
		r.calls(llmtest.Agent, 0)
	})
	at(goal.Observer, func(r *rig) {
		r.member.Await("has ended unfinished", "budget_exhausted")
		r.lacks(r.transcript(r.member), "needs you", "is done")
		r.holds(r.transcript(r.member), "its best attempt, round 3")
	})
}
