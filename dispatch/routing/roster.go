package routing

import (
	"cmp"
	"slices"
	"strings"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/dispatch/access"
	"goalpost/dispatch/audit"
	"goalpost/dispatch/presence"
	"goalpost/internal/i18n"
	"goalpost/internal/text"
	"goalpost/store"
)

func (r Router) list(tx *store.Tx, where channels.Address, actor access.Actor, current, bound agents.ID) channels.Markdown {
	shown := slices.DeleteFunc(r.Agents.IDs(), func(id agents.ID) bool { return id != current && !r.mayUse(actor.Role, bound, id) })
	var howTo, address channels.Markdown
	if len(shown) > 1 {
		howTo = r.say(i18n.AgentHowTo)
	}
	if actor.Role == access.Owner {
		howTo, address = channels.Lines(howTo, r.say(i18n.AgentHowToStop)), r.say(i18n.AgentAddress, placeOf(tx, where).String())
	}
	return channels.Paragraphs(r.roster(tx, shown, current), howTo, address)
}

// Roster lists every agent.
func (r Router) Roster(tx *store.Tx) channels.Markdown {
	return r.roster(tx, r.Agents.IDs(), "")
}

// roster lists agents under their groups.
func (r Router) roster(tx *store.Tx, ids []agents.ID, current agents.ID) (all channels.Markdown) {
	slices.SortFunc(ids, func(a, b agents.ID) int {
		return cmp.Or(cmp.Compare(r.Agents.Get(a).Team.Group, r.Agents.Get(b).Team.Group), cmp.Compare(a, b))
	})
	var group string
	for _, id := range ids {
		agent := r.Agents.Get(id)
		if agent.Team.Group != group {
			group = agent.Team.Group
			all = channels.Paragraphs(all, r.say(i18n.AgentGroup, group))
		}
		line := "- **" + channels.Escape(string(id)) + "**"
		add := func(shown bool, words channels.Markdown) {
			if shown {
				line += " " + words
			}
		}
		add(agent.Team.Role != "", channels.Escape("["+agent.Team.Role+"]"))
		add(agent.Description != "", channels.Escape(agent.Description))
		add(presence.Stopped(tx, id), r.say(i18n.BadgeStopped))
		add(id == current, r.say(i18n.AgentHere))
		all = channels.Lines(all, line)
	}
	return all
}

// Switch starts or stops an agent, or else all of a group. It returns what it did, as plain text.
func (r Router) Switch(tx *store.Tx, name string, running bool, by string) (string, error) {
	name = strings.ToLower(strings.TrimSpace(name))
	var switched []string
	for _, id := range r.Agents.IDs() {
		if string(id) == name || r.Agents.Get(agents.ID(name)) == nil && name != "" && strings.EqualFold(r.Agents.Get(id).Team.Group, name) {
			if presence.Set(tx, id, running); !running {
				r.Waves.Dismiss(tx, id)
			}
			switched = append(switched, string(id))
		}
	}
	if switched == nil {
		return "", i18n.Error(i18n.AgentOrGroupUnknown, text.Clip(name, 40))
	}
	said := r.Language.Text(map[bool]i18n.Phrase{true: i18n.AgentsStarted, false: i18n.AgentsStopped}[running], by, r.Language.List(switched))
	audit.Record(tx, audit.Entry{Kind: audit.AgentSwitched, Text: said})
	return said, nil
}
