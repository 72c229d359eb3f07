package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"goalpost/channels"
	"goalpost/dispatch"
	"goalpost/internal/admin"
	"goalpost/internal/control"
	"goalpost/internal/mcpserver"
	"goalpost/internal/memory"
	"goalpost/store"
)

// running is a gateway that has started.
type running struct {
	gateway *dispatch.Gateway
	chat    admin.Chat
	// Each is empty if its server is off.
	loginURL, mcpURL string
	// webhooks holds the URL of each channel that has one.
	webhooks map[channels.Name]string
}

// serve starts a gateway, and stops it when ctx ends or meanwhile returns.
func (s *setup) serve(asked context.Context, meanwhile func(context.Context, running) error) (err error) {
	s.drainer = new(drainer)
	ctx, stop := s.drainer.outlast(asked)
	defer stop()
	db, err := joinStore(ctx, s.home, s.settings.Store, s.log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if s.use(db); s.fleet != nil {
		s.drainer.fleet.Store(&s.fleet)
	}
	s.reloading = new(sync.Mutex)
	if err := s.checkMounted(ctx); err != nil {
		return err
	}
	for _, agent := range s.settings.Agents {
		if err := os.MkdirAll(agent.Workspace(), 0o700); err != nil {
			return fmt.Errorf("cannot make a work folder: %w", err)
		}
	}
	kept := s.vault(ctx, "attachments")
	if s.roster, err = s.agents(); err != nil {
		return err
	}
	r := running{chat: admin.Chat{Store: db, Files: kept, Language: s.language(), Secrets: s.secrets}, webhooks: map[channels.Name]string{}}
	if r.gateway, err = s.gateway(r.chat, kept, s.vault(ctx, "snapshots")); err != nil {
		return err
	}

	servers, service := map[net.Listener]http.Handler{}, control.Service{
		Gateway: r.gateway, Dump: dumper(db), Lacking: s.foldersLacking, Adopt: s.adopt,
		Running: true, Caveat: s.caveat, Servers: s.serverLines,
	}
	if address := s.settings.Admin.Listen; address != "" {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
		if err != nil {
			return fmt.Errorf("cannot serve the admin page: %w. Set another [admin] listen in config.toml", err)
		}
		page, origin := s.page(r), s.origin(listener.Addr().(*net.TCPAddr))
		servers[listener], r.loginURL = page, origin+page.LoginPath()
		service.Login = func(ctx context.Context) (string, error) {
			path, err := admin.NewLoginPath(ctx, db)
			return origin + path, err
		}
	}
	if hooks, names := r.gateway.Webhooks(); len(names) > 0 {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.settings.Webhooks.Listen)
		if err != nil {
			return fmt.Errorf("cannot serve webhooks: %w. Set another [webhooks] listen in config.toml", err)
		}
		servers[listener] = hooks
		s.log.Info().Stringer("listen", listener.Addr()).Msg("taking webhooks")
		for _, name := range names {
			r.webhooks[name] = cmp.Or(s.publicURL(name), "http://"+listener.Addr().String()+"/"+string(name))
		}
	}
	if address := s.settings.MCPServer.Listen; address != "" {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
		if err != nil {
			return fmt.Errorf("cannot serve MCP: %w. Set another [mcp_server] listen in config.toml", err)
		}
		servers[listener] = s.drainer.awaited(mcpserver.New(backend{r.gateway}, mcpserver.Options{Token: s.settings.MCPServer.Token, Language: s.language(), Secrets: s.secrets}))
		r.mcpURL = "http://" + listener.Addr().String() + mcpserver.Path
	}
	if err := cmp.Or(r.gateway.SaveOutline(ctx), r.gateway.Declare(ctx, s.digests(s.settings))); err != nil {
		return err
	}
	if listener, err := control.Listen(ctx, s.home); err != nil {
		s.log.Warn().Err(err).Msg("`gateway pair`, `status`, `backup` and the like will not work while this gateway runs")
	} else {
		servers[listener] = service
	}

	group, ctx := errgroup.WithContext(ctx)
	for listener, handler := range servers {
		group.Go(func() error { return s.serveHTTP(ctx, listener, handler) })
	}
	s.hub.Configure(s.servers(s.settings))
	// Servers outlast the turns, which would otherwise see their calls fail.
	serving, stopServers := context.WithCancel(s.log.WithContext(context.WithoutCancel(ctx)))
	group.Go(func() error { s.hub.Serve(serving); return nil })
	group.Go(func() error {
		defer stopServers()
		return r.gateway.Run(ctx)
	})
	group.Go(func() error { homeFiles{*s, r.gateway}.follow(ctx); return nil })
	worked, unwatch := store.Watch(db, store.Anything)
	defer unwatch()
	group.Go(func() error { memory.Rest(ctx, worked); return nil })
	group.Go(func() error {
		defer stop()
		return meanwhile(ctx, r)
	})
	if err := group.Wait(); !errors.Is(err, context.Canceled) && err != nil {
		return err
	}
	s.log.Info().Msg("stopped")
	return nil
}

// origin returns the URL at which a browser on this machine reaches an address.
func (s setup) origin(address *net.TCPAddr) string {
	if s.settings.Admin.PublicURL != "" {
		return s.settings.Admin.PublicURL
	}
	host := address.IP.String()
	if !address.IP.IsLoopback() {
		s.log.Warn().Stringer("listen", address).Msg("the admin page is plain HTTP, and open to the network")
	}
	if address.IP.IsUnspecified() {
		host = "localhost"
	}
	return "http://" + net.JoinHostPort(host, strconv.Itoa(address.Port))
}

// serveHTTP serves until ctx ends, which also ends every request's context.
func (s setup) serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog:    log.New(s.log, "", 0),
		BaseContext: func(net.Listener) context.Context { return s.log.WithContext(ctx) },
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close() // such as a connection that a browser opened ahead of need
	}
	return nil
}
