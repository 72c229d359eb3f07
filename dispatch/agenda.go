package dispatch

import (
	"context"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/dispatch/delegation"
	"goalpost/dispatch/goals"
	"goalpost/dispatch/proactive"
	"goalpost/dispatch/schedules"
	"goalpost/goal"
	"goalpost/internal/tools"
	"goalpost/store"
)

// Agenda is when and where agents speak first.
type Agenda struct {
	Proactive map[agents.ID]proactive.Settings
	Schedules map[agents.ID][]schedules.Definition
}

// SetAgenda replaces that of a running gateway, unless a schedule is at fault.
func (g *Gateway) SetAgenda(ctx context.Context, a Agenda) error {
	before := g.proactive.All()
	g.proactive.Configure(a.Proactive) // first, since schedules take their time zones from it
	err := g.syncAgents(ctx, a)
	if err != nil {
		g.proactive.Configure(before)
	}
	return err
}

// syncAgents finds which agents are this node's to look after, and stores their schedules.
func (g *Gateway) syncAgents(ctx context.Context, a Agenda) error {
	if err := g.waves.Folders.Survey(ctx); err != nil {
		return err
	}
	return g.schedules.Sync(ctx, a.Schedules)
}

// initiative returns the tools with which a turn's agent can speak or act first.
func (g *Gateway) initiative(tx *store.Tx, seat delegation.Seat, agent *agents.Agent) (own []tools.Tool) {
	if agent.Notifies {
		own = g.proactive.Tools(tx, seat.Caller)
	}
	if agent.Proposes && seat.Direct && !seat.IsTask() {
		own = append(own, g.schedules.Tool(seat.Caller))
	}
	return own
}

// lost returns where to post what a chat that is gone did not take.
func (g *Gateway) lost(tx *store.Tx, owner channels.Owner, gone channels.Address, cause string) channels.Address {
	switch owner.Kind {
	case goals.Owner:
		home, setBy := g.goals.Lost(tx, goal.ID(owner.ID), gone, cause)
		if setBy.ID != "" {
			g.lost(tx, setBy, gone, cause)
		}
		return home
	case schedules.Owner:
		return g.schedules.Lost(tx, schedules.ID(owner.ID), gone, cause)
	}
	return g.proactive.Lost(tx, agents.ID(owner.ID), gone, cause)
}
