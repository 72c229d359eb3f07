package line

import (
	"crypto/hmac"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"goalpost/channels"
	"goalpost/channels/transport"
	"goalpost/internal/i18n"
	"goalpost/internal/secret"
)

// LINE has no message for a file, so a file goes as a link that works this long.
const linkDays = 7

// link is the same on every try, as a retry key demands.
func (c *Channel) link(file channels.File) string {
	expires := strconv.FormatInt(file.Made.AddDate(0, 0, linkDays).Unix(), 10)
	return strings.Join([]string{c.config.PublicURL, "files", file.ID, expires, c.signature(file.ID, expires, file.Name), url.PathEscape(file.Name)}, "/")
}

func (c *Channel) signature(id, expires, name string) string {
	return secret.Sign(c.config.Secret, strings.Join([]string{"file link", id, expires, name}, "/"))[:32]
}

// serveFile serves a download only, so that nothing a model wrote runs on this origin.
func (c *Channel) serveFile(w http.ResponseWriter, r *http.Request) {
	id, expires, name := r.PathValue("id"), r.PathValue("expires"), r.PathValue("name")
	until, _ := strconv.ParseInt(expires, 10, 64)
	if hmac.Equal([]byte(r.PathValue("signature")), []byte(c.signature(id, expires, name))) && time.Now().Unix() < until {
		if transport.ServeDownload(w, r, c.config.Files, id, name) == nil {
			return
		}
	}
	http.Error(w, c.config.Language.Text(i18n.FileLinkGone), http.StatusNotFound)
}
