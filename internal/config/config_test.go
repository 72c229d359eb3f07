package config

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/zalando/go-keyring"
	"golang.org/x/text/encoding/unicode"
)

const (
	key   = "sk-key-for-tests"
	token = "1:token-for-tests"
)

func setEnv(t *testing.T, values map[string]string) {
	for _, name := range []string{envKey, envBaseURL, envModel, envTelegram} {
		t.Setenv(name, values[name])
	}
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func load(t *testing.T, content string) (Config, error) {
	home := t.TempDir()
	write(t, filepath.Join(home, "config.toml"), content)
	write(t, filepath.Join(home, "key.txt"), "\ufeff"+key+"\r\n")
	return Load(home, "")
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
	setEnv(t, map[string]string{envKey: key, envTelegram: token})
	want := Defaults()
	want.Models = map[string]Model{DefaultModel: {Protocol: "openai", BaseURL: "https://api.openai.com/v1", Model: openAIModel, APIKey: key}}
	want.Channels.Telegram = &Telegram{Token: token, BaseURL: "https://api.telegram.org", Owners: []ID{}, Allow: []ID{}, Pace: new(true)}
	clean := example(t)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, content := range map[string]string{
		"as it is":     clean,
		"CRLF and BOM": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":       utf16,
		"letter case":  strings.NewReplacer(`= "en"`, `= " EN "`, "[goal_loop]", "[Goal_Loop]", `= "pause"`, `= "Pause"`, `= "env:`, `= "ENV: `, "[models.default]", "[Models.Default]").Replace(clean),
	} {
		if got, err := load(t, content); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v\nwant %+v", name, got, err, want)
		}
	}
}

func TestTheExampleHasEveryKey(t *testing.T) {
	setEnv(t, nil)
	content := example(t)
	for _, key := range keysOf(reflect.TypeFor[Config](), "", DefaultModel) {
		if name := key[strings.LastIndex(key, ".")+1:]; !strings.Contains(content, "\n"+name+" = ") && !strings.Contains(content, "\n["+key) {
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
		"nothing":       {nil, Model{Model: openAIModel, needs: envKey}},
		"a key":         {map[string]string{envKey: key + "\r", envTelegram: token}, Model{Model: openAIModel, APIKey: key}},
		"a local model": {map[string]string{envBaseURL: local, envModel: "m"}, Model{BaseURL: local, Model: "m"}},
		"the whole URL": {map[string]string{envBaseURL: local + "/chat/completions/", envModel: "m"}, Model{BaseURL: local, Model: "m"}},
		"but which":     {map[string]string{envBaseURL: local}, Model{BaseURL: local, Model: openAIModel, needs: envModel}},
	} {
		setEnv(t, c.env)
		c.want.Protocol = "openai"
		got, err := Load(t.TempDir(), "")
		if err != nil || got.Models[DefaultModel] != c.want || (got.Channels.Telegram != nil) != (c.env[envTelegram] != "") {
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
	if c.Channels.Telegram != nil {
		t.Error("the environment turned on a channel that the file leaves out")
	}
	c, err = load(t, "[channels.telegram]\nowners = [1001, \"telegram:1002\"]")
	if err != nil || !reflect.DeepEqual(c.Channels.Telegram.Owners, []ID{"1001", "1002"}) || len(c.Channels.Telegram.Allow) > 0 {
		t.Errorf("got %+v, %v", c.Channels.Telegram, err)
	}
	if c, err = load(t, "[channels.telegram]"); err != nil || c.Channels.Telegram == nil {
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
		"colour = 1":                                         `unknown key "colour"`,
		"\n\nlanguage = en":                                  "line 3",
		"[models.default]\napi_key = " + key:                 "line 2",
		`language = “ja”`:                                    `line 1: "“" (U+201C) cannot stand here`,
		`language　= "ja"`:                                    "U+3000",
		"# \x93\xfa":                                         "not UTF-8",
		`admin.listen = 8484`:                                "'admin.listen' must be text in quotes",
		`admin.listen = ""`:                                  "nobody could reach",
		`channels.telegram.pace = "no"`:                      "must be true or false",
		`channels.telegram.owners = 1`:                       "must be a list",
		`language = "fr"`:                                    `language: "fr" is not one of`,
		`admin.listen = "8484"`:                              "admin.listen",
		`goal_loop.iteration_cap = 0`:                        "goal_loop.iteration_cap: 0 is not between",
		`goal_loop.iteration_cap = 2.5`:                      "whole number",
		`goal_loop.wall_clock_hours = nan`:                   "goal_loop.wall_clock_hours",
		`goal_loop.max_concurrent = "many"`:                  "goal_loop.max_concurrent",
		`dispatch.judge_model = "strict"`:                    "dispatch.judge_model",
		`models.other.model = "m"`:                           "[models.default]",
		`models.default.protocol = "openai"`:                 "models.default.model: is missing",
		`models.default.api_key = "` + key + `"`:             "A secret written into the config is refused",
		`models.default.api_key = "env:` + key + `"`:         "A secret written into the config is refused",
		`models.default.base_url = "localhost:11434"`:        "starts with http",
		`models.default.base_url = "http://u:` + key + `@h"`: "no user, password",
		`channels.telegram.token = "` + token + `"`:          "A secret written into the config is refused",
		`channels.telegram.token = "env:UNSET_TOKEN"`:        "UNSET_TOKEN is not set",
		`channels.telegram.token = "file:key.txt"`:           "not a bot token",
		`channels.telegram.owners = ["*"]`:                   "channels.telegram.owners",
		`channels.telegram.allow = ["@someone"]`:             "not a numeric user id",
		`channels.telegram.allow = "*"`:                      "channels.telegram.allow",
		strings.Repeat("#", maxFileBytes+1):                  "over the limit",
	} {
		_, err := load(t, content)
		if err == nil {
			t.Errorf("%.80q was accepted", content)
		} else if got := err.Error(); !strings.Contains(got, want) || !strings.Contains(got, "config.toml") || strings.Contains(got, key) || strings.Contains(got, token) {
			t.Errorf("%.80q\n got %s\nwant %s, the file's name and no secret", content, got, want)
		}
	}
}
