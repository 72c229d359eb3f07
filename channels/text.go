package channels

import (
	"regexp"
	"strings"
	"unicode/utf16"
)

// Length returns the UTF-16 code units of s. No platform counts more than those.
func Length(s string) (units int) {
	for _, r := range s {
		units += utf16.RuneLen(r)
	}
	return units
}

// Units is a text as Telegram's and LINE's offsets count it.
type Units []uint16

// UnitsOf encodes s.
func UnitsOf(s string) Units { return utf16.Encode([]rune(s)) }

func (u Units) String() string { return string(utf16.Decode(u)) }

// bareURL leaves out the punctuation at its end, which is the sentence's.
var bareURL = regexp.MustCompile(`https?://(?:[\w\-.~:/?#@!$&+,;=%]|\([\w\-.~:%,]*\))*(?:[\w\-/#=&%]|\([\w\-.~:%,]*\))`)

// Linked returns the text with each URL that stands in prose as a link to itself,
// for a platform where escaping would break it, or that would not find it.
func (r Rich) Linked() (linked Rich) {
	for _, span := range r {
		rest := 0
		if span.Link == "" && span.Style&(Code|CodeBlock) == 0 && strings.Contains(span.Text, "://") {
			for _, at := range bareURL.FindAllStringIndex(span.Text, -1) {
				if at[0] > rest {
					linked = append(linked, Span{span.Text[rest:at[0]], span.Look})
				}
				url := span.Text[at[0]:at[1]]
				linked, rest = append(linked, Span{url, Look{Style: span.Style, Link: url}}), at[1]
			}
		}
		if rest < len(span.Text) {
			linked = append(linked, Span{span.Text[rest:], span.Look})
		}
	}
	return linked
}

// Runs cuts the text wherever the styles in mask change.
func (r Rich) Runs(mask Style) (runs []Rich) {
	start := 0
	for i := range r {
		if i+1 == len(r) || r[i+1].Style&mask != r[i].Style&mask {
			runs, start = append(runs, r[start:i+1]), i+1
		}
	}
	return runs
}
