package eval

import (
	"strings"

	"golang.org/x/text/width"

	"goalpost/agents"
	"goalpost/internal/i18n"
	"goalpost/internal/text"
)

// maxLoadMiB bounds a file that is read back from a work folder.
const maxLoadMiB = 16

// flaw returns the first way in which a folder falls short of [Case.Contains], or nil.
func (c Case) flaw(folder agents.Workspace) error {
	for _, name := range sorted(c.Contains) {
		raw, _, err := folder.Load(name, maxLoadMiB)
		if err != nil {
			return err
		}
		content, _ := text.Readable(raw) // what is no text holds none
		for _, wanted := range c.Contains[name] {
			if !holds(string(content), wanted) {
				return i18n.Error(i18n.EvalLacks, name, wanted)
			}
		}
	}
	return nil
}

// holds passes over letter case, width and spacing. It takes no piece of a longer number
// for a whole one: a total of 11,234 is not the 1,234 that was wanted.
func holds(content, wanted string) bool {
	content, wanted = fold(content), fold(wanted)
	for from := 0; ; from++ {
		found := strings.Index(content[from:], wanted)
		if found < 0 {
			return false
		}
		from += found
		if !inNumber(content, from) && !inNumber(content, from+len(wanted)) {
			return true
		}
	}
}

func fold(s string) string { return strings.ToLower(text.OneLine(width.Fold.String(s))) }

// inNumber reports whether cutting s before the byte at would cut a number in two. A comma
// is no sign of one, since it also parts the fields of a table, nor are decimals that are all zeros.
func inNumber(s string, at int) bool {
	digit := func(i int) bool { return i >= 0 && i < len(s) && s[i] >= '0' && s[i] <= '9' }
	switch {
	case digit(at):
		sign := at > 0 && s[at-1] == '-' && (at == 1 || strings.ContainsAny(s[at-2:at-1], " ,:=(|"))
		return sign || digit(at-1) || digit(at-2) && s[at-1] == '.'
	case digit(at-1) && digit(at+1) && s[at] == '.':
		for at++; digit(at) && s[at] == '0'; {
			at++
		}
		return digit(at)
	}
	return false
}
