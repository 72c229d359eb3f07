package postgres

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river/riverdriver"

	"goalpost/internal/backoff"
)

// driver is River's, with a listener of our own.
type driver struct{ riverdriver.Driver[pgx.Tx] }

func (d driver) GetListener(params *riverdriver.GetListenenerParams) riverdriver.Listener {
	return &patientListener{Listener: d.Driver.GetListener(params)}
}

// patientListener reconnects by itself. River waits longer after each outage, up to a minute, and
// meanwhile finds tickets only by its poll.
type patientListener struct {
	riverdriver.Listener
	topics sync.Map
	broken atomic.Bool
}

func (l *patientListener) attempt(call func() error) error {
	if !l.broken.Load() && call() != nil {
		l.broken.Store(true)
	}
	return nil
}

func (l *patientListener) Listen(ctx context.Context, topic string) error {
	l.topics.Store(topic, true)
	return l.attempt(func() error { return l.Listener.Listen(ctx, topic) })
}

func (l *patientListener) Unlisten(ctx context.Context, topic string) error {
	l.topics.Delete(topic)
	return l.attempt(func() error { return l.Listener.Unlisten(ctx, topic) })
}

func (l *patientListener) Ping(ctx context.Context) error {
	return l.attempt(func() error { return l.Listener.Ping(ctx) })
}

func (l *patientListener) WaitForNotification(ctx context.Context) (*riverdriver.Notification, error) {
	for {
		if !l.broken.Load() {
			heard, err := l.Listener.WaitForNotification(ctx)
			if err == nil || ctx.Err() != nil {
				return heard, err
			}
		}
		_ = l.Close(ctx) // it is broken already
		l.broken.Store(l.Connect(ctx) != nil)
		for topic := range l.topics.Range {
			_ = l.Listen(ctx, topic.(string))
		}
		if l.broken.Load() && backoff.Sleep(ctx, retryEvery/2) != nil {
			return nil, ctx.Err()
		}
	}
}
