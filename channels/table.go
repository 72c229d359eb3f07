package channels

import (
	"bytes"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	extast "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"golang.org/x/text/width"
)

// maxPadding keeps one long cell from widening every row.
const maxPadding = 40

// settleIf keeps a paragraph as it is, where it is, by putting a copy in its place.
// goldmark then makes neither a table nor a heading of it.
type settleIf func(paragraph *ast.Paragraph, source []byte) bool

func (settles settleIf) Transform(paragraph *ast.Paragraph, reader text.Reader, _ parser.Context) {
	if settles(paragraph, reader.Source()) {
		settled := ast.NewParagraph()
		settled.SetSource(paragraph.Source())
		paragraph.Parent().ReplaceChild(paragraph, settled)
	}
}

// ragged reports whether a table would lose text. GitHub's rule drops the cells beyond those
// of the row of dashes, and goldmark takes even an indented dash for such a row.
func ragged(paragraph *ast.Paragraph, source []byte) bool {
	columns := 0
	for _, segment := range paragraph.Source() {
		line := bytes.TrimSpace(segment.Bytes(source))
		inner := bytes.TrimSuffix(bytes.TrimPrefix(line, []byte("|")), []byte("|"))
		cells := 1 + bytes.Count(inner, []byte("|")) - bytes.Count(inner, []byte(`\|`))
		if columns > 0 && cells != columns {
			return true
		}
		if len(bytes.Trim(line, "|:- \t")) == 0 {
			if columns = cells; !bytes.Contains(line, []byte("|")) {
				return true
			}
		}
	}
	return false
}

// leadsIntoTable finds the lines that a rule under the table would make a heading below it.
func leadsIntoTable(paragraph *ast.Paragraph, _ []byte) bool {
	_, leads := paragraph.NextSibling().(*extast.Table)
	return leads
}

// table lays a table out for a fixed-width font, as no platform has tables.
func (r *renderer) table(table *extast.Table) string {
	var rows [][]string
	header := table.FirstChild()
	widths, written := make([]int, header.ChildCount()), []ast.Node{header}
	if body := header.NextSibling(); body != nil {
		written = slices.AppendSeq(written, body.Children())
	}
	for _, row := range written {
		var cells []string
		for cell := range row.Children() {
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
