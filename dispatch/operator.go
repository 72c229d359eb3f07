package dispatch

import (
	"context"
	"errors"

	"goalpost/channels"
	"goalpost/dispatch/access"
	"goalpost/dispatch/approvals"
	"goalpost/dispatch/audit"
	"goalpost/dispatch/folders"
	"goalpost/dispatch/goals"
	"goalpost/dispatch/health"
	"goalpost/dispatch/pairing"
	"goalpost/dispatch/permits"
	"goalpost/internal/i18n"
	"goalpost/store"
)

// These methods are for whoever runs the gateway. They check no role.

// Language returns the one that the gateway speaks.
func (g *Gateway) Language() i18n.Language { return g.options.Language }

// Health returns the channels' condition and the latest failed sends.
func (g *Gateway) Health(ctx context.Context) (report health.Report, err error) {
	err = store.View(ctx, g.options.Store, func(tx *store.Tx) { report = health.Read(tx) })
	for _, s := range g.sinks {
		s.Correct(&report)
	}
	return report, err
}

// Deployment returns the nodes, if the store is shared.
func (g *Gateway) Deployment(ctx context.Context) (folders.Deployment, error) {
	return g.waves.Folders.Deployment(ctx)
}

// Declare stores a digest of this node's settings, for the others' to be compared with.
func (g *Gateway) Declare(ctx context.Context, digests folders.Digests) error {
	return g.waves.Folders.Declare(ctx, digests)
}

// Audit returns the latest entries of the audit log, and the counters.
func (g *Gateway) Audit(ctx context.Context, limit int) (entries []audit.Entry, _ map[audit.Series]int64, err error) {
	err = store.View(ctx, g.options.Store, func(tx *store.Tx) { entries = audit.Recent(tx, limit) })
	return entries, g.counters.Read(), err
}

// Reload takes new goal settings from load. If that fails, the running ones stay.
// Either way it is audited, with whether other changes wait for a restart.
func (g *Gateway) Reload(ctx context.Context, load func() (_ goals.Settings, othersWait bool, _ error)) error {
	o := g.options
	entry := audit.Entry{Kind: audit.Reloaded, Text: o.Language.Text(i18n.Reloaded)}
	settings, othersWait, err := load()
	if othersWait {
		entry.Text = o.Language.Text(i18n.ReloadedPartly)
	}
	if err == nil {
		err = g.goals.Configure(ctx, settings)
	} else {
		entry = audit.Entry{Kind: audit.ReloadRefused, Text: o.Language.Text(i18n.ReloadRefused, o.Secrets.Cause(err.Error()))}
	}
	return errors.Join(err, store.Update(ctx, o.Store, func(tx *store.Tx) { audit.Record(tx, entry) }))
}

// Allowed returns what owners have allowed for good.
func (g *Gateway) Allowed(ctx context.Context) (rules []permits.Rule, err error) {
	err = store.View(ctx, g.options.Store, func(tx *store.Tx) { rules = permits.Rules(tx) })
	return rules, err
}

// Disallow takes one of those back.
func (g *Gateway) Disallow(ctx context.Context, id string) error {
	return store.Update(ctx, g.options.Store, func(tx *store.Tx) {
		if !permits.Forget(tx, id) {
			tx.Fail(i18n.Error(i18n.AllowedUnknown, id))
		}
	})
}

// Roster returns a line for each agent, and for each group.
func (g *Gateway) Roster(ctx context.Context) (roster string, err error) {
	err = store.View(ctx, g.options.Store, func(tx *store.Tx) { roster = g.inbox.Router.Roster(tx).PlainText() })
	return roster, err
}

// Switch starts or stops an agent or a group, and says what it did.
func (g *Gateway) Switch(ctx context.Context, name string, running bool) (said string, err error) {
	err = store.Update(ctx, g.options.Store, func(tx *store.Tx) {
		var refusal error
		said, refusal = g.inbox.Router.Switch(tx, name, running, g.options.Language.Text(i18n.Operator))
		tx.Fail(refusal)
	})
	return said, err
}

// Pairings returns who waits to be let in, and who has been.
func (g *Gateway) Pairings(ctx context.Context) (waiting []pairing.Visitor, paired []access.Grant, err error) {
	err = store.View(ctx, g.options.Store, func(tx *store.Tx) { waiting, paired = g.door.Waiting(tx), access.Grants(tx) })
	return waiting, paired, err
}

// HasOwner reports whether a channel has an owner, by the config or by pairing.
func (g *Gateway) HasOwner(ctx context.Context, channel channels.Name) (owned bool, err error) {
	err = store.View(ctx, g.options.Store, func(tx *store.Tx) { owned = len(g.options.Access.Owners(tx, channel)) > 0 })
	return owned, err
}

// Pair answers the request with that code, as [pairing.Door.Decide] describes.
func (g *Gateway) Pair(ctx context.Context, code string, choice approvals.Choice) (who channels.Person, made approvals.Choice, err error) {
	operator := channels.Person{Channel: "cli", ID: "operator", Name: g.options.Language.Text(i18n.Operator)}
	err = store.Update(ctx, g.options.Store, func(tx *store.Tx) {
		var ok bool
		if who, made, ok = g.door.Decide(tx, code, choice, access.Actor{Person: operator, Role: access.Owner}); !ok {
			tx.Fail(i18n.Error(i18n.PairUnknownCode, code))
		}
	})
	return who, made, err
}

// Revoke takes back what pairing gave to an account.
func (g *Gateway) Revoke(ctx context.Context, account channels.Account) error {
	return store.Update(ctx, g.options.Store, func(tx *store.Tx) {
		if !access.Revoke(tx, account) {
			tx.Fail(i18n.Error(i18n.PairUnknownAccount, account))
		}
	})
}
