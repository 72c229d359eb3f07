// Package memory decides when garbage is collected, and when free memory goes back to the system.
package memory

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// Between two collections the heap may grow by floor, or by one part in share of what is in use.
// No fixed GOGC does for both ends: at 100, a heap of a few MiB is collected every few replies,
// for a quarter of their CPU, and that of thousands of waiting turns is doubled.
const floor, share = 48 << 20, 8

var (
	pacing sync.Mutex
	// ceiling is GOMEMLIMIT, or 0 if the pace is left to the runtime.
	ceiling int64
)

// Pace takes the place of GOGC, from now on. GOMEMLIMIT still holds. It must come before [Rest].
func Pace() {
	ceiling = debug.SetMemoryLimit(-1)
	keepPace(struct{}{})
}

func keepPace(struct{}) {
	setPace()
	runtime.AddCleanup(new(*int), keepPace, struct{}{}) // which the next collection runs
}

// setPace can come a whole collection late on a busy machine, and a small heap's percentage lets
// one that has grown meanwhile grow thirteenfold. So a limit forces a collection before the process
// takes much more from the system than it holds now.
func setPace() {
	if ceiling == 0 {
		return
	}
	pacing.Lock()
	defer pacing.Unlock()
	inUse := sum("/gc/heap/live:bytes", "/gc/scan/stack:bytes", "/gc/scan/globals:bytes")
	held := sum("/memory/classes/total:bytes") - sum("/memory/classes/heap/released:bytes")
	debug.SetGCPercent(percent(inUse))
	debug.SetMemoryLimit(min(held+max(floor, inUse/share), ceiling))
}

func percent(inUse int64) int {
	const least = 4 << 20 // which the runtime takes a smaller heap for
	return max(int(100*floor/max(inUse, least)), 100/share)
}

func sum(names ...string) (bytes int64) {
	for _, name := range names {
		sample := []metrics.Sample{{Name: name}}
		metrics.Read(sample)
		bytes += int64(sample[0].Value.Uint64())
	}
	return bytes
}
