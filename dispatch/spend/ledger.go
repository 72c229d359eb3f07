package spend

import (
	"context"
	"sync"
	"time"

	"goalpost/agents"
	"goalpost/internal/llm"
	"goalpost/store"
)

// Ledger holds each agent to its day's cap. It is safe for concurrent use.
type Ledger struct {
	Store store.Store

	mu   sync.Mutex
	caps Caps
	pots map[agents.ID]*pot
}

// pot is an agent's day.
type pot struct {
	day            Day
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

// reserve refuses only for what has been spent. While it is other calls' estimates that
// leave no room, it waits for them.
func (l *Ledger) reserve(ctx context.Context, agent agents.ID, expected llm.Usage) (*pot, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for ctx.Err() == nil {
		p, err := l.today(ctx, agent)
		if err == nil {
			err = l.caps.Day.check(PerDay, p.used.Plus(expected))
		}
		if err != nil {
			return nil, err
		}
		if l.caps.Day.check(PerDay, p.used.Plus(p.reserved).Plus(expected)) == nil {
			p.reserved = p.reserved.Plus(expected)
			return p, nil
		}
		if p.settled == nil {
			p.settled = make(chan struct{})
		}
		settled := p.settled
		l.mu.Unlock()
		select {
		case <-settled:
		case <-ctx.Done():
		}
		l.mu.Lock()
	}
	return nil, ctx.Err()
}

func (l *Ledger) settle(p *pot, expected, used llm.Usage) {
	l.mu.Lock()
	defer l.mu.Unlock()
	p.used = p.used.Plus(used)
	p.reserved = p.reserved.Plus(llm.Usage{Input: -expected.Input, Cached: -expected.Cached, Output: -expected.Output, Cost: -expected.Cost})
	if p.settled != nil {
		close(p.settled)
		p.settled = nil
	}
}
