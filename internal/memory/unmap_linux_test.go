package memory

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func TestUnmappingKeepsWhatWasWrittenToAPrivatePage(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	name := filepath.Join(t.TempDir(), "library")
	must(os.WriteFile(name, []byte("on disk"), 0o600))
	file, err := os.Open(name)
	must(err)
	defer func() { must(file.Close()) }()
	page, err := unix.Mmap(int(file.Fd()), 0, len("on disk"), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE)
	must(err)
	defer func() { must(unix.Munmap(page)) }()
	copy(page, "patched")
	must(unix.Mprotect(page, unix.PROT_READ)) // as a loader leaves what it has relocated

	unmapProgram()
	if string(page) != "patched" {
		t.Errorf("the page holds %q", page)
	}
}
