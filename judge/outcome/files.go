package outcome

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"goalpost/goal"
	"goalpost/internal/i18n"
)

// maxMatches bounds the files that a goal's globs may match.
const maxMatches = 20_000

// Stamp tells one version of a file from the next.
type Stamp struct {
	Size     int64 `json:"size"`
	Modified int64 `json:"modified"`
}

// Matches holds the files that a contract's globs match, by path.
type Matches map[string]Stamp

// Match lists the regular files that match, outside the trash and through no link.
func Match(folder fs.FS, specs []goal.Spec) (Matches, error) {
	found := Matches{}
	for _, spec := range specs {
		for _, glob := range spec.Globs {
			err := doublestar.GlobWalk(folder, glob, func(name string, entry fs.DirEntry) error {
				info, err := entry.Info()
				if err == nil && info.Mode().IsRegular() && !strings.HasPrefix(name, ".trash/") {
					found[name] = Stamp{info.Size(), info.ModTime().UnixNano()}
				}
				if len(found) > maxMatches {
					return i18n.Error(i18n.SpecTooManyFiles, maxMatches)
				}
				return nil
			}, doublestar.WithNoFollow())
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
		}
	}
	return found, nil
}

// Fresh returns the files that are not empty, and not just as they were before the
// goal. One that its tools wrote is fresh even if it reads the same.
func (now Matches) Fresh(before Matches, written []string) (fresh []string) {
	for name, stamp := range now {
		if old, existed := before[name]; stamp.Size > 0 && (!existed || old != stamp || slices.Contains(written, name)) {
			fresh = append(fresh, name)
		}
	}
	slices.Sort(fresh)
	return fresh
}

// MissingFiles returns a sentence for each glob that matches no fresh file.
func MissingFiles(lang i18n.Language, globs []string, now Matches, fresh []string) (problems []string) {
	for _, glob := range globs {
		matches := func(name string) bool { return doublestar.MatchUnvalidated(glob, name) }
		if slices.ContainsFunc(fresh, matches) {
			continue
		}
		why := i18n.SpecNoFile
		for name, stamp := range now {
			if matches(name) && stamp.Size == 0 {
				why = i18n.SpecEmptyFile
				break
			} else if matches(name) {
				why = i18n.SpecStaleFile
			}
		}
		problems = append(problems, lang.Text(why, glob))
	}
	return problems
}
