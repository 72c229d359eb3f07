package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Platform is the value of a channel's "platform".
type Platform string

// The platforms.
const (
	Telegram Platform = "telegram"
	Discord  Platform = "discord"
	Slack    Platform = "slack"
	LINE     Platform = "line"
)

// Channel is [channels.<name>]. Each secret is where to find it in the file, and
// the secret itself after Load.
type Channel struct {
	Platform      Platform `koanf:"platform"`
	Token         string   `koanf:"token"`
	AppToken      string   `koanf:"app_token"`
	SigningSecret string   `koanf:"signing_secret"`
	ChannelSecret string   `koanf:"channel_secret"`
	BaseURL       string   `koanf:"base_url"`
	Webhook       bool     `koanf:"webhook"`
	Owners        []ID     `koanf:"owners"`
	Allow         []ID     `koanf:"allow"`
	AllowGroups   []ID     `koanf:"allow_groups"`
	// Pace is never nil after Load.
	Pace  *bool `koanf:"pace"`
	fault error
}

// Fault says why one of the channel's secrets cannot be used, or is nil. That
// takes this channel down and no other.
func (c Channel) Fault() error { return c.fault }

// ID is a platform's id, written as a string or as a number.
type ID string

// Everyone stands for every user in an allow list.
const Everyone ID = "*"

// WebChannel is the web chat's name, for a binding.
const WebChannel = "web"

// credential is a secret that a platform needs.
type credential struct {
	variable string
	// shape, if set, keeps another service's secret from being sent by mistake.
	shape *regexp.Regexp
	is    string
}

var platforms = map[Platform]struct {
	token       credential
	user, group *regexp.Regexp
	userIs      string
	clean       func(string) string
}{
	Telegram: {
		token: credential{"TELEGRAM_BOT_TOKEN", regexp.MustCompile(`^\d+:[\w-]+$`), "a bot token, which is digits, a colon and letters"},
		user:  regexp.MustCompile(`^[1-9]\d*$`), group: regexp.MustCompile(`^-\d+$`), userIs: "a numeric user id", clean: strings.ToLower,
	},
	Discord: {
		token: credential{variable: "DISCORD_BOT_TOKEN"},
		user:  regexp.MustCompile(`^\d+$`), group: regexp.MustCompile(`^\d+$`), userIs: "a numeric user id", clean: strings.ToLower,
	},
	Slack: {
		token: credential{"SLACK_BOT_TOKEN", regexp.MustCompile(`^xox`), "a bot token, which starts with xoxb-"},
		user:  regexp.MustCompile(`^[UW]\w+$`), group: regexp.MustCompile(`^[CGT]\w+$`), userIs: "a member id such as U012AB3CD", clean: strings.ToUpper,
	},
	LINE: {
		token: credential{variable: "LINE_CHANNEL_ACCESS_TOKEN"},
		user:  regexp.MustCompile(`^U\w+$`), group: regexp.MustCompile(`^[CR]\w+$`), userIs: "a user id, which starts with U",
		clean: func(id string) string {
			return strings.ToUpper(id[:min(1, len(id))]) + strings.ToLower(id[min(1, len(id)):])
		},
	},
}

var (
	appToken      = credential{"SLACK_APP_TOKEN", regexp.MustCompile(`^xapp-`), "an app-level token, which starts with xapp-"}
	signingSecret = credential{variable: "SLACK_SIGNING_SECRET"}
	channelSecret = credential{variable: "LINE_CHANNEL_SECRET"}

	channelName = regexp.MustCompile(`^[a-z][a-z\d_-]{0,31}$`)
)

// channelsFromEnvironment turns on each platform whose token is set.
func (k *checker) channelsFromEnvironment() map[string]Channel {
	found := map[string]Channel{}
	for name, p := range platforms {
		if env(p.token.variable) != "" {
			found[string(name)], k.variables["channels."+string(name)+".token"] = Channel{}, p.token.variable
		}
	}
	return found
}

// IdleTokens names the variables that hold a bot's token, but that no section has asked for.
func (c Config) IdleTokens() (variables []string) {
	for name, p := range platforms {
		if env(p.token.variable) != "" && !slices.ContainsFunc(slices.Collect(maps.Values(c.Channels)), func(ch Channel) bool { return ch.Platform == name }) {
			variables = append(variables, p.token.variable)
		}
	}
	slices.Sort(variables)
	return variables
}

func (k *checker) channels(c *Config) {
	c.Channels = k.each("channels", c.Channels, k.channel)
	var faults []error
	tokens := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(c.Channels)) {
		channel := c.Channels[name]
		if channel.fault != nil {
			faults = append(faults, channel.fault)
		} else if other, taken := tokens[channel.Token]; taken && channel.Token != "" {
			k.fail("channels."+name+".token", "is the token of [channels.%s]. Each channel needs a bot of its own", other)
		}
		tokens[channel.Token] = name
		if channel.Webhook && channel.Platform == Telegram && c.Webhooks.PublicURL == "" {
			k.fail("channels."+name+".webhook", "needs public_url under [webhooks], to tell Telegram where to deliver")
		}
	}
	switch {
	case len(c.Channels) == 0 && c.Admin.Listen == "":
		k.fail("admin.listen", "the web chat is off and there is no channel, so nobody could reach the gateway")
	case len(faults) == len(c.Channels):
		k.problems = append(k.problems, faults...) // with no other to go on for, it is best known at once
	}
}

func (k *checker) channel(key string, c Channel) Channel {
	name := strings.ToLower(strings.TrimPrefix(key, "channels."))
	known := slices.Sorted(maps.Keys(platforms))
	c.Platform = Platform(strings.ToLower(cmp.Or(string(c.Platform), name)))
	p, found := platforms[c.Platform]
	switch {
	case !channelName.MatchString(name) || name == WebChannel || name == "cli" || name == "mcp":
		k.fail(key, "a channel's name is up to 32 letters, digits, - and _, and none of web, cli and mcp")
		return c
	case !found && string(c.Platform) == name:
		nearest := slices.MinFunc(known, func(a, b Platform) int {
			return levenshtein.ComputeDistance(name, string(a)) - levenshtein.ComputeDistance(name, string(b))
		})
		k.fail(key, `is no platform; the nearest valid key is "channels.%s". A channel of another name needs platform, one of %q`, nearest, known)
		return c
	case !found:
		k.fail(key+".platform", "%q is not one of %q", c.Platform, known)
		return c
	}
	k.credential(key, "token", &c, &c.Token, p.token, true)
	k.credential(key, "app_token", &c, &c.AppToken, appToken, c.Platform == Slack && !c.Webhook)
	k.credential(key, "signing_secret", &c, &c.SigningSecret, signingSecret, c.Platform == Slack && c.Webhook)
	k.credential(key, "channel_secret", &c, &c.ChannelSecret, channelSecret, c.Platform == LINE)
	if c.Webhook && c.Platform == Discord {
		k.fail(key+".webhook", "Discord delivers messages over its websocket only")
	}
	k.baseURL(key+".base_url", c.BaseURL)
	c.Pace = cmp.Or(c.Pace, new(true))

	ids := func(field string, list []ID, valid func(string) bool, advice string) {
		for i, id := range list {
			list[i] = ID(p.clean(strings.TrimPrefix(string(id), name+":"))) // as `gateway pair` prints it
			if !valid(string(list[i])) {
				k.fail(key+"."+field, "%q is not %s", id, advice)
			}
		}
	}
	aUser := p.userIs + ". To learn someone's, have them write to the bot and run `gateway pair`"
	ids("owners", c.Owners, p.user.MatchString, aUser)
	ids("allow", c.Allow, func(id string) bool { return ID(id) == Everyone || p.user.MatchString(id) }, aUser+". Groups go in allow_groups")
	ids("allow_groups", c.AllowGroups, p.group.MatchString, "the id of a group, server or workspace. An owner's /agent in a group shows its id")
	return c
}

// credential reads a secret into value if the channel needs it, and refuses it if not.
func (k *checker) credential(section, field string, c *Channel, value *string, want credential, needed bool) {
	key := section + "." + field
	if !needed {
		if *value != "" {
			k.fail(key, "is not used on %s with webhook = %t", c.Platform, c.Webhook)
		}
		*value = ""
		return
	}
	if *value == "" && !strings.EqualFold(section, "channels."+string(c.Platform)) {
		k.fail(key, "is missing. Only [channels.%s] takes it from %s", c.Platform, want.variable)
		return
	}
	var err error
	switch *value, err = k.readSecret(cmp.Or(*value, "env:"+want.variable)); {
	case errors.Is(err, errLiteral):
		k.fail(key, "%v", err)
		return
	case err == nil && *value == "":
		err = errors.New(`cannot be "none"`)
	case err == nil && want.shape != nil && !k.blind && !want.shape.MatchString(*value):
		err = errors.New("the value is not " + want.is)
	}
	if err != nil && c.fault == nil {
		c.fault = fmt.Errorf("%s: %w", cmp.Or(k.variables[key], key), err)
	}
}
