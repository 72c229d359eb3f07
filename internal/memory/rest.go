package memory

import (
	"context"
	"runtime/debug"
	"time"

	"goalpost/internal/backoff"
)

// Start-up is taken to be over after settling, and a spell of work once nothing has happened for quiet.
const settling, quiet = time.Second, 10 * time.Second

// Rest gives back what start-up has used, and then what each spell of work has, until ctx ends.
// Left to itself, the runtime keeps that for minutes. Worked must have room for one signal.
func Rest(ctx context.Context, worked <-chan struct{}) {
	_ = backoff.Sleep(ctx, settling)
	for ctx.Err() == nil {
		giveBack()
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

func giveBack() {
	debug.FreeOSMemory()
	setPace() // its collection has set the limit by what was held before
}
