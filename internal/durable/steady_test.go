package durable

import (
	"errors"
	"slices"
	"testing"
)

// disk keeps how many MiB had been written at each sync.
type disk struct {
	written int
	syncs   []int
	fault   error
}

func (d *disk) Write(content []byte) (int, error) {
	d.written += len(content)
	return len(content), nil
}

func (d *disk) Sync() error {
	d.syncs = append(d.syncs, d.written>>20)
	return d.fault
}

func TestALargeFileIsSyncedAsItGoes(t *testing.T) {
	var d disk
	w := Steadily(&d)
	for range 20 {
		if _, err := w.Write(make([]byte, 1<<20)); err != nil {
			t.Fatal(err)
		}
	}
	if want := []int{8, 16}; !slices.Equal(d.syncs, want) {
		t.Errorf("it was synced at %v MiB, want %v", d.syncs, want)
	}
	// Linux reports a lost write to one sync only, so the last would not tell of it.
	d.fault = errors.New("the disk has failed")
	if _, err := w.Write(make([]byte, stride)); !errors.Is(err, d.fault) {
		t.Errorf("got %v", err)
	}
}
