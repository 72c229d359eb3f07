package dispatch_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"goalpost/channels/channeltest"
	"goalpost/dispatch/access"
	"goalpost/dispatch/pairing"
	"goalpost/internal/llm/llmtest"
)

func (r *rig) knock(u channeltest.User) (code string) {
	r.Helper()
	u.Say("let me in")
	r.pass(time.Second)
	return regexp.MustCompile(`gateway pair (\w+)`).FindStringSubmatch(u.Await("pairing code").Text)[1]
}

func TestAStrangerReachesNoModelUntilPaired(t *testing.T) {
	scenario(t, llmtest.Echo, func(r *rig) {
		code := r.knock(r.stranger)
		for _, text := range []string{"hello", "/goal spend money", "/help", code} {
			r.stranger.Say(text)
		}
		r.calls(llmtest.Agent, 0)
		if got := r.stranger.Texts(); len(got) != 1 {
			r.Errorf("the stranger was answered more than once: %q", got)
		}
		if r.pass(10 * time.Minute); r.knock(r.stranger) != code || len(r.stranger.Texts()) != 2 || len(r.owner.Texts()) != 1 {
			r.Errorf("want a reminder of the same code, and no second card")
		}

		card := r.owner.Await("User 99 (telegram:99)", code)
		r.restart()
		r.holds(r.stranger.Press(card, "Make owner"), "not allowed")
		r.holds(r.member.Press(card, "Allow"), "not allowed")
		r.owner.Press(card, "Allow")
		r.owner.Await("User 1 chose: Allow")
		r.stranger.Await("you are in")
		r.stranger.Say("at last")
		r.stranger.Await("echo: at last")

		r.must(r.gateway.Revoke(r.Context(), "telegram:99"))
		r.stranger.Say("and now?")
		r.calls(llmtest.Agent, 1)
	})
}

func TestACodeGivenInAGroupIsRepeatedInPrivate(t *testing.T) {
	scenario(t, llmtest.Echo, func(r *rig) {
		r.stranger.In(group, 0).Say("/help")
		r.holds(r.stranger.In(group, 0).Await("pairing code").Text, r.knock(r.stranger))
	})
}

func TestAnExpiredRequestSaysSo(t *testing.T) {
	scenario(t, llmtest.Echo, func(r *rig) {
		code := r.knock(r.stranger)
		card := r.owner.Await(code)
		r.pass(time.Hour)
		r.holds(r.owner.Press(card, "Allow"), "expired")
		if expired := r.owner.Await(code, "has expired"); len(expired.Buttons) > 0 {
			r.Errorf("the card keeps its buttons: %+v", expired)
		}
		if _, _, err := r.gateway.Pair(r.Context(), code, ""); err == nil {
			r.Error("an expired code was taken")
		}
		if r.knock(r.stranger) == code {
			r.Error("an expired code was given again")
		}
		r.calls(llmtest.Agent, 0)
	})
}

func TestADeniedStrangerCannotAskAgainAtOnce(t *testing.T) {
	scenario(t, llmtest.Echo, func(r *rig) {
		r.owner.Press(r.owner.Await(r.knock(r.stranger)), "Deny")
		r.stranger.Await("turned down")
		r.pass(30 * time.Minute)
		r.stranger.Say("please")
		if r.calls(llmtest.Agent, 0); len(r.owner.Texts()) != 1 || len(r.stranger.Texts()) != 2 {
			r.Errorf("owner: %q\nstranger: %q", r.owner.Texts(), r.stranger.Texts())
		}
	})
}

func TestEmptyListsMeanNobodyAndPairingMakesTheFirstOwner(t *testing.T) {
	scenario(t, llmtest.Echo, func(r *rig) {
		r.options.Access = access.Rules{"telegram": {}}
		r.restart()
		for _, c := range []struct {
			user channeltest.User
			want access.Role
		}{{r.member, access.Owner}, {r.other, access.Member}} {
			_, made, err := r.gateway.Pair(r.Context(), " "+strings.ToLower(r.knock(c.user)), "")
			if r.must(err); access.Role(made) != c.want {
				r.Errorf("user %d became %q, want %q", c.user.ID, made, c.want)
			}
		}
		r.member.Await("User 3", "Operator chose: Allow")
		r.calls(llmtest.Agent, 0)
		if _, _, err := r.gateway.Pair(r.Context(), r.knock(r.stranger), pairing.Deny); err != nil {
			r.Error(err)
		}
	})
}

func TestACrowdOfStrangersIsBounded(t *testing.T) {
	scenario(t, llmtest.Echo, func(r *rig) {
		for id := range 100 {
			r.telegram.User(1000 + id).Say("hello")
		}
		r.pass(time.Minute)
		if cards, sends := len(r.owner.Texts()), len(r.telegram.Calls("sendMessage")); cards != 30 || sends != 30+30+1 {
			r.Errorf("%d cards among %d sends, want 30 cards, 30 codes and one refusal", cards, sends)
		}
	})
}

func TestAStrangersNameStaysText(t *testing.T) {
	scenario(t, llmtest.Echo, func(r *rig) {
		r.stranger.Send(channeltest.Object{"text": "hi", "from": channeltest.Object{"id": 99, "first_name": "[Boss](https://example.com)\n\x1b[2J<b>"}})
		card := r.owner.Await("[Boss](https://example.com) [2J<b> (telegram:99)")
		r.lacks(card.Raw, "<a ", "<b>")
	})
}
