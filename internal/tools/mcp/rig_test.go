package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"goalpost/internal/testkit"
	"goalpost/internal/tools"
	"goalpost/internal/tools/mcp/mcpfile"
)

// entries is the content of mcpServers, and entry that of one server.
type (
	entries map[string]entry
	entry   map[string]any
)

func (e entries) in(t testing.TB, folder string) []mcpfile.Server {
	t.Helper()
	raw, _ := json.Marshal(map[string]entries{"mcpServers": e})
	servers, err := mcpfile.Parse(raw, folder, os.LookupEnv)
	if err != nil {
		t.Fatal(err)
	}
	return servers
}

// rig is a hub that is being served.
type rig struct {
	*Hub
	t    testing.TB
	stop func()
}

func serve(t testing.TB, network http.RoundTripper, config Config) *rig {
	ctx, cancel := context.WithCancel(t.Context())
	var serving sync.WaitGroup
	r := &rig{&Hub{network: network}, t, func() { cancel(); serving.Wait() }}
	r.Configure(config)
	serving.Go(func() { r.Serve(ctx) })
	t.Cleanup(r.stop)
	return r
}

// await waits until a server's standing is as wanted.
func (r *rig) await(agent, server string, wanted func(*standing) bool) *standing {
	r.t.Helper()
	c := r.roster().connections[key{agent, server}]
	ctx, cancel := context.WithTimeout(r.t.Context(), testkit.Patience)
	defer cancel()
	now := c.now.Load()
	for ; !wanted(now); now = c.after(ctx, now, testkit.Patience) {
		if ctx.Err() != nil {
			r.t.Fatalf("%s stays %s: %v", server, now.state, now.cause)
		}
	}
	return now
}

func is(state State) func(*standing) bool {
	return func(s *standing) bool { return s.state == state }
}

func (r *rig) offered(agent string) (names []string) {
	all, _ := r.For(agent).Tools(r.t.Context())
	for _, tool := range all {
		names = append(names, tool.Spec.Name)
	}
	return names
}

func (r *rig) tool(agent, name string) tools.Tool {
	r.t.Helper()
	all, lacking := r.For(agent).Tools(r.t.Context())
	i := slices.IndexFunc(all, func(tool tools.Tool) bool { return tool.Spec.Name == name })
	if i < 0 {
		r.t.Fatalf("no %s among %v: %v", name, r.offered(agent), lacking)
	}
	return all[i]
}

func run(ctx context.Context, tool tools.Tool, arguments string) (string, error) {
	action, err := tool.Prepare(arguments)
	if err != nil {
		return "", err
	}
	output, err := action.Run(ctx)
	return output.Text, err
}

// call returns what a model would read.
func (r *rig) call(agent, name, arguments string) string {
	r.t.Helper()
	said, err := run(r.t.Context(), r.tool(agent, name), arguments)
	if err != nil {
		return "Error: " + err.Error()
	}
	return said
}

func has(t testing.TB, got any, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(fmt.Sprint(got), want) {
			t.Errorf("no %q in %.600q", want, fmt.Sprint(got))
		}
	}
}

func same(t testing.TB, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("got %.600q, want %q", fmt.Sprint(got), want)
	}
}
