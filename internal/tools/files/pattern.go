package files

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode/utf8"

	"goalpost/internal/i18n"
	"goalpost/internal/text"
)

// Matching takes time in proportion to a pattern's size, and memory to that times its groups.
const (
	maxPattern = 10_000
	maxGroups  = 100
)

// anyCase is the flag that makes a pattern ignore letter case.
const anyCase = "(?i)"

// parse reads the regular expression in an argument, after flags that it may override.
func parse(argument, flags, expr string) (*syntax.Regexp, error) {
	tooLarge := i18n.Error(i18n.SearchLongPattern, argument, maxPattern, maxGroups)
	if utf8.RuneCountInString(expr) > maxPattern {
		return nil, tooLarge
	}
	parsed, err := syntax.Parse(flags+expr, syntax.Perl)
	if bad, ok := errors.AsType[*syntax.Error](err); ok {
		advice := i18n.SearchEscape
		if bad.Code == syntax.ErrMissingRepeatArgument || strings.Contains(expr, "**/") {
			advice = i18n.SearchNoGlobs
		}
		return nil, i18n.Error(i18n.SearchBadPattern, argument, string(bad.Code)+": "+text.Clip(strings.TrimPrefix(bad.Expr, flags), 100), i18n.Error(advice))
	}
	if err == nil && (parsed.MaxCap() > maxGroups || size(parsed) > maxPattern) {
		return nil, tooLarge
	}
	return parsed, err
}

// size counts characters and classes, with repeats written out.
func size(re *syntax.Regexp) (n int) {
	if re.Op == syntax.OpLiteral {
		return len(re.Rune)
	}
	for _, sub := range re.Sub {
		n += size(sub)
	}
	return max(n, 1) * max(re.Min, re.Max, 1)
}

// nameFilter tests file names, and notices if it lets none through.
type nameFilter struct {
	argument, expr string
	pattern        *regexp.Regexp
	passed         bool
}

func newNameFilter(argument, flags, expr string) (*nameFilter, error) {
	if _, err := parse(argument, flags, expr); err != nil {
		return nil, err
	}
	pattern, err := regexp.Compile(flags + expr)
	return &nameFilter{argument: argument, expr: expr, pattern: pattern}, err
}

func (n *nameFilter) passes(name string) bool {
	passes := n.expr == "" || n.pattern.MatchString(name)
	n.passed = n.passed || passes
	return passes
}

// advice is for a glob or a path that happens to be a valid regular expression.
func (n *nameFilter) advice(lang i18n.Language) string {
	if n.passed || !strings.ContainsAny(n.expr, "*?{/,") {
		return ""
	}
	return lang.Text(i18n.SearchNamesOnly, n.argument)
}
