package testkit

import (
	"context"
	"strings"
	"sync"
	"time"
)

// Patience is how long a test waits for an event before it fails.
const Patience = 90 * time.Second

// Monitor guards some state, and lets goroutines wait for it to change.
type Monitor struct {
	mu      sync.Mutex
	changed chan struct{}
}

// Do runs f with the state locked, then wakes those who wait.
func (m *Monitor) Do(f func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	f()
	if m.changed != nil {
		close(m.changed)
		m.changed = nil
	}
}

// Wait reports whether done, which runs with the state locked, became true
// before ctx ended or Patience ran out.
func (m *Monitor) Wait(ctx context.Context, done func() bool) bool {
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	for {
		m.mu.Lock()
		if m.changed == nil {
			m.changed = make(chan struct{})
		}
		changed, ok := m.changed, done()
		m.mu.Unlock()
		if ok {
			return true
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return false
		}
	}
}

// Output collects what a process or a logger writes.
type Output struct {
	monitor Monitor
	text    strings.Builder
}

func (o *Output) Write(p []byte) (int, error) {
	o.monitor.Do(func() { o.text.Write(p) })
	return len(p), nil
}

func (o *Output) String() (text string) {
	o.monitor.Do(func() { text = o.text.String() })
	return text
}

// Await reports whether want is written in time.
func (o *Output) Await(ctx context.Context, want string) bool {
	return o.AwaitTimes(ctx, want, 1)
}

// AwaitTimes reports whether want is written so many times in time.
func (o *Output) AwaitTimes(ctx context.Context, want string, times int) bool {
	return o.monitor.Wait(ctx, func() bool { return strings.Count(o.text.String(), want) >= times })
}
