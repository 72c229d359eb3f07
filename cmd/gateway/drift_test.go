package main

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"goalpost/dispatch/folders"
	"goalpost/internal/config"
)

func TestNodesAreComparedInAllButWhatIsTheirOwn(t *testing.T) {
	const agent, ownServers = "agents/assistant/agent.toml", "agents/assistant/mcp.json"
	usual := map[string]string{
		"config.toml": `
			models.default = { base_url = "http://127.0.0.1:1/v1", api_key = "file:key", model = "worker", price = { input = 1, output = 2 } }
			dispatch = { judge = "external", judge_command = ["sh", "check.sh"] }
			checks.tests = { command = ["sh", "check.sh"], timeout_secs = 30 }`,
		agent: `
			rag_folders = ["../../library"]
			hears_room_log = true
			proactive.channel = "web"
			schedules = [{ name = "news", every = "2h", goal = "Look", auto_approve_plans = false }]`,
		"mcp.json": `{"mcpServers": {"notes": {"url": "http://127.0.0.1:2/mcp"}}}`,
		ownServers: `{"mcpServers": {"mail": {"command": "sh"}}}`,
		"key":      "the-first-key", "check.sh": "true", "library/a.md": "A",
	}
	digests := func(file, from, to string) folders.Digests {
		i := newInstall(t)
		for name, content := range usual {
			if name == file {
				content = strings.Replace(content, from, to, 1)
			}
			i.put(name, content)
		}
		settings, err := config.Load(i.home, "")
		i.must(err)
		return setup{settings: settings}.digests(settings)
	}
	first := digests("", "", "")
	for _, c := range []struct {
		file, from, to string
		counts         bool
	}{
		{"key", "first", "second", false},
		{"config.toml", ":1/", ":3/", false},
		{"mcp.json", ":2/", ":3/", false},
		{"config.toml", "input = 1", "input = 3", true},
		{"config.toml", "30", "40", true},
		{agent, "true", "false", true},
		{agent, "false", "true", true},
		{"mcp.json", "notes", "drafts", true},
		{ownServers, `"sh"`, `"sh", "disabled": true`, true},
	} {
		second := digests(c.file, c.from, c.to)
		maps.DeleteFunc(second, func(file, digest string) bool { return first[file] == digest })
		if differ := slices.Collect(maps.Keys(second)); !slices.Equal(differ, map[bool][]string{true: {c.file}}[c.counts]) {
			t.Errorf("with %s for %s in %s, these differ: %q", c.to, c.from, c.file, differ)
		}
	}
}
