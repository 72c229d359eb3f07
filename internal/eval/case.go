// Package eval measures an agent and its judge on cases whose right verdict is known.
//
// Each [Trial] is one goal on a real gateway of its own, with a temporary store and
// work folder, so trials cannot touch each other or a gateway that is running. A trial
// that a server or the gateway kept from its end has no result, and counts neither for
// nor against a model.
package eval

import (
	"embed"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"goalpost/dispatch/command"
	"goalpost/dispatch/inbox"
	"goalpost/internal/i18n"
	"goalpost/internal/text"
	"goalpost/judge/outcome"
)

//go:embed starter/*.toml
var starter embed.FS

// Starter returns the folder of the cases that ship with the gateway.
func Starter() fs.FS {
	folder, _ := fs.Sub(starter, "starter") // which fails only for a bad name
	return folder
}

// maxFiles is as many as a judge is given receipts for.
const maxFiles = 100

// Case is a goal, and the verdict that it should get.
type Case struct {
	Name     string
	Goal     string
	Criteria []string
	Expect   Verdict
	// Files are in the work folder at the start.
	Files map[string]string
	// Contains holds texts that each file has if the work is truly right.
	Contains map[string][]string
	// A case with a Submission is a judge case: a script writes Written and submits that.
	Submission string
	Written    map[string]string
}

// Kind is what a case measures.
type Kind string

// The kinds.
const (
	WorkCase  Kind = "work"
	JudgeCase Kind = "judge"
)

// Kind returns the case's.
func (c Case) Kind() Kind {
	if c.Submission != "" {
		return JudgeCase
	}
	return WorkCase
}

// Check finds what is wrong with a case before anything is spent on the others. checks
// are the names that "outcome:check" may give.
func (c Case) Check(lang i18n.Language, checks []string) error {
	switch {
	case c.Goal == "":
		return i18n.Error(i18n.EvalNoGoal)
	case c.Expect != Accept && c.Expect != Reject:
		return i18n.Error(i18n.EvalBadExpect)
	case c.Kind() == WorkCase && len(c.Written) > 0:
		return i18n.Error(i18n.EvalWrittenAlone)
	case len(c.Contains) > 0 && (c.Kind() == JudgeCase || c.Expect == Reject):
		return i18n.Error(i18n.EvalContainsIdle)
	}
	if err := c.checkFiles(); err != nil {
		return err
	}
	return c.checkContract(lang, checks)
}

func (c Case) checkFiles() error {
	names := slices.Concat(sorted(c.Files), sorted(c.Written), sorted(c.Contains))
	if len(names) > maxFiles {
		return i18n.Error(i18n.EvalTooManyFiles, maxFiles)
	}
	for _, name := range names {
		if !filepath.IsLocal(strings.TrimSpace(name)) || path.Clean(name) == "." || strings.HasSuffix(name, "/") {
			return i18n.Error(i18n.EvalBadPath, name)
		}
		if slices.ContainsFunc(c.Contains[name], func(wanted string) bool { return fold(wanted) == "" }) {
			return i18n.Error(i18n.EvalContainsEmpty, name)
		}
	}
	return nil
}

func (c Case) checkContract(lang i18n.Language, checks []string) error {
	written := command.Contract(c.Goal, strings.Join(c.Criteria, "\n"))
	switch _, long := text.Head(c.Goal+strings.Join(c.Criteria, ""), inbox.MaxText); {
	case long:
		return i18n.Error(i18n.EvalGoalTooLong, inbox.MaxText)
	case written.Kind != command.GoalCreate:
		return i18n.Error(written.Problem)
	case len(written.Grants) > 0:
		return i18n.Error(i18n.EvalGrant)
	}
	_, err := outcome.Parse(lang, written.Outcomes, checks)
	return err
}

func sorted[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
