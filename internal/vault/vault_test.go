package vault

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestFilesGoByAgeAndByTotalSize(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v := New(filepath.Join(t.TempDir(), "vault"))
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		go v.Serve(ctx)
		stage := func(size int64) ID {
			id, _ := v.Stage(func(w io.Writer) error { return w.(*os.File).Truncate(size) })
			return id
		}
		put := func(size int64) string {
			time.Sleep(24 * time.Hour)
			id, err := v.Keep(stage(size))
			if err != nil {
				t.Fatal(err)
			}
			return string(id)
		}
		holds := func(want ...string) {
			t.Helper()
			synctest.Wait()
			entries, _ := os.ReadDir(v.dir)
			if !slices.EqualFunc(entries, want, func(e os.DirEntry, name string) bool { return e.Name() == name }) {
				t.Errorf("the vault holds %v, want %v", entries, want)
			}
		}
		first, second := put(MaxBytes/2), put(MaxBytes/2)
		if _, err := v.Stage(func(io.Writer) error { return errors.New("cut off") }); err == nil {
			t.Error("a failed write was not reported")
		}
		holds(first, second)
		third := put(1)
		holds(second, third)
		time.Sleep(time.Second)
		passing := stage(MaxBytes)
		time.Sleep(maxStaged - time.Second)
		holds(second, third, string(passing))
		time.Sleep(time.Second)
		holds(second, third)
		time.Sleep(MaxAge - maxStaged - 24*time.Hour)
		holds(third)
		time.Sleep(24 * time.Hour)
		holds()
		if _, err := v.Open("../vault"); err == nil {
			t.Error("a name led out of the vault")
		}
	})
}
