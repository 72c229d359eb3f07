package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"os"
	"slices"
	"strings"

	"goalpost/internal/llm/wires"
)

// Draft is a first config.toml that is not written yet: one model, and at most one platform.
type Draft struct {
	Language, Listen string

	Protocol, ModelURL, Model string
	Key                       *Secret

	// Platform is empty for the web chat alone.
	Platform    Platform
	PlatformURL string
	Secrets     []*Secret
	Owner       ID
	Webhooks    Webhooks
}

// Platforms returns the name of each platform.
func Platforms() []Platform { return slices.Sorted(maps.Keys(platforms)) }

// Path returns where a home's config.toml is.
func Path(home string) string { return locate(home, "") }

// UsualProtocol returns the protocol that the environment points to.
func UsualProtocol() string {
	return (&checker{variables: map[string]string{}}).modelFromEnvironment().Protocol
}

// UsualModel returns the server and the model that a protocol has without a config.
// The model is empty if there is no telling.
func UsualModel(protocol string) (baseURL, model string) {
	own := wires.Protocols[protocol].BaseURL
	for _, v := range vendors {
		if wires.Protocols[v.protocol].BaseURL != own {
			continue
		}
		if baseURL, model = env(v.prefix+"_BASE_URL"), env(v.prefix+"_MODEL"); baseURL == "" {
			model = cmp.Or(model, v.model)
		}
	}
	return cmp.Or(baseURL, own), model
}

// CheckURL says why value is no base URL. It may be empty.
func CheckURL(value string) error {
	var k checker
	k.baseURL("the address", value)
	return errors.Join(k.problems...)
}

// CleanUser returns a user's id as the platform has it.
func CleanUser(platform Platform, typed string) (ID, error) {
	p := platforms[platform]
	id := p.clean(strings.TrimPrefix(strings.ToLower(typed), string(platform)+":"))
	if !p.user.MatchString(id) {
		return "", errors.New("an owner is given by " + p.userIs)
	}
	return ID(id), nil
}

// CheckListen says what is wrong with the addresses that the draft listens at.
func (d *Draft) CheckListen() error {
	var k checker
	if _, _, err := net.SplitHostPort(d.Listen); err != nil {
		k.fail("admin.listen", `%q is not a host and port such as "127.0.0.1:8484"`, d.Listen)
	}
	k.webhooks(&d.Webhooks, Admin{Listen: d.Listen})
	return errors.Join(k.problems...)
}

// Settings returns as much of the draft as a model and a channel are built from.
func (d *Draft) Settings() (Config, error) {
	var k checker
	c := Defaults()
	c.Language, c.Webhooks = d.Language, d.Webhooks
	k.webhooks(&c.Webhooks, Admin{})
	model := k.model("models."+DefaultModel, Model{Protocol: d.Protocol, BaseURL: d.ModelURL, Model: d.Model, APIKey: "none"})
	model.APIKey = d.Key.value
	c.Models = map[string]Model{DefaultModel: model}
	if d.Platform != "" {
		values := map[string]string{}
		for _, s := range d.Secrets {
			values[s.Key] = s.value
		}
		c.Channels = map[string]Channel{string(d.Platform): {
			Platform: d.Platform, BaseURL: d.PlatformURL, Pace: new(true),
			Token: values["token"], AppToken: values["app_token"], ChannelSecret: values["channel_secret"],
		}}
	}
	return c, errors.Join(k.problems...)
}

// Write keeps the secrets that have no place yet, and writes config.toml into the keeper's
// home, if a gateway would start with it. It returns where it has moved an earlier one, which
// only replace allows.
func (d *Draft) Write(keeper Keeper, replace bool) (earlier string, _ error) {
	path := Path(keeper.Home)
	if _, err := os.Lstat(path); err == nil && !replace {
		return "", fmt.Errorf("%s: %w", path, fs.ErrExist)
	} else if err == nil {
		earlier = unusedPath(path + ".old")
	}
	err := d.Key.keep(keeper, "model")
	for _, s := range d.Secrets {
		err = cmp.Or(err, s.keep(keeper, string(d.Platform)))
	}
	if err != nil {
		return "", fmt.Errorf("cannot keep a secret: %w", err)
	}
	trial := unusedPath(path + ".new")
	if err := writePrivate(trial, d.toml()); err != nil {
		return "", err
	}
	defer os.Remove(trial)
	if _, err := Load(keeper.Home, trial); err != nil {
		return "", fmt.Errorf("the config was not written, since the gateway would not start with it: %w", err)
	}
	if earlier != "" {
		if err := os.Rename(path, earlier); err != nil {
			return "", err
		}
	}
	return earlier, writePrivate(path, d.toml())
}

// unusedPath numbers a path at which there is a file already.
func unusedPath(path string) string {
	return numbered(path, func(free string) bool {
		_, err := os.Lstat(free)
		return err != nil
	})
}

func (d *Draft) toml() string {
	lines := []string{
		"# Goalpost's settings. config.toml.example explains every key, and `gateway doctor` checks them.",
		"# A secret is never written here, only where it is: env:NAME, file:PATH or keyring:NAME.",
		"",
	}
	set := func(key, value string) {
		if value != "" {
			lines = append(lines, fmt.Sprintf("%s = %q", key, value))
		}
	}
	section := func(name, comment string) { lines = append(lines, "", "# "+comment, "["+name+"]") }
	set("language", d.Language)
	section("admin", "The web chat. The gateway prints its login link at each start.")
	set("listen", d.Listen)
	section("models."+DefaultModel, "It does the work, and judges it unless [dispatch] judge_model names another.")
	set("protocol", d.Protocol)
	set("base_url", d.ModelURL)
	set("model", d.Model)
	set(d.Key.Key, d.Key.Reference)
	if d.Platform != "" {
		section("channels."+string(d.Platform), "Only owners, and those let in with `gateway pair`, reach a model.")
		for _, s := range d.Secrets {
			set(s.Key, s.Reference)
		}
		set("base_url", d.PlatformURL)
		if d.Owner != "" {
			lines = append(lines, fmt.Sprintf("owners = [%q]", d.Owner))
		}
	}
	if d.Webhooks.PublicURL != "" {
		section("webhooks", "A proxy with TLS must lead from public_url to listen.")
		set("listen", d.Webhooks.Listen)
		set("public_url", d.Webhooks.PublicURL)
	}
	return strings.Join(lines, "\n") + "\n"
}
