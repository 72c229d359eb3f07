package handbook

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"goalpost/internal/digest"
	"goalpost/internal/durable"
	"goalpost/internal/i18n"
	"goalpost/internal/text"
)

// Page names a file that an operator may edit: one of these, "skills/<name>/SKILL.md" or
// "memories/<chat>.md".
type Page string

// The pages that every agent has. The ordinance is the same for all.
const (
	Ordinance Page = "Ordinance.md"
	Persona   Page = "Construct.md"
	Memory    Page = "Memory.md"
)

// SkillPage returns the page of a skill, which need not exist yet.
func SkillPage(name string) Page { return Page("skills/" + name + "/SKILL.md") }

// IsSkill reports whether the page is a skill's.
func (p Page) IsSkill() bool { return strings.HasPrefix(string(p), "skills/") }

// Pages lists the agent's skills and its memories of chats.
func (s *Shelf) Pages() (skills, memories []Page) {
	folders, _ := os.ReadDir(InAnyCase(s.Folder, "skills")) // there may be none
	for _, folder := range slices.DeleteFunc(folders, hidden) {
		if content, _, err := s.Open(SkillPage(folder.Name())); content != "" || err != nil && folder.IsDir() {
			skills = append(skills, SkillPage(folder.Name()))
		}
	}
	files, _ := os.ReadDir(filepath.Join(s.Folder, "memories"))
	for _, file := range files {
		if path.Ext(file.Name()) == ".md" {
			memories = append(memories, Page("memories/"+file.Name()))
		}
	}
	return skills, memories
}

var otherPages = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:skills/([^./\\:\pC][^/\\:\pC]*)/SKILL|memories/[\w%+~-][\w%+.~-]*)\.md$`)
})

func (s *Shelf) pathOf(p Page) (string, error) {
	switch m := otherPages().FindStringSubmatch(string(p)); {
	case p == Ordinance:
		return InAnyCase(s.Home, string(p)), nil
	case p == Persona || p == Memory:
		return InAnyCase(s.Folder, string(p)), nil
	case m == nil || len(p) > 200:
		return "", i18n.Error(i18n.HandbookNoSuchPage, p)
	case p.IsSkill():
		return InAnyCase(InAnyCase(InAnyCase(s.Folder, "skills"), m[1]), "SKILL.md"), nil
	}
	return filepath.Join(s.Folder, filepath.FromSlash(string(p))), nil
}

// Version tells one content of a page from another.
type Version string

// Open returns a page, which is empty if there is no file.
func (s *Shelf) Open(p Page) (content string, _ Version, _ error) {
	file, err := s.pathOf(p)
	if err == nil {
		content, err = page(file)
	}
	return content, Version(digest.Of([]byte(content)).SHA256), err
}

// Save replaces a page, unless it has changed since it was opened or the agent could not use it.
// An empty skill is no longer offered. The version that it returns is of no later change.
func (s *Shelf) Save(p Page, content string, opened Version) (Version, error) {
	unlock, err := s.Lock.Take(&s.writing)
	if err != nil {
		return "", err
	}
	defer unlock()
	_, current, err := s.Open(p)
	content = normalise(content)
	switch skills, _ := s.Pages(); {
	case err != nil:
	case current != opened:
		err = i18n.Error(i18n.HandbookChanged)
	case utf8.RuneCountInString(content)+strings.Count(content, "\n")+2 > maxPage: // with room for CRLF
		err = i18n.Error(i18n.HandbookTooLong, maxPage)
	case strings.ContainsRune(content, 0) || !utf8.ValidString(content):
		err = i18n.Error(i18n.HandbookNotText)
	case p.IsSkill() && len(skills) >= maxSkills && !slices.Contains(skills, p):
		err = i18n.Error(i18n.SkillsTooMany, maxSkills)
	case p.IsSkill() && content != "":
		_, err = parseSkill(content)
	}
	if err != nil {
		return "", err
	}
	file, _ := s.pathOf(p) // which Open has checked
	if err := write(file, content); err != nil {
		return "", err
	}
	s.mu.Lock()
	s.read = time.Time{} // so that the very next turn has it
	s.mu.Unlock()
	_, saved, err := s.Open(p)
	return saved, err
}

// write replaces a page's file, and keeps its encoding, its line ends and any link to it.
func write(file, content string) error {
	dir := filepath.Dir(file)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	old, _ := os.ReadFile(file) // there may be none
	if err := durable.Replace(file, []byte(text.SavedLike(old, content+"\n"))); err != nil || old != nil {
		return err
	}
	return durable.SyncDir(os.Open, filepath.Dir(dir)) // the folder may be new too
}
