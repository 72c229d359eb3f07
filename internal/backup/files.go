package backup

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"syscall"
	"time"

	"goalpost/internal/i18n"
)

const (
	// A file of up to maxReread bytes is read again if it changes meanwhile, in all maxReads times.
	maxReread = 8 << 20
	maxReads  = 3
)

// ErrInHome refuses a place for the archive.
var ErrInHome = errors.New("is in the home or in a folder linked there, where an agent might read it and each backup would hold the earlier ones. Name another place")

func (w *writer) addHome() error {
	home, err := os.OpenRoot(w.Home)
	if err != nil {
		return err
	}
	defer home.Close()
	if _, err := home.Lstat("config.toml"); err != nil {
		w.note(i18n.BackupNoConfig)
	}
	w.copied = []place{{path: w.Home, name: "."}}
	return w.addEntries(home, ".")
}

func (w *writer) note(p i18n.Phrase, args ...any) { w.Notes = append(w.Notes, i18n.Error(p, args...)) }

// addEntries adds what a folder holds. Each folder is a root of its own, so that an agent
// which swaps an entry for a link meanwhile cannot lead the backup out of it.
func (w *writer) addEntries(folder *os.Root, name string) error {
	listing, err := folder.Open(".")
	if err != nil {
		return w.excuse(name, err)
	}
	entries, err := listing.Readdirnames(0)
	if err := errors.Join(err, listing.Close()); err != nil {
		return w.excuse(name, err)
	}
	slices.Sort(entries)
	for _, entry := range entries {
		if name == "." && (entry == lostAndFound || slices.Contains(w.Omit, entry)) {
			continue
		}
		if err := w.add(folder, entry, path.Join(name, entry)); err != nil {
			return err
		}
	}
	return nil
}

// excuse lets a backup go on without what has been deleted meanwhile, or has a mode that
// keeps it out. Otherwise any agent could prevent every backup.
func (w *writer) excuse(name string, err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case errors.Is(err, fs.ErrPermission):
		w.Unreadable++
		w.note(i18n.BackupUnreadable, name, fs.ErrPermission)
	default:
		return fmt.Errorf("cannot read %q: %w", name, err)
	}
	return nil
}

// add adds a folder's entry, under its name in the archive's home.
func (w *writer) add(folder *os.Root, entry, name string) error {
	switch info, err := folder.Lstat(entry); {
	case err != nil:
		return w.excuse(name, err)
	case os.SameFile(info, w.Archive):
		return fmt.Errorf("%q %w", name, ErrInHome)
	case info.IsDir():
		return w.addFolder(folder, entry, name, info)
	case info.Mode().IsRegular():
		return w.addFile(folder, entry, name)
	case info.Mode().Type() == fs.ModeSymlink:
		return w.addLink(folder, entry, name, info)
	}
	w.note(i18n.BackupSpecial, name)
	return nil
}

func (w *writer) begin(h tar.Header, name string, info fs.FileInfo) error {
	h.Name, h.Mode, h.ModTime = homeFolder+name, int64(info.Mode().Perm()), info.ModTime().Truncate(time.Second)
	if h.Typeflag != tar.TypeDir {
		w.Files, w.Bytes = w.Files+1, w.Bytes+h.Size
	}
	return w.tar.WriteHeader(&h)
}

func (w *writer) addFolder(parent *os.Root, entry, name string, info fs.FileInfo) error {
	folder, err := parent.OpenRoot(entry)
	if err != nil {
		return w.excuse(name, err)
	}
	defer folder.Close()
	if err := w.begin(tar.Header{Typeflag: tar.TypeDir}, name+"/", info); err != nil {
		return err
	}
	return w.addEntries(folder, name)
}

func (w *writer) addFile(folder *os.Root, entry, name string) error {
	file, err := folder.OpenFile(entry, os.O_RDONLY|syscall.O_NONBLOCK, 0) // it may have become a pipe
	if err != nil {
		return w.excuse(name, err)
	}
	defer file.Close()
	for reads := 1; ; reads++ {
		info, err := file.Stat()
		switch {
		case err != nil:
			return w.excuse(name, err)
		case !info.Mode().IsRegular():
			w.note(i18n.BackupSpecial, name)
			return nil
		case info.Size() > maxReread:
			return w.addLarge(file, name, info)
		}
		w.buffer.Reset()
		if _, err := w.buffer.ReadFrom(io.NewSectionReader(file, 0, info.Size())); err != nil {
			return w.excuse(name, err)
		}
		if changedSince(file, info) {
			if reads < maxReads {
				continue
			}
			w.note(i18n.BackupChanged, name)
		}
		if err := w.begin(tar.Header{Size: int64(w.buffer.Len())}, name, info); err != nil {
			return err
		}
		_, err = w.buffer.WriteTo(w.tar)
		return err
	}
}

// addLarge streams a file at the size that it had at first. As in tar, zeros make up for any that it loses.
func (w *writer) addLarge(file *os.File, name string, info fs.FileInfo) error {
	if err := w.begin(tar.Header{Size: info.Size()}, name, info); err != nil {
		return err
	}
	_, err := io.CopyN(w.tar, io.MultiReader(file, zeros{}), info.Size())
	if changedSince(file, info) {
		w.note(i18n.BackupChanged, name)
	}
	return err
}

func changedSince(file *os.File, before fs.FileInfo) bool {
	now, err := file.Stat()
	return err != nil || now.Size() != before.Size() || !now.ModTime().Equal(before.ModTime())
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}
