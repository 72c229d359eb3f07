package text

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"goalpost/internal/i18n"
)

// LineAt returns the number of the line that holds the byte at offset.
func LineAt(source string, offset int) int {
	return 1 + strings.Count(source[:min(max(offset, 0), len(source))], "\n")
}

// Stray explains a syntax error at a curly quote, a full-width character or the like, which
// parsers report by one of its bytes. At any other offset it is nil.
func Stray(source string, offset int) error {
	offset = min(max(offset, 0), len(source))
	for offset > 0 && offset < len(source) && !utf8.RuneStart(source[offset]) {
		offset--
	}
	r, size := utf8.DecodeRuneInString(source[offset:])
	if size <= 1 {
		return nil
	}
	return i18n.Error(i18n.StrayCharacter, LineAt(source, offset), string(r), fmt.Sprintf("%U", r))
}
