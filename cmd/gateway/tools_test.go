package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"goalpost/internal/child"
	"goalpost/internal/llm/llmtest"
	"goalpost/internal/sandbox"
	"goalpost/internal/testkit"
)

// put writes a file in the home.
func (i *install) put(name, content string) {
	path := filepath.Join(i.home, name)
	i.must(os.MkdirAll(filepath.Dir(path), 0o700))
	i.must(os.WriteFile(path, []byte(content), 0o600))
}

func (i *install) equip(agent string) {
	i.put("agents/assistant/agent.toml", agent)
	i.env = append(i.env, "PATH="+os.Getenv("PATH"))
}

func quoted(words ...string) string {
	list, _ := json.Marshal(words)
	return string(list)
}

func shell(script string) llmtest.Script {
	return llmtest.Use("run", `{"program":"sh","args":`+quoted("-c", script)+`}`)
}

func sandboxed(t *testing.T) {
	if err := sandbox.Available(); err != nil {
		t.Skip(err)
	}
}

func offered(req llmtest.Request) (names []string) {
	for _, tool := range req.Tools {
		names = append(names, tool.Function.Name)
	}
	return names
}

func TestOnlyEnabledToolsAreOffered(t *testing.T) {
	for agent, want := range map[string]string{
		"":                        "[file grep fd diff sd yq send_file propose remember]",
		"capabilities.tools = []": "[]",
		"rag_folders = [\"notes\"]\ncapabilities.tools = [\"Grep\", \"run\"]": "[grep rag run]",
	} {
		i := configured(t, llmtest.Echo, owned)
		i.equip(agent)
		i.put("agents/assistant/notes/a.md", "# A")
		i.start()
		i.owner.Say("hello")
		if first := i.model.Await(llmtest.Agent, 1); fmt.Sprint(offered(first)) != want || len(first.Body) >= 8000 {
			t.Errorf("%q: offered %v in %d bytes, want %s", agent, offered(first), len(first.Body), want)
		}
	}
}

func TestACommandWaitsForAnOwnerThroughAKillAndRunsInTheSandbox(t *testing.T) {
	sandboxed(t)
	script := shell("cat ../../../config.toml > report.md; sh ../skills/sum/sum.sh >> report.md")
	i := configured(t, llmtest.Roles{Agent: llmtest.InTurn(script, llmtest.Say("Done.")), Panel: llmtest.Accept}.Script(), owned)
	i.equip(`capabilities.tools = ["run"]`)
	i.put("agents/assistant/skills/sum/sum.sh", "echo $MODEL_KEY 42")
	p := i.start()
	i.owner.Say("/goal work || outcome:files:report.md")
	card := i.owner.Await("asks to do this", "config.toml")
	i.owner.Say("/help")
	i.owner.Await("Write to me") // sent after the card, which is therefore recorded
	p.kill()
	i.start()
	i.owner.Press(card, "Always allow")
	i.owner.Await("accepted round 1")
	if got := i.file("report.md"); got != "42\n" {
		t.Errorf("the command wrote %q", got)
	}
	id := regexp.MustCompile(`[0-9a-f]{8}`).FindString(i.run(0, "allowed", "telegram:1", "report.md"))
	i.run(0, "allowed --revoke "+id)
	i.run(1, "allowed --revoke "+id, "nothing is allowed under")
}

func TestAKillBetweenAnIntentAndItsResultRepeatsNothing(t *testing.T) {
	sandboxed(t)
	i := configured(t, llmtest.InTurn(shell("echo paid >> ledger; exec 3> running; sleep 1000"), llmtest.Echo), owned)
	i.equip("capabilities.tools = [\"run\"]\nrun.allow = [\"sh *\"]")
	p := i.start()
	running := filepath.Join(i.home, "agents", "assistant", "workspace", "running")
	i.must(syscall.Mkfifo(running, 0o600))
	i.owner.Say("pay")
	pipe, err := os.Open(running) // returns once the command has opened it
	i.must(err)
	defer pipe.Close()
	p.kill()
	if n, _ := pipe.Read(make([]byte, 1)); n != 0 { // and this once it has ended
		t.Error("the pipe was written to")
	}
	i.start()
	i.owner.Await("Outcome unknown")
	if got := i.file("ledger"); got != "paid\n" {
		t.Errorf("the ledger holds %q", got)
	}
}

func TestAnMCPServersToolsAreGuardedAndItsFilesCount(t *testing.T) {
	server := filepath.Join(testkit.Peers(t), "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js")
	write := llmtest.Use("fs__write_file", `{"path":"report.md","content":"42"}`)
	i := configured(t, llmtest.Roles{Agent: llmtest.InTurn(write, llmtest.Say("Done.")), Panel: llmtest.Accept}.Script(), owned)
	i.equip("[capabilities]\ntools = []\nmcp_tools = [\"fs__write*\"]\napproval_required_tools = [\"fs__write_file\"]")
	servers := func(more string) string {
		return `{"mcpServers":{"fs":{"command":"node","args":` + quoted(server, ".") + `}` + more + `}}`
	}
	i.put("agents/assistant/mcp.json", servers(""))
	p := i.start()
	p.await(&p.log, "an MCP server is connected")
	i.owner.Say("/goal work || outcome:files:report.md")
	i.owner.Press(i.owner.Await(`fs__write_file content="42" path="report.md"`), "Allow once")
	i.owner.Await("accepted round 1")
	if got := fmt.Sprint(offered(i.model.Await(llmtest.Agent, 1))); !strings.HasSuffix(got, "tasks_update fs__write_file]") {
		t.Errorf("offered %s", got)
	}
	i.put("agents/assistant/mcp.json", servers(`,"gone":{"command":"false"}`))
	p.await(&p.log, "settings reloaded")
	i.owner.Say("hello")
	i.owner.Await("some tools are missing", "gone")
	i.run(0, "status", "MCP assistant/fs: connected", "fs__read_text_file", "MCP assistant/gone")
	p.terminate()

	i.equip(`capabilities.scoped_tools = ["fs__write_fiel"]`)
	p = i.start()
	p.await(&p.log, "an MCP server is connected")
	i.owner.Say("hello")
	i.owner.Await("matches no tool of the server fs")
	if got := fmt.Sprint(offered(i.model.Await(llmtest.Agent, 4))); strings.Contains(got, "fs__") {
		t.Errorf("offered %s", got)
	}
}

func TestAServerThatIsAddedWhileRunningIsGuardedAndItsKeyMasked(t *testing.T) {
	const key = "key-of-the-new-server"
	server := filepath.Join(testkit.Peers(t), "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js")
	read, write := llmtest.Use("file", `{"op":"read","path":"env"}`), llmtest.Use("fs__write_file", `{"path":"a","content":"b"}`)
	i := configured(t, llmtest.InTurn(read, write, llmtest.Echo), owned)
	i.equip("")
	i.put("agents/assistant/workspace/env", "KEY="+key)
	p := i.start()
	i.put("agents/assistant/agent.toml", `capabilities.approval_required_tools = ["fs__*"]`)
	i.put("agents/assistant/mcp.json", `{"mcpServers":{"fs":{"command":"node","args":`+quoted(server, ".")+`,"env":{"API_KEY":"`+key+`"}}}}`)
	p.await(&p.log, "an MCP server is connected")
	i.owner.Say("hello")
	i.owner.Await("asks to do this", "fs__write_file")
	if result := i.model.Await(llmtest.Agent, 2).Last().Content; !strings.Contains(result, "KEY=[secret]") {
		t.Errorf("the model read %q", result)
	}
}

func TestAProgramAsksAndSetsAGoalOverMCP(t *testing.T) {
	const token = "a-token-for-the-tests"
	peers := testkit.Peers(t)
	i := configured(t, llmtest.Roles{Agent: llmtest.Echo, Evaluator: llmtest.Evaluate("blocked", "Ask.")}.Script(), owned+"[mcp_server]\nlisten = \"127.0.0.1:0\"")
	i.env = append(i.env, "GATEWAY_MCP_TOKEN="+token)
	p := i.start()
	p.await(&p.output, "/mcp")
	url := regexp.MustCompile(`http://\S+/mcp`).FindString(p.output.String())
	call := func(tool, arguments, want string) string {
		t.Helper()
		result, err := child.Command{Args: []string{"node", "mcp-call.mjs", url, tool, arguments}, Dir: peers, Env: []string{"TOKEN=" + token}, Timeout: testkit.Patience}.Run(t.Context(), nil)
		if err != nil || !strings.Contains(result.Stdout, want) {
			t.Fatalf("%s: want %q, got %v:\n%s%s", tool, want, err, result.Stdout, result.Stderr)
		}
		return result.Stdout
	}
	call("ask_agent", `{"message":"/goal one","conversation":"c"}`, "ok: echo: /goal one")
	call("ask_agent", `{"message":"two","conversation":"c"}`, "ok: echo: two")
	if second := i.model.Await(llmtest.Agent, 2); len(second.Messages) != 4 || !strings.Contains(second.Last().Content, `external program that calls itself "caller"`) {
		t.Errorf("the model was asked:\n%s", second.Body)
	}
	call("ask_agent", `{"message":"x","agent":"nobody"}`, "error: There is no agent nobody")
	call("create_goal", `{"goal":"x","criteria":["outcome:files:../a"]}`, "leads out of the work folder")
	id := regexp.MustCompile(`g\d\w{4}`).FindString(call("create_goal", `{"goal":"status","criteria":["done"]}`, "ok: "))
	card := i.owner.Await(id, "needs you", "For caller (mcp:client)")
	call("goal_status", `{"id":"`+id+`"}`, `"state":"needs_human"`)
	i.owner.Press(card, "Mark done")
	call("goal_status", `{"id":"`+id+`"}`, `"state":"done"`)

	i.owner.Say("/goal private || done")
	call("goal_status", `{"id":"`+regexp.MustCompile(`g\d\w{4}`).FindString(i.owner.Await("private").Text)+`"}`, "error: no goal")
	running := i.run(0, "export", `"answer":"echo: two"`, `{"goal":{"id":"`+id, `{"event":`, `{"spend":`)
	p.terminate()
	if stopped := i.run(0, "export"); !strings.HasPrefix(stopped, strings.Split(running, "\n")[0]) {
		t.Errorf("with the gateway stopped:\n%s", stopped)
	}
}

func TestACodingAgentIsTheWorker(t *testing.T) {
	i := configured(t, llmtest.Roles{Panel: llmtest.Accept}.Script(), owned)
	agent := testkit.CodingAgent(t, "when forever say Starting now.", "when forever hang", "ask npm publish", "ask-write report.md 42", "say Wrote report.md.")
	i.equip("runtime = \"acp\"\nacp.command = " + quoted(agent...))
	p := i.start()
	i.owner.Say("/goal work || outcome:files:report.md")
	i.owner.Press(i.owner.Await("asks to do this", "npm publish"), "Deny")
	i.owner.Press(i.owner.Await("asks to do this", "report.md"), "Allow once")
	i.owner.Await("accepted round 1", "Wrote report.md.")
	if evidence := i.model.Await(llmtest.Panel, 1).Last().Content; !regexp.MustCompile(`(?s)"status":"failed"[^\n]*npm publish.*"status":"ok"[^\n]*report.md.*made_or_changed`).MatchString(evidence) {
		t.Errorf("the judge was given:\n%s", evidence)
	}

	i.owner.Say("work forever")
	i.owner.AwaitPreview("Starting")
	i.owner.Say("/stop")
	i.owner.Await("This answer was stopped")
	i.owner.Say("/new go on forever")
	i.owner.AwaitPreview("Starting")
	p.kill()
	i.start()
	i.owner.Await("is not repeated unasked")
}
