// Package crew runs functions on goroutines that have just run others. A new goroutine would
// have to grow its stack, by copying it several times.
package crew

import (
	"context"
	"sync"
	"time"
)

// linger is how long a goroutine waits for more to do.
const linger = 100 * time.Millisecond

// Crew is safe for concurrent use. Its zero value has nobody yet.
type Crew struct {
	begin sync.Once
	idle  chan func()
}

// Go runs f at once, beside its caller. If that takes a new goroutine, ctx ends its wait for more.
func (c *Crew) Go(ctx context.Context, f func()) {
	c.begin.Do(func() { c.idle = make(chan func()) })
	select {
	case c.idle <- f:
	default:
		go c.work(ctx, f)
	}
}

func (c *Crew) work(ctx context.Context, f func()) {
	for {
		f()
		select {
		case f = <-c.idle:
		case <-time.After(linger):
			return
		case <-ctx.Done():
			return
		}
	}
}
