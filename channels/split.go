package channels

import (
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Split cuts the text into parts that fit. It prefers the end of a paragraph,
// then of a line, a sentence and a word. Only white space between parts is lost.
func (r Rich) Split(limits Capabilities) []Rich {
	var parts []Rich
	rest, visible := slices.Clone(r), r.String()
	for visible != "" {
		end := rest.fitting(limits)
		if end < len(visible) {
			end = breakBefore(visible, end)
		}
		var part Rich
		if part, rest = rest.cut(end); strings.TrimSpace(visible[:end]) != "" {
			part, _ = part.cut(len(strings.TrimRight(visible[:end], "\n")))
			parts = append(parts, part)
		}
		visible = visible[end:]
	}
	return parts
}

// fitting returns how many bytes of the visible text fit one message: never
// less than one character.
func (r Rich) fitting(limits Capabilities) int {
	end, units, styles := 0, 0, 0
	for _, span := range r {
		styles += bits.OnesCount8(uint8(span.Style)) + min(len(span.Link), 1)
		if end > 0 && limits.MaxStyles > 0 && styles > limits.MaxStyles {
			return end
		}
		for i, char := range span.Text {
			if units += utf16.RuneLen(char); end+i > 0 && limits.MaxText > 0 && units > limits.MaxText {
				return end + i
			}
		}
		end += len(span.Text)
	}
	return end
}

// maxCluster is more bytes than any emoji sequence has.
const maxCluster = 64

// breakBefore returns the best place to cut s that is not far below end.
func breakBefore(s string, end int) int {
	for _, separator := range []string{"\n\n", "\n", "。", ". ", " "} {
		if i := strings.LastIndex(s[end/2:end], separator); i >= 0 {
			return end/2 + i + len(separator)
		}
	}
	for at := end; at > max(0, end-maxCluster); {
		before, size := utf8.DecodeLastRuneInString(s[:at])
		after, _ := utf8.DecodeRuneInString(s[at:])
		if !joined(before, after) {
			return at
		}
		at -= size
	}
	return end
}

// joined reports whether two characters may be drawn as one, as with an accent,
// a skin tone, a flag or a family emoji.
func joined(before, after rune) bool {
	const joiner = '\u200d'
	flag := func(r rune) bool { return unicode.Is(unicode.Regional_Indicator, r) }
	return before == joiner || after == joiner || unicode.IsMark(after) ||
		after >= '\U0001F3FB' && after <= '\U0001F3FF' || flag(before) && flag(after)
}

// cut splits the text at a byte offset. It reuses r's memory for rest.
func (r Rich) cut(at int) (head, rest Rich) {
	for len(r) > 0 && at > 0 {
		n := min(at, len(r[0].Text))
		head = append(head, Span{r[0].Text[:n], r[0].Look})
		if r[0].Text, at = r[0].Text[n:], at-n; r[0].Text == "" {
			r = r[1:]
		}
	}
	return head, r
}

// Fit is Split for a message that must stay one: it returns at most one part,
// which ends in an ellipsis if there was more.
func (r Rich) Fit(limits Capabilities) []Rich {
	if parts := r.Split(limits); len(parts) <= 1 {
		return parts
	}
	limits.MaxText--
	return []Rich{append(r.Split(limits)[0], Span{Text: "…"})}
}
