package postgres

import (
	"context"
	"time"

	"goalpost/store"
)

// Hold implements [store.Store].
func (s *Store) Hold(ctx context.Context, name string, run func(context.Context) error) error {
	changed, unwatch := store.Watch(s, fleetKey)
	defer unwatch()
	for ctx.Err() == nil {
		if ended, err := s.tryHold(ctx, name, run); ended {
			return err
		}
		select {
		case <-changed:
		case <-time.After(s.options.Timing.Grace):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// tryHold reports whether run has run, and has ended of its own accord or with ctx.
func (s *Store) tryHold(ctx context.Context, name string, run func(context.Context) error) (ended bool, _ error) {
	m := &s.member
	if _, taken := m.held.LoadOrStore(name, true); taken {
		return false, nil
	}
	defer m.held.Delete(name)
	term, end := within(m.serving, s.link.current())
	defer end()
	if !s.present() || term.Err() != nil {
		return false, nil
	}
	// It may be this node's still, from before an outage.
	taken, err := s.pool.Exec(term, `INSERT INTO holds VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET node = $2 WHERE holds.node = $2`, name, s.id)
	if err != nil || taken.RowsAffected() == 0 {
		return false, nil // it is tried again
	}
	c := &claim{hold: name}
	held, stop := within(c.attach(ctx), term)
	defer stop()
	defer c.revoke()
	err = run(held)
	if s.present() {
		_, _ = s.pool.Exec(s.life, `DELETE FROM holds WHERE name = $1 AND node = $2`+tellFleet, name, s.id)
	}
	return ctx.Err() != nil || held.Err() == nil, err
}

func (m *member) holds() []string {
	names := []string{}
	for name := range m.held.Range {
		names = append(names, name.(string))
	}
	return names
}
