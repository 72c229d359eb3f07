package dispatch_test

import (
	"fmt"
	"testing"
	"time"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/channels/channeltest"
	"goalpost/dispatch"
	"goalpost/dispatch/schedules"
	"goalpost/internal/llm/llmtest"
)

var notifies = llmtest.Then(func(req llmtest.Request) llmtest.Answer { return llmtest.Use("notify", told(req))(req) })

func TestEveryChannelCanBeTheProactiveOne(t *testing.T) {
	on(t, everywhere, func() llmtest.Script { return notifies }, func(r *rig) {
		r.agent.Notifies = true
		r.restart()
		room := r.owner.In(group, 0).Everywhere()
		r.member.In(group, 0).Say("/proactive here")
		room.Await("Only an owner")
		r.owner.In(group, 0).Say("/proactive here")
		room.Await("posts its reports and notices here")
		r.restart()
		r.pass(time.Minute)
		r.member.Say(`{"message":"the oven is on"}`)
		room.Await("assistant, working for User 2 (", "the oven is on")
		r.owner.Say("/proactive off")
		r.owner.Await("no proactive channel")
		r.member.Say(`{"message":"again"}`)
		r.equal(fmt.Sprint(r.model.Await(llmtest.Agent, 3).Offers("notify")), "false")
	})
}

func TestNotifyIsLimitedAndPostsNowhereElse(t *testing.T) {
	scenario(t, notifies, func(r *rig) {
		r.agent.Notifies = true
		room := r.agenda("")
		r.restart()
		for n := range 10 {
			r.answers(r.member, fmt.Sprintf(`{"message":"notice %d"}`, n), "Posted")
		}
		r.restart()
		r.answers(r.other, `{"message":"more"}`, "not posted", "10 notices")
		r.answers(r.other, `{"message":"fire","urgent":true}`, "Posted")
		r.pass(time.Hour)
		r.answers(r.member, `{"message":"aside","chat":"1"}`)
		r.answers(r.member, `{"message":"later"}`, "Posted")
		r.reads(r.owner)
		r.lacks(r.transcript(room), "more")
	})
}

func neverAccepted() llmtest.Script {
	return llmtest.Roles{Agent: after(time.Minute, llmtest.Say("my work")), Panel: llmtest.Reject("C1", "thin")}.Script()
}

func TestAGroupsCardIsCopiedToTheProactiveChannelAndEitherSettlesBoth(t *testing.T) {
	scenario(t, neverAccepted(), func(r *rig) {
		room, origin := r.agenda(""), r.member.In(group-1, 0)
		r.other.Say("/goal a private matter || done")
		origin.Say("/goal shared work || done")
		r.pass(time.Hour)
		r.other.Await("needs you")
		r.lacks(r.transcript(room), "private matter")
		card, copied := origin.Await("needs you"), room.Await("needs you", "shared work")
		room.Press(copied, "Mark done")
		r.holds(origin.Press(card, "Retry"), "Already decided")
		origin.Await("· done")
		r.pass(time.Minute)
		r.equal(fmt.Sprint(len(origin.Await("needs you").Buttons), len(room.Await("needs you").Buttons), len(room.Texts())), "0 0 1")

		origin.Say("/goal more work || done")
		r.pass(time.Hour)
		replyTo(room, room.Await("needs you", "more work"), "use the atlas")
		r.pass(time.Hour)
		all := r.model.Requests(llmtest.Agent)
		r.holds(all[len(all)-1].Block("notes_from_people"), "use the atlas")
	})
}

func TestAGoalWithNoChatGoesToTheProactiveChannelOrTheFeed(t *testing.T) {
	scenario(t, neverAccepted(), func(r *rig) {
		r.options.Programs = true
		r.restart()
		set := func(objective string) {
			_, err := r.gateway.SetGoal(r.Context(), dispatch.Caller{}, objective, []string{"done"})
			r.must(err)
			r.pass(time.Hour)
		}
		set("unheard")
		r.owner.Press(r.owner.Await("needs you", "unheard"), "Mark done")
		r.holds(r.audit(), "activity assistant: ", "unheard", "my work")
		room := r.agenda("")
		set("heard")
		room.Await("heard", "needs a person")
		room.Press(room.Await("needs you"), "Mark done")
		room.Await("· done")
		r.equal(fmt.Sprint(len(r.owner.Texts())), "1")
	})
}

func TestEveryChannelMovesAGoalWhoseChatIsGone(t *testing.T) {
	on(t, everywhere, neverAccepted, func(r *rig) {
		room, origin := r.owner.Everywhere(), r.member.In(group, 0).Everywhere()
		r.owner.Say("/proactive here")
		r.member.In(group, 0).Say("/goal shared work || done")
		origin.Await("Goal g", "C1")
		r.pass(time.Second)
		r.platform.SetFault(always(r.chatGone(), func(c channeltest.Call) bool {
			return (c.Op == channeltest.Send || c.Op == channeltest.Edit) && c.Chat != room.Chat
		}))
		r.pass(time.Hour)
		room.Await("its chat cannot be reached")
		room.Press(room.Await("needs you"), "Mark done")
		room.Await("was marked done")
		r.holds(r.audit(), "goal_moved")
	})
}

// chatGone is how the platform refuses a chat that the bot has been removed from.
func (r *rig) chatGone() channeltest.Refusal {
	return map[channels.Name]channeltest.Refusal{
		"telegram": {Code: 403}, "discord": {Code: 403, Description: "50001 Missing Access"},
		"slack": {Code: 403, Description: "not_in_channel"}, "line": {Code: 400, Description: "Failed to send messages"},
	}[r.name]
}

func writesTo(chat int) func(channeltest.Call) bool {
	return func(c channeltest.Call) bool {
		return (c.Op == channeltest.Send || c.Op == channeltest.Edit) && c.Chat == chat
	}
}

func accepted() llmtest.Script {
	return llmtest.Roles{Agent: after(time.Minute, llmtest.Say("my private result")), Panel: llmtest.Accept}.Script()
}

func TestAStrayRefusalMovesNoGoal(t *testing.T) {
	onDiscord.play(t, accepted(), func(r *rig) {
		room := r.owner.In(group, 0).Everywhere()
		r.owner.In(group, 0).Say("/proactive here")
		room.Await("posts its reports")
		r.member.Say("/goal check my medical results || done")
		r.member.Await("Goal g")
		r.pass(10 * time.Second)
		r.platform.SetFault(once(channeltest.Refusal{Code: 403, Description: "a proxy said no"}, op(channeltest.Edit)))
		r.pass(time.Hour)
		r.lacks(r.transcript(room), "my private result")
		r.holds(r.transcript(r.member), "my private result")
	})
}

func TestAPrivateGoalThatHasEndedIsNotPublished(t *testing.T) {
	scenario(t, hang, func(r *rig) {
		room := r.agenda("")
		r.member.Say("/goal check my medical results || done")
		r.member.Await("Goal g")
		r.pass(10 * time.Second)
		r.platform.SetFault(always(channeltest.Refusal{Code: 403}, writesTo(r.member.Chat)))
		r.member.Say("/goal stop")
		r.lacks(r.transcript(room), "medical")
	})
}

func TestAPrivateGoalScheduleEndsWithItsChat(t *testing.T) {
	scenario(t, accepted(), func(r *rig) {
		room := r.agenda("")
		r.member.Say("/schedule daily 13:00 check my medical results || done")
		r.member.Await("Scheduled")
		r.platform.SetFault(always(channeltest.Refusal{Code: 403}, writesTo(r.member.Chat)))
		r.pass(4 * 24 * time.Hour)
		r.reads(room)
		r.holds(r.audit(), "schedule_paused")
	})
}

func TestAPlanIsShownWhereverItCanBeApproved(t *testing.T) {
	scenario(t, llmtest.Say("STEP ONE: delete the archive"), func(r *rig) {
		room, origin := r.agenda(""), r.member.In(group-1, 0)
		origin.Say("/goal plan tidy up || done")
		r.pass(time.Hour)
		origin.Await("STEP ONE")
		r.holds(r.transcript(room), "STEP ONE")
	})
}

func TestCommandsWorkUnderACopiedCard(t *testing.T) {
	scenario(t, neverAccepted(), func(r *rig) {
		room, origin := r.agenda(""), r.member.In(group-1, 0)
		origin.Say("/goal shared work || done")
		r.pass(time.Hour)
		room.Say("/goal stop " + goalID(room.Await("needs you")))
		r.pass(time.Minute)
		r.holds(r.transcript(origin), "cancelled")
	})
}

func TestOwnersHearOnceThatTheProactiveChannelIsGone(t *testing.T) {
	scenario(t, obliges, func(r *rig) {
		r.agenda("", r.due("job", "every 1h"))
		r.platform.SetFault(always(r.chatGone(), writesTo(group)))
		r.pass(10 * time.Hour)
		r.owner.Await("assistant cannot post in its proactive channel")
		r.equal(fmt.Sprint(len(r.owner.Texts())), "1")
		r.holds(r.audit(), "did do job")
	})
}

func TestARefusedAgendaLeavesTheProactiveChannel(t *testing.T) {
	scenario(t, notifies, func(r *rig) {
		r.agent.Notifies = true
		room, faulty := r.agenda(""), r.due("job", "every 1h")
		faulty.Goal, faulty.Criteria = true, "outcome:check:unknown"
		if r.gateway.SetAgenda(r.Context(), dispatch.Agenda{Schedules: map[agents.ID][]schedules.Definition{"assistant": {faulty}}}) == nil {
			r.Fatal("the agenda was taken")
		}
		r.member.Say(`{"message":"the oven is on"}`)
		r.holds(r.transcript(room), "the oven is on")
	})
}
