package changes

import (
	"bytes"
	"io/fs"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"goalpost/agents"
	"goalpost/internal/digest"
	"goalpost/internal/i18n"
	"goalpost/internal/text"
)

// maxCompared bounds each side of a diff, in bytes.
const maxCompared = 1 << 20

// Diff returns a change as a unified diff, or an error that says why it cannot.
func (k Keeper) Diff(in agents.Workspace, c Change) (string, error) {
	if c.Unsure {
		return "", i18n.Error(i18n.ChangeUnsure)
	}
	labels, texts := [2]string{"a/" + c.Path, "b/" + c.Path}, [2]string{}
	for i, v := range []agents.Version{c.Before, c.After} {
		if v.Size > maxCompared {
			return "", i18n.Error(i18n.ChangeTooLarge, maxCompared>>20)
		}
		raw, kept := k.content(in, v)
		content, isText := text.Readable(raw)
		switch {
		case !kept:
			return "", i18n.Error(i18n.ChangeNoCopy)
		case !isText:
			return "", i18n.Error(i18n.ChangeNotText)
		case v.SHA256 == "":
			labels[i] = "/dev/null"
		}
		texts[i] = string(k.Secrets.HideBytes(content))
	}
	return udiff.Unified(labels[0], labels[1], texts[0], texts[1]), nil
}

// Undone is what an undo does about one file.
type Undone struct {
	Change
	// Refusal is nil if it puts the file back.
	Refusal error
}

// Undo puts files back as they were before the goal or, if only asked what it would
// do, leaves them. It passes over those that are so already.
func (k Keeper) Undo(in agents.Workspace, h History, really bool) (all []Undone) {
	stranded := map[string]string{}
	for _, c := range h.Changes {
		if needed, refusal := k.undo(in, c, false); needed {
			if all = append(all, Undone{c, refusal}); refusal != nil && c.Before.Size > 0 {
				stranded[c.Before.SHA256] = c.Path
			}
		}
	}
	// What the goal made goes first: it may stand where a folder must come back.
	slices.SortStableFunc(all, func(a, b Undone) int { return len(a.Before.SHA256) - len(b.Before.SHA256) })
	for i, u := range all {
		if from, moved := stranded[u.After.SHA256]; u.Refusal == nil && moved {
			all[i].Refusal = i18n.Error(i18n.ChangeMoved, from)
		} else if u.Refusal == nil && really {
			_, all[i].Refusal = k.undo(in, u.Change, true)
		}
	}
	return all
}

func (k Keeper) undo(in agents.Workspace, c Change, really bool) (needed bool, refusal error) {
	var now digest.File
	if err := in.Inspect(func(folder fs.FS) (err error) {
		now, _, err = digest.Read(folder, c.Path, 0)
		return err
	}); err != nil {
		return true, err
	}
	switch {
	case now == c.Before.File:
		return false, nil
	case c.Unsure:
		return true, i18n.Error(i18n.ChangeUnsure)
	case now != c.After.File:
		return true, i18n.Error(i18n.ChangeSince)
	case c.Shared:
		return true, i18n.Error(i18n.ChangeShared)
	}
	switch content, kept := k.content(in, c.Before); {
	case !kept:
		return true, i18n.Error(i18n.ChangeNoCopy)
	case !really:
		return true, nil
	case c.Before.SHA256 == "":
		return true, in.Restore(c.Path, nil)
	default:
		return true, in.Restore(c.Path, bytes.NewReader(content))
	}
}
