// Package durable puts a file's content and its name on disk.
package durable

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

const unfinished = ".goalpost-writing-"

// TempName returns a name for a file that is renamed once it is whole.
func TempName() string { return unfinished + rand.Text() }

// Unfinished reports whether a file has such a name. It is being written, or a crash left it.
func Unfinished(name string) bool { return strings.HasPrefix(name, unfinished) }

// Fill writes to file, syncs it and closes it.
func Fill(file *os.File, write func(io.Writer) error) error {
	if err := write(file); err != nil {
		_ = file.Close() // the first error is the one that explains
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// stride is about a hundredth of a second of a disk's work.
const stride = 8 << 20

// Steadily returns a writer for a large file, which syncs as it goes. One sync of all of it would
// hold up every other on that disk, such as those that a running gateway's answers wait for.
func Steadily(file File) io.Writer { return &steady{file: file} }

// File is the part of [os.File] that Steadily needs.
type File interface {
	io.Writer
	Sync() error
}

type steady struct {
	file     File
	unsynced int
}

func (s *steady) Write(content []byte) (int, error) {
	n, err := s.file.Write(content)
	if s.unsynced += n; err == nil && s.unsynced >= stride {
		s.unsynced, err = 0, s.file.Sync()
	}
	return n, err
}

// From returns a write function that copies content.
func From(content io.Reader) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.Copy(w, content)
		return err
	}
}

// SyncDir syncs the folder that open gives for name.
func SyncDir(open func(string) (*os.File, error), name string) error {
	if runtime.GOOS == "windows" {
		return nil // which cannot sync a folder
	}
	dir, err := open(name)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// Replace puts content in a file in one step. A file that is there keeps its permissions, and
// a link to it stays one.
func Replace(path string, content []byte) error {
	mode := os.FileMode(0o600)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	file, err := os.CreateTemp(filepath.Dir(path), unfinished)
	if err != nil {
		return err
	}
	if err = errors.Join(file.Chmod(mode), Fill(file, From(bytes.NewReader(content)))); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return SyncDir(os.Open, filepath.Dir(path))
}
