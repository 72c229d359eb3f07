package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"goalpost/internal/config"
	"goalpost/internal/doctor"
	"goalpost/internal/i18n"
)

type doctorCommand struct {
	Config  string        `placeholder:"FILE" help:"The config file, if not $GATEWAY_HOME/config.toml."`
	Timeout time.Duration `default:"30s" help:"How long each check may take."`
}

func (doctorCommand) Help() string {
	return `It checks the config, the store, the addresses to listen at, each bot's token and rights, each model in use, each MCP server, the coding agents and the sandbox. Each model gets one short request. The exit code is 1 if anything fails.

It does not disturb a running gateway. Run it as the gateway's user, with the gateway's environment.`
}

func checkTimeout(timeout time.Duration) error {
	if timeout <= 0 {
		return errors.New("--timeout must be more than 0, such as 30s")
	}
	return nil
}

func (c doctorCommand) Run(ctx context.Context) error {
	home, err := config.Home()
	if err = errors.Join(err, checkTimeout(c.Timeout)); err != nil {
		return err
	}
	report, live := doctor.Report{Out: os.Stdout, Timeout: c.Timeout}, askGateway(ctx, home)
	storeCheck := func(ctx context.Context) []doctor.Finding { return checkStore(ctx, home).Alone() }
	// A check like the others, since a keyring may keep it waiting.
	loaded := make(chan setup, 1)
	report.Run(ctx, doctor.Check{Name: "config", Run: func(context.Context) []doctor.Finding {
		settings, err := config.Load(home, c.Config)
		if err != nil {
			return configFaults(err)
		}
		s := newSetup(home, settings)
		defer func() { loaded <- s }()
		return s.checkConfig(c.Config)
	}})
	var checks, last []doctor.Check
	select {
	case s := <-loaded:
		if report.Secrets = s.secrets; s.settings.Store.URL != "" || has(home, pointerFile) {
			storeCheck = s.checkDatabase
		}
		checks = append(checks, doctor.Check{Name: "home", Run: s.checkFolders})
		last = []doctor.Check{{Name: "owner", Run: s.checkOwners}} // which would compete for the store
		checks = slices.Concat(checks, s.listenChecks(live), s.channelChecks(), s.healthChecks(live), s.modelChecks(), s.serverChecks(live), s.programChecks())
	default:
	}
	report.Run(ctx, append([]doctor.Check{{Name: "store", Run: storeCheck}}, checks...)...)
	switch report.Run(ctx, last...); {
	case ctx.Err() != nil:
		return errors.New("cancelled")
	case report.Failures > 0:
		return fmt.Errorf("failures: %d, warnings: %d", report.Failures, report.Warnings)
	}
	fmt.Printf("Nothing failed. Warnings: %d\n", report.Warnings)
	return nil
}

// configFaults has a finding for each line of err, which is one problem.
func configFaults(err error) (findings []doctor.Finding) {
	for problem := range strings.Lines(err.Error()) {
		findings = append(findings, doctor.Unusable.Says("%s", problem))
	}
	findings[len(findings)-1].Fix = "Correct that, and run this again for the other checks. config.toml.example explains every key."
	return findings
}

// checkConfig looks at what a start does with the settings, once they are read.
func (s setup) checkConfig(path string) []doctor.Finding {
	if path == "" {
		path = config.Path(s.home)
	}
	findings := doctor.Fine.Says("%s is valid", path).Alone()
	if _, err := os.Stat(path); err != nil {
		findings = doctor.Fine.Says("there is no %s, so the environment alone counts", path).Alone()
	}
	s.settings.Language = "en"
	s.connect()
	var err error
	if s.roster, err = s.agents(); err == nil {
		err = s.checkAgenda(s.settings)
	}
	if err != nil {
		findings = append(findings, doctor.Unusable.Says("%s", s.secrets.Hide(err.Error())).Remedy("Correct that file. The gateway does not start with it."))
	}
	for _, variable := range s.settings.IdleTokens() {
		findings = append(findings, doctor.Doubtful.Says("%s", i18n.English.Text(i18n.StartIdleToken, variable)))
	}
	for _, line := range s.refusedTeams(s.settings) {
		findings = append(findings, doctor.Doubtful.Says("%s", line))
	}
	return findings
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
