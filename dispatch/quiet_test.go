package dispatch_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"goalpost/agents"
	"goalpost/goal"
	"goalpost/internal/llm/llmtest"
)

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

func TestACardThatWouldExpireInQuietHoursDoesNotWait(t *testing.T) {
	scenario(t, accepted(), func(r *rig) {
		r.options.Goals.WallClock, r.options.Goals.Autonomy = 4*time.Hour, map[agents.ID]goal.Autonomy{"assistant": goal.Collaborator}
		d := r.due("night", "daily 23:00")
		d.Goal, d.Criteria = true, "done"
		room := r.agenda("22:00-07:00", d)
		r.restart()
		r.pass(12 * time.Hour)
		r.equal(fmt.Sprint(len(room.Await("needs you").Buttons)), "2")
	})
}

func TestAStopInQuietHoursIsAnswered(t *testing.T) {
	for _, words := range []string{"/goal stop", "/stop"} {
		t.Run(words[1:], func(t *testing.T) {
			scenario(t, llmtest.Roles{Agent: after(8*time.Minute, llmtest.Say("work")), Panel: llmtest.Reject("C1", "thin")}.Script(), func(r *rig) {
				d := r.due("late", "daily 21:58")
				d.Goal, d.Criteria = true, "done"
				room := r.agenda("22:00-07:00", d)
				r.pass(10*time.Hour + time.Minute)
				before := r.transcript(room)
				room.Say(words)
				r.pass(time.Hour)
				if r.transcript(room) == before {
					r.Errorf("an hour after %s nothing has changed:\n%s", words, before)
				}
			})
		})
	}
}

func TestAPressInQuietHoursShowsAtOnce(t *testing.T) {
	scenario(t, neverAccepted(), func(r *rig) {
		d := r.due("late", "daily 21:00")
		d.Goal, d.Criteria = true, "done"
		room := r.agenda("22:00-07:00", d)
		r.pass(11 * time.Hour)
		room.Press(room.Await("needs you"), "Mark done")
		r.pass(time.Hour)
		if len(room.Await("needs you").Buttons) > 0 {
			r.Error("the decided card keeps its buttons")
		}
		r.holds(r.transcript(room), "was marked done")
	})
}

func TestACardThatWasSettledInTheNightIsNotPosted(t *testing.T) {
	scenario(t, neverAccepted(), func(r *rig) {
		room, origin := r.agenda("22:00-07:00"), r.member.In(group-1, 0)
		r.pass(11 * time.Hour)
		origin.Say("/goal shared work || done")
		r.pass(time.Hour)
		origin.Press(origin.Await("needs you"), "Mark done")
		r.pass(8 * time.Hour)
		r.lacks(r.transcript(room), "needs you")
	})
}

func TestAnOwnersGrantCardDoesNotWait(t *testing.T) {
	scenario(t, accepted(), func(r *rig) {
		r.agent.Guard(agents.Guards{Scoped: agents.Names{"file"}, GrantTTL: time.Hour})
		r.agenda("22:00-07:00")
		r.restart()
		r.owner.Say("/schedule daily 23:00 tidy || done\ngrant: file")
		r.owner.Await("Scheduled")
		r.pass(12 * time.Hour)
		r.holds(r.transcript(r.owner), "needs you")
	})
}

func TestHeldPostsGoWithTheirSchedule(t *testing.T) {
	scenario(t, llmtest.Say("noise"), func(r *rig) {
		room := r.agenda("12:00-15:00")
		id := scheduleID(r.answers(r.member.In(group, 0), "/schedule every 1m spam"))
		r.pass(2 * time.Hour)
		r.answers(room, "/schedule delete "+id, "deleted")
		r.pass(2 * time.Hour)
		if n := strings.Count(r.transcript(room), "noise"); n > 0 {
			r.Errorf("%d posts came after it was deleted", n)
		}
	})
}
