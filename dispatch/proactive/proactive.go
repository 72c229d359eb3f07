// Package proactive knows where each agent speaks when nobody has spoken to it, and when it
// keeps quiet. With no such chat, its words go to the activity feed.
package proactive

import (
	"strings"
	"sync/atomic"
	"time"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/dispatch/command"
	"goalpost/dispatch/outbox"
	"goalpost/dispatch/permits"
	"goalpost/internal/i18n"
	"goalpost/internal/schedule"
	"goalpost/store"
)

// Settings are one agent's.
type Settings struct {
	// Channel is zero if it has none.
	Channel channels.Address
	Zone    schedule.Zone
	Quiet   schedule.Hours
}

// Office is safe for concurrent use.
type Office struct {
	Language i18n.Language
	Permits  permits.Office
	settings atomic.Pointer[map[agents.ID]Settings]
}

// Configure replaces the settings. It must be called before anything else.
func (o *Office) Configure(all map[agents.ID]Settings) { o.settings.Store(&all) }

// All returns what was last configured.
func (o *Office) All() map[agents.ID]Settings { return *o.settings.Load() }

// Of returns an agent's settings.
func (o *Office) Of(agent agents.ID) Settings { return o.All()[agent] }

// chosen holds what /proactive here has put in place of the config's channel.
const chosen store.Table[agents.ID, channels.Address] = "proactive-channel"

// Channel returns an agent's, with its quiet hours, or else the feed.
func (o *Office) Channel(tx *store.Tx, agent agents.ID) channels.Address {
	at, found := chosen.Peek(tx, agent)
	if !found {
		at = o.Of(agent).Channel
	}
	if at.Channel == "" {
		return Feed(agent)
	}
	at.Via.Quiet = o.Of(agent).Quiet
	return at
}

// Feed returns an agent's place in the activity feed.
func Feed(agent agents.ID) channels.Address {
	return channels.Address{Channel: outbox.Feed, Chat: channels.ChatID(agent)}
}

// lostAt holds when owners were last told that an agent's channel takes no posts.
const lostAt store.Table[agents.ID, time.Time] = "proactive-lost"

// Lost tells the owners, once a day, if a chat that is gone is an agent's channel. It returns the feed.
func (o *Office) Lost(tx *store.Tx, agent agents.ID, gone channels.Address, cause string) channels.Address {
	if told, _ := lostAt.Get(tx, agent); o.Channel(tx, agent).Same(gone) && tx.Now().Sub(told) >= 24*time.Hour {
		lostAt.Put(tx, agent, tx.Now())
		for _, at := range o.Permits.Audience(tx, channels.Person{}, Feed(agent)) {
			outbox.Say(tx, at, channels.Say(o.Language, i18n.ProactiveLost, agent, cause))
		}
	}
	return Feed(agent)
}

// Name returns a place as agent.toml has it.
func Name(tx *store.Tx, at channels.Address) string {
	return strings.TrimSuffix(string(outbox.ToPlatform(tx, at.Plainly()).Conversation()), ":")
}

// Command carries out an owner's /proactive, and returns the answer.
func (o *Office) Command(tx *store.Tx, where channels.Address, agent agents.ID, verb command.Verb) channels.Markdown {
	say := func(phrase i18n.Phrase, args ...any) channels.Markdown {
		return channels.Say(o.Language, phrase, args...)
	}
	switch verb {
	case command.Here:
		chosen.Put(tx, agent, where)
	case command.Off:
		chosen.Put(tx, agent, channels.Address{})
	case command.Reset:
		chosen.Delete(tx, agent)
	default:
	}
	s, at := o.Of(agent), o.Channel(tx, agent)
	place := say(i18n.ProactiveElsewhere, agent, Name(tx, at))
	if at.Channel == outbox.Feed {
		place = say(i18n.ProactiveNowhere, agent)
	} else if at.Same(where) {
		place = say(i18n.ProactiveHere, agent)
	}
	if _, overridden := chosen.Peek(tx, agent); overridden && s.Channel.Channel != "" && !s.Channel.Same(at) {
		place = channels.Lines(place, say(i18n.ProactiveOverrides, Name(tx, s.Channel)))
	}
	var quiet channels.Markdown
	if s.Quiet != (schedule.Hours{}) {
		quiet = say(i18n.ProactiveQuiet, s.Quiet.String())
	}
	return channels.Paragraphs(channels.Lines(place, say(i18n.ProactiveClock, o.Language.Moment(tx.Now().In(s.Zone.Location()).Truncate(time.Minute))), quiet), say(i18n.ProactiveUsage))
}
