package postgres

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/riverqueue/river"

	"goalpost/store"
	"goalpost/store/backend"
)

// member is this process as a node.
type member struct {
	// heard is when the session was last known to stand, or nil.
	heard atomic.Pointer[time.Time]
	// serving ends when the node takes no more work. leaving is set if others do.
	serving context.Context
	retire  context.CancelFunc
	leaving atomic.Bool
	// held has the names that it holds or is taking.
	held sync.Map

	mu       sync.Mutex
	draining bool
	// sites holds what ends the fetching for each.
	sites map[store.Site]context.CancelFunc
}

func (m *member) enlist(life context.Context) {
	m.serving, m.retire = context.WithCancel(life)
	m.sites = map[store.Site]context.CancelFunc{}
}

type executor interface {
	Exec(context.Context, string, ...any) (pgconn.CommandTag, error)
}

// register writes this node's row, which others may have deleted.
func (s *Store) register(ctx context.Context, db executor) error {
	m := &s.member
	m.mu.Lock()
	defer m.mu.Unlock()
	sites := []store.Site{}
	for site := range m.sites {
		sites = append(sites, site)
	}
	slices.Sort(sites)
	_, err := db.Exec(ctx, `
		INSERT INTO nodes VALUES ($1, $2, $3, $4) ON CONFLICT (id) DO UPDATE SET sites = $3, draining = $4`+tellFleet,
		s.id, s.options.Node, sites, m.draining)
	return backend.Unavailable(err)
}

// Self implements [store.Fleet].
func (s *Store) Self() store.NodeID { return s.id }

// Nodes implements [store.Fleet].
func (s *Store) Nodes(ctx context.Context) ([]store.Node, error) {
	// With none left to dismiss it, the last node to die stays in the table.
	return s.query(ctx, pgx.RowToStructByPos[store.Node], `SELECT id, name, sites, draining FROM nodes WHERE NOT `+absent+` ORDER BY name, id`)
}

// Offer implements [store.Fleet].
func (s *Store) Offer(ctx context.Context, sites []store.Site) error {
	m := &s.member
	m.mu.Lock()
	for site, stop := range m.sites {
		if !slices.Contains(sites, site) {
			stop()
			delete(m.sites, site)
		}
	}
	for _, site := range sites {
		if m.sites[site] == nil {
			offered, stop := context.WithCancel(s.life)
			m.sites[site] = stop
			s.loops.Go(func() { s.fetch(offered, route("site", string(site)), river.QueueNumWorkersMax) })
		}
	}
	m.mu.Unlock()
	if err := s.register(ctx, s.pool); err != nil {
		return err
	}
	return s.keepUp(`UPDATE jobs SET not_before = NULL WHERE not_before IS NOT NULL AND site = ANY($1) RETURNING queue, lane`, sites)
}

// Drain implements [store.Fleet].
func (s *Store) Drain(patience context.Context) bool {
	m := &s.member
	m.mu.Lock()
	m.draining = true
	m.mu.Unlock()
	// Said before looking, so that nodes that stop together do not count on each other.
	if !s.present() || s.register(patience, s.pool) != nil || !s.hasHeirs() {
		return false
	}
	m.leaving.Store(true)
	m.retire()
	s.options.Log.Info().Msg("handing this node's work to the others")
	for shifts := s.crews.all(); len(shifts)+len(m.holds()) > 0; shifts = s.crews.all() {
		if patience.Err() != nil {
			if m.leaving.Store(s.present() && s.hasHeirs()); !m.leaving.Load() {
				return false
			}
			for _, sh := range shifts {
				if !sh.standing.InCall.Load() {
					sh.revoke()
				}
			}
			time.Sleep(retryEvery)
		}
		time.Sleep(10 * time.Millisecond)
	}
	return true
}

func (s *Store) hasHeirs() bool {
	nodes, _ := s.Nodes(s.life)
	return slices.ContainsFunc(nodes, func(n store.Node) bool { return !n.Draining })
}
