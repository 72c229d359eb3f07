// Package linediff compares texts line by line.
//
// go-udiff alone gives up after 100 changed lines and reports all that lies between
// them as replaced, and its formatter is quadratic. So lines that occur once on each
// side divide the work first, as in a patience diff, and the result is written here.
package linediff

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// Change replaces the lines Before[Start:End] with After[ReplStart:ReplEnd].
type Change = lcs.Diff

// Diff is how two texts differ.
type Diff struct {
	// Before and After are the lines, with their endings.
	Before, After []string
	Changes       []Change
}

// Of compares two texts.
func Of(before, after string) Diff {
	d := Diff{Before: slices.Collect(strings.Lines(before)), After: slices.Collect(strings.Lines(after))}
	var from pair
	to := pair{len(d.Before), len(d.After)}
	for from.a < min(to.a, to.b) && d.Before[from.a] == d.After[from.b] {
		from = pair{from.a + 1, from.b + 1}
	}
	for from.a < min(to.a, to.b) && d.Before[to.a-1] == d.After[to.b-1] {
		to = pair{to.a - 1, to.b - 1}
	}
	for _, anchor := range append(d.anchors(from, to), to) {
		if a, b := d.Before[from.a:anchor.a], d.After[from.b:anchor.b]; !slices.Equal(a, b) {
			for _, c := range lcs.DiffLines(a, b) {
				d.Changes = append(d.Changes, Change{Start: from.a + c.Start, End: from.a + c.End, ReplStart: from.b + c.ReplStart, ReplEnd: from.b + c.ReplEnd})
			}
		}
		from = pair{anchor.a + 1, anchor.b + 1}
	}
	return d
}

// pair is a line number on each side.
type pair struct{ a, b int }

// anchors returns as many as possible of the lines that occur once on each side, in the same order.
func (d Diff) anchors(from, to pair) []pair {
	type sighting struct{ inBefore, inAfter, at int }
	seen := make(map[string]sighting, to.b-from.b)
	for b := from.b; b < to.b; b++ {
		seen[d.After[b]] = sighting{inAfter: seen[d.After[b]].inAfter + 1, at: b}
	}
	for _, line := range d.Before[from.a:to.a] {
		if s, ok := seen[line]; ok {
			s.inBefore++
			seen[line] = s
		}
	}
	type link struct {
		pair
		previous *link
	}
	best := []*link{nil} // by length: the chain that ends earliest in After
	for a := from.a; a < to.a; a++ {
		if s := seen[d.Before[a]]; s.inBefore == 1 && s.inAfter == 1 {
			n := sort.Search(len(best), func(n int) bool { return n > 0 && best[n].b > s.at })
			best = slices.Replace(best, n, min(n+1, len(best)), &link{pair{a, s.at}, best[n-1]})
		}
	}
	var chain []pair
	for l := best[len(best)-1]; l != nil; l = l.previous {
		chain = append(chain, l.pair)
	}
	slices.Reverse(chain)
	return chain
}

// around is how many unchanged lines are shown on each side of a change.
const around = 3

// Unified returns the diff in the unified format, or "" if nothing differs.
func (d Diff) Unified(beforeName, afterName string) string {
	if len(d.Changes) == 0 {
		return ""
	}
	var out strings.Builder
	write := func(mark byte, lines []string) {
		for _, line := range lines {
			out.WriteByte(mark)
			if out.WriteString(line); !strings.HasSuffix(line, "\n") {
				out.WriteString("\n\\ No newline at end of file\n")
			}
		}
	}
	fmt.Fprintf(&out, "--- %s\n+++ %s\n", beforeName, afterName)
	for rest := d.Changes; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].Start-rest[n-1].End <= 2*around {
			n++
		}
		first, last := rest[0], rest[n-1]
		lead, trail := min(around, first.Start), min(around, len(d.Before)-last.End)
		fmt.Fprintf(&out, "@@ -%s +%s @@\n", span(first.Start-lead, last.End+trail), span(first.ReplStart-lead, last.ReplEnd+trail))
		at := first.Start - lead
		for _, c := range rest[:n] {
			write(' ', d.Before[at:c.Start])
			write('-', d.Before[c.Start:c.End])
			write('+', d.After[c.ReplStart:c.ReplEnd])
			at = c.End
		}
		write(' ', d.Before[at:at+trail])
		rest = rest[n:]
	}
	return out.String()
}

// span numbers lines from 1, and an empty range by the line before it.
func span(start, end int) string { return fmt.Sprintf("%d,%d", min(start+1, end), end-start) }
