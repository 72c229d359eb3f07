package files

import (
	"cmp"
	"context"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"goalpost/internal/i18n"
	"goalpost/internal/tools"
)

const (
	maxEntries = 20_000
	maxShown   = 100
)

var buildFolders = []string{"node_modules", "target", "dist", "build", "out", "vendor"}

// tally counts what a search passed over, and keeps an example.
type tally struct {
	count int
	first string
}

func (t *tally) add(name string) { t.count, t.first = t.count+1, cmp.Or(t.first, name) }

// search is one walk of the folder, and what it must own up to.
type search struct {
	Folder
	skipped, folders tally
	stopped          bool
}

// walk visits what is below start, in order, and follows no link on the way.
func (s *search) walk(ctx context.Context, start string, visit func(name string, entry fs.DirEntry)) error {
	start, err := s.local(start)
	if err != nil {
		return err
	}
	entries := 0
	return fs.WalkDir(s.root.FS(), start, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case name == start && (err != nil || entry.IsDir()):
			return err
		case err != nil:
			s.skipped.add(name)
			return nil //nolint:nilerr // the result reports it
		case entries == maxEntries:
			s.stopped = true
			return fs.SkipAll
		}
		entries++
		visit(name, entry)
		if entry.IsDir() && (entry.Name()[0] == '.' || slices.Contains(buildFolders, entry.Name())) {
			s.folders.add(name)
			return fs.SkipDir
		}
		return ctx.Err()
	})
}

// report returns the result, followed by whatever the search left out.
func (s *search) report(result ...string) string {
	result = slices.DeleteFunc(result, func(part string) bool { return part == "" })
	if len(result) == 0 {
		result = append(result, s.lang.Text(i18n.SearchNothing))
	}
	if s.skipped.count > 0 {
		result = append(result, s.lang.Text(i18n.SearchSkipped, s.skipped.count, s.skipped.first))
	}
	if s.folders.count > 0 {
		result = append(result, s.lang.Text(i18n.SearchFoldersSkipped, s.folders.count, s.folders.first))
	}
	if s.stopped {
		result = append(result, s.lang.Text(i18n.SearchStopped, maxEntries))
	}
	return strings.Join(result, "\n")
}

// listing keeps the first items of a result and counts the rest.
type listing struct {
	items             []string
	characters, total int
}

// listingRoom leaves space for the notes that follow a listing.
const listingRoom = tools.MaxOutput * 3 / 4

// add calls item only if there may be room for it.
func (l *listing) add(item func() string) {
	if l.total == len(l.items) && l.total < maxShown {
		next := item()
		if l.characters += utf8.RuneCountInString(next) + 1; l.characters <= listingRoom {
			l.items = append(l.items, next)
		}
	}
	l.total++
}

func (l *listing) text(lang i18n.Language) string {
	lines := l.items
	if more := l.total - len(l.items); more > 0 {
		lines = append(lines, lang.Text(i18n.SearchMore, more))
	}
	return strings.Join(lines, "\n")
}

func compile(argument, flags, pattern string) (*regexp.Regexp, error) {
	re, err := regexp.Compile(flags + pattern)
	if err != nil {
		return nil, i18n.Error(i18n.SearchBadPattern, argument, err.Error())
	}
	return re, nil
}
