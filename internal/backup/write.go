package backup

import (
	"archive/tar"
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"sync"
	"time"
)

// Source is a home to back up.
type Source struct {
	Home string
	// Dump writes what [Dump] does, wherever the store is open.
	Dump func(io.Writer) error
	// Omit names the entries at the top of the home that are the store's or the process's own.
	Omit []string
	// Archive, if set, is the file being written, which must not be among those that it takes in.
	Archive fs.FileInfo
}

// Report is what became of a backup.
type Report struct {
	Contents
	// Notes tell of each file that is not in the archive as it is in the home.
	Notes []error
	// Unreadable counts the files and folders that their modes kept out, and the links that could not be followed.
	Unreadable int
}

type writer struct {
	Source
	Report
	tar  *tar.Writer
	made time.Time
	// copied are the places whose content is in the archive: the home, and where links were followed.
	copied []place
	buffer bytes.Buffer
}

// Write writes the archive. After an error, what it has written is no archive that restores.
func (s Source) Write(ctx context.Context, out io.Writer) (Report, error) {
	buffered := bufio.NewWriterSize(out, 256<<10)
	zipped, err := gzip.NewWriterLevel(buffered, gzip.BestSpeed)
	if err != nil {
		return Report{}, err
	}
	w := &writer{Source: s, tar: tar.NewWriter(interruptible{ctx, zipped}), made: time.Now().UTC().Truncate(time.Second)}
	// The store goes first, so that every file which it speaks of has been written.
	for _, step := range []func() error{
		func() error { return w.addJSON(manifestName, manifest{format, w.made}) },
		w.addStore,
		w.addHome,
		func() error { return w.addJSON(contentsName, w.Contents) },
		w.tar.Close, zipped.Close, buffered.Flush,
	} {
		if err := step(); err != nil {
			return Report{}, cmp.Or(context.Cause(ctx), err)
		}
	}
	return w.Report, nil
}

func (w *writer) addStore() error {
	dump, into := io.Pipe()
	var dumping sync.WaitGroup
	dumping.Go(func() { into.CloseWithError(w.Dump(into)) })
	defer dumping.Wait()
	defer dump.Close()
	parts := 0
	return splitDump(dump, &w.Contents, func(part []byte) error {
		parts++
		return w.addOwn(fmt.Sprintf("%s%06d.jsonl", storeFolder, parts), part)
	})
}

func (w *writer) addJSON[T any](name string, value T) error {
	content, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return w.addOwn(name, append(content, '\n'))
}

// addOwn adds an entry that is no file of the home.
func (w *writer) addOwn(name string, content []byte) error {
	if err := w.tar.WriteHeader(&tar.Header{Name: name, Size: int64(len(content)), Mode: 0o600, ModTime: w.made}); err != nil {
		return err
	}
	_, err := w.tar.Write(content)
	return err
}

// interruptible fails once its context has ended, even in the middle of a large file.
type interruptible struct {
	ctx  context.Context
	next io.Writer
}

func (i interruptible) Write(p []byte) (int, error) {
	if err := i.ctx.Err(); err != nil {
		return 0, err
	}
	return i.next.Write(p)
}
