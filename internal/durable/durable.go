// Package durable puts a file's content and its name on disk.
package durable

import (
	"errors"
	"io"
	"os"
	"runtime"
)

// Fill writes to file, syncs it and closes it.
func Fill(file *os.File, write func(io.Writer) error) error {
	if err := write(file); err != nil {
		_ = file.Close() // the first error is the one that explains
		return err
	}
	return errors.Join(file.Sync(), file.Close())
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
