// Package folders keeps an agent's work on the nodes that have its folder.
//
// A path proves nothing: a node makes the folders that it lacks, and a mount can be missing. So
// a node that serves a folder leaves a mark in it every minute, which the store names. Another must
// see that mark, and a node at work there must see a probe that the newcomer has just written,
// which tells shared storage from a copy.
package folders

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/dispatch/outbox"
	"goalpost/internal/i18n"
	"goalpost/store"
)

// Keeper knows which folders this node has. Without a Fleet, it has them all.
type Keeper struct {
	Fleet store.Fleet
	// Node is this one's name.
	Node     string
	Agents   *agents.Roster
	Language i18n.Language
	Log      zerolog.Logger

	surveying sync.Mutex
	// verdicts holds nil for each folder that was found to be the deployment's, or else why not.
	verdicts map[agents.ID]error
	offered  []store.Site
	// marks holds the path of the mark in each folder that is on offer.
	marks sync.Map
}

// Here reports whether this node has an agent's folder now.
func (k *Keeper) Here(id agents.ID) bool {
	if k.Fleet == nil {
		return true
	}
	mark, offered := k.marks.Load(id)
	return offered && exists(mark.(string))
}

func servers(nodes []store.Node, id agents.ID) (names []string) {
	for _, n := range nodes {
		if n.Offers(store.Site(id)) {
			names = append(names, n.Name)
		}
	}
	return names
}

// Elsewhere returns whether an agent is other nodes' to look after. One that is gone is not.
func (k *Keeper) Elsewhere(ctx context.Context) (func(agents.ID) bool, error) {
	if k.Fleet == nil {
		return func(agents.ID) bool { return false }, nil
	}
	known, err := Registered(ctx, k.Fleet)
	return func(id agents.ID) bool { return !k.Here(id) && (k.Agents.Get(id) != nil || known[id].Mark != "") }, err
}

// Visit is [agents.Roster.Find] for a page that shows or changes the agent's files.
func (k *Keeper) Visit(ctx context.Context, id agents.ID) (*agents.Agent, error) {
	agent, err := k.Agents.Find(id)
	if err != nil || k.Here(id) {
		return agent, err
	}
	nodes, _ := k.Fleet.Nodes(ctx) // only for their names
	if names := servers(nodes, id); names != nil {
		return nil, i18n.Error(i18n.FolderElsewhere, id, k.Node, strings.Join(names, ", "))
	}
	return nil, i18n.Error(i18n.FolderNowhere, id)
}

// patience is how long work waits for a folder before people are told. A restart takes less.
const patience = 30 * time.Second

// wait is a conversation's, for a folder that no node has.
type wait struct {
	Since time.Time `json:"since"`
	Told  bool      `json:"told,omitempty"`
}

// waits are under agent/conversation.
const waits store.Table[string, wait] = "folder-wait"

// ErrUnserved is in the error of [Keeper.Need] if the wait may be long.
var ErrUnserved = errors.New("no running node has the folder")

// Need returns nil if a job for an agent can run here, and otherwise what sends it to a node
// where it can. If that takes long, it says so in a conversation.
func (k *Keeper) Need(ctx context.Context, task store.Task, id agents.ID, where channels.Address) error {
	if k.Here(id) {
		return nil
	}
	if _, offered := k.marks.Load(id); offered { // it has only just gone
		if err := k.Survey(ctx); err != nil {
			return err
		}
	}
	if elsewhere, err := k.Elsewhere(ctx); err != nil || !elsewhere(id) {
		return err // and a job for an agent that is gone says so
	}
	onward := store.Elsewhere(store.Site(id), time.Now().Add(patience))
	if nodes, err := k.Fleet.Nodes(ctx); err != nil || servers(nodes, id) != nil {
		return cmp.Or(err, onward)
	}
	return cmp.Or(task.Update(func(tx *store.Tx) { k.await(tx, id, where) }), errors.Join(ErrUnserved, onward))
}

func (k *Keeper) await(tx *store.Tx, id agents.ID, where channels.Address) {
	key := string(id) + "/" + string(where.Conversation())
	switch w, waiting := waits.Get(tx, key); {
	case !waiting:
		waits.Put(tx, key, wait{Since: tx.Now()})
	case !w.Told && tx.Now().Sub(w.Since) >= patience && where.Channel != "":
		waits.Put(tx, key, wait{w.Since, true})
		outbox.Say(tx, where, channels.Say(k.Language, i18n.Warning, k.Language.Text(i18n.FolderAwaited, id)))
	}
}
