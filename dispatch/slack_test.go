package dispatch_test

import (
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"goalpost/channels/channeltest"
	"goalpost/dispatch/access"
	"goalpost/dispatch/command"
	"goalpost/internal/i18n"
	"goalpost/internal/llm/llmtest"
)

var bothSlacks = []flavour{onSlack, onSlackHTTP}

// Field case 10. The fake sends every mention as two events.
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
		for _, text := range []string{"@our_bot help me", "@our_bot new ideas", "@our_bot stop the press", "goal setting is hard"} {
			r.owner.Say(text)
		}
		r.reads(r.owner, "echo: help me", "echo: new ideas", "echo: stop the press", "echo: goal setting is hard")
		r.owner.Say("Help")
		r.owner.Await("help shows this", "leave out the slash")
		r.owner.Say("@our_bot stop!")
		r.owner.Await("Nothing is running")
		r.owner.Send(channeltest.Object{"text": "<@U3> &lt;b&gt; <http://report.md|report.md> <https://example.com/?a=1&amp;b=2|this> <#C5|sales> <!here>"})
		if got, want := r.asked(5).Said(), "@User 3 <b> report.md this (https://example.com/?a=1&b=2) #sales @here"; got != want {
			r.Errorf("the model read %q", got)
		}
		r.owner.Send(channeltest.Object{"text": "edited", "subtype": "message_changed"})
		r.calls(llmtest.Agent, 5)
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
		r.holds(r.transcript(thread), "clip.mp4 is video/mp4", "echo: one") // a file at the top spoils no question
		r.holds(r.asked(1).Content, "> an old topic")
		r.lacks(r.asked(2).Content, "an old topic")
	})
}

func TestSlackLetsInAWorkspacesFullMembers(t *testing.T) {
	onSlack.play(t, llmtest.Echo, func(r *rig) {
		r.options.Access = access.Rules{"slack": {Groups: []string{channeltest.SlackTeam}}}
		r.restart()
		r.platform.SetFault(once(channeltest.Refusal{Code: 500}, method("users.info")))
		r.stranger.Say("hello")
		r.reads(r.stranger, "echo: hello")
		r.knock(r.platform.User(channeltest.SlackGuest))
		r.knock(r.platform.User(channeltest.SlackOutsider))
		r.calls(llmtest.Agent, 1)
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
