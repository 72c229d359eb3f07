package dispatch_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"goalpost/channels/channeltest"
	"goalpost/dispatch"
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
		room.Await("assistant, working for User 2", "the oven is on")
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
		r.answers(r.other, `{"message":"more","urgent":true}`, "not posted", "10 notices")
		r.pass(time.Hour)
		r.answers(r.member, `{"message":"aside","chat":"1"}`)
		r.answers(r.member, `{"message":"later"}`, "Posted")
		r.reads(r.owner)
		r.lacks(r.transcript(room), "more")
	})
}

func TestQuietHoursHoldWhatIsNotUrgentAndThenDeliverItInOrder(t *testing.T) {
	script := func(req llmtest.Request) llmtest.Answer {
		return map[bool]llmtest.Script{true: notifies, false: obliges}[strings.HasPrefix(told(req), "{")](req)
	}
	scenario(t, script, func(r *rig) {
		r.agent.Notifies = true
		alarm := r.due("alarm", "daily 23:30")
		alarm.Urgent = true
		room := r.agenda("22:00-07:00", r.due("first", "daily 22:00"), r.due("second", "daily 03:00"), alarm)
		r.restart()
		r.pass(16 * time.Hour)
		r.answers(r.member, `{"message":"third"}`, "when quiet hours end, at 07:00")
		r.answers(r.member, `{"message":"fire","urgent":true}`, "Posted")
		r.answers(room, "hello", "did hello")
		r.restart()
		r.pass(2*time.Hour + 55*time.Minute)
		r.lacks(r.transcript(room), "first", "second", "third")
		r.pass(time.Minute)
		var order string
		for _, text := range room.Texts() {
			order += text[strings.LastIndexAny(text, " \n")+1:] + " "
		}
		r.equal(order, "alarm fire hello first second third ")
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
		r.platform.SetFault(always(channeltest.Refusal{Code: 403}, func(c channeltest.Call) bool {
			return (c.Op == channeltest.Send || c.Op == channeltest.Edit) && c.Chat != room.Chat
		}))
		r.pass(time.Hour)
		room.Await("its chat cannot be reached")
		room.Press(room.Await("needs you"), "Mark done")
		room.Await("was marked done")
		r.holds(r.audit(), "goal_moved")
	})
}
