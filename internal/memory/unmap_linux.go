package memory

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// unmapProgram unmaps the pages of the program's file, of which the system maps 16 for each one
// that is used. Those that are needed come back from the page cache.
func unmapProgram() {
	maps, _ := os.ReadFile("/proc/self/smaps") // without it, they stay
	var start, end uintptr
	var mode string
	for line := range strings.Lines(string(maps)) {
		if strings.Contains(line, " /") {
			_, _ = fmt.Sscanf(line, "%x-%x %s", &start, &end, &mode)
		} else if size, found := strings.CutPrefix(line, "Anonymous:"); found {
			// A mapping with a page that was ever written to, as by a debugger, has something to lose.
			if strings.HasPrefix(mode, "r-") && strings.TrimSpace(size) == "0 kB" {
				_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, end-start, unix.MADV_DONTNEED)
			}
			mode = ""
		}
	}
}
