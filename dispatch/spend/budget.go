package spend

import (
	"context"

	"goalpost/agents"
	"goalpost/internal/llm"
	"goalpost/store"
)

// Budget is one allowance that several jobs draw on: a request or a goal, and all
// that it hands to others.
type Budget struct {
	ID   string `json:"id"`
	Span Span   `json:"span"`
}

// shares are under budget/payer, so that jobs side by side do not contend for one record.
const shares store.Table[string, llm.Usage] = "spend-share"

func (b Budget) prefix() string { return b.ID + "/" }

// Spent returns what earlier commits have put down to the budget.
func (b Budget) Spent(tx *store.Tx) (sum llm.Usage) {
	for _, share := range shares.Scan(tx, store.Query{Prefix: b.prefix()}) {
		sum = sum.Plus(share)
	}
	return sum
}

// Forget deletes a budget that nobody draws on any more.
func (b Budget) Forget(tx *store.Tx) { shares.DeleteAll(tx, store.Query{Prefix: b.prefix()}) }

// Join returns a tab on a budget. payer names the job's conversation, goal or task. The
// caller must close it, once it is saved.
func (l *Ledger) Join(ctx context.Context, agent agents.ID, payer string, b Budget) (*Tab, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	p := l.budgets[b]
	if p == nil {
		p = &pot{budget: b, key: b.ID, books: b.Spent}
		if err := store.View(ctx, l.Store, func(tx *store.Tx) { p.used = b.Spent(tx) }); err != nil {
			return nil, err
		}
		if l.budgets == nil {
			l.budgets = map[Budget]*pot{}
		}
		l.budgets[b] = p
	}
	p.tabs++
	return &Tab{ledger: l, agent: agent, payer: payer, budget: b, pot: p}, nil
}

// Close lets the budget leave memory with its last tab.
func (t *Tab) Close() {
	if t == nil || t.ledger == nil {
		return
	}
	t.clear()
	t.ledger.mu.Lock()
	defer t.ledger.mu.Unlock()
	t.pot.tabs--
	t.ledger.forget(t.pot)
}

// forget needs l.mu held.
func (l *Ledger) forget(p *pot) {
	if p.tabs == 0 && !p.leased && !p.renewing && l.budgets[p.budget] == p {
		delete(l.budgets, p.budget)
	}
}

func (t *Tab) saveShare(tx *store.Tx, more llm.Usage) {
	if key := t.budget.prefix() + t.payer; t.budget.ID != "" && more != (llm.Usage{}) {
		share, _ := shares.Get(tx, key)
		shares.Put(tx, key, share.Plus(more))
	}
}

// Withdraw deletes the share of a job that has ended, and that nobody joined.
func (t *Tab) Withdraw(tx *store.Tx) {
	if t.budget.ID != "" {
		shares.Delete(tx, t.budget.prefix()+t.payer)
	}
}
