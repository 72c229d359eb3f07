package files

import "io"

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
