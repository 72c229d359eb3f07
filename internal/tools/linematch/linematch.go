// Package linematch finds the lines of a text that a regular expression matches,
// with the answers of package regexp and many times its speed.
//
// A sieve skips to the lines that hold a literal which every match needs, and an
// automaton decides each of those with one table lookup a character.
package linematch

import (
	"bytes"
	"context"
	"iter"
	"regexp/syntax"
	"slices"
	"strings"
)

// Pattern is a compiled expression. Goroutines may share one.
type Pattern struct {
	program *syntax.Prog
	edges   []rune
	sieve   *sieve // nil if a match needs no literal
}

// Compile prepares a parsed expression.
func Compile(re *syntax.Regexp) (*Pattern, error) {
	program, err := syntax.Compile(re.Simplify())
	if err != nil {
		return nil, err
	}
	return &Pattern{program: program, edges: edges(program), sieve: newSieve(required(re))}, nil
}

// Excludes reports whether text lacks something that every match needs, and would
// still lack it if stand-ins took the place of any parts of it. False promises nothing.
func (p *Pattern) Excludes(text []byte, standIn string) bool {
	if p.sieve == nil {
		return false
	}
	standIn = fold(standIn)
	ends := standIn[:1] + standIn[len(standIn)-1:]
	mayOverlap := func(literal string) bool {
		return strings.Contains(standIn, literal) || strings.ContainsAny(literal, ends)
	}
	return !slices.ContainsFunc(p.sieve.literals, mayOverlap) && p.sieve.find(text) < 0
}

// Matcher runs a Pattern, and gets faster as it goes. It serves one goroutine.
type Matcher struct {
	*Pattern
	automaton
}

// Matcher returns a Matcher that finds nothing more once ctx has ended.
func (p *Pattern) Matcher(ctx context.Context) *Matcher {
	return &Matcher{Pattern: p, automaton: newAutomaton(ctx, p.program, p.edges)}
}

// Line is a line that matches, as offsets into the text.
type Line struct {
	// End is before the line's ending, LF or CRLF.
	Start, End int
	// MatchEnd is the earliest place where a match ends.
	MatchEnd int
}

// Lines returns the matching lines of text, which is valid UTF-8, in order.
func (m *Matcher) Lines(text []byte) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		for start := 0; start < len(text) && !m.cancelled; {
			within := start
			if m.sieve != nil {
				found := m.sieve.find(text[start:])
				if found < 0 {
					return
				}
				within += found
				start += bytes.LastIndexByte(text[start:within], '\n') + 1
			}
			end := len(text)
			if length := bytes.IndexByte(text[within:], '\n'); length >= 0 {
				end = within + length
			}
			next := end + 1
			for end > start && text[end-1] == '\r' {
				end--
			}
			if at := m.match(text[start:end]); at >= 0 && !yield(Line{start, end, start + at}) {
				return
			}
			start = next
		}
	}
}
