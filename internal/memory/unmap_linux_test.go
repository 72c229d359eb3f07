package memory

import (
	"slices"
	"testing"
)

func TestOnlyTheProgramsUnwrittenPagesAreUnmapped(t *testing.T) {
	const smaps = `1000-2000 r-xp 00000000 fe:01 7    /opt/my bots/gateway
Anonymous:             0 kB
2000-3000 r--p 00001000 fe:01 7    /opt/my bots/gateway
Anonymous:             4 kB
3000-4000 rw-p 00002000 fe:01 7    /opt/my bots/gateway
Anonymous:             0 kB
4000-5000 r--s 00000000 fe:01 8    /opt/my bots/gateway.db
Anonymous:             0 kB
5000-6000 r--p 00000000 00:00 0
Anonymous:             0 kB
`
	if got := unwritten(smaps, "/opt/my bots/gateway"); !slices.Equal(got, []mapping{{0x1000, 0x2000}}) {
		t.Errorf("got %x", got)
	}
}
