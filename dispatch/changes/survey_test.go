package changes

import (
	"fmt"
	"testing"
	"testing/fstest"
	"time"

	"goalpost/internal/durable"
)

func TestASurveyHoldsNoMoreAsTheFolderGrows(t *testing.T) {
	folder, content := fstest.MapFS{}, make([]byte, maxHeld)
	var c camera
	var before survey
	// Each command's files are walked before those of the one before it, which are still recent.
	for _, prefix := range []string{"b", "a"} {
		for i := range maxHeldAll / maxHeld {
			folder[fmt.Sprint(prefix, i)] = &fstest.MapFile{Data: content, ModTime: time.Now().Add(time.Hour)}
		}
		for range 2 {
			seen, err := c.look(folder)
			held := 0
			for name, s := range seen {
				held += len(s.content)
				if was, known := before[name]; known && (was.File != s.File || len(was.content) != len(s.content)) {
					t.Errorf("%s seems to have changed, or is no longer held", name)
				}
			}
			if before = seen; err != nil || held != maxHeldAll {
				t.Fatalf("with the files of %s it holds %d bytes, %v", prefix, held, err)
			}
		}
	}
}

func TestASurveyPassesOverAHalfWrittenFile(t *testing.T) {
	seen, err := new(camera).look(fstest.MapFS{"a.md": {}, durable.TempName(): {}})
	if _, found := seen["a.md"]; !found || len(seen) != 1 || err != nil {
		t.Errorf("got %v, %v", seen, err)
	}
}
