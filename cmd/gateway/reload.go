package main

import (
	"context"
	"fmt"
	"reflect"

	"goalpost/dispatch"
	"goalpost/dispatch/goals"
	"goalpost/internal/config"
)

// reload gives a running gateway the goal settings, guards and MCP servers as they now stand on disk.
func (s setup) reload(ctx context.Context, gateway *dispatch.Gateway) {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	var waiting bool
	err := gateway.Reload(ctx, func() (goals.Settings, bool, error) {
		c, err := config.Reload(s.home, s.path, s.settings)
		if err != nil {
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
		// These two first, so that no new server's key is ever unmasked, nor its tools unguarded.
		s.secrets.Add(c.Secrets()...)
		for _, id := range s.roster.IDs() {
			if now, exists := c.Agents[string(id)]; exists {
				s.roster.Get(id).Guard(guards(now.Capabilities))
			}
		}
		s.hub.Configure(s.servers(c))
		if err := gateway.SetAgenda(ctx, s.agenda(c)); err != nil {
			return goals.Settings{}, false, err
		}
		for _, line := range s.refusedTeams(c) {
			s.log.Warn().Msg(line)
		}
		waiting = !reflect.DeepEqual(c.Fixed(), s.settings.Fixed())
		return s.goals(c), waiting, gateway.Declare(ctx, s.digests(c))
	})
	switch {
	case err != nil:
		s.log.Error().Err(err).Msg("the config was not reloaded; the running settings stay")
	case waiting:
		s.log.Warn().Msg("settings reloaded; some of the changes take a restart")
	default:
		s.log.Info().Msg("settings reloaded")
	}
}
