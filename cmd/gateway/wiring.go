package main

import (
	"cmp"
	"maps"
	"net/http"
	"path/filepath"
	"slices"

	"github.com/rs/zerolog"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/dispatch"
	"goalpost/dispatch/access"
	"goalpost/dispatch/routing"
	"goalpost/internal/admin"
	"goalpost/internal/config"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/llm/openai"
	"goalpost/internal/secret"
	"goalpost/internal/tools/files"
	"goalpost/internal/vault"
)

// setup is what a gateway is built from. The demo differs from a real run only here.
type setup struct {
	home        string
	settings    config.Config
	secrets     secret.Set
	client      *http.Client
	log         zerolog.Logger
	models      map[string]llm.Model
	transcriber llm.Transcriber
	caveat      error
	banner      string
}

func (s setup) language() i18n.Language { return i18n.Language(s.settings.Language) }

// newHTTPClient keeps enough idle connections that a burst of chats does not
// dial anew for every message. Each call sets its own deadline.
func newHTTPClient() *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = 1024, 512
	return &http.Client{Transport: transport}
}

// connect builds every model, and notes why one that is in use cannot be.
func (s *setup) connect() {
	s.models = map[string]llm.Model{}
	for name, m := range s.settings.Models {
		wire := openai.New(llm.Config{BaseURL: m.BaseURL, Model: m.Model, APIKey: m.APIKey, Client: s.client})
		var transcriber llm.Transcriber = llm.ReliableTranscriber{Wire: wire, Secrets: s.secrets}
		if s.models[name] = (&llm.Reliable{Wire: wire, Secrets: s.secrets}); m.Needs() != "" {
			s.models[name], transcriber = llm.Missing(m.Needs()), llm.Missing(m.Needs())
		}
		if name == s.settings.Attachments.TranscriptionModel {
			s.transcriber = transcriber
		}
	}
	var used []string
	for _, id := range slices.Sorted(maps.Keys(s.settings.Agents)) {
		used = append(used, s.settings.Agents[id].Model)
	}
	for _, name := range append(used, s.settings.Dispatch.JudgeModel) {
		if missing, ok := s.models[name].(llm.Missing); ok {
			s.caveat = cmp.Or(s.caveat, missing.Err())
		}
	}
}

func (s setup) agents() (agents.Roster, routing.Bindings) {
	roster, bindings := agents.Roster{}, routing.Bindings{}
	for id, a := range s.settings.Agents {
		folder := files.New(a.Workspace, s.language(), s.secrets)
		roster[agents.ID(id)] = &agents.Agent{
			Description: a.Description, Persona: a.Persona, Carries: openai.Carries,
			Model: s.models[a.Model], ModelID: s.settings.Models[a.Model].Model, Effort: llm.Effort(a.Effort),
			Tools: folder.Tools(), Workspace: folder, Language: s.language(), Secrets: s.secrets,
		}
	}
	for _, b := range s.settings.Bindings {
		bindings[routing.Place{Channel: channels.Name(b.Channel), Chat: channels.ChatID(b.Chat), Thread: channels.ThreadID(b.Thread)}] = agents.ID(b.Agent)
	}
	return roster, bindings
}

func (s setup) gateway(chat admin.Chat, kept *vault.Vault) (_ *dispatch.Gateway, err error) {
	options := dispatch.Options{
		Store: chat.Store, Vault: kept, Language: s.language(), Secrets: s.secrets, Log: s.log, Caveat: s.caveat,
		Channels: map[channels.Name]channels.Channel{}, Unusable: map[channels.Name]error{}, Access: access.Rules{},
		Snapshots: vault.New(filepath.Join(s.home, "snapshots")), Transcriber: s.transcriber, Goals: s.goals(s.settings),
	}
	options.Agents, options.Bindings = s.agents()
	if s.settings.Admin.Listen != "" {
		options.Channels[admin.ChannelName] = chat
		options.Access[admin.ChannelName] = access.Policy{Owners: []channels.UserID{admin.Operator}}
	}
	for key, c := range s.settings.Channels {
		name := channels.Name(key)
		if options.Access[name] = policy(c); c.Fault() != nil {
			options.Unusable[name] = c.Fault()
		} else if options.Channels[name], err = s.channel(name, c, kept); err != nil {
			return nil, err
		}
	}
	return dispatch.New(options), nil
}
