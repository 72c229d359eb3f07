// Package admin serves the operator's pages, the web chat, and the probes and metrics.
//
// The server renders all markup. A page that is asked for as an event stream sends its live
// part again whenever that changes. A form posts the same event or command as a chat would.
// Only the probes and the static files are served without a login, and the metrics to their token.
package admin

import (
	"context"
	"embed"
	"errors"
	"html/template"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/rs/zerolog"

	"goalpost/dispatch/inbox"
	"goalpost/internal/i18n"
	"goalpost/internal/text"
	"goalpost/store"
)

// Options are what the pages show and act on.
type Options struct {
	Chat  Chat
	Inbox *inbox.Inbox
	Home  Home
	// Banner, if set, stands above every page.
	Banner string
	// PublicURL is where a proxy serves the pages, and MetricsToken opens /metrics. Both may be empty.
	PublicURL, MetricsToken string
	// Draining, if set, reports whether the gateway is on its way out.
	Draining func() bool
	Log      zerolog.Logger
}

// Home is what is kept in the gateway's files and processes, and not in its store.
type Home interface {
	// Settings returns those that may be changed here, or else why none may.
	Settings() ([]Setting, error)
	// Change writes new values for some of them.
	Change(context.Context, []Setting) error
	Roles() []string
	// Hire makes an agent, from a role if one is given, and has it join.
	Hire(ctx context.Context, id, role string) (warning string, _ error)
	Servers() []Server
}

// Handler serves the pages.
type Handler struct {
	http.Handler
	Options
	token     string
	templates func() map[string]*template.Template
}

// handlerFunc returns the errors that are the gateway's own. The visitor gets a
// plain sentence, and the log the cause.
type handlerFunc func(http.ResponseWriter, *http.Request) error

//go:embed static
var static embed.FS

// NewHandler returns a handler with a new login token.
func NewHandler(o Options) *Handler {
	h := &Handler{Options: o, token: text.Random(32)}
	h.templates = sync.OnceValue(h.parse) // which a gateway that nobody visits need not hold
	pages := http.NewServeMux()
	pages.Handle("GET /static/", http.FileServerFS(static))
	pages.Handle("GET /login", h.serve(h.logIn))
	pages.Handle("GET /metrics", h.serve(h.scraped(h.metrics)))
	for pattern, handle := range map[string]handlerFunc{
		"GET /{$}":                    h.page("chat", h.chat),
		"GET /inbox":                  h.page("inbox", h.inbox),
		"GET /goals":                  h.page("goals", h.goals),
		"GET /goals/new":              h.page("new", h.newGoal),
		"GET /goals/{goal}":           h.page("goal", h.goal),
		"GET /goals/{goal}/changes":   h.page("changes", h.changes),
		"GET /agents":                 h.page("agents", h.agents),
		"GET /agents/{agent}":         h.page("agent", h.agent),
		"GET /spend":                  h.page("spend", h.spend),
		"GET /health":                 h.page("health", h.health),
		"GET /activity":               h.page("activity", h.activity),
		"GET /settings":               h.page("settings", h.settings),
		"GET /":                       h.page("notice", h.notFound),
		"GET /paths":                  h.paths,
		"GET /files/{id}/{name}":      h.file,
		"GET /goals/{goal}/file":      h.deliverable,
		"POST /logout":                h.logOut,
		"POST /send":                  h.upload(h.send),
		"POST /press":                 h.action(h.press),
		"POST /reply":                 h.action(h.reply),
		"POST /goals":                 h.action(h.createGoal),
		"POST /goals/{goal}/steer":    h.action(h.steer),
		"POST /goals/{goal}/undo":     h.action(h.undo),
		"POST /agents":                h.action(h.hire),
		"POST /agents/{agent}/switch": h.action(h.switchAgent),
		"POST /agents/{agent}":        h.action(h.savePage),
		"POST /schedules":             h.action(h.directSchedule),
		"POST /health":                h.action(h.settleUnsent),
		"POST /settings":              h.action(h.saveSettings),
	} {
		pages.Handle(pattern, h.serve(h.loggedIn(handle)))
	}
	all := http.NewServeMux()
	all.HandleFunc("GET /healthz", alive)
	all.HandleFunc("GET /readyz", h.ready)
	all.Handle("/", h.guard(http.NewCrossOriginProtection().Handler(pages)))
	h.Handler = all
	return h
}

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// guard refuses a host name that is not ours, which another site may have pointed at this address.
func (h *Handler) guard(next http.Handler) http.Handler {
	public, _ := url.Parse(h.PublicURL) // the config has checked it
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("Cache-Control", "no-store")
		name := strings.ToLower((&url.URL{Host: r.Host}).Hostname())
		if net.ParseIP(name) == nil && name != "localhost" && (name == "" || !strings.EqualFold(name, public.Hostname())) {
			http.Error(w, h.word("wrongHost"), http.StatusMisdirectedRequest)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (h *Handler) serve(handle handlerFunc) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := handle(w, r); errors.Is(err, store.ErrUnavailable) {
			http.Error(w, h.Chat.Language.Text(i18n.StoreUnreachable), http.StatusServiceUnavailable)
		} else if err != nil && r.Context().Err() == nil {
			h.Log.Error().Err(err).Str("route", r.Pattern).Msg("a web request failed")
			http.Error(w, h.Chat.Language.Text(i18n.InternalError), http.StatusInternalServerError)
		}
	})
}

// word returns one of [i18n.Page].
func (h *Handler) word(name string, args ...any) string {
	return h.Chat.Language.Text(i18n.Page[name], args...)
}
