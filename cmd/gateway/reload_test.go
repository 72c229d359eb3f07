package main

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/rs/zerolog"

	"goalpost/internal/admin"
	"goalpost/internal/config"
	"goalpost/internal/testkit"
	"goalpost/store"
	"goalpost/store/bolt"
)

// fullStore can be read, and takes no commit.
type fullStore struct{ store.Store }

func (fullStore) Commit(context.Context, store.Batch) error { return errors.New("no room") }

// wired builds a gateway in this process, on a full store, and does not run it.
func (i *install) wired(log *testkit.Output) homeFiles {
	settings, err := config.Load(i.home, "")
	i.must(err)
	db, err := bolt.Open(filepath.Join(i.TempDir(), "store.db"))
	i.must(err)
	i.Cleanup(func() { i.must(db.Close()) })
	s := newSetup(i.home, settings)
	s.log, s.reloading = zerolog.New(log), new(sync.Mutex)
	s.use(fullStore{db})
	s.connect()
	s.roster, err = s.agents()
	i.must(err)
	gateway, err := s.gateway(admin.Chat{Store: s.db}, s.vault(i.Context(), "attachments"), s.vault(i.Context(), "snapshots"))
	i.must(err)
	return homeFiles{s, gateway}
}

const oneModel = "models.default = { base_url = 'http://127.0.0.1:1/v1', model = 'm' }\n"

func TestAReloadThatTheStoreCutsShortSaysSo(t *testing.T) {
	i := newInstall(t)
	i.configure(oneModel)
	var log testkit.Output
	h := i.wired(&log)
	i.configure(oneModel + "goal_loop.iteration_cap_simple = 1")
	h.reload(t.Context(), h.gateway)
	if got := log.String(); !strings.Contains(got, "only in part") || !strings.Contains(got, "no room") {
		t.Errorf("the log reads %s", got)
	}
}

func TestARunningAgentKeepsItsSettingsIfHiringItAgainFails(t *testing.T) {
	i := newInstall(t)
	i.configure(oneModel)
	i.hire("assistant", "description = 'first'")
	h := i.wired(new(testkit.Output))
	i.hire("assistant", "description = 'second'\nmodel = 'absent'")
	if _, err := h.admit("assistant"); err == nil || h.settings.Agents["assistant"].Description != "first" {
		t.Errorf("got %v, with %+v", err, h.settings.Agents)
	}
}
