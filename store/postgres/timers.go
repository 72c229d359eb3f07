package postgres

import (
	"time"

	"github.com/jackc/pgx/v5"

	"goalpost/store"
	"goalpost/store/backend"
)

// fireTimers moves the timers that are due at $1 into their lanes, and ends the waits that are over.
const fireTimers = `
	WITH rung AS (
		DELETE FROM timers WHERE ctid = ANY(ARRAY(SELECT ctid FROM timers WHERE due <= $1 ORDER BY due, queue, lane LIMIT $2)) RETURNING *
	), joined AS (
		INSERT INTO jobs (queue, lane, payload, due) SELECT queue, lane, payload, due FROM rung ORDER BY due, queue, lane RETURNING queue, lane
	), resumed AS (
		UPDATE jobs SET not_before = NULL, site = NULL WHERE not_before <= $1 RETURNING queue, lane
	)
	SELECT * FROM joined UNION ALL SELECT * FROM resumed`

// timerLoop runs on every node. Whichever is first finds the work.
func (s *Store) timerLoop() {
	set, unwatch := store.Watch(s, timerKey)
	defer unwatch()
	backend.RunTimers(s.life.Done(), set, func() (time.Time, bool) {
		due, err := s.query(s.life, pgx.RowTo[*time.Time], `SELECT least((SELECT min(due) FROM timers), (SELECT min(not_before) FROM jobs))`)
		switch {
		case err != nil:
			return time.Now().Add(s.options.Timing.Beat), true
		case due[0] == nil:
			return time.Time{}, false
		}
		return *due[0], true
	}, func() error { return s.keepUp(fireTimers, time.Now(), backend.MaxGroup) })
}
