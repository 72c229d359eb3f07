package dispatch_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"goalpost/channels/channeltest"
	"goalpost/internal/llm/llmtest"
)

// trickle streams a text at 15 characters a second.
func trickle(text string) llmtest.Script {
	return llmtest.Always(llmtest.Answer{Text: text, Pace: 200 * time.Millisecond})
}

var story = strings.TrimSpace(strings.Repeat("once upon a time ", 12))

func TestASlowAnswerStreams(t *testing.T) {
	script := func() llmtest.Script {
		read := llmtest.Answer{Calls: []llmtest.Call{{Name: "fd", Arguments: `{"reason":"finding **the** tale"}`}}}
		return llmtest.InTurn(llmtest.Always(read), after(5*time.Second, trickle(story+" the end")))
	}
	on(t, editable, script, func(r *rig) {
		r.pace = true
		r.restart()
		r.platform.AwaitConnected()
		r.owner.Say("tell")
		first := r.owner.AwaitPreview("🔧 fd · finding **the** tale")
		if partial := r.owner.AwaitPreview("once upon"); partial.ID != first.ID || strings.Contains(partial.Text, "🔧") {
			r.Errorf("the preview became %+v", partial)
		}
		r.reads(r.owner, story+" the end")
		if edits := r.owner.Await("the end").Edits; edits < 4 || edits > 12 {
			r.Errorf("%d edits in 14 seconds", edits)
		}
		if left := r.records("draft/") + r.records("posted/"); left != "" {
			r.Errorf("left behind:\n%s", left)
		}
	})
}

func TestTheAnswerArrivesWhateverHappensToThePreview(t *testing.T) {
	for name, mishap := range map[string]func(*rig, channeltest.Message){
		"deleted": func(r *rig, preview channeltest.Message) { r.owner.Delete(preview) },
		"restart": func(r *rig, _ channeltest.Message) { r.restart() },
		"edits refused": func(r *rig, _ channeltest.Message) {
			r.platform.SetFault(always(channeltest.Refusal{Code: 403}, op(channeltest.Edit)))
		},
		"edits failing": func(r *rig, _ channeltest.Message) {
			r.platform.SetFault(always(channeltest.Refusal{Code: 500}, op(channeltest.Edit)))
		},
		"429": func(r *rig, _ channeltest.Message) {
			r.platform.SetFault(once(channeltest.Refusal{Code: 429, RetryAfter: 30}, op(channeltest.Edit)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			on(t, editable, func() llmtest.Script { return trickle(story + " the end") }, func(r *rig) {
				r.owner.Say("tell")
				mishap(r, r.owner.AwaitPreview("once upon"))
				if all := r.transcript(r.owner); strings.Count(all, story+" the end") != 1 || !strings.HasPrefix(name, "edits") && all != story+" the end" {
					r.Errorf("the chat reads:\n%s", all)
				}
			})
		})
	}
}

func TestALongAnswerGoesOnBelowItsPreview(t *testing.T) {
	long := strings.Repeat("word ", 1000) + "end"
	onDiscord.play(t, llmtest.Always(llmtest.Answer{Text: long, Pace: 10 * time.Millisecond}), func(r *rig) {
		r.owner.Say("tell")
		r.owner.AwaitPreview("word")
		if r.pass(time.Minute); strings.Join(strings.Fields(strings.Join(r.owner.Texts(), " ")), " ") != long || len(r.owner.Texts()) != 3 {
			r.Errorf("the chat reads %q", r.owner.Texts())
		}
	})
}

func TestAStoppedPreviewSaysSo(t *testing.T) {
	scenario(t, trickle(story), func(r *rig) {
		r.owner.Say("tell")
		r.owner.AwaitPreview("once upon")
		r.owner.Say("/stop")
		r.reads(r.owner, "⏹ This answer was stopped.", "Stopped. Messages left unanswered: 1.")
	})
}

func TestAPreviewShowsNoReasoningAndNoSecret(t *testing.T) {
	slow := func(text string) llmtest.Script {
		return llmtest.Always(llmtest.Answer{Text: text, Pace: 2 * time.Second})
	}
	scenario(t, llmtest.InTurn(
		slow("<think>hidden plan here</think>It is "+apiKey+" of course"),
		// Only a first reply can show that a model's template opens the block.
		llmtest.Say("quick\n</think>\nFine."), slow("hidden plan here\n</think>\nAll is well, thanks"),
	), func(r *rig) {
		for range 3 {
			r.owner.Say("hi")
		}
		r.pass(time.Minute)
		r.reads(r.owner, "It is [secret] of course", "Fine.", "All is well, thanks")
		var sent string
		for _, call := range r.platform.Calls(channeltest.Send, channeltest.Edit) {
			sent += fmt.Sprintln(call.Params.Get("text"))
		}
		r.holds(sent, "It is …", "All is …")
		r.lacks(sent, "hidden", "<", "&lt;", "sk-")
	})
}

func TestPreviewsYieldUnderLoad(t *testing.T) {
	onSlack.play(t, trickle(strings.Repeat(story, 4)), func(r *rig) {
		r.pace = true
		r.restart()
		for i := range 20 {
			r.owner.In(group-i, 0).Say("@our_bot tell")
		}
		r.pass(50 * time.Second)
		if n := len(r.platform.Calls(channeltest.Send, channeltest.Edit)); n < 15 || n > 30 {
			r.Errorf("%d previews in 50 seconds, where Slack allows 50 edits a minute", n)
		}
	})
}

func TestATurnThatEndsWithoutAWordReplacesItsPreview(t *testing.T) {
	looks := llmtest.Use("fd", `{"reason":"looking"}`)
	hands := llmtest.Use("transfer_to_a", `{"message":"yours"}`)
	scenario(t, cast{"assistant": llmtest.InTurn(looks, after(5*time.Second, hands))}.script, func(r *rig) {
		r.connect("assistant a")
		r.owner.Say("go")
		r.owner.AwaitPreview("🔧 fd")
		r.reads(r.owner, "Transferred to a, who answers in the chat.", "a:\n\na did yours")
		r.equal(r.records("draft/turn:")+r.records("posted/turn:"), "")
	})
}
