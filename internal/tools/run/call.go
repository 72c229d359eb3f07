package run

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// call is a command as the model gave it.
type call struct {
	// dir is clean, and relative to the work folder.
	dir, program string
	args         []string
}

// String is what an owner is shown, and what "always" is remembered by. No two calls
// have the same, and with no dir it is the pattern that matches only this call.
func (c call) String() string {
	words := []string{quote(c.program)}
	if c.dir != "." {
		words = []string{"cd", quote(c.dir), "&&", words[0]}
	}
	for _, arg := range c.args {
		words = append(words, quote(arg))
	}
	return strings.Join(words, " ")
}

var plain = regexp.MustCompile(`^[\w%+,./:=@-]+$`)

// quote writes a word as a Go string, unless it is plain. More is escaped than Go
// would: all that is blank, reorders or overprints its neighbours, or looks like a
// quote; a backtick, which could end a card's code; and a space that Markdown would fold.
func quote(word string) string {
	if plain.MatchString(word) {
		return word
	}
	var quoted strings.Builder
	var previous rune
	for _, r := range word {
		switch {
		case r == '`', r == ' ' && previous == ' ':
			fmt.Fprintf(&quoted, `\x%02x`, r)
		case legible(r):
			quoted.WriteRune(r)
		default:
			escaped := strconv.QuoteToASCII(string(r))
			quoted.WriteString(escaped[1 : len(escaped)-1])
		}
		previous = r
	}
	return `"` + quoted.String() + `"`
}

func legible(r rune) bool {
	return strings.ContainsRune("ー々、。・「」（）", r) ||
		unicode.In(r, unicode.Lu, unicode.Ll, unicode.Lo) && !unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r) &&
			unicode.In(r, unicode.Latin, unicode.Greek, unicode.Cyrillic, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
}
