package main

import (
	"encoding/json"
	"path"

	"goalpost/dispatch/folders"
	"goalpost/internal/config"
	"goalpost/internal/digest"
)

// digests cover what every node should have alike, as it is in force after a reload. They leave
// out paths, addresses and secrets, which may well differ.
func (s setup) digests(reloaded config.Config) folders.Digests {
	models, channels, servers := map[string]string{}, map[string][][]config.ID{}, map[string]bool{}
	for name, m := range s.settings.Models {
		models[name] = m.Protocol + " " + m.Model
	}
	for name, c := range s.settings.Channels {
		channels[name] = [][]config.ID{c.Owners, c.Allow, c.AllowGroups}
	}
	for _, server := range reloaded.MCP {
		servers[server.Name] = server.Disabled
	}
	all := folders.Digests{
		"config.toml": digestOf(s.settings.Language, s.settings.Retention, models, channels, s.settings.Bindings, reloaded.Goals),
		"mcp.json":    digestOf(servers),
	}
	for id, running := range s.settings.Agents {
		all[path.Join("agents", id, "agent.toml")] = agentDigest(running, reloaded.Agents[id])
	}
	return all
}

func agentDigest(running, reloaded config.Agent) string {
	var schedules [][]string
	for _, s := range reloaded.Schedules {
		schedules = append(schedules, append([]string{s.Name, s.Every, s.Daily, s.Weekly, s.Request, s.Goal}, s.Criteria...))
	}
	guards, p := reloaded.Capabilities, reloaded.Proactive
	guards.Tools = running.Capabilities.Tools
	return digestOf(
		running.Nodes, running.Model, running.Effort, running.Runtime, running.Connections, running.PlanReview, running.Group, running.Role,
		running.Run.Allow, running.Run.Deny, running.Run.Sandbox, guards, reloaded.Team, schedules, p.Channel, p.Timezone, p.QuietHours,
	)
}

func digestOf(plain ...any) string {
	encoded, _ := json.Marshal(plain)
	return digest.Of(encoded).SHA256
}
