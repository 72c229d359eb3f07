package judge

import (
	"bytes"
	"cmp"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"goalpost/internal/digest"
	"goalpost/internal/secret"
	"goalpost/internal/text"
	"goalpost/judge/outcome"
)

const (
	// maxArtifacts bounds the goal's own files in a case, and again those only named.
	maxArtifacts = 100
	// maxSearched bounds the search for files that are named without their folder.
	maxSearched = 20_000
)

// ArtifactState is how a file stands to the goal.
type ArtifactState string

// The states.
const (
	Made ArtifactState = "made_or_changed_by_this_goal"
	// Appeared is the work of a person, a check or another goal.
	Appeared ArtifactState = "changed_during_this_goal_but_not_by_its_tools"
	Existing ArtifactState = "not_touched_by_this_goal"
	Missing  ArtifactState = "missing"
)

// Artifact is the gateway's own receipt for a file.
type Artifact struct {
	Path  string        `json:"path"`
	State ArtifactState `json:"state"`
	digest.File
	// Text is empty for a file that is not text.
	Text string `json:"-"`
}

func (a Artifact) own() bool { return a.State == Made || a.State == Appeared }

// Examine takes receipts for the files that the goal's tools wrote, that its globs
// match, and that it or the submission names. before is what the globs matched when
// the goal began.
func (c *Case) Examine(folder fs.FS, before outcome.Matches, written []string, secrets secret.Set) (err error) {
	if c.matches, err = outcome.Match(folder, c.Contract.Specs); err != nil {
		return err
	}
	c.fresh = c.matches.Fresh(before, written)
	states := map[string]ArtifactState{}
	for _, name := range c.fresh {
		states[name] = Appeared
	}
	for _, name := range written {
		states[name] = Made
	}
	named := locate(folder, c.Contract.Objective+"\n"+c.Contract.Checklist()+"\n"+c.Work.Submission, states)
	others := slices.DeleteFunc(slices.Concat(c.fresh, written), func(name string) bool { return slices.Contains(named, name) })
	taken := map[string]bool{}
	for _, name := range append(named, others...) {
		if taken[name] {
			continue
		}
		if taken[name] = true; len(c.Artifacts) >= len(named)+maxArtifacts {
			c.unlisted++
			continue
		}
		if a := receipt(folder, name, states[name], secrets); a.State != Missing || slices.Contains(named, name) {
			c.Artifacts = append(c.Artifacts, a)
		}
	}
	return nil
}

// receipt calls a file missing that cannot be read, as one behind a link that leads out.
func receipt(folder fs.FS, name string, state ArtifactState, secrets secret.Set) Artifact {
	file, head, err := digest.Read(folder, name, 4*maxContents)
	if err != nil || file.SHA256 == "" {
		return Artifact{Path: name, State: Missing}
	}
	a := Artifact{Path: name, State: cmp.Or(state, Existing), File: file}
	if int64(len(head)) < file.Size {
		head = bytes.TrimRight(head, "\uFFFD") // drops the bytes of a character that the cut split
	}
	if content, ok := text.Readable(head); ok {
		a.Text = string(secrets.HideBytes(content))
	}
	return a
}

// locate returns a path for each file that a text names. People leave out folders,
// so a name that leads nowhere stands for a file of that name anywhere, the goal's own first.
func locate(folder fs.FS, words string, own map[string]ArtifactState) (paths []string) {
	var byName map[string]string
	find := func(name string) string {
		if _, err := fs.Stat(folder, name); err == nil {
			return name
		}
		if byName == nil {
			byName = index(folder, slices.Sorted(maps.Keys(own)))
		}
		return byName[strings.ToLower(path.Base(name))]
	}
	for _, m := range mentioned.FindAllStringSubmatch(words, 10*maxArtifacts) {
		names := spellings(path.Clean(m[1]))
		found := names[len(names)-1]
		if i := slices.IndexFunc(names, func(name string) bool { return find(name) != "" }); i >= 0 {
			found = find(names[i])
		}
		if !slices.Contains(paths, found) && len(paths) < maxArtifacts {
			paths = append(paths, found)
		}
	}
	return paths
}

// index maps each file's name, in lower case, to its path.
func index(folder fs.FS, preferred []string) map[string]string {
	byName, left := map[string]string{}, maxSearched
	_ = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		switch left--; {
		case left < 0:
			return fs.SkipAll
		case err == nil && name == ".trash":
			return fs.SkipDir
		case err == nil && entry.Type().IsRegular():
			byName[strings.ToLower(entry.Name())] = name
		}
		return nil // a folder that cannot be read has nothing to show
	})
	for _, name := range preferred {
		byName[strings.ToLower(path.Base(name))] = name
	}
	return byName
}

// Deliverables returns the files that people should get: those of the goal's own that
// it asks for or the submission names or, if there are none, all of its own.
func (c Case) Deliverables() []Artifact {
	own := slices.DeleteFunc(slices.Clone(c.Artifacts), func(a Artifact) bool { return !a.own() || a.Size == 0 })
	words := strings.ToLower(c.Contract.Objective + c.Contract.Checklist() + c.Work.Submission)
	wanted := slices.DeleteFunc(slices.Clone(own), func(a Artifact) bool {
		_, matches := slices.BinarySearch(c.fresh, a.Path)
		return !matches && !strings.Contains(words, strings.ToLower(path.Base(a.Path)))
	})
	if len(wanted) > 0 {
		return wanted
	}
	return own
}

// filesDigest is the same for two rounds that left the same files.
func (c Case) filesDigest() string {
	var all []string
	for _, a := range c.Artifacts {
		if a.own() {
			all = append(all, a.Path+a.SHA256)
		}
	}
	if slices.Sort(all); len(all) == 0 {
		return ""
	}
	return digest.Of([]byte(strings.Join(all, "\n"))).SHA256[:16]
}
