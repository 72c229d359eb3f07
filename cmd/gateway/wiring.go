package main

import (
	"cmp"
	"net/http"
	"path/filepath"
	"slices"
	"time"

	"github.com/rs/zerolog"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/channels/telegram"
	"goalpost/dispatch"
	"goalpost/dispatch/access"
	"goalpost/dispatch/command"
	"goalpost/dispatch/goals"
	"goalpost/internal/admin"
	"goalpost/internal/config"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/llm/openai"
	"goalpost/internal/secret"
	"goalpost/internal/tools/files"
)

const telegramName channels.Name = "telegram"

// setup is what a gateway is built from. The demo differs from a real run only here.
type setup struct {
	home          string
	settings      config.Config
	secrets       secret.Set
	client        *http.Client
	log           zerolog.Logger
	worker, judge llm.Model
	caveat        error
	banner        string
}

func (s setup) language() i18n.Language { return i18n.Language(s.settings.Language) }

func (s setup) workspace() string { return filepath.Join(s.home, "agents", "assistant", "workspace") }

// newHTTPClient keeps enough idle connections that a burst of chats does not
// dial anew for every message. Each call sets its own deadline.
func newHTTPClient() *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = 1024, 512
	return &http.Client{Transport: transport}
}

// models returns the worker's and the judge's, and why either cannot be used.
func (s setup) models() (worker, judge llm.Model, caveat error) {
	build := func(name string) llm.Model {
		m := s.settings.Models[name]
		if m.Needs() != "" {
			caveat = cmp.Or(caveat, llm.Missing(m.Needs()).Err())
			return llm.Missing(m.Needs())
		}
		return llm.Reliable{Secrets: s.secrets, Wire: openai.New(openai.Config{BaseURL: m.BaseURL, Model: m.Model, APIKey: m.APIKey, Client: s.client})}
	}
	worker, judge = build(config.DefaultModel), build(s.settings.Dispatch.JudgeModel)
	return worker, judge, caveat
}

func (s setup) gateway(chat admin.Chat) (*dispatch.Gateway, error) {
	lang, loop := s.language(), s.settings.GoalLoop
	options := dispatch.Options{
		Store: chat.Store, Language: lang, Secrets: s.secrets, Log: s.log, Caveat: s.caveat,
		Channels: map[channels.Name]channels.Channel{}, Access: access.Rules{},
		Agent: &agents.Agent{Model: s.worker, Tools: files.Tools(s.workspace(), lang, s.secrets), Workspace: s.workspace(), Language: lang, Secrets: s.secrets},
		Judge: s.judge,
		Goals: goals.Settings{
			Enabled: s.settings.Dispatch.Enabled, RoundCap: loop.IterationCap, SimpleRounds: loop.IterationCapSimple,
			WallClock:     time.Duration(loop.WallClockHours * float64(time.Hour)),
			MaxConcurrent: loop.MaxConcurrent, ResumeOnRestart: loop.ResumeOnRestart == "auto",
		},
	}
	if s.settings.Admin.Listen != "" {
		options.Channels[admin.ChannelName] = chat
		options.Access[admin.ChannelName] = access.Policy{Owners: []channels.UserID{admin.Operator}}
	}
	if t := s.settings.Channels.Telegram; t != nil {
		channel, err := telegram.New(telegram.Config{
			Name: telegramName, Token: t.Token, BaseURL: t.BaseURL, Pace: *t.Pace, Commands: command.Menu(lang), Client: s.client,
		})
		if err != nil {
			return nil, err
		}
		options.Channels[telegramName] = channel
		options.Access[telegramName] = access.Policy{Owners: userIDs(t.Owners), Allow: userIDs(t.Allow), Everyone: slices.Contains(t.Allow, config.Everyone)}
	}
	return dispatch.New(options), nil
}

func userIDs(ids []config.ID) (users []channels.UserID) {
	for _, id := range ids {
		users = append(users, channels.UserID(id))
	}
	return users
}
