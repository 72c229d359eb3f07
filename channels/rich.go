package channels

import (
	"html"
	"strings"
)

// Rich is rendered text: the characters that a reader sees, in stretches of one
// look. It can be cut anywhere, and each piece is still well formed.
type Rich []Span

// Span is a stretch of text with one look.
type Span struct {
	Text string `json:"text"`
	Look
}

// Look is how a span is shown.
type Look struct {
	Style Style `json:"style,omitempty"`
	// Link is an http, https or mailto URL, or empty.
	Link string `json:"link,omitempty"`
	// Language names the language of a CodeBlock, or is empty.
	Language string `json:"language,omitempty"`
}

// Style is a set of styles.
type Style uint8

// The styles. Code and CodeBlock combine with Quoted alone.
const (
	Bold Style = 1 << iota
	Italic
	Strike
	Code
	CodeBlock
	Quoted
)

// String returns the visible text.
func (r Rich) String() string {
	var out strings.Builder
	for _, span := range r {
		out.WriteString(span.Text)
	}
	return out.String()
}

// Plain returns the text without styles, for a platform that refused them. A
// link's target and a strike are written out, since they change the meaning.
func (r Rich) Plain() Rich {
	var out strings.Builder
	for i, span := range r {
		if span.Style&Strike != 0 {
			out.WriteString("~~" + span.Text + "~~")
		} else {
			out.WriteString(span.Text)
		}
		out.WriteString(r.target(i))
	}
	return Rich{{Text: out.String()}}
}

// target returns what to write after span i for a reader who cannot click.
func (r Rich) target(i int) string {
	if ends := i+1 == len(r) || r[i+1].Link != r[i].Link; !ends || r[i].Link == "" || r[i].Link == r[i].Text {
		return ""
	}
	return " (" + r[i].Link + ")"
}

// HTML writes the text with the few tags that Telegram and browsers share. Line
// breaks stay as they are.
func (r Rich) HTML() string {
	var out strings.Builder
	for _, run := range r.Runs(Quoted) {
		before, after := "", ""
		if run[0].Style&Quoted != 0 {
			before, after = "<blockquote>", "</blockquote>"
		}
		out.WriteString(before)
		for _, span := range run {
			out.WriteString(span.html())
		}
		out.WriteString(after)
	}
	return out.String()
}

var htmlTags = []struct {
	style Style
	name  string
}{{Code, "code"}, {CodeBlock, "pre"}, {Strike, "s"}, {Italic, "i"}, {Bold, "b"}}

func (s Span) html() string {
	out := html.EscapeString(s.Text)
	if s.Language != "" {
		out = `<code class="language-` + html.EscapeString(s.Language) + `">` + out + "</code>"
	}
	for _, tag := range htmlTags {
		if s.Style&tag.style != 0 {
			out = "<" + tag.name + ">" + out + "</" + tag.name + ">"
		}
	}
	if s.Link != "" {
		out = `<a href="` + html.EscapeString(s.Link) + `">` + out + "</a>"
	}
	return out
}
