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
	rest := r.spellOut(limits.MaxSize / 4)
	for visible := rest.String(); visible != ""; {
		end := rest.fitting(limits)
		if end < len(visible) {
			end = breakBefore(visible, end)
		}
		part := rest.head(len(strings.TrimRight(visible[:end], "\n")))
		// Markup may take any share of a part, so aim by the share that it took.
		for size := limits.measure(part); size > limits.MaxSize; size = limits.measure(part) {
			aim := min(end-1, end*limits.MaxSize/size)
			for aim > 0 && !utf8.RuneStart(visible[aim]) {
				aim--
			}
			if aim == 0 {
				break
			}
			end = breakBefore(visible, aim)
			part = rest.head(len(strings.TrimRight(visible[:end], "\n")))
		}
		if strings.TrimSpace(visible[:end]) != "" {
			parts = append(parts, part)
		}
		rest, visible = rest.skip(end), visible[end:]
	}
	return parts
}

func (c Capabilities) measure(r Rich) int {
	if c.Size == nil {
		return 0
	}
	return c.Size(r)
}

// spellOut returns a copy in which links to a URL of over limit bytes are text,
// which can be cut. A limit of 0 is none.
func (r Rich) spellOut(limit int) Rich {
	out := slices.Clone(r)
	for i, span := range r {
		if limit > 0 && len(span.Link) > limit {
			out[i].Link, out[i].Text = "", span.Text+r.target(i)
		}
	}
	return out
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

// head returns a copy of the first n bytes of the visible text.
func (r Rich) head(n int) (head Rich) {
	for _, span := range r {
		if n <= 0 {
			break
		}
		head, n = append(head, Span{span.Text[:min(n, len(span.Text))], span.Look}), n-len(span.Text)
	}
	return head
}

// skip returns the rest, in r's own memory.
func (r Rich) skip(n int) Rich {
	for len(r) > 0 && n >= len(r[0].Text) {
		r, n = r[1:], n-len(r[0].Text)
	}
	if len(r) > 0 {
		r[0].Text = r[0].Text[n:]
	}
	return r
}

// Fit is Split for a message that must stay one: it returns at most one part,
// which ends in an ellipsis if there was more.
func (r Rich) Fit(limits Capabilities) []Rich {
	if parts := r.Split(limits); len(parts) <= 1 {
		return parts
	}
	if limits.MaxText--; limits.Size != nil {
		limits.MaxSize -= limits.Size(Rich{{Text: "…"}})
	}
	return []Rich{append(r.Split(limits)[0], Span{Text: "…"})}
}
