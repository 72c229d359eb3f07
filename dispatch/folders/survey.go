package folders

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"goalpost/agents"
	"goalpost/internal/backoff"
	"goalpost/internal/i18n"
	"goalpost/store"
)

// surveyEvery is how soon a folder that has come back is served again.
const surveyEvery = 5 * time.Second

// Objection says why a node will not serve an agent's folder, as far as that shows without
// a probe, or is nil.
func (r Register) Objection(node string, id agents.ID, folder string, pinned []string) error {
	switch _, known := r[id]; {
	case pinned != nil && !slices.Contains(pinned, node):
		return &Pinned{id, pinned}
	case !known || r.Marked(id, folder):
		return nil
	}
	return i18n.Error(i18n.FolderForeign, folder, id, cmp.Or(r[id].By, "?"))
}

// Pinned is the objection that is as the operator wants it.
type Pinned struct {
	Agent agents.ID
	Nodes []string
}

func (p *Pinned) Error() string { return p.Explain(i18n.English) }

// Explain implements [i18n.Explainer].
func (p *Pinned) Explain(l i18n.Language) string {
	return l.Text(i18n.FolderPinned, p.Agent, l.List(p.Nodes))
}

// Serve answers probes and follows the folders as they come and go, until ctx ends.
func (k *Keeper) Serve(ctx context.Context) {
	if k.Fleet == nil {
		return
	}
	var answering sync.WaitGroup
	defer answering.Wait()
	answering.Go(func() { store.Worker[probe]{Queue: probes, Limit: 16, Run: k.answer}.Serve(ctx, k.Fleet) })
	for backoff.Sleep(ctx, surveyEvery) == nil {
		_ = k.Survey(ctx) // the store reports an outage
	}
}

// Survey looks at each agent's folder, and offers those that this node has.
func (k *Keeper) Survey(ctx context.Context) error {
	if k.Fleet == nil {
		return nil
	}
	k.surveying.Lock()
	defer k.surveying.Unlock()
	if k.verdicts == nil {
		if err := k.forgetDeleted(ctx); err != nil {
			return err
		}
		k.verdicts = map[agents.ID]error{}
	}
	// Each is judged once. An agent's settings and guards were read from the folder as it was
	// then, so the right one, mounted later, takes a restart.
	for _, id := range k.Agents.IDs() {
		if _, judged := k.verdicts[id]; judged {
			continue
		}
		switch verdict := k.judge(ctx, id, k.Agents.Get(id)); {
		case errors.Is(verdict, errUnanswered):
		case verdict != nil && !i18n.Explained(verdict):
			return verdict
		default:
			if k.verdicts[id] = verdict; verdict != nil && !errors.As(verdict, new(*Pinned)) {
				k.Log.Error().Msg(k.Language.Explain(verdict))
			}
		}
	}
	return k.offer(ctx)
}

// forgetDeleted takes it that an agent is gone if the node that last served it starts without it.
func (k *Keeper) forgetDeleted(ctx context.Context) error {
	nodes, err := k.Fleet.Nodes(ctx)
	if err != nil {
		return err
	}
	return store.Update(ctx, k.Fleet, func(tx *store.Tx) {
		found, _ := register.Get(tx, all)
		before := len(found)
		maps.DeleteFunc(found, func(id agents.ID, e entry) bool {
			return e.By == k.Node && k.Agents.Get(id) == nil && servers(nodes, id) == nil
		})
		if len(found) < before {
			register.Put(tx, all, found)
		}
	})
}

func (k *Keeper) offer(ctx context.Context) error {
	found, err := Registered(ctx, k.Fleet)
	if err != nil {
		return err
	}
	sites := []store.Site{}
	for _, id := range k.Agents.IDs() {
		folder, e := k.Agents.Get(id).Shelf.Folder, found[id]
		if verdict, judged := k.verdicts[id]; judged && verdict == nil && exists(markPath(folder, e.Mark)) {
			k.marks.Store(id, markPath(folder, e.Mark))
			if sites = append(sites, store.Site(id)); e.By == "" || time.Since(e.At).Abs() >= renewEvery {
				_, _ = k.renew(ctx, id, folder, e) // or else at the next survey
			}
		} else if _, had := k.marks.LoadAndDelete(id); had {
			k.Log.Error().Msg(k.Language.Text(i18n.FolderLost, id))
		}
	}
	if k.offered != nil && slices.Equal(sites, k.offered) {
		return nil
	}
	if err := k.Fleet.Offer(ctx, sites); err != nil {
		return err
	}
	k.offered = sites
	k.Log.Info().Msgf("this node serves the agents %q", sites)
	return store.Update(ctx, k.Fleet, func(tx *store.Tx) {
		for _, site := range sites {
			waits.DeleteAll(tx, store.Query{Prefix: string(site) + "/"})
		}
	})
}

// renew replaces a folder's mark, unless another node has just done so.
func (k *Keeper) renew(ctx context.Context, id agents.ID, folder string, seen entry) (bool, error) {
	return stamp(ctx, k.Fleet, k.Node, id, folder, func(now entry) bool { return now.Mark == seen.Mark })
}

// judge returns nil if the agent's folder here is the deployment's, which it may have to make it.
func (k *Keeper) judge(ctx context.Context, id agents.ID, agent *agents.Agent) error {
	for folder := agent.Shelf.Folder; ; {
		seen, err := Registered(ctx, k.Fleet)
		if err = cmp.Or(err, seen.Objection(k.Node, id, folder, agent.Nodes)); err != nil {
			return err
		}
		if err := k.prove(ctx, id, folder); !errors.Is(err, errAlone) {
			return err
		}
		// Of two copies that start together, the second then lacks the mark.
		if renewed, err := k.renew(ctx, id, folder, seen[id]); renewed || err != nil {
			return err
		}
	}
}
