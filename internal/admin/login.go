package admin

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"net"
	"net/http"
	"time"

	"goalpost/internal/i18n"
	"goalpost/internal/text"
	"goalpost/store"
)

const sessionLifetime = 30 * 24 * time.Hour

// sessions holds when each login ends, under a hash of its cookie, so that a
// copy of the store logs nobody in.
const sessions store.Table[string, time.Time] = "web-session"

func sessionKey(cookie string) string {
	sum := sha256.Sum256([]byte(cookie))
	return hex.EncodeToString(sum[:])
}

// cookieName includes the port, because browsers share cookies between ports
// and two gateways would log each other out.
func cookieName(r *http.Request) string {
	_, port, _ := net.SplitHostPort(r.Host)
	return "goalpost" + port
}

func setCookie(w http.ResponseWriter, r *http.Request, value string, lifetime time.Duration) {
	//nolint:gosec // not Secure: the page is plain HTTP on loopback
	http.SetCookie(w, &http.Cookie{
		Name: cookieName(r), Value: value, Path: "/", MaxAge: int(lifetime.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode,
	})
}

func (h *Handler) logIn(w http.ResponseWriter, r *http.Request) error {
	if subtle.ConstantTimeCompare([]byte(r.URL.Query().Get("token")), []byte(h.token)) != 1 {
		// An old link still leads a browser that is logged in to the page.
		http.Redirect(w, r, "/", http.StatusSeeOther)
		return nil
	}
	cookie := text.Random(32)
	if err := store.Update(r.Context(), h.chat.Store, func(tx *store.Tx) {
		sessions.Put(tx, sessionKey(cookie), tx.Now().Add(sessionLifetime))
	}); err != nil {
		return err
	}
	setCookie(w, r, cookie, sessionLifetime)
	http.Redirect(w, r, "/", http.StatusSeeOther)
	return nil
}

func (h *Handler) logOut(w http.ResponseWriter, r *http.Request) error {
	if err := store.Update(r.Context(), h.chat.Store, func(tx *store.Tx) { sessions.Delete(tx, sessionOf(r)) }); err != nil {
		return err
	}
	setCookie(w, r, "", -time.Second)
	http.Redirect(w, r, "/", http.StatusSeeOther)
	return nil
}

func sessionOf(r *http.Request) string {
	cookie, err := r.Cookie(cookieName(r))
	if err != nil {
		return "none"
	}
	return sessionKey(cookie.Value)
}

// loggedIn serves only requests with a live session, and ends them with it.
func (h *Handler) loggedIn(next handlerFunc) handlerFunc {
	return func(w http.ResponseWriter, r *http.Request) error {
		session := sessionOf(r)
		live := func(tx *store.Tx) bool {
			ends, _ := sessions.Peek(tx, session)
			return tx.Now().Before(ends)
		}
		ctx, stop := store.While(r.Context(), h.chat.Store, sessions.Key(session), live)
		defer stop()
		var ok bool
		if err := store.View(ctx, h.chat.Store, func(tx *store.Tx) { ok = live(tx) }); err != nil {
			return err
		}
		if !ok {
			http.Error(w, h.chat.Language.Text(i18n.WebLoginNeeded), http.StatusUnauthorized)
			return nil
		}
		return next(w, r.WithContext(ctx))
	}
}
