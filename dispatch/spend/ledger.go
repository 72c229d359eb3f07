package spend

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"goalpost/agents"
	"goalpost/internal/llm"
	"goalpost/store"
)

// Ledger holds each request, goal and agent to its cap. It is safe for concurrent use.
type Ledger struct {
	Store store.Store
	// postAt is when the slips are next due to be posted, in Unix nanoseconds.
	postAt atomic.Int64

	mu   sync.Mutex
	caps Caps
	pots map[agents.ID]*pot
	// budgets holds those that have a tab open.
	budgets map[Budget]*pot
}

// pot is an agent's day, or a budget.
type pot struct {
	day            Day
	tabs           int
	used, reserved llm.Usage
	// settled is closed when a call ends, if somebody waits for that.
	settled chan struct{}
}

// Configure sets the caps, for the next call on.
func (l *Ledger) Configure(caps Caps) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.caps = caps
}

// Caps returns those that hold.
func (l *Ledger) Caps() Caps {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.caps
}

// today needs l.mu held. It reads the store once a day.
func (l *Ledger) today(ctx context.Context, agent agents.ID) (*pot, error) {
	day := DayOf(time.Now())
	if p := l.pots[agent]; p != nil && p.day == day {
		return p, nil
	}
	p := &pot{day: day}
	if err := store.View(ctx, l.Store, func(tx *store.Tx) { p.used = On(tx, day, agent).Sum() }); err != nil {
		return nil, err
	}
	if l.pots == nil {
		l.pots = map[agents.ID]*pot{}
	}
	l.pots[agent] = p
	return p, nil
}

// reserve sets an estimate aside in the tab's pot and in its agent's day, which it returns.
// It refuses only for what has been spent. While it is other calls' estimates that leave no
// room, it waits for them.
func (l *Ledger) reserve(ctx context.Context, t *Tab, expected llm.Usage) (*pot, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for ctx.Err() == nil {
		day, err := l.today(ctx, t.agent)
		if err != nil {
			return nil, err
		}
		var crowded *pot
		for i, span := range [...]Span{t.budget.Span, PerDay} {
			p, limit := [...]*pot{t.pot, day}[i], l.caps.of(span)
			if err := limit.check(span, p.used.Plus(expected)); err != nil {
				return nil, err
			}
			if limit.check(span, p.used.Plus(p.reserved).Plus(expected)) != nil {
				crowded = p
			}
		}
		if crowded == nil {
			t.pot.reserved, day.reserved = t.pot.reserved.Plus(expected), day.reserved.Plus(expected)
			return day, nil
		}
		if crowded.settled == nil {
			crowded.settled = make(chan struct{})
		}
		settled := crowded.settled
		l.mu.Unlock()
		select {
		case <-settled:
		case <-ctx.Done():
		}
		l.mu.Lock()
	}
	return nil, ctx.Err()
}

func (l *Ledger) settle(expected, used llm.Usage, pots ...*pot) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, p := range pots {
		p.used = p.used.Plus(used)
		p.reserved = p.reserved.Plus(llm.Usage{Input: -expected.Input, Cached: -expected.Cached, Output: -expected.Output, Cost: -expected.Cost})
		if p.settled != nil {
			close(p.settled)
			p.settled = nil
		}
	}
}
