package admin

import (
	"embed"
	"io"
	"net/http"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/rs/zerolog"

	"goalpost/channels"
	"goalpost/channels/transport"
	"goalpost/dispatch/inbox"
	"goalpost/internal/i18n"
	"goalpost/internal/text"
)

//go:embed static
var static embed.FS

// maxBody holds a message of inbox.MaxText characters, however they are encoded.
const maxBody = 1 << 20

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// Handler serves the page.
type Handler struct {
	http.Handler
	chat   Chat
	inbox  channels.Inbox
	banner string
	token  string
	log    zerolog.Logger
}

// handlerFunc returns the errors that are the gateway's own. The visitor gets a
// plain sentence, and the log the cause.
type handlerFunc func(http.ResponseWriter, *http.Request) error

// NewHandler returns a handler with a new login token. A banner, if given, stands
// above the chat.
func NewHandler(chat Chat, events channels.Inbox, banner string, log zerolog.Logger) *Handler {
	h := &Handler{chat: chat, inbox: events, banner: banner, token: text.Random(32), log: log}
	mux := http.NewServeMux()
	mux.Handle("GET /static/", http.FileServerFS(static))
	for pattern, handle := range map[string]handlerFunc{
		"GET /login":             h.logIn,
		"POST /logout":           h.loggedIn(h.logOut),
		"GET /{$}":               h.loggedIn(h.page),
		"GET /events":            h.loggedIn(h.events),
		"GET /files/{id}/{name}": h.loggedIn(h.file),
		"POST /send":             h.loggedIn(h.send),
		"POST /press":            h.loggedIn(h.press),
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Security-Policy", contentPolicy)
			w.Header().Set("X-Content-Type-Options", "nosniff")
			w.Header().Set("Referrer-Policy", "same-origin")
			w.Header().Set("Cache-Control", "no-store")
			if err := handle(w, r); err != nil && r.Context().Err() == nil {
				h.log.Error().Err(err).Str("route", pattern).Msg("a web request failed")
				http.Error(w, chat.Language.Text(i18n.InternalError), http.StatusInternalServerError)
			}
		})
	}
	h.Handler = http.NewCrossOriginProtection().Handler(http.MaxBytesHandler(mux, maxBody))
	return h
}

// LoginPath is the path that logs a browser in, for as long as this handler lives.
func (h *Handler) LoginPath() string { return "/login?token=" + h.token }

var eventID = regexp.MustCompile(`^[\w-]{8,64}$`)

// form reads a posted event's id and one field, or answers why it cannot. The
// page makes the id, so that it can post again after a failure without harm.
func (h *Handler) form(w http.ResponseWriter, r *http.Request, field string) (id channels.EventID, value string, ok bool) {
	err := r.ParseForm()
	value = strings.TrimSpace(r.PostForm.Get(field))
	switch {
	case err != nil || utf8.RuneCountInString(value) > inbox.MaxText:
		http.Error(w, h.chat.Language.Text(i18n.MessageTooLong, inbox.MaxText), http.StatusRequestEntityTooLarge)
	case value == "" || !eventID.MatchString(r.PostForm.Get("id")):
		http.Error(w, h.chat.Language.Text(i18n.WebNotSent), http.StatusBadRequest)
	default:
		ok = true
	}
	return channels.EventID(r.PostForm.Get("id")), value, ok
}

func (h *Handler) file(w http.ResponseWriter, r *http.Request) error {
	if transport.ServeDownload(w, r, h.chat.Files, r.PathValue("id"), r.PathValue("name")) != nil {
		http.Error(w, h.chat.Language.Text(i18n.FileLinkGone), http.StatusNotFound)
	}
	return nil
}

func (h *Handler) send(w http.ResponseWriter, r *http.Request) error {
	id, message, ok := h.form(w, r, "text")
	if !ok {
		return nil
	}
	return h.chat.Submit(r.Context(), h.inbox, id, message)
}

func (h *Handler) press(w http.ResponseWriter, r *http.Request) error {
	id, button, ok := h.form(w, r, "button")
	if !ok {
		return nil
	}
	notice, err := h.chat.deliver(r.Context(), h.inbox, channels.Event{ID: id, Button: channels.ButtonID(button)})
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, err = io.WriteString(w, notice)
	return err
}
