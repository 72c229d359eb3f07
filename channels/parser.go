package channels

import (
	"bytes"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// markdown leaves out CommonMark's raw HTML, autolinks and link definitions,
// which hide characters. In a chat those are more often meant to be read:
// Map<K,V>, vector<std::string>, a list of numbered sources.
var markdown = parser.NewParser(
	parser.WithBlockParsers(
		util.Prioritized(parser.NewSetextHeadingParser(), 100),
		util.Prioritized(parser.NewThematicBreakParser(), 200),
		util.Prioritized(parser.NewListParser(), 300),
		util.Prioritized(markedItems{parser.NewListItemParser()}, 400),
		util.Prioritized(parser.NewCodeBlockParser(), 500),
		util.Prioritized(parser.NewATXHeadingParser(), 600),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
		util.Prioritized(parser.NewBlockquoteParser(), 800),
		util.Prioritized(parser.NewParagraphParser(), 1000),
	),
	parser.WithInlineParsers(
		util.Prioritized(parser.NewCodeSpanParser(), 100),
		util.Prioritized(parser.NewLinkParser(), 200),
		util.Prioritized(cautious{parser.NewEmphasisParser()}, 500),
		util.Prioritized(cautious{extension.NewStrikethroughParser()}, 500),
	),
	parser.WithParagraphTransformers(util.Prioritized(wholeTables{extension.NewTableParagraphTransformer()}, 200)),
	parser.WithASTTransformers(util.Prioritized(extension.NewTableASTTransformer(), 0)),
)

// markedItems keeps each list item's marker, which the tree otherwise forgets.
type markedItems struct{ parser.BlockParser }

const markerAttribute = "marker"

func (m markedItems) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	item, state := m.BlockParser.Open(parent, reader, pc)
	if item != nil {
		item.SetAttributeString(markerAttribute, string(listMarker.Find(line)))
	}
	return item, state
}

var listMarker = regexp.MustCompile(`\d+[.)]|[-+*]`)

// literalMarks matches a run of marks, with one character on each side, that is
// more likely content than style. Taking it for style would change a sum or a
// path; taking style for content only shows some asterisks.
var literalMarks = regexp.MustCompile(`(?s)^(?:` + strings.Join([]string{
	`[[:alnum:])\]]\*+[[:alnum:]]`, // 2*3, x**2
	`[[:alnum:])\]]\*\(`,           // a*(b+c)
	`/\*+[/.]`,                     // src/*/*.go
	`.__+.`,                        // __init__.py
	`.~[^~]`,                       // 3~5, ~/notes
}, "|") + `)$`)

// cautious keeps the marks that literalMarks matches as text.
type cautious struct{ parser.InlineParser }

func (c cautious) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	line, segment := block.PeekLine()
	rest := bytes.TrimLeft(line, string(line[0]))
	marks := len(line) - len(rest)
	before, after := block.PrecendingCharacter(), ' '
	if len(rest) > 0 {
		after, _ = utf8.DecodeRune(rest)
	}
	if literalMarks.MatchString(string(before) + string(line[:marks]) + string(after)) {
		block.Advance(marks)
		return ast.NewTextSegment(segment.WithStop(segment.Start + marks))
	}
	node := c.InlineParser.Parse(parent, block, pc)
	// CommonMark wants a space outside marks that touch punctuation, and Japanese
	// has none: これは**「重要」**です.
	if d, ok := node.(*parser.Delimiter); ok && marks > 1 && (wide(before) || wide(after)) {
		d.CanOpen, d.CanClose = !unicode.IsSpace(after), !unicode.IsSpace(before)
	}
	return node
}
