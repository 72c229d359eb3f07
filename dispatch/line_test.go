package dispatch_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"goalpost/channels"
	"goalpost/channels/channeltest"
	"goalpost/dispatch/health"
	"goalpost/internal/llm/llmtest"
)

const reply, push channeltest.Op = "message/reply", "message/push"

func TestLINERepliesWhileItCanAndPushesAfter(t *testing.T) {
	onLINE.play(t, llmtest.Say(strings.Repeat("あ", 27_000)), func(r *rig) {
		r.owner.Say("fast")
		if r.count(reply, 1); len(r.owner.Texts()) != 6 {
			r.Errorf("%d parts, want five in the reply and one pushed", len(r.owner.Texts()))
		}
		r.count(push, 1)

		r.model.SetScript(after(90*time.Second, llmtest.Echo))
		r.owner.Say("slow")
		r.pass(time.Minute)
		r.owner.Await("echo: slow")
		r.count(reply, 1)
		if r.count(push, 2); len(r.platform.Calls("chat/loading/start")) == 0 {
			r.Error("no loading animation was shown")
		}

		r.line.SetQuota(2)
		r.owner.Say("lost")
		r.pass(time.Minute)
		r.is(health.Degraded, "monthly quota of 2 pushes is spent")
		r.restart()
		r.is(health.Degraded, "quota")
		r.holds(r.health().FailedSends[0].Cause, "monthly limit")

		r.model.SetScript(llmtest.Echo)
		r.owner.Say("free")
		r.owner.Say("still free")
		if all := r.transcript(r.owner); strings.Count(all, "monthly quota is spent: 1") != 1 || !strings.Contains(all, "echo: still free") {
			r.Errorf("the chat ends:\n%s", all[len(all)-400:])
		}
		r.line.SetQuota(200)
		r.pass(time.Hour)
		r.is(health.Connected, "")
	})
}

func TestLINEPushesOnlyWhatNeedsAPerson(t *testing.T) {
	onLINE.play(t, stuck(), func(r *rig) {
		r.owner.Say("/goal work")
		r.owner.Await("cannot be updated here", "no criteria")
		card := r.owner.Await("needs you")
		r.holds(r.owner.Press(card, "Retry"), "needs you")
		r.pass(time.Minute)
		r.holds(r.owner.Press(r.owner.Await("needs you"), "Mark done"), "was marked done")
		for range 3 {
			r.holds(r.stranger.Press(card, "Retry"), "not allowed")
		}
		r.count(push, 1) // the first card

		r.model.SetScript(hang)
		r.owner.Say("/goal more || done")
		r.pass(time.Minute)
		r.owner.Say("/goal status")
		r.owner.Await("· working", "C1 done")
	})
}

func TestStrangersCannotUseUpLINEsQuota(t *testing.T) {
	onLINE.play(t, llmtest.Echo, func(r *rig) {
		for id := range 60 {
			r.platform.User(1000 + id).Say("hello")
			r.pass(10 * time.Minute)
		}
		r.count(push, 10)
	})
}

func TestLINEFileLinks(t *testing.T) {
	script := func() llmtest.Script { return llmtest.InTurn(llmtest.SendFile("page.html"), llmtest.Echo) }
	onLINE.play(t, script(), func(r *rig) {
		r.put("page.html", []byte("<script>"))
		r.owner.Say("send")
		link := strings.Split(r.owner.Await("📎 page.html", "for 7 days").Text, "\n")[1]
		r.restart()
		status, header, _ := r.visit(http.MethodGet, link, nil, nil)
		if status != http.StatusOK || header.Get("Content-Type") != "application/octet-stream" || header.Get("Content-Disposition") != "attachment; filename=page.html" {
			r.Errorf("the link gives %d, %v", status, header)
		}
		gone := func(link string) {
			if status, _, body := r.visit(http.MethodGet, link, nil, nil); status != http.StatusNotFound || !strings.Contains(body, "expired") {
				r.Errorf("%s gives %d: %s", link, status, body)
			}
		}
		for i := 5; i <= 8; i++ { // the file, the expiry, the signature and the name
			pieces := strings.Split(link, "/")
			pieces[i] += "0"
			gone(strings.Join(pieces, "/"))
		}
		r.pass(7 * 24 * time.Hour)
		gone(link)

		r.publicURL = ""
		r.restart()
		r.model.SetScript(script())
		r.owner.Say("send")
		r.owner.Await("page.html", "cannot take files", "public_url")
		r.owner.Await("echo: Error: not sent")
	})
}

func TestLINEQuoteOfAnUnknownText(t *testing.T) {
	onLINE.play(t, llmtest.Echo, func(r *rig) {
		u := r.member.In(group, 0)
		talk := u.Say("private talk")
		u.Post(channeltest.Post{Text: "agreed", ReplyTo: &talk})
		u.Post(channeltest.Post{Text: "@our_bot true?", ReplyTo: &talk})
		r.reads(u, "echo: true?")
		r.holds(r.asked(1).Content, "whose text you cannot see")
		r.lacks(r.records(""), "private talk", "agreed")
	})
}

// webhook sends LINE events that the fake's users cannot.
func (r *rig) webhook(events ...channeltest.Object) {
	body, err := json.Marshal(channeltest.Object{"events": events})
	r.must(err)
	header := http.Header{}
	channeltest.SignLINE(header, body)
	if status, _, _ := r.visit(http.MethodPost, r.publicURL, header, body); status != http.StatusOK {
		r.Errorf("the webhook answered %d", status)
	}
}

func TestLINEKeepsTheOrderWhileItLooksUpAName(t *testing.T) {
	onLINE.play(t, llmtest.Echo, func(r *rig) {
		r.delay("/profile/", 800*time.Millisecond)
		r.restart()
		for _, text := range []string{"one", "two"} {
			go r.webhook(channeltest.Object{"type": "unheard_of"}, channeltest.Object{
				"type": "message", "webhookEventId": text, "source": channeltest.Object{"type": "user", "userId": r.platform.UserID(1)},
				"message": channeltest.Object{"type": "text", "id": text, "text": text},
			})
			r.pass(300 * time.Millisecond)
		}
		r.reads(r.owner, "echo: one", "echo: two")
	})
}

func TestALINEPressThatNamesNobodyCanBeConfirmed(t *testing.T) {
	onLINE.play(t, stuck(), func(r *rig) {
		u := r.member.In(group, 0)
		u.Say("/goal work || done")
		nobody := u
		nobody.ID = 0
		_, command, _ := strings.Cut(nobody.Press(u.Await("needs you"), "Give up"), "send: ")
		r.stranger.In(group, 0).Say(command)
		u.Await("not allowed")
		u.Say(command)
		u.Await("was cancelled by User 2")
	})
}

func TestLINEIsNotAskedForContentThatItDoesNotKeep(t *testing.T) {
	onLINE.play(t, llmtest.Echo, func(r *rig) {
		for _, kind := range []string{"image", "video", "audio"} {
			r.owner.Send(channeltest.Object{"type": kind, "contentProvider": channeltest.Object{"type": "external", "originalContentUrl": "https://example.com/a"}})
		}
		if r.count(channeltest.Fetch, 0); len(r.owner.Texts()) == 0 {
			r.Error("the sender was told nothing")
		}
	})
}

func TestLINEDiagnosesAnAccountWithNoWebhook(t *testing.T) {
	unhooked := flavour{name: "line"}
	unhooked.play(t, nil, func(r *rig) {
		r.holds(fmt.Sprint(r.options.Channels[r.name].(channels.Diagnoser).Diagnose(r.Context())), "the account has no webhook")
	})
}
