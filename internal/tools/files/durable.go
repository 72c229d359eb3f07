package files

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"sync"

	"goalpost/internal/durable"
	"goalpost/internal/i18n"
)

// A result in the journal says that a change was made, and the call is then
// never run again. So each change is on disk before its tool returns.

const (
	dirMode  = 0o750
	fileMode = 0o640
)

// changing makes a look at a file and the change to it one step for all the turns and
// goals that share a folder, so that none overwrites another's work unasked.
var changing sync.Mutex

func (f Folder) create(name string, content io.Reader, overwrite bool) error {
	return f.put(name, content, fileMode, func() error { return f.vacant(name, overwrite) })
}

// put writes beside name and then renames, so that a crash or a full disk
// leaves the old file whole. It does so only while allowed has no objection. A file
// that is replaced keeps its mode.
func (f Folder) put(name string, content io.Reader, mode fs.FileMode, allowed func() error) error {
	if err := allowed(); err != nil {
		return err
	}
	if err := f.mkdir(path.Dir(name)); err != nil {
		return err
	}
	temp := path.Join(path.Dir(name), durable.TempName())
	file, err := f.root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if old, statErr := f.root.Stat(name); statErr == nil {
		err = file.Chmod(old.Mode().Perm())
	}
	if err = errors.Join(err, durable.Fill(file, durable.From(content))); err == nil {
		err = f.rename(temp, name, allowed)
	}
	if err != nil {
		_ = f.root.Remove(temp) // the first error is the one that explains
	}
	return err
}

func (f Folder) move(from, to string, overwrite bool) error {
	if _, err := f.root.Lstat(from); err != nil {
		return err
	}
	if err := f.mkdir(path.Dir(to)); err != nil {
		return err
	}
	return f.rename(from, to, func() error { return f.vacant(to, overwrite) })
}

func (f Folder) rename(from, to string, allowed func() error) error {
	unlock, err := f.lock.Take(&changing)
	if err != nil {
		return err
	}
	if err = allowed(); err == nil {
		err = f.root.Rename(from, to)
	}
	unlock()
	if err == nil && path.Dir(from) != path.Dir(to) {
		err = f.syncDir(path.Dir(from))
	}
	if err != nil {
		return err
	}
	return f.syncDir(path.Dir(to))
}

// vacant checks that a file may be put at name.
func (f Folder) vacant(name string, overwrite bool) error {
	info, err := f.root.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return i18n.Error(i18n.FileNotRegular, name)
	case !overwrite:
		return i18n.Error(i18n.FileExists, name)
	}
	return nil
}

func (f Folder) mkdir(name string) error {
	if info, err := f.root.Stat(name); err == nil && info.IsDir() {
		return nil
	}
	err := f.root.MkdirAll(name, dirMode)
	for ; err == nil && name != "."; name = path.Dir(name) {
		err = f.syncDir(path.Dir(name))
	}
	return err
}

func (f Folder) syncDir(name string) error { return durable.SyncDir(f.root.Open, name) }
