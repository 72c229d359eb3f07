package channels

import (
	"bufio"
	"bytes"
	"html"
	"regexp"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	mdhtml "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// markdown leaves out CommonMark's raw HTML and link definitions, which hide
// text. In a chat they are more often meant to be read: Map<K,V>, or a list of
// numbered sources.
var markdown = parser.NewParser(
	parser.WithBlockParsers(
		util.Prioritized(parser.NewSetextHeadingParser(), 100),
		util.Prioritized(parser.NewThematicBreakParser(), 200),
		util.Prioritized(parser.NewListParser(), 300),
		util.Prioritized(parser.NewListItemParser(), 400),
		util.Prioritized(parser.NewCodeBlockParser(), 500),
		util.Prioritized(parser.NewATXHeadingParser(), 600),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
		util.Prioritized(parser.NewBlockquoteParser(), 800),
		util.Prioritized(parser.NewParagraphParser(), 1000),
	),
	parser.WithInlineParsers(
		util.Prioritized(parser.NewCodeSpanParser(), 100),
		util.Prioritized(parser.NewLinkParser(), 200),
		util.Prioritized(parser.NewAutoLinkParser(), 300),
		util.Prioritized(parser.NewEmphasisParser(), 500),
		util.Prioritized(doubleTilde{extension.NewStrikethroughParser()}, 500),
	),
	parser.WithParagraphTransformers(util.Prioritized(wholeTables{extension.NewTableParagraphTransformer()}, 200)),
	parser.WithASTTransformers(util.Prioritized(extension.NewTableASTTransformer(), 0)),
)

// doubleTilde strikes through with two tildes only, so that "3~5 or 7~9" and
// "~/a to ~/b" keep theirs.
type doubleTilde struct{ parser.InlineParser }

func (d doubleTilde) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	if line, _ := block.PeekLine(); !bytes.HasPrefix(line, []byte("~~")) {
		return nil
	}
	return d.InlineParser.Parse(parent, block, pc)
}

var (
	safeLink     = regexp.MustCompile(`(?i)^(?:https?://|mailto:)\S+$`)
	languageName = regexp.MustCompile(`^[\w+#.-]{1,32}$`)
)

// Render parses the Markdown. Text that is over the limits of [affordable] is
// shown as it was written.
func (m Markdown) Render() Rich {
	source := []byte(strings.ToValidUTF8(strings.ReplaceAll(string(m), "\r\n", "\n"), "\uFFFD"))
	r := renderer{source: source}
	if affordable(source) {
		r.blocks(markdown.Parse(text.NewReader(source)), Look{}, "", "\n\n")
	}
	rich := r.finish()
	if strings.TrimSpace(rich.String()) == "" && strings.TrimSpace(string(m)) != "" {
		return Rich{{Text: string(source)}}
	}
	return rich
}

type renderer struct {
	source []byte
	done   Rich
	look   Look
	text   strings.Builder
}

func (r *renderer) write(look Look, s string) {
	if s == "" {
		return
	}
	if look != r.look {
		r.finish()
		r.look = look
	}
	r.text.WriteString(s)
}

func (r *renderer) finish() Rich {
	if r.text.Len() > 0 {
		r.done = append(r.done, Span{r.text.String(), r.look})
		r.text.Reset()
	}
	return r.done
}

// blocks writes the children of parent, with gap and indent between them.
func (r *renderer) blocks(parent ast.Node, look Look, indent, gap string) {
	number := 0
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		if node != parent.FirstChild() {
			r.write(look, gap+indent)
		}
		switch n := node.(type) {
		case *ast.Heading:
			r.inlines(n, look.with(Bold), indent)
		case *ast.Blockquote:
			r.blocks(n, look.with(Quote), indent, "\n\n")
		case *ast.List:
			r.blocks(n, look, indent, "\n")
		case *ast.ListItem:
			marker := "• "
			if list, ok := parent.(*ast.List); ok && list.IsOrdered() {
				marker = strconv.Itoa(list.Start+number) + string(list.Marker) + " "
			}
			number++
			r.write(look, marker)
			r.blocks(n, look, indent+"   ", "\n")
		case *ast.FencedCodeBlock:
			r.codeBlock(look, string(n.Language(r.source)), string(n.Lines().Value(r.source)))
		case *ast.CodeBlock:
			r.codeBlock(look, "", string(n.Lines().Value(r.source)))
		case *extast.Table:
			r.codeBlock(look, "", r.table(n))
		case *ast.ThematicBreak:
			r.write(look, "———")
		default:
			r.inlines(n, look, indent)
		}
	}
}

func (r *renderer) codeBlock(look Look, language, code string) {
	look = Look{Style: look.Style&Quote | CodeBlock}
	if languageName.MatchString(language) {
		look.Language = language
	}
	r.write(look, strings.TrimSuffix(code, "\n"))
}

func (r *renderer) inlines(parent ast.Node, look Look, indent string) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch n := node.(type) {
		case *ast.Text:
			if n.IsRaw() {
				r.write(look, strings.ReplaceAll(string(n.Value(r.source)), "\n", " "))
			} else {
				r.write(look, unescape(n.Value(r.source)))
			}
			if n.SoftLineBreak() || n.HardLineBreak() {
				r.write(look, "\n"+indent)
			}
		case *ast.CodeSpan:
			code := Look{Style: look.Style&Quote | Code}
			if look.Link != "" {
				code = look
			}
			r.inlines(n, code, indent)
		case *ast.Emphasis:
			r.inlines(n, look.with([]Style{Italic, Bold}[n.Level-1]), indent)
		case *extast.Strikethrough:
			r.inlines(n, look.with(Strike), indent)
		case *ast.AutoLink:
			r.write(look, string(n.Label(r.source)))
		case *ast.Link:
			r.link(n, unescape(n.Destination), look, indent)
		case *ast.Image:
			r.link(n, unescape(n.Destination), look, indent)
		}
	}
}

// link makes a link of a web or mail address, and spells out any other target.
func (r *renderer) link(label ast.Node, target string, look Look, indent string) {
	if safeLink.MatchString(target) {
		look.Link = target
	}
	r.inlines(label, look, indent)
	if !label.HasChildren() {
		r.write(look, target)
	} else if look.Link != target {
		r.write(look, " ("+target+")")
	}
}

func (l Look) with(s Style) Look {
	l.Style |= s
	return l
}

// unescape resolves backslashes and entities in one pass, which goldmark offers
// only on the way to HTML.
func unescape(raw []byte) string {
	if !bytes.ContainsAny(raw, `\&`) {
		return string(raw)
	}
	var escaped strings.Builder
	w := bufio.NewWriterSize(&escaped, len(raw))
	mdhtml.DefaultWriter.Write(w, raw)
	_ = w.Flush() // into a Builder, which cannot fail
	return html.UnescapeString(escaped.String())
}
