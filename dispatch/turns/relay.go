package turns

import (
	"context"
	"slices"
	"strconv"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/dispatch/delegation"
	"goalpost/dispatch/room"
	"goalpost/dispatch/spend"
	"goalpost/dispatch/waves"
	"goalpost/store"
)

// This file is a turn's part in delegation.

// Relay takes what other agents have done to the conversation that it was done for, in its
// turn. It is never refused: it has been paid for.
func Relay(tx *store.Tx, r delegation.Relay) {
	request := Request{Agent: r.Agent, From: r.Cause.For, Text: r.Title, Relayed: &Relayed{r.Prompt, r.Cause, r.Bundle, r.Request}}
	if r.Said == "" {
		Commission(tx, r.Cause.Where, request)
	} else {
		Remember(tx, r.Cause.Where, request, r.Said)
	}
}

// Relayed is a request that no person wrote.
type Relayed struct {
	Prompt string      `json:"prompt"`
	Cause  waves.Cause `json:"cause"`
	// Bundle is the plan whose answers it has, and Request what that was for.
	Bundle  waves.ID `json:"bundle,omitempty"`
	Request string   `json:"request,omitempty"`
}

func (h history) room(session int) room.ID {
	return room.ID(string(h.id) + "/" + strconv.Itoa(session))
}

// strays reports whether a request belongs to a session that people have left since.
func (h history) strays(r Request) bool {
	return r.Relayed != nil && r.Waiter == nil && (r.Relayed.Cause.Room != h.room(h.Number) || h.Agent != "" && h.Agent != r.Agent)
}

func (j *job) caller() waves.Caller {
	c := waves.Caller{
		Journal: j.journal(), Agent: j.input.Agent, Queue: store.QueueName(queue), Lane: store.Lane(j.past.id),
		Cause: waves.Cause{
			Where: j.Where, For: j.input.From, Budget: spend.Budget{ID: string(j.journal()), Span: spend.PerRequest},
			Scope: Scope(j.Where), Room: j.past.room(j.past.Number),
		},
		Task: j.task, Wanted: j.wanted,
	}
	if relayed := j.input.Relayed; j.input.Waiter != nil {
		c.Cause.Budget, c.Cause.Unattended = relayed.Cause.Budget, relayed.Cause.Unattended
	} else if relayed != nil {
		c.Cause = relayed.Cause
	}
	return c
}

func (j *job) delegates() bool { return j.agent != nil && len(j.agent.Team.Connections) > 0 }

// openTab returns one that the agent's connections can join, if it has any.
func (j *job) openTab(ctx context.Context, steps agents.Journal) (*spend.Tab, error) {
	if !j.delegates() && j.input.Relayed == nil {
		return j.Ledger.Open(j.input.Agent, string(j.past.id), steps.Usage()), nil
	}
	return j.Ledger.Join(ctx, j.input.Agent, string(j.past.id), j.caller().Cause.Budget)
}

func (j *job) equip(ctx context.Context, t *agents.Turn) error {
	return store.View(ctx, j.Store, func(tx *store.Tx) {
		j.Delegation.Equip(tx, delegation.Seat{Caller: j.caller(), Direct: !j.input.awaited()}, j.agent, t)
	})
}

// dismiss ends the turn's part in its waves. It returns the answers that it did not get to
// use, and whether it has handed anything out.
func (j *job) dismiss(tx *store.Tx, steps agents.Journal, failed, stopped bool) (_ []channels.Message, handedOut bool) {
	ended := delegation.Turn{Caller: j.caller(), Steps: steps, Failed: failed, Stopped: stopped}
	if j.input.Relayed != nil {
		ended.Bundle = j.input.Relayed.Bundle
	}
	unused, own := j.Delegation.Conclude(tx, ended)
	shared := slices.ContainsFunc(own, func(w waves.Wave) bool { return w.Cause.Budget == ended.Cause.Budget })
	switch {
	case shared:
	case j.input.Relayed != nil && (j.input.Waiter == nil || !stopped): // whoever lent the budget forgets it, but has done so already after a stop
	case j.tab != nil:
		j.tab.Withdraw(tx)
	case len(steps) > 0: // it was stopped while parked
		ended.Cause.Budget.Forget(tx)
	}
	return spoken(unused...), own != nil
}
