package admin

import (
	"bufio"
	"bytes"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"mime/multipart"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"goalpost/agents"
	"goalpost/agents/handbook"
	"goalpost/channels"
	"goalpost/dispatch"
	"goalpost/dispatch/access"
	"goalpost/dispatch/approvals"
	"goalpost/dispatch/audit"
	"goalpost/dispatch/inbox"
	"goalpost/dispatch/routing"
	"goalpost/internal/i18n"
	"goalpost/internal/secret"
	"goalpost/internal/testkit"
	"goalpost/internal/vault"
	"goalpost/store"
	"goalpost/store/bolt"
)

const (
	origin       = "http://gateway.test:8484"
	apiKey       = "key+for&tests"
	metricsToken = "token-for-the-scraper"
)

// site is the pages of a gateway that takes events in, and runs nothing.
type site struct {
	*testing.T
	home    string
	db      *bolt.Store
	handler *Handler
	client  *http.Client
	close   func()
}

func open(t *testing.T, play func(*site)) {
	synctest.Test(t, func(t *testing.T) {
		s := &site{T: t, home: t.TempDir()}
		var err error
		if s.db, err = bolt.Open(filepath.Join(s.home, "store.db")); err != nil {
			t.Fatal(err)
		}
		s.close = sync.OnceFunc(func() { s.db.Close() })
		t.Cleanup(s.close)
		chat := Chat{Store: s.db, Files: vault.New(filepath.Join(s.home, "files")), Secrets: secret.NewSet(apiKey)}
		gateway := dispatch.New(dispatch.Options{
			Store: s.db, Secrets: chat.Secrets, Channels: map[channels.Name]channels.Channel{ChannelName: chat}, Bindings: routing.Bindings{{}: "a"},
			Access: access.Rules{ChannelName: {Owners: []channels.UserID{Operator}}},
			Agents: new(agents.Roster).Add("a", &agents.Agent{Shelf: &handbook.Shelf{Home: s.home, Folder: filepath.Join(s.home, "a")}}),
		})
		s.handler = NewHandler(Options{Chat: chat, Inbox: gateway.Inbox(), PublicURL: origin, MetricsToken: metricsToken})
		s.client = testkit.Serve(t, s.handler)
		s.client.Jar, _ = cookiejar.New(nil)
		play(s)
		time.Sleep(time.Second) // a server lingers on a connection whose body it has refused
	})
}

// request posts if there is a form.
func (s *site) request(path string, form url.Values, headers ...string) *http.Response {
	method, body, kind := http.MethodGet, bytes.NewBufferString(form.Encode()), "application/x-www-form-urlencoded"
	if form != nil {
		method = http.MethodPost
	}
	if path == "/send" {
		body.Reset()
		parts := multipart.NewWriter(body)
		for name := range form {
			if name == "file" {
				_, _ = parts.CreateFormFile(name, form.Get(name))
			} else {
				_ = parts.WriteField(name, form.Get(name))
			}
		}
		kind, _ = parts.FormDataContentType(), parts.Close()
	}
	req, _ := http.NewRequestWithContext(s.Context(), method, origin+path, body)
	req.Header.Set("Content-Type", kind)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		if req.Header.Set(name, value); name == "Host" {
			req.Host = value
		}
	}
	res, err := s.client.Do(req)
	if err != nil {
		s.Fatal(err)
	}
	return res
}

func (s *site) expect(status int, path string, form url.Values, headers ...string) (body string) {
	s.Helper()
	res := s.request(path, form, headers...)
	defer res.Body.Close()
	content, _ := io.ReadAll(res.Body)
	if res.StatusCode != status {
		s.Errorf("%s: status %d, want %d: %.200s", path, res.StatusCode, status, content)
	}
	return string(content)
}

func (s *site) logIn() { s.expect(http.StatusOK, s.handler.LoginPath(), nil) }

func (s *site) say(key string, text channels.Markdown) channels.MessageID {
	id, err := s.handler.Chat.Send(s.Context(), address, channels.Part{Key: key, Text: text.Render()})
	if err != nil {
		s.Fatal(err)
	}
	return id
}

func message(text string) url.Values {
	return url.Values{"id": {"message-1"}, "text": {text}, "button": {"b"}}
}

const streamed = "Accept: text/event-stream"

// sourceOf returns the files that match, as one text.
func sourceOf(t *testing.T, patterns ...string) (all string) {
	for _, pattern := range patterns {
		names, _ := fs.Glob(os.DirFS("."), pattern)
		for _, name := range names {
			content, err := os.ReadFile(name)
			if all += string(content); err != nil {
				t.Fatal(err)
			}
		}
	}
	return all
}

func TestEveryRouteNeedsALogin(t *testing.T) {
	routes := regexp.MustCompile(`(?m)^\t\t"(GET|POST) (\S+)":`).FindAllStringSubmatch(sourceOf(t, "admin.go"), -1)
	open(t, func(s *site) {
		closed := func() {
			t.Helper()
			for _, route := range append(routes, []string{"", "GET", "/metrics"}, []string{"", "GET", "/login?token=wrong"}, []string{"", "GET", "/login"}) {
				path, form := strings.NewReplacer("{$}", "", "{", "", "}", "").Replace(route[2]), map[string]url.Values{"POST": message("hi")}[route[1]]
				s.expect(http.StatusUnauthorized, path, form)
				s.expect(http.StatusUnauthorized, path, form, streamed, "Authorization: Bearer wrong")
			}
			s.expect(http.StatusUnauthorized, "/inbox", nil, "Authorization: Bearer "+metricsToken)
		}
		if closed(); len(routes) < 25 {
			t.Errorf("found only %d routes", len(routes))
		}
		s.logIn()
		s.expect(http.StatusForbidden, "/send", message("hi"), "Sec-Fetch-Site: same-site")
		s.expect(http.StatusForbidden, "/press", message("hi"), "Origin: http://gateway.test:9999")
		s.expect(http.StatusMisdirectedRequest, s.handler.LoginPath(), nil, "Host: rebound.test:8484")

		stream := s.request("/inbox", nil, streamed)
		defer stream.Body.Close()
		s.expect(http.StatusOK, "/logout", url.Values{})
		if _, err := io.ReadAll(stream.Body); err != nil {
			t.Errorf("logging out should end the stream: %v", err)
		}
		closed()

		s.logIn()
		kept := s.client.Jar.Cookies(&url.URL{Scheme: "http", Host: "gateway.test"})[0].String()
		time.Sleep(sessionLifetime)
		s.expect(http.StatusUnauthorized, "/", nil, "Cookie: "+kept)
		if sent, _ := s.db.Scan(t.Context(), store.Range{Prefix: "web-entry"}); len(sent) > 0 {
			t.Errorf("a message got through: %s", sent[0].Value)
		}
	})
}

func TestALoginLinkServesOnceAndSoon(t *testing.T) {
	open(t, func(s *site) {
		used, _ := NewLoginPath(t.Context(), s.db)
		late, _ := NewLoginPath(t.Context(), s.db)
		s.expect(http.StatusOK, used, nil)
		s.expect(http.StatusOK, "/logout", url.Values{})
		s.expect(http.StatusUnauthorized, used, nil)
		time.Sleep(linkLifetime)
		s.expect(http.StatusUnauthorized, late, nil)
	})
}

func TestProbesAreOpenAndMetricsTakeTheirToken(t *testing.T) {
	open(t, func(s *site) {
		for _, path := range []string{"/healthz", "/readyz"} {
			if body := s.expect(http.StatusOK, path, nil, "Host: any.test"); body != "ok\n" {
				t.Errorf("%s says %q", path, body)
			}
		}
		scraped := s.expect(http.StatusOK, "/metrics", nil, "Authorization: Bearer "+metricsToken)
		for _, want := range []string{"# TYPE judge_parse_shadow_total counter\n", "# TYPE goal_loop_bail_pattern_total counter\n", "\ngoalpost_goals{state=\"queued\"} 0\n", "\ngoalpost_requests_waiting 0\n"} {
			if !strings.Contains(scraped, want) {
				t.Errorf("%q is missing from:\n%s", want, scraped)
			}
		}
		s.close()
		s.expect(http.StatusServiceUnavailable, "/readyz", nil)
		s.expect(http.StatusOK, "/healthz", nil)
	})
}

func TestAMessageIsTakenOnceAndStaysText(t *testing.T) {
	open(t, func(s *site) {
		s.logIn()
		s.expect(http.StatusBadRequest, "/send", message(" \n"))
		s.expect(http.StatusBadRequest, "/send", message(strings.Repeat("😀", inbox.MaxText+1)))
		s.expect(http.StatusRequestEntityTooLarge, "/goals", message(strings.Repeat("x", maxForm)))
		for range 2 {
			s.expect(http.StatusOK, "/send", message("<script>"+apiKey+"</script>"))
			s.say("reply", "<img src=x onerror=alert(1)> [a](javascript:alert(1))")
		}
		page := s.expect(http.StatusOK, "/", nil)
		if strings.Count(page, "<article") != 2 || !strings.Contains(page, "&lt;script&gt;[secret]") || strings.Contains(page, "<img src=x") || strings.Contains(page, `"javascript:`) {
			t.Errorf("want each message once, as text:\n%s", page)
		}
	})
}

func TestASecretIsMaskedHoweverAPageEscapesIt(t *testing.T) {
	open(t, func(s *site) {
		s.logIn()
		s.say("said", channels.Escape(apiKey))
		if err := store.Update(t.Context(), s.db, func(tx *store.Tx) { audit.Record(tx, audit.Entry{Kind: audit.Activity, Text: apiKey}) }); err != nil {
			t.Fatal(err)
		}
		for _, path := range []string{"/", "/activity"} {
			if page := s.expect(http.StatusOK, path, nil); !strings.Contains(page, secret.Mask) {
				t.Errorf("%s shows it:\n%s", path, page)
			}
		}
	})
}

func TestASecretIsMaskedBeforeItIsCutOrFormatted(t *testing.T) {
	const key = "hush-__hush__-hush"
	h := NewHandler(Options{Chat: Chat{Secrets: secret.NewSet(key)}})
	for _, call := range []string{"line . 12", "abridge . 12", "prose ."} {
		var shown strings.Builder
		page := template.Must(template.Must(h.templates()["layout"].Clone()).New("call").Parse("{{" + call + "}}"))
		if err := page.Execute(&shown, key); err != nil || shown.String() != secret.Mask {
			t.Errorf("%s gives %q, %v", call, shown.String(), err)
		}
	}
}

func TestARefusedMessageLeavesNoFile(t *testing.T) {
	open(t, func(s *site) {
		s.logIn()
		s.expect(http.StatusBadRequest, "/send", url.Values{"id": {"1"}, "text": {strings.Repeat("x", inbox.MaxText+1)}, "file": {"a.csv"}})
		s.expect(http.StatusBadRequest, "/send", url.Values{"file": {"b.csv"}})
		s.expect(http.StatusOK, "/send", url.Values{"id": {"2"}, "file": {"c.csv"}})
		if held, _ := os.ReadDir(filepath.Join(s.home, "files")); len(held) != 1 {
			t.Errorf("%d files are held for the one that was taken", len(held))
		}
	})
}

func TestTheCookieIsSecureBehindTLSOnly(t *testing.T) {
	for places, want := range map[[2]string]bool{
		{"https://gateway.test", "Gateway.test"}:           true,
		{"https://gateway.test:443", "gateway.test"}:       true,
		{"https://gateway.test", "gateway.test:443"}:       true,
		{"https://gateway.test:8443", "gateway.test"}:      true,
		{"https://gateway.test:8443", "gateway.test:8443"}: true,
		{"https://gateway.test", "gateway.test:8484"}:      false,
		{"https://gateway.test", "localhost:8484"}:         false,
		{"http://gateway.test", "gateway.test"}:            false,
		{"", "localhost"}:                                  false,
	} {
		w := httptest.NewRecorder()
		NewHandler(Options{PublicURL: places[0]}).setCookie(w, &http.Request{Host: places[1]}, "x", time.Hour)
		if got := strings.Contains(w.Header().Get("Set-Cookie"), "Secure"); got != want {
			t.Errorf("%q: Secure is %v", places, got)
		}
	}
}

func TestEveryCardCanBeReachedAndThoseThatExpireComeFirst(t *testing.T) {
	open(t, func(s *site) {
		s.logIn()
		if err := store.Update(t.Context(), s.db, func(tx *store.Tx) {
			for range maxCards {
				s.handler.Inbox.Desk.Open(tx, approvals.Request{Text: "for good"})
			}
			s.handler.Inbox.Desk.Open(tx, approvals.Request{Text: "for an hour", Expires: tx.Now().Add(time.Hour)})
		}); err != nil {
			t.Fatal(err)
		}
		first := s.expect(http.StatusOK, "/inbox", nil)
		next := s.expect(http.StatusOK, "/inbox"+regexp.MustCompile(`\?from=[^"]+`).FindString(first), nil)
		if !strings.Contains(first, "for an hour") || strings.Count(first+next, "for good") != maxCards {
			t.Errorf("the second page is:\n%s", next)
		}
	})
}

func TestTheEditorReachesOnlyTheHandbookAndNoSecret(t *testing.T) {
	open(t, func(s *site) {
		s.logIn()
		if err := os.WriteFile(filepath.Join(s.home, "Ordinance.md"), []byte("Our key is "+apiKey), 0o600); err != nil {
			t.Fatal(err)
		}
		_, empty, _ := s.handler.Inbox.Router.Agents.Get("a").Shelf.Open(handbook.Persona)
		for _, name := range []string{"agent.toml", "../config.toml", "skills/../SKILL.md", "skills/x/../../../SKILL.md", "memories/../../x.md", "mcp.json", "Ordinance.md"} {
			if page := s.expect(http.StatusOK, "/agents/a?page="+url.QueryEscape(name), nil); strings.Contains(page, "<textarea") {
				t.Errorf("%s can be edited", name)
			}
			s.expect(http.StatusBadRequest, "/agents/a", url.Values{"id": {"1"}, "page": {name}, "version": {string(empty)}, "content": {"---\ndescription: x\n---"}})
		}
	})
}

func TestTheStreamCarriesEditsAndThePageGoesBack(t *testing.T) {
	open(t, func(s *site) {
		s.logIn()
		var last channels.MessageID
		for i := range pageSize + 1 {
			last = s.say(fmt.Sprint(i), channels.Markdown(fmt.Sprintf("message %d.", i+1)))
		}
		if page := s.expect(http.StatusOK, "/", nil); strings.Contains(page, "message 1.") || !strings.Contains(page, `href="/?before=2"`) {
			t.Error("the latest page should link to the first message, not hold it")
		}
		if page := s.expect(http.StatusOK, "/?before=2", nil); !strings.Contains(page, "message 1.") {
			t.Error("the first message is gone")
		}

		stream := s.request(fmt.Sprint("/?revision=", pageSize+1), nil, streamed)
		defer stream.Body.Close()
		if err := s.handler.Chat.Edit(t.Context(), address, last, channels.Part{Text: channels.Rich{{Text: "edited\n\ndata: forged"}}}); err != nil {
			t.Fatal(err)
		}
		lines := bufio.NewScanner(stream.Body)
		for lines.Scan() && !strings.Contains(lines.Text(), "entry-") {
			continue
		}
		if got := lines.Text(); strings.Count(got, "entry-") != 1 || !strings.Contains(got, "entry-201") || !strings.Contains(got, "forged") {
			t.Errorf("the stream sent %s", got)
		}
	})
}

func TestEveryWordIsThereAndIsUsed(t *testing.T) {
	source := sourceOf(t, "*.go", "templates/*.html")
	for _, m := range regexp.MustCompile(`(?:\{\{t |h\.word\()"(\w+)"`).FindAllStringSubmatch(source, -1) {
		if _, found := i18n.Page[m[1]]; !found {
			t.Errorf("there is no word %q", m[1])
		}
	}
	composed := regexp.MustCompile(`[._=]|^language$|^(persona|memory|ordinance)Hint$|^notServed$|^noConfigFile$|^modelIsNew$`)
	for name := range i18n.Page {
		if !strings.Contains(source, `"`+name+`"`) && !composed.MatchString(name) {
			t.Errorf("nothing uses %q", name)
		}
	}
}
