// Package mcp gives agents the tools of MCP servers, over stdio and streamable HTTP.
// A [Hub] owns one connection for each server, a connection runs one session after
// another, and a session talks over a pipe or to an endpoint.
package mcp

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"goalpost/internal/i18n"
	"goalpost/internal/secret"
	"goalpost/internal/tools/mcp/mcpfile"
)

// Config is all the servers, and who may use them.
type Config struct {
	Language i18n.Language
	// Secrets are kept from children, and masked in what servers say.
	Secrets secret.Set
	Shared  []mcpfile.Server
	// Agents holds every agent by its id, also those with no server of their own.
	Agents map[string]Agent
}

// Agent is one agent's part of a [Config].
type Agent struct {
	// WorkFolder is an absolute path.
	WorkFolder string
	Servers    []mcpfile.Server
}

// Hub owns every connection. Its zero value is ready, and has no servers.
type Hub struct {
	current atomic.Pointer[roster]
	// network, if set, stands in for the real one.
	network http.RoundTripper

	mu      sync.Mutex
	serving context.Context // nil until Serve
	running sync.WaitGroup
}

// roster is a Config and its connections. It is replaced, never changed.
type roster struct {
	Config
	connections map[key]*connection
}

// key names a server. agent is empty for a shared one.
type key struct{ agent, server string }

func (h *Hub) roster() *roster { return cmp.Or(h.current.Load(), &roster{}) }

// sorted returns the shared connections, then each agent's.
func (r *roster) sorted() []*connection {
	return slices.SortedFunc(maps.Values(r.connections), func(a, b *connection) int {
		return cmp.Or(cmp.Compare(a.agent, b.agent), cmp.Compare(a.server, b.server))
	})
}

// Configure sets the servers, before Serve or during it, and does not wait for any.
// Connections whose settings are unchanged are kept.
func (h *Hub) Configure(config Config) {
	h.mu.Lock()
	defer h.mu.Unlock()
	old, next := h.roster(), &roster{config, map[key]*connection{}}
	add := func(agent string, servers []mcpfile.Server) {
		for _, server := range servers {
			k, plan := key{agent, server.Name}, planFor(server, agent, config.Agents)
			c := old.connections[k]
			if c == nil || !reflect.DeepEqual(c.plan, plan) {
				c = newConnection(h, k, plan)
			}
			next.connections[k] = c
		}
	}
	add("", config.Shared)
	for id, agent := range config.Agents {
		add(id, agent.Servers)
	}
	h.current.Store(next)
	if h.serving != nil {
		h.switchOver(old.connections, next.connections)
	}
}

// Serve keeps the servers connected until ctx ends. It returns when every child has ended.
func (h *Hub) Serve(ctx context.Context) {
	h.mu.Lock()
	h.serving = ctx
	h.switchOver(nil, h.roster().connections)
	h.mu.Unlock()

	<-ctx.Done()
	h.mu.Lock()
	defer h.mu.Unlock()
	h.running.Wait()
}

func (h *Hub) switchOver(old, next map[key]*connection) {
	if h.serving.Err() != nil {
		return
	}
	for k, c := range old {
		if next[k] != c {
			c.stop()
		}
	}
	for k, c := range next {
		previous := old[k]
		if previous == c {
			c.retry.raise() // whoever saved the settings may have mended it
			continue
		}
		ctx, stop := context.WithCancel(h.serving)
		c.stop = stop
		h.running.Go(func() {
			defer close(c.ended)
			if previous != nil {
				<-previous.ended // it may hold a lock or a port
			}
			c.run(ctx)
		})
	}
}
