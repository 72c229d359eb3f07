package dispatch_test

import (
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"goalpost/channels"
	"goalpost/channels/channeltest"
	"goalpost/dispatch/access"
	"goalpost/dispatch/command"
	"goalpost/dispatch/health"
	"goalpost/internal/i18n"
	"goalpost/internal/llm/llmtest"
)

var bothSlacks = []flavour{onSlack, onSlackHTTP}

// The fake sends every mention as two events.
func TestSlackRepeats(t *testing.T) {
	on(t, bothSlacks, func() llmtest.Script { return after(time.Minute, llmtest.Echo) }, func(r *rig) {
		u := r.member.In(group, 0)
		first := u.Say("@our_bot one")
		r.platform.Redeliver()
		if r.platform.AwaitConfirmed(); r.platform.Slowest() > 3*time.Second {
			r.Errorf("acknowledged after %v", r.platform.Slowest())
		}
		r.reads(u.Under(first), "echo: one")
		if r.hooked {
			return
		}
		// The original goes nowhere, and history is no help.
		r.platform.Sever()
		second := u.Say("@our_bot two")
		u.Delete(second)
		r.calls(llmtest.Agent, 1)
		r.platform.Redeliver()
		r.reads(u.Everywhere(), "echo: one", "echo: two")
	})
}

func TestSlackCommands(t *testing.T) {
	on(t, bothSlacks, stuck, func(r *rig) {
		u := r.member.In(group, 0)
		r.holds(r.slack.Slash(u, "/sales-goal", "R&D < 5 || done"), "✓ /goal R&D < 5 || done")
		board := u.Await("Goal g", "R&D < 5")
		u.Under(board).Await("needs you")
		r.slack.Slash(u, "/goal", "status")
		u.Await("needs a person, round 1")
		u.Under(board).Say("@our_bot Goal stop")
		u.Under(board).Await("was cancelled")

		thread := u.Under(r.other.In(group, 0).Say("The export is broken"))
		thread.Say("@our_bot goal fix it || it works")
		thread.Await("needs you")
		r.holds(r.asked(2).Content, "Quoting \"User 3\":\n> The export is broken")

		r.holds(r.slack.Slash(u.In(channeltest.SlackUninvited, 0), "/goal", "unseen"), "cannot post here")
		r.calls(llmtest.Agent, 2)
	})
}

func TestSlackTellsWordsFromCommands(t *testing.T) {
	onSlack.play(t, llmtest.Echo, func(r *rig) {
		for _, text := range []string{"@our_bot help me", "@our_bot new ideas", "@our_bot stop the press", "goal setting is hard", "goal met @our_bot", "@our_bot goal for Q3?"} {
			r.owner.Say(text)
		}
		r.reads(r.owner, "echo: help me", "echo: new ideas", "echo: stop the press", "echo: goal setting is hard", "echo: goal met @our_bot", "echo: goal for Q3?")
		r.owner.Say("Help")
		r.owner.Await("help shows this", "leave out the slash")
		r.owner.Say("@our_bot stop!")
		r.owner.Await("Nothing is running")
		r.owner.Send(channeltest.Object{"text": "<@U3> &lt;b&gt; <http://report.md|report.md> <https://example.com/?a=1&amp;b=2|this> <#C5|sales> <!here>"})
		if got, want := r.asked(7).Said(), "@User 3 <b> report.md this (https://example.com/?a=1&b=2) #sales @here"; got != want {
			r.Errorf("the model read %q", got)
		}
		r.owner.Send(channeltest.Object{"text": "edited", "subtype": "message_changed"})
		r.calls(llmtest.Agent, 7)
	})
}

func TestSlackBackfillsThreads(t *testing.T) {
	onSlack.play(t, llmtest.Echo, func(r *rig) {
		u := r.member.In(group, 0)
		thread := u.Under(u.Post(channeltest.Post{Text: "an old topic", Files: []channeltest.File{starting("clip", mp4, 100)}}))
		r.pass(time.Hour)
		r.restart()
		r.stop()
		thread.Say("@our_bot one")
		thread.Say("@our_bot two")
		r.start()
		thread.Await("echo: two")
		r.holds(r.transcript(thread), "clip.mp4 is MP4", "echo: one") // a file at the top spoils no question
		r.holds(r.asked(1).Content, "> an old topic")
		r.lacks(r.asked(2).Content, "an old topic")
	})
}

func TestSlackLetsInAWorkspacesFullMembers(t *testing.T) {
	onSlack.play(t, llmtest.Echo, func(r *rig) {
		r.options.Access = access.Rules{"slack": {Owners: []channels.UserID{"U1"}, Groups: []string{channeltest.SlackTeam}}}
		r.restart()
		r.platform.SetFault(always(channeltest.Refusal{Code: 500}, method("users.info")))
		r.stranger.Say("hello")
		r.owner.Say("listed by id")
		r.reads(r.owner, "echo: listed by id")
		r.platform.SetFault(nil)
		r.pass(5 * time.Minute)
		r.reads(r.stranger, "echo: hello")
		r.knock(r.platform.User(channeltest.SlackGuest))
		r.knock(r.platform.User(channeltest.SlackOutsider))
		r.calls(llmtest.Agent, 2)
	})
}

func TestSlackVerifiesItsRequestURL(t *testing.T) {
	onSlackHTTP.play(t, nil, func(r *rig) {
		body, header := []byte(`{"type":"url_verification","challenge":"abc"}`), http.Header{}
		channeltest.SignSlack(header, body, time.Now())
		_, _, answer := r.visit(http.MethodPost, r.publicURL, header, body)
		r.holds(answer, `{"challenge":"abc"}`)
	})
}

func TestSlacksManifestHasEveryCommand(t *testing.T) {
	manifest, err := os.ReadFile("../deploy/slack-manifest.yaml")
	for _, c := range command.Menu(i18n.English) {
		entry := "- command: /" + c.Name + "\n      description: " + c.Description + "\n"
		if strings.Contains(string(manifest), entry) == (c.Name == "help") { // which Slack keeps for itself
			t.Errorf("/%s: %v", c.Name, err)
		}
	}
}

func TestSlackReadsWhatItsSDKCannot(t *testing.T) {
	onSlack.play(t, llmtest.Echo, func(r *rig) {
		type object = channeltest.Object
		novel := []object{{"type": "actions", "elements": []object{{"type": "not_invented_yet", "text": 7}}}}
		cell := func(s string) object { return object{"type": "raw_text", "text": s} }
		u := r.member.In(group, 0)
		r.stop()
		alert := u.Post(channeltest.Post{ByBot: true, Fields: object{"blocks": novel, "attachments": []object{{"title": "CI failed", "text": "test X broke"}}}})
		u.Post(channeltest.Post{Text: "@our_bot why?", ReplyTo: &alert})
		r.start()
		r.holds(r.asked(1).Content, "> CI failed\n> test X broke")
		u.Post(channeltest.Post{Text: "@our_bot sum", Fields: object{"attachments": []object{
			{"blocks": novel}, {"blocks": []object{{"type": "table", "rows": [][]object{{cell("a"), cell("1")}}}}},
		}}})
		r.holds(r.asked(2).Content, "> sum\n> a | 1")
	})
}

func TestSlackBackfillsMoreThreadsThanItsRateLimitAllows(t *testing.T) {
	onSlack.play(t, llmtest.Echo, func(r *rig) {
		u := r.member.In(group, 0)
		r.stop()
		first := u.Under(u.Say("a topic"))
		first.Say("@our_bot last to be read")
		for range 160 {
			u.Under(u.Say("a topic")).Say("talk")
		}
		calls := map[int]int{}
		r.platform.SetFault(func(c channeltest.Call) *channeltest.Refusal {
			if c.Method == "conversations.replies" {
				calls[c.At.Minute()]++
			}
			return map[bool]*channeltest.Refusal{true: {Code: 429, RetryAfter: 60}}[c.Method == "conversations.replies" && calls[c.At.Minute()] > 50]
		})
		r.start()
		r.pass(4 * time.Minute)
		r.reads(first, "echo: last to be read")
		r.is(health.Connected, "")
	})
}

func TestNothingIsTakenForReadWhileDisconnected(t *testing.T) {
	onSlack.play(t, llmtest.Echo, func(r *rig) {
		r.owner.Say("one")
		r.member.Say("other")
		r.pass(time.Minute)
		set := func(connects, reads bool) {
			r.platform.SetFault(always(channeltest.Refusal{Code: 500}, func(c channeltest.Call) bool {
				return !connects && c.Op == channeltest.Connect || !reads && c.Method == "conversations.history" && c.Params.Get("channel") == "D2"
			}))
		}
		set(true, false)
		r.restart()
		set(false, false)
		r.platform.Sever()
		r.owner.Say("two")
		r.pass(10 * time.Minute)
		set(false, true)
		r.pass(10 * time.Minute)
		set(true, true)
		r.reads(r.owner, "echo: one", "echo: two")
	})
}

func TestSlackOverHTTPCatchesUpAfterItsProxyWasDown(t *testing.T) {
	onSlackHTTP.play(t, llmtest.Echo, func(r *rig) {
		webhooks := r.webhooks.Swap(nil)
		r.member.Say("lost on the way")
		r.pass(time.Hour)
		r.platform.GiveUp()
		r.pass(time.Minute)
		r.webhooks.Store(webhooks)
		r.owner.Say("after")
		r.reads(r.member, "echo: lost on the way")
	})
}

func TestSlackGivesUpOnAConnectionThatNeverOpens(t *testing.T) {
	onSlack.play(t, llmtest.Echo, func(r *rig) {
		r.delay("apps.connections.open", time.Hour)
		r.restart()
		r.owner.Say("hello")
		r.reads(r.owner, "echo: hello")
		r.holds(r.log.String(), "no answer to the request for a connection")
	})
}

func TestSlackFindsARepeatInAThreadADayLater(t *testing.T) {
	onSlack.play(t, llmtest.Echo, func(r *rig) {
		r.platform.SetFault(once(channeltest.Refusal{Code: 502, Taken: true}, op(channeltest.Send)))
		u := r.member.In(group, 0).Everywhere()
		u.Say("@our_bot once")
		r.pass(time.Millisecond)
		r.stop()
		r.pass(24 * time.Hour)
		r.start()
		r.reads(u, "echo: once")
	})
}

func TestSlacksOwnNoticesAreNoStrangers(t *testing.T) {
	onSlack.play(t, llmtest.Echo, func(r *rig) {
		for _, system := range []string{"USLACK", "USLACKBOT"} {
			r.stranger.Post(channeltest.Post{Text: "You were removed from a channel", Fields: channeltest.Object{"user": system}})
		}
		r.count(channeltest.Send, 0)
	})
}

func TestSlackMessagesWaitOutAMigration(t *testing.T) {
	onSlack.play(t, llmtest.Echo, func(r *rig) {
		for _, refusal := range []string{"team_added_to_org", "org_login_required"} {
			r.platform.SetFault(always(channeltest.Refusal{Code: 200, Description: refusal}, op(channeltest.Send)))
			r.owner.Say(refusal)
			r.pass(10 * time.Minute)
			r.platform.SetFault(nil)
			r.pass(time.Minute)
		}
		r.reads(r.owner, "echo: team_added_to_org", "echo: org_login_required")
	})
}

func TestSlackAsksOnceForAFileThatItMayNotRead(t *testing.T) {
	onSlack.play(t, llmtest.Echo, func(r *rig) {
		r.slack.SetScopes("chat:write")
		r.owner.Post(channeltest.Post{Text: "sum it", Files: []channeltest.File{{Name: "sales.csv", Content: []byte("1,2")}}})
		r.owner.Await("sales.csv", "needs files:read")
		r.count("sign-in", 1)
	})
}

func TestSlackFindsARepeatBehindAPageOfOtherMessages(t *testing.T) {
	onSlack.play(t, llmtest.Echo, func(r *rig) {
		u := r.member.Under(r.member.In(group, 0).Say("a topic"))
		for range 250 {
			u.Say("talk")
		}
		r.platform.SetFault(once(channeltest.Refusal{Code: 502, Taken: true}, op(channeltest.Send)))
		u.Say("@our_bot once")
		r.reads(u, "echo: once")
	})
}
