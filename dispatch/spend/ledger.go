package spend

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/internal/llm"
	"goalpost/store"
)

// Ledger holds each request, goal and agent to its cap. It is safe for concurrent use.
type Ledger struct {
	Store store.Store
	// Fleet is set if other nodes draw on the same caps.
	Fleet store.Fleet
	// IsMember, if set, tells who may use only half of a day.
	IsMember func(*store.Tx, channels.Person) bool
	// postAt is when the slips are next due to be posted, in Unix nanoseconds.
	postAt atomic.Int64

	mu   sync.Mutex
	caps Caps
	pots map[agents.ID]*pot
	// budgets holds those that have a tab open, or a lease.
	budgets map[Budget]*pot
	stopped bool
}

// pot is an agent's day, or a budget.
type pot struct {
	day            Day
	budget         Budget
	tabs           int
	used, reserved llm.Usage
	byPerson       map[channels.Person]llm.Usage
	// settled is closed when a call ends, if somebody waits for that.
	settled chan struct{}
	share
}

func (p *pot) wake() {
	if p.settled != nil {
		close(p.settled)
		p.settled = nil
	}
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
	p := &pot{day: day, key: string(day) + "/" + string(agent), books: func(tx *store.Tx) llm.Usage { return On(tx, day, agent).Sum() }}
	if err := store.View(ctx, l.Store, func(tx *store.Tx) { p.used = p.books(tx) }); err != nil {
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
		var renewed bool
		for i, span := range [...]Span{t.budget.Span, PerDay} {
			p, limit := [...]*pot{t.pot, day}[i], l.caps.of(span)
			if !l.covers(p, limit, expected) && !p.renewing && time.Since(p.refused) >= askAgain {
				if err := l.renew(ctx, p, limit, expected); err != nil {
					return nil, err
				}
				if renewed = true; !l.covers(p, limit, expected) {
					p.refused = time.Now()
				}
			}
			if err := limit.check(span, p.used.Plus(expected)); err != nil {
				return nil, err
			}
			if limit.check(span, p.used.Plus(p.reserved).Plus(expected)) != nil || !l.covers(p, limit, expected) {
				crowded = p
			}
		}
		if renewed { // during which the other pot may have changed
			continue
		}
		if err := l.checkMember(ctx, day, t.person); err != nil {
			return nil, err
		}
		if crowded == nil {
			t.pot.reserved, day.reserved = t.pot.reserved.Plus(expected), day.reserved.Plus(expected)
			return day, nil
		}
		if crowded.settled == nil {
			crowded.settled = make(chan struct{})
		}
		settled := crowded.settled
		var othersMayHave <-chan time.Time
		if l.Fleet != nil {
			othersMayHave = time.After(askAgain)
		}
		l.mu.Unlock()
		select {
		case <-settled:
		case <-othersMayHave:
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
		p.used, p.reserved = p.used.Plus(used), p.reserved.Minus(expected)
		if p.unsaved = p.unsaved.Plus(used); p.leased || p.renewing {
			p.untold = p.untold.Plus(used)
		}
		p.wake()
		l.trimSoon(p)
	}
}
