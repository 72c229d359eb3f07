package main

import (
	"context"
	"path"
	"slices"

	"goalpost/agents"
	"goalpost/dispatch"
	"goalpost/goal"
	"goalpost/internal/config"
	"goalpost/internal/i18n"
	"goalpost/internal/mcpserver"
	"goalpost/internal/text"
	"goalpost/internal/tools/mcp"
)

// servers returns the MCP servers of c, for the agents that are running.
func (s setup) servers(c config.Config) mcp.Config {
	all := mcp.Config{Language: s.language(), Secrets: s.secrets, Shared: c.MCP, Agents: map[string]mcp.Agent{}}
	for id, agent := range s.settings.Agents {
		if agent.Runtime != config.ACPRuntime {
			all.Agents[id] = mcp.Agent{WorkFolder: agent.Workspace(), Servers: c.Agents[id].MCP}
		}
	}
	return all
}

var serverStates = map[mcp.State]i18n.Phrase{
	mcp.Disabled: i18n.HealthDisabled, mcp.Connecting: i18n.HealthConnecting, mcp.Connected: i18n.HealthConnected, mcp.Failed: i18n.HealthDown,
}

// serverLines describes each server for `gateway status`.
func (s setup) serverLines() (lines []string) {
	for _, server := range s.hub.Status() {
		line := s.language().Text(i18n.StatusServer, path.Join(server.Agent, server.Server), s.language().Text(serverStates[server.State]))
		if server.Cause != "" {
			line += ": " + server.Cause
		}
		lines = append(lines, line)
		for _, detail := range slices.Concat(server.Tools, server.LeftOut) {
			lines = append(lines, "  "+text.Printable(detail))
		}
	}
	return lines
}

// backend is what the MCP server calls.
type backend struct{ *dispatch.Gateway }

func (b backend) Ask(ctx context.Context, from mcpserver.Caller, q mcpserver.Question) (string, error) {
	return b.Gateway.Ask(ctx, dispatch.Caller{Name: from.Name, Agent: agents.ID(q.Agent), Conversation: q.Conversation}, q.Message)
}

func (b backend) CreateGoal(ctx context.Context, from mcpserver.Caller, g mcpserver.Goal) (string, error) {
	id, err := b.SetGoal(ctx, dispatch.Caller{Name: from.Name, Agent: agents.ID(g.Agent)}, g.Goal, g.Criteria)
	return string(id), err
}

func (b backend) GoalStatus(ctx context.Context, _ mcpserver.Caller, id string) (mcpserver.GoalStatus, error) {
	g, err := b.Goal(ctx, goal.ID(id))
	status := mcpserver.GoalStatus{ID: string(g.ID), State: string(g.State), Round: g.Round, RoundCap: g.RoundCap, Waiting: g.Waiting, Feedback: g.Feedback}
	if g.State == goal.Done {
		status.Result, status.Files = g.Submission, g.Files
	}
	return status, err
}
