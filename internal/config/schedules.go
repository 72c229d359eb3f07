package config

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/width"

	"goalpost/internal/schedule"
)

// Proactive is [proactive] in agent.toml.
type Proactive struct {
	Channel    string `koanf:"channel"`
	Timezone   string `koanf:"timezone"`
	QuietHours string `koanf:"quiet_hours"`

	// Load reads these from the three above.
	Place Place
	Zone  schedule.Zone
	Quiet schedule.Hours
}

// Place is a chat, or a thread in it.
type Place struct {
	Channel, Chat, Thread string
	// Group is set unless the chat is known to be private.
	Group bool
}

// Schedule is one of [[schedules]].
type Schedule struct {
	Name   string `koanf:"name"`
	Every  string `koanf:"every"`
	Daily  string `koanf:"daily"`
	Weekly string `koanf:"weekly"`

	Request  string   `koanf:"request"`
	Goal     string   `koanf:"goal"`
	Criteria []string `koanf:"criteria"`

	Precheck         Probe  `koanf:"precheck"`
	Acceptance       Probe  `koanf:"acceptance"`
	MaxAttempts      int    `koanf:"max_attempts"`
	AutoApprovePlans bool   `koanf:"auto_approve_plans"`
	Conversation     string `koanf:"conversation"`
	Urgent           bool   `koanf:"urgent"`

	// Rule is set by Load.
	Rule schedule.Rule
}

// Probe is a schedule's pre-check or acceptance check.
type Probe struct {
	Command     Command `koanf:"command"`
	Signal      string  `koanf:"signal"`
	TimeoutSecs float64 `koanf:"timeout_secs"`
}

// In characters, maxProbe lets a card show two commands whole.
const maxProbe, maxScheduled = 600, 32_000

func (k *checker) schedules(a *Agent) {
	p := &a.Proactive
	var err error
	if p.Zone, err = schedule.ParseZone(p.Timezone); err != nil {
		k.fail("proactive.timezone", "%v", err)
	}
	if p.QuietHours != "" {
		if p.Quiet, err = schedule.ParseHours(p.QuietHours, p.Zone); err != nil {
			k.fail("proactive.quiet_hours", "%v", err)
		}
	}
	names := map[string]bool{}
	for i := range a.Schedules {
		s, key := &a.Schedules[i], fmt.Sprintf("schedules[%d]", i)
		if s.Name = strings.ToLower(width.Fold.String(s.Name)); names[s.Name] || !isName(agentID, s.Name) {
			k.fail(key+".name", "needs a name of its own, of up to 40 letters, digits, - and _")
		}
		names[s.Name] = true
		k.rule(key, s)
		k.work(key, s)
		k.probe(key+".precheck", &s.Precheck, a)
		k.probe(key+".acceptance", &s.Acceptance, a)
	}
}

func (k *checker) rule(key string, s *Schedule) {
	given := map[string]string{"every": s.Every, "daily": s.Daily, "weekly": s.Weekly}
	maps.DeleteFunc(given, func(_, value string) bool { return value == "" })
	if len(given) != 1 {
		k.fail(key, `needs one of every = "10m", daily = "09:00" and weekly = "thu 17:00"`)
		return
	}
	for form, value := range given {
		var err error
		if s.Rule, err = schedule.Parse(form + " " + value); err != nil {
			k.fail(key+"."+form, "%q: %v", value, err)
		}
	}
}

func (k *checker) work(key string, s *Schedule) {
	accepts := len(s.Acceptance.Command) > 0
	switch {
	case (s.Request == "") == (s.Goal == ""):
		k.fail(key, "needs a request or a goal, and not both")
	case utf8.RuneCountInString(s.Request+s.Goal+strings.Join(s.Criteria, "")) > maxScheduled:
		k.fail(key, "has over %d characters", maxScheduled)
	case s.Goal == "" && s.Criteria != nil:
		k.fail(key+".criteria", "count only for a goal; write goal in place of request")
	case s.Goal != "" && (accepts || s.Conversation != ""):
		k.fail(key, "a goal has no conversation, and its acceptance check is an outcome:check among its criteria")
	case s.MaxAttempts != 0 && !accepts:
		k.fail(key+".max_attempts", "counts only with an acceptance command")
	}
	s.Conversation, s.MaxAttempts = cmp.Or(s.Conversation, "keep"), cmp.Or(s.MaxAttempts, 2)
	k.oneOf(key+".conversation", &s.Conversation, "keep", "fresh", "summary")
	k.between(key+".max_attempts", float64(s.MaxAttempts), 1, 10)
}

func (k *checker) probe(key string, p *Probe, a *Agent) {
	if len(p.Command) == 0 && p.Signal == "" && p.TimeoutSecs == 0 {
		return
	}
	k.command(key+".command", p.Command[:min(1, len(p.Command))]) // it runs in the agent's folder, so its arguments need no finding
	if p.Signal == "" || strings.Contains(p.Signal, "\n") {
		k.fail(key+".signal", "needs the one line that the command prints first")
	}
	p.TimeoutSecs = cmp.Or(p.TimeoutSecs, 60)
	k.between(key+".timeout_secs", p.TimeoutSecs, 0.1, 3600)
	if args := p.Command.Args(); utf8.RuneCountInString(fmt.Sprintf("%q", args)) > maxProbe {
		k.fail(key+".command", "has over %d characters, which an owner could not be shown. Put it in a script", maxProbe)
	} else if len(args) > 0 && strings.HasPrefix(args[0], a.Workspace()+string(filepath.Separator)) {
		k.fail(key+".command", "runs a file in the work folder, which the agent could rewrite after it was approved")
	}
}

// place reads an agent's proactive channel, which can be checked only against the gateway's.
func (k *checker) place(p *Proactive, c *Config) {
	parts := strings.Split(width.Fold.String(p.Channel), ":")
	for i := range parts {
		parts[i] = strings.TrimSpace(parts[i])
	}
	name := strings.ToLower(parts[0])
	switch channel, found := c.Channels[name]; {
	case p.Channel == "":
	case name == WebChannel && c.Admin.Listen != "" && len(parts) == 1:
		p.Place = Place{Channel: WebChannel}
	case !found || len(parts) < 2 || len(parts) > 3:
		k.fail("proactive.channel", `%q is not "<channel>:<chat id>", with ":<thread>" if any, nor %q; the channels are %q`, p.Channel, WebChannel, slices.Sorted(maps.Keys(c.Channels)))
	default:
		platform := platforms[channel.Platform]
		if platform.clean == nil { // which has been reported
			return
		}
		chat := platform.clean(parts[1])
		p.Place = Place{Channel: name, Chat: chat, Thread: strings.Join(parts[2:], ""), Group: platform.group.MatchString(chat)}
		private := platform.user.MatchString(chat)
		if channel.Platform == Slack { // where a private chat has an id of its own
			private = strings.HasPrefix(chat, "D")
		}
		if !p.Place.Group && !private || strings.ContainsAny(p.Place.Thread, "/~ ") {
			k.fail("proactive.channel", "%q is not a chat's id. An owner's /agent in the chat shows it, and /proactive here needs none", parts[1])
		}
	}
}
