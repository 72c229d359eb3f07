// Package outcome reads a goal's "outcome:" conditions, and checks those that need
// no program: they cost nothing, and no judge's leniency can pass them.
package outcome

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/width"

	"goalpost/goal"
	"goalpost/internal/i18n"
	"goalpost/internal/text"
)

// The bounds of a goal's specs.
const (
	maxSpecs     = 5
	maxGlobs     = 20
	maxGlobBytes = 300
	// A glob may have so many braces and so many "**". Each multiplies the cost of a match.
	maxNesting = 3
	// maxAlternatives bounds the patterns that a glob's braces stand for.
	maxAlternatives = 256
)

// Parse reads what follows "outcome:". It returns no spec for "text", which asks
// for nothing. checks are the names that the config declares.
func Parse(lang i18n.Language, written []string, checks []string) (specs []goal.Spec, _ error) {
	if len(written) > maxSpecs {
		return nil, i18n.Error(i18n.SpecTooMany, maxSpecs)
	}
	for _, w := range written {
		kind, argument := w, ""
		if i := strings.IndexAny(w, ":："); i >= 0 {
			kind, argument = w[:i], unquote(strings.TrimLeft(w[i:], ":："))
		}
		var spec goal.Spec
		var err error
		switch kind = fold(kind); {
		case kind == "text" && argument == "":
			continue
		case kind == "json":
			spec.Schema, err = parseSchema(argument)
		case kind == "files" || kind == "file":
			spec.Globs, err = parseGlobs(argument)
		case kind == "check" && slices.Contains(checks, fold(tidy(argument))):
			spec.Check = fold(tidy(argument))
		case kind == "check":
			err = i18n.Error(i18n.SpecUnknownCheck, text.Clip(argument, 40), lang.List(checks))
		default:
			err = i18n.Error(i18n.SpecUnknownKind, text.Clip(w, 40))
		}
		if err != nil {
			return nil, err
		}
		specs = append(specs, spec)
	}
	return specs, nil
}

func fold(s string) string { return strings.ToLower(strings.TrimSpace(width.Fold.String(s))) }

var code = regexp.MustCompile("(?is)^```(?:json)?(.*)```$|^`([^`]*)`$")

// unquote drops the marks that people put around code, to keep a chat from formatting it.
func unquote(s string) string {
	return strings.TrimSpace(code.ReplaceAllString(strings.TrimSpace(s), "$1$2"))
}

var (
	globList = regexp.MustCompile(`(?:\{[^{}]*\}|[^,\n])+`)
	typed    = strings.NewReplacer("，", ",", "、", ",", "＊", "*", "？", "?", "／", "/", `\`, "/")
	// runOn is a pattern with a second one, or another condition, after it.
	runOn    = regexp.MustCompile(`\.[a-z]{1,8}(?:[\s　;]+|と).*\.[a-z]|\.[a-z]{1,8}[\s　]+[^.]+$|(?i)outcomes? ?[:：]`)
	escaping = regexp.MustCompile(`(?:^|[{,])(?:[/~]|[A-Za-z]:)|(?:^|[/{,])\.\.(?:$|[/},])`)
)

var sentenceEnd = regexp.MustCompile(`([^./])[.。]$`)

// tidy drops the quotation marks and the full stop that a sentence would give a name.
func tidy(glob string) string {
	if strings.Contains(glob, "．") { // typed in full-width mode, and not a name with such letters
		glob = width.Fold.String(glob)
	}
	return strings.Trim(unquote(sentenceEnd.ReplaceAllString(strings.TrimSpace(glob), "$1")), `"'“”‘’「」『』`)
}

var braces = regexp.MustCompile(`\{[^{}]*\}`)

func costly(glob string) bool {
	if len(glob) > maxGlobBytes || strings.Count(glob, "{") > maxNesting || strings.Count(glob, "**") > maxNesting {
		return true
	}
	alternatives := 1
	for _, choice := range braces.FindAllString(glob, -1) {
		alternatives *= strings.Count(choice, ",") + 1
	}
	return alternatives > maxAlternatives
}

func parseGlobs(list string) (globs []string, _ error) {
	for _, glob := range globList.FindAllString(typed.Replace(list), -1) {
		switch glob = tidy(glob); {
		case glob == "":
		case runOn.MatchString(glob):
			return nil, i18n.Error(i18n.SpecRunOn, text.Clip(glob, 80))
		case escaping.MatchString(glob):
			return nil, i18n.Error(i18n.SpecEscapes, text.Clip(glob, 80))
		case costly(glob) || !doublestar.ValidatePattern(glob) || strings.HasSuffix(glob, "/") || path.Clean(glob) == ".":
			return nil, i18n.Error(i18n.SpecBadGlob, text.Clip(glob, 80))
		default:
			globs = append(globs, path.Clean(glob))
		}
	}
	if len(globs) == 0 || len(globs) > maxGlobs {
		return nil, i18n.Error(i18n.SpecGlobCount, maxGlobs)
	}
	return globs, nil
}
