package main

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"time"

	"goalpost/dispatch/folders"
	"goalpost/internal/config"
	"goalpost/internal/digest"
	"goalpost/internal/tools/mcp/mcpfile"
)

// digests cover what every node should have alike, as it is in force after a reload. They leave
// out paths, commands, addresses and secrets, which may well differ.
func (s setup) digests(reloaded config.Config) folders.Digests {
	all := folders.Digests{"config.toml": configDigest(s.settings, reloaded.Goals), "mcp.json": serversDigest(reloaded.MCP)}
	for id, running := range s.settings.Agents {
		all[path.Join("agents", id, "agent.toml")] = agentDigest(running, reloaded.Agents[id])
		all[path.Join("agents", id, "mcp.json")] = serversDigest(reloaded.Agents[id].MCP)
	}
	return all
}

func configDigest(c config.Config, goals config.Goals) string {
	models, channels, checks := maps.Clone(c.Models), map[string]config.Channel{}, map[string]float64{}
	for name, m := range models {
		m.BaseURL, m.APIKey = "", ""
		models[name] = m
	}
	for name, ch := range c.Channels {
		channels[name] = config.Channel{Platform: ch.Platform, Webhook: ch.Webhook, Owners: ch.Owners, Allow: ch.Allow, AllowGroups: ch.AllowGroups, Pace: ch.Pace}
	}
	for name, check := range goals.Checks {
		checks[name] = check.TimeoutSecs
	}
	goals.Checks, goals.Dispatch.JudgeCommand = nil, nil
	return digestOf(c.Language, c.Retention, c.Bindings, c.Attachments, models, channels, checks, goals)
}

func agentDigest(a, reloaded config.Agent) string {
	reloaded.Capabilities.Tools = a.Capabilities.Tools
	a.Capabilities, a.Team, a.Proactive, a.Schedules = reloaded.Capabilities, reloaded.Team, reloaded.Proactive, slices.Clone(reloaded.Schedules)
	a.Folder, a.RAGFolders, a.Run.Read, a.ACP.Command, a.ACP.Env, a.MCP = "", nil, nil, nil, nil, nil
	for i := range a.Schedules {
		a.Schedules[i].Precheck.Command, a.Schedules[i].Acceptance.Command = nil, nil
	}
	return digestOf(a)
}

func serversDigest(servers []mcpfile.Server) string {
	enabled := map[string]time.Duration{}
	for _, server := range servers {
		if !server.Disabled {
			enabled[server.Name] = server.Timeout
		}
	}
	return digestOf(enabled)
}

func digestOf(plain ...any) string {
	encoded, _ := json.Marshal(plain)
	return digest.Of(encoded).SHA256
}
