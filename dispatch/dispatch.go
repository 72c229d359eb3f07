// Package dispatch runs a gateway. Each of its jobs has a subpackage; this one
// only puts them together.
//
//	channel → inbox: one commit → acknowledge
//	            ↓
//	    turns, goals: a lane each; one commit for state, next job and messages
//	            ↓
//	          outbox: a lane for each chat → channel
//
// All state is in the store, and every step is a commit. After a crash at any
// point, each accepted message is still answered, in order; each button still
// works; and no finished tool call runs again. What can repeat is a model call
// whose reply was not yet recorded, and a send that the platform had taken.
package dispatch

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/dispatch/access"
	"goalpost/dispatch/approvals"
	"goalpost/dispatch/goals"
	"goalpost/dispatch/health"
	"goalpost/dispatch/inbox"
	"goalpost/dispatch/outbox"
	"goalpost/dispatch/pairing"
	"goalpost/dispatch/turns"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/secret"
	"goalpost/judge"
	"goalpost/store"
)

// Options are the parts of a gateway.
type Options struct {
	Store    store.Store
	Language i18n.Language
	Channels map[channels.Name]channels.Channel
	Access   access.Rules
	Agent    *agents.Agent
	Judge    llm.Model
	Goals    goals.Settings
	// Caveat, if set, is a fault in the set-up that people must be told of.
	Caveat  error
	Secrets secret.Set
	Log     zerolog.Logger
}

// Gateway is a wired gateway.
type Gateway struct {
	options Options
	desk    approvals.Desk
	door    pairing.Door
	goals   *goals.Driver
	senders map[channels.Name]*outbox.Sender
	inbox   *inbox.Inbox
}

// New wires a gateway. It does no I/O.
func New(o Options) *Gateway {
	g := &Gateway{options: o, desk: approvals.Desk{Language: o.Language}, senders: map[channels.Name]*outbox.Sender{}}
	g.door = pairing.Door{Language: o.Language, Rules: o.Access, Channels: o.Channels, Desk: g.desk}
	g.goals = &goals.Driver{
		Store: o.Store, Settings: o.Goals, Agent: o.Agent, Desk: g.desk, Language: o.Language, Log: o.Log,
		Judge: judge.Judge{Model: o.Judge, Language: o.Language},
	}
	g.inbox = &inbox.Inbox{
		Store: o.Store, Language: o.Language, Rules: o.Access, Door: g.door, Desk: g.desk, Goals: g.goals,
		Secrets: o.Secrets, Log: o.Log,
	}
	if o.Caveat != nil {
		g.inbox.Caveat = channels.Say(o.Language, i18n.Warning, o.Language.Explain(o.Caveat))
	}
	for name, channel := range o.Channels {
		g.senders[name] = outbox.NewSender(o.Store, name, channel, o.Secrets)
	}
	return g
}

// Inbox returns where a channel that is served outside Run, such as a web page,
// delivers its events.
func (g *Gateway) Inbox() channels.Inbox { return g.inbox }

// Run works until ctx ends, and returns when all its goroutines have. Work that
// it cuts off stays in the store for the next Run.
func (g *Gateway) Run(ctx context.Context) error {
	o := g.options
	if err := store.Update(ctx, o.Store, func(tx *store.Tx) { health.Reset(tx, slices.Collect(maps.Keys(o.Channels))) }); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(o.Log.WithContext(ctx))
	serve := func(f func(context.Context)) { group.Go(func() error { f(ctx); return nil }) }
	serve(g.inbox.Serve)
	serve(g.goals.Serve)
	serve(turns.Runner{Store: o.Store, Agent: o.Agent, Language: o.Language, Senders: g.senders}.Serve)
	serve(func(ctx context.Context) { g.desk.Serve(ctx, o.Store) })
	for name, channel := range o.Channels {
		serve(g.senders[name].Serve)
		group.Go(func() error {
			err := o.Store.Hold(ctx, "channel:"+string(name), func(ctx context.Context) error {
				channel.Run(ctx, &sink{Inbox: g.inbox, health: health.Channel{Name: name}})
				return nil
			})
			if errors.Is(err, context.Canceled) {
				return nil
			}
			return err
		})
	}
	return group.Wait()
}
