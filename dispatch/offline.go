package dispatch

import (
	"cmp"
	"context"
	"errors"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/dispatch/access"
	"goalpost/dispatch/goals"
	"goalpost/internal/i18n"
	"goalpost/judge"
	"goalpost/store"
)

// outline is as much of a gateway's set-up as the operator's methods need. It is stored
// because the settings cannot be read without their secrets, and may be nowhere but in the
// environment of the gateway's service.
type outline struct {
	Language i18n.Language                       `json:"language"`
	Channels map[channels.Name]idleChannel       `json:"channels"`
	Owners   map[channels.Name][]channels.UserID `json:"owners"`
	Agents   map[agents.ID]agentOutline          `json:"agents"`
	// Ledger is for the board of a goal whose agent is stopped.
	Ledger judge.Ledger `json:"ledger"`
}

type agentOutline struct {
	Description string `json:"description,omitempty"`
	Role        string `json:"role,omitempty"`
	Group       string `json:"group,omitempty"`
}

const outlines store.Table[string, outline] = "outline"

const lastStart = "last-start"

// idleChannel stands for a channel in a gateway that is not run. What is said to it waits in the outbox.
type idleChannel struct {
	WordCommands bool `json:"word_commands,omitempty"`
}

func (c idleChannel) Capabilities() channels.Capabilities {
	return channels.Capabilities{WordCommands: c.WordCommands}
}

func (idleChannel) Run(context.Context, channels.Sink) {}

func (idleChannel) Send(context.Context, channels.Address, channels.Part) (channels.MessageID, error) {
	return "", errors.ErrUnsupported
}

// SaveOutline stores what [Offline] needs to know of this gateway.
func (g *Gateway) SaveOutline(ctx context.Context) error {
	o := g.options
	saved := outline{
		Language: o.Language, Ledger: o.Goals.Judge.Ledger,
		Channels: map[channels.Name]idleChannel{}, Owners: map[channels.Name][]channels.UserID{}, Agents: map[agents.ID]agentOutline{},
	}
	for name, channel := range o.Channels {
		saved.Channels[name], saved.Owners[name] = idleChannel{channel.Capabilities().WordCommands}, o.Access[name].Owners
	}
	for _, id := range o.Agents.IDs() {
		a := o.Agents.Get(id)
		saved.Agents[id] = agentOutline{o.Secrets.Hide(a.Description), a.Team.Role, a.Team.Group}
	}
	return store.Update(ctx, o.Store, func(tx *store.Tx) { outlines.Put(tx, lastStart, saved) })
}

// Offline returns the gateway that last ran on db, for the operator's methods alone: it has
// no model, no tool and no connection. A roster that is not nil replaces its agents.
func Offline(ctx context.Context, db store.Store, roster *agents.Roster) (*Gateway, error) {
	var saved outline
	if err := store.View(ctx, db, func(tx *store.Tx) { saved, _ = outlines.Peek(tx, lastStart) }); err != nil {
		return nil, err
	}
	o := Options{
		Store: db, Language: cmp.Or(saved.Language, i18n.English), Goals: goals.Settings{Judge: judge.Judge{Ledger: saved.Ledger}},
		Channels: map[channels.Name]channels.Channel{}, Access: access.Rules{}, Agents: roster,
	}
	for name, channel := range saved.Channels {
		o.Channels[name], o.Access[name] = channel, access.Policy{Owners: saved.Owners[name]}
	}
	if roster == nil {
		o.Agents = new(agents.Roster)
		for id, a := range saved.Agents {
			o.Agents.Add(id, &agents.Agent{Description: a.Description, Team: agents.Team{Role: a.Role, Group: a.Group}})
		}
	}
	return New(o), nil
}
