package admin

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"goalpost/channels"
	"goalpost/dispatch/health"
	"goalpost/internal/i18n"
	"goalpost/store"
)

//go:embed page.html
var pageSource string

var templates = template.Must(template.New("page").Funcs(template.FuncMap{
	//nolint:gosec // Rich.HTML escapes all text, and links only to http, https and mailto
	"rich":    func(text channels.Rich) template.HTML { return template.HTML(text.HTML()) },
	"segment": url.PathEscape,
}).Parse(pageSource))

var pageWords = map[string]i18n.Phrase{
	"placeholder": i18n.WebPlaceholder, "send": i18n.WebSend, "logOut": i18n.WebLogOut,
	"earlier": i18n.WebEarlier, "latest": i18n.WebLatest, "empty": i18n.WebEmpty,
	"offline": i18n.WebOffline, "notSent": i18n.WebNotSent, "failedSends": i18n.HealthFailedSends,
}

type view struct {
	Language i18n.Language
	Banner   string
	Health   health.Report
	Entries  []Entry
	// Live is set on the latest page, which follows the transcript from Revision.
	Live     bool
	Revision int
}

// Word returns one of pageWords.
func (v view) Word(name string) string { return v.Language.Text(pageWords[name]) }

// Earlier returns the "before" of the previous page, or 0 if there is none.
func (v view) Earlier() int {
	if len(v.Entries) == 0 || v.Entries[0].Number == 1 {
		return 0
	}
	return v.Entries[0].Number
}

func (h *Handler) page(w http.ResponseWriter, r *http.Request) error {
	before, _ := strconv.Atoi(r.URL.Query().Get("before"))
	v := view{Language: h.chat.Language, Banner: h.banner, Live: before <= 0}
	if err := store.View(r.Context(), h.chat.Store, func(tx *store.Tx) {
		t, _ := transcripts.Peek(tx, address.Chat)
		v.Revision, v.Entries, v.Health = t.Revision, page(tx, before), health.Read(tx)
	}); err != nil {
		return err
	}
	return templates.Execute(w, v)
}

// events streams the pieces of the page that change. The page puts each in place
// of the element with the same id, or at the end of the chat.
func (h *Handler) events(w http.ResponseWriter, r *http.Request) error {
	ctx := r.Context()
	revision, _ := strconv.Atoi(r.URL.Query().Get("revision"))
	follower := h.chat.Follow(revision)
	defer follower.Stop()
	healthChanged, unwatch := h.chat.Store.Watch(health.Key())
	defer unwatch()

	w.Header().Set("Content-Type", "text/event-stream")
	for showHealth := true; ; {
		v := view{Language: h.chat.Language, Banner: h.banner}
		var err error
		if v.Entries, err = follower.Next(ctx); err != nil {
			return err
		}
		pieces := []string{"entries"}
		if showHealth {
			pieces = append(pieces, "health", "banner") // which a restart may have changed
			if err := store.View(ctx, h.chat.Store, func(tx *store.Tx) { v.Health = health.Read(tx) }); err != nil {
				return err
			}
		}
		if err := sendEvent(w, v, pieces); err != nil {
			return err
		}
		select {
		case <-follower.Changed:
			showHealth = false
		case <-healthChanged:
			showHealth = true
		case <-ctx.Done():
			return nil
		}
	}
}

func sendEvent(w http.ResponseWriter, v view, pieces []string) error {
	var html strings.Builder
	for _, name := range pieces {
		if err := templates.ExecuteTemplate(&html, name, v); err != nil {
			return err
		}
	}
	// As a JSON string, so that no line break in it can end the event.
	data, err := json.Marshal(html.String())
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintf(w, "retry: 1000\ndata: %s\n\n", data); err != nil {
		return err
	}
	return http.NewResponseController(w).Flush()
}
