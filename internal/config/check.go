package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"slices"
	"strings"
)

// checker checks values, brings them to their clean form, and gathers every
// problem, so that one start reports them all.
type checker struct {
	dir string // against which "file:" paths are resolved
	// variables names the environment variable that a key's value came from.
	variables map[string]string
	problems  []error
}

func (k *checker) fail(key, format string, args ...any) {
	k.problems = append(k.problems, fmt.Errorf("%s: %s", cmp.Or(k.variables[key], key), fmt.Sprintf(format, args...)))
}

func (k *checker) config(c *Config, home string) {
	k.oneOf("language", &c.Language, "en", "ja")
	if _, _, err := net.SplitHostPort(c.Admin.Listen); err != nil && c.Admin.Listen != "" {
		k.fail("admin.listen", `%q is not a host and port such as "127.0.0.1:8484", or "" for off`, c.Admin.Listen)
	}
	c.Models = checkEach(k, "models", c.Models, k.model)
	if c.Attachments.TranscriptionModel != "" {
		k.modelName("attachments.transcription_model", &c.Attachments.TranscriptionModel, c.Models)
	}
	k.webhooks(&c.Webhooks, c.Admin)
	k.channels(c)
	k.agents(c, home)
	k.goals(c)
}

func (k *checker) model(key string, m Model) Model {
	m.Protocol = cmp.Or(m.Protocol, "openai")
	k.oneOf(key+".protocol", &m.Protocol, "openai")
	m.BaseURL = strings.TrimSuffix(strings.TrimRight(m.BaseURL, "/"), "/chat/completions")
	k.baseURL(key+".base_url", m.BaseURL)
	if m.Model == "" {
		k.fail(key+".model", "is missing: name the model to use")
	}
	// OpenAI's key is never sent to another server unless the config says so.
	if m.APIKey == "" && m.BaseURL == "" {
		m.APIKey = "env:" + envKey
	}
	var err error
	m.APIKey, err = readSecret(cmp.Or(m.APIKey, "none"), k.dir)
	if unset, ok := errors.AsType[unsetVariable](err); ok {
		m.needs = string(unset)
	} else if err != nil {
		k.fail(key+".api_key", "%v", err)
	}
	return m
}

// checkEach checks named sections. Like every other key, a name is the same in any letter case.
func checkEach[T any](k *checker, table string, sections map[string]T, check func(key string, section T) T) map[string]T {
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
	if *value = strings.ToLower(*value); !slices.Contains(valid, *value) {
		k.fail(key, "%q is not one of %q", *value, valid)
	}
}

func (k *checker) between(key string, value, low, high float64) {
	if inRange := value >= low && value <= high; !inRange {
		k.fail(key, "%v is not between %v and %v", value, low, high)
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
