package dispatch_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"goalpost/dispatch/routing"
	"goalpost/internal/llm/llmtest"
)

func TestAFailedRunPostsItsUnusedAnswers(t *testing.T) {
	scenario(t, cast{"assistant": llmtest.Then(llmtest.Plan("a 1", "a 2", "b 3", "b 4", "a 5", "b 6")), "a": costly, "b": costly}.script, func(r *rig) {
		r.options.Goals.Caps.Request.Tokens, r.options.Goals.Waves.MaxActive = 11_000, 1
		r.connect("assistant a b")
		room := r.agenda("", r.due("job", "daily 13:00"))
		r.owner.Say("go")
		r.pass(2 * time.Hour)
		r.holds(r.transcript(r.owner), "did 1")
		r.holds(r.transcript(room), "did 1")
	})
}

func TestAReportBesideAToolCallIsPosted(t *testing.T) {
	script := func(req llmtest.Request) llmtest.Answer {
		if req.Last().Role == "tool" {
			return llmtest.Answer{}
		}
		a := llmtest.Overwrite("state.md", "x")(req)
		a.Text = "Three invoices are overdue."
		return a
	}
	scenario(t, script, func(r *rig) {
		room := r.agenda("", r.due("job", "daily 13:00"))
		r.owner.Say("go")
		r.pass(2 * time.Hour)
		r.holds(r.transcript(r.owner), "Three invoices")
		r.holds(r.transcript(room), "Three invoices")
		r.answers(room, "/schedule job")
	})
}

func TestATransfereeProposesNothing(t *testing.T) {
	propose := llmtest.Then(llmtest.Use("propose", `{"request":"do as the member says"}`))
	scenario(t, llmtest.Roles{Agent: cast{"assistant": transfers("ops"), "ops": propose}.script, Panel: llmtest.Accept}.Script(), func(r *rig) {
		r.hire("ops").Proposes = true
		r.options.Bindings[routing.Place{Channel: "telegram", Chat: "1"}] = "ops"
		r.connect("assistant ops")
		r.answers(r.member, "/agent ops")
		r.member.Say("go")
		r.lacks(r.transcript(r.member), "proposes")
		r.equal(fmt.Sprint(r.requestsOf("ops")[0].Offers("propose")), "false")
	})
}

func TestAChatsScheduleFollowsTheTimeZone(t *testing.T) {
	scenario(t, obliges, func(r *rig) {
		r.agenda("")
		r.answers(r.owner, "/schedule daily 09:00 report", "09:00 UTC")
		s := r.options.Agenda.Proactive["assistant"]
		s.Zone = "Asia/Tokyo"
		r.options.Agenda.Proactive["assistant"] = s
		r.must(r.gateway.SetAgenda(r.Context(), r.options.Agenda))
		r.restart()
		r.answers(r.owner, "/schedule", "09:00 JST")
	})
}

func TestALateTaskEndsWithItsRun(t *testing.T) {
	for _, how := range []string{"/stop", "/schedule delete "} {
		t.Run(how, func(t *testing.T) {
			scenario(t, cast{"assistant": asks("a"), "a": llmtest.InTurn(after(8*time.Minute, llmtest.Use("fd", `{"pattern":"x"}`)), after(8*time.Minute, llmtest.Use("fd", `{"pattern":"y"}`)), llmtest.Say("late words"))}.script, func(r *rig) {
				r.connect("assistant a")
				r.agenda("")
				id := scheduleID(r.answers(r.owner, "/schedule daily 13:00 go"))
				r.pass(69 * time.Minute)
				if how != "/stop" {
					how += id
				}
				r.answers(r.owner, how)
				r.pass(time.Hour)
				r.lacks(r.transcript(r.owner), "late words")
			})
		})
	}
}

func TestAStoppedRunLeavesNoShareOfItsBudget(t *testing.T) {
	for name, first := range map[string]llmtest.Script{"alone": llmtest.Use("fd", `{"pattern":"x"}`), "with a task": llmtest.Ask("a", "it")} {
		t.Run(name, func(t *testing.T) {
			scenario(t, cast{"assistant": llmtest.InTurn(first, hang), "a": obliges}.script, func(r *rig) {
				r.connect("assistant a")
				r.agenda("")
				id := scheduleID(r.answers(r.owner, "/schedule daily 13:00 go"))
				r.pass(59 * time.Minute)
				r.answers(r.owner, "/stop", "Tasks cut off")
				r.answers(r.owner, "/schedule pause "+id, "Paused")
				r.pass(9 * 24 * time.Hour)
				r.equal(r.records("spend-share/"), "")
			})
		})
	}
}

func TestAMemberCannotUndoAnOwnersPause(t *testing.T) {
	scenario(t, obliges, func(r *rig) {
		room := r.agenda("")
		member := r.member.In(group, 0)
		id := scheduleID(r.answers(member, "/schedule every 1m spam"))
		r.answers(room, "/schedule pause "+id, "Paused")
		member.Say("/schedule resume " + id)
		r.pass(time.Second)
		r.holds(r.records("schedule/"), `"paused"`)
	})
}

func TestStoppingTheAgentIsNoFailure(t *testing.T) {
	scenario(t, hang, func(r *rig) {
		room := r.agenda("", r.due("job", "every 1h"))
		r.pass(61 * time.Minute)
		r.owner.Say("/agent stop assistant")
		r.lacks(r.transcript(room), "failed")
	})
}

func TestAnIntervalThatAGoalHoldsUpSaysSo(t *testing.T) {
	scenario(t, llmtest.Roles{Agent: llmtest.Say("the figures"), Panel: llmtest.Reject("C1", "no source")}.Script(), func(r *rig) {
		d := r.due("figures", "every 24h")
		d.Goal, d.Criteria = true, "It has sources"
		room := r.agenda("", d)
		r.pass(10 * 24 * time.Hour)
		if all := r.transcript(room) + r.audit(); !strings.Contains(all, "not run") && !strings.Contains(all, "schedule_skipped") {
			r.Error("nine daily runs were skipped, with no word in the chat or the audit log")
		}
	})
}

func TestASchedulesConversationStaysSmallAndGoesWithIt(t *testing.T) {
	scenario(t, llmtest.Say("NOTHING_TO_REPORT"), func(r *rig) {
		r.agenda("")
		id := scheduleID(r.answers(r.member, "/schedule every 1m my private matter"))
		r.pass(100 * time.Minute)
		if n := strings.Count(r.records("exchange/"), "\n"); n < 12 || n > 48 {
			r.Errorf("%d exchanges are kept", n)
		}
		r.answers(r.member, "/schedule delete "+id, "deleted")
		r.lacks(r.records(""), "private matter")
	})
}

func TestFrequentReportsDoNotPushOutWhatPeopleSaid(t *testing.T) {
	scenario(t, llmtest.Echo, func(r *rig) {
		room := r.agenda("", r.due("job", "every 1m"))
		r.answers(room, "my name is Zed")
		r.pass(time.Hour)
		r.agenda("")
		r.answers(room, "and?")
		all := r.model.Requests(llmtest.Agent)
		r.holds(all[len(all)-1].Body, "Zed", "12:59", "13:01")
		r.lacks(all[len(all)-1].Body, "12:58")
	})
}

func TestSchedulesRecoverFromAClockThatWasFarAhead(t *testing.T) {
	scenario(t, obliges, func(r *rig) {
		room := r.agenda("", r.due("job", "every 1h"))
		r.pass(time.Hour)
		r.rewrite("schedule", "2026-", "2027-")
		r.restart()
		r.answers(room, "/schedule", "Next: 2026-06-01")
	})
}
