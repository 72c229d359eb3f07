// Package backoff spaces out repeated attempts.
package backoff

import (
	"context"
	"math/rand/v2"
	"time"
)

// Policy doubles a wait from First up to Max.
type Policy struct{ First, Max time.Duration }

// After returns the wait that follows the given number of failures in a row
// (1 for the first). It is never below floor, the wait a server asked for, and
// carries up to 10% of jitter so that callers which failed together part ways.
func (p Policy) After(failures int, floor time.Duration) time.Duration {
	wait := p.First
	for n := 1; n < failures && wait < p.Max; n++ {
		wait *= 2
	}
	wait = max(min(wait, p.Max), floor)
	return wait + rand.N(wait/10+1)
}

// Sleep waits for d, or returns the context's error as soon as it ends.
func Sleep(ctx context.Context, d time.Duration) error {
	if d <= 0 {
		return ctx.Err()
	}
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
