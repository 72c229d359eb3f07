package folders

import (
	"context"
	"errors"
	"path/filepath"
	"testing"
	"time"

	"goalpost/store"
	"goalpost/store/bolt"
)

// fleet has fixed nodes, and nothing else of its own.
type fleet struct {
	store.Fleet
	running []store.Node
}

func (f fleet) Nodes(context.Context) ([]store.Node, error) { return f.running, nil }

func TestARunningNodeIsStillComparedAfterASweep(t *testing.T) {
	db, err := bolt.Open(filepath.Join(t.TempDir(), "store"))
	if err != nil {
		t.Fatal(err)
	}
	k, now := &Keeper{Fleet: fleet{running: []store.Node{{Name: "running"}}}}, time.Now()
	longAgo := now.AddDate(-2, 0, 0)
	err = errors.Join(
		store.Update(t.Context(), db, func(tx *store.Tx) {
			for name, at := range map[string]time.Time{"running": longAgo, "gone": longAgo, "restarting": now} {
				declarations.Put(tx, name, declaration{At: at})
			}
		}),
		store.Update(t.Context(), db, func(tx *store.Tx) {
			for _, sweep := range k.Sweeps() {
				sweep(tx, now.AddDate(-1, 0, 0), "")
			}
		}),
		store.View(t.Context(), db, func(tx *store.Tx) {
			for name, want := range map[string]bool{"running": true, "gone": false, "restarting": true} {
				if _, kept := declarations.Peek(tx, name); kept != want {
					t.Errorf("%s: kept is %t", name, kept)
				}
			}
		}),
		db.Close(),
	)
	if err != nil {
		t.Fatal(err)
	}
}
