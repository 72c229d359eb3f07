package config

import (
	"cmp"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/width"
)

// checker checks values, brings them to their clean form, and gathers every
// problem, so that one start reports them all.
type checker struct {
	// blind reads no secret.
	blind bool
	dir   string // against which "file:" paths are resolved
	// variables names the environment variable that a key's value came from.
	variables   map[string]string
	problems    []error
	secretFiles []string
}

func (k *checker) fail(key, format string, args ...any) {
	k.problems = append(k.problems, fmt.Errorf("%s: %s", cmp.Or(k.variables[key], key), fmt.Sprintf(format, args...)))
}

func (k *checker) config(c *Config, home string) {
	k.oneOf("language", &c.Language, "en", "ja")
	k.admin(&c.Admin)
	k.store(&c.Store)
	// Any less, and a conversation could be forgotten before the tasks that it has delegated.
	if days := c.Retention.Days; days != 0 && (days < 14 || days > 36_500) {
		k.fail("retention.days", "%d is neither between 14 and 36500, nor 0 for keeping everything", days)
	}
	k.models(c)
	k.mcpServer(&c.MCPServer)
	if c.Attachments.TranscriptionModel != "" {
		k.modelName("attachments.transcription_model", &c.Attachments.TranscriptionModel, c.Models)
		if m, found := c.Models[c.Attachments.TranscriptionModel]; found && !strings.HasPrefix(m.Protocol, "openai") {
			k.fail("attachments.transcription_model", "needs a server with OpenAI's audio transcriptions, and its protocol is %q", m.Protocol)
		}
	}
	k.webhooks(&c.Webhooks, c.Admin)
	k.channels(c)
	k.agents(c, home)
	k.goals(c)
	k.teams(c)
}

func (k *checker) mcpServer(s *MCPServer) {
	if s.Listen == "" {
		s.Token = ""
		return
	}
	if address, err := netip.ParseAddrPort(strings.Replace(s.Listen, "localhost:", "127.0.0.1:", 1)); err != nil || !address.Addr().IsLoopback() {
		k.fail("mcp_server.listen", `%q is not a loopback address and port such as "127.0.0.1:8486", or "" for off`, s.Listen)
	}
	s.Token = k.bearerToken("mcp_server.token", cmp.Or(s.Token, "env:GATEWAY_MCP_TOKEN"))
}

func (k *checker) admin(a *Admin) {
	if _, _, err := net.SplitHostPort(a.Listen); err != nil && a.Listen != "" {
		k.fail("admin.listen", `%q is not a host and port such as "127.0.0.1:8484", or "" for off`, a.Listen)
	}
	a.PublicURL = strings.TrimRight(a.PublicURL, "/")
	if k.baseURL("admin.public_url", a.PublicURL); strings.Count(a.PublicURL, "/") > 2 {
		k.fail("admin.public_url", "can have no path: the page needs a host name of its own")
	}
	if a.MetricsToken != "" {
		a.MetricsToken = k.bearerToken("admin.metrics_token", a.MetricsToken)
	}
}

func (k *checker) bearerToken(key, reference string) string {
	token, err := k.readSecret(reference)
	if err != nil {
		k.fail(key, "%v", err)
	} else if len(token) < 16 {
		k.fail(key, "needs at least 16 characters. `openssl rand -hex 16` makes one")
	}
	return token
}

// each checks named sections. Like every other key, a name is the same in any letter case.
func (k *checker) each[T any](table string, sections map[string]T, check func(key string, section T) T) map[string]T {
	checked := map[string]T{}
	for _, name := range slices.Sorted(maps.Keys(sections)) {
		if _, taken := checked[strings.ToLower(name)]; taken {
			k.fail(table+"."+name, "is defined twice")
		}
		checked[strings.ToLower(name)] = check(table+"."+name, sections[name])
	}
	return checked
}

func (k *checker) modelName(key string, name *string, models map[string]Model) {
	*name = strings.ToLower(*name)
	if _, found := models[*name]; !found {
		k.fail(key, "%q is not a name under [models]; those are %q", *name, slices.Sorted(maps.Keys(models)))
	}
}

func (k *checker) webhooks(w *Webhooks, admin Admin) {
	if _, port, err := net.SplitHostPort(w.Listen); err != nil {
		k.fail("webhooks.listen", `%q is not a host and port such as "127.0.0.1:8485"`, w.Listen)
	} else if w.Listen == admin.Listen && port != "0" {
		k.fail("webhooks.listen", "is the web chat's address. They are apart so that exposing one does not expose the other")
	}
	w.PublicURL = strings.TrimRight(w.PublicURL, "/")
	k.baseURL("webhooks.public_url", w.PublicURL)
}

func (k *checker) oneOf(key string, value *string, valid ...string) {
	if *value = strings.ToLower(width.Fold.String(*value)); !slices.Contains(valid, *value) {
		k.fail(key, "%q is not one of %q", *value, valid)
	}
}

func (k *checker) between(key string, value, low, high float64) {
	if inRange := value >= low && value <= high; !inRange {
		plain := func(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }
		k.fail(key, "%s is not between %s and %s", plain(value), plain(low), plain(high))
	}
}

// baseURL never quotes the value, which may hold a password.
func (k *checker) baseURL(key, value string) {
	switch u, err := url.Parse(value); {
	case value == "":
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "":
		k.fail(key, "is not a URL that starts with http:// or https://")
	case u.User != nil || u.RawQuery != "":
		k.fail(key, "must hold no user, password or query")
	}
}
