package folders

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"goalpost/agents"
	"goalpost/internal/i18n"
	"goalpost/store"
)

// probe is a job: to look, on a node that serves a folder, for a file that another has put there.
type probe struct {
	Agent agents.ID `json:"agent"`
	Mark  mark      `json:"mark"`
}

const (
	probes store.Queue[probe] = "folder-probe"
	// sightings has nil while a probe is wanted, and then whether it was seen.
	sightings store.Table[mark, *bool] = "folder-sighting"
)

// probePatience bounds a start's wait for a node that does not answer, and askAgain is how often
// it looks whether there still is one.
const probePatience, askAgain = 10 * time.Second, 250 * time.Millisecond

var (
	errAlone      = errors.New("no other node has the folder")
	errUnanswered = errors.New("a node that has the folder does not answer")
)

// prove returns nil if a node that is at work in an agent's folder sees a file that is put in this one.
func (k *Keeper) prove(ctx context.Context, id agents.ID, folder string) error {
	if err := k.witness(ctx, id); err != nil {
		return err
	}
	fresh, err := leave(folder)
	if err != nil {
		return err
	}
	defer os.Remove(markPath(folder, fresh))
	answered, unwatch := store.Watch(k.Fleet, sightings.Key(fresh))
	defer unwatch()
	if err := store.Update(ctx, k.Fleet, func(tx *store.Tx) {
		sightings.Put(tx, fresh, nil)
		probes.Add(tx, store.Lane(fresh), probe{id, fresh})
	}); err != nil {
		return err
	}
	var seen *bool
	for deadline := time.Now().Add(probePatience); seen == nil && err == nil; {
		select {
		case <-answered:
			err = store.View(ctx, k.Fleet, func(tx *store.Tx) { seen, _ = sightings.Peek(tx, fresh) })
		case <-time.After(askAgain):
			if err = cmp.Or(ctx.Err(), k.witness(ctx, id)); time.Now().After(deadline) {
				err = errUnanswered
			}
		}
	}
	if seen != nil && !*seen {
		err = i18n.Error(i18n.FolderCopied, folder, id)
	}
	return cmp.Or(store.Update(ctx, k.Fleet, func(tx *store.Tx) { sightings.Delete(tx, fresh) }), err)
}

// witness returns nil if a node can be asked about a folder.
func (k *Keeper) witness(ctx context.Context, id agents.ID) error {
	switch nodes, err := k.Fleet.Nodes(ctx); {
	case err != nil || servers(nodes, id) != nil:
		return err
	case slices.ContainsFunc(nodes, func(n store.Node) bool { return slices.Contains(n.Sites, store.Site(id)) }): // it drains
		return errUnanswered
	}
	return errAlone
}

func (k *Keeper) answer(_ context.Context, task store.Task, p probe) error {
	var postponed error
	if err := task.Update(func(tx *store.Tx) {
		switch _, wanted := sightings.Get(tx, p.Mark); {
		case !wanted:
		case !k.Here(p.Agent):
			postponed = store.Elsewhere(store.Site(p.Agent), tx.Now().Add(probePatience))
			return
		default:
			sightings.Put(tx, p.Mark, new(exists(markPath(k.Agents.Get(p.Agent).Shelf.Folder, p.Mark))))
		}
		postponed = nil
		task.End(tx)
	}); err != nil {
		return err
	}
	return postponed
}
