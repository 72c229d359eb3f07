package files

import (
	"context"
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"
	"unicode/utf8"

	"goalpost/internal/i18n"
	"goalpost/internal/tools"
)

// replacer is Regexp.ReplaceAllString, except that it can be stopped, that its result
// cannot outgrow what a diff could show, and that $1x is group 1 and an x.
type replacer struct {
	// Both hold the pattern as group 1. Package regexp can be stopped only through a
	// reader, and cannot start in the middle of one, so later takes the character
	// before with it, for ^ and \b to see.
	first, later *regexp.Regexp
	// prefix is how every match begins.
	prefix string
	// seeksEnd is set if it names the end of the text.
	seeksEnd bool
	pieces   []piece
}

// piece is a text and then a group, if that is not negative.
type piece struct {
	text  string
	group int
}

func newReplacer(expr, replacement string, literal bool) (r replacer, err error) {
	if expr = toLF(expr); literal {
		expr = regexp.QuoteMeta(expr)
	}
	if _, err := parse("pattern", "", expr); err != nil {
		return r, err
	}
	if _, err := syntax.Parse(expr+`\E`, syntax.Perl); err == nil {
		expr += `\E` // a \Q was left open, and would take the group's bracket for text
	}
	group := "((?m)" + expr + ")"
	if r.first, err = regexp.Compile(group); err != nil {
		return r, err
	}
	if r.later, err = regexp.Compile("(?s:.)" + group); err != nil {
		return r, err
	}
	r.prefix, _ = r.first.LiteralPrefix()
	r.seeksEnd = strings.Contains(expr, `\z`)
	if r.pieces = []piece{{toLF(replacement), -1}}; !literal {
		r.pieces, err = r.template(toLF(replacement))
	}
	return r, err
}

var reference = regexp.MustCompile(`\$(?:\$|\{(\w+)\}|(\d+|\w+))|\\[\\1-9]`)

// template refuses a group that does not exist, where package regexp would put nothing.
func (r replacer) template(replacement string) (pieces []piece, err error) {
	groups, done := r.first.NumSubexp()-1, 0
	for _, at := range reference.FindAllStringIndex(replacement, -1) {
		written := replacement[at[0]:at[1]]
		name := strings.Trim(written, `${}\`)
		group, err := strconv.Atoi(name)
		if err != nil {
			group = r.first.SubexpIndex(name) - 1
		}
		switch exists := group >= 0 && group <= groups; {
		case written[0] == '\\' && exists:
			return nil, i18n.Error(i18n.SdBackslash, written, name)
		case written[0] == '\\':
			continue
		case written == "$$":
			pieces = append(pieces, piece{replacement[done : at[0]+1], -1})
		case exists:
			pieces = append(pieces, piece{replacement[done:at[0]], group})
		default:
			return nil, i18n.Error(i18n.SdNoGroup, written)
		}
		done = at[1]
	}
	return append(pieces, piece{replacement[done:], -1}), nil
}

// replace returns the new text and the number of matches.
func (r replacer) replace(ctx context.Context, in string) (_ string, matches int, _ error) {
	var out strings.Builder
	done := 0
	for at := 0; at <= len(in); {
		match := r.find(ctx, in, at)
		if match == nil {
			break
		}
		start, end := match[0], match[1]
		if start == len(in) && strings.HasSuffix(in, "\n") && !r.seeksEnd { // where there is no line
			break
		}
		if end > done || matches == 0 { // an empty match right after another is none
			matches++
			out.WriteString(in[done:start])
			for _, p := range r.pieces {
				if out.WriteString(p.text); p.group >= 0 && match[2*p.group] >= 0 {
					out.WriteString(in[match[2*p.group]:match[2*p.group+1]])
				}
				if out.Len() > len(in)+utf8.UTFMax*tools.MaxOutput {
					return "", 0, errLargeDiff
				}
			}
			done = end
		}
		_, width := utf8.DecodeRuneInString(in[at:])
		at = max(end, at+max(width, 1))
	}
	return out.String() + in[done:], matches, context.Cause(ctx)
}

// find returns the offsets of the first match from at on, and of its groups.
func (r replacer) find(ctx context.Context, in string, at int) []int {
	skipped := strings.Index(in[at:], r.prefix)
	if skipped < 0 || ctx.Err() != nil {
		return nil
	}
	pattern := r.first
	if at += skipped; at > 0 {
		_, width := utf8.DecodeLastRuneInString(in[:at])
		pattern, at = r.later, at-width
	}
	match := pattern.FindReaderSubmatchIndex(stoppable{ctx, strings.NewReader(in[at:])})
	if match == nil {
		return nil
	}
	for i := range match {
		if match[i] >= 0 {
			match[i] += at
		}
	}
	return match[2:]
}

// stoppable is a text that ends when its context does.
type stoppable struct {
	ctx  context.Context
	text *strings.Reader
}

func (s stoppable) ReadRune() (rune, int, error) {
	if err := s.ctx.Err(); err != nil {
		return 0, 0, err
	}
	return s.text.ReadRune()
}
