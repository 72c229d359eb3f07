package admin

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"

	"goalpost/channels"
	"goalpost/dispatch/inbox"
	"goalpost/internal/secret"
	"goalpost/internal/testkit"
	"goalpost/store/bolt"
)

type site struct {
	*testing.T
	chat    Chat
	handler *Handler
	client  *http.Client
	events  []channels.Event
}

func (s *site) Accept(_ context.Context, events []channels.Event) ([]channels.Receipt, error) {
	s.events = append(s.events, events...)
	return []channels.Receipt{{Notice: "noted"}}, nil
}

func visit(t *testing.T, play func(*site)) {
	synctest.Test(t, func(t *testing.T) {
		db, err := bolt.Open(filepath.Join(t.TempDir(), "store.db"))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { db.Close() })
		s := &site{T: t, chat: Chat{Store: db, Secrets: secret.NewSet("sk-key-for-tests")}}
		s.handler = NewHandler(s.chat, s, "", zerolog.Nop())
		s.client = testkit.Serve(t, s.handler)
		s.client.Jar, _ = cookiejar.New(nil)
		play(s)
	})
}

// request posts if there is a form.
func (s *site) request(path string, form url.Values, headers ...string) *http.Response {
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	req, _ := http.NewRequestWithContext(s.Context(), method, "http://gateway.test:8484"+path, strings.NewReader(form.Encode()))
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		req.Header.Set(name, value)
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
		s.Errorf("%s: status %d, want %d", path, res.StatusCode, status)
	}
	return string(content)
}

func (s *site) say(key string, text channels.Markdown) channels.MessageID {
	id, err := s.chat.Send(s.Context(), address, channels.Part{Key: key, Text: text.Render()})
	if err != nil {
		s.Fatal(err)
	}
	return id
}

func message(text string) url.Values {
	return url.Values{"id": {"message-1"}, "text": {text}, "button": {"b"}}
}

func TestEverythingNeedsALogin(t *testing.T) {
	visit(t, func(s *site) {
		closed := func() {
			t.Helper()
			for _, path := range []string{"/", "/events", "/login", "/login?token=wrong", "/files/id/name"} {
				s.expect(http.StatusUnauthorized, path, nil)
			}
			for _, path := range []string{"/send", "/press"} {
				s.expect(http.StatusUnauthorized, path, message("hi"))
			}
		}
		closed()
		s.expect(http.StatusOK, s.handler.LoginPath(), nil)
		s.expect(http.StatusForbidden, "/send", message("hi"), "Sec-Fetch-Site: same-site")
		s.expect(http.StatusForbidden, "/press", message("hi"), "Origin: http://gateway.test:9999")

		stream := s.request("/events", nil)
		defer stream.Body.Close()
		s.expect(http.StatusUnauthorized, "/logout", url.Values{})
		if _, err := io.ReadAll(stream.Body); err != nil {
			t.Errorf("logging out should end the stream: %v", err)
		}
		closed()

		s.expect(http.StatusOK, s.handler.LoginPath(), nil)
		kept := s.client.Jar.Cookies(&url.URL{Scheme: "http", Host: "gateway.test"})[0].String()
		time.Sleep(sessionLifetime)
		s.expect(http.StatusUnauthorized, "/", nil, "Cookie: "+kept)
		if len(s.events) > 0 {
			t.Errorf("events got through: %+v", s.events)
		}
	})
}

func TestPosting(t *testing.T) {
	visit(t, func(s *site) {
		s.expect(http.StatusOK, s.handler.LoginPath(), nil)
		s.expect(http.StatusBadRequest, "/send", message(" \n"))
		s.expect(http.StatusRequestEntityTooLarge, "/send", message(strings.Repeat("😀", inbox.MaxText+1)))
		for range 2 {
			s.expect(http.StatusOK, "/send", message("<script>sk-key-for-tests</script>"))
			s.say("reply", "<img src=x onerror=alert(1)> [a](javascript:alert(1))")
		}
		page := s.expect(http.StatusOK, "/", nil)
		if strings.Count(page, "<article") != 2 || !strings.Contains(page, "&lt;script&gt;[secret]") || strings.Contains(page, "<img src=x") || strings.Contains(page, `"javascript:`) {
			t.Errorf("want each message once, as text:\n%s", page)
		}
		if notice := s.expect(http.StatusOK, "/press", message("")); notice != "noted" || s.events[2].Button != "b" || s.events[2].From.ID != Operator {
			t.Errorf("got %q after %+v", notice, s.events)
		}
	})
}

func TestTheStreamCarriesEditsAndThePageGoesBack(t *testing.T) {
	visit(t, func(s *site) {
		s.expect(http.StatusOK, s.handler.LoginPath(), nil)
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

		stream := s.request(fmt.Sprint("/events?revision=", pageSize+1), nil)
		defer stream.Body.Close()
		if err := s.chat.Edit(t.Context(), address, last, channels.Part{Text: channels.Rich{{Text: "edited\n\ndata: forged"}}}); err != nil {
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
