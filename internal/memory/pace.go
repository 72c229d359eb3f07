// Package memory decides when garbage is collected, and when free memory goes back to the system.
package memory

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Between two collections the heap may grow by floor, or by one part in share of what is in use.
// No fixed GOGC does for both ends: at 100, a heap of a few MiB is collected every few replies,
// for a quarter of their CPU, and that of thousands of waiting turns is doubled. The pace is set
// just after each collection, so a sudden burst can pass it for that moment.
const floor, share = 48 << 20, 8

// Pace takes the place of GOGC, from now on.
func Pace() {
	inUse := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}, {Name: "/gc/scan/globals:bytes"}}
	metrics.Read(inUse)
	var total uint64
	for _, part := range inUse {
		total += part.Value.Uint64()
	}
	debug.SetGCPercent(percent(total))
	runtime.AddCleanup(new(*int), func(struct{}) { Pace() }, struct{}{}) // which the next collection runs
}

func percent(inUse uint64) int {
	const least = 4 << 20 // which the runtime takes a smaller heap for
	return max(int(100*floor/max(inUse, least)), 100/share)
}
