// Package changes keeps what a goal's tools do to files, shows it and takes it back.
//
// A snapshot goes into the journal with a call's intent, before the call runs, and
// another with its result. All the rest is worked out from those.
package changes

import (
	"io/fs"

	"goalpost/agents"
	"goalpost/internal/digest"
	"goalpost/internal/secret"
	"goalpost/internal/vault"
)

// The bounds of one snapshot.
const (
	// MaxFiles is the most that a folder which is moved or removed may hold.
	MaxFiles = 200
	// maxInline is kept in the journal, where it costs no fsync of its own.
	maxInline = 64 << 10
	maxCopied = 50 << 20
)

// Keeper holds the earlier versions of files.
type Keeper struct {
	Vault *vault.Vault
	// Secrets must reach no record, so a file that holds one is not kept.
	Secrets secret.Set
}

// Camera returns the camera for one turn.
func (k Keeper) Camera(in agents.Workspace) agents.Camera {
	c := camera{Keeper: k, in: in, touched: map[string]bool{}}
	return func(paths []string) (*agents.Snapshot, func() (_, _ *agents.Snapshot)) {
		if paths == nil {
			return &agents.Snapshot{Partial: true}, c.watchAll()
		}
		return c.shoot(paths, true), func() (_, _ *agents.Snapshot) { return nil, c.shoot(paths, false) }
	}
}

type camera struct {
	Keeper
	in agents.Workspace
	// Only a file's first version is ever restored, and only its last one shown.
	touched map[string]bool
	// surveyed is the folder as it was last seen, so that only what changes is read again.
	surveyed survey
}

func (c *camera) shoot(paths []string, before bool) *agents.Snapshot {
	var snapshot agents.Snapshot
	err := c.in.Inspect(func(folder fs.FS) error {
		names, err := filesAt(folder, paths)
		if snapshot.Partial = len(names) > MaxFiles; err != nil || snapshot.Partial {
			return err
		}
		left := room{maxInline, maxCopied}
		for _, name := range names {
			limit := left.inline
			if before {
				limit = map[bool]int64{false: left.copied}[c.touched[name]]
			}
			file, content, err := digest.Read(folder, name, limit)
			if err != nil {
				return err
			}
			if file.SHA256 != "" {
				snapshot.Files, c.touched[name] = append(snapshot.Files, c.version(name, file, content, &left)), true
			}
		}
		return nil
	})
	if err != nil {
		return &agents.Snapshot{Partial: true}
	}
	return &snapshot
}

// room is the bytes that a snapshot may still keep.
type room struct{ inline, copied int64 }

// version keeps the content, if that is all of the file.
func (k Keeper) version(name string, file digest.File, content []byte, left *room) agents.Version {
	v := agents.Version{Path: name, File: file}
	switch {
	case int64(len(content)) != file.Size || k.Secrets.InFile(content):
	case file.Size <= left.inline:
		v.Content, left.inline = content, left.inline-file.Size
	case file.Size <= left.copied:
		v.Copy, left.copied = k.keep(content), left.copied-file.Size
	}
	return v
}

// filesAt stops once it has more than MaxFiles.
func filesAt(folder fs.FS, paths []string) (names []string, _ error) {
	for _, root := range paths {
		err := fs.WalkDir(folder, root, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				names = append(names, name)
			}
			if len(names) > MaxFiles {
				return fs.SkipAll
			}
			return err
		})
		if err != nil && !digest.Absent(err) {
			return nil, err
		}
	}
	return names, nil
}

// keep returns "" if there is no room. An undo then says that it has no copy.
func (k Keeper) keep(content []byte) string {
	id, err := k.Vault.Put(content)
	if err != nil {
		return ""
	}
	return string(id)
}

// content returns a version's bytes, from wherever they still are.
func (k Keeper) content(in agents.Workspace, v agents.Version) (content []byte, ok bool) {
	switch {
	case int64(len(v.Content)) == v.Size:
		return v.Content, true
	case v.Copy != "":
		content, _ = fs.ReadFile(k.Vault, v.Copy)
	default:
		content, _, _ = in.Load(v.Path, maxCopied>>20)
	}
	return content, digest.Of(content) == v.File && !k.Secrets.InFile(content)
}
