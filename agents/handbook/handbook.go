// Package handbook reads what an agent is told before any request: the ordinance, its
// persona, its memory and its skills. These are plain files, and an edit counts from the
// next turn.
package handbook

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"goalpost/internal/filelock"
	"goalpost/internal/i18n"
	"goalpost/internal/text"
)

const (
	// maxPage bounds a file, in characters. Every request pays for those in the prompt.
	maxPage = 50_000
	// fresh is how long a reading stands, so that a burst of turns shares one.
	fresh = 500 * time.Millisecond
)

// Shelf is where one agent's files are. It is safe for concurrent use.
type Shelf struct {
	// Home is the gateway's folder, and Folder the agent's.
	Home, Folder string
	// Lock keeps other machines from writing in Folder at the same time.
	Lock filelock.Path

	mu   sync.Mutex
	read time.Time
	book Book
	err  error
	// writing makes a look at a page and the change to it one step.
	writing sync.Mutex
}

// Book is the files at one moment.
type Book struct {
	Ordinance, Persona, Memory string
	Skills                     []Skill
}

// Read returns the book. Its error names the file at fault.
func (s *Shelf) Read() (Book, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.read) >= fresh {
		var errs [4]error
		s.book.Ordinance, errs[0] = page(InAnyCase(s.Home, string(Ordinance)))
		s.book.Persona, errs[1] = page(InAnyCase(s.Folder, string(Persona)))
		s.book.Memory, errs[2] = page(InAnyCase(s.Folder, string(Memory)))
		s.book.Skills, errs[3] = skillsIn(InAnyCase(s.Folder, "skills"))
		s.read, s.err = time.Now(), errors.Join(errs[:]...)
	}
	return s.book, s.err
}

// InAnyCase returns the path of a folder's file, however its name was typed.
func InAnyCase(folder, name string) string {
	entries, _ := os.ReadDir(folder) // reading the file then gives the error
	if i := indexByName(entries, fs.DirEntry.Name, name); i >= 0 {
		name = entries[i].Name()
	}
	return filepath.Join(folder, name)
}

// indexByName finds a name in any letter case. The very same name comes first, because a
// folder may hold two that differ only in case.
func indexByName[T any](all []T, nameOf func(T) string, name string) int {
	if i := slices.IndexFunc(all, func(t T) bool { return nameOf(t) == name }); i >= 0 {
		return i
	}
	return slices.IndexFunc(all, func(t T) bool { return strings.EqualFold(nameOf(t), name) })
}

// page returns a file's text, which is empty if there is no file.
func page(path string) (string, error) {
	content, err := load(os.DirFS(filepath.Dir(path)), filepath.Base(path))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", faultIn(path, err)
	}
	return content, nil
}

func faultIn(path string, cause error) error { return i18n.Error(i18n.HandbookFault, path, cause) }

func load(folder fs.FS, name string) (string, error) {
	tooLong := i18n.Error(i18n.HandbookTooLong, maxPage)
	if info, err := fs.Stat(folder, name); err != nil {
		return "", err
	} else if !info.Mode().IsRegular() {
		return "", i18n.Error(i18n.HandbookNotText)
	} else if info.Size() > utf8.UTFMax*maxPage {
		return "", tooLong
	}
	raw, err := fs.ReadFile(folder, name)
	switch content, ok := text.Readable(raw); {
	case err != nil:
		return "", err
	case !ok:
		return "", i18n.Error(i18n.HandbookNotText)
	case utf8.RuneCount(content) > maxPage:
		return "", tooLong
	default:
		return normalise(string(content)), nil
	}
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func normalise(content string) string { return strings.TrimSpace(lineEnds.Replace(content)) }

// Prompt returns a system prompt, with the gateway's own instructions in their place.
func (b Book) Prompt(lang i18n.Language, instructions string) string {
	var parts []string
	add := func(heading, content string) {
		if content != "" {
			parts = append(parts, heading+content)
		}
	}
	add(lang.Text(i18n.HandbookOrdinance), b.Ordinance)
	add("", instructions)
	add("", b.Persona)
	add(lang.Text(i18n.HandbookMemory), b.Memory)
	var index []string
	for _, skill := range b.Skills {
		index = append(index, "- "+skill.Name+": "+skill.Description)
	}
	add(lang.Text(i18n.HandbookSkills), strings.Join(index, "\n"))
	return strings.Join(parts, "\n\n")
}
