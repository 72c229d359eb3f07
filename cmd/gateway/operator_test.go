package main

import (
	"regexp"
	"strings"
	"testing"

	"goalpost/internal/llm/llmtest"
)

func TestCommandsNeedNeitherARunningGatewayNorItsSecrets(t *testing.T) {
	t.Parallel()
	i := configured(t, llmtest.Echo, owned+"[mcp_server]\nlisten = \"127.0.0.1:0\"")
	i.env = append(i.env, "GATEWAY_MCP_TOKEN=a-token-for-the-tests")
	i.put("agents/assistant/agent.toml", `group = "desk"`)
	p, stranger := i.start(), i.telegram.User(2)
	stranger.Say("hello")
	code := regexp.MustCompile(`gateway pair (\w+)`).FindStringSubmatch(stranger.Await("pairing code").Text)[1]
	if status := i.run(0, "status", "own MCP server: listening"); strings.Contains(status, "mcp: ") {
		t.Errorf("the gateway's own server shows as a channel:\n%s", status)
	}
	p.kill() // which leaves its socket, and its health in the store

	shell := i.withoutSecrets()
	if status := shell.run(1, "status", "not running", "could not be delivered: none"); strings.Contains(status, "connect") {
		t.Errorf("the status is stale:\n%s", status)
	}
	shell.run(0, "pair", code+"  telegram:2")
	shell.run(1, "pair WRONG", "no open request")
	shell.run(0, "pair "+code, "is now a member") // since the config names an owner
	shell.run(0, "agent stop desk", "stopped: assistant")
	shell.run(0, "agent", "Group desk", "assistant (stopped)")
	shell.run(0, "agent start assistant")
	if audit := shell.run(0, "audit", "agent_switched"); strings.Contains(audit, "Counters") {
		t.Errorf("a gateway that is not running has no counters:\n%s", audit)
	}
	shell.run(0, "allowed", "none")
	shell.run(0, "export", "agent_switched")

	i.start()
	stranger.Await("/help")
	stranger.Say("again")
	stranger.Await("echo: again")
}

func TestAnAgentThatIsNewCanBeStoppedBeforeItsFirstStart(t *testing.T) {
	t.Parallel()
	i := configured(t, llmtest.Echo, owned)
	i.start().terminate()
	i.run(0, "agent new writer")
	i.run(0, "agent stop writer", "stopped: writer")
	i.start()
	i.run(0, "agent", "writer (stopped)")
}

func TestTheLoginLinkCanBeKeptOutOfTheOutput(t *testing.T) {
	t.Parallel()
	i := configured(t, llmtest.Echo, "")
	i.env = append(i.env, "GATEWAY_NO_LOGIN_LINK=1")
	p := i.launch()
	p.await(&p.output, "run `gateway login`")
	i.run(0, "login", "/login?token=")
	p.terminate()
	i.lacks(p.output.String()+p.log.String(), "token=")
}
