package admin

import (
	"cmp"
	"context"
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"goalpost/internal/digest"
	"goalpost/internal/text"
	"goalpost/store"
)

// A login lasts sessionLifetime, and a link from [NewLoginPath] waits linkLifetime for its one use.
const sessionLifetime, linkLifetime = 30 * 24 * time.Hour, 15 * time.Minute

// These hold when each ends, under a hash of its secret, so that a copy of the store logs nobody in.
const (
	sessions store.Table[string, time.Time] = "web-session"
	links    store.Table[string, time.Time] = "web-link"
)

func hashed(secret string) string { return digest.Of([]byte(secret)).SHA256 }

func same(given, wanted string) bool {
	return subtle.ConstantTimeCompare([]byte(given), []byte(wanted)) == 1
}

const loginPath = "/login?token="

// LoginPath is the path that logs a browser in, for as long as this handler lives.
func (h *Handler) LoginPath() string { return loginPath + h.token }

// NewLoginPath returns a path that logs one browser in, soon.
func NewLoginPath(ctx context.Context, db store.Store) (string, error) {
	token := text.Random(32)
	return loginPath + token, store.Update(ctx, db, func(tx *store.Tx) { links.Put(tx, hashed(token), tx.Now().Add(linkLifetime)) })
}

// cookieName includes the port, because browsers share cookies between ports
// and two gateways would log each other out.
func cookieName(r *http.Request) string {
	_, port, _ := net.SplitHostPort(r.Host)
	return "goalpost" + port
}

// behindTLS reports whether a request came by way of an https public URL. A browser or a proxy
// may leave the port out of Host.
func (h *Handler) behindTLS(r *http.Request) bool {
	public, _ := url.Parse(h.PublicURL) // the config has checked it
	asked := url.URL{Host: r.Host}
	return public.Scheme == "https" && strings.EqualFold(asked.Hostname(), public.Hostname()) &&
		(asked.Port() == "" || asked.Port() == cmp.Or(public.Port(), "443"))
}

func (h *Handler) setCookie(w http.ResponseWriter, r *http.Request, value string, lifetime time.Duration) {
	//nolint:gosec // Secure only behind TLS: on loopback the page is plain HTTP
	http.SetCookie(w, &http.Cookie{
		Name: cookieName(r), Value: value, Path: "/", MaxAge: int(lifetime.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: h.behindTLS(r),
	})
}

// logIn leads to the first page either way, so that an old link still serves a browser that is logged in.
func (h *Handler) logIn(w http.ResponseWriter, r *http.Request) error {
	token, cookie := r.URL.Query().Get("token"), text.Random(32)
	var valid bool
	if err := store.Update(r.Context(), h.Chat.Store, func(tx *store.Tx) {
		ends, found := links.Get(tx, hashed(token))
		if found {
			links.Delete(tx, hashed(token))
		}
		if valid = same(token, h.token) || tx.Now().Before(ends); valid {
			sessions.Put(tx, hashed(cookie), tx.Now().Add(sessionLifetime))
		}
	}); err != nil {
		return err
	}
	if valid {
		h.setCookie(w, r, cookie, sessionLifetime)
	}
	http.Redirect(w, r, "/", http.StatusSeeOther)
	return nil
}

func (h *Handler) logOut(w http.ResponseWriter, r *http.Request) error {
	if err := store.Update(r.Context(), h.Chat.Store, func(tx *store.Tx) { sessions.Delete(tx, sessionOf(r)) }); err != nil {
		return err
	}
	h.setCookie(w, r, "", -time.Second)
	return outcome{Next: "/"}.write(w)
}

func sessionOf(r *http.Request) string {
	cookie, err := r.Cookie(cookieName(r))
	if err != nil {
		return "none"
	}
	return hashed(cookie.Value)
}

// loggedIn serves only requests with a live session, and ends them with it.
func (h *Handler) loggedIn(next handlerFunc) handlerFunc {
	return func(w http.ResponseWriter, r *http.Request) error {
		session := sessionOf(r)
		ctx, stop := store.While(r.Context(), h.Chat.Store, sessions.Key(session), func(tx *store.Tx) bool {
			_, found := sessions.Peek(tx, session)
			return found
		})
		defer stop()
		var ends time.Time
		if err := store.View(ctx, h.Chat.Store, func(tx *store.Tx) { ends, _ = sessions.Peek(tx, session) }); err != nil {
			return err
		}
		switch {
		case time.Now().Before(ends):
			ctx, cancel := context.WithDeadline(ctx, ends)
			defer cancel()
			return next(w, r.WithContext(ctx))
		case r.Method == http.MethodPost:
			return outcome{Notice: h.word("loginNeeded"), status: http.StatusUnauthorized}.write(w)
		}
		return h.show(w, "notice", frame{Status: http.StatusUnauthorized, Page: h.word("loginNeeded")})
	}
}

// scraped also serves a request that has the metrics token.
func (h *Handler) scraped(next handlerFunc) handlerFunc {
	return func(w http.ResponseWriter, r *http.Request) error {
		if h.MetricsToken != "" && same(r.Header.Get("Authorization"), "Bearer "+h.MetricsToken) {
			return next(w, r)
		}
		return h.loggedIn(next)(w, r)
	}
}
