package handbook

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"

	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/text"
	"goalpost/internal/tools"
)

const (
	maxSkills = 100
	// maxDescription is the format's own limit, in characters.
	maxDescription = 1024
	// maxListed bounds the list of a skill's other files.
	maxListed = 100
)

// Skill is a folder in the Agent Skills format. Only its name and description are in
// the prompt; the rest is loaded when the model asks.
type Skill struct {
	Name, Description string
	Folder            string
	body              string
}

var (
	frontMatter = regexp.MustCompile(`(?s)^---[\pZ\t]*\n(.*?)\n---[\pZ\t]*(?:\n|$)(.*)`)
	// typedKey takes in what YAML does not: a full-width colon, and any space or none.
	typedKey = regexp.MustCompile(`(?m)^([\w-]+)[\pZ\t]*[:：][\pZ\t]*`)
	// People leave a description unquoted though it has a colon or a #channel, or starts with
	// a sign. YAML would refuse it, or end it at the #.
	bareDescription = regexp.MustCompile(`(?m)^(description:) ([^\s"'|>#].*(?:: | #\S).*|[*@\x60].*|\[.*\] *[^\s#].*)$`)
	// quoted is a key's value in quotes, and the # of a comment that touches it.
	quoted = regexp.MustCompile(`(?m)^( *[\w-]+: )(?:("(?:[^"\\]|\\.)*")|('(?:[^']|'')*'))(#?)`)
	// YAML has no \', which people write from habit.
	apostrophes = strings.NewReplacer(`\\`, `\\`, `\'`, `'`)
)

// asYAML mends what people commonly type in front matter, and YAML would refuse or misread.
func asYAML(head string) string {
	head = typedKey.ReplaceAllStringFunc(head, func(key string) string { return strings.ToLower(typedKey.ReplaceAllString(key, "$1: ")) })
	head = quoted.ReplaceAllStringFunc(head, func(line string) string {
		m := quoted.FindStringSubmatch(line)
		return m[1] + apostrophes.Replace(m[2]) + m[3] + strings.ReplaceAll(m[4], "#", " #")
	})
	return bareDescription.ReplaceAllString(head, "$1 >\n $2")
}

func hidden(entry fs.DirEntry) bool { return strings.HasPrefix(entry.Name(), ".") }

func skillsIn(dir string) (skills []Skill, _ error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, faultIn(dir, err)
	}
	for _, entry := range entries {
		folder := filepath.Join(dir, entry.Name())
		if info, err := os.Stat(folder); err != nil || !info.IsDir() || hidden(entry) {
			continue
		}
		file := InAnyCase(folder, "SKILL.md")
		content, err := page(file)
		if err != nil {
			return nil, err
		}
		if content == "" {
			continue // as while it is being made
		}
		skill, err := parseSkill(content)
		if err != nil {
			return nil, faultIn(file, err)
		}
		// The format has the name match the folder's, which also keeps it unique.
		skill.Name, skill.Folder = entry.Name(), folder
		if skills = append(skills, skill); len(skills) > maxSkills {
			return nil, faultIn(dir, i18n.Error(i18n.SkillsTooMany, maxSkills))
		}
	}
	return skills, nil
}

func parseSkill(content string) (Skill, error) {
	var head struct{ Description string }
	m := frontMatter.FindStringSubmatch(content)
	if m != nil {
		if err := yaml.Unmarshal([]byte(asYAML(m[1])), &head); err != nil {
			return Skill{}, err
		}
	}
	if _, long := text.Head(head.Description, maxDescription); long || strings.TrimSpace(head.Description) == "" {
		return Skill{}, i18n.Error(i18n.SkillNeedsDescription, maxDescription)
	}
	return Skill{Description: text.OneLine(head.Description), body: strings.TrimSpace(m[2])}, nil
}

type skillArguments struct {
	tools.Explained
	Name, File string
}

// SkillTools returns the tool that loads a skill, if there is one to load.
func (b Book) SkillTools(lang i18n.Language) []tools.Tool {
	if len(b.Skills) == 0 {
		return nil
	}
	word := llm.Schema{Type: "string"}
	return []tools.Tool{{
		Spec: tools.Spec(lang, "skill", i18n.SkillTool, llm.Property{Name: "name", Schema: word}, llm.Property{Name: "file", Schema: word, Optional: true}),
		Prepare: tools.Typed(func(a skillArguments) (tools.Action, error) {
			i := indexByName(b.Skills, func(s Skill) string { return s.Name }, strings.TrimSpace(a.Name))
			if i < 0 {
				return tools.Action{}, i18n.Error(i18n.SkillUnknown, text.Clip(a.Name, 80))
			}
			return tools.Action{Run: func(context.Context) (output tools.Output, err error) {
				output.Text, err = b.Skills[i].open(lang, a.File)
				return output, err
			}}, nil
		}),
	}}
}

// open returns one of the skill's files or, for none, its instructions and a list of them.
func (s Skill) open(lang i18n.Language, file string) (string, error) {
	root, err := os.OpenRoot(s.Folder)
	if err != nil {
		return "", err
	}
	defer root.Close()
	if file = path.Clean(cmp.Or(filepath.ToSlash(file), ".")); file != "." && !strings.EqualFold(file, "SKILL.md") {
		return load(root.FS(), file)
	}
	var files []string
	err = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case len(files) == maxListed:
			files = append(files, "…")
			return fs.SkipAll
		case name != "." && hidden(entry) && entry.IsDir():
			return fs.SkipDir
		case !entry.IsDir() && !strings.EqualFold(name, "SKILL.md"):
			files = append(files, name)
		}
		return nil
	})
	if len(files) == 0 {
		return s.body, err
	}
	return s.body + "\n\n" + lang.Text(i18n.SkillFiles, s.Folder, lang.List(files)), err
}
