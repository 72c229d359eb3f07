package channels

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"golang.org/x/text/width"
)

// maxPadding keeps one long cell from widening every row.
const maxPadding = 40

// wholeTables makes a table only of rows that all have as many cells as the
// row of dashes. GitHub's rule drops the cells beyond that number.
type wholeTables struct{ parser.ParagraphTransformer }

func (w wholeTables) Transform(paragraph *ast.Paragraph, reader text.Reader, pc parser.Context) {
	columns := 0
	for _, segment := range paragraph.Lines().Sliced(0, paragraph.Lines().Len()) {
		line := bytes.TrimSpace(segment.Value(reader.Source()))
		inner := bytes.TrimSuffix(bytes.TrimPrefix(line, []byte("|")), []byte("|"))
		cells := 1 + bytes.Count(inner, []byte("|")) - bytes.Count(inner, []byte(`\|`))
		if columns > 0 && cells != columns {
			return
		}
		if len(bytes.Trim(line, "|:- \t")) == 0 {
			columns = cells
		}
	}
	w.ParagraphTransformer.Transform(paragraph, reader, pc)
}

// table lays a table out for a fixed-width font, as no platform has tables.
func (r *renderer) table(table *extast.Table) string {
	var rows [][]string
	widths := make([]int, len(table.Alignments))
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		var cells []string
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			content := renderer{source: r.source}
			content.inlines(cell, Look{}, "")
			shown := content.finish().Plain().String()
			widths[len(cells)] = max(widths[len(cells)], min(columnsOf(shown), maxPadding))
			cells = append(cells, shown)
		}
		rows = append(rows, cells)
	}
	var lines []string
	for _, cells := range rows {
		for i, cell := range cells {
			cells[i] += strings.Repeat(" ", max(0, widths[i]-columnsOf(cell)))
		}
		lines = append(lines, strings.TrimRight(strings.Join(cells, " | "), " "))
	}
	return strings.Join(lines, "\n")
}

func wide(r rune) bool {
	kind := width.LookupRune(r).Kind()
	return kind == width.EastAsianWide || kind == width.EastAsianFullwidth
}

func columnsOf(s string) int {
	columns := 0
	for _, r := range s {
		if wide(r) {
			columns++
		}
		columns++
	}
	return columns
}
