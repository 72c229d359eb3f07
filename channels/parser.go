package channels

import (
	"bytes"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	extast "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// markdown leaves out CommonMark's raw HTML, autolinks and link definitions,
// which hide characters. In a chat those are more often meant to be read:
// Map<K,V>, vector<std::string>, a list of numbered sources.
var markdown = parser.New(
	parser.WithDefaultParsers(false),
	parser.WithBlockParsers(
		util.Prioritized(parser.NewSetextHeadingParser(), 100),
		util.Prioritized(parser.NewThematicBreakParser(), 200),
		util.Prioritized(parser.NewListParser(), 300),
		util.Prioritized[parser.BlockParser](markedItems{parser.NewListItemParser()}, 400),
		util.Prioritized(parser.NewCodeBlockParser(), 500),
		util.Prioritized(parser.NewATXHeadingParser(), 600),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
		util.Prioritized(parser.NewBlockquoteParser(), 800),
		util.Prioritized(parser.NewParagraphParser(), 1000),
	),
	parser.WithInlineParsers(
		util.Prioritized(parser.NewCodeSpanParser(), 100),
		util.Prioritized(parser.NewLinkParser(), 200),
		util.Prioritized(parser.NewEmphasisParser(parser.WithParseDelimiterFunc(readMarks)), 500),
		util.Prioritized[parser.InlineParser](strikes{}, 500),
	),
	parser.WithParagraphTransformers(
		util.Prioritized[parser.ParagraphTransformer](settleIf(ragged), 100),
		util.Prioritized[parser.ParagraphTransformer](settleIf(leadsIntoTable), 300),
	),
	parser.WithExtensions(extension.NewTableParser()), // a paragraph transformer at 200
)

// markedItems keeps each list item's marker, which the tree otherwise forgets.
type markedItems struct{ parser.BlockParser }

const markerAttribute = "marker"

func (m markedItems) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	item, state := m.BlockParser.Open(parent, reader, pc)
	if item != nil {
		item.SetAttribute(markerAttribute, text.NewMultiLineValueFromString(string(listMarker.Find(line)), text.IdentityDecoder))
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

// readMarks reads a run of marks, and keeps it as text if literalMarks matches. goldmark's own
// function would take the run that closes it too, without asking.
func readMarks(block text.Reader, _ int, style parser.DelimiterProcessor, pc parser.Context) ast.Node {
	line, segment := block.PeekLine()
	rest := bytes.TrimLeft(line, string(line[0]))
	marks := len(line) - len(rest)
	before, after := block.PrecedingCharacter(), ' '
	if len(rest) > 0 {
		after, _ = utf8.DecodeRune(rest)
	}
	written := text.NewSingleLineValueFromSegment(segment.WithStop(segment.Start+marks), block.Decoder())
	block.Advance(marks)
	if literalMarks.MatchString(string(before) + string(line[:marks]) + string(after)) {
		return ast.NewText(written)
	}
	opens, closes := parser.IsLeftFlankingDelimiterRun(before, after), parser.IsRightFlankingDelimiterRun(before, after)
	switch {
	case marks > 1 && (wide(before) || wide(after)):
		// CommonMark wants a space outside marks that touch punctuation, and Japanese
		// has none: これは**「重要」**です.
		opens, closes = !unicode.IsSpace(after), !unicode.IsSpace(before)
	case line[0] == '_' && opens && closes: // snake_case
		opens, closes = util.IsPunctRune(before), util.IsPunctRune(after)
	}
	delimiter := parser.NewDelimiter(opens, closes, marks, line[0], style)
	delimiter.Value = written
	pc.PushDelimiter(delimiter)
	return delimiter
}

// strikes reads ~~struck~~ text. goldmark's extension takes a function like readMarks, but never calls it.
type strikes struct{}

func (strikes) Trigger() []byte                           { return []byte{'~'} }
func (strikes) IsDelimiter(b byte) bool                   { return b == '~' }
func (strikes) CanOpenCloser(a, b *parser.Delimiter) bool { return a.Char == b.Char }
func (strikes) OnMatch(int) ast.Node                      { return extast.NewStrikethrough() }

func (s strikes) Parse(_ ast.Node, block text.Reader, pc parser.Context) ast.Node {
	if line, _ := block.PeekLine(); block.PrecedingCharacter() == '~' || bytes.HasPrefix(line, []byte("~~~")) {
		return nil
	}
	return readMarks(block, 1, s, pc)
}
