package changes

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"goalpost/agents"
	"goalpost/internal/digest"
	"goalpost/internal/durable"
)

// A command, a server's tool or a coding agent does not say which files it will change.
// So the whole folder is looked at before and after, and only the difference is kept.

// The bounds of a survey.
const (
	maxSurveyed = 50_000
	// Files up to maxHeld are read, so that they can be put back, until maxHeldAll is.
	maxHeld, maxHeldAll = 4 << 20, 32 << 20
	// tick is more than a file system's clock may take to move on.
	tick = 2 * time.Second
	// unread is the hash of a file that was too large to read beforehand.
	unread = "unread"
)

type survey map[string]sighting

type sighting struct {
	digest.File
	content  []byte
	modified time.Time
	// recent means that it could change again with no change of its time.
	recent bool
}

// look surveys the folder. What has the size and time that it had is not read again.
// Files that are held keep their room: an undo needs those, not what a command adds.
func (c *camera) look(folder fs.FS) (survey, error) {
	now, seen, room := time.Now(), survey{}, int64(maxHeldAll)
	for _, s := range c.surveyed {
		room -= int64(len(s.content))
	}
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return nil //nolint:nilerr // what cannot be read cannot be delivered either
		case entry.IsDir() && name != "." && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules" || entry.Name() == "__pycache__"):
			return fs.SkipDir
		case durable.Unfinished(entry.Name()):
			return nil
		case len(seen) == maxSurveyed:
			return errors.New("too many files")
		}
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			s := c.surveyed[name]
			if s.Size != info.Size() || !s.modified.Equal(info.ModTime()) || s.recent && s.SHA256 != unread {
				room += int64(len(s.content))
				s = sighting{Size: info.Size(), SHA256: unread, modified: info.ModTime(), recent: now.Sub(info.ModTime()) < tick}
				if s.Size <= min(maxHeld, room) {
					s.File, s.content, _ = digest.Read(folder, name, maxHeld) // one that has gone has no hash
					room -= int64(len(s.content))
				}
			}
			seen[name] = s
		}
		return nil
	})
	c.surveyed = seen
	return seen, err
}

// watchAll returns what tells which files have changed since.
func (c *camera) watchAll() func() (were, are *agents.Snapshot) {
	var before survey
	blind := c.in.Inspect(func(folder fs.FS) (err error) {
		before, err = c.look(folder)
		return err
	})
	return func() (were, are *agents.Snapshot) {
		were, are = new(agents.Snapshot), new(agents.Snapshot)
		are.Partial = blind != nil || c.in.Inspect(func(folder fs.FS) error {
			after, err := c.look(folder)
			if err != nil {
				return err
			}
			return c.compare(folder, before, after, were, are)
		}) != nil
		return were, are
	}
}

func (c *camera) compare(folder fs.FS, before, after survey, were, are *agents.Snapshot) error {
	either := maps.Clone(before)
	maps.Copy(either, after)
	changed := slices.DeleteFunc(slices.Collect(maps.Keys(either)), func(name string) bool {
		was, is := before[name], after[name]
		return was.File == is.File && (is.SHA256 != unread || was.modified.Equal(is.modified))
	})
	// A deliverable is more likely at the top than deep in a build's output.
	slices.SortFunc(changed, func(a, b string) int { return cmp.Or(strings.Count(a, "/")-strings.Count(b, "/"), cmp.Compare(a, b)) })
	old, fresh := room{maxInline, maxCopied}, room{inline: maxInline}
	for _, name := range changed[:min(len(changed), MaxFiles)] {
		if was := before[name]; was.SHA256 != "" {
			were.Files = append(were.Files, c.version(name, was.File, was.content, &old))
		}
		file, content, err := digest.Read(folder, name, maxInline)
		if err != nil {
			return err
		}
		if file.SHA256 != "" {
			are.Files = append(are.Files, c.version(name, file, content, &fresh))
		}
	}
	if len(changed) > MaxFiles {
		return errors.New("too many changes")
	}
	return nil
}
