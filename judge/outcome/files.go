package outcome

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"goalpost/goal"
	"goalpost/internal/i18n"
)

// Asked reports whether a path matches one of the specs' globs.
func Asked(specs []goal.Spec, name string) bool {
	return slices.ContainsFunc(specs, func(s goal.Spec) bool {
		return slices.ContainsFunc(s.Globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
	})
}

// MissingFiles explains each glob that none of the goal's own files satisfies. A work
// folder is shared, so a file that merely lies there may be anybody's.
func MissingFiles(folder fs.FS, specs []goal.Spec, own []string) (problems []error) {
	for _, spec := range specs {
		for _, glob := range spec.Globs {
			if why, missing := lacking(folder, glob, own); missing {
				problems = append(problems, i18n.Error(why, glob))
			}
		}
	}
	return problems
}

func lacking(folder fs.FS, glob string, own []string) (why i18n.Phrase, missing bool) {
	for _, name := range own {
		if !doublestar.MatchUnvalidated(glob, name) {
			continue
		}
		if info, err := fs.Stat(folder, name); err == nil && info.Size() > 0 {
			return why, false
		}
		missing = true
	}
	if missing {
		return i18n.SpecEmptyFile, true
	}
	why = i18n.SpecNoFile
	_ = doublestar.GlobWalk(&rationed{folder, maxLookups}, glob, func(name string, _ fs.DirEntry) error {
		if strings.HasPrefix(name, ".trash/") {
			return nil
		}
		why = i18n.SpecStaleFile
		return fs.ErrExist // one is enough
	}, doublestar.WithNoFollow(), doublestar.WithFilesOnly())
	return why, true
}

// maxLookups bounds the search for somebody else's file, which only chooses the words of a refusal.
const maxLookups = 20_000

// rationed is a folder that seems empty once it has been asked too often.
type rationed struct {
	fs.FS
	left int
}

func (r *rationed) ReadDir(name string) ([]fs.DirEntry, error) {
	if r.left--; r.left < 0 {
		return nil, fs.ErrNotExist
	}
	return fs.ReadDir(r.FS, name)
}

func (r *rationed) Stat(name string) (fs.FileInfo, error) {
	if r.left--; r.left < 0 {
		return nil, fs.ErrNotExist
	}
	return fs.Stat(r.FS, name)
}
