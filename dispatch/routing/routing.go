// Package routing decides which agent answers where.
//
// The narrowest word counts: a thread's, then its chat's, then its channel's. At
// one place, a choice made with /agent comes before a binding in the config.
package routing

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/dispatch/access"
	"goalpost/dispatch/outbox"
	"goalpost/dispatch/waves"
	"goalpost/internal/i18n"
	"goalpost/store"
)

// Place is a channel, a chat in it, or a thread in that. The zero Place is everywhere.
type Place struct {
	Channel channels.Name
	Chat    channels.ChatID
	Thread  channels.ThreadID
}

// Bindings says who answers where. It has an entry for the zero Place.
type Bindings map[Place]agents.ID

// Router picks agents.
type Router struct {
	Agents   *agents.Roster
	Bindings Bindings
	Waves    *waves.Pool
	Language i18n.Language
}

// choice is what /agent left in a conversation.
type choice struct {
	Agent agents.ID   `json:"agent"`
	By    access.Role `json:"by"`
}

const choices store.Table[channels.ConversationID, choice] = "agent-choice"

// Pick returns the agent that answers in a conversation.
func (r Router) Pick(tx *store.Tx, where channels.Address) agents.ID {
	if r.Agents.Len() == 1 {
		return r.Bindings[Place{}]
	}
	bound := r.bound(tx, where)
	for _, at := range []channels.Address{where, where.In("")} {
		// The config may have changed since, so a choice is checked at each use.
		if c, found := choices.Peek(tx, at.Conversation()); found && r.mayUse(c.By, bound, c.Agent) {
			return c.Agent
		}
		if agent, found := r.Bindings[placeOf(tx, at)]; found {
			return agent
		}
	}
	return cmp.Or(bound, r.Bindings[Place{}])
}

func placeOf(tx *store.Tx, where channels.Address) Place {
	where = outbox.ToPlatform(tx, where)
	return Place{where.Channel, where.Chat, where.Thread}
}

// bound returns the agent that a binding gives to a conversation's thread, chat or
// channel, or "".
func (r Router) bound(tx *store.Tx, where channels.Address) agents.ID {
	return cmp.Or(r.Bindings[placeOf(tx, where)], r.Bindings[placeOf(tx, where.In(""))], r.Bindings[Place{Channel: where.Channel}])
}

// Allows reports whether somebody with a role may use an agent in a conversation.
func (r Router) Allows(tx *store.Tx, where channels.Address, role access.Role, agent agents.ID) bool {
	return r.mayUse(role, r.bound(tx, where), agent)
}

// Candidates returns the agents that a goal set here may be given to: those that any member
// may use. There are none where somebody has chosen one, or a binding has.
func (r Router) Candidates(tx *store.Tx, where channels.Address) []agents.ID {
	if r.Agents.Len() == 1 || r.bound(tx, where) != "" {
		return nil
	}
	for _, at := range []channels.Address{where, where.In("")} {
		if c, found := choices.Peek(tx, at.Conversation()); found && c.Agent != r.Bindings[Place{}] {
			return nil
		}
	}
	return slices.DeleteFunc(r.Agents.IDs(), func(id agents.ID) bool { return !r.mayUse(access.Member, "", id) })
}

// Reaches returns whether somebody with a role can get at an agent from a conversation,
// also through others.
func (r Router) Reaches(tx *store.Tx, where channels.Address, role access.Role) func(agents.ID) bool {
	bound := r.bound(tx, where)
	usable := slices.DeleteFunc(r.Agents.IDs(), func(id agents.ID) bool { return !r.mayUse(role, bound, id) })
	reached := r.Agents.Reach(append(usable, r.Pick(tx, where))...)
	return func(id agents.ID) bool { return reached[id] || role == access.Owner }
}

// mayUse keeps members to what the bindings say, in both directions: each agent
// has files of its own, and a binding may be what keeps people from them.
func (r Router) mayUse(role access.Role, bound, agent agents.ID) bool {
	switch {
	case r.Agents.Get(agent) == nil:
		return false
	case role == access.Owner:
		return true
	case bound != "":
		return agent == bound
	}
	return agent == r.Bindings[Place{}] || !slices.Contains(slices.Collect(maps.Values(r.Bindings)), agent)
}

// Command is "/agent [id]". It returns the answer.
func (r Router) Command(tx *store.Tx, where channels.Address, actor access.Actor, wanted agents.ID) channels.Markdown {
	current, bound := r.Pick(tx, where), r.bound(tx, where)
	switch {
	case wanted == "" || slices.Contains([]agents.ID{"list", "start", "stop"}, wanted) && r.Agents.Get(wanted) == nil:
		return r.list(tx, where, actor, current, bound)
	case wanted == current:
		return r.say(i18n.AgentAlready, wanted)
	case !r.mayUse(actor.Role, bound, wanted):
		return channels.Paragraphs(r.say(i18n.AgentUnknown, wanted), r.list(tx, where, actor, current, bound))
	}
	choices.Put(tx, where.Conversation(), choice{wanted, actor.Role})
	return r.say(i18n.AgentSwitched, wanted)
}

// String returns the place as the keys of a binding.
func (p Place) String() string {
	keys := fmt.Sprintf("channel = %q, chat = %q", p.Channel, p.Chat)
	if p.Thread != "" {
		keys += fmt.Sprintf(", thread = %q", p.Thread)
	}
	return keys
}

func (r Router) say(phrase i18n.Phrase, args ...any) channels.Markdown {
	return channels.Say(r.Language, phrase, args...)
}
