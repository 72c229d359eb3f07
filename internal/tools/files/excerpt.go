package files

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"goalpost/internal/text"
	"goalpost/internal/tools/linematch"
)

const maxLine = 240

var newline = []byte("\n")

// excerpt adds each matching line as "path:12: text", with the lines around it
// as "path:13- text". No line is shown twice.
func (g *lineSearch) excerpt(name string, content []byte, matcher *linematch.Matcher) {
	var found []linematch.Line
	for line := range matcher.Lines(content) {
		if found = append(found, line); len(found) > maxShown {
			break
		}
	}
	section := func(int) string { return "" }
	if g.sections != nil {
		section = g.sections(content)
	}
	at, number := 0, 1 // the first line that has not been shown
	for i := 0; i < len(found) && !g.matches.full(); i++ {
		match, from, limit := found[i], found[i].Start, len(content)
		for n := 0; n < g.around && from > at; n++ {
			from = bytes.LastIndexByte(content[:from-1], '\n') + 1
		}
		if i+1 < len(found) {
			limit = found[i+1].Start
		}
		at, number = from, number+bytes.Count(content[at:from], newline)
		var lines []string
		after := 0
		for line := range bytes.Lines(content[from:limit]) {
			separator, focus := "-", 0
			if at == match.Start {
				separator, focus = section(number)+":", match.MatchEnd-at
			} else if at > match.Start {
				if after++; after > g.around {
					break
				}
			}
			lines = append(lines, fmt.Sprintf("%s:%d%s %s", name, number, separator, g.clip(bytes.TrimRight(line, "\r\n"), focus)))
			at, number = at+len(line), number+1
		}
		g.matches.add(join(lines...))
	}
}

// clip returns maxLine characters of a line, which include the byte at focus.
func (g *lineSearch) clip(line []byte, focus int) string {
	const longest = utf8.UTFMax * (maxLine + 1)
	lead := ""
	if focus > longest || utf8.RuneCount(line[:focus]) > maxLine {
		for range maxLine * 2 / 3 {
			_, size := utf8.DecodeLastRune(line[:focus])
			focus -= size
		}
		lead, line = "…", line[focus:]
	}
	shown := text.Clip(string(line[:min(len(line), longest)]), maxLine)
	g.clipped = g.clipped || lead != "" || shown != string(line)
	return lead + shown
}
