package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/zalando/go-keyring"
	"golang.org/x/text/encoding/unicode"
)

const (
	key   = "sk-key-for-tests"
	token = "1:token-for-tests"

	envTelegram                  = "TELEGRAM_BOT_TOKEN"
	envKey, envBaseURL, envModel = "OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENAI_MODEL"
	openAI, openAIModel          = "https://api.openai.com/v1", "gpt-5.4-mini"
)

var tokens = map[string]string{
	envTelegram: token, "DISCORD_BOT_TOKEN": "discord", "SLACK_BOT_TOKEN": "xoxb-1", "SLACK_APP_TOKEN": "xapp-1", "SLACK_SIGNING_SECRET": "signing",
	"LINE_CHANNEL_ACCESS_TOKEN": "line", "LINE_CHANNEL_SECRET": "secret",
}

func setEnv(t *testing.T, values map[string]string) {
	for _, name := range slices.AppendSeq([]string{envKey, envBaseURL, envModel, "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "ANTHROPIC_MODEL", "GEMINI_API_KEY", "GEMINI_BASE_URL"}, maps.Keys(tokens)) {
		t.Setenv(name, values[name])
	}
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o700)); err != nil { //nolint:gosec // some are programs
		t.Fatal(err)
	}
}

// load reads a config in a home that also has the files, given as path and content.
func load(t *testing.T, content string, files ...string) (Config, error) {
	home := t.TempDir()
	for file := range slices.Chunk(files, 2) {
		write(t, filepath.Join(home, file[0]), file[1])
	}
	write(t, filepath.Join(home, "config.toml"), content)
	write(t, filepath.Join(home, "key.txt"), "\ufeff"+key+"\r\n")
	c, err := Load(home, "")
	c.Folder, c.Private = "", nil
	for id, agent := range c.Agents {
		agent.Folder, _ = filepath.Rel(home, agent.Folder)
		c.Agents[id] = agent
	}
	return c, err
}

// example returns config.toml.example with the lines that it leaves off turned on.
func example(t *testing.T) string {
	content, err := os.ReadFile("../../config.toml.example")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := load(t, string(content)); err != nil {
		t.Errorf("as it is shipped: %v", err)
	}
	return regexp.MustCompile(`(?m)^#(\S)`).ReplaceAllString(string(content), "$1")
}

func TestTheExampleShowsTheDefaultsHoweverItIsSaved(t *testing.T) {
	setEnv(t, tokens)
	t.Setenv(envKey, key)
	t.Setenv("GATEWAY_METRICS_TOKEN", key)
	want := Defaults()
	want.Admin.PublicURL, want.Admin.MetricsToken = "https://goalpost.example.com", key
	want.Models = map[string]Model{DefaultModel: {Protocol: "openai", BaseURL: "https://api.openai.com/v1", Model: openAIModel, APIKey: key}}
	want.Channels = map[string]Channel{
		"telegram": {Platform: Telegram, Token: token, BaseURL: "https://api.telegram.org", Owners: []ID{}, Allow: []ID{}, AllowGroups: []ID{}, Pace: new(true)},
		"discord":  {Platform: Discord, Token: "discord", BaseURL: "https://discord.com/api/v10", Owners: []ID{}, Pace: new(true)},
		"slack":    {Platform: Slack, Token: "xoxb-1", AppToken: "xapp-1", BaseURL: "https://slack.com/api", Owners: []ID{}, Pace: new(true)},
		"line":     {Platform: LINE, Token: "line", ChannelSecret: "secret", BaseURL: "https://api.line.me", Owners: []ID{}, Pace: new(true)},
	}
	want.Bindings = []Binding{{DefaultAgent, "telegram", "-1001234567890", "55"}, {Agent: DefaultAgent}}
	want.Agents = map[string]Agent{DefaultAgent: NewAgent("", DefaultAgent)}
	want.Checks, want.fromFile = map[string]Check{"tests": {Command{"go", "test", "./..."}, checkTimeoutSec}}, true
	want.Dispatch.TeamBudget.DegradeOrder, want.Team = savings, Team{new(true), "auto", map[string]Member{"executor": {Model: DefaultModel}}}
	clean := example(t)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, content := range map[string]string{
		"as it is":     clean,
		"CRLF and BOM": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":       utf16,
		"letter case":  strings.NewReplacer(`= "en"`, `= " EN "`, "[goal_loop]", "[Goal_Loop]", `= "pause"`, `= "Pause"`, `= "env:`, `= "ENV: `, "[models.default", "[Models.Default", "channels.line", "channels.LINE", `= "telegram"`, `= "Telegram"`).Replace(clean),
	} {
		if got, err := load(t, content); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v\nwant %+v", name, got, err, want)
		}
	}
}

func TestTheExampleHasEveryKey(t *testing.T) {
	setEnv(t, nil)
	content := example(t)
	for _, key := range keysOf(reflect.TypeFor[Config](), "", usualNames) {
		if name := key[strings.LastIndex(key, ".")+1:]; !regexp.MustCompile(`\n` + name + ` = |\n\[+` + key + `|set ` + name).MatchString(content) {
			t.Errorf("%s is missing", key)
		}
	}
}

func TestWithNoFileTheEnvironmentIsEnough(t *testing.T) {
	const local = "http://127.0.0.1:11434/v1"
	for name, c := range map[string]struct {
		env  map[string]string
		want Model
	}{
		"nothing":        {nil, Model{BaseURL: openAI, Model: openAIModel, needs: envKey}},
		"a key":          {map[string]string{envKey: key + "\r", envTelegram: token}, Model{BaseURL: openAI, Model: openAIModel, APIKey: key}},
		"another vendor": {map[string]string{"ANTHROPIC_API_KEY": key, "ANTHROPIC_MODEL": "m"}, Model{Protocol: "anthropic", BaseURL: "https://api.anthropic.com", Model: "m", APIKey: key}},
		"a local model":  {map[string]string{envBaseURL: local, envModel: "m"}, Model{BaseURL: local, Model: "m"}},
		"the whole URL":  {map[string]string{envBaseURL: local + "/chat/completions/", envModel: "m"}, Model{BaseURL: local, Model: "m"}},
		"but which":      {map[string]string{envBaseURL: local}, Model{BaseURL: local, Model: openAIModel, needs: envModel}},
	} {
		setEnv(t, c.env)
		c.want.Protocol = cmp.Or(c.want.Protocol, "openai")
		got, err := Load(t.TempDir(), "")
		if err != nil || !reflect.DeepEqual(got.Models[DefaultModel], c.want) || (len(got.Channels) > 0) != (c.env[envTelegram] != "") {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
	setEnv(t, map[string]string{envBaseURL: "127.0.0.1:11434"})
	if _, err := Load(t.TempDir(), ""); err == nil || !strings.Contains(err.Error(), envBaseURL) {
		t.Errorf("got %v, want the variable named", err)
	}
	if _, err := Load(t.TempDir(), "missing.toml"); err == nil {
		t.Error("a named file that is missing was passed over")
	}
}

func TestAFile(t *testing.T) {
	setEnv(t, map[string]string{envKey: "sk-ambient", envTelegram: token})
	keyring.MockInit()
	if err := keyring.Set(keyringService, "judge", key); err != nil {
		t.Fatal(err)
	}
	c, err := load(t, `
		dispatch.judge_model = "GPT-5.4"
		models.default = { model = "m", base_url = "http://127.0.0.1:1/v1" }
		models."gpt-5.4" = { model = "m", api_key = "keyring:judge" }
		models.filed = { model = "m", api_key = "file:key.txt" }
		models.unset = { model = "m", api_key = "env:NO_SUCH_VARIABLE" }`)
	if err != nil {
		t.Fatal(err)
	}
	if m := c.Models; m[DefaultModel].APIKey != "" || m[c.Dispatch.JudgeModel].APIKey != key || m["filed"].APIKey != key || m["unset"].Needs() != "NO_SUCH_VARIABLE" {
		t.Errorf("models: %+v", m)
	}
	if len(c.Channels) > 0 {
		t.Error("the environment turned on a channel that the file leaves out")
	}
	c, err = load(t, "[channels.telegram]\nowners = [1001, \"telegram:1002\"]")
	if err != nil || !reflect.DeepEqual(c.Channels["telegram"].Owners, []ID{"1001", "1002"}) || len(c.Channels["telegram"].Allow) > 0 {
		t.Errorf("got %+v, %v", c.Channels["telegram"], err)
	}
	if c, err = load(t, "[channels.telegram]"); err != nil || len(c.Channels) != 1 {
		t.Errorf("an empty section gives %+v, %v", c.Channels, err)
	}
}

func TestAMistakeStopsTheStartAndIsNamed(t *testing.T) {
	setEnv(t, map[string]string{envTelegram: token})
	for content, want := range map[string]string{
		"[channels.telegram]\nalow = [1]":                `unknown key "channels.telegram.alow"; the nearest valid key is "channels.telegram.allow"`,
		"[channels.telegram]\nallowed_users = [1]":       `nearest valid key is "channels.telegram.allow"`,
		"[channels.telegramm]\nallow = [1]":              `nearest valid key is "channels.telegram"`,
		"[dispatch]\niteration_cap = 2":                  `nearest valid key is "goal_loop.iteration_cap"`,
		"[models.\"a.b\"]\napikey = \"" + key + "\"":     `unknown key "models.a.b.apikey"; the nearest valid key is "models.a.b.api_key"`,
		"[models.default]\nmodel = \"m\"\nneeds = \"x\"": `unknown key "models.default.needs"`,
		"colour = 1":                                        `unknown key "colour"`,
		"\n\nlanguage = en":                                 "line 3",
		"[models.default]\napi_key = " + key:                "line 2",
		`language = “ja”`:                                   `line 1: "“" (U+201C) cannot stand here`,
		`language　= "ja"`:                                   "U+3000",
		"# \x93\xfa":                                        "not UTF-8",
		`admin.listen = 8484`:                               "'admin.listen' must be text in quotes",
		`admin.listen = ""`:                                 "nobody could reach",
		`channels.telegram.pace = "no"`:                     "must be true or false",
		`channels.telegram.owners = 1`:                      "must be a list",
		`language = "fr"`:                                   `language: "fr" is not one of`,
		`admin.listen = "8484"`:                             "admin.listen",
		`goal_loop.iteration_cap = 0`:                       "goal_loop.iteration_cap: 0 is not between",
		`dispatch.judge = "external"`:                       "dispatch.judge_command: is missing",
		`dispatch.judge_command = "my judge"`:               "must be a list of a program and its arguments",
		`dispatch.judge = "human_only"`:                     `"human_only" is not one of`,
		`goal_loop.criteria_ledger = "on"`:                  "goal_loop.criteria_ledger",
		`checks.tests.timeout_secs = 5`:                     "checks.tests.command: is missing",
		`checks.lint.command = ["./absent"]`:                "checks.lint.command: cannot be run",
		`mcp_server.listen = "0.0.0.0:1"`:                   "is not a loopback address",
		`mcp_server.listen = "[::1]:1"`:                     "GATEWAY_MCP_TOKEN is not set",
		`spend.goal_usd = -1`:                               "spend.goal_usd: -1 is not between",
		`models.default = { model = "m", fallback = "no" }`: `fallback: "no" is not a name`,
		`models.default = { model = "m", price.input = 3 }`: "needs both input and output",
		`models.default = { model = "m", price = { input = 3, output = inf } }`:                "price.output: +Inf is not between",
		`models.default = { model = "m", protocol = "gemini", provider_tools = ["x_search"] }`: `"x_search" is not one of`,
		`checks.lint.cmd = ["a"]`:                                          `nearest valid key is "checks.lint.command"`,
		`goal_loop.iteration_cap = 2.5`:                                    "whole number",
		`goal_loop.wall_clock_hours = nan`:                                 "goal_loop.wall_clock_hours",
		`goal_loop.max_concurrent = "many"`:                                "goal_loop.max_concurrent",
		`dispatch.judge_model = "strict"`:                                  "dispatch.judge_model",
		"[channels.sales]\nplatform = \"slack\"\ntoken = \"file:key.txt\"": "channels.sales.app_token: is missing",
		"[channels.sales]":                                                 `needs platform, one of`,
		"[channels.web]\nplatform = \"slack\"":                             "none of web, cli and mcp",
		"[channels.sales]\nplatform = \"irc\"":                             `"irc" is not one of`,
		"[channels.telegram]\n[channels.sales]\nplatform = \"telegram\"\ntoken = \"env:TELEGRAM_BOT_TOKEN\"": "Each channel needs a bot of its own",
		"[channels.discord]\nownres = []":                                        `nearest valid key is "channels.discord.owners"`,
		`channels.discord.webhook = true`:                                        "websocket only",
		`channels.telegram.webhook = true`:                                       "needs public_url",
		`channels.telegram.app_token = "env:X"`:                                  "app_token: is not used on telegram",
		`channels.slack.signing_secret = "env:X"`:                                "is not used on slack with webhook = false",
		`channels.slack.token = "file:key.txt"`:                                  "starts with xoxb-",
		`channels.slack.allow = ["C123"]`:                                        "Groups go in allow_groups",
		`channels.telegram.allow_groups = ["*"]`:                                 "not the id of a group",
		`channels.line.owners = ["@me"]`:                                         "starts with U",
		`webhooks.listen = "127.0.0.1:8484"`:                                     "is the web chat's address",
		`webhooks.public_url = "bot.example.com"`:                                "starts with http",
		`attachments.transcription_model = "whisper"`:                            "is not a name under [models]",
		`bindings = [{ agent = "sales" }]`:                                       `bindings[0].agent: "sales" is not a folder`,
		`bindings = [{ agnet = "assistant" }]`:                                   `nearest valid key is "bindings.0.agent"`,
		`bindings = [{ agent = "assistant", channel = "slack" }]`:                "bindings[0].channel",
		`bindings = [{ agent = "assistant", chat = 1 }]`:                         "a chat its channel",
		`bindings = [{ agent = "assistant", channel = "web", chat = "#sales" }]`: "not a chat's id",
		`bindings = [{ agent = "assistant", thread = 1700000000.000100 }]`:       "must be in quotes",
		`bindings = [{ agent = "assistant" }, { agent = "assistant" }]`:          "the same place",
		"[bindings]\nagent = \"assistant\"":                                      "[[bindings]]",
		`models.other.model = "m"`:                                               "[models.default]",
		`models.default.protocol = "openai"`:                                     "models.default.model: is missing",
		`models.default.api_key = "` + key + `"`:                                 "A secret written into the config is refused",
		`models.default.api_key = "env:` + key + `"`:                             "A secret written into the config is refused",
		`models.default.base_url = "localhost:11434"`:                            "starts with http",
		`models.default.base_url = "http://u:` + key + `@h"`:                     "no user, password",
		`channels.telegram.token = "` + token + `"`:                              "A secret written into the config is refused",
		`channels.telegram.token = "env:UNSET_TOKEN"`:                            "UNSET_TOKEN is not set",
		`channels.telegram.token = "file:key.txt"`:                               "not a bot token",
		`channels.telegram.owners = ["*"]`:                                       "channels.telegram.owners",
		`channels.telegram.allow = ["@someone"]`:                                 "not a numeric user id",
		`channels.telegram.allow = "*"`:                                          "channels.telegram.allow",
		strings.Repeat("#", maxFileBytes+1):                                      "over the limit",
	} {
		_, err := load(t, content)
		if err == nil {
			t.Errorf("%.80q was accepted", content)
		} else if got := err.Error(); !strings.Contains(got, want) || !strings.Contains(got, "config.toml") || strings.Contains(got, key) || strings.Contains(got, token) {
			t.Errorf("%.80q\n got %s\nwant %s, the file's name and no secret", content, got, want)
		}
	}
}

func TestEachPlatformsTokenTurnsItOn(t *testing.T) {
	setEnv(t, tokens)
	t.Setenv("SLACK_APP_TOKEN", "xoxb-the-other-one")
	c, err := Load(t.TempDir(), "")
	if err != nil || len(c.Channels) != 4 {
		t.Fatalf("got %+v, %v", c.Channels, err)
	}
	for name, channel := range c.Channels {
		if fault := channel.Fault(); (fault != nil) != (name == "slack") || fault != nil && !strings.Contains(fault.Error(), "starts with xapp-") {
			t.Errorf("%s has the fault %v", name, fault)
		}
	}
	for _, secret := range []string{"discord", "xoxb-1", "xoxb-the-other-one", "secret"} {
		if !slices.Contains(c.Secrets(), secret) {
			t.Errorf("%q is not among the secrets", secret)
		}
	}
}

func TestIDsAreCleaned(t *testing.T) {
	setEnv(t, tokens)
	c, err := load(t, `
		channels.discord.owners = [80351110224678912]
		channels.slack = { webhook = true, owners = ["slack:u012ab"], allow_groups = [" t01 "] }
		channels.line.owners = ["u4AF4980629"]`)
	got := fmt.Sprintln(c.Channels["discord"].Owners, c.Channels["slack"].Owners, c.Channels["slack"].AllowGroups, c.Channels["line"].Owners, c.Channels["slack"].SigningSecret)
	if want := "[80351110224678912] [U012AB] [T01] [U4af4980629] signing\n"; err != nil || got != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestAProgramIsFoundFromTheConfigAndKeepsItsArguments(t *testing.T) {
	setEnv(t, nil)
	c, err := load(t, `checks.Cut.command = ["./sh", "-e", "check.sh", " ", "key.txt"]`, "check.sh", "", "sh", "")
	if args := c.Checks["cut"].Command.Args(); err != nil || !filepath.IsAbs(args[0]) || !filepath.IsAbs(args[2]) || !slices.Equal(args[3:], []string{" ", "key.txt"}) {
		t.Errorf("got %q, %v", args, err)
	}
}

func TestAgentsAreFolders(t *testing.T) {
	setEnv(t, nil)
	const models = "models.default.model = \"m\"\nmodels.big.model = \"m\"\n"
	sales := []string{
		"agents/Sales/agent.toml", "\ufeffModel = \"BIG\"\r\ndescription = \"Sells\"\r\neffort = \"High\"\r\n[capabilities]\r\nautonomy_level = \" Observer\"",
		"agents/.DS_Store", "", "agents/notes.txt", "",
	}
	c, err := load(t, models, sales...)
	want := NewAgent("", "Sales")
	want.hasFile = true
	want.Model, want.Description, want.Effort, want.Capabilities.AutonomyLevel = "big", "Sells", "high", "observer"
	if err != nil || !reflect.DeepEqual(c.Agents, map[string]Agent{"sales": want}) || !slices.Equal(c.Bindings, []Binding{{Agent: "sales"}}) {
		t.Errorf("got %+v, %+v, %v", c.Agents, c.Bindings, err)
	}
	c, err = load(t, models+`bindings = [{ agent = "Sales", channel = "web" }]`, sales...)
	if err != nil || len(c.Agents) != 2 || c.Bindings[1] != (Binding{Agent: DefaultAgent}) {
		t.Errorf("an agent that is bound to one place must not answer everywhere: %+v, %v", c.Bindings, err)
	}
	for want, file := range map[string][]string{
		`agent.toml: unknown key "modell"; the nearest valid key is "model"`: {"agents/a/agent.toml", `modell = "big"`},
		`agent.toml: capabilities.autonomy_level: "full" is not one of`:      {"agents/a/agent.toml", `capabilities.autonomy_level = "full"`},
		`the nearest valid key is "capabilities.autonomy_level"`:             {"agents/a/agent.toml", `autonomy_level = "observer"`},
		`unknown key "workspace"`:                                            {"agents/a/agent.toml", `workspace = "/"`},
		`the agent "a" uses [models.no]`:                                     {"agents/a/agent.toml", `model = "no"`},
		`"bash" is not one of`:                                               {"agents/a/agent.toml", `capabilities.tools = ["File", "bash"]`},
		`must be a list`:                                                     {"agents/a/agent.toml", `capabilities.tools = "file"`},
		`"runn" is neither a built-in`:                                       {"agents/a/agent.toml", `capabilities.approval_required_tools = ["runn"]`},
		`"erp__pay" is neither`:                                              {"agents/a/agent.toml", `capabilities.scoped_tools = ["crm__*", "erp__pay"]`, "mcp.json", `{"mcpServers":{"crm":{"command":"crm"}}}`},
		`run.allow: counts only with`:                                        {"agents/a/agent.toml", `run.allow = ["make"]`},
		`rag_folders: "absent"`:                                              {"agents/a/agent.toml", `rag_folders = ["absent"]`},
		"holds the agent's own folder":                                       {"agents/a/agent.toml", `rag_folders = ["../.."]`},
		`acp.command: is missing`:                                            {"agents/a/agent.toml", `runtime = "ACP"`},
		`would hold it to nothing`:                                           {"agents/a/agent.toml", "runtime = \"acp\"\ncapabilities.scoped_tools = [\"file\"]"},
		`A secret written into`:                                              {"agents/a/agent.toml", "runtime = \"acp\"\nacp.env.KEY = \"sk-1\""},
		`acp.env.A-B: is not a variable's name`:                              {"agents/a/agent.toml", "runtime = \"acp\"\nacp.env.A-B = \"none\""},
		`run.read: holds an empty path`:                                      {"agents/a/agent.toml", `run.read = [""]`},
		"MCP.json: ":                                                         {"agents/a/MCP.json", `{"mcpServers":{"a":{"type":"sse"}}}`},
		"needs a name of its own":                                            {"agents/sales copy/agent.toml", ""},
	} {
		if _, err := load(t, models, file...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
