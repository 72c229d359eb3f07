package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/mattn/go-isatty"
	"github.com/rs/zerolog"

	"goalpost/channels"
	"goalpost/internal/config"
	"goalpost/internal/demo"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/secret"
	"goalpost/internal/tools/mcp"
)

type runCommand struct {
	Config string `placeholder:"FILE" help:"The config file. By default $GATEWAY_HOME/config.toml, or else the environment alone."`
}

func load(path string) (home string, settings config.Config, err error) {
	if home, err = config.Home(); err == nil {
		settings, err = config.Load(home, path)
	}
	return home, settings, err
}

func (c runCommand) Run(ctx context.Context) error {
	home, settings, err := load(c.Config)
	if err != nil {
		return err
	}
	s := newSetup(home, settings)
	s.path, s.log = c.Config, newLogger(s.secrets)
	if s.connect(); s.caveat != nil {
		s.banner = s.language().Text(i18n.Warning, s.language().Explain(s.caveat))
	}
	return s.serve(ctx, func(ctx context.Context, r running) error {
		// Before anything is printed, so that no edit made after that is missed.
		changed := config.Watch(s.log.WithContext(ctx), home, c.Config)
		// Printed, not logged: the link is a credential, and logs get collected.
		fmt.Println(s.language().Text(i18n.StartRunning, home))
		if r.loginURL != "" {
			fmt.Println(s.language().Text(i18n.StartLogin, r.loginURL))
		}
		if r.mcpURL != "" {
			fmt.Println(s.language().Text(i18n.StartMCP, r.mcpURL))
		}
		if s.banner != "" {
			fmt.Println(s.banner)
		}
		for _, key := range slices.Sorted(maps.Keys(settings.Channels)) {
			name := channels.Name(key)
			if url, called := r.webhooks[name]; called {
				fmt.Println(s.language().Text(i18n.StartWebhook, name, url))
			}
			if fault := settings.Channels[key].Fault(); fault != nil {
				fmt.Println(s.language().Text(i18n.StartChannelDown, name, fault.Error()))
			} else if owned, err := r.gateway.HasOwner(ctx, name); err == nil && !owned {
				fmt.Println(s.language().Text(i18n.StartNoOwner, name))
			}
		}
		for _, id := range slices.Sorted(maps.Keys(settings.Agents)) {
			if agent := settings.Agents[id]; agent.Capabilities.Has("run") {
				if err := s.commands(agent).Check(); err != nil {
					fmt.Println(s.language().Text(i18n.StartCannotRun, id, s.language().Explain(err)))
				}
			}
		}
		for _, line := range s.refusedTeams(settings) {
			fmt.Println(line)
		}
		for range changed {
			s.reload(ctx, r.gateway)
		}
		return nil
	})
}

type demoCommand struct {
	Language string `enum:"en,ja" default:"en" help:"en or ja."`
	Stay     bool   `help:"Keep the web chat open afterwards. In a terminal it stays open anyway."`
}

func (c demoCommand) Run(ctx context.Context) error {
	// Never the real home. The folder is left behind, for its report to be read.
	home, err := os.MkdirTemp("", "goalpost-demo-")
	if err != nil {
		return err
	}
	s := setup{home: home, settings: config.Defaults(), hub: new(mcp.Hub), log: newLogger(secret.Set{}).Level(zerolog.WarnLevel)}
	s.settings.Language, s.settings.Admin.Listen = c.Language, "127.0.0.1:0"
	agent := config.NewAgent(home, config.DefaultAgent)
	s.settings.Agents, s.settings.Bindings = map[string]config.Agent{config.DefaultAgent: agent}, []config.Binding{{Agent: config.DefaultAgent}}
	script := demo.Model{Workspace: agent.Workspace(), Language: s.language()}
	s.models, s.banner = map[string]llm.Model{config.DefaultModel: script}, s.language().Text(i18n.DemoBanner)
	return s.serve(ctx, func(ctx context.Context, r running) error {
		fmt.Println(s.banner)
		if err := script.Play(ctx, r.chat, r.gateway.Inbox(), os.Stdout); err != nil {
			return err
		}
		if !c.Stay && !isatty.IsTerminal(os.Stdout.Fd()) {
			fmt.Println("\n" + s.language().Text(i18n.DemoOver))
			return nil
		}
		fmt.Println("\n" + s.language().Text(i18n.DemoStay, r.loginURL))
		<-ctx.Done()
		return nil
	})
}

// newLogger writes lines for people to a terminal, and JSON to anything else.
func newLogger(secrets secret.Set) zerolog.Logger {
	var out io.Writer = os.Stderr
	if isatty.IsTerminal(os.Stderr.Fd()) {
		out = zerolog.ConsoleWriter{Out: os.Stderr, TimeFormat: time.TimeOnly}
	}
	return zerolog.New(secrets.Writer(out)).With().Timestamp().Logger()
}
