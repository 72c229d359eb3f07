package backup

import (
	"archive/tar"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"goalpost/internal/i18n"
)

// operatorPlaces are where no agent can write, and a link stands for a part of the home that
// the operator keeps elsewhere. Deeper down, following one would let an agent choose what
// the backup reads.
var operatorPlaces = []string{"*", "agents/*", "agents/*/*", "roles/*", "roles/*/*"}

// place is a file or folder, and its name in the archive's home.
type place struct{ path, name string }

func (w *writer) addLink(folder *os.Root, entry, name string, info fs.FileInfo) error {
	target, err := folder.Readlink(entry)
	if err != nil {
		return w.excuse(name, err)
	}
	if slices.ContainsFunc(operatorPlaces, func(pattern string) bool { matched, _ := path.Match(pattern, name); return matched }) {
		resolved, err := filepath.EvalSymlinks(filepath.Join(w.Home, filepath.FromSlash(name)))
		_, holdsHome := within(resolved, w.Home)
		switch copied, found := w.copyOf(resolved); {
		case err != nil: // as with a disk that is not mounted
			w.Unreadable++
			w.note(i18n.BackupLinkOnly, name, target)
		case found: // so that it leads there in any home
			if target, err = filepath.Rel(path.Dir(name), copied); err != nil {
				return err
			}
		case holdsHome:
			w.note(i18n.BackupLinkOnly, name, target)
		default:
			return w.follow(place{resolved, name})
		}
	}
	return w.begin(tar.Header{Typeflag: tar.TypeSymlink, Linkname: filepath.ToSlash(target)}, name, info)
}

// copyOf returns the name under which the archive has a file anyway.
func (w *writer) copyOf(file string) (name string, found bool) {
	for _, p := range w.copied {
		if below, inside := within(p.path, file); inside {
			return filepath.Join(p.name, below), true
		}
	}
	return "", false
}

func (w *writer) follow(p place) error {
	parent, err := os.OpenRoot(filepath.Dir(p.path))
	if err != nil {
		return w.excuse(p.name, err)
	}
	defer parent.Close()
	w.copied = append(w.copied, p)
	w.note(i18n.BackupFollowed, p.name, p.path)
	return w.add(parent, filepath.Base(p.path), p.name)
}

// Takes reports whether a backup of home takes in folder, be it through a link that it follows.
func Takes(home, folder string) bool {
	names := []string{"."}
	for _, pattern := range operatorPlaces {
		matches, _ := fs.Glob(os.DirFS(home), pattern) // which fails only for a bad pattern
		names = append(names, matches...)
	}
	return slices.ContainsFunc(names, func(name string) bool {
		root := filepath.Join(home, filepath.FromSlash(name))
		_, inside := within(root, folder)
		_, holdsHome := within(root, home)
		return inside && (name == "." || !holdsHome)
	})
}

// within reports whether file is root or below it, once links are followed, and by which path.
// Both must exist.
func within(root, file string) (below string, inside bool) {
	for _, p := range []*string{&root, &file} {
		absolute, err := filepath.Abs(*p)
		if err == nil {
			*p, err = filepath.EvalSymlinks(absolute)
		}
		if err != nil {
			return "", false
		}
	}
	below, err := filepath.Rel(root, file)
	return below, err == nil && filepath.IsLocal(below)
}
