package memory

import (
	"context"
	"runtime/debug"
	"time"

	"goalpost/internal/backoff"
)

// quiet is how long nothing must have happened.
const quiet = 10 * time.Second

// Rest gives back what start-up has used, and then what each spell of work has, until ctx ends.
// Left to itself, the runtime keeps that for minutes. Worked must have room for one signal.
func Rest(ctx context.Context, worked <-chan struct{}) {
	for ctx.Err() == nil {
		debug.FreeOSMemory()
		unmapProgram()
		for busy := true; busy && ctx.Err() == nil; busy = len(worked) > 0 {
			select {
			case <-worked:
				_ = backoff.Sleep(ctx, quiet)
			case <-ctx.Done():
			}
		}
	}
}
