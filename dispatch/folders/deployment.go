package folders

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"goalpost/agents"
	"goalpost/internal/i18n"
	"goalpost/store"
)

// Digests stand for the settings that every node should have alike, each under its file's path in the home.
type Digests map[string]string

type declaration struct {
	Digests Digests   `json:"digests"`
	At      time.Time `json:"at"`
}

// declarations are under the nodes' names.
const declarations store.Table[string, declaration] = "node-digests"

// Sweeps are those of what nodes and agents that are long gone have left.
func (k *Keeper) Sweeps() []store.Sweep {
	return []store.Sweep{declarations.Sweep(k.forgetNode), waits.SweepIf(func(w wait) time.Time { return w.Since })}
}

// forgetNode spares one that is running, however long ago it started.
func (k *Keeper) forgetNode(tx *store.Tx, before time.Time, name string, _ declaration) {
	if d, _ := declarations.Get(tx, name); !d.At.Before(before) {
		return
	}
	var running []store.Node
	if k.Fleet != nil {
		var err error
		running, err = k.Fleet.Nodes(tx.Context())
		tx.Fail(err)
	}
	if !slices.ContainsFunc(running, func(n store.Node) bool { return n.Name == name }) {
		declarations.Delete(tx, name)
	}
}

// Declare stores this node's.
func (k *Keeper) Declare(ctx context.Context, digests Digests) error {
	if k.Fleet == nil {
		return nil
	}
	return store.Update(ctx, k.Fleet, func(tx *store.Tx) { declarations.Put(tx, k.Node, declaration{digests, tx.Now()}) })
}

// Deployment is the nodes that are running.
type Deployment struct {
	Nodes []store.Node
	// Drift is set if their settings differ.
	Drift error
	// Unserved are the agents whose folders none of them has.
	Unserved []agents.ID
}

// Faults returns all that is wrong with it.
func (d Deployment) Faults() (faults []error) {
	for _, id := range d.Unserved {
		faults = append(faults, i18n.Error(i18n.FolderNowhere, id))
	}
	if d.Drift != nil {
		faults = append(faults, d.Drift)
	}
	return faults
}

// Deployment returns an empty one if there is no Fleet.
func (k *Keeper) Deployment(ctx context.Context) (d Deployment, err error) {
	if k.Fleet == nil {
		return d, nil
	}
	if d.Nodes, err = k.Fleet.Nodes(ctx); err != nil {
		return d, err
	}
	d.Unserved = slices.DeleteFunc(k.Agents.IDs(), func(id agents.ID) bool { return servers(d.Nodes, id) != nil })
	err = store.View(ctx, k.Fleet, func(tx *store.Tx) { d.Drift = Drift(tx, d.Nodes) })
	return d, err
}

// Drift names two nodes and a file in which they differ, or is nil.
func Drift(tx *store.Tx, nodes []store.Node) error {
	type witness struct{ node, digest string }
	first := map[string]witness{}
	for _, n := range nodes {
		if n.Draining {
			continue
		}
		declared, _ := declarations.Peek(tx, n.Name)
		for _, file := range slices.Sorted(maps.Keys(declared.Digests)) {
			if w, seen := first[file]; !seen {
				first[file] = witness{n.Name, declared.Digests[file]}
			} else if w.digest != declared.Digests[file] {
				return i18n.Error(i18n.NodesDiffer, w.node, n.Name, file)
			}
		}
	}
	return nil
}

// Describe returns what a node takes on.
func Describe(l i18n.Language, n store.Node) string {
	var sites []string
	for _, site := range n.Sites {
		sites = append(sites, string(site))
	}
	switch {
	case n.Draining:
		return l.Text(i18n.NodeDraining)
	case sites == nil:
		return l.Text(i18n.NodeNoFolders)
	}
	return strings.Join(sites, ", ")
}
