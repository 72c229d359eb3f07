package files

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"goalpost/internal/i18n"
	"goalpost/internal/tools"
	"goalpost/internal/tools/outline"
)

// outline lists files with their headings or, if several files' would not fit, without.
func (l library) outline(ctx context.Context, a ragArgs) (string, error) {
	s := search{Folder: l.Folder}
	var names, trees []string
	length := 0
	notes, err := l.visit(&s, a.Path, func(start string) error {
		return s.walk(ctx, start, func(e entry) {
			if e.IsDir() || !isMarkdown(e.Name()) {
				return
			}
			name := s.shown(e.path)
			if names = append(names, name); length > tools.MaxOutput {
				return
			}
			content, err := s.readText(e.path, maxParsedMiB)
			if err != nil {
				content = nil
				s.skipped.add(name)
			}
			tree := []string{name}
			for _, section := range outline.Of(content) {
				tree = append(tree, fmt.Sprintf("%d: %s %s", section.Line, strings.Repeat("#", section.Level), section.Title))
			}
			trees = append(trees, join(tree...))
			length += utf8.RuneCountInString(trees[len(trees)-1]) + 1
		})
	})
	if len(names) == 0 {
		return s.report("", notes...), err
	}
	if length > tools.MaxOutput && len(names) > 1 {
		trees, notes = names, append(notes, l.lang.Text(i18n.RagFilesOnly))
	}
	return s.report(page(l.lang, join(trees...), int(a.Offset)), notes...), err
}

// search shows each matching line as "path:12 [Parent > Title]: text".
func (l library) search(ctx context.Context, a ragArgs) (string, error) {
	g, err := newLineSearch(l.Folder, anyCase, a.Pattern)
	if err != nil {
		return "", err
	}
	g.maxMiB = maxParsedMiB
	g.sections = func(content []byte) func(int) string {
		sections := outline.Of(content)
		return func(line int) string {
			if section := sections.At(line); section != nil {
				return " [" + section.Path() + "]"
			}
			return ""
		}
	}
	notes, err := l.visit(&g.search, a.Path, func(start string) error { return g.run(ctx, start, isMarkdown) })
	return g.result(notes...), err
}

// read returns a section with those below it or, if none is named, the whole file.
func (l library) read(a ragArgs) (string, error) {
	if a.Path == "" {
		return "", i18n.Error(i18n.FileNeeds, "path")
	}
	if !isMarkdown(strings.TrimSpace(a.Path)) {
		return "", i18n.Error(i18n.RagNotMarkdown, a.Path)
	}
	s := search{Folder: l.Folder}
	var content []byte
	_, err := l.visit(&s, a.Path, func(name string) (err error) {
		content, err = s.readText(name, maxParsedMiB)
		return err
	})
	if err != nil {
		return "", err
	}
	switch sections := outline.Of(content); {
	case a.Line > 0:
		if section := sections.At(int(a.Line)); section != nil {
			content = content[section.Start:section.End]
		} else if len(sections) > 0 {
			content = content[:sections[0].Start]
		}
	case strings.TrimSpace(a.Heading) != "":
		found := sections.Named(a.Heading)
		if len(found) != 1 {
			return "", l.notOne(a, found)
		}
		content = content[found[0].Start:found[0].End]
	}
	return page(l.lang, toLF(string(content)), int(a.Offset)), nil
}

func (l library) notOne(a ragArgs, found outline.Outline) error {
	if len(found) == 0 {
		return i18n.Error(i18n.RagNoHeading, a.Path, a.Heading)
	}
	var choices listing
	for _, section := range found {
		choices.add(fmt.Sprintf("%d: %s", section.Line, section.Path()))
	}
	return i18n.Error(i18n.RagAmbiguous, len(found), choices.text(l.lang))
}
