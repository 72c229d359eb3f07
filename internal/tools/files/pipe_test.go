//go:build unix

package files

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestNoToolWaitsOnAPipe(t *testing.T) {
	b := newBench(t, map[string]string{"a.md": "hit"})
	b.must(syscall.Mkfifo(filepath.Join(b.dir, "pipe.md"), 0o600))
	b.expect("grep", args{"pattern": "hit"}, "a.md:1: hit\n[Not searched")
	b.expect("grep", args{"pattern": "hit", "path": "pipe.md"}, "[Not searched")
	b.expect("rag", args{"op": "outline"}, "[Not searched")
	b.expect("diff", args{"from": "a.md", "to": "pipe.md"}, "error: pipe.md is not a regular file")
	b.expect("sd", sd("pipe.md", "a", "b"), "error: pipe.md is not a regular file")

	// As if the pipe had come after a walk saw a file or a folder there.
	root, err := os.OpenRoot(b.dir)
	b.must(err)
	defer root.Close()
	if new(textFile).load(root, "pipe.md", 1) == nil || new(search).descend(t.Context(), entry{dir: root, name: "pipe.md"}, nil) == nil {
		t.Error("a pipe was taken for a file or a folder")
	}
}
