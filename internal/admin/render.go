package admin

import (
	"cmp"
	"embed"
	"html/template"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"goalpost/channels"
	"goalpost/dispatch/approvals"
	"goalpost/dispatch/goals"
	"goalpost/dispatch/health"
	"goalpost/dispatch/spend"
	"goalpost/dispatch/waves"
	"goalpost/goal"
	"goalpost/internal/llm"
	"goalpost/internal/text"
	"goalpost/store"
)

// Each page's template defines "title" and "main", and "live" if that part of it follows the store.
//
//go:embed templates
var sources embed.FS

func (h *Handler) parse() map[string]*template.Template {
	// What cuts or formats a text masks it first, since half a secret would not be recognised.
	lang, hide := h.Chat.Language, h.Chat.Secrets.Hide
	//nolint:gosec // Rich.HTML escapes all text, and links only to http, https and mailto
	rich := func(text channels.Rich) template.HTML { return template.HTML(text.HTML()) }
	prose := func(text string) template.HTML { return rich(channels.Markdown(hide(text)).Render()) }
	layout := template.Must(template.New("layout.html").Funcs(template.FuncMap{
		"t": h.word, "say": lang.Text, "number": lang.Number, "rich": rich, "segment": url.PathEscape, "dollars": spend.Dollars,
		"markdown": func(text channels.Markdown) template.HTML { return prose(string(text)) },
		"prose":    prose,
		"abridge":  func(s string, limit int) string { return text.Abridge(hide(s), limit) },
		"line":     func(s string, limit int) string { return text.Clip(text.OneLine(text.Clip(hide(s), 2*limit)), limit) },
		"state":    func(s goal.State) string { return lang.Text(goals.StateName(s)) },
		"usage":    func(u llm.Usage) string { return spend.Describe(lang, u) },
		"when":     func(at time.Time) string { return at.Local().Format(time.DateTime) },
		"standing": func(t waves.Task) string { return t.Standing(lang) },
		"language": func() string { return string(lang) },
	}).ParseFS(sources, "templates/layout.html"))
	all := map[string]*template.Template{}
	names, _ := fs.Glob(sources, "templates/*.html") // the pattern is good
	for _, name := range names {
		all[strings.TrimSuffix(path.Base(name), ".html")] = template.Must(template.Must(layout.Clone()).ParseFS(sources, name))
	}
	return all
}

// maxCounted bounds what a badge or a gauge counts.
const maxCounted = 10_000

// frame is a page with what stands around it.
type frame struct {
	Page   any
	Status int
	Banner string
	// Links is nil for a visitor who is not logged in.
	Links []link
	// Stream is where its live parts come from.
	Stream string
}

type link struct {
	Name, Path string
	Current    bool
	// Badge counts what needs attention there.
	Badge int
}

// visit is one reading of a page.
type visit struct {
	*http.Request
	tx     *store.Tx
	status int
	// A stream reads its page again and again. It has been sent the chat up to revision.
	streaming bool
	revision  int
}

func (v *visit) query(name string) string { return v.URL.Query().Get(name) }

// notFound is the page of an address that has none.
func (h *Handler) notFound(v *visit) any {
	v.status = http.StatusNotFound
	return h.word("notFound")
}

func (h *Handler) read(v *visit, load func(*visit) any) (f frame, err error) {
	err = store.View(v.Context(), h.Chat.Store, func(tx *store.Tx) {
		v.tx, f.Banner = tx, h.Banner
		if load != nil {
			f.Page = load(v)
		}
		troubled := slices.DeleteFunc(health.Read(tx).Channels, func(c health.Channel) bool { return c.State != health.Down && c.State != health.Degraded })
		badges := map[string]int{"inbox": approvals.Count(tx, maxCounted), "health": len(troubled) + health.CountUnsent(tx, maxCounted)}
		section, _, _ := strings.Cut(v.URL.Path[1:], "/")
		for _, name := range []string{"", "inbox", "goals", "agents", "spend", "health", "activity", "settings"} {
			f.Links = append(f.Links, link{h.word(cmp.Or(name, "chat")), "/" + name, name == section, badges[name]})
		}
	})
	query := v.URL.Query()
	query.Set("revision", strconv.Itoa(v.revision))
	f.Status, f.Stream = v.status, v.URL.EscapedPath()+"?"+query.Encode()
	return f, err
}

// page serves what load reads, whole or as a stream.
func (h *Handler) page(name string, load func(*visit) any) handlerFunc {
	return func(w http.ResponseWriter, r *http.Request) error {
		v := &visit{Request: r, status: http.StatusOK, streaming: r.Header.Get("Accept") == "text/event-stream"}
		if v.streaming {
			v.revision, _ = strconv.Atoi(v.query("revision"))
			return h.stream(w, v, name, load)
		}
		f, err := h.read(v, load)
		if err != nil {
			return err
		}
		return h.show(w, name, f)
	}
}

func (h *Handler) render(name, part string, f frame) (string, error) {
	if f.Status != http.StatusOK {
		name, part = "notice", strings.Replace(part, "pieces", "frame", 1)
	}
	var html strings.Builder
	err := h.templates()[name].ExecuteTemplate(&html, part, f)
	return h.Chat.Secrets.Hide(html.String()), err
}

func (h *Handler) show(w http.ResponseWriter, name string, f frame) error {
	html, err := h.render(name, "layout.html", f)
	if err == nil {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(f.Status)
		_, err = io.WriteString(w, html)
	}
	return err
}
