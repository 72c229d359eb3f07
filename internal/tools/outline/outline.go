// Package outline divides a Markdown document at the headings that its author wrote.
package outline

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	source "github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
	"golang.org/x/text/unicode/norm"

	"goalpost/internal/text"
)

const (
	maxTitle = 120
	// maxDepth bounds quotes and lists within one another, which take quadratic time.
	maxDepth = 16
	// separator stands between the titles of a path.
	separator = " > "
)

// Section is a heading and all below it, up to the next heading of its level or above.
type Section struct {
	Title string
	// Level is 1 to 6, and Line counts from 1.
	Level, Line int
	// Start and End are offsets in the document.
	Start, End int
	parent     *Section
}

// Path returns the titles that lead to the section, and its own.
func (s *Section) Path() string {
	if s.parent == nil {
		return s.Title
	}
	return s.parent.Path() + separator + s.Title
}

// Outline is a document's sections in order.
type Outline []*Section

// frontMatter is YAML or TOML. A first line that is blank or prose shows --- to be a rule.
var frontMatter = regexp.MustCompile(`\A(?s:---[ \t]*\r?\n(?:#[^\n]*\n)*[^\s:][^\n:]*:.*?\n(?:---|\.\.\.)|\+\+\+[ \t]*\r?\n.*?\n\+\+\+)[ \t]*(?:\r?\n|\z)`)

// Of parses a document. Headings in code, quotes, lists and front matter do not count.
func Of(document []byte) (sections Outline) {
	skipped := len(frontMatter.Find(document))
	body := document[skipped:]
	var open *Section
	line, counted := 1, 0
	for node := range blocks.Parse(body).Children() {
		heading, ok := node.(*ast.Heading)
		if !ok {
			continue
		}
		start := bytes.LastIndexByte(document[:skipped+heading.Pos()], '\n') + 1
		line, counted = line+bytes.Count(document[counted:start], []byte("\n")), start
		for ; open != nil && open.Level >= heading.Level; open = open.parent {
			open.End = start
		}
		title := text.Clip(text.OneLine(source.NewLinesFromSegments(heading.Source()).Str(body)), maxTitle)
		open = &Section{Title: title, Level: heading.Level, Line: line, Start: start, End: len(document), parent: open}
		sections = append(sections, open)
	}
	return sections
}

// blocks has CommonMark's block parsers, in their order. With no inline parsers, a title is
// kept as it was written, and parsing is quick.
var blocks = func() parser.Parser {
	var all []util.PrioritizedValue[parser.BlockParser]
	for i, p := range []parser.BlockParser{
		parser.NewSetextHeadingParser(), parser.NewThematicBreakParser(), parser.NewListParser(), parser.NewListItemParser(),
		parser.NewCodeBlockParser(), parser.NewATXHeadingParser(), parser.NewFencedCodeBlockParser(),
		parser.NewBlockquoteParser(), parser.NewHTMLBlockParser(), parser.NewParagraphParser(),
	} {
		all = append(all, util.Prioritized[parser.BlockParser](shallow{p}, i))
	}
	return parser.New(parser.WithDefaultParsers(false), parser.WithBlockParsers(all...))
}()

// shallow opens no block deeper than maxDepth.
type shallow struct{ parser.BlockParser }

func (s shallow) Open(parent ast.Node, reader source.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for node := parent; node != nil; node = node.Parent() {
		depth++
	}
	if depth > maxDepth && parent.Kind() != ast.KindList { // a list must get its item
		return nil, parser.NoChildren
	}
	return s.BlockParser.Open(parent, reader, pc)
}

// At returns the innermost section that holds a line, or nil before the first heading.
func (o Outline) At(line int) *Section {
	n, _ := slices.BinarySearchFunc(o, line+1, func(s *Section, line int) int { return s.Line - line })
	if n == 0 {
		return nil
	}
	return o[n-1]
}

// Named returns the sections whose title, or the end of whose path, is name.
// Letter case, width, spaces and Markdown's marks make no difference, unless they
// tell sections apart.
func (o Outline) Named(name string) Outline {
	for _, form := range []func(string) string{text.OneLine, plain} {
		var found Outline
		want := form(name)
		for _, s := range o {
			// Only a title that ends the name is worth building paths for.
			if path := s.Title; strings.HasSuffix(want, form(path)) {
				for up := s.parent; up != nil && form(path) != want; up = up.parent {
					path = up.Title + separator + path
				}
				if form(path) == want {
					found = append(found, s)
				}
			}
		}
		if found != nil {
			return found
		}
	}
	return nil
}

var marks = strings.NewReplacer("#", "", "*", "", "_", "", "`", "", " ", "")

func plain(title string) string { return marks.Replace(strings.ToLower(norm.NFKC.String(title))) }
