package channels

import "bytes"

// The parser's time or memory grows with each of these products, so they are
// bounded, well above what prose holds.
const (
	// maxNesting is the longest run of quote marks, list markers and their indent
	// that starts a line, in bytes, times the number of lines.
	maxNesting = 300_000
	maxPrefix  = 200
	// maxMarks is each paragraph's bytes times its inline marks, summed.
	maxMarks = 200_000_000
	// maxPipes is tables times escaped pipes.
	maxPipes = 1_000_000
)

// affordable reports whether source can be parsed in a fraction of a second.
func affordable(source []byte) bool {
	var lines, deepest, tables, work, length, marks int
	for line := range bytes.Lines(source) {
		lines++
		if prefix := line[:len(line)-len(bytes.TrimLeft(line, "> \t-+*0123456789.)"))]; nests(prefix) {
			deepest = max(deepest, len(prefix))
		}
		if len(bytes.Trim(line, " \t\n")) == 0 {
			work, length, marks = work+length*marks, 0, 0
		} else if len(bytes.Trim(line, ">|:- \t\n")) == 0 {
			tables++
		}
		length, marks = length+len(line), marks+inlineMarks(line)
	}
	return deepest <= maxPrefix && deepest*lines <= maxNesting && work+length*marks <= maxMarks &&
		tables*bytes.Count(source, []byte(`\|`)) <= maxPipes
}

// nests tells markers from a long number or a ruled line.
func nests(prefix []byte) bool {
	return bytes.Contains(prefix, []byte(">")) || bytes.ContainsAny(prefix, " \t") && bytes.ContainsAny(prefix, "-+*.)")
}

func inlineMarks(line []byte) (n int) {
	for i := 0; i < len(line); i++ {
		switch line[i] {
		case '\\':
			i++
		case '*', '_', '~', '[', ']', '`', '|':
			n++
		}
	}
	return n
}
