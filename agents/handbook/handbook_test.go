package handbook

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"goalpost/internal/i18n"
	"goalpost/internal/tools"
)

func shelf(t *testing.T, files map[string]string) *Shelf {
	home := t.TempDir()
	for name, content := range files {
		path := filepath.Join(home, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return &Shelf{Home: home, Folder: filepath.Join(home, "a")}
}

func use(t *testing.T, prepare func(string) (tools.Action, error), arguments string) string {
	action, err := prepare(arguments)
	var output tools.Output
	if err == nil {
		output, err = action.Run(t.Context())
	}
	if err != nil {
		return "error: " + err.Error()
	}
	return output.Text
}

func TestFilesCountHoweverTheyAreSaved(t *testing.T) {
	book, err := shelf(t, map[string]string{
		"ORDINANCE.MD": "\ufeffBe kind.\r\n", "a/construct.md": "\xff\xfeH\x00i\x00", "a/Memory.md": "One.\r\nTwo.",
		"a/Skills/invoices/skill.md": "\ufeff---\r\nname: invoices\r\ndescription: Use when: an invoice is due\r\nmetadata:\r\n  v: 1\r\n---\r\nStep 1.",
		"a/Skills/pdf/SKILL.md":      "---\ndescription: >\n  Fills in\n  forms.\n---\nSee forms.md.", "a/Skills/pdf/refs/forms.md": "Form A.",
		"a/Skills/README.md": "no skill", "a/Skills/empty/notes.txt": "", "secret.txt": "hidden",
	}).Read()
	const want = "These rules hold for every agent here, before any other:\nBe kind.\n\nOURS\n\nHi\n\nWhat you know for good:\nOne.\nTwo.\n\n" +
		"Your skills. Load one with the skill tool before you do work that it covers:\n- invoices: Use when: an invoice is due\n- pdf: Fills in forms."
	if got := book.Prompt(i18n.English, "OURS"); err != nil || got != want {
		t.Fatalf("got %q, %v", got, err)
	}
	for arguments, want := range map[string]string{
		`{"name":"Invoices"}`:                         "Step 1.",
		`{"name":"pdf"}`:                              ": refs/forms.md]",
		`{"name":"pdf","file":"./refs/forms.md"}`:     "Form A.",
		`{"name":"pdf","file":"../../../secret.txt"}`: "error: ",
		`{"name":"tax"}`:                              `no skill "tax"`,
	} {
		if got := use(t, book.SkillTools(i18n.English)[0].Prepare, arguments); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", arguments, got, want)
		}
	}
}

func TestASkillsDescriptionIsReadAsItWasTyped(t *testing.T) {
	for head, want := range map[string]string{
		"name:\u00a0a\ndescription:\u00a0Bills.": "Bills.",
		"name：a\ndescription：　請求書：月末":            "請求書：月末",
		"Name : a\nDescription:Bills.":           "Bills.",
		"name: a\rdescription: Bills.":           "Bills.",
		"description: Posts to #sales\n  daily.": "Posts to #sales daily.",
		"description: Bills.  # for now":         "Bills.",
		"description: [Beta] Bills.":             "[Beta] Bills.",
		"description: `bill` bills.":             "`bill` bills.",
		"description:\n  Bills\n  people.":       "Bills people.",
		`description: "It\'s C:\\'s"`:            `It's C:\'s`,
		`description: "Bills."# for now`:         "Bills.",
		`description: 'It''s \'# for now`:        `It's \`,
		"description: \"Bills: all\"":            "Bills: all",
	} {
		book, err := shelf(t, map[string]string{"a/skills/a/SKILL.md": "---　\n" + head + "\n---\nStep 1."}).Read()
		if err != nil || book.Skills[0].Description != want {
			t.Errorf("%q: got %+v, %v", head, book.Skills, err)
		}
	}
}

func TestAFileThatCannotBeUsedIsNamed(t *testing.T) {
	for name, c := range map[string][2]string{
		"Ordinance.md":        {strings.Repeat("あ", maxPage+1), "over the limit of 50000"},
		"a/Memory.md":         {"\x82\xa0", "not text in UTF-8"},
		"a/skills/x/SKILL.md": {"# No front matter", "must start with a description"},
		"a/skills/y/SKILL.md": {"---\ndescription: [\n---\n", "yaml"},
	} {
		if _, err := shelf(t, map[string]string{name: c[0]}).Read(); err == nil || !strings.Contains(err.Error(), filepath.Base(name)) || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%s: got %v, want %q", name, err, c[1])
		}
	}
}

func TestRemembering(t *testing.T) {
	s := shelf(t, nil)
	remember := s.Remember(i18n.English, "telegram-../1")
	for _, step := range [][3]string{
		{`{"fact":"Tea,\nno milk"}`, "updated", "- Tea, no milk"},
		{`{"fact":"Tea, no milk"}`, "updated", "- Tea, no milk"},
		{`{"forget":"Tea"}`, "one whole line", "- Tea, no milk"},
		{`{"fact":"Coffee","forget":"- Tea, no milk"}`, "updated", "- Coffee"},
		{`{"fact":"Coffee","forget":"- Tea, no milk"}`, "updated", "- Coffee"},
		{`{"fact":"` + strings.Repeat("a", maxFact+1) + `"}`, "up to 500", "- Coffee"},
	} {
		said := use(t, remember, step[0])
		if memory, err := s.Recall("telegram-../1"); err != nil || memory != step[2] || !strings.Contains(said, step[1]) {
			t.Errorf("%.50s: %q, and then %q, %v", step[0], said, memory, err)
		}
	}
	var said string
	for i := range maxMemory / maxFact {
		said = use(t, remember, `{"fact":"`+strings.Repeat(string(rune('a'+i)), maxFact)+`"}`)
	}
	if !strings.Contains(said, "at their limit") {
		t.Errorf("past the limit: %q", said)
	}
}

func TestASavedPageKeepsItsStyle(t *testing.T) {
	s := shelf(t, map[string]string{"a/Construct.md": "\xff\xfea\x00\r\x00\n\x00"})
	_, version, _ := s.Open(Persona)
	_, err := s.Save(Persona, "b", version)
	if got, _ := os.ReadFile(filepath.Join(s.Folder, "Construct.md")); err != nil || string(got) != "\xff\xfeb\x00\r\x00\n\x00" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestRememberingKeepsWhatAnOperatorWrote(t *testing.T) {
	s := shelf(t, map[string]string{"linked.md": "\ufeff# Ann\r\n\r\n- Tea\r\n- Is a 👩\u200d💻\r\n", "a/memories/other.md": ""})
	linked := filepath.Join(s.Home, "linked.md")
	if err := os.Symlink(linked, s.memoryOf("ann")); err != nil {
		t.Skip(err)
	}
	for _, arguments := range []string{`{"fact":"Left-handed"}`, `{"forget":"Is a 👩\u200d💻"}`} {
		if said := use(t, s.Remember(i18n.English, "ann"), arguments); !strings.Contains(said, "updated") {
			t.Errorf("%s: %s", arguments, said)
		}
	}
	if got, _ := os.ReadFile(linked); string(got) != "\ufeff# Ann\r\n\r\n- Tea\r\n- Left-handed\r\n" {
		t.Errorf("got %q", got)
	}
}

func TestSkillsThatDifferOnlyInCaseStayApart(t *testing.T) {
	const head = "---\ndescription: Forms.\n---\n"
	s := shelf(t, map[string]string{"a/skills/PDF/SKILL.md": head + "PDF", "a/skills/pdf/SKILL.md": head + "pdf"})
	book, err := s.Read()
	if err != nil {
		t.Fatal(err)
	}
	for _, skill := range book.Skills {
		loaded := use(t, book.SkillTools(i18n.English)[0].Prepare, `{"name":"`+skill.Name+`"}`)
		if opened, _, _ := s.Open(SkillPage(skill.Name)); loaded != skill.body || opened != head+skill.body {
			t.Errorf("%s is loaded as %q and opened as %q", skill.Name, loaded, opened)
		}
	}
}

func TestAHiddenFolderIsNoSkill(t *testing.T) {
	skills, _ := shelf(t, map[string]string{"a/skills/.git/HEAD": "", "a/skills/broken/SKILL.md": "\x82\xa0"}).Pages()
	if !slices.Equal(skills, []Page{SkillPage("broken")}) {
		t.Errorf("got %q", skills)
	}
}
