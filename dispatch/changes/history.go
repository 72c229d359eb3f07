package changes

import (
	"cmp"
	"io/fs"
	"maps"
	"slices"

	"goalpost/agents"
	"goalpost/internal/digest"
	"goalpost/internal/text"
)

// Change is all that a goal did to one file. A version with no hash is no file.
type Change struct {
	Path          string
	Before, After agents.Version
	// Unsure is set if the last call's outcome is unknown, and so is After.
	Unsure bool
	// Shared is set if something else changed the file between two of the calls.
	Shared bool
}

func (c Change) differs() bool { return c.Unsure || c.Before.File != c.After.File }

// History is what a goal's calls did.
type History struct {
	// Changes are in the order of their paths.
	Changes []Change
	// rewritten are files that a call wrote, and that read as they did before.
	rewritten []Change
	// Failed are the calls that set out to change something and failed.
	Failed []agents.Call
	// Untracked are the paths, or else the names, of calls whose files are not all known.
	Untracked []string
}

// Of works out the history of a goal's calls.
func Of(calls []agents.Call) (h History) {
	changes, altered, wrote := map[string]Change{}, map[string]bool{}, map[string]bool{}
	written := map[string]map[digest.File]bool{}
	for _, call := range inOrder(calls) {
		if call.Mutating && call.Status == agents.Failed {
			h.Failed = append(h.Failed, call)
		}
		if call.Before == nil {
			continue
		}
		if call.Before.Partial || call.After != nil && call.After.Partial {
			if call.Changed() && call.Paths == nil {
				h.Untracked = append(h.Untracked, call.Name+" "+text.Clip(text.OneLine(call.Arguments), 100))
			} else if call.Changed() {
				h.Untracked = append(h.Untracked, call.Paths...)
			}
			if call.Paths != nil { // a survey's files hold, though there are more
				continue
			}
		}
		for path, step := range steps(call) {
			// A command is taken to have made what a task beside it wrote meanwhile.
			if call.Paths == nil && step.After.File == changes[path].After.File && written[path][step.Before.File] {
				continue
			}
			changes[path] = follow(changes[path], step)
			if written[path] == nil {
				written[path] = map[digest.File]bool{step.Before.File: true}
			}
			written[path][step.After.File] = true
			altered[path] = altered[path] || step.differs()
			// A move has two paths, and a file that was moved away and back is no new work.
			if call.Changed() {
				wrote[path] = slices.Equal(call.Paths, []string{path}) || call.Paths == nil && step.Before.SHA256 == ""
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(changes)) {
		if c := changes[path]; altered[path] && c.differs() {
			h.Changes = append(h.Changes, c)
		} else if wrote[path] {
			h.rewritten = append(h.rewritten, c)
		}
	}
	return h
}

// inOrder sorts the calls of turns that ran side by side. One with no time of its own
// stays behind the call before it.
func inOrder(calls []agents.Call) []agents.Call {
	calls = slices.Clone(calls)
	for i := 1; i < len(calls); i++ {
		calls[i].At = cmp.Or(calls[i].At, calls[i-1].At)
	}
	slices.SortStableFunc(calls, func(a, b agents.Call) int { return a.At.Compare(b.At) })
	return calls
}

// Own returns the files that are the goal's work, and stand as it left them.
func (h History) Own(folder fs.FS) (paths []string) {
	for _, c := range slices.Concat(h.Changes, h.rewritten) {
		now, _, err := digest.Read(folder, c.Path, 0)
		if err == nil && now.SHA256 != "" && (now == c.After.File || c.Unsure && now != c.Before.File) {
			paths = append(paths, c.Path)
		}
	}
	return paths
}

// steps returns what one call did to each file.
func steps(call agents.Call) map[string]Change {
	byPath := map[string]Change{}
	for _, v := range call.Before.Files {
		byPath[v.Path] = Change{Path: v.Path, Before: v, Unsure: call.After == nil}
	}
	if call.After == nil {
		for _, path := range call.Paths {
			byPath[path] = Change{Path: path, Before: byPath[path].Before, Unsure: true}
		}
		return byPath
	}
	for _, v := range call.After.Files {
		byPath[v.Path] = Change{Path: v.Path, Before: byPath[v.Path].Before, After: v}
	}
	return byPath
}

// follow adds a call's change to those before it.
func follow(so, step Change) Change {
	if so.Path == "" {
		return step
	}
	// A file that is back at its first version, as after an undo, holds nobody's work.
	step.Shared = step.Before.File != so.Before.File && (so.Shared || !so.Unsure && step.Before.File != so.After.File)
	step.Before = so.Before
	return step
}
