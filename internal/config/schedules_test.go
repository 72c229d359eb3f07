package config

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

const twoChannels = `
channels.telegram = { token = "env:BOT", owners = [1] }
channels.slack = { token = "env:TOKEN", app_token = "env:TOKEN", owners = ["U024BE7LH"] }`

func loadAgent(t *testing.T, settings string) (Agent, error) {
	home := homeWith(t, map[string]string{"config.toml": twoChannels, "agents/a/agent.toml": settings, "agents/a/workspace/own.sh": ""})
	t.Setenv("BOT", "123456:a-token-for-tests")
	t.Setenv("TOKEN", "xapp-token-for-tests")
	c, err := Load(home, "")
	return c.Agents["a"], err
}

func TestMistakesInAScheduleStopTheStart(t *testing.T) {
	const head, daily = "[[schedules]]\nname = 'x'\n", "[[schedules]]\nname = 'x'\ndaily = '09:00'\nrequest = 'r'\n"
	for want, settings := range map[string]string{
		"[[schedules]]":            "[schedules]\nname = 'x'",
		"needs one of every":       daily + "every = '1h'",
		"from 1 second":            head + "every = '0.5s'\nrequest = 'r'",
		`schedules[0].daily: "25:`: head + "daily = '25:00'\nrequest = 'r'",
		"schedules[0].weekly":      head + "weekly = '17:00'\nrequest = 'r'",
		"a request or a goal":      head + "every = '1h'",
		"a name of its own":        daily + daily,
		"only for a goal":          daily + "criteria = ['c']",
		"only with an acceptance":  daily + "max_attempts = 3",
		"precheck.signal":          daily + "precheck.command = ['go']",
		"cannot be run":            daily + "precheck = { command = ['no-such-program'], signal = 'x' }",
		"could rewrite":            daily + "acceptance = { command = ['workspace/own.sh'], signal = 'x' }",
		`"schedules.0.request"`:    head + "every = '1h'\nrequst = 'r'",
		"no time zone":             "proactive.timezone = 'Mars/Olympus'",
		"proactive.quiet_hours":    "proactive.quiet_hours = 'nights'",
		`"U024BE7LH" is not a`:     "proactive.channel = 'slack:U024BE7LH'",
		"the channels are":         "proactive.channel = 'discord:1'",
		"is not a chat's id":       "proactive.channel = 'slack:#general'",
	} {
		if _, err := loadAgent(t, settings); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestAProactiveChannelIsReadAsPeopleTypeIt(t *testing.T) {
	for written, want := range map[string]string{
		"Telegram ：－１００５: 7":                "{telegram -1005 7 true}",
		"telegram:5":                        "{telegram 5  false}",
		"slack:c024be91l:1700000000.000100": "{slack C024BE91L 1700000000.000100 true}",
		"slack:D024BE7LH":                   "{slack D024BE7LH  false}",
		"web":                               "{web   false}",
	} {
		a, err := loadAgent(t, fmt.Sprintf("[proactive]\nchannel = '%s'\ntimezone = 'america/new_york'", written))
		if got := fmt.Sprint(a.Proactive.Place); err != nil || got != want || a.Proactive.Zone != "America/New_York" {
			t.Errorf("%q: got %s in %s, %v", written, got, a.Proactive.Zone, err)
		}
	}
}

func TestAnEmptiedAgentFileIsNotReloaded(t *testing.T) {
	home := homeWith(t, map[string]string{"agents/a/agent.toml": "proactive.timezone = 'UTC'"})
	running, err := Load(home, "")
	write(t, filepath.Join(home, "agents/a/agent.toml"), "")
	if _, refusal := Reload(home, "", running); err != nil || !strings.Contains(fmt.Sprint(refusal), "agent.toml is empty") {
		t.Error(err, refusal)
	}
}
