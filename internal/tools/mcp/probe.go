package mcp

import (
	"context"
	"sync"

	"goalpost/internal/tools/mcp/mcpfile"
)

// Probe connects to one server of config, which is shared if agent is empty, and returns
// how the first attempt went. Its child has ended by then.
func Probe(ctx context.Context, config Config, agent string, server mcpfile.Server) Status {
	// The other agents stay, as their work folders bear on where a server may run.
	alone := config
	alone.Shared, alone.Agents = nil, map[string]Agent{}
	for id, a := range config.Agents {
		alone.Agents[id] = Agent{WorkFolder: a.WorkFolder}
	}
	if only := []mcpfile.Server{server}; agent == "" {
		alone.Shared = only
	} else {
		alone.Agents[agent] = Agent{WorkFolder: config.Agents[agent].WorkFolder, Servers: only}
	}
	var hub Hub
	hub.Configure(alone)
	first := hub.roster().connections[key{agent, server.Name}].now.Load()

	ctx, stop := context.WithCancel(ctx)
	var serving sync.WaitGroup
	defer serving.Wait()
	defer stop()
	serving.Go(func() { hub.Serve(ctx) })
	if first.state == Connecting {
		select {
		case <-first.replaced:
		case <-ctx.Done():
		}
	}
	return hub.Status()[0]
}
