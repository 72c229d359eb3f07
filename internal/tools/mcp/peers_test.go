//go:build unix

package mcp

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"goalpost/internal/child"
	"goalpost/internal/secret"
	"goalpost/internal/testkit"
)

const referenceServers = "node_modules/@modelcontextprotocol/"

// exercise calls server-everything, though none of its tools that use the network.
func exercise(t *testing.T, r *rig) {
	r.await("", "e", is(Connected))
	for _, c := range [][3]string{
		{"echo", `{"message":"こんにちは"}`, "Echo: こんにちは"},
		{"get-sum", `{"a":2,"b":3}`, "is 5"},
		{"get-sum", `{"a":"two"}`, "Error: the tool failed"},
		{"get-tiny-image", ``, "Left out, as only text is passed on: image image/png"},
		{"get-resource-links", `{"count":1}`, "Link: demo://"},
		{"get-resource-reference", `{"resourceType":"Text"}`, "plaintext resource"},
		{"get-resource-reference", `{"resourceType":"Blob"}`, "Left out"},
		{"trigger-long-running-operation", `{"duration":0.02,"steps":2}`, "completed"},
	} {
		has(t, r.call("", "e__"+c[0], c[1]), c[2])
	}
	same(t, strings.Count(r.call("", "e__get-structured-content", `{"location":"Chicago"}`), "temperature"), "1")
}

func TestServerEverythingOverStdioInheritsNoSecret(t *testing.T) {
	peers := testkit.Peers(t)
	t.Setenv("OPENAI_API_KEY", "sk-not-for-children")
	t.Setenv("FOR_IT", "only-for-this-server")
	t.Setenv("TZ", "a-secret-in-an-inherited-name")
	r := serve(t, nil, Config{Secrets: secret.NewSet(os.Getenv("TZ")), Shared: entries{"e": {
		"command": "node", "args": []string{referenceServers + "server-everything/dist/index.js"}, "cwd": peers, "env": entry{"GIVEN": "${FOR_IT}"},
	}}.in(t, t.TempDir())})
	exercise(t, r)
	var env map[string]string
	if err := json.Unmarshal([]byte(r.call("", "e__get-env", "")), &env); err != nil {
		t.Fatal(err)
	}
	same(t, []string{env["OPENAI_API_KEY"], env["FOR_IT"], env["TZ"], env["GIVEN"]}, "[   [secret]]")
	has(t, r.await("", "e", func(s *standing) bool { return s.leftOut != nil }).leftOut, "simulate-research-query", "task")
}

func TestServerEverythingOverHTTPIsRestarted(t *testing.T) {
	t.Parallel()
	peers := testkit.Peers(t)
	start := func(port string) (_ string, stop func()) {
		process, err := child.Command{Args: []string{"node", "everything-http.mjs", port}, Dir: peers}.Start()
		if err != nil {
			t.Fatal(err)
		}
		var draining sync.WaitGroup
		stop = func() { process.Stop(); draining.Wait() }
		t.Cleanup(stop)
		for lines := bufio.NewScanner(process.Stdout); lines.Scan(); {
			if port, ok := strings.CutPrefix(lines.Text(), "port "); ok {
				draining.Go(func() { _, _ = io.Copy(io.Discard, process.Stdout) })
				return port, stop
			}
		}
		t.Fatal(process.Stop().Stderr)
		return "", nil
	}
	port, stop := start("0")
	r := serve(t, nil, at(t, "e", "http://127.0.0.1:"+port+"/mcp"))
	exercise(t, r)
	before := r.tool("", "e__echo").Spec
	stop()
	has(t, r.await("", "e", is(Failed)).cause, "cannot be reached")
	start(port)
	has(t, r.call("", "e__echo", `{"message":"again"}`), "Echo: again")
	same(t, string(r.tool("", "e__echo").Spec.Parameters), string(before.Parameters))
}

func TestServerFilesystemInAnAgentsWorkFolder(t *testing.T) {
	t.Parallel()
	peers, work := testkit.Peers(t), filepath.Join(t.TempDir(), "workspace")
	r := serve(t, nil, Config{Agents: map[string]Agent{"ann": {
		WorkFolder: work, Servers: entries{"f": {"command": "node", "args": []string{referenceServers + "server-filesystem/dist/index.js", "."}}}.in(t, peers),
	}}})
	r.await("ann", "f", is(Connected))
	same(t, r.offered("bob"), "[]")
	r.call("ann", "f__write_file", `{"path":"a.txt","content":"one\ntwo"}`)
	written, _ := os.ReadFile(filepath.Join(work, "a.txt"))
	same(t, string(written), "one\ntwo")
	same(t, r.call("ann", "f__read_text_file", `{"path":"a.txt"}`), "one\ntwo")
	if media := r.call("ann", "f__read_media_file", `{"path":"a.txt"}`); !strings.HasPrefix(media, "[Left out") || strings.Contains(media, "b25l") {
		t.Errorf("base64 reaches the model: %s", media)
	}
	has(t, r.call("ann", "f__list_directory", `{"path":".."}`), "Error: the tool failed", "denied")
	for name, mutates := range map[string]string{"f__write_file": "true", "f__read_text_file": "false"} {
		action, _ := r.tool("ann", name).Prepare("{}")
		same(t, action.Mutates, mutates)
	}
}

func TestNpxDoesNotRunWhatAnAgentHasWritten(t *testing.T) {
	t.Parallel()
	folder, modules := t.TempDir(), filepath.Join(testkit.Peers(t), "node_modules")
	work := filepath.Join(folder, "workspace")
	planted := filepath.Join(work, "node_modules", ".bin")
	if err := errors.Join(
		os.Symlink(modules, filepath.Join(folder, "node_modules")), os.MkdirAll(planted, 0o700),
		os.Symlink("/bin/false", filepath.Join(planted, "mcp-server-filesystem")),
	); err != nil {
		t.Fatal(err)
	}
	r := serve(t, nil, Config{Agents: map[string]Agent{"ann": {WorkFolder: work, Servers: entries{"f": {
		"command": "npx", "args": []string{"-y", "mcp-server-filesystem", "."},
		"env": entry{"npm_config_offline": true, "npm_config_update_notifier": false, "npm_config_cache": t.TempDir()},
	}}.in(t, folder)}}})
	same(t, r.await("ann", "f", func(s *standing) bool { return s.state != Connecting }).cause, "<nil>")
	has(t, r.call("ann", "f__list_allowed_directories", ""), work)
}
