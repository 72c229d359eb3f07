package agents

import (
	"context"
	"slices"
	"strings"

	"goalpost/internal/i18n"
	"goalpost/internal/tools"
)

// Some vendors take no more than maxTools. maxRemote leaves room for the built-in ones.
const maxTools, maxRemote = 128, 110

// RemoteTools returns the servers' tools that the agent is offered, and why any are missing.
// The needed ones have been called already.
func (a *Agent) RemoteTools(ctx context.Context, needed ...string) (offered []tools.Tool, faults []error) {
	if a.Remote == nil {
		return nil, nil
	}
	all, faults := a.Remote.Tools(ctx, needed...)
	guards := a.Guards()
	offered = slices.DeleteFunc(slices.Clone(all), func(t tools.Tool) bool { return guards.Remote != nil && !guards.Remote.Has(t.Spec.Name) })
	among := func(n Names) func(tools.Tool) bool { return func(t tools.Tool) bool { return n.Has(t.Spec.Name) } }
	for _, guard := range slices.Concat(guards.EachCall, guards.Scoped) {
		// A guard that is mistyped, or whose tool has been renamed, must not leave that tool open.
		server, _, remote := strings.Cut(guard, "__")
		if its := among(Names{server + "__*"}); remote && slices.ContainsFunc(offered, its) && !slices.ContainsFunc(all, among(Names{guard})) {
			offered, faults = slices.DeleteFunc(offered, its), append(slices.Clip(faults), i18n.Error(i18n.GuardIdle, guard, server))
		}
	}
	if len(offered) > maxRemote {
		offered, faults = offered[:maxRemote], append(slices.Clip(faults), i18n.Error(i18n.RemoteTooMany, maxRemote))
	}
	return offered, faults
}
