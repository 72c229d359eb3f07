package files

import (
	"errors"
	"io"
	"io/fs"
)

// Save puts content at a path in the folder, in place of any file there.
func (f Folder) Save(name string, content io.Reader) error {
	return f.opened(func(f Folder) (err error) {
		if name, err = f.local(name); err != nil {
			return err
		}
		return f.create(name, content, true)
	})
}

// Load returns a regular file of at most maxMiB, as it is, and its clean path.
func (f Folder) Load(name string, maxMiB int64) (content []byte, path string, err error) {
	err = f.opened(func(f Folder) (err error) {
		if path, err = f.local(name); err != nil {
			return err
		}
		if err := f.regular(path, maxMiB); err != nil {
			return err
		}
		content, err = f.root.ReadFile(path)
		return err
	})
	return content, path, err
}

// Inspect lets look read the folder, and nothing outside it.
func (f Folder) Inspect(look func(fs.FS) error) error {
	return f.opened(func(f Folder) error { return look(f.root.FS()) })
}

// Restore makes a path hold content or, with none, nothing. What was there goes to the trash.
func (f Folder) Restore(name string, content io.Reader) error {
	return f.opened(func(f Folder) error {
		if content == nil {
			return f.move(name, inTrash(name), false)
		}
		// A copy, so that a crash leaves the one file or the other in place.
		if err := f.copy(name, inTrash(name), false); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return f.create(name, content, true)
	})
}
