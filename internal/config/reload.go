package config

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"
	"github.com/rs/zerolog"

	"goalpost/agents/handbook"
)

// settle lets an editor finish saving, which may take several steps.
const settle = 200 * time.Millisecond

// Watch signals when what [Load] reads may have changed, and on SIGHUP. It closes
// the channel once ctx has ended.
func Watch(ctx context.Context, home, path string) <-chan struct{} {
	hangUp := make(chan os.Signal, 1)
	signal.Notify(hangUp, syscall.SIGHUP)
	w := watcher{file: locate(home, path), agents: filepath.Join(home, "agents")}
	var events <-chan fsnotify.Event
	var failures <-chan error
	var err error
	if w.Watcher, err = fsnotify.NewWatcher(); err != nil {
		zerolog.Ctx(ctx).Warn().Err(err).Msg("cannot watch the config; send SIGHUP to reload it")
	} else {
		events, failures = w.Events, w.Errors
	}
	w.renew()
	changed := make(chan struct{})
	go func() {
		defer close(changed)
		defer signal.Stop(hangUp)
		var due <-chan time.Time
		for {
			select {
			case <-ctx.Done():
				w.close()
				return
			case e := <-events:
				if w.concerns(e) {
					due = time.After(settle)
				}
			case err := <-failures:
				zerolog.Ctx(ctx).Warn().Err(err).Msg("a change to the config may have been missed")
				due = time.After(settle)
			case <-hangUp:
				due = time.After(0)
			case <-due:
				// A file that is away for long is looked for, and reported once.
				if w.renew(); w.away > 0 {
					due = time.After(time.Second)
				}
				if w.away <= 1 {
					changed <- struct{}{}
				}
			}
		}
	}()
	return changed
}

type watcher struct {
	*fsnotify.Watcher
	file, agents string
	seen         bool
	// away counts the renewals since a file that was seen has gone.
	away int
}

// renew follows a file that was replaced. It watches the file and not its folder,
// in which the store is written all the time.
func (w *watcher) renew() {
	if w.Watcher == nil {
		return
	}
	for _, watched := range w.WatchList() {
		_ = w.Remove(watched) // it may be gone already
	}
	if w.Add(w.file) == nil {
		w.seen, w.away = true, 0
	} else if w.seen {
		w.away++
	}
	_ = w.Add(handbook.InAnyCase(filepath.Dir(w.agents), "mcp.json")) // if there is one
	folders, _ := os.ReadDir(w.agents)                                // Load reports whatever cannot be read
	for _, folder := range folders {
		_ = w.Add(filepath.Join(w.agents, folder.Name()))
	}
}

func (w *watcher) concerns(e fsnotify.Event) bool {
	return e.Name == filepath.Clean(w.file) || slices.Contains([]string{"agent.toml", "mcp.json"}, strings.ToLower(filepath.Base(e.Name)))
}

func (w *watcher) close() {
	if w.Watcher != nil {
		_ = w.Close()
	}
}

// Reload is [Load] for a gateway that is running. A file that has gone or been emptied
// is an error, since its limits would go with it.
func Reload(home, path string, running Config) (Config, error) {
	if running.fromFile {
		path = locate(home, path)
		if info, err := os.Stat(path); err == nil && info.Size() == 0 {
			return Config{}, fmt.Errorf("%s is empty", path)
		}
	}
	c, err := Load(home, path)
	for id, now := range c.Agents {
		if running.Agents[id].hasFile && !now.hasFile {
			return Config{}, fmt.Errorf("%s is empty or gone", filepath.Join(now.Folder, "agent.toml"))
		}
	}
	return c, err
}

// Fixed returns the settings that only a restart changes.
func (c Config) Fixed() Config {
	c.Goals, c.MCP, c.Agents = Goals{}, nil, maps.Clone(c.Agents)
	for id, agent := range c.Agents {
		agent.Capabilities, agent.MCP, agent.Team = Capabilities{Tools: agent.Capabilities.Tools}, nil, Team{}
		agent.Proactive, agent.Schedules, agent.hasFile = Proactive{}, nil, false
		c.Agents[id] = agent
	}
	return c
}
