package channels

import (
	"reflect"
	"slices"
	"strings"

	"goalpost/internal/i18n"
)

// Markdown is text in which markup counts. Text from a person, a model or an
// error becomes Markdown through [Escape] or [Say].
type Markdown string

// Escape returns Markdown that shows s exactly, but for white space around it.
func Escape(s string) Markdown {
	var out strings.Builder
	lineStart := true
	for _, r := range strings.TrimSpace(s) {
		switch {
		case lineStart && r == ' ':
			out.WriteString("&#32;") // an indent would start a code block
		case lineStart && r == '\t':
			out.WriteString("&#9;")
		case strings.ContainsRune("\\`*_~[]()<>#+-=.!|&:", r):
			out.WriteString(`\` + string(r))
		default:
			out.WriteRune(r)
		}
		lineStart = r == '\n' || r == '\r'
	}
	return Markdown(out.String())
}

// Fenced returns Markdown that shows s exactly, as a block of code in a language.
func Fenced(language, s string) Markdown {
	longest := 0
	for _, run := range strings.FieldsFunc(s, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(run))
	}
	fence := strings.Repeat("`", max(3, longest+1))
	return Markdown(fence + language + "\n" + strings.TrimRight(s, "\n") + "\n" + fence)
}

// Say formats a phrase that is written in Markdown. It escapes every argument
// of a string type other than Markdown.
func Say(lang i18n.Language, phrase i18n.Phrase, args ...any) Markdown {
	args = slices.Clone(args)
	for i, arg := range args {
		if _, trusted := arg.(Markdown); !trusted && reflect.TypeOf(arg).Kind() == reflect.String {
			args[i] = Escape(reflect.ValueOf(arg).String())
		}
	}
	return Markdown(lang.Text(phrase, args...))
}

// Lines puts each piece that is not empty on a line of its own.
func Lines(pieces ...Markdown) Markdown { return join("\n", pieces) }

// Paragraphs puts a blank line between the pieces that are not empty.
func Paragraphs(pieces ...Markdown) Markdown { return join("\n\n", pieces) }

func join(separator string, pieces []Markdown) Markdown {
	var kept []string
	for _, piece := range pieces {
		if piece != "" {
			kept = append(kept, string(piece))
		}
	}
	return Markdown(strings.Join(kept, separator))
}
