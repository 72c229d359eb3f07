package channels

import (
	"bytes"
)

// The parser's time grows with the square of these, so they are bounded well
// above what prose holds.
const (
	// maxLinePrefix is the bytes of quote marks, list markers and their indent
	// with which a line starts, and so bounds nesting.
	maxLinePrefix = 200
	// maxMarkWork is the sum, over paragraphs, of length times inline marks.
	maxMarkWork = 200_000_000
)

// affordable reports whether source can be parsed in a fraction of a second.
func affordable(source []byte) bool {
	work, length, marks := 0, 0, 0
	for line := range bytes.Lines(source) {
		body := bytes.TrimLeft(line, "> \t-+*0123456789.)")
		if prefix := line[:len(line)-len(body)]; len(prefix) > maxLinePrefix && nests(prefix) {
			return false
		}
		if len(bytes.Trim(line, " \t\n")) == 0 {
			work, length, marks = work+length*marks, 0, 0
		}
		length += len(line)
		for i, b := range line {
			if escaped := i > 0 && line[i-1] == '\\' && (i < 2 || line[i-2] != '\\'); !escaped && bytes.IndexByte([]byte("*_~[]<`|"), b) >= 0 {
				marks++
			}
		}
	}
	return work+length*marks <= maxMarkWork
}

// nests tells markers from a long number or a ruled line.
func nests(prefix []byte) bool {
	return bytes.Contains(prefix, []byte(">")) || bytes.ContainsAny(prefix, " \t") && bytes.ContainsAny(prefix, "-+*.)")
}
