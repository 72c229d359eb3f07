package postgres

import (
	"context"
	"fmt"
	"hash/crc32"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"goalpost/internal/backoff"
	"goalpost/store"
)

// ticket is a River job. It lets the node that fetches it run one of ours, once.
type ticket struct {
	Job store.JobID `json:"job"`
	Run int64       `json:"run"`
	// route is the River queue that it is in.
	route string
}

// Kind implements [river.JobArgs].
func (ticket) Kind() string { return "run_lane" }

func scanTicket(row pgx.CollectableRow) (t ticket, err error) {
	var queue []byte
	var site store.Site
	err = row.Scan(&t.Job, &t.Run, &queue, &site)
	if t.route = route("queue", string(queue)); site != "" {
		t.route = route("site", string(site))
	}
	return t, err
}

var alphanumeric = regexp.MustCompile(`[a-z0-9]+`)

// route returns a name that River takes, and that still says what it is for.
func route(kind, name string) string {
	words := alphanumeric.FindAllString(kind+" "+name[:min(len(name), 40)], -1)
	return fmt.Sprintf("%s-%08x", strings.Join(words, "-"), crc32.ChecksumIEEE([]byte(name)))
}

func (s *Store) newRiver() (*river.Client[pgx.Tx], error) {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(_ context.Context, job *river.Job[ticket]) error {
		s.redeem(job.Args)
		return nil
	}))
	return river.NewClient(driver{riverpgxv5.New(s.riverPool)}, &river.Config{
		ID: string(s.id), Schema: schema, Logger: s.riverLog(), Workers: workers,
		// It does not start without a queue. The real ones come and go with Work and Offer.
		Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 1, FetchPollInterval: time.Hour}},
		// The poll only finds tickets whose notification was lost with a connection.
		FetchCooldown: river.FetchCooldownMin, FetchPollInterval: 2 * s.options.Timing.Beat,
		// A job takes as long as its round does, and a retry is a new ticket.
		JobTimeout: -1, MaxAttempts: 1, CompletedJobRetentionPeriod: time.Second,
	})
}

func (w *writer) issue(ctx context.Context, tx pgx.Tx, tickets []ticket) error {
	if len(tickets) == 0 {
		return nil
	}
	params := make([]river.InsertManyParams, len(tickets))
	for i, t := range tickets {
		params[i] = river.InsertManyParams{Args: t, InsertOpts: &river.InsertOpts{Queue: t.route}}
	}
	// River tells nobody of an insert that follows another within its cooldown.
	time.Sleep(river.FetchCooldownMin - time.Since(w.ticketed))
	_, err := w.river.InsertManyTx(ctx, tx, params)
	w.ticketed = time.Now()
	return err
}

// fetch takes the tickets on a route until ctx ends or the node drains, and returns once those
// are done with.
func (s *Store) fetch(ctx context.Context, route string, limit int) {
	ctx, stop := within(ctx, s.member.serving)
	defer stop()
	for ctx.Err() == nil {
		if s.river.Queues().Add(route, river.QueueConfig{MaxWorkers: min(limit, river.QueueNumWorkersMax)}) == nil {
			<-ctx.Done()
		}
		// While Remove waits for running jobs, no other queue can be added or removed. So it is
		// not let wait.
		over, end := context.WithCancel(ctx)
		end()
		for s.river.Queues().Remove(over, route) == context.Canceled { //nolint:errorlint // it is returned bare
			time.Sleep(5 * time.Millisecond)
		}
		_ = backoff.Sleep(ctx, retryEvery)
	}
}

// within returns a context that also ends with another.
func within(ctx, other context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	forget := context.AfterFunc(other, cancel)
	if other.Err() != nil {
		cancel()
	}
	return ctx, func() { forget(); cancel() }
}

// recall finds the jobs whose tickets nobody will redeem, to be called again. Those are with a
// node that is gone, or on a site that nobody has, or they are this node's by a fetch whose
// answer was lost. $2 is the tickets' jobs that it knows of, and $3 an age that no fetch takes.
const recall = `
	WITH tickets AS MATERIALIZED (
		SELECT id, (args->>'job')::bigint AS job, (args->>'run')::bigint AS run, state, attempted_by[cardinality(attempted_by)] AS node, attempted_at
		FROM river_job WHERE state IN ('available', 'running')
	), lost AS (
		SELECT id FROM tickets WHERE state = 'running'
		AND (node NOT IN (SELECT id FROM nodes) OR node = $1 AND job NOT IN (SELECT unnest($2::bigint[])) AND attempted_at < now() - $3::interval)
	), torn_up AS (
		DELETE FROM river_job WHERE id = ANY(ARRAY(SELECT id FROM lost))
	), sound AS (
		SELECT t.job, t.run FROM tickets t JOIN jobs j ON j.id = t.job
		WHERE t.id NOT IN (SELECT id FROM lost)
		AND (t.state = 'running' OR j.site IS NULL OR EXISTS (SELECT FROM nodes WHERE j.site = ANY(sites) AND NOT draining))
	)
	UPDATE jobs SET called = false, site = NULL
	WHERE id = ANY(ARRAY(SELECT job FROM (SELECT id AS job, run FROM jobs WHERE called EXCEPT SELECT job, run FROM sound) stranded))
	RETURNING queue, lane`

// recallLoop looks for such jobs when the fleet changes, and every so often.
func (s *Store) recallLoop() {
	changed, unwatch := store.Watch(s, fleetKey)
	defer unwatch()
	for {
		select {
		case <-changed:
		case <-time.After(s.options.Timing.Grace):
		case <-s.life.Done():
			return
		}
		if s.present() {
			// What it knows must be no older than the transaction's now().
			if err := s.write(&write{upkeep: &upkeep{sql: recall, args: func() []any { return []any{s.id, s.crews.known(), s.options.Timing.Grace} }}}); err != nil && s.present() {
				s.options.Log.Error().Err(err).Msg("cannot look for the jobs of lost nodes")
			}
		}
	}
}
