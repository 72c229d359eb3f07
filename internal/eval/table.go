package eval

import (
	"strings"

	"golang.org/x/text/width"
)

// table lines rows up under headings that tabs part. With no rows it is nothing. Package
// tabwriter would take a Japanese character for one column.
func table(headings string, rows [][]string) (lines []string) {
	if len(rows) == 0 {
		return nil
	}
	rows = append([][]string{strings.Split(headings, "\t")}, rows...)
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], columns(cell))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(cell + strings.Repeat(" ", widths[i]-columns(cell)+2))
		}
		lines = append(lines, strings.TrimRight(line.String(), " "))
	}
	return lines
}

func columns(s string) (n int) {
	for _, r := range s {
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			n++
		}
		n++
	}
	return n
}
