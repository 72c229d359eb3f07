package handbook

import (
	"context"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/text"
	"goalpost/internal/tools"
)

// The bounds of a chat's memory, in characters. Each of its requests pays for all of it.
const (
	maxFact   = 500
	maxMemory = 8000
)

// Scope names a chat. What is remembered in one is shown in no other.
type Scope string

func (s *Shelf) memoryOf(scope Scope) string {
	return filepath.Join(s.Folder, "memories", url.QueryEscape(string(scope))+".md")
}

// Recall returns what has been remembered in a chat.
func (s *Shelf) Recall(scope Scope) (string, error) { return page(s.memoryOf(scope)) }

type rememberArguments struct {
	tools.Explained
	Fact, Forget string
}

// RememberSpec describes the tool of [Shelf.Remember].
func RememberSpec(lang i18n.Language) llm.ToolSpec {
	word := llm.Schema{Type: "string"}
	return tools.Spec(lang, "remember", i18n.RememberTool, llm.Property{Name: "fact", Schema: word, Optional: true}, llm.Property{Name: "forget", Schema: word, Optional: true})
}

// Remember returns the Prepare of the tool that edits a chat's memory. Its calls can
// be repeated with no further effect, and so need no intent in the journal.
func (s *Shelf) Remember(lang i18n.Language, scope Scope) func(string) (tools.Action, error) {
	return tools.Typed(func(a rememberArguments) (tools.Action, error) {
		fact, forget := factIn(a.Fact), factIn(a.Forget)
		if fact+forget == "" || utf8.RuneCountInString(fact) > maxFact {
			return tools.Action{}, i18n.Error(i18n.RememberNeeds, maxFact)
		}
		return tools.Action{Run: func(context.Context) (tools.Output, error) {
			return tools.Output{Text: lang.Text(i18n.RememberDone)}, s.remember(scope, fact, forget)
		}}, nil
	})
}

// remember leaves the other lines as they are, since an operator may have written them.
func (s *Shelf) remember(scope Scope, fact, forget string) error {
	unlock, err := s.Lock.Take(&s.writing)
	if err != nil {
		return err
	}
	defer unlock()
	memory, err := s.Recall(scope)
	if err != nil {
		return err
	}
	lines := strings.Split(memory, "\n")
	says := func(fact string) func(string) bool {
		return func(line string) bool { return fact != "" && factIn(line) == fact }
	}
	if forget != "" && !slices.ContainsFunc(lines, says(forget)) && !slices.ContainsFunc(lines, says(fact)) {
		return i18n.Error(i18n.RememberUnknown)
	}
	if lines = slices.DeleteFunc(lines, says(forget)); fact != "" && !slices.ContainsFunc(lines, says(fact)) {
		lines = append(lines, "- "+fact)
	}
	edited := strings.TrimSpace(strings.Join(lines, "\n"))
	if utf8.RuneCountInString(edited) > max(maxMemory, utf8.RuneCountInString(memory)) {
		return i18n.Error(i18n.RememberFull, maxMemory)
	}
	return write(s.memoryOf(scope), edited)
}

func factIn(line string) string { return strings.TrimPrefix(text.Printable(line), "- ") }
