package main

import (
	"context"
	"fmt"
	"reflect"

	"goalpost/dispatch"
	"goalpost/dispatch/goals"
	"goalpost/internal/config"
)

// reload gives a running gateway the goal settings, guards, MCP servers and agenda as they now stand on disk.
func (s setup) reload(ctx context.Context, gateway *dispatch.Gateway) {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	var c config.Config
	var applied, waiting bool
	err := gateway.Reload(ctx, func() (_ goals.Settings, _ bool, err error) {
		if c, err = config.Reload(s.home, s.path, s.settings); err != nil {
			return goals.Settings{}, false, err
		}
		if name := c.Dispatch.JudgeModel; s.models[name] == nil {
			return goals.Settings{}, false, fmt.Errorf("dispatch.judge_model: [models.%s] is new, and takes a restart", name)
		}
		for id := range c.Agents {
			for role, m := range c.Agents[id].Team.Over(c.Team).Roles {
				if m.Model != "" && s.models[m.Model] == nil {
					return goals.Settings{}, false, fmt.Errorf("team.roles.%s.model: [models.%s] is new, and takes a restart", role, m.Model)
				}
			}
		}
		if err := s.checkAgenda(c); err != nil {
			return goals.Settings{}, false, err
		}
		if err := gateway.Declare(ctx, s.digests(c)); err != nil {
			return goals.Settings{}, false, err
		}
		applied = true
		// These two first, so that no new server's key is ever unmasked, nor its tools unguarded.
		s.secrets.Add(c.Secrets()...)
		for _, id := range s.roster.IDs() {
			if now, exists := c.Agents[string(id)]; exists {
				s.roster.Get(id).Guard(guards(now.Capabilities))
			}
		}
		s.hub.Configure(s.servers(c))
		for _, line := range s.refusedTeams(c) {
			s.log.Warn().Msg(line)
		}
		waiting = !reflect.DeepEqual(c.Fixed(), s.settings.Fixed())
		return s.goals(c), waiting, nil
	})
	if err == nil { // last, since a schedule may name a check that is new
		err = gateway.SetAgenda(ctx, s.agenda(c))
	}
	switch {
	case err != nil && applied:
		s.log.Error().Err(err).Msg("the config was reloaded only in part; save it again, or send SIGHUP, once the cause is gone")
	case err != nil:
		s.log.Error().Err(err).Msg("the config was not reloaded; the running settings stay")
	case waiting:
		s.log.Warn().Msg("settings reloaded; some of the changes take a restart")
	default:
		s.log.Info().Msg("settings reloaded")
	}
}
