package files

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"goalpost/internal/durable"
	"goalpost/internal/i18n"
	"goalpost/internal/text"
)

// maxEntries bounds the files of a search, and apart from them its folders.
const maxEntries = 20_000

var buildFolders = []string{"node_modules", "target", "dist", "build", "out", "vendor"}

// tally counts what a search passed over, and keeps an example.
type tally struct {
	count int
	first string
}

func (t *tally) add(name string) {
	t.count, t.first = t.count+1, cmp.Or(t.first, text.Clip(name, maxLine))
}

// search is a walk of the folder, and what it must own up to.
type search struct {
	Folder
	// prefix goes before each path that is shown.
	prefix              string
	skipped, notEntered tally
	files, folders      int
}

// entry is something that a walk has come to.
type entry struct {
	fs.DirEntry
	path string
	// Opening name in dir saves resolving the whole path. Both hold during the visit.
	dir  *os.Root
	name string
}

func (s *search) shown(name string) string { return s.prefix + s.secrets.Hide(name) }

func (s *search) stopped() bool { return max(s.files, s.folders) > maxEntries }

// walk visits what is below start, in order, and follows no link on the way.
func (s *search) walk(ctx context.Context, start string, visit func(entry)) error {
	info, err := s.root.Stat(start)
	switch {
	case err != nil:
	case info.IsDir():
		err = s.descend(ctx, entry{path: start, dir: s.root, name: start}, visit)
	default:
		visit(entry{fs.FileInfoToDirEntry(info), start, s.root, start})
	}
	return cmp.Or(context.Cause(ctx), err)
}

func (s *search) descend(ctx context.Context, folder entry, visit func(entry)) error {
	// With the dot, a named pipe that has taken the folder's place is not opened.
	dir, err := folder.dir.OpenRoot(folder.name + "/.")
	if err != nil {
		return err
	}
	defer dir.Close()
	children, err := sortedEntries(dir)
	for _, child := range children {
		if child.IsDir() {
			s.folders++
		} else {
			s.files++
		}
		if s.stopped() || ctx.Err() != nil {
			break
		}
		e := entry{child, path.Join(folder.path, child.Name()), dir, child.Name()}
		switch visit(e); {
		case !e.IsDir():
		case e.name[0] == '.' || slices.Contains(buildFolders, e.name):
			s.notEntered.add(s.shown(e.path))
		case s.descend(ctx, e, visit) != nil:
			s.skipped.add(s.shown(e.path))
		}
	}
	return err
}

// sortedEntries reads no more of a huge folder than it takes to stop the search.
func sortedEntries(dir *os.Root) ([]fs.DirEntry, error) {
	file, err := dir.Open(".")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	entries, err := file.ReadDir(2*maxEntries + 1)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return durable.Unfinished(e.Name()) })
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, err
}

// report returns the result, followed by any advice and whatever the search left out.
func (s *search) report(result string, notes ...string) string {
	if s.skipped.count > 0 {
		notes = append(notes, s.lang.Text(i18n.SearchSkipped, s.skipped.count, s.skipped.first))
	}
	if s.notEntered.count > 0 {
		notes = append(notes, s.lang.Text(i18n.SearchFoldersSkipped, s.notEntered.count, s.notEntered.first))
	}
	if s.stopped() {
		notes = append(notes, s.lang.Text(i18n.SearchStopped, maxEntries))
	}
	return join(cmp.Or(result, s.lang.Text(i18n.SearchNothing)), join(notes...))
}
