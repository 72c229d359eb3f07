package run

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"goalpost/internal/i18n"
)

// pattern is the words that a command starts with.
type pattern struct {
	words []string
	// open is set if any words may follow.
	open bool
}

// CheckPattern returns what is wrong with a pattern, or nil. A pattern is words, the
// last of which may be *, for any further ones. Single quotes keep what is in them;
// double quotes take Go's escapes.
func CheckPattern(source string) error {
	_, err := parse(source)
	return err
}

// piece is a part of a word, quoted or bare.
var piece = regexp.MustCompile(`^(?:"(?:[^"\\]|\\.)*"|'[^']*'|[^\s\v\x{85}\pZ"']+)`)

func parse(source string) (p pattern, err error) {
	for rest := strings.TrimSpace(source); rest != ""; rest = strings.TrimSpace(rest) {
		if rest == "*" || rest == "＊" {
			p.open = true
			break
		}
		var word strings.Builder
		for rest != "" && strings.IndexFunc(rest, unicode.IsSpace) != 0 {
			part := piece.FindString(rest)
			rest = rest[len(part):]
			switch {
			case part == "", part[0] == '"':
				if part, err = strconv.Unquote(part); err != nil {
					return pattern{}, i18n.Error(i18n.RunPatternQuote, source)
				}
			case part[0] == '\'':
				part = part[1 : len(part)-1]
			case strings.ContainsAny(part, "*＊"):
				return pattern{}, i18n.Error(i18n.RunPatternStar, source)
			}
			word.WriteString(part)
		}
		p.words = append(p.words, word.String())
	}
	if len(p.words) == 0 && !p.open || len(p.words) > 0 && p.words[0] == "" {
		return pattern{}, i18n.Error(i18n.RunPatternEmpty, source)
	}
	return p, nil
}

// match returns the first of the patterns that fits the arguments, and whose program is.
func match(patterns, args []string, is func(program string) bool) (source string, ok bool) {
	for _, source := range patterns {
		p, _ := parse(source) // Config.Check has passed
		if len(p.words) == 0 {
			return source, p.open
		}
		given := args
		if p.open {
			given = args[:min(len(args), len(p.words)-1)]
		}
		if is(p.words[0]) && slices.Equal(given, p.words[1:]) {
			return source, true
		}
	}
	return "", false
}

// allows reads the program narrowly: a name is only the one on PATH, and a path
// only that file, taken from the work folder.
func (c Config) allows(call call) bool {
	_, ok := match(c.Allow, call.args, func(program string) bool {
		return c.spelledOut(".", program) == c.spelledOut(call.dir, call.program)
	})
	return ok
}

// denial reads the program widely: by its name alone, in any letter case, and also
// by the name that a link leads to.
func (c Config) denial(args []string, path string) error {
	target, _ := filepath.EvalSymlinks(path)
	source, denied := match(c.Deny, args, func(program string) bool {
		return strings.EqualFold(stem(program), stem(path)) || strings.EqualFold(stem(program), stem(target))
	})
	if denied {
		return i18n.Error(i18n.RunDenied, source)
	}
	return nil
}

// windowsSuffix is what Windows lets one leave out of a program's name.
var windowsSuffix = regexp.MustCompile(`(?i)\.(exe|com|bat|cmd)$`)

func stem(program string) string { return windowsSuffix.ReplaceAllString(filepath.Base(program), "") }
