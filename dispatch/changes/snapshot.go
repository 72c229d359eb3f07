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

// Camera returns an [agents.Turn.Snapshot] for one turn.
func (k Keeper) Camera(in agents.Workspace) func(paths []string, before bool) *agents.Snapshot {
	// Only a file's first version is ever restored, and only its last one shown.
	touched := map[string]bool{}
	return func(paths []string, before bool) *agents.Snapshot {
		var snapshot agents.Snapshot
		err := in.Inspect(func(folder fs.FS) error {
			names, err := filesAt(folder, paths)
			if snapshot.Partial = len(names) > MaxFiles; err != nil || snapshot.Partial {
				return err
			}
			inline, copied := int64(maxInline), int64(maxCopied)
			for _, name := range names {
				original, room := before && !touched[name], inline
				if original {
					room = copied
				}
				file, content, err := digest.Read(folder, name, room)
				if err != nil {
					return err
				}
				v := agents.Version{Path: name, File: file}
				switch {
				case file.SHA256 == "":
					continue
				case file.Size > room || before && !original || k.Secrets.InFile(content):
				case file.Size <= inline:
					v.Content, inline = content, inline-file.Size
				default:
					v.Copy, copied = k.keep(content), copied-file.Size
				}
				snapshot.Files, touched[name] = append(snapshot.Files, v), true
			}
			return nil
		})
		if err != nil {
			return &agents.Snapshot{Partial: true}
		}
		return &snapshot
	}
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
