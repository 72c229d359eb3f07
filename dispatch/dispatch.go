// Package dispatch runs a gateway. Each of its jobs has a subpackage; this one
// only puts them together.
//
//	channel → inbox: one commit → acknowledge
//	            ↓
//	    turns, goals: a lane each; one commit for state, next job and messages
//	            ↓        ⇅ waves: the work that they hand to others
//	          outbox: a lane for each chat → channel
//
// All state is in the store, and every step is a commit. After a crash at any
// point, each accepted message is still answered, in order; each button still
// works; and no finished tool call runs again. What can repeat is a model call
// whose reply was not yet recorded, and a send that the platform had taken.
package dispatch

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/dispatch/access"
	"goalpost/dispatch/approvals"
	"goalpost/dispatch/attachments"
	"goalpost/dispatch/audit"
	"goalpost/dispatch/changes"
	"goalpost/dispatch/delegation"
	"goalpost/dispatch/folders"
	"goalpost/dispatch/goals"
	"goalpost/dispatch/health"
	"goalpost/dispatch/inbox"
	"goalpost/dispatch/outbox"
	"goalpost/dispatch/pairing"
	"goalpost/dispatch/permits"
	"goalpost/dispatch/presence"
	"goalpost/dispatch/proactive"
	"goalpost/dispatch/retention"
	"goalpost/dispatch/routing"
	"goalpost/dispatch/schedules"
	"goalpost/dispatch/spend"
	"goalpost/dispatch/turns"
	"goalpost/dispatch/waves"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/secret"
	"goalpost/internal/vault"
	"goalpost/store"
)

// Options are the parts of a gateway.
type Options struct {
	Store store.Store
	// Node is this gateway's name, if the store is a [store.Fleet].
	Node string
	// Vault holds files on their way to and from chats, and Snapshots the earlier
	// versions of those that goals changed.
	Vault, Snapshots *vault.Vault
	Language         i18n.Language
	Channels         map[channels.Name]channels.Channel
	// Unusable holds why a channel that is set up is not among Channels. It shows as
	// down, and its messages wait.
	Unusable map[channels.Name]error
	Access   access.Rules
	Agents   *agents.Roster
	Bindings routing.Bindings
	// Transcriber, if set, turns recordings into text.
	Transcriber llm.Transcriber
	Goals       goals.Settings
	Agenda      Agenda
	// Retention is how long what is over is kept, or 0 for good. Sweeps are those of records
	// that are kept outside this package.
	Retention time.Duration
	Sweeps    []store.Sweep
	// Programs lets [Gateway.Ask] and [Gateway.SetGoal] be used.
	Programs bool
	// Caveat, if set, is a fault in the set-up that people must be told of.
	Caveat  error
	Secrets secret.Set
	Log     zerolog.Logger
}

// Gateway is a wired gateway.
type Gateway struct {
	options Options
	// fleet is nil if no other gateway can share the store.
	fleet store.Fleet
	desk  approvals.Desk
	door  pairing.Door
	goals *goals.Driver
	waves *waves.Pool
	turns turns.Runner
	inbox *inbox.Inbox
	sinks map[channels.Name]sink

	proactive *proactive.Office
	schedules *schedules.Keeper

	counters audit.Counters
}

// New wires a gateway. It does no I/O.
func New(o Options) *Gateway {
	if o.Programs {
		o.Channels = maps.Clone(o.Channels)
		o.Channels[turns.ExternalChannel] = programs{}
	}
	g := &Gateway{options: o, desk: approvals.Desk{Language: o.Language}, sinks: map[channels.Name]sink{}}
	porter := attachments.New(attachments.Options{Vault: o.Vault, Channels: o.Channels, Transcriber: o.Transcriber, Language: o.Language, Secrets: o.Secrets})
	g.door = pairing.Door{Language: o.Language, Rules: o.Access, Channels: o.Channels, Desk: g.desk}
	g.fleet, _ = o.Store.(store.Fleet)
	office, ledger := permits.Office{Store: o.Store, Desk: g.desk, Rules: o.Access, Channels: o.Channels, Language: o.Language}, &spend.Ledger{Store: o.Store, Fleet: g.fleet, IsMember: o.Access.IsMember}
	g.waves = waves.New(waves.Options{
		Store: o.Store, Agents: o.Agents, Porter: porter, Ledger: ledger, Office: office, Clock: &presence.Clock{Store: o.Store}, Language: o.Language,
		Folders: &folders.Keeper{Fleet: g.fleet, Node: o.Node, Agents: o.Agents, Language: o.Language, Log: o.Log},
	}, o.Goals.Waves)
	g.proactive = &proactive.Office{Language: o.Language, Permits: office}
	g.proactive.Configure(o.Agenda.Proactive)
	delegates := &delegation.Office{Pool: g.waves, Desk: g.desk, Channels: o.Channels, Relay: turns.Relay, More: g.initiative}
	g.goals = goals.New(goals.Options{
		Waves: g.waves, Delegation: delegates, Proactive: g.proactive,
		Store: o.Store, Agents: o.Agents, Porter: porter, Keeper: changes.Keeper{Vault: o.Snapshots, Secrets: o.Secrets},
		Channels: o.Channels, Desk: g.desk, Office: office, Ledger: ledger, Counters: &g.counters, Language: o.Language, Log: o.Log,
	}, o.Goals)
	delegates.Show = g.goals.Show
	delegates.Open(o.Goals.Delegation)
	g.turns = turns.Runner{
		Store: o.Store, Agents: o.Agents, Porter: porter, Language: o.Language, ToGoal: g.goals.Take,
		Office: office, Delegation: delegates, Ledger: ledger, Senders: map[channels.Name]*outbox.Sender{},
	}
	router := routing.Router{Agents: o.Agents, Bindings: o.Bindings, Waves: g.waves, Language: o.Language}
	g.schedules = &schedules.Keeper{
		Store: o.Store, Router: router, Goals: g.goals, Proactive: g.proactive, Desk: g.desk, Office: office, Rules: o.Access, Language: o.Language, Secrets: o.Secrets,
	}
	g.inbox = &inbox.Inbox{
		Store: o.Store, Language: o.Language, Rules: o.Access, Door: g.door, Desk: g.desk, Goals: g.goals, Turns: g.turns,
		Router: router, Schedules: g.schedules,
		Secrets: o.Secrets, Log: o.Log, Capabilities: map[channels.Name]channels.Capabilities{},
	}
	if o.Caveat != nil {
		g.inbox.Caveat = channels.Say(o.Language, i18n.Warning, o.Language.Explain(o.Caveat))
	}
	for name, channel := range o.Channels {
		tracker := &health.Tracker{Name: name, Store: o.Store, Secrets: o.Secrets, Log: o.Log}
		g.sinks[name], g.inbox.Capabilities[name] = sink{g.inbox, tracker}, channel.Capabilities()
		g.turns.Senders[name] = outbox.NewSender(outbox.Options{
			Store: o.Store, Name: name, Channel: channel, Files: o.Vault, Health: tracker, Lost: g.lost, Language: o.Language, Secrets: o.Secrets,
		})
	}
	return g
}

// Inbox returns where a channel that is served outside Run, such as a web page,
// delivers its events.
func (g *Gateway) Inbox() *inbox.Inbox { return g.inbox }

// Webhooks returns the handler for the channels that are called by their
// platforms, and their names. It serves "/<name>" for each, and nothing else.
func (g *Gateway) Webhooks() (_ http.Handler, names []channels.Name) {
	mux := http.NewServeMux()
	for _, name := range slices.Sorted(maps.Keys(g.options.Channels)) {
		hook, ok := g.options.Channels[name].(channels.Hook)
		if !ok {
			continue
		}
		if handler := hook.Webhook(g.sinks[name]); handler != nil {
			mux.Handle("/"+string(name), handler)
			mux.Handle("/"+string(name)+"/", handler)
			names = append(names, name)
		}
	}
	return mux, names
}

func (g *Gateway) firstHealth() (all []health.Channel) {
	for name := range g.options.Channels {
		all = append(all, health.Channel{Name: name, State: health.Connecting})
	}
	for name, cause := range g.options.Unusable {
		all = append(all, health.Channel{Name: name, State: health.Down, Cause: g.options.Secrets.Cause(cause.Error())})
	}
	return all
}

// Run works until ctx ends, and returns when all its goroutines have. Work that
// it cuts off stays in the store for the next Run.
func (g *Gateway) Run(ctx context.Context) error {
	o := g.options
	if err := store.Update(ctx, o.Store, func(tx *store.Tx) { health.Reset(tx, g.firstHealth()) }); err != nil {
		return err
	}
	if err := cmp.Or(o.Vault.ShareAll(), o.Snapshots.ShareAll(), g.syncAgents(ctx, o.Agenda)); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(o.Log.WithContext(ctx))
	serve := func(f func(context.Context)) { group.Go(func() error { f(ctx); return nil }) }
	serve(g.inbox.Serve)
	serve(g.goals.Serve)
	serve(g.turns.Serve)
	serve(g.schedules.Serve)
	serve(g.turns.Ledger.Serve)
	serve(func(ctx context.Context) { outbox.ServeHeld(ctx, o.Store, schedules.Deleted) })
	serve(g.waves.Serve)
	serve(g.waves.Clock.Serve)
	serve(g.waves.Folders.Serve)
	serve(retention.Janitor{Store: o.Store, Keep: o.Retention, Language: o.Language, Sweeps: slices.Concat(
		[]store.Sweep{turns.Sweep, approvals.Sweep, audit.Sweep, health.Sweep, store.SweepAbandoned}, g.goals.Sweeps(), outbox.Sweeps, spend.Sweeps, g.waves.Folders.Sweeps(), o.Sweeps,
	)}.Serve)
	serve(o.Vault.Serve)
	serve(o.Snapshots.Serve)
	serve(func(ctx context.Context) { g.desk.Serve(ctx, o.Store) })
	for name, channel := range o.Channels {
		group.Go(func() error {
			err := o.Store.Hold(ctx, "channel:"+string(name), func(ctx context.Context) error {
				var sending sync.WaitGroup
				defer sending.Wait()
				sending.Go(func() { g.turns.Senders[name].Serve(ctx) })
				g.sinks[name].Hold(o.Log.With().Str("channel", string(name)).Logger().WithContext(ctx), func(ctx context.Context) { channel.Run(ctx, g.sinks[name]) })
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
