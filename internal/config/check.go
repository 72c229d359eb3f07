package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"regexp"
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

func (k *checker) config(c *Config) {
	k.oneOf("language", &c.Language, "en", "ja")
	if _, _, err := net.SplitHostPort(c.Admin.Listen); err != nil && c.Admin.Listen != "" {
		k.fail("admin.listen", `%q is not a host and port such as "127.0.0.1:8484", or "" for off`, c.Admin.Listen)
	}
	// Like every other key, a model's name is the same in any letter case.
	models := map[string]Model{}
	for _, name := range slices.Sorted(maps.Keys(c.Models)) {
		if _, taken := models[strings.ToLower(name)]; taken {
			k.fail("models."+name, "is defined twice")
		}
		models[strings.ToLower(name)] = k.model("models."+name, c.Models[name])
	}
	c.Models, c.Dispatch.JudgeModel = models, strings.ToLower(c.Dispatch.JudgeModel)
	names := slices.Sorted(maps.Keys(models))
	if _, ok := c.Models[DefaultModel]; !ok {
		k.fail("models", "the agent uses [models.%s], and there are only %q", DefaultModel, names)
	} else if _, ok := c.Models[c.Dispatch.JudgeModel]; !ok {
		k.fail("dispatch.judge_model", "%q is not a name under [models]; those are %q", c.Dispatch.JudgeModel, names)
	}
	if c.Channels.Telegram != nil {
		k.telegram("channels.telegram", c.Channels.Telegram)
	} else if c.Admin.Listen == "" {
		k.fail("admin.listen", "the web chat is off and there is no channel, so nobody could reach the gateway")
	}
	loop := &c.GoalLoop
	k.between("goal_loop.iteration_cap", float64(loop.IterationCap), 1, 100)
	k.between("goal_loop.iteration_cap_simple", float64(loop.IterationCapSimple), 1, 100)
	k.between("goal_loop.wall_clock_hours", loop.WallClockHours, 0.0001, 8760)
	k.between("goal_loop.max_concurrent", float64(loop.MaxConcurrent), 1, 10_000)
	k.oneOf("goal_loop.resume_on_restart", &loop.ResumeOnRestart, "pause", "auto")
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

var (
	telegramToken = regexp.MustCompile(`^\d+:[\w-]+$`)
	telegramUser  = regexp.MustCompile(`^[1-9]\d*$`)
)

func (k *checker) telegram(key string, t *Telegram) {
	var err error
	if t.Token, err = readSecret(cmp.Or(t.Token, "env:"+envTelegram), k.dir); err != nil {
		k.fail(key+".token", "%v. To run without Telegram, take [%s] out", err, key)
	} else if !telegramToken.MatchString(t.Token) {
		k.fail(key+".token", "the value is not a bot token, which is digits, a colon and letters")
	}
	k.baseURL(key+".base_url", t.BaseURL)
	t.Pace = cmp.Or(t.Pace, new(true))
	k.telegramUsers(key+".owners", t.Owners, false)
	k.telegramUsers(key+".allow", t.Allow, true)
}

func (k *checker) telegramUsers(key string, ids []ID, mayBeEveryone bool) {
	for i, id := range ids {
		ids[i] = ID(strings.TrimPrefix(string(id), "telegram:")) // as `gateway pair` prints it
		if !telegramUser.MatchString(string(ids[i])) && (id != Everyone || !mayBeEveryone) {
			k.fail(key, "%q is not a numeric user id. To learn someone's, have them write to the bot and run `gateway pair`", id)
		}
	}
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
