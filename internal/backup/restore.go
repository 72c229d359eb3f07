package backup

import (
	"archive/tar"
	"bufio"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"goalpost/internal/durable"
	"goalpost/store"
)

var (
	errForeign = errors.New("it is not an archive that `gateway backup` wrote")
	errDamaged = errors.New("the archive is damaged or cut short")
	errNewer   = errors.New("a newer release of Goalpost wrote it: upgrade this gateway to restore it")
)

func damaged(cause error) error { return fmt.Errorf("%w (%w)", errDamaged, cause) }

// Restored is what a restore has made.
type Restored struct {
	Contents
	// Made is when the backup was.
	Made time.Time
}

type restorer struct {
	Contents
	home *os.Root
	db   store.Store
	// folders are those that were made, parents first.
	folders []string
}

// Restore unpacks an archive into home, which must be new or empty, and into the empty store that open gives.
// Once all is there, settle has the last word. If that fails, the home is left empty too.
func Restore(ctx context.Context, archive io.Reader, home string, open func() (store.Store, error), settle func() error) (Restored, error) {
	zipped, err := gzip.NewReader(bufio.NewReaderSize(archive, 256<<10))
	if err != nil {
		return Restored{}, fmt.Errorf("%w (%w)", errForeign, err)
	}
	entries := tar.NewReader(checked{ctx, zipped})
	var m manifest
	first, err := entries.Next()
	if err == nil && first.Name == manifestName {
		err = json.NewDecoder(entries).Decode(&m)
	}
	switch {
	case errors.Is(err, errDamaged):
		return Restored{}, err
	case err != nil || m.Format < 1:
		return Restored{}, errForeign
	case m.Format > format:
		return Restored{}, fmt.Errorf("%w (its format is %d; this release reads %d)", errNewer, m.Format, format)
	}
	var r restorer
	err = fillHome(home, func(root *os.Root) (err error) {
		r.home = root
		if r.db, err = open(); err != nil {
			return err
		}
		if err = checkEmpty(ctx, r.db); err == nil {
			err = r.unpack(ctx, entries)
		}
		if err == nil {
			_, err = io.Copy(io.Discard, checked{ctx, zipped}) // the checksum is at the very end
		}
		if err = errors.Join(err, r.db.Close()); err != nil {
			return err
		}
		return settle()
	})
	return Restored{r.Contents, m.Made}, err
}

// checked tells the archive's faults from those of the disk, and ends with its context.
type checked struct {
	ctx    context.Context
	zipped io.Reader
}

func (c checked) Read(p []byte) (int, error) {
	n, err := c.zipped.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = damaged(err)
	}
	return n, cmp.Or(context.Cause(c.ctx), err)
}

// unreadable is for an error in reading the archive, which may have been explained already.
func unreadable(ctx context.Context, err error) error {
	if errors.Is(err, errDamaged) || ctx.Err() != nil {
		return err
	}
	return damaged(err)
}

func (r *restorer) unpack(ctx context.Context, entries *tar.Reader) error {
	for {
		h, err := entries.Next()
		switch {
		case err != nil:
			return unreadable(ctx, err)
		case h.Name == contentsName:
			return r.finish(ctx, entries)
		case strings.HasPrefix(h.Name, storeFolder):
			err = r.commit(ctx, entries)
		default:
			if err = r.create(h, entries); err != nil {
				err = fmt.Errorf("%q: %w", h.Name, err)
			}
		}
		if err != nil {
			return err
		}
	}
}

func (r *restorer) commit(ctx context.Context, part io.Reader) error {
	batch, err := readPart(part)
	if err != nil {
		return unreadable(ctx, err)
	}
	r.Records, r.Jobs = r.Records+int64(len(batch.Writes)), r.Jobs+int64(len(batch.Jobs))
	return r.db.Commit(ctx, batch)
}

// create replaces nothing, and the root keeps it from writing through a link that leads out.
func (r *restorer) create(h *tar.Header, content io.Reader) error {
	name, inHome := strings.CutPrefix(h.Name, homeFolder)
	if name = filepath.FromSlash(name); !inHome || !filepath.IsLocal(name) {
		return errors.New("the path leads out of the home")
	}
	name, mode := filepath.Clean(name), fs.FileMode(h.Mode).Perm()
	switch h.Typeflag {
	case tar.TypeDir:
		r.folders = append(r.folders, name)
		if err := r.home.Mkdir(name, 0o700); err != nil {
			return err
		}
		return r.home.Chmod(name, mode|0o700) // or it could be neither filled nor removed
	case tar.TypeSymlink:
		r.Files++
		return r.home.Symlink(filepath.FromSlash(h.Linkname), name)
	case tar.TypeReg:
		r.Files, r.Bytes = r.Files+1, r.Bytes+h.Size
		file, err := r.home.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		return durable.Fill(file, func(w io.Writer) error {
			// The mode is set apart, since the umask would narrow one given at creation.
			return cmp.Or(durable.From(content)(w), r.home.Chtimes(name, time.Time{}, h.ModTime), file.Chmod(mode))
		})
	}
	return errors.New("it is neither a file, a folder nor a symbolic link")
}

func (r *restorer) finish(ctx context.Context, contents io.Reader) error {
	var listed Contents
	if err := json.NewDecoder(contents).Decode(&listed); err != nil {
		return unreadable(ctx, err)
	}
	if listed != r.Contents {
		return damaged(fmt.Errorf("it lists %+v, and holds %+v", listed, r.Contents))
	}
	for _, folder := range r.folders {
		if err := durable.SyncDir(r.home.Open, folder); err != nil {
			return err
		}
	}
	return nil
}
