package memory

import (
	"math"
	"runtime"
	"runtime/debug"
	"testing"
)

const mib = 1 << 20

func TestTheHeapGrowsByAFloorOrByAShare(t *testing.T) {
	for inUse, want := range map[int64]int{0: 1200, 4 * mib: 1200, 48 * mib: 100, 192 * mib: 25, 400 * mib: 12, 1 << 40: 12} {
		if got := percent(inUse); got != want {
			t.Errorf("with %d MiB in use it may grow by %d%%, want %d%%", inUse/mib, got, want)
		}
	}
}

// paceOnce sets the pace for a small heap, and leaves it at that until the test ends.
func paceOnce(t *testing.T, most int64) {
	percent, limit := debug.SetGCPercent(100), debug.SetMemoryLimit(-1)
	t.Cleanup(func() {
		ceiling = 0
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(limit)
	})
	ceiling = most
	giveBack()
}

func TestALatePaceDoesNotMultiplyABurst(t *testing.T) {
	paceOnce(t, math.MaxInt64)
	burst := make([]byte, 30*mib)
	runtime.GC()
	if goal := sum("/gc/heap/goal:bytes"); goal > 30*mib+floor {
		t.Errorf("with 30 MiB in use, the next collection is at %d MiB", goal/mib)
	}
	runtime.KeepAlive(burst)
}

func TestARestLowersTheLimit(t *testing.T) {
	paceOnce(t, math.MaxInt64)
	spell := make([]byte, 300*mib)
	setPace()
	runtime.KeepAlive(spell)
	giveBack()
	if limit := debug.SetMemoryLimit(-1); limit > 2*floor {
		t.Errorf("the limit is still %d MiB", limit/mib)
	}
}

func TestTheOperatorsLimitHolds(t *testing.T) {
	paceOnce(t, 32*mib)
	if got := debug.SetMemoryLimit(-1); got != 32*mib {
		t.Errorf("the limit is %d MiB, want 32", got/mib)
	}
}
