// Package text holds the few string operations that several packages share.
package text

import (
	"bytes"
	"crypto/rand"
	"strings"
	"unicode"
	"unicode/utf8"

	encodings "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode turns a file's bytes into text, honouring a byte order mark.
func Decode(raw []byte) ([]byte, error) {
	decoded, _, err := transform.Bytes(encodings.BOMOverride(transform.Nop), raw)
	return decoded, err
}

// Readable is Decode for a file that may not be text at all.
func Readable(raw []byte) (content []byte, ok bool) {
	content, err := Decode(raw)
	return content, err == nil && bytes.IndexByte(content, 0) < 0 && utf8.Valid(content)
}

// Head returns the first limit characters of s, and whether that cut anything.
func Head(s string, limit int) (head string, cut bool) {
	for i := range s {
		if limit == 0 {
			return s[:i], true
		}
		limit--
	}
	return s, false
}

// Clip shortens s to limit characters and marks the cut with an ellipsis.
func Clip(s string, limit int) string {
	if head, cut := Head(s, limit); cut {
		return head + "…"
	}
	return s
}

// Abridge is Clip for a text whose end matters too, as a program's output does.
func Abridge(s string, limit int) string {
	runes := []rune(s)
	if len(runes) <= limit {
		return s
	}
	return string(runes[:limit/2]) + " … " + string(runes[len(runes)-limit/2:])
}

// OneLine replaces each run of white space, line breaks included, with a space.
func OneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

// Printable is OneLine, without any character that a terminal would obey or hide.
func Printable(s string) string {
	return OneLine(strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, s))
}

// Random returns n unpredictable characters from an alphabet of 32 that leaves
// out the look-alikes i, l, o and u.
func Random(n int) string {
	const alphabet = "0123456789abcdefghjkmnpqrstvwxyz"
	out := make([]byte, n)
	rand.Read(out)
	for i, b := range out {
		out[i] = alphabet[b%32]
	}
	return string(out)
}

// Visible leaves out what a person who approves a text could not see in it. A single joiner
// or emoji selector stays, since emoji and some scripts need those.
func Visible(s string) string {
	var last rune
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		shaping := r == '\u200c' || r == '\u200d' || r == '\ufe0f'
		switch {
		case shaping && last > unicode.MaxLatin1 && last != '\u200c' && last != '\u200d' && last != r, r == '\n', r == '\t':
		case !unicode.IsGraphic(r) || unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
			return -1
		}
		last = r
		return r
	}, s))
}
