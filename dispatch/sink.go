package dispatch

import (
	"context"

	"goalpost/dispatch/health"
	"goalpost/dispatch/inbox"
	"goalpost/store"
)

// sink is the gateway as one channel sees it.
type sink struct {
	*inbox.Inbox
	health health.Channel // as last recorded
}

// Report records and logs a channel's condition only when it changes, so that an
// idle gateway writes nothing and a lasting fault is logged once.
func (s *sink) Report(ctx context.Context, problem error) {
	now := health.Channel{Name: s.health.Name, State: health.Connected}
	if problem != nil {
		now.State, now.Cause = health.Unhealthy, s.Secrets.Cause(problem.Error())
	}
	if now == s.health {
		return
	}
	if problem != nil {
		s.Log.Error().Str("channel", string(now.Name)).Str("cause", now.Cause).Msg("channel unhealthy; will keep trying")
	} else {
		s.Log.Info().Str("channel", string(now.Name)).Msg("channel connected")
	}
	if err := store.Update(ctx, s.Store, func(tx *store.Tx) { health.Set(tx, now) }); err != nil {
		s.Log.Error().Err(err).Msg("cannot record a channel's health")
		return
	}
	s.health = now
}
