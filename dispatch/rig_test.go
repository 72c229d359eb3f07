package dispatch_test

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"

	"goalpost/agents"
	"goalpost/agents/handbook"
	"goalpost/channels"
	"goalpost/channels/channeltest"
	"goalpost/dispatch"
	"goalpost/dispatch/access"
	"goalpost/dispatch/delegation"
	"goalpost/dispatch/goals"
	"goalpost/dispatch/health"
	"goalpost/dispatch/routing"
	"goalpost/dispatch/waves"
	"goalpost/internal/backoff"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/llm/llmtest"
	"goalpost/internal/llm/openai"
	"goalpost/internal/secret"
	"goalpost/internal/testkit"
	"goalpost/internal/tools/files"
	"goalpost/internal/vault"
	"goalpost/judge"
	"goalpost/store"
	"goalpost/store/bolt"
)

const (
	apiKey = "sk-key-for-tests"
	group  = -100
)

// rig is a whole gateway, with the real adapters and store, between a fake
// platform and a fake model. Time is fake, and a goroutine left over fails the test.
type rig struct {
	*testing.T
	flavour
	fakes
	model                          *llmtest.Server
	owner, member, other, stranger channeltest.User
	home, workspace                string
	log                            testkit.Output
	// outside reaches the gateway's webhooks.
	outside *http.Client

	// These may be changed before a restart.
	options     dispatch.Options
	agent       *agents.Agent
	pace        bool
	publicURL   string
	beforeStart func(*dispatch.Options)

	gateway  *dispatch.Gateway
	webhooks atomic.Pointer[http.Handler] // nil while it is down
	stop     func()
}

func scenario(t *testing.T, script llmtest.Script, play func(*rig)) { onTelegram.play(t, script, play) }

func (f flavour) play(t *testing.T, script llmtest.Script, play func(*rig)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC))) // Discord's ids hold no earlier time than 2015
		r := &rig{T: t, flavour: f, fakes: f.fake(t), model: llmtest.NewServer(t, script), home: t.TempDir(), publicURL: "https://gateway.test/" + string(f.name)}
		r.owner, r.member, r.other, r.stranger = r.platform.User(1), r.platform.User(2), r.platform.User(3), r.platform.User(99)
		secrets := secret.NewSet(apiKey, channeltest.TelegramToken, channeltest.DiscordToken, channeltest.SlackToken, channeltest.LINEToken)
		wire := openai.New(llm.Config{BaseURL: "http://model.test/v1", Model: "m", APIKey: apiKey, Client: testkit.Serve(t, r.model)})
		model := &llm.Reliable{Name: "default", Price: llm.Price{Input: 10, Cached: 1, Output: 50}, Secrets: secrets, Wire: wire}
		user := func(n int) channels.UserID { return channels.UserID(r.platform.UserID(n)) }
		r.options = dispatch.Options{
			Vault: vault.New(filepath.Join(r.home, "attachments")), Language: i18n.English, Secrets: secrets, Log: zerolog.New(&r.log),
			Snapshots: vault.New(filepath.Join(r.home, "snapshots")),
			Access:    access.Rules{f.name: {Owners: []channels.UserID{user(1)}, Allow: []channels.UserID{user(2), user(3)}}},
			Agents:    new(agents.Roster), Bindings: routing.Bindings{{}: "assistant"},
			Goals: goals.Settings{
				Judge: judge.Judge{Model: model}, JudgeModelID: "m", Steering: true, StreakAdvice: true, Forecast: true,
				Stall: 10 * time.Minute, Report: 10 * time.Minute, Guard: goals.Guard{Window: time.Minute, Cooldown: time.Minute, Max: 20},
				Enabled: true, RoundCap: 5, SimpleRounds: 3, WallClock: 24 * time.Hour, MaxConcurrent: 3,
				Waves:      waves.Limits{MaxActive: 32, QueueDepth: 64, QueueTTL: 10 * time.Minute, MaxHops: 8, MaxDepth: 5},
				Delegation: delegation.Settings{Patience: 10 * time.Minute},
			},
		}
		r.agent = r.hire("assistant")
		r.workspace = r.agent.Workspace.Path()
		r.outside = testkit.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			if handler := r.webhooks.Load(); handler != nil {
				(*handler).ServeHTTP(w, req)
			} else {
				w.WriteHeader(http.StatusBadGateway)
			}
		}))
		if f.hooked {
			r.platform.Hook("http://gateway.test/"+string(f.name), r.outside)
		}
		r.start()
		defer func() { r.stop() }()
		play(r)
	})
}

// hire adds an agent, for the next start.
func (r *rig) hire(id agents.ID) *agents.Agent {
	folder := files.New(filepath.Join(r.home, string(id)), i18n.English, r.options.Secrets)
	r.shelve("agents/"+string(id)+"/Construct.md", "You are "+string(id)+".")
	return r.options.Agents.Add(id, &agents.Agent{
		Shelf: &handbook.Shelf{Home: r.home, Folder: filepath.Join(r.home, "agents", string(id))}, Remembers: true, SendsFiles: true,
		Model: r.options.Goals.Judge.Model, ModelID: "m", Carries: openai.Carries,
		Tools: folder.Tools(), Workspace: folder, Secrets: r.options.Secrets,
	}).Get(id)
}

// shelve writes a file in the gateway's home.
func (r *rig) shelve(name, content string) {
	r.Helper()
	path := filepath.Join(r.home, name)
	r.must(cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)))
}

func (r *rig) start() {
	db, err := bolt.Open(filepath.Join(r.home, "store.db"))
	r.must(err)
	channel, err := r.adapter(r)
	r.must(err)
	r.options.Store, r.options.Channels = db, map[channels.Name]channels.Channel{r.name: channel}
	if r.beforeStart != nil {
		r.beforeStart(&r.options)
	}
	gateway := dispatch.New(r.options)
	webhooks, _ := gateway.Webhooks()
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- gateway.Run(ctx) }()
	r.gateway, r.stop = gateway, func() {
		r.webhooks.Store(nil)
		cancel()
		r.must(<-done)
		r.must(db.Close())
		r.stop = func() {}
		synctest.Wait()
	}
	synctest.Wait()
	r.webhooks.Store(&webhooks)
}

func (r *rig) restart() {
	synctest.Wait()
	r.stop()
	r.start()
}

// configure changes the goal settings of the running gateway.
func (r *rig) configure(change func(*goals.Settings)) {
	change(&r.options.Goals)
	r.must(r.gateway.Reload(r.Context(), func() (goals.Settings, bool, error) { return r.options.Goals, false, nil }))
}

// audit returns the audit log and the counters, once all has settled.
func (r *rig) audit() (all string) {
	r.pass(time.Minute)
	entries, counts, err := r.gateway.Audit(r.Context(), 100)
	r.must(err)
	for _, e := range entries {
		all += fmt.Sprintln(e.Kind, e.Text)
	}
	return all + fmt.Sprint(counts)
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

// forget deletes the records whose key has the prefix, as if a crash had come before them.
func (r *rig) forget(prefix string) {
	synctest.Wait()
	records, err := r.options.Store.Scan(r.Context(), store.Range{Prefix: store.Key(prefix)})
	batch := store.Batch{Writes: map[store.Key][]byte{}}
	for _, record := range records {
		batch.Writes[record.Key] = nil
	}
	if r.must(cmp.Or(err, r.options.Store.Commit(r.Context(), batch))); len(records) == 0 {
		r.Fatalf("there is no %s", prefix)
	}
}

// rewrite replaces a text in the records whose key has the prefix.
func (r *rig) rewrite(prefix store.Key, from, to string) {
	records, err := r.options.Store.Scan(r.Context(), store.Range{Prefix: prefix})
	batch := store.Batch{Writes: map[store.Key][]byte{}}
	for _, record := range records {
		batch.Writes[record.Key] = bytes.ReplaceAll(record.Value, []byte(from), []byte(to))
	}
	r.must(cmp.Or(err, r.options.Store.Commit(r.Context(), batch)))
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

func op(kind channeltest.Op) func(channeltest.Call) bool {
	return func(c channeltest.Call) bool { return c.Op == kind }
}

// always refuses every call that matches.
func always(refusal channeltest.Refusal, matches func(channeltest.Call) bool) func(channeltest.Call) *channeltest.Refusal {
	return func(c channeltest.Call) *channeltest.Refusal {
		return map[bool]*channeltest.Refusal{true: &refusal}[matches(c)]
	}
}

// is checks the channel's health, once all has settled.
func (r *rig) is(state health.State, cause string) {
	r.Helper()
	r.pass(time.Minute)
	if c := r.health().Channels[0]; c.State != state || !strings.Contains(c.Cause, cause) {
		r.Errorf("the channel is %+v, want %s with %q", c, state, cause)
	}
}

// asked returns the last message of the agent's nth request.
func (r *rig) asked(n int) llmtest.Message { return r.model.Await(llmtest.Agent, n).Last() }

// askedAbout returns the agent's first request that ends with what a person said. Beside
// a goal or another chat, a request has no fixed place among the others.
func (r *rig) askedAbout(said string) llmtest.Request {
	r.Helper()
	for n := 1; ; n++ {
		if req := r.model.Await(llmtest.Agent, n); req.Last().Said() == said {
			return req
		}
	}
}

func (r *rig) put(name string, content []byte) {
	r.Helper()
	r.must(r.agent.Workspace.Save(name, bytes.NewReader(content)))
}

// count checks how many calls of a kind the platform has had, once all has settled.
func (r *rig) count(kind channeltest.Op, want int) {
	r.Helper()
	r.pass(time.Minute)
	if got := len(r.platform.Calls(kind)); got != want {
		r.Errorf("%d calls of %q, want %d", got, kind, want)
	}
}

// visit makes a request from outside, and returns the answer's status, headers and body.
func (r *rig) visit(method, url string, header http.Header, body []byte) (int, http.Header, string) {
	r.Helper()
	req, err := http.NewRequestWithContext(r.Context(), method, strings.Replace(url, "https:", "http:", 1), bytes.NewReader(body))
	r.must(err)
	maps.Copy(req.Header, header)
	res, err := r.outside.Do(req)
	r.must(err)
	defer res.Body.Close()
	answer, err := io.ReadAll(res.Body)
	r.must(err)
	return res.StatusCode, res.Header, string(answer)
}

// delay holds up the first call to a path, from the next start.
func (r *rig) delay(path string, by time.Duration) {
	var held atomic.Bool
	r.api = testkit.Serve(r, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if strings.Contains(req.URL.Path, path) && !held.Swap(true) && backoff.Sleep(r.Context(), by) != nil {
			return
		}
		r.platform.ServeHTTP(w, req)
	}))
}
