package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"goalpost/channels/channeltest"
	"goalpost/internal/llm/llmtest"
)

func (i *install) serving(h http.Handler) (url string) {
	server := httptest.NewServer(h)
	i.Cleanup(server.Close)
	return server.URL
}

// keyed is a model that takes apiKey alone, and quotes any other.
func keyed(r llmtest.Request) llmtest.Answer {
	if key := r.Header.Get("Authorization"); key != "Bearer "+apiKey {
		return llmtest.Answer{Status: http.StatusUnauthorized, Text: "bad key " + key}
	}
	return llmtest.Echo(r)
}

// fresh returns an empty home, and an init command that names a fake model.
func fresh(t *testing.T, script llmtest.Script) (i *install, command string) {
	t.Parallel()
	i = bare(t)
	i.model = llmtest.NewServer(t, script)
	return i, "init --listen 127.0.0.1:0 --protocol OpenAI --model worker --model-url " + i.serving(i.model) + "/v1/ "
}

func (i *install) homeFile(name string) string {
	i.Helper()
	content, err := os.ReadFile(filepath.Join(i.home, name))
	i.must(err)
	return string(content)
}

func (i *install) lacks(text string, secrets ...string) {
	i.Helper()
	for _, secret := range secrets {
		if strings.Contains(text, secret) {
			i.Errorf("%q is in:\n%s", secret, text)
		}
	}
}

func (i *install) isEmpty() {
	i.Helper()
	if entries, err := os.ReadDir(i.home); err != nil || len(entries) > 0 {
		i.Errorf("the home holds %v (%v)", entries, err)
	}
}

func TestInitInATerminalLeadsToAnAnswer(t *testing.T) {
	i, _ := fresh(t, keyed)
	telegram := channeltest.NewTelegram(t)
	stranger, owner := telegram.User(2), telegram.User(1)
	stranger.Say("me first")
	d := i.converse("init --listen 127.0.0.1:0 --platform-url " + i.serving(telegram))
	d.answer("speak openai) [openai]: ", "gpt\r")
	d.answer("speak openai) [openai]: ", " ＯpenAI \r")
	d.answer("Its server [", "localhost\r")
	d.answer("Its server [", i.serving(i.model)+"/v1\r\n")
	d.answer("The model: ", "worker\r")
	d.answer("needs one (hidden): ", "sk-a-wrong-key\r")
	d.sees("refused the API key")
	d.answer("[change]: ", "\r")
	d.answer("speak openai) [openai]: ", "\r")
	d.answer("Its server [http://127.0.0.1", "\r")
	d.answer("The model [worker]: ", "\r")
	d.answer("Keep the API key", "N\r")
	d.answer("needs one (hidden): ", "\ufeff"+apiKey+" \r\n")
	d.answer("alone) [none]: ", "4\r")
	d.answer("bot token (hidden): ", apiKey+"\r")
	d.sees("is not a bot token")
	d.answer("bot token (hidden): ", channeltest.TelegramToken+"\n")
	d.answer("[message]: ", "\r")
	d.sees("logged in as @" + channeltest.BotName)
	d.answer("[en]: ", "\r")
	d.sees("(telegram:2) wrote")
	d.answer("that you were given", "no\r")
	owner.Say("hello")
	d.sees("(telegram:1) wrote")
	d.sees("that you were given")
	owner.Await(regexp.MustCompile(`telegram:1\) wrote, and was given the code (\w+)`).FindStringSubmatch(d.screen.String())[1])
	d.answer("(y/n): ", "Y\r")
	d.ends(0, "Start `gateway`, and write to the bot.")

	i.lacks(d.screen.String()+i.homeFile("config.toml"), apiKey, "sk-a-wrong-key", channeltest.TelegramToken)
	for name, want := range map[string]os.FileMode{"secrets": 0o700, "secrets/telegram-token": 0o600, "secrets/model-api-key": 0o600} {
		if info, err := os.Stat(filepath.Join(i.home, name)); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
	i.start()
	owner.Say("are you there")
	owner.Await("echo: are you there")
	i.run(0, "pair", "telegram:2", "owner     telegram:1")
}

func TestInitCanBeLeft(t *testing.T) {
	i, command := fresh(t, llmtest.Echo)
	d := i.converse(command)
	d.answer("(hidden): ", "half a sec\x03")
	d.ends(1, "nothing was written: cancelled")
	i.isEmpty()

	i.env = append(i.env, "TELEGRAM_BOT_TOKEN="+channeltest.TelegramToken)
	d = i.converse(command + "--api-key-from none --language ja --platform telegram --platform-url " + i.serving(channeltest.NewTelegram(t)))
	d.answer("in TELEGRAM_BOT_TOKEN (y/n) [y]: ", "\r")
	d.answer("[message]: ", "\r")
	d.answer("Ctrl-C leaves this for later", "\x03")
	d.ends(1, "the config is written, but no owner is paired")
	i.run(0, "doctor", "config.toml is valid", "store.db opens")
}

func TestInitByFlags(t *testing.T) {
	for name, more := range map[string]string{"telegram": "", "discord": "--secrets file", "slack": "", "line": "--webhook-listen %[1]s --public-url http://%[1]s/line/"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// For its environment and its free port. The config is then made anew.
			i, fakes := connected(t, llmtest.Echo, "", name)
			earlier, fake := i.homeFile("config.toml"), fakes[name]
			if name == "line" {
				more = fmt.Sprintf(more, regexp.MustCompile(`public_url = "http://(.*?)"`).FindStringSubmatch(earlier)[1])
			}
			command := fmt.Sprintf("init --listen 127.0.0.1:0 --protocol openai --model worker --model-url %s/v1 --platform %s --platform-url %s --owner %s:%s %s",
				i.serving(i.model), strings.ToUpper(name), i.serving(fake), name, strings.ToLower(fake.UserID(7)), more)
			i.run(1, command, "is there already", "--force")
			i.lacks(i.run(0, command+" --force", "logged in as", "worker answers"), "FAIL")
			if i.homeFile("config.toml.old") != earlier {
				t.Error("the earlier config is not kept")
			}
			if name == "discord" {
				i.env = append(i.env, "DISCORD_BOT_TOKEN=")
			}
			i.start()
			fake.AwaitConnected()
			fake.User(7).Say("hello")
			fake.User(7).Await("echo: hello")
		})
	}
}

func TestInitWritesNothingUnlessAllIsWell(t *testing.T) {
	i, command := fresh(t, keyed)
	i.run(1, "init", "no terminal", "--protocol (", "--platform (")
	i.run(1, command+"--platform line", "--token-from, or the variable LINE_CHANNEL_ACCESS_TOKEN", "--channel-secret-from", "--public-url", "--owner")
	if asked := i.model.Requests(llmtest.Agent); len(asked) > 0 {
		t.Error("the model was called although flags were missing")
	}
	i.env = append(i.env, "OPENAI_API_KEY="+apiKey, "TELEGRAM_BOT_TOKEN=1:revoked-token", "DBUS_SESSION_BUS_ADDRESS=unix:path="+i.home+"/no-bus")
	i.run(1, command+"--platform none", "refused the API key") // since the vendor's was not sent to this server
	command += "--api-key-from env:OPENAI_API_KEY "
	telegram := "--platform telegram --platform-url " + i.serving(channeltest.NewTelegram(t))
	for flags, want := range map[string]string{
		telegram + " --owner 1":                                 "@BotFather",
		telegram + " --owner @me":                               "--owner: an owner is given by a numeric user id",
		telegram + " --owner 1 --token-from " + apiKey:          "--token-from: must say where the secret is",
		telegram + " --owner 1 --token-from env:OPENAI_API_KEY": "is not a bot token",
		telegram + " --owner 1 --token-from file:gone":          "no such file",
		"--platform none --owner 1":                             "--owner has no use",
		"--platform none --listen 8484":                         "is not a host and port",
		"--platform none " + apiKey:                             "never given on the command line",
	} {
		i.lacks(i.run(1, command+flags, want), apiKey, "revoked-token")
	}
	i.isEmpty()
	i.run(0, command+telegram+" --owner later --skip-checks", "read from OPENAI_API_KEY", "gateway pair CODE")
}

func TestInitKeepsTheSecretsOfAnEarlierConfig(t *testing.T) {
	i, _ := fresh(t, llmtest.Echo)
	url := i.serving(i.model) + "/v1"
	for _, run := range [][2]string{{"first-key", "model-api-key"}, {"first-key", "model-api-key"}, {"second-key", "model-api-key-2"}} {
		i.env = append(i.env, "OPENAI_BASE_URL="+url, "OPENAI_MODEL=worker", "OPENAI_API_KEY="+run[0])
		i.run(0, "init --protocol openai --platform none --secrets file --force --model-url "+url, "file:secrets/"+run[1]+"\n")
	}
	if kept := i.homeFile("secrets/model-api-key"); kept != "first-key\n" {
		t.Errorf("the first key is now %q", kept)
	}
}

func TestInitLosesNoEarlierConfig(t *testing.T) {
	i, command := fresh(t, llmtest.Echo)
	command += "--platform none --force"
	i.configure("# mine\n")
	i.put("agents/assistant/agent.toml", "model = 'big'")
	if i.run(1, command, "was not written", "big"); i.homeFile("config.toml") != "# mine\n" {
		t.Error("the config was replaced by one that does not load")
	}
	i.put("agents/assistant/agent.toml", "model = 'default'")
	i.run(0, command, "config.toml.old\n")
	if i.run(0, command, "config.toml.old-2\n"); i.homeFile("config.toml.old") != "# mine\n" {
		t.Error("the first config is gone")
	}
}

func TestInitNamesASecretInTheHomeSoThatTheHomeCanMove(t *testing.T) {
	i, command := fresh(t, keyed)
	i.put("secrets/key", apiKey)
	for _, path := range []string{"secrets/key", i.home + "/secrets/key"} {
		elsewhere := i.command(strings.Fields(command + "--platform none --force --api-key-from file:" + path)...)
		elsewhere.Dir = t.TempDir()
		if output, err := elsewhere.CombinedOutput(); err != nil || !strings.Contains(i.homeFile("config.toml"), `"file:secrets/key"`) {
			t.Errorf("with %s: %v\n%s", path, err, output)
		}
	}
}
