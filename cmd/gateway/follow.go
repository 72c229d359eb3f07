package main

import (
	"context"
	"errors"
	"slices"

	"goalpost/agents"
	"goalpost/dispatch/folders"
	"goalpost/internal/admin"
	"goalpost/store"
)

// reloadCall has the other nodes read their settings again, since shared storage does not tell
// them of a change.
type reloadCall struct {
	From store.NodeID `json:"from"`
	// Changes holds the latest value of each setting that was changed on the admin page. Its
	// number tells those that are new.
	Changes []numberedSetting `json:"changes,omitempty"`
	Number  int               `json:"number"`
}

type numberedSetting struct {
	admin.Setting
	Number int
}

const reloadCalls store.Table[string, reloadCall] = "reload-call"

const latestCall = "latest"

func (s setup) callReload(ctx context.Context, changes ...admin.Setting) error {
	if s.fleet == nil {
		return nil
	}
	return store.Update(ctx, s.fleet, func(tx *store.Tx) {
		call, _ := reloadCalls.Get(tx, latestCall)
		call.From, call.Number = s.fleet.Self(), call.Number+1
		for _, change := range changes {
			call.Changes = append(slices.DeleteFunc(call.Changes, func(c numberedSetting) bool { return c.Key == change.Key }), numberedSetting{change, call.Number})
		}
		reloadCalls.Put(tx, latestCall, call)
	})
}

// follow keeps this node's settings and agents in step with the others', until ctx ends.
func (h homeFiles) follow(ctx context.Context) {
	fleet := h.fleet
	if fleet == nil {
		return
	}
	called, unwatch := store.Watch(fleet, reloadCalls.Key(latestCall))
	defer unwatch()
	served, unwatchFolders := store.Watch(fleet, folders.Key())
	defer unwatchFolders()
	var tried []agents.ID // so that one which is refused is not tried with each new mark
	for heard := -1; ctx.Err() == nil; {
		var call reloadCall
		register, err := folders.Registered(ctx, fleet)
		if err == nil && store.View(ctx, fleet, func(tx *store.Tx) { call, _ = reloadCalls.Peek(tx, latestCall) }) == nil {
			newcomers := slices.DeleteFunc(register.Known(), func(id agents.ID) bool {
				return h.roster.Get(id) != nil || slices.Contains(tried, id) || !register.Marked(id, folderOf(h.home, id))
			})
			news := heard >= 0 && (call.Number > heard+1 || call.Number > heard && call.From != fleet.Self())
			if news || len(newcomers) > 0 {
				h.catchUp(ctx, slices.DeleteFunc(call.Changes, func(c numberedSetting) bool { return !news || c.Number <= heard }), newcomers)
			}
			heard, tried = call.Number, append(tried, newcomers...)
		}
		select {
		case <-called:
		case <-served:
		case <-ctx.Done():
		}
	}
}

func (h homeFiles) catchUp(ctx context.Context, changes []numberedSetting, newcomers []agents.ID) {
	var err error
	for _, change := range changes {
		// If the file is shared, it has the change already.
		if own, _ := h.Settings(); !slices.ContainsFunc(own, func(s admin.Setting) bool { return s.Key == change.Key && s.Value == change.Value }) {
			err = errors.Join(err, h.edit([]admin.Setting{change.Setting}))
		}
	}
	for _, id := range newcomers {
		h.reloading.Lock()
		if h.roster.Get(id) == nil {
			_, refusal := h.admit(string(id))
			err = errors.Join(err, refusal)
		}
		h.reloading.Unlock()
	}
	if err != nil {
		h.log.Error().Err(err).Msg("this node cannot follow a change that was made on another")
	}
	h.reload(ctx, h.gateway)
}
