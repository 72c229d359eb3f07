package mcp

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"goalpost/internal/i18n"
	"goalpost/internal/tools"
	"goalpost/internal/tools/mcp/mcpfile"
)

// firstWait is how long, from its start, a new server may hold up turns.
const firstWait = 5 * time.Second

// For returns the tools that an agent may use: the shared servers' and its own.
// The source follows later calls of Configure.
func (h *Hub) For(agent string) tools.Source { return source{h, agent} }

type source struct {
	hub   *Hub
	agent string
}

func (s source) Tools(ctx context.Context, needed ...string) (all []tools.Tool, lacking []error) {
	// The agent's own come first, and so win below.
	mine := slices.DeleteFunc(s.hub.roster().sorted(), func(c *connection) bool {
		return c.plan.Disabled || c.agent != "" && c.agent != s.agent
	})
	slices.Reverse(mine)
	var missing []string
	for _, c := range mine {
		if slices.Contains(missing, c.server) {
			continue // what is meant for the agent's own server must not go to the shared one
		}
		now := c.now.Load()
		if now.state == Connecting {
			patience := time.Until(c.created.Add(firstWait))
			if slices.ContainsFunc(needed, func(tool string) bool { return strings.HasPrefix(tool, mcpfile.ToolPrefix(c.server)) }) {
				patience = 2 * startTimeout // the handshake, and the list
			}
			now = c.after(ctx, now, patience)
		}
		if all = append(all, now.tools...); len(now.tools) == 0 {
			missing = append(missing, c.server)
			lacking = append(lacking, i18n.Error(i18n.MCPServerLacking, c.server, cmp.Or(now.cause, i18n.Error(i18n.MCPNoTools))))
		}
	}
	slices.SortStableFunc(all, byName)
	return slices.CompactFunc(all, func(a, b tools.Tool) bool { return byName(a, b) == 0 }), lacking
}

func byName(a, b tools.Tool) int { return cmp.Compare(a.Spec.Name, b.Spec.Name) }
