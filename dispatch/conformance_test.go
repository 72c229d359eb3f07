package dispatch_test

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"goalpost/channels"
	"goalpost/channels/channeltest"
	"goalpost/dispatch/access"
	"goalpost/dispatch/health"
	"goalpost/internal/llm/llmtest"
)

// The conformance suite: what every adapter does, through its real SDK, by each way
// that it can connect. cmd/gateway adds kill -9.

func TestEveryChannelChats(t *testing.T) {
	on(t, everywhere, echo, func(r *rig) {
		r.is(health.Connected, "")
		r.owner.Say("a < b && **c**")
		r.reads(r.owner, "echo: a < b && c")
		r.holds(r.asked(1).Content, fmt.Sprintf("From: \"User 1\" (%s:%s)\nMessage:\n> a < b && **c**", r.name, r.platform.UserID(1)))
		r.count(channeltest.Send, 1)
		r.count(channeltest.Edit, 0)
		r.owner.Say("/help")
		r.owner.Await("/goal status", "/agent")
		if late := r.platform.Slowest(); late > 0 {
			r.Errorf("an acknowledgement waited %v", late)
		}
	})
}

func TestEveryChannelAnswersOnlyWhatIsForItInAGroup(t *testing.T) {
	on(t, everywhere, echo, func(r *rig) {
		u := r.member.In(group, 0)
		u.Say("just talk")
		u.Post(channeltest.Post{Text: "@our_bot I am a bot too", ByBot: true})
		r.reads(u.Everywhere())
		u.Say("@our_bot 🎉 你好")
		u.Say("🎉 and @our_bot again")
		r.pass(time.Minute)
		answer := u.Everywhere().Await("echo: 🎉 你好")
		u.Everywhere().Await("echo: 🎉 and @our_bot again")
		r.calls(llmtest.Agent, 2)
		if (answer.Thread != 0) != (r.name == "slack") {
			r.Errorf("the answer is in thread %d", answer.Thread)
		}
	})
}

// A schedule's report is a message that no turn wrote, like this help.
func TestEveryChannelShowsTheModelWhatIsQuoted(t *testing.T) {
	on(t, everywhere, echo, func(r *rig) {
		u := r.member.In(group, 0)
		u.Say("/help")
		report := u.Await("/goal status")
		r.pass(24 * time.Hour)
		r.restart()
		u.Post(channeltest.Post{Text: "why?", ReplyTo: &report})
		u.Everywhere().Await("echo: why?")
		r.holds(r.asked(1).Content, "Quoting your own message:\n> Write to me", "stops all that is running here", "Message:\n> why?")

		theirs := r.other.In(group, 0).Say("@our_bot the total is 7")
		u.Everywhere().Await("echo: the total is 7")
		u.Post(channeltest.Post{Text: "@our_bot is it?", ReplyTo: &theirs})
		u.Everywhere().Await("echo: is it?")
		if r.name != "slack" { // where that message is the thread's first turn
			r.holds(r.asked(3).Content, "Quoting \"User 3\":\n> the total is 7")
		}
	})
}

func goalScript() llmtest.Script {
	return llmtest.Roles{
		Agent: after(time.Second, llmtest.InTurn(llmtest.Say("First."), llmtest.Say("Second."), llmtest.Echo)),
		Panel: llmtest.InTurn(llmtest.Reject("C2", "No total."), llmtest.Accept),
	}.Script()
}

func TestEveryChannelRunsAGoal(t *testing.T) {
	on(t, everywhere, goalScript, func(r *rig) {
		u := r.member.In(group, 0)
		u.Say("/goal Write it || It has sales\nIt has a total")
		board := u.Await("Goal g", "C2 It has a total")
		home := u
		if r.threads {
			home = u.Under(board)
		}
		result := home.Await("is done", "Second.")
		if want := map[bool][]string{true: {r.platform.UserID(2)}}[r.threads]; !slices.Equal(result.Pings, want) {
			r.Errorf("the result pings %q, want %q", result.Pings, want)
		}
		if r.count(channeltest.Send, 2); r.edits {
			if done := u.Await("· done · round 2", "✅ C2"); done.ID != board.ID || len(done.Buttons) > 0 {
				r.Errorf("the board became %+v", done)
			}
		}
		home.Say("/goal status " + goalID(board))
		home.Await("· done", "✅ C2", "Second.")
		home.Say(map[bool]string{false: "@our_bot "}[r.threads] + "thanks")
		home.Await("echo: thanks")
		r.holds(prompt(r.model.Await(llmtest.Agent, 3)), "user: /goal Write it", "Second.")
	})
}

func stuck() llmtest.Script {
	return llmtest.Roles{Agent: after(time.Second, llmtest.Say("I cannot.")), Evaluator: llmtest.Evaluate("blocked", "Ask.")}.Script()
}

func TestEveryChannelHasEveryButton(t *testing.T) {
	on(t, everywhere, stuck, func(r *rig) {
		for i, c := range [][2]string{{"Mark done", "was marked done by User 2"}, {"Give up", "was cancelled by User 2"}, {"Take over", "is now with"}, {"Retry", "needs you"}} {
			u := r.member.In(group-i, 0).Everywhere()
			u.Say("/goal work || done")
			card := u.Await("needs you")
			if got := fmt.Sprint(card.Rows); got != "[[Retry Mark done] [Give up Take over]]" {
				r.Errorf("the buttons are %s", got)
			}
			r.restart()
			r.holds(r.other.Press(card, c[0]), "not allowed")
			u.Press(card, c[0])
			r.pass(time.Minute)
			outcome := u.Await(c[1])
			r.holds(u.Press(card, "Mark done"), "Already decided")
			if c[0] == "Take over" {
				u.Press(outcome, "Give up")
				u.Await("was cancelled")
			}
		}
		r.calls(llmtest.Agent, 5)
		r.model.SetScript(hang)
		r.owner.Say("/goal work || done")
		r.owner.Press(r.owner.Await("Goal g", "C1"), "Stop")
		r.owner.Everywhere().Await("was cancelled by User 1")
	})
}

func TestEveryChannelPairs(t *testing.T) {
	on(t, everywhere, echo, func(r *rig) {
		card := r.owner.Await(r.knock(r.stranger))
		r.calls(llmtest.Agent, 0)
		r.owner.Press(card, "Allow")
		r.stranger.Await("you are in")
		r.stranger.Say("at last")
		r.stranger.Await("echo: at last")
		r.must(r.gateway.Revoke(r.Context(), channels.Account(strings.ToLower(string(r.name)+":"+r.platform.UserID(99)))))
		r.stranger.Say("and now?")
		r.calls(llmtest.Agent, 1)
	})
}

func TestEveryChannelLetsInAWholeGroup(t *testing.T) {
	on(t, everywhere, echo, func(r *rig) {
		r.options.Access = access.Rules{r.name: {Groups: []string{r.platform.ChatID(group)}}}
		r.restart()
		r.stranger.In(group, 0).Say("@our_bot here")
		r.stranger.In(group, 0).Everywhere().Await("echo: here")
		r.stranger.In(group-1, 0).Say("@our_bot elsewhere")
		r.stranger.In(group-1, 0).Everywhere().Await("pairing code")
		r.knock(r.stranger)
		r.calls(llmtest.Agent, 1)
	})
}

func TestEveryChannelDropsARedelivery(t *testing.T) {
	on(t, everywhere, echo, func(r *rig) {
		r.owner.Say("once")
		r.pass(time.Second)
		r.platform.Redeliver()
		r.restart()
		r.pass(time.Minute)
		r.platform.Redeliver()
		r.platform.AwaitConfirmed()
		r.reads(r.owner, "echo: once")
	})
}

func TestEveryChannelObeysA429(t *testing.T) {
	on(t, everywhere, echo, func(r *rig) {
		wait := map[bool]int{true: 30}[r.name != "line"] // LINE names none
		r.platform.SetFault(once(channeltest.Refusal{Code: 429, RetryAfter: wait}, op(channeltest.Send)))
		r.owner.Say("one")
		r.owner.Say("two")
		r.pass(time.Millisecond)
		start := time.Now()
		r.member.Say("meanwhile")
		if r.member.Await("echo: meanwhile"); time.Since(start) > 0 {
			r.Errorf("another chat waited %v", time.Since(start))
		}
		r.restart() // which does not end the wait; the fake fails on any early call
		r.reads(r.owner, "echo: one", "echo: two")
	})
}

func TestEveryChannelKeepsToItsPlatformsRates(t *testing.T) {
	type rate struct {
		chat, most int // a chat of 0 is all of them
		within     time.Duration
	}
	rates := map[channels.Name][]rate{
		"telegram": {{1, 1, time.Second}, {group, 20, time.Minute}, {0, 30, time.Second - time.Millisecond}},
		"discord":  {{0, 50, time.Second}}, // the fake checks each channel's
		"slack":    {{1, 1, time.Second}, {group, 1, time.Second}},
	}
	on(t, editable, echo, func(r *rig) {
		if r.pace = true; r.discord != nil {
			r.discord.Set(channeltest.DiscordSettings{Buckets: true})
		}
		r.restart()
		r.pass(time.Minute)
		for range 25 {
			r.owner.Say("/help")
			r.owner.In(group, 0).Say("/help")
		}
		for id := range 100 {
			r.owner.In(-1000-id, 0).Say("/help")
		}
		r.pass(time.Minute)
		r.count(channeltest.Send, 150)
		for _, limit := range rates[r.name] {
			sends := slices.DeleteFunc(r.platform.Calls(channeltest.Send), func(c channeltest.Call) bool { return limit.chat != 0 && limit.chat != c.Chat })
			for i := range len(sends) - limit.most {
				if sends[i+limit.most].At.Sub(sends[i].At) < limit.within {
					r.Fatalf("over the limit %+v at send %d", limit, i)
				}
			}
		}
	})
}

func TestEveryChannelPostsADeletedBoardAgain(t *testing.T) {
	on(t, editable, func() llmtest.Script { return hang }, func(r *rig) {
		r.owner.Say("/goal work || done")
		r.owner.Delete(r.owner.Await("· working"))
		r.owner.Say("/goal stop")
		r.holds(r.transcript(r.owner), "· cancelled")
		if !r.threads {
			return
		}
		r.model.SetScript(after(5*time.Second, stuck()))
		u := r.owner.In(group, 0)
		u.Say("/goal more || done")
		r.pass(time.Second) // for its thread to open
		u.Delete(u.Await("· working"))
		r.pass(time.Minute)
		thread := u.Under(u.Await("needs a person"))
		thread.Say("/goal stop")
		thread.Await("was cancelled")
	})
}

func TestEveryChannelRecordsWhatItCannotSend(t *testing.T) {
	on(t, everywhere, echo, func(r *rig) {
		r.platform.SetFault(once(channeltest.Refusal{Code: 403}, op(channeltest.Send)))
		r.owner.Say("first")
		r.owner.Say("second")
		r.reads(r.owner, "echo: second")
		if failed := r.health().FailedSends; len(failed) != 1 {
			r.Errorf("failed sends: %+v", failed)
		}

		r.platform.SetFault(always(channeltest.Refusal{Code: 500}, op(channeltest.Send)))
		r.owner.Say("third")
		r.is(health.Degraded, "sends are failing")
		r.platform.SetFault(nil)
		r.is(health.Connected, "")
		r.reads(r.owner, "echo: second", "echo: third")
	})
}

func TestAChannelThatCanTellRepeatsSendsNone(t *testing.T) {
	on(t, []flavour{onDiscord, onSlack, onLINE}, func() llmtest.Script { return after(70*time.Second, llmtest.Echo) }, func(r *rig) {
		r.platform.SetFault(once(channeltest.Refusal{Code: 502, Taken: true}, op(channeltest.Send)))
		r.owner.Say("once")
		r.pass(time.Minute)
		r.reads(r.owner, "echo: once")
		if !r.edits {
			return
		}
		// The board that was taken is out of date by the time of the second try.
		r.platform.SetFault(once(channeltest.Refusal{Code: 502, Taken: true}, op(channeltest.Send)))
		r.member.Say("/goal work || done")
		r.member.Await("Goal g")
		r.member.Say("/goal stop")
		r.pass(time.Minute)
		if boards := slices.DeleteFunc(r.member.Texts(), func(s string) bool { return !strings.Contains(s, "round 1") }); len(boards) != 1 || !strings.Contains(boards[0], "cancelled") {
			r.Errorf("the boards are %q", boards)
		}
	})
}

func TestEveryChannelCatchesUp(t *testing.T) {
	on(t, everywhere, echo, func(r *rig) {
		inGroup := r.member.In(group, 0)
		r.owner.Say("0")
		r.pass(time.Hour)
		r.platform.Sever()
		r.owner.Say("1")
		r.reads(r.owner, "echo: 0", "echo: 1")

		r.stop()
		want := r.owner.Texts()
		for i := range 250 { // more than a page of history
			r.owner.Say(fmt.Sprint(i + 2))
			want = append(want, fmt.Sprint("echo: ", i+2))
		}
		inGroup.Say("talk")
		inGroup.Say("@our_bot while you were out")
		if r.line != nil {
			r.line.SetQuota(1000)
		}
		r.pass(time.Hour)
		r.start()
		r.platform.AwaitConnected()
		r.owner.Say("live")
		r.reads(r.owner, append(want, "echo: live")...)
		r.reads(inGroup.Everywhere(), "echo: while you were out")
		r.restart()
		r.calls(llmtest.Agent, 254)
	})
}

func TestEveryChannelWaitsForAFullDisk(t *testing.T) {
	on(t, everywhere, echo, func(r *rig) {
		disk := r.watchStore()
		r.pass(time.Minute)
		disk.full.Store(true)
		r.owner.Say("keep")
		r.owner.Say("us")
		if r.reads(r.owner); !r.hooked {
			r.holds(r.health().Channels[0].Cause, "no space left")
		}
		disk.full.Store(false)
		r.pass(5 * time.Minute)
		r.reads(r.owner, "echo: keep", "echo: us")
		before := disk.commits.Load()
		if r.pass(3 * time.Hour); disk.commits.Load() != before {
			r.Errorf("%d commits while idle", disk.commits.Load()-before)
		}
	})
}

func TestEveryChannelSaysWhyItIsDown(t *testing.T) {
	on(t, everywhere, echo, func(r *rig) {
		r.platform.SetFault(always(channeltest.Refusal{Code: 401}, op(channeltest.Connect)))
		r.restart()
		r.is(health.Down, "token")
		if n := len(r.platform.Calls(channeltest.Connect)); n > 15 {
			r.Errorf("%d tries in a minute", n)
		}
		r.platform.SetFault(nil)
		r.is(health.Connected, "")
	})
}

func TestEveryChannelSplitsALongReply(t *testing.T) {
	var lines []string
	for i := range 400 {
		lines = append(lines, fmt.Sprintf("line %03d 😀 a_b < c && d|e 漢字", i))
	}
	long := strings.Join(lines[:100], "\n") + "\n```go\n" + strings.Join(lines[100:300], "\n") + "\n```\n**" + strings.Join(lines[300:], "\n") + "**"
	on(t, everywhere, func() llmtest.Script { return llmtest.Say(long) }, func(r *rig) {
		r.owner.Say("write")
		r.pass(time.Minute)
		if got := strings.Join(r.owner.Texts(), "\n"); strings.ReplaceAll(got, "\n\n", "\n") != strings.Join(lines, "\n") {
			r.Errorf("the parts add up to:\n%s", got)
		}
	})
}

func TestNothingThatAModelWritesPings(t *testing.T) {
	const text = "@everyone @here <@&55> <@2> <!channel> <@U2> and so on"
	slow := func() llmtest.Script { return llmtest.Always(llmtest.Answer{Text: text, Pace: time.Second}) }
	on(t, everywhere, slow, func(r *rig) {
		r.owner.Say("shout")
		for range 20 {
			r.pass(time.Second)
			for _, m := range r.owner.Messages() {
				if len(m.Pings) > 0 {
					r.Fatalf("%q pings %q", m.Raw, m.Pings)
				}
			}
		}
		r.reads(r.owner, text)
	})
}

func TestEveryChannelCarriesFiles(t *testing.T) {
	script := func() llmtest.Script {
		return llmtest.InTurn(llmtest.SendFile("out/結果 1.csv"), llmtest.File("append", "out/結果 1.csv", "later"), llmtest.Say("Sent."))
	}
	on(t, everywhere, script, func(r *rig) {
		r.put("out/結果 1.csv", []byte("a,b\n"))
		u := r.member.In(group, 0).Everywhere()
		u.Post(channeltest.Post{Text: "@our_bot sum it", Files: []channeltest.File{{Name: "sales.csv", Content: []byte("x,y\n1,2\n")}}})
		u.Await("Sent.")
		if path := regexp.MustCompile(`inbox/[\w-]+/sales\.csv`).FindString(r.asked(1).Content); r.file(path) != "x,y\n1,2\n" {
			r.Errorf("the model was told:\n%s", r.asked(1).Content)
		}
		var got string
		if sent := u.Await("結果 1.csv"); r.line == nil {
			got = string(sent.Files[0].Content)
		} else {
			_, _, got = r.visit(http.MethodGet, strings.Split(sent.Text, "\n")[1], nil, nil)
		}
		if got != "a,b\n" {
			r.Errorf("the file arrived as %q", got)
		}

		r.member.Post(channeltest.Post{Files: []channeltest.File{photo(8, 8), photo(9, 9)}})
		if shown := r.asked(4).Media; len(shown) != 2 || shown[0].Type != "image/png" {
			r.Errorf("the model was shown %d files", len(shown))
		}
		r.calls(llmtest.Agent, 4)
	})
}

func TestEveryWebhookRefusesWhatIsNotThePlatforms(t *testing.T) {
	on(t, []flavour{onTelegramWebhook, onSlackHTTP, onLINE}, echo, func(r *rig) {
		expect := func(want int, method, url string, header http.Header, body []byte) {
			if got, _, answer := r.visit(method, url, header, body); got != want {
				r.Errorf("%s %s: %d %s, want %d", method, url, got, answer, want)
			}
		}
		body, stale := []byte(`{"events":[]}`), http.Header{"X-Telegram-Bot-Api-Secret-Token": {"guess"}}
		channeltest.SignSlack(stale, body, time.Now().Add(-time.Hour))
		channeltest.SignLINE(stale, []byte("another body"))
		expect(http.StatusUnauthorized, http.MethodPost, r.publicURL, nil, body)
		expect(http.StatusUnauthorized, http.MethodPost, r.publicURL, stale, body)
		expect(http.StatusRequestEntityTooLarge, http.MethodPost, r.publicURL, nil, make([]byte, 2<<20+1))
		expect(http.StatusMethodNotAllowed, http.MethodGet, r.publicURL, nil, nil)
		expect(http.StatusNotFound, http.MethodGet, "http://gateway.test/", nil, nil)
		r.is(health.Degraded, "yet")

		r.owner.Say("genuine")
		r.owner.Await("echo: genuine")
		expect(http.StatusUnauthorized, http.MethodPost, r.publicURL, nil, body)
		r.is(health.Connected, "")
	})
}

// The refusals are in each platform's own words.
func TestEveryChannelKnowsAChatThatIsGone(t *testing.T) {
	for _, c := range []struct {
		flavour
		status int
		words  string
	}{
		{onTelegram, 403, "Forbidden: bot was blocked by the user"},
		{onTelegram, 400, "Bad Request: TOPIC_CLOSED"},
		{onDiscord, 403, "50278 Cannot send messages to this user due to having no mutual guilds"},
		{onDiscord, 403, "160005 Thread is locked"},
		{onSlack, 200, "restricted_action_read_only_channel"},
		{onSlack, 200, "restricted_action_thread_locked"},
		{onLINE, 400, "Failed to send messages"},
	} {
		t.Run(c.words, func(t *testing.T) {
			c.play(t, llmtest.Echo, func(r *rig) {
				r.agenda("")
				r.answers(r.owner, "/schedule every 1h report", "Scheduled")
				r.platform.SetFault(always(channeltest.Refusal{Code: c.status, Description: c.words}, op(channeltest.Send)))
				r.pass(3 * time.Hour)
				r.calls(llmtest.Agent, 1)
				r.holds(r.audit(), "its chat cannot be reached")
			})
		})
	}
}
