// Package text holds the few string operations that several packages share.
package text

import (
	"crypto/rand"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode turns a file's bytes into text, honouring a byte order mark.
func Decode(raw []byte) ([]byte, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	return decoded, err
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

// OneLine replaces each run of white space, line breaks included, with a space.
func OneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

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
