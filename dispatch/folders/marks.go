package folders

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"goalpost/agents"
	"goalpost/internal/durable"
	"goalpost/internal/i18n"
	"goalpost/internal/text"
	"goalpost/store"
)

// mark is the random part of the name of an empty file.
type mark string

// markPath is where a folder has a mark or a probe. Tools reach only the work folder below it.
func markPath(folder string, m mark) string { return filepath.Join(folder, ".folder-"+string(m)) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// leave puts a new mark in a folder.
func leave(folder string) (mark, error) {
	m := mark(text.Random(16))
	if err := os.WriteFile(markPath(folder, m), nil, 0o600); err != nil {
		return "", i18n.Error(i18n.FolderUnwritable, folder, err.Error())
	}
	return m, durable.SyncDir(os.Open, folder)
}

// entry says which folder is an agent's.
type entry struct {
	Mark mark `json:"mark"`
	// Earlier stays in the folder, for the nodes that have yet to hear of Mark.
	Earlier mark `json:"earlier,omitempty"`
	// By names the node that left Mark.
	By string    `json:"by,omitempty"`
	At time.Time `json:"at"`
}

// renewEvery is how old a copy of a folder can be, and still have its mark.
const renewEvery = time.Minute

// Register says which folder is each agent's. It is one record, so that one watch serves them all.
type Register map[agents.ID]entry

const register store.Table[string, Register] = "folder-marks"

const all = "all"

// Registered returns the register.
func Registered(ctx context.Context, db store.Store) (found Register, err error) {
	err = store.View(ctx, db, func(tx *store.Tx) { found, _ = register.Peek(tx, all) })
	return found, err
}

// Known returns the agents whose folders some node has served, and has not since started without.
func (r Register) Known() []agents.ID { return slices.Sorted(maps.Keys(r)) }

// Marked reports whether a folder has an agent's mark.
func (r Register) Marked(id agents.ID, folder string) bool {
	e, known := r[id]
	return known && exists(markPath(folder, e.Mark))
}

// Key changes with a mark.
func Key() store.Key { return register.Key(all) }

// stamp gives a folder a new mark and makes it the agent's, if the entry as it stands allows that.
func stamp(ctx context.Context, db store.Store, node string, id agents.ID, folder string, allows func(entry) bool) (stamped bool, _ error) {
	fresh, err := leave(folder)
	if err != nil {
		return false, err
	}
	var old entry
	if err := store.Update(ctx, db, func(tx *store.Tx) {
		found, _ := register.Get(tx, all)
		if old = found[id]; found == nil {
			found = Register{}
		}
		if stamped = allows(old); stamped {
			found[id] = entry{fresh, old.Mark, node, tx.Now()}
			register.Put(tx, all, found)
		}
	}); err != nil {
		return false, err // and the mark stays, in case the commit was made
	}
	_ = os.Remove(markPath(folder, map[bool]mark{true: old.Earlier, false: fresh}[stamped])) // which may not be there
	return stamped, nil
}

// Adopt makes a folder the agent's, whatever other one has been, unless a node is at work in that.
func Adopt(ctx context.Context, fleet store.Fleet, id agents.ID, folder string) error {
	nodes, err := fleet.Nodes(ctx)
	if names := servers(nodes, id); names != nil {
		return i18n.Error(i18n.FolderInUse, id, strings.Join(names, ", "))
	} else if err == nil {
		_, err = stamp(ctx, fleet, "", id, folder, func(entry) bool { return true })
	}
	return err
}

// Reclaim makes a folder from a backup the agent's, so that no node that starts sooner makes an
// empty one that. It leaves alone one that was not the agent's at the time.
func Reclaim(ctx context.Context, db store.Store, id agents.ID, folder string) error {
	marks, _ := fs.Glob(os.DirFS(folder), markPath("", "*")) // the pattern is sound
	_, err := stamp(ctx, db, "", id, folder, func(e entry) bool {
		// The files were read after the store, and so may have a later mark.
		return e.Mark == "" || slices.ContainsFunc(marks, func(name string) bool {
			info, err := os.Stat(filepath.Join(folder, name))
			return name == markPath("", e.Mark) || err == nil && info.ModTime().After(e.At)
		})
	})
	return err
}
