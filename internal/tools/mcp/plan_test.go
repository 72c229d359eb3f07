//go:build unix

package mcp

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestNoCodeIsTakenFromAWorkFolder(t *testing.T) {
	folder := t.TempDir()
	work := filepath.Join(folder, "work")
	for _, err := range []error{os.Mkdir(work, 0o700), os.Symlink(work, filepath.Join(folder, "link")), os.WriteFile(filepath.Join(folder, "here.py"), nil, 0o600)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	agents := map[string]Agent{"ann": {WorkFolder: work}}
	for _, c := range []struct{ agent, cwd, command, want string }{
		{"ann", "", "server . notes.db", "in @/work: server . notes.db"},
		{"ann", "", "./server", "in @/work: @/server"},
		{"ann", "", "node dist/index .", "in @/work: node @/dist/index ."},
		{"ann", "", "other --fast server.js https://a.test/b.js", "in @/work: other --fast @/server.js https://a.test/b.js"},
		{"ann", "", "npx -y @scope/chart.js . ./docs ${workspaceFolder}", "in @/mcp-launch: npx -y @scope/chart.js @/work @/work/docs @/work"},
		{"ann", "", "npx --prefix . tool", "in @/mcp-launch: npx --prefix . tool"},
		{"ann", "", "npx tsx ./server", "in @/mcp-launch: npx tsx ./server"},
		{"ann", "", "npx", "in @/mcp-launch: npx"},
		{"ann", "", "uv --directory . run here.py", "in @/mcp-launch: uv --directory . run @/here.py"},
		{"ann", "", "python3.12 -m server", "in @/mcp-launch: python3.12 -m server"},
		{"ann", "/opt/s", "node s.js", "in /opt/s: node /opt/s/s.js"},
		{"ann", "sub", "npx tool .", "in @/sub: npx tool ."},
		{"ann", "", "node " + work + "/s.js", "in @/work: node @/work/s.js"},
		{"", "", "server", "in @/mcp-data: server"},
		{"", "", "npx -y files .", "in @/mcp-launch: npx -y files @/mcp-data"},
		{"ann", "", "uvx git --dir ${workspaceFolder}", "in @/mcp-launch: uvx git --dir @/work"},

		{"ann", "", "work/server", "refused"},
		{"ann", "", "node link/s.js", "refused"},
		{"ann", "", "python ${workspaceFolder}/s.py", "refused"},
		{"ann", "", "uv run ${workspaceFolder}/s.py", "refused"},
		{"ann", "${workspaceFolder}", "sh start", "refused"},
		{"ann", "work", "npx tool", "refused"},
		{"", "", "node work/s.js", "refused"},
		{"", "${workspaceFolder}", "npx tool", "refused"},
		{"ann", "", "uv --directory ${workspaceFolder} run server", "refused"},
		{"ann", "", "npm --prefix=${workspaceFolder} start", "refused"},
	} {
		args := strings.Fields(c.command)
		p := planFor(entries{"s": {"command": args[0], "args": args[1:], "cwd": c.cwd}}.in(t, folder)[0], c.agent, agents)
		got := strings.ReplaceAll("in "+p.Dir+": "+strings.Join(p.Args, " "), folder, "@")
		if p.writable != "" {
			got = "refused"
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.command, got, c.want)
		}
	}
}
