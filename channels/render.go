package channels

import (
	"regexp"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	extast "github.com/yuin/goldmark/v2/extension/ast"
)

var (
	safeLink     = regexp.MustCompile(`(?i)^(?:https?://|mailto:)\S+$`)
	languageName = regexp.MustCompile(`^[A-Za-z][\w+#-]{0,31}$`)
)

// maxIndent keeps deep lists from being mostly spaces.
const maxIndent = 18

// Render parses the Markdown. Text that is over the limits of [affordable] is
// shown as it was written.
func (m Markdown) Render() Rich {
	source := []byte(strings.ToValidUTF8(strings.ReplaceAll(string(m), "\r\n", "\n"), "\uFFFD"))
	r := renderer{source: source}
	if affordable(source) {
		r.blocks(markdown.Parse(source), Look{}, "", "\n\n")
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
	writes int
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
	r.writes++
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
	for node := range parent.Children() {
		if node != parent.FirstChild() {
			r.write(look, gap+indent)
		}
		switch n := node.(type) {
		case *ast.Heading:
			r.inlines(n, look.with(Bold), indent)
		case *ast.Blockquote:
			r.blocks(n, look.with(Quoted), indent, "\n\n")
		case *ast.List:
			r.blocks(n, look, indent, "\n")
		case *ast.ListItem:
			r.write(look, marker(n)+" ")
			r.blocks(n, look, (indent + "   ")[:min(len(indent)+3, maxIndent)], "\n")
		case *ast.CodeBlock:
			r.codeBlock(look, n.Info.Str(r.source), n.Value.Str(r.source))
		case *extast.Table:
			r.codeBlock(look, "", r.table(n))
		case *ast.ThematicBreak:
			r.write(look, "———")
		default:
			r.inlines(n, look, indent)
		}
	}
}

// marker returns an item's own number, where CommonMark would count on from the
// first. Signs stay too if they seem to mean taken out and put in.
func marker(item *ast.ListItem) string {
	attribute, _ := item.Attribute(markerAttribute)
	written := attribute.Str(nil)
	next, _ := item.Parent().NextSibling().(*ast.List)
	if written == "*" || written == "-" && (next == nil || next.Marker != '+') {
		return "•"
	}
	return written
}

// codeBlock shows what follows the opening fence, unless that names a language.
func (r *renderer) codeBlock(look Look, info, code string) {
	look = Look{Style: look.Style&Quoted | CodeBlock}
	if languageName.MatchString(info) {
		look.Language = info
	} else if info != "" {
		code = info + "\n" + code
	}
	r.write(look, strings.TrimSuffix(code, "\n"))
}

func (r *renderer) inlines(parent ast.Node, look Look, indent string) {
	for node := range parent.Children() {
		switch n := node.(type) {
		case *ast.Text:
			r.write(look, n.Value.Value(r.source))
			if n.SoftLineBreak() || n.HardLineBreak() {
				r.write(look, "\n"+indent)
			}
		case *ast.CodeSpan:
			code := Look{Style: look.Style&Quoted | Code}
			if look.Link != "" {
				code = look
			}
			r.write(code, n.Value.Value(r.source))
		case *ast.Emphasis:
			r.inlines(n, look.with(Italic), indent)
		case *ast.Strong:
			r.inlines(n, look.with(Bold), indent)
		case *extast.Strikethrough:
			r.inlines(n, look.with(Strike), indent)
		case *ast.Link:
			r.link(n, n.Destination.Value(r.source), n.Title.Value(r.source), look, indent)
		case *ast.Image:
			r.link(n, n.Destination.Value(r.source), n.Title.Value(r.source), look, indent)
		}
	}
}

// link makes a link of a web or mail address. Anything else stays as it was
// written, and may not be a link at all: handlers[0](request).
func (r *renderer) link(label ast.Node, target, title string, look Look, indent string) {
	if safeLink.MatchString(target) {
		linked, before := look, r.writes
		linked.Link = target
		if r.inlines(label, linked, indent); r.writes == before {
			r.write(linked, target)
		}
	} else {
		r.write(look, "[")
		r.inlines(label, look, indent)
		r.write(look, "]("+target+")")
	}
	if title != "" {
		r.write(look, " ("+title+")")
	}
}

func (l Look) with(s Style) Look {
	l.Style |= s
	return l
}

// PlainText returns what a reader sees, with no styles.
func (m Markdown) PlainText() string { return m.Render().Plain().String() }
