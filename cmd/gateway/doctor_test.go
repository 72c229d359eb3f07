package main

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"goalpost/channels/channeltest"
	"goalpost/internal/llm/llmtest"
	"goalpost/internal/sandbox"
)

func (i *install) manifestScopes() (scopes []string) {
	manifest, err := os.ReadFile("../../deploy/slack-manifest.yaml")
	i.must(err)
	for _, match := range regexp.MustCompile(`(?m)^      - ([a-z:]+)$`).FindAllSubmatch(manifest, -1) {
		scopes = append(scopes, string(match[1]))
	}
	return scopes
}

func TestDoctorOnlyLooks(t *testing.T) {
	t.Parallel()
	i, fakes := connected(t, llmtest.Echo, "", "telegram", "discord", "slack", "line")
	fakes["slack"].Dialect.(*channeltest.Slack).SetScopes(i.manifestScopes()...)
	i.run(0, "doctor", map[bool]string{false: "the first start makes", true: "PostgreSQL answers"}[onPostgres], "worker answers", "privacy mode is on", "has every scope", "opens Socket Mode", "line: the webhook is http", "[webhooks]", "Nothing failed. Warnings: 1")
	reads := []string{
		"getMe", "getWebhookInfo", "GET /applications/@me", "GET /users/@me/guilds", "auth.test", "apps.connections.open",
		"info", "channel/webhook/endpoint", "message/quota", "message/quota/consumption",
	}
	for name, fake := range fakes {
		for _, call := range fake.Calls() {
			if !slices.Contains(reads, call.Method) {
				t.Errorf("%s was called with %s", name, call.Method)
			}
		}
	}
	if entries, _ := os.ReadDir(i.home); len(entries) != 1 {
		t.Errorf("the home now holds %v", entries)
	}
}

func TestDoctorSaysHowToMendEachPlatform(t *testing.T) {
	t.Parallel()
	i, fakes := connected(t, llmtest.Echo, "", "telegram", "discord", "slack", "line")
	fakes["telegram"].Dialect.(*channeltest.Telegram).SetWebhook("https://other.invalid/its-secret")
	fakes["discord"].Dialect.(*channeltest.Discord).Set(channeltest.DiscordSettings{NoContent: true, Permissions: "3072", InteractionsURL: "https://other.invalid"})
	fakes["slack"].Dialect.(*channeltest.Slack).SetScopes(slices.DeleteFunc(i.manifestScopes(), func(s string) bool { return strings.HasPrefix(s, "files") })...)
	fakes["line"].Dialect.(*channeltest.LINE).SetQuota(0)
	i.reconfigure(`" }`, `/moved" }`)
	i.lacks(i.run(1, "doctor", "webhook at other.invalid", "deleteWebhook", "turn on Message Content Intent", "Interactions Endpoint URL", "lack Attach Files, Read Message History",
		"permissions=309237746688", "scopes: files:read, files:write\n", "reinstall", "/moved/line.", "quota of 0", "failures: 5"), "its-secret")

	i.env = append(i.env, "TELEGRAM_BOT_TOKEN=1:revoked-token", "DISCORD_BOT_TOKEN=revoked-token", "SLACK_APP_TOKEN=xapp-revoked-token", "LINE_CHANNEL_ACCESS_TOKEN=line-revoked-token")
	i.lacks(i.run(1, "doctor", "anew from @BotFather", "anew from the Developer Portal", "App-Level Tokens", "anew from the Developers Console"), "revoked-token")
	i.env = append(i.env, "SLACK_BOT_TOKEN=")
	i.run(1, "doctor", "SLACK_BOT_TOKEN is not set", "gateway secret set")
}

func TestDoctorCallsEachModelInUseOnce(t *testing.T) {
	i, _ := fresh(t, keyed)
	i.env = append(i.env, "GOOD="+apiKey, "BAD=sk-a-wrong-key")
	i.configure(fmt.Sprintf(`
		admin.listen = "127.0.0.1:0"
		dispatch.judge_model = "judge"
		attachments.transcription_model = "ears"
		[models]
		default = { base_url = "%[1]s/v1", model = "a", api_key = "env:GOOD", fallback = "spare" }
		spare = { base_url = "%[1]s/v1", model = "b", api_key = "env:BAD" }
		judge = { base_url = "%[1]s/v1", model = "c", api_key = "env:UNSET" }
		unused = { base_url = "%[1]s/v1", model = "d" }
		ears = { base_url = "%[1]s/v1", model = "e" }`, i.serving(i.model)))
	i.lacks(i.run(1, "doctor", "ok    model default", "FAIL  model spare", "a key that is valid", "UNSET is not set", "ok    transcription model ears", "failures: 2"), "sk-a-wrong-key", "unused")
	if asked := i.model.Requests(llmtest.Agent); len(asked) != 2 {
		t.Errorf("%d requests, want 2", len(asked))
	}
	i.model.SetScript(hang)
	i.run(1, "doctor --timeout 500ms", "model default: no answer within 500ms", "model spare: no answer")
}

// tinyServer is an MCP server with no tools, that notes each start.
const tinyServer = `echo started >> "$1"
while read -r line; do
	case $line in *'"initialize"'*)
		id=${line#*\"id\":}
		echo '{"jsonrpc":"2.0","id":'"${id%%[,\}]*}"',"result":{"protocolVersion":"2025-06-18","capabilities":{},"serverInfo":{"name":"tiny","version":"1"}}}'
	;; *'"id"'*)
		id=${line#*\"id\":}
		echo '{"jsonrpc":"2.0","id":'"${id%%[,\}]*}"',"error":{"code":-32601,"message":"no such method"}}'
	esac
done`

func TestDoctorBesideARunningGateway(t *testing.T) {
	t.Parallel()
	i := configured(t, llmtest.Echo, "owners = [1]")
	i.env = append(i.env, "PATH="+os.Getenv("PATH"))
	i.put("tiny.sh", tinyServer)
	i.put("mcp.json", fmt.Sprintf(`{"mcpServers": {"tiny": {"command": "sh", "args": ["tiny.sh", %q]}, "gone": {"command": "no-such-program"}}}`, i.home+"/starts"))
	i.put("agents/coder/agent.toml", "runtime = 'acp'\nacp.command = ['sh']")
	i.put("agents/assistant/agent.toml", "capabilities.tools = ['run']")
	confined := "a command runs in it"
	if sandbox.Available() != nil {
		confined = "there is no sandbox here"
	}
	i.run(1, "doctor", "ok    MCP tiny: connected", "FAIL  MCP gone", "no-such-program", "mcp.json in "+i.home, "ok    coding agent coder", confined)

	i.telegram.SetFault(func(c channeltest.Call) *channeltest.Refusal {
		if c.Method == "getUpdates" {
			return &channeltest.Refusal{Code: http.StatusConflict, Description: "Conflict: terminated by other getUpdates request"}
		}
		return nil
	})
	p := i.start()
	for _, logged := range []string{"an MCP server is connected", "an MCP server is not connected", "other getUpdates"} {
		p.await(&p.log, logged)
	}
	i.reconfigure("127.0.0.1:0", strings.Split(p.loginURL, "/")[2])
	i.run(1, "doctor", map[bool]string{false: "a running gateway has", true: "running nodes: 1"}[onPostgres], "as it is while the gateway runs", "ok    MCP tiny: in the running gateway it is connected", "FAIL  MCP gone", "FAIL  channel telegram", "other getUpdates")
	if starts := strings.Count(i.homeFile("starts"), "started"); starts != 2 {
		t.Errorf("the server was started %d times, want once by the first doctor and once by the gateway", starts)
	}
}

func TestDoctorOnABrokenHome(t *testing.T) {
	once(t)
	t.Parallel()
	i := configured(t, llmtest.Echo, "alow = [1]")
	i.put("store.db", string(bytes.Repeat([]byte("junk"), 8192)))
	i.run(1, "doctor", "FAIL  config", `"channels.telegram.allow"`, "FAIL  store", "restore it from a backup")

	taken := httptest.NewServer(http.NotFoundHandler())
	defer taken.Close()
	i.reconfigure("alow", "allow")
	i.reconfigure("127.0.0.1:0", taken.Listener.Addr().String())
	i.run(1, "doctor", "FAIL  listen", "Set another [admin] listen")
}

func TestAStoreThatWasCutShortIsRefused(t *testing.T) {
	once(t)
	i, archive := used(t)
	for _, size := range []int64{9000, 0} {
		i.must(os.Truncate(i.home+"/store.db", size))
		for _, command := range []string{"doctor", "status", "backup --force " + archive, "run"} {
			i.lacks(i.run(1, command, "store.db is damaged: restore it from a backup"), "goroutine")
		}
	}
}

func TestADamagedPageIsFoundWithAndWithoutAGateway(t *testing.T) {
	once(t)
	i, _ := used(t)
	db, folder := []byte(i.homeFile("store.db")), t.TempDir()
	for page := range slices.Chunk(db, os.Getpagesize()) {
		if leaf := page[8] == 2; leaf && bytes.Contains(page, []byte("hello 7")) {
			clear(page)
		}
	}
	i.put("store.db", string(db))
	check := func() {
		for _, command := range []string{"doctor", "export", "backup " + folder} {
			i.lacks(i.run(1, command, "store.db is damaged"), "goroutine")
		}
	}
	check()
	i.start()
	check()
	if left, _ := os.ReadDir(folder); len(left) > 0 {
		t.Errorf("the backups left %v", left)
	}
}

func TestAGatewayWithoutItsKeySaysSoEverywhere(t *testing.T) {
	t.Parallel()
	i := configured(t, llmtest.Echo, "")
	service := *i
	service.env = append(slices.Clone(i.env), "MODEL_KEY=")
	p := service.start()
	p.await(&p.log, "MODEL_KEY")
	p.await(&p.log, "has no owner yet")
	i.lacks(p.log.String(), "token=")
	i.run(1, "status", "Models: down", "MODEL_KEY")
	i.run(1, "doctor", "ok    model default", "FAIL  model: in the running gateway", "MODEL_KEY")
}

func TestDoctorFindsWhatIsWrongWithTheHome(t *testing.T) {
	t.Parallel()
	i := configured(t, llmtest.Echo, "owners = [1]")
	i.put("agents/assistant/workspace", "a file")
	i.run(1, "doctor", "FAIL  home: the work folder of assistant", "not a directory")
	work := i.home + "/agents/assistant/workspace"
	i.must(os.Remove(work))
	i.must(os.Symlink(i.home+"/unmounted", work))
	i.run(1, "doctor", "FAIL  home: the work folder of assistant", "no such file")
	i.must(os.Remove(work))

	i.put("RESTORE-UNFINISHED", "")
	i.lacks(i.run(1, "doctor", "has not finished"), "damaged")

	long := strings.Repeat("x", 100)
	i.put(long+"/config.toml", i.homeFile("config.toml"))
	i.env = append(i.env, "GATEWAY_HOME="+i.home+"/"+long)
	i.run(1, "doctor", "FAIL  home: a socket's path", "failures: 1")
}

func TestDoctorFindsAScheduleThatStopsTheStart(t *testing.T) {
	t.Parallel()
	i := configured(t, llmtest.Echo, "owners = [1]")
	i.hire("assistant", checkedNightly)
	i.run(1, "run", "the schedule assistant/nightly")
	i.run(1, "doctor", "the schedule assistant/nightly", "does not start with it")
}

func TestDoctorWarnsOfAChannelUntilItHasAnOwner(t *testing.T) {
	t.Parallel()
	i := configured(t, llmtest.Echo, "")
	const warning = "warn  owner: the channel telegram has none"
	i.run(0, "doctor", warning)
	p := i.start()
	i.owner.Say("hello")
	i.owner.Await("gateway pair")
	i.run(0, "doctor", warning)
	i.run(0, "pair "+regexp.MustCompile(`(\w+)  telegram:1`).FindStringSubmatch(i.run(0, "pair"))[1])
	p.terminate()
	i.lacks(i.run(0, "doctor"), warning)
}

func TestDoctorOnAModelServerThatIsDown(t *testing.T) {
	t.Parallel()
	i, gone := bare(t), httptest.NewServer(http.NotFoundHandler())
	gone.Close()
	i.configure(fmt.Sprintf("admin.listen = '127.0.0.1:0'\nmodels.default = { base_url = %q, model = 'a' }", gone.URL))
	i.run(1, "doctor", "Check that the server is up")
}

func TestATokenThatNothingUsesIsPointedOut(t *testing.T) {
	t.Parallel()
	i := configured(t, llmtest.Echo, owned)
	i.env = append(i.env, "DISCORD_BOT_TOKEN="+channeltest.DiscordToken)
	i.lacks(i.run(0, "doctor", "warn  config: DISCORD_BOT_TOKEN is set"), "TELEGRAM_BOT_TOKEN is set")
	p := i.start()
	p.await(&p.output, "DISCORD_BOT_TOKEN is set")
}
