package judge

import (
	"bytes"
	"cmp"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"goalpost/goal"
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
	Made     ArtifactState = "made_or_changed_by_this_goal"
	Existing ArtifactState = "not_the_work_of_this_goal"
	Missing  ArtifactState = "missing"
)

// Artifact is the gateway's own receipt for a file.
type Artifact struct {
	Path  string        `json:"path"`
	State ArtifactState `json:"state"`
	digest.File
	Misdeclared string `json:"hash_wrongly_declared,omitempty"`
	// Text is empty for a file that is not text.
	Text string `json:"-"`
	// unread counts the file's bytes after Text.
	unread int64
}

func (a Artifact) own() bool { return a.State == Made }

// Examine takes receipts for the goal's own files, which are those that stand as its
// tools left them, and for those that it or the submission names.
func (c *Case) Examine(folder fs.FS, own []string, secrets secret.Set) {
	c.missing = outcome.MissingFiles(folder, c.Contract.Specs, own)
	named := locate(folder, c.wording(), own)
	for _, name := range slices.Sorted(maps.Keys(c.Declared)) {
		if !slices.Contains(named, name) && len(named) < 2*maxArtifacts {
			named = append(named, name)
		}
	}
	var asked, others []string
	for _, name := range own {
		switch {
		case slices.Contains(named, name):
		case outcome.Asked(c.Contract.Specs, name):
			asked = append(asked, name)
		default:
			others = append(others, name)
		}
	}
	unnamed := slices.Concat(asked, others)
	c.unlisted = max(0, len(unnamed)-maxArtifacts)
	for _, name := range append(named, unnamed[:len(unnamed)-c.unlisted]...) {
		a := receipt(folder, name, map[bool]ArtifactState{true: Made, false: Existing}[slices.Contains(own, name)], secrets)
		a.Misdeclared = c.Declared[name]
		c.Artifacts = append(c.Artifacts, a)
	}
}

// receipt calls a file missing that cannot be read, as one behind a link that leads out.
func receipt(folder fs.FS, name string, state ArtifactState, secrets secret.Set) Artifact {
	file, head, err := digest.Read(folder, name, 4*maxContents)
	if err != nil || file.SHA256 == "" {
		return Artifact{Path: name, State: Missing}
	}
	a := Artifact{Path: name, State: state, File: file}
	if int64(len(head)) < file.Size {
		head = bytes.TrimRight(head, "\uFFFD") // drops the bytes of a character that the cut split
	}
	if content, ok := text.Readable(head); ok {
		a.Text, a.unread = string(secrets.HideBytes(content)), file.Size-int64(len(head))
	}
	return a
}

// AsksForFiles reports whether a goal is about some.
func AsksForFiles(c goal.Contract) bool {
	return mentioned.MatchString(c.Objective+"\n"+c.Checklist()) || slices.ContainsFunc(c.Specs, func(s goal.Spec) bool { return s.Source() == goal.ByFiles })
}

// anyFile matches whatever could be a file's name.
var anyFile = regexp.MustCompile(`[\pL\d_][\pL\d_./-]*\.[A-Za-z][A-Za-z\d]{0,7}\b`)

// locate returns a path for each file that a text names. People leave out folders,
// so a name that leads nowhere stands for a file of that name anywhere, the goal's own first.
func locate(folder fs.FS, words string, own []string) (paths []string) {
	byName := sync.OnceValue(func() map[string]string { return index(folder, own) })
	for _, word := range anyFile.FindAllString(words, 10*maxArtifacts) {
		names, surelyAFile := spellings(path.Clean(word)), mentioned.MatchString(word)
		var found string
		for _, name := range names {
			if _, err := fs.Stat(folder, name); err == nil {
				found = cmp.Or(found, name)
			}
		}
		if found == "" && surelyAFile {
			for _, name := range names {
				found = cmp.Or(found, byName()[strings.ToLower(path.Base(name))])
			}
			found = cmp.Or(found, leadIn.ReplaceAllString(names[0], "$1"))
		}
		if found != "" && !slices.Contains(paths, found) && len(paths) < maxArtifacts {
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
	words := strings.ToLower(c.wording())
	wanted := slices.DeleteFunc(slices.Clone(own), func(a Artifact) bool {
		return !outcome.Asked(c.Contract.Specs, a.Path) && !hasName(words, strings.ToLower(path.Base(a.Path)))
	})
	if len(wanted) > 0 {
		return wanted
	}
	return own
}

// wording is where the goal and the submission may name files.
func (c Case) wording() string {
	return c.Contract.Objective + "\n" + c.Contract.Checklist() + "\n" + c.Work.Submission
}

// hasName reports whether a name is among words in lower case, other than as a part of
// a longer one. Only ASCII runs on: Japanese puts no space around a name.
func hasName(words, name string) bool {
	runsOn := func(a, b byte) bool { return alphanumeric(a) && alphanumeric(b) }
	for end := 0; ; {
		skipped, after, found := strings.Cut(words[end:], name)
		if !found {
			return false
		}
		before := strings.TrimRight(words[:end+len(skipped)], "_-") // which join words, or else are markup
		if (before == "" || !runsOn(before[len(before)-1], name[0])) && (after == "" || !runsOn(name[len(name)-1], after[0])) {
			return true
		}
		end = len(words) - len(after)
	}
}

func alphanumeric(b byte) bool { return 'a' <= b && b <= 'z' || '0' <= b && b <= '9' }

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
