package acp

import (
	"sync"
	"time"
)

// clock is a time limit that can be paused.
type clock struct {
	ring func(cause error)

	mu    sync.Mutex
	timer *time.Timer
	due   time.Time
}

// set replaces the limit.
func (c *clock) set(limit time.Duration, cause error) {
	c.stop()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.timer, c.due = time.AfterFunc(limit, func() { c.ring(cause) }), time.Now().Add(limit)
}

// stop stops the clock, and returns what sets it going with the time that was left.
func (c *clock) stop() (resume func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	timer, left := c.timer, time.Until(c.due)
	running := timer != nil && timer.Stop()
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if running && c.timer == timer {
			c.due = time.Now().Add(left)
			timer.Reset(left)
		}
	}
}
