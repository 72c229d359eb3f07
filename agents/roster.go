package agents

import (
	"maps"
	"slices"
	"sync"

	"goalpost/internal/i18n"
)

// Roster is the agents of a gateway. One may join while it runs, and none leaves.
type Roster struct {
	mu  sync.RWMutex
	all map[ID]*Agent
}

// Add lets an agent join, and returns the roster.
func (r *Roster) Add(id ID, agent *Agent) *Roster {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.all == nil {
		r.all = map[ID]*Agent{}
	}
	r.all[id] = agent
	return r
}

// Get returns an agent, or nil.
func (r *Roster) Get(id ID) *Agent {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.all[id]
}

// Find returns an agent, or an error that says that it is gone.
func (r *Roster) Find(id ID) (*Agent, error) {
	if agent := r.Get(id); agent != nil {
		return agent, nil
	}
	return nil, i18n.Error(i18n.AgentGone, id)
}

// IDs returns them in order.
func (r *Roster) IDs() []ID {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return slices.Sorted(maps.Keys(r.all))
}

// Len returns how many there are.
func (r *Roster) Len() int {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return len(r.all)
}
