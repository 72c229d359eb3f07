package main

import (
	"net/http"
	"sync"
	"time"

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
	"goalpost/internal/secret"
	"goalpost/internal/tools/mcp"
	"goalpost/internal/vault"
	"goalpost/store"
)

// setup is what a gateway is built from. The demo differs from a real run only here.
type setup struct {
	home        string
	path        string // of the config file, if not the usual
	settings    config.Config
	secrets     secret.Set
	client      *http.Client
	log         zerolog.Logger
	models      map[string]llm.Model
	transcriber llm.Transcriber
	hub         *mcp.Hub
	roster      *agents.Roster
	db          store.Store
	// fleet is the same, if other nodes can share it.
	fleet   store.Fleet
	drainer *drainer
	// reloading guards the settings' agents, which one may join.
	reloading *sync.Mutex
	caveat    error
	banner    string
}

// newSetup returns one that logs nothing.
func newSetup(home string, settings config.Config) setup {
	return setup{home: home, settings: settings, secrets: secret.NewSet(settings.Secrets()...), client: newHTTPClient(), hub: new(mcp.Hub), log: zerolog.Nop()}
}

func (s *setup) use(db store.Store) {
	s.db = db
	s.fleet, _ = db.(store.Fleet)
}

func (s setup) language() i18n.Language { return i18n.Language(s.settings.Language) }

// newHTTPClient keeps enough idle connections that a burst of chats does not
// dial anew for every message. Each call sets its own deadline.
func newHTTPClient() *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = 1024, 512
	return &http.Client{Transport: transport}
}

func (s setup) bindings() routing.Bindings {
	bindings := routing.Bindings{}
	for _, b := range s.settings.Bindings {
		bindings[routing.Place{Channel: channels.Name(b.Channel), Chat: channels.ChatID(b.Chat), Thread: channels.ThreadID(b.Thread)}] = agents.ID(b.Agent)
	}
	return bindings
}

func (s setup) gateway(chat admin.Chat, kept, snapshots *vault.Vault) (_ *dispatch.Gateway, err error) {
	options := dispatch.Options{
		Store: chat.Store, Vault: kept, Language: s.language(), Secrets: s.secrets, Log: s.log, Caveat: s.caveat,
		Channels: map[channels.Name]channels.Channel{}, Unusable: map[channels.Name]error{}, Access: access.Rules{},
		Snapshots: snapshots, Node: s.settings.Store.Node, Transcriber: s.transcriber, Goals: s.goals(s.settings), Agents: s.roster,
	}
	options.Retention, options.Sweeps = time.Duration(s.settings.Retention.Days)*24*time.Hour, admin.Sweeps
	options.Agenda, options.Bindings, options.Programs = s.agenda(s.settings), s.bindings(), s.settings.MCPServer.Listen != ""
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
