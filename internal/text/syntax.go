package text

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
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
// parsers report by its first byte. At any other offset it is nil.
func Stray(source string, offset int) error {
	r, size := utf8.DecodeRuneInString(source[min(max(offset, 0), len(source)):])
	if size <= 1 {
		return nil
	}
	return i18n.Error(i18n.StrayCharacter, LineAt(source, offset), string(r), fmt.Sprintf("%U", r))
}

// JSONFault returns where the first mistake of syntax starts, and what it is, or nil.
func JSONFault(source string) (offset int, _ error) {
	err := json.Unmarshal([]byte(source), new(jsontext.Value), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return int(syntax.ByteOffset), syntax.Err
	}
	return 0, err
}
