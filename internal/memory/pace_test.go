package memory

import "testing"

func TestTheHeapGrowsByAFloorOrByAShare(t *testing.T) {
	const mib = 1 << 20
	for inUse, want := range map[uint64]int{0: 1200, 4 * mib: 1200, 48 * mib: 100, 192 * mib: 25, 400 * mib: 12, 1 << 40: 12} {
		if got := percent(inUse); got != want {
			t.Errorf("with %d MiB in use it may grow by %d%%, want %d%%", inUse/mib, got, want)
		}
	}
}
