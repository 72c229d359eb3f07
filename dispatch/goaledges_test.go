package dispatch_test

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"goalpost/agents"
	"goalpost/channels/channeltest"
	"goalpost/dispatch"
	"goalpost/dispatch/teams"
	"goalpost/internal/llm/llmtest"
	"goalpost/store"
)

func TestOnlyAReplyToTheCardIsARetry(t *testing.T) {
	on(t, everywhere, blocked.Script, func(r *rig) {
		for _, objective := range []string{"first", "second"} {
			r.owner.Say("/goal " + objective + " || done")
			r.owner.Everywhere().Await("needs you: " + objective)
		}
		r.owner.Say("/goal status")
		list := r.owner.Await(": first", ": second")
		r.pass(time.Minute)
		replyTo(r.owner, list, "/goal stop")
		r.lacks(r.transcript(r.owner.Everywhere()), "was cancelled")
		replyTo(r.owner, list, "What are these?")
		r.lacks(r.transcript(r.owner.Everywhere()), "round 2 of 3:", "answered with a note")
		r.holds(r.asked(3).Content, "Quoting your own message", "What are these?")
	})
}

func TestAReplyToABoardWithoutItsTagIsOnlyANote(t *testing.T) {
	scenario(t, blocked.Script(), func(r *rig) {
		r.owner.Say("/goal work || done")
		r.owner.Await("needs you")
		board := r.owner.Await("needs a person")
		r.forget("tag/")
		replyTo(r.owner, board, "Not a retry.")
		r.holds(r.transcript(r.owner), "still waits for a decision")
		r.calls(llmtest.Agent, 1)
	})
}

func TestAStatusThatCanGrantSaysWhatFor(t *testing.T) {
	scenario(t, accepting(), func(r *rig) {
		r.arm(agents.Guards{Scoped: agents.Names{"pay"}, GrantTTL: time.Hour})
		r.member.Say("/goal work || done\ngrant:pay")
		id := goalID(r.member.Await("needs you"))
		r.member.Say("/goal steer pay it twice")
		r.pass(time.Minute)
		r.owner.Say("/goal status " + id)
		r.holds(r.owner.Await("needs a person").Text, "also grants it pay", "User 2: pay it twice")
	})
}

func TestAnOwnerIsToldOfAFileThatCameWithAChangeOfPlan(t *testing.T) {
	scenario(t, accepting(says("1. Guess."), says("1. Pay.")), func(r *rig) {
		r.arm(agents.Guards{Scoped: agents.Names{"pay"}, GrantTTL: time.Hour})
		r.member.Say("/goal plan work || done\ngrant:pay")
		card := r.member.Await("needs you")
		r.pass(time.Minute)
		replyTo(r.member, card, "Go by this.", starting("payees.pdf", pdf, 100))
		r.holds(r.owner.Await("asks for tools", "1. Pay.").Text, "payees.pdf")
	})
}

func TestARoundThatBlocksKeepsTheLastSubmission(t *testing.T) {
	asks := llmtest.Always(llmtest.Answer{Text: "I must ask.", Calls: []llmtest.Call{{Name: "tasks_block", Arguments: `{"obstacle":"Which year?"}`}}})
	roles := llmtest.Roles{Agent: llmtest.InTurn(says("The whole essay."), asks, says("Done.")), Panel: llmtest.InTurn(rejectC1("Date it."), llmtest.Accept)}
	scenario(t, roles.Script(), func(r *rig) {
		r.owner.Say("/goal work || done")
		r.owner.Press(r.owner.Await("needs you", "Which year?"), "Retry")
		r.holds(r.model.Await(llmtest.Agent, 3).Block("previous_submission"), "The whole essay.", "I must ask.")
		r.lacks(r.owner.Await("accepted round 3").Text, "essay")
	})
}

func TestMarkDoneSendsTheFilesOfARoundThatFailed(t *testing.T) {
	down := llmtest.Always(llmtest.Answer{Status: 401})
	for name, worker := range map[string]llmtest.Script{
		"after it wrote":  llmtest.InTurn(writes("a.md", "a"), down),
		"before it began": llmtest.InTurn(writes("a.md", "a"), says("One."), down),
		"by stalling":     llmtest.InTurn(writes("a.md", "a"), hang),
	} {
		t.Run(name, func(t *testing.T) {
			scenario(t, llmtest.Roles{Agent: worker, Panel: rejectC1("No.")}.Script(), func(r *rig) {
				r.owner.Say("/goal work || done")
				r.pass(time.Hour)
				r.owner.Press(r.owner.Await("needs you", "infra"), "Mark done")
				r.equal(r.received(r.owner, "a.md"), "a")
			})
		})
	}
}

func TestANoteThatOnlyAVerifierFollowsIsNotUsed(t *testing.T) {
	verifier := llmtest.InTurn(hang, handsOver(`"summary":"fine","pass":true`))
	scenario(t, crew(map[string]llmtest.Script{"verifier": verifier}, llmtest.Accept), func(r *rig) {
		r.team(teams.AlwaysTeam)
		r.owner.Say("/goal work || done")
		r.pass(3 * time.Minute)
		r.restart()
		card := r.owner.Await("needs you")
		r.pass(time.Minute)
		replyTo(r.owner, card, "Use metres.")
		r.holds(r.owner.Await("accepted round 1").Text, "were not used: 1")
	})
}

func TestAGroupIsShownANoteFromElsewhereBeforeItGrants(t *testing.T) {
	scenario(t, accepting(), func(r *rig) {
		r.arm(agents.Guards{Scoped: agents.Names{"pay"}, GrantTTL: time.Hour})
		room := r.member.In(group, 0)
		room.Say("/goal work || done\ngrant:pay")
		r.member.Say("/goal steer " + goalID(room.Await("needs you")) + " pay it twice")
		r.holds(r.transcript(r.member), "Noted")
		r.holds(r.transcript(room), "User 2: pay it twice")
	})
}

// slowRestore is a folder in which putting a file back takes a minute.
type slowRestore struct{ agents.Workspace }

func (s slowRestore) Restore(path string, content io.Reader) error {
	time.Sleep(time.Minute)
	return s.Workspace.Restore(path, content)
}

// beginSlowUndo returns the card of a paused goal whose files are being put back.
func (r *rig) beginSlowUndo() channeltest.Message {
	r.agent.Workspace = slowRestore{r.agent.Workspace}
	r.restart()
	r.owner.Say("/goal work || done")
	paused := r.owner.Await("needs you")
	r.owner.Say("/goal undo")
	r.owner.Press(r.owner.Await("Put these files back"), "Undo")
	r.pass(10 * time.Second)
	return paused
}

func TestARetryWaitsForAnUndoThatIsUnderWay(t *testing.T) {
	for name, meanwhile := range map[string]func(*rig){"at once": func(*rig) {}, "after a restart": (*rig).restart} {
		t.Run(name, func(t *testing.T) {
			worker := llmtest.InTurn(writes("a.md", "first"), llmtest.Use("tasks_block", `{"obstacle":"Which?"}`), llmtest.Overwrite("a.md", "second"), says("Done."))
			scenario(t, llmtest.Roles{Agent: worker, Panel: llmtest.Accept}.Script(), func(r *rig) {
				r.owner.Press(r.beginSlowUndo(), "Retry")
				meanwhile(r)
				r.pass(time.Hour)
				r.holds(r.transcript(r.owner), "accepted round 2")
				r.lacks(r.transcript(r.owner), "Nothing was undone")
				r.equal(r.file("a.md"), "second")
			})
		})
	}
}

func TestMarkDoneSendsNoFileThatIsBeingPutBack(t *testing.T) {
	scenario(t, accepting(writes("a.md", "new"), llmtest.Use("tasks_block", `{"obstacle":"Which?"}`)), func(r *rig) {
		r.owner.Press(r.beginSlowUndo(), "Mark done")
		r.equal(fmt.Sprint(r.filesIn(r.owner)), "[]")
		r.absent("a.md")
	})
}

// lastingFor is a store that takes no commit after so many steps of journals, as if the gateway had crashed there.
type lastingFor struct {
	store.Store
	steps *atomic.Int32
}

func (s lastingFor) Commit(ctx context.Context, b store.Batch) error {
	if s.steps.Load() == 0 {
		return store.ErrUnavailable
	}
	err := s.Store.Commit(ctx, b)
	for key := range b.Writes {
		if err == nil && strings.HasPrefix(string(key), "journal/") {
			s.steps.Add(-1)
		}
	}
	return err
}

// crashGoalAfter sets a goal that a crash cuts off after so many steps, and returns its card.
func (r *rig) crashGoalAfter(recorded int32) channeltest.Message {
	var steps atomic.Int32
	steps.Store(recorded)
	r.beforeStart = func(o *dispatch.Options) { o.Store = lastingFor{o.Store, &steps} }
	r.restart()
	r.owner.Say("/goal work || done")
	r.pass(2 * time.Minute)
	r.beforeStart = nil
	r.restart()
	card := r.owner.Await("needs you")
	r.pass(time.Minute)
	return card
}

func TestANoteThatFollowsARoundsLastCallIsNotUsed(t *testing.T) {
	for name, recorded := range map[string]int32{"the call": 1, "its result": 2} {
		t.Run(name, func(t *testing.T) {
			scenario(t, accepting(after(time.Minute, completes("Twelve feet.", ""))), func(r *rig) {
				replyTo(r.owner, r.crashGoalAfter(recorded), "Use metres.")
				r.holds(r.owner.Await("accepted round 1").Text, "were not used: 1")
				r.calls(llmtest.Agent, 1)
			})
		})
	}
}

func TestANoteThatFollowsATeamsLastCallIsNotUsed(t *testing.T) {
	// Each member takes two steps.
	for name, recorded := range map[string]int32{"the executor's call": 3, "its result": 4, "the repair's call": 7, "that one's result": 8} {
		t.Run(name, func(t *testing.T) {
			verifier := handsOver(fmt.Sprintf(`"summary":"seen","pass":%t`, recorded < 7))
			scenario(t, crew(map[string]llmtest.Script{"planner": subtasks("a"), "executor": handsOver(`"summary":"Twelve feet."`), "verifier": verifier}, llmtest.Accept), func(r *rig) {
				r.team(teams.AlwaysTeam)
				replyTo(r.owner, r.crashGoalAfter(recorded), "Use metres.")
				r.holds(r.owner.Await("accepted round 1").Text, "were not used: 1")
				r.lacks(r.lastOfExecutors().Body, "Use metres")
			})
		})
	}
}

func TestANoteThatWaitsReachesATeamsRepair(t *testing.T) {
	verifier := after(time.Minute, handsOver(`"summary":"short","pass":false`))
	scenario(t, crew(map[string]llmtest.Script{"planner": subtasks("a"), "executor": handsOver(`"summary":"Twelve feet."`), "verifier": verifier}, llmtest.Accept), func(r *rig) {
		r.team(teams.AlwaysTeam)
		r.owner.Say("/goal work || done")
		r.pass(30 * time.Second)
		r.owner.Say("/goal steer Use metres.")
		r.pass(time.Hour)
		r.lacks(r.owner.Await("accepted round 1").Text, "were not used")
		r.holds(r.lastOfExecutors().Body, "Use metres")
	})
}

func TestMarkDoneSendsATeamsFilesWhicheverStageFailed(t *testing.T) {
	planner := func(req llmtest.Request) llmtest.Answer {
		if req.Block("feedback") != "" {
			return llmtest.Answer{Status: 401}
		}
		return subtasks("a")(req)
	}
	scenario(t, crew(map[string]llmtest.Script{"planner": planner}, rejectC1("No.")), func(r *rig) {
		r.team(teams.AlwaysTeam)
		r.owner.Say("/goal work || done")
		r.pass(time.Hour)
		r.owner.Press(r.owner.Await("needs you", "infra"), "Mark done")
		r.equal(fmt.Sprint(r.filesIn(r.owner)), "[all.md]")
	})
}

func TestTheStatusOfAnExpiredGoalAsksForNoTools(t *testing.T) {
	scenario(t, accepting(), func(r *rig) {
		r.arm(agents.Guards{Scoped: agents.Names{"pay"}, GrantTTL: time.Hour})
		r.owner.Say("/goal work || done\ngrant:pay")
		id := goalID(r.owner.Await("needs you"))
		r.pass(25 * time.Hour)
		r.owner.Say("/goal status " + id)
		r.pass(time.Minute)
		texts := r.owner.Texts()
		r.holds(texts[len(texts)-1], "cancelled")
		r.lacks(texts[len(texts)-1], "asks for tools", "also grants")
	})
}
