package llm

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"goalpost/internal/i18n"
)

// Block is a named piece of data in a prompt.
type Block struct{ Name, Text string }

// Blocks writes the blocks that have text, each between tags. The tags end in a
// hash of all that text, so none of it can close a block or open another, and
// none has to be altered by escaping.
func Blocks(lang i18n.Language, blocks ...Block) string {
	hash := sha256.New()
	for _, b := range blocks {
		hash.Write([]byte(b.Text))
	}
	mark := fmt.Sprintf("%x", hash.Sum(nil)[:8])
	parts := []string{lang.Text(i18n.BlocksIntro, mark)}
	for _, b := range blocks {
		if b.Text != "" {
			parts = append(parts, fmt.Sprintf("<%[1]s-%[2]s>\n%[3]s\n</%[1]s-%[2]s>", b.Name, mark, b.Text))
		}
	}
	return strings.Join(parts, "\n\n")
}

// indenter knows every character that a model might take for the end of a line.
var indenter = strings.NewReplacer("\r\n", "\n> ", "\n", "\n> ", "\r", "\n> ", "\v", "\n> ", "\f", "\n> ",
	"\x1c", "\n> ", "\x1d", "\n> ", "\x1e", "\n> ", "\u0085", "\n> ", "\u2028", "\n> ", "\u2029", "\n> ")

// Quote sets each line of a text off the margin, where only the gateway's own words start.
func Quote(text string) string {
	if text == "" {
		return ""
	}
	return "> " + indenter.Replace(text) + "\n"
}
