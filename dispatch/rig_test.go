package dispatch_test

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/channels/channeltest"
	"goalpost/channels/telegram"
	"goalpost/dispatch"
	"goalpost/dispatch/access"
	"goalpost/dispatch/command"
	"goalpost/dispatch/goals"
	"goalpost/dispatch/health"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/llm/llmtest"
	"goalpost/internal/llm/openai"
	"goalpost/internal/secret"
	"goalpost/internal/testkit"
	"goalpost/internal/tools/files"
	"goalpost/store"
	"goalpost/store/bolt"
)

const (
	apiKey = "sk-key-for-tests"
	group  = -100
)

// rig is a whole gateway, with the real adapters and store, between a fake
// Telegram and a fake model. Time is fake, and a goroutine left over fails the test.
type rig struct {
	*testing.T
	telegram                       *channeltest.Telegram
	model                          *llmtest.Server
	owner, member, other, stranger channeltest.User
	workspace                      string
	log                            testkit.Output

	// These may be changed before a restart.
	options     dispatch.Options
	bot         telegram.Config
	beforeStart func(*dispatch.Options)

	gateway *dispatch.Gateway
	stop    func()
}

func scenario(t *testing.T, script llmtest.Script, play func(*rig)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t, telegram: channeltest.NewTelegram(t), model: llmtest.NewServer(t, script), workspace: filepath.Join(t.TempDir(), "workspace")}
		r.owner, r.member, r.other, r.stranger = r.telegram.User(1), r.telegram.User(2), r.telegram.User(3), r.telegram.User(99)
		secrets := secret.NewSet(apiKey, channeltest.TelegramToken)
		model := llm.Reliable{Secrets: secrets, Wire: openai.New(openai.Config{
			BaseURL: "http://model.test/v1", Model: "m", APIKey: apiKey, Client: testkit.Serve(t, r.model),
		})}
		r.bot = telegram.Config{
			Name: "telegram", Token: channeltest.TelegramToken, BaseURL: "http://telegram.test",
			Commands: command.Menu(i18n.English), Client: testkit.Serve(t, r.telegram),
		}
		r.options = dispatch.Options{
			Language: i18n.English, Secrets: secrets, Log: zerolog.New(&r.log), Judge: model,
			Access: access.Rules{"telegram": {Owners: []channels.UserID{"1"}, Allow: []channels.UserID{"2", "3"}}},
			Agent:  &agents.Agent{Model: model, Tools: files.Tools(r.workspace, i18n.English, secrets), Workspace: r.workspace, Secrets: secrets},
			Goals:  goals.Settings{Enabled: true, RoundCap: 5, SimpleRounds: 3, WallClock: 24 * time.Hour, MaxConcurrent: 3},
		}
		r.start()
		defer func() { r.stop() }()
		play(r)
	})
}

func (r *rig) start() {
	db, err := bolt.Open(filepath.Join(filepath.Dir(r.workspace), "store.db"))
	r.must(err)
	channel, err := telegram.New(r.bot)
	r.must(err)
	r.options.Store, r.options.Channels = db, map[channels.Name]channels.Channel{"telegram": channel}
	if r.beforeStart != nil {
		r.beforeStart(&r.options)
	}
	gateway := dispatch.New(r.options)
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- gateway.Run(ctx) }()
	r.gateway, r.stop = gateway, func() {
		cancel()
		r.must(<-done)
		r.must(db.Close())
	}
	synctest.Wait()
}

func (r *rig) restart() {
	synctest.Wait()
	r.stop()
	r.start()
}

// pass lets fake time go by, and everything that is due in it happen.
func (r *rig) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// holds checks that text has each of the parts.
func (r *rig) holds(text string, parts ...string) {
	r.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			r.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func (r *rig) lacks(text string, parts ...string) {
	r.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			r.Errorf("%q is in:\n%s", part, text)
		}
	}
}

// reads checks a whole chat, once all that is under way has settled.
func (r *rig) reads(u channeltest.User, want ...string) {
	r.Helper()
	r.pass(time.Minute)
	if got := u.Texts(); !slices.Equal(got, want) {
		r.Errorf("chat %d reads\n%q\nwant\n%q", u.Chat, got, want)
	}
}

func (r *rig) transcript(u channeltest.User) string {
	r.pass(time.Minute)
	return strings.Join(u.Texts(), "\n-----\n")
}

// calls checks how many requests the model has had, once all has settled.
func (r *rig) calls(kind llmtest.Kind, want int) {
	r.Helper()
	r.pass(time.Minute)
	if got := len(r.model.Requests(kind)); got != want {
		r.Errorf("the model had %d requests of kind %q, want %d", got, kind, want)
	}
}

func (r *rig) file(name string) string {
	r.Helper()
	content, err := os.ReadFile(filepath.Join(r.workspace, name))
	r.must(err)
	return string(content)
}

func (r *rig) health() health.Report {
	report, err := r.gateway.Health(r.Context())
	r.must(err)
	return report
}

// records returns every stored record whose key has the prefix.
func (r *rig) records(prefix store.Key) (all string) {
	records, err := r.options.Store.Scan(r.Context(), store.Range{Prefix: prefix})
	r.must(err)
	for _, record := range records {
		all += string(record.Key) + " " + string(record.Value) + "\n"
	}
	return all
}

func goalID(m channeltest.Message) string { return regexp.MustCompile(`g\d\w{4}`).FindString(m.Text) }

func after(delay time.Duration, script llmtest.Script) llmtest.Script {
	return func(req llmtest.Request) llmtest.Answer {
		answer := script(req)
		answer.Delay = delay
		return answer
	}
}

var hang = llmtest.Always(llmtest.Hang)

// once refuses the first call that matches.
func once(refusal channeltest.Refusal, matches func(channeltest.Call) bool) func(channeltest.Call) *channeltest.Refusal {
	spent := false
	return func(c channeltest.Call) *channeltest.Refusal {
		if spent || !matches(c) {
			return nil
		}
		spent = true
		return &refusal
	}
}

func method(name string) func(channeltest.Call) bool {
	return func(c channeltest.Call) bool { return c.Method == name }
}
