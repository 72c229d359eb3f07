package agents

import (
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// Guards name the tools that a person must allow.
type Guards struct {
	// EachCall are asked about every time. Scoped need a grant, which is for one goal
	// and lasts for GrantTTL at most.
	EachCall, Scoped Names
	GrantTTL         time.Duration
	// Remote picks among the tools of [Agent.Remote], unless it is nil.
	Remote Names
}

// Guard replaces the agent's guards, for the turns under way too. They must be able to
// change, because the servers whose tools they guard do. The first call must come
// before the agent is in use.
func (a *Agent) Guard(guards Guards) {
	if a.guards == nil {
		a.guards = new(atomic.Pointer[Guards])
	}
	a.guards.Store(&guards)
}

// Guards returns those that hold now.
func (a *Agent) Guards() Guards {
	if a.guards == nil {
		return Guards{}
	}
	return *a.guards.Load()
}

// Names are tools' names in any letter case. One that ends in * stands for all that start so.
type Names []string

// Has reports whether a tool is among them.
func (n Names) Has(tool string) bool {
	return slices.ContainsFunc(n, func(name string) bool {
		start, open := strings.CutSuffix(strings.ToLower(name), "*")
		return strings.EqualFold(name, tool) || open && strings.HasPrefix(strings.ToLower(tool), start)
	})
}
