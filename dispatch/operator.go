package dispatch

import (
	"context"

	"goalpost/channels"
	"goalpost/dispatch/access"
	"goalpost/dispatch/approvals"
	"goalpost/dispatch/health"
	"goalpost/dispatch/pairing"
	"goalpost/internal/i18n"
	"goalpost/store"
)

// These methods are for whoever runs the gateway. They check no role.

// Health returns the channels' condition and the latest failed sends.
func (g *Gateway) Health(ctx context.Context) (report health.Report, err error) {
	err = store.View(ctx, g.options.Store, func(tx *store.Tx) { report = health.Read(tx) })
	return report, err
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
