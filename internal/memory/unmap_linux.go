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
	program, err := os.Readlink("/proc/self/exe")
	if err != nil {
		return
	}
	for _, m := range unwritten(string(maps), program) {
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, m.start, m.end-m.start, unix.MADV_DONTNEED)
	}
}

type mapping struct{ start, end uintptr }

// unwritten returns the program's read-only mappings, but for any with a page that was ever written
// to, as by a debugger. Another file's, such as the store's, could have given way to live memory by
// the time that it is unmapped.
func unwritten(smaps, program string) (found []mapping) {
	var m mapping
	var mode string
	for line := range strings.Lines(smaps) {
		if strings.HasSuffix(line, " "+program+"\n") {
			_, _ = fmt.Sscanf(line, "%x-%x %s", &m.start, &m.end, &mode)
		} else if size, is := strings.CutPrefix(line, "Anonymous:"); is {
			if strings.HasPrefix(mode, "r-") && strings.TrimSpace(size) == "0 kB" {
				found = append(found, m)
			}
			mode = ""
		}
	}
	return found
}
