package dispatch_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/channels/channeltest"
	"goalpost/dispatch"
	"goalpost/dispatch/proactive"
	"goalpost/dispatch/schedules"
	"goalpost/internal/llm"
	"goalpost/internal/llm/llmtest"
	"goalpost/internal/schedule"
)

// The rig's clock starts on Monday, 1 June 2026, at 12:00 UTC.

func (r *rig) due(name, rule string) schedules.Definition {
	parsed, err := schedule.Parse(rule)
	r.must(err)
	return schedules.Definition{Name: name, Rule: parsed, Zone: "UTC", Request: "do " + name, Attempts: 2}
}

// agenda gives the assistant schedules, and Telegram's group as its proactive channel, which it returns.
func (r *rig) agenda(quiet string, all ...schedules.Definition) channeltest.User {
	settings := proactive.Settings{Zone: "UTC", Channel: channels.Address{Channel: r.name, Chat: channels.ChatID(fmt.Sprint(group)), Group: true}}
	if quiet != "" {
		var err error
		settings.Quiet, err = schedule.ParseHours(quiet, "UTC")
		r.must(err)
	}
	r.options.Agenda = dispatch.Agenda{
		Proactive: map[agents.ID]proactive.Settings{"assistant": settings}, Schedules: map[agents.ID][]schedules.Definition{"assistant": all},
	}
	r.must(r.gateway.SetAgenda(r.Context(), r.options.Agenda))
	return r.owner.In(group, 0)
}

// down stops the gateway for a while.
func (r *rig) down(d time.Duration) {
	r.pass(0)
	r.stop()
	r.pass(d)
	r.start()
}

// fired returns when the agent began each turn, in a layout.
func (r *rig) fired(layout string, in *time.Location) string {
	var all []string
	for _, req := range r.model.Requests(llmtest.Agent) {
		if req.Last().Role == "user" {
			all = append(all, req.At.In(in).Format(layout))
		}
	}
	return strings.Join(all, ", ")
}

func scheduleID(said string) string {
	_, rest, _ := strings.Cut(said, "⏰ ")
	return rest[:5]
}

func TestEveryChannelTakesAReplyToYesterdaysReport(t *testing.T) {
	on(t, everywhere, func() llmtest.Script { return llmtest.InTurn(llmtest.Say("Sales fell by 12%."), llmtest.Echo) }, func(r *rig) {
		r.agenda("")
		r.member.Say("/schedule daily 13:00 report on sales")
		r.member.Await("Scheduled", "2026-06-01 (Mon) 13:00 UTC, 2026-06-02 (Tue) 13:00 UTC, 2026-06-03 (Wed) 13:00 UTC")
		r.pass(20 * time.Hour)
		report := r.member.Await("daily at 13:00", "Sales fell")
		r.member.Say("/new")
		r.pass(time.Minute)
		r.restart()
		replyTo(r.member, report, "why?")
		r.holds(r.asked(2).Content, "Sales fell by 12%.", "why?")
		r.holds(r.asked(1).Content, "[Scheduled: daily at 13:00]", "report on sales")
	})
}

func TestATimeOfDayFiresOnceAcrossClockChangesAndRestarts(t *testing.T) {
	newYork := schedule.Zone("America/New_York").Location()
	for rule, c := range map[string]struct{ from, want string }{
		"daily 01:30": {"2026-10-31", "Sat 01:30 EDT, Sun 01:30 EDT, Mon 01:30 EST"},
		"daily 02:30": {"2027-03-13", "Sat 02:30 EST, Sun 03:00 EDT, Mon 02:30 EDT"},
		"daily 09:00": {"2026-10-31", "Sat 09:00 EDT, Sun 09:00 EST, Mon 09:00 EST"},
	} {
		t.Run(rule, func(t *testing.T) {
			scenario(t, llmtest.Say("done"), func(r *rig) {
				from, err := time.ParseInLocation(time.DateOnly, c.from, newYork)
				r.must(err)
				r.down(time.Until(from) + 10*time.Minute)
				d := r.due("job", rule)
				d.Zone = "America/New_York"
				room := r.agenda("", d)
				for range 70 {
					r.pass(time.Hour)
					r.restart()
				}
				r.equal(r.fired("Mon 15:04 MST", newYork), c.want)
				r.equal(fmt.Sprint(len(room.Texts())), "3")
			})
		})
	}
}

func TestAfterDowntimeAnIntervalRunsOnceAndATimeOfDayIsMarkedAsMissed(t *testing.T) {
	scenario(t, obliges, func(r *rig) {
		room := r.agenda("", r.due("often", "every 2h"), r.due("report", "daily 13:00"), r.due("recent", "weekly wed 14:50"))
		r.down(51 * time.Hour)
		all := r.transcript(room)
		r.holds(all, "report: runs missed while the gateway was not running: 3, from 2026-06-01 (Mon) 13:00 UTC", "did do recent")
		r.equal(fmt.Sprint(strings.Count(all, "did do often"), len(room.Texts())), "1 3")
		r.answers(room, "/schedule often", "missed ×24", "done", "Next: 2026-06-03 (Wed) 16:00 UTC")
		r.holds(r.audit(), "schedule_missed assistant/often", "schedule_missed assistant/report")
	})
}

func TestRunsNeverOverlapAndOneThatARestartCutsOffPostsOnce(t *testing.T) {
	scenario(t, after(150*time.Second, llmtest.Say("slow")), func(r *rig) {
		room := r.agenda("", r.due("job", "every 1m"))
		r.pass(5*time.Minute + 40*time.Second)
		r.restart()
		r.pass(160 * time.Second)
		r.equal(r.fired("04:05", time.UTC), "01:00, 04:00, 05:40")
		r.equal(fmt.Sprint(len(room.Texts())), "2")
		r.answers(room, "/schedule job", "as the last was still running")
	})
}

func TestAnAgentWithNothingToReportPostsNothing(t *testing.T) {
	scenario(t, llmtest.InTurn(llmtest.Say("NOTHING_TO_REPORT"), llmtest.Say("**Nothing to report.**\n"), llmtest.Say(""), llmtest.Say("All is well.\n\nNOTHING_TO_REPORT")), func(r *rig) {
		room := r.agenda("", r.due("job", "every 1h"))
		r.pass(3 * time.Hour)
		r.reads(room)
		r.equal(fmt.Sprint(len(r.platform.Calls(channeltest.Send))), "0")
		r.answers(room, "/schedule run job", "nothing to report")
		r.answers(room, "/schedule job", "nothing to report ×3", "All is well")
	})
}

func TestAReportKeepsASectionThatHasNothingToReport(t *testing.T) {
	scenario(t, llmtest.Say("Errors:\nNothing to report.\n\nOverdue:\nThe rent\nNOTHING_TO_REPORT"), func(r *rig) {
		room := r.agenda("", r.due("job", "every 1h"))
		r.pass(90 * time.Minute)
		r.holds(r.transcript(room), "Nothing to report.", "The rent")
		r.lacks(r.transcript(room), "NOTHING")
	})
}

func TestAScheduleThatKeepsFailingPausesItselfAndSaysSoOnce(t *testing.T) {
	scenario(t, llmtest.Always(llmtest.Answer{Status: 401}), func(r *rig) {
		room := r.agenda("", r.due("job", "every 1h"))
		r.pass(12 * time.Hour)
		r.restart()
		r.pass(12 * time.Hour)
		r.calls(llmtest.Agent, 5)
		room.Await("this run failed", "refused the API key")
		room.Await("failed 5 times in a row", "/schedule resume assistant/job")
		r.equal(fmt.Sprint(len(room.Texts())), "2")
		r.model.SetScript(llmtest.Say("well again"))
		r.answers(r.member.In(group, 0), "/schedule resume assistant/job", "or an owner")
		r.answers(room, "/schedule resume assistant/job", "Next:")
		r.pass(time.Hour)
		room.Await("well again")
	})
}

func TestSchedulesAreManagedFromAChatInEitherLanguage(t *testing.T) {
	scenario(t, obliges, func(r *rig) {
		r.agenda("", r.due("filed", "weekly sun 03:00"))
		member, other := r.member.In(group, 5), r.other.In(group, 5)
		id := scheduleID(r.answers(member, "／schedule　毎週木曜１７時に　進捗を*まとめて*", "every Thu at 17:00", "進捗を*まとめて*", "2026-06-18 (Thu) 17:00"))
		r.answers(member, "/schedule every 5s spam", "only an owner")
		r.answers(member, "/schedule daily 25:00 x", "Nothing is scheduled", "/schedule pause")
		r.answers(member, "/schedule daily 9:00 and 17:00 x", "Nothing is scheduled")
		r.answers(member, "/schedule daily 9:00", "say what to do")
		r.answers(other, "/schedule 一覧", id, "assistant/filed")
		r.answers(r.other, "/schedule", "no schedules")
		r.answers(r.other, "/schedule "+id, "no schedule")
		r.answers(other, "/schedule delete "+id, "Only whoever set")
		r.answers(member, "/schedule 一時停止 "+strings.ToUpper(id), "Paused: User 2 paused it")
		r.pass(4 * 24 * time.Hour)
		r.calls(llmtest.Agent, 0)
		r.answers(member, "/schedule 実行 "+id, "did 進捗")
		r.answers(member, "/schedule resume "+id, "Next: 2026-06-11")
		r.answers(r.owner, "/schedule delete filed", "is in an agent.toml")
		r.answers(member, "/schedule 削除 "+id, "deleted")
		r.agenda("")
		r.pass(15 * 24 * time.Hour)
		r.calls(llmtest.Agent, 1)
		r.equal(r.records("schedule/")+r.records("schedule-under-way/")+r.records("spend-share"), "")
	})
}

func TestAScheduleEndsWithItsAuthorsAccessOrItsChat(t *testing.T) {
	scenario(t, obliges, func(r *rig) {
		room := r.agenda("")
		r.answers(r.member.In(group, 0), "/schedule every 1h one", "Scheduled")
		r.answers(r.other, "/schedule every 1h a private thing", "Scheduled")
		rule := r.options.Access[r.name]
		rule.Allow = rule.Allow[1:]
		r.options.Access[r.name] = rule
		r.restart()
		r.platform.SetFault(always(channeltest.Refusal{Code: 403}, func(c channeltest.Call) bool { return c.Op == channeltest.Send && c.Chat == r.other.Chat }))
		r.pass(5 * time.Hour)
		r.calls(llmtest.Agent, 1)
		r.holds(r.transcript(room), "may no longer use its agent")
		r.lacks(r.transcript(room), "private thing")
		r.holds(r.audit(), "its chat cannot be reached", "activity assistant:", "did a private thing")
	})
}

func TestAStoppedAgentsRunsAreSkippedWithOneLine(t *testing.T) {
	scenario(t, hang, func(r *rig) {
		room := r.agenda("", r.due("job", "every 1h"))
		r.pass(time.Hour)
		r.answers(room, "/stop", "Tasks cut off: 1")
		r.owner.Say("/agent stop assistant")
		r.pass(5 * time.Hour)
		r.calls(llmtest.Agent, 1)
		r.equal(fmt.Sprint(strings.Count(r.transcript(room), "not run"), len(room.Texts())), "1 2")
	})
}

func TestARunKnowsOfEarlierOnesAsItsScheduleSays(t *testing.T) {
	script := func(req llmtest.Request) llmtest.Answer {
		if !strings.Contains(req.Last().Content, "[Scheduled") {
			return llmtest.Answer{Text: "in short"}
		}
		return llmtest.Answer{Text: "at length"}
	}
	for history, want := range map[schedules.History]string{"": "true false", schedules.Fresh: "false false", schedules.Summary: "false true"} {
		t.Run(string(history), func(t *testing.T) {
			scenario(t, script, func(r *rig) {
				d := r.due("job", "every 1h")
				d.History = history
				room := r.agenda("", d)
				r.answers(room, "what people say")
				r.pass(2 * time.Hour)
				var last llmtest.Request
				for _, req := range r.model.Requests(llmtest.Agent) {
					if strings.Contains(req.Last().Content, "[Scheduled") {
						last = req
					}
				}
				r.equal(fmt.Sprint(strings.Contains(last.Body, "at length"), strings.Contains(last.Body, "in short")), want)
				r.lacks(last.Body, "what people say")
				r.equal(fmt.Sprint(len(room.Texts())), "3")
			})
		})
	}
}

func TestAScheduledGoalIsJudgedAndHoldsUpTheNext(t *testing.T) {
	scenario(t, llmtest.Roles{Agent: llmtest.Say("the figures"), Panel: llmtest.Reject("C1", "no source")}.Script(), func(r *rig) {
		d := r.due("figures", "daily 13:00")
		d.Goal, d.Criteria = true, "It has sources"
		room := r.agenda("", d)
		r.pass(26 * time.Hour)
		room.Await("do figures", "C1 It has sources")
		room.Await("not run: the last run has not ended")
		r.holds(r.asked(1).Content, "[Scheduled: daily at 13:00]")
		card := room.Await("needs you")
		r.holds(r.member.In(group, 0).Press(card, "Mark done"), "not allowed")
		room.Press(card, "Mark done")
		r.model.SetScript(llmtest.Roles{Agent: llmtest.Say("with sources"), Panel: llmtest.Accept}.Script())
		r.pass(24 * time.Hour)
		room.Await("accepted", "with sources")
		r.answers(room, "/schedule", "Last: 2026-06-03 (Wed) 13:00 UTC done")
	})
}

func TestOnlyItsOwnSchedulesPlansRunUnreviewed(t *testing.T) {
	scenario(t, cast{"assistant": llmtest.Then(llmtest.Plan("a one", "b two"))}.script, func(r *rig) {
		r.reviewPlans()
		trusted := r.due("trusted", "daily 13:00")
		trusted.ApprovePlans = true
		room := r.agenda("", trusted, r.due("checked", "daily 14:00"))
		r.pass(time.Hour)
		r.equal(fmt.Sprint(strings.Contains(r.transcript(room), "b did two"), len(room.Texts())), "true 1")
		r.holds(r.audit(), "as its schedule says")
		r.answers(r.owner, "go", "proposes")
		r.pass(time.Hour)
		replyTo(room, room.Await("proposes"), "2: three")
		room.Press(room.Await("proposes", "three"), "Dispatch")
		room.Await("checked", "b did three")
	})
}

func TestAnAgentsProposalTakesAPersonsPress(t *testing.T) {
	propose := llmtest.Then(func(req llmtest.Request) llmtest.Answer { return llmtest.Use("propose", told(req))(req) })
	scenario(t, llmtest.Roles{Agent: propose, Panel: llmtest.Accept}.Script(), func(r *rig) {
		r.agent.Proposes = true
		r.agenda("")
		r.restart()
		member, other := r.member.In(group, 0), r.other.In(group, 0)
		r.answers(member, `{"request":"x","when":"now and then"}`, "one interval or one time of day")
		r.answers(member, `{"request":"x","when":"every 2s"}`, "only an owner")
		r.answers(member, `{"request":"unwanted","when":"every 1h"}`, "Nothing is set until")
		member.Press(member.Await("proposes", "unwanted"), "Discard")
		r.answers(member, `{"request":"check stock","when":"weekly tue 09:00"}`)
		r.answers(member, `{"request":"write the list","criteria":["It is sorted"]}`)
		r.model.SetScript(llmtest.Roles{Agent: func(req llmtest.Request) llmtest.Answer {
			return llmtest.Answer{Text: fmt.Sprint("may propose: ", req.Offers("propose"))}
		}, Panel: llmtest.Accept}.Script())
		r.restart()
		card := member.Await("proposes to do this every Tue at 09:00", "2026-06-02", "check stock")
		r.holds(other.Press(card, "Confirm"), "not allowed")
		r.equal(r.records("schedule/")+r.records("goal/"), "")
		member.Press(card, "Confirm")
		member.Press(card, "Confirm")
		member.Press(member.Await("proposes this goal", "It is sorted"), "Confirm")
		member.Await("accepted round 1", "may propose: false")
		r.pass(24 * time.Hour)
		r.equal(fmt.Sprint(strings.Count(r.transcript(member), "may propose: false")), "2")
	})
}

func TestEachRunHasOneRequestsBudget(t *testing.T) {
	step := 0
	endless := func(llmtest.Request) llmtest.Answer {
		step++
		return llmtest.Answer{Calls: []llmtest.Call{{Name: "fd", Arguments: fmt.Sprintf(`{"pattern":"%d"}`, step)}}, Usage: llm.Usage{Input: 5000}}
	}
	scenario(t, endless, func(r *rig) {
		r.options.Goals.Caps.Request.Tokens = 12_000
		r.restart()
		room := r.agenda("", r.due("job", "every 1h"))
		r.pass(time.Hour)
		room.Await("this run failed", "request_tokens")
		r.calls(llmtest.Agent, 2)
		r.pass(time.Hour)
		r.calls(llmtest.Agent, 4)
	})
}
