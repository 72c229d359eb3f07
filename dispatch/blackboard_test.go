package dispatch_test

import (
	"strings"
	"testing"
	"time"

	"goalpost/dispatch/routing"
	"goalpost/internal/llm/llmtest"
)

func TestEachChatHasABlackboardOfNotesThatOnlyTheirOwnersWrite(t *testing.T) {
	scenario(t, llmtest.Then(func(req llmtest.Request) llmtest.Answer { return llmtest.Use("blackboard", told(req))(req) }), func(r *rig) {
		r.connect("assistant a", "a assistant")
		u, member := r.owner.In(group, 0), r.member.In(group, 0)
		use := func(arguments string, want ...string) { r.Helper(); r.answers(u, "{"+arguments+"}", want...) }
		r.answers(u, "/board", "is empty")
		use(`"op":"write","job":"Q3 *report*","content":"begun"`, "is changed")
		use(`"op":"write","job":"ｑ３ *REPORT*","content":"again"`, "already")
		use(`"op":"append","job":"q3 *report*","content":"`+strings.Repeat("x", 12_000)+`"`, "at most 12000")
		use(`"op":"append","job":"q3 *report*","content":"halfway"`, "is changed")
		r.restart()
		u.Say("/agent a")
		use(`"op":"read","job":"Q3 *report*","agent":"Assistant"`, "begun\nhalfway")
		use(`"op":"remove","job":"Q3 *report*","agent":"assistant"`, "only your own")
		use(`"op":"write","job":"mine","content":"x"`, "is changed")
		use(`"op":"move","job":"mine","state":"trash"`, "must be one of")
		use(`"op":"move","job":"mine","state":"done"`, "is changed")
		use(`"op":"move","job":"mine","state":"doing"`, "is done")
		use(`"op":"list"`, "[doing] assistant: Q3", "[done] a: mine")
		r.answers(r.owner, `{"op":"list"}`, "got: none")

		u.Say("/agent stop assistant")
		r.answers(member, "/board", "In progress\n1 assistant · Q3 *report* (stopped)", "On hold\nnone", "Done\n2 a · mine")
		r.answers(member, "／board　１", "halfway")
		r.answers(member, "/board clear", "only an owner")
		r.answers(u, "/board clear", "trash: 1")
		r.answers(u, "/board remove 7", "no note 7")
		r.answers(u, "/board remove", "/board restore")
		r.answers(u, "/board trash", "2 a · mine")
		r.answers(u, "/board 復元2", "back on the board")
		r.answers(u, "/board", "Done\n2 a")
	})
}

func TestTheBoardMarksWhoHasTheWorkAndNotWhoHandedItOver(t *testing.T) {
	writesThen := func(next llmtest.Script) llmtest.Script {
		return llmtest.InTurn(llmtest.Use("blackboard", `{"op":"write","job":"j","content":"x"}`), next)
	}
	scenario(t, cast{"assistant": writesThen(llmtest.Use("transfer_to_a", `{"message":"yours"}`)), "a": writesThen(hang)}.script, func(r *rig) {
		r.connect("assistant a")
		r.owner.Say("go")
		r.pass(time.Minute)
		r.answers(r.owner, "/board", "1 assistant · j\n2 a · j (in motion)")
	})
}

func TestANoteIsAddedToOnceThoughItsResultWasLost(t *testing.T) {
	write := llmtest.Use("blackboard", `{"op":"write","job":"j","content":"one"}`)
	add := llmtest.Use("blackboard", `{"op":"append","job":"j","content":"two"}`)
	scenario(t, llmtest.InTurn(write, add, hang, llmtest.Say("over")), func(r *rig) {
		r.connect("assistant a")
		r.owner.Say("go")
		r.model.Await(llmtest.Agent, 3)
		r.forget("journal/turn:telegram:1::1/0000000000000000003")
		r.restart()
		r.owner.Await("over")
		r.equal(strings.Join(strings.Fields(r.answers(r.owner, "/board 1"))[6:], " "), "one two")
	})
}

func TestAMemberDoesNotReadTheNotesOfAnAgentOutOfTheirReach(t *testing.T) {
	scenario(t, cast{"finance": llmtest.Then(llmtest.Use("blackboard", `{"op":"write","job":"pay","content":"SALARIES"}`))}.script, func(r *rig) {
		r.options.Bindings[routing.Place{Channel: r.name, Chat: "777"}] = "finance"
		r.connect("finance x")
		owner, member := r.owner.In(group, 55), r.member.In(group, 56)
		owner.Say("/agent finance")
		owner.Say("@our_bot note it")
		r.pass(time.Minute)
		member.Say("/agent finance")
		member.Say("/board 1")
		r.pass(time.Minute)
		r.lacks(r.transcript(member), "SALARIES")
	})
}
