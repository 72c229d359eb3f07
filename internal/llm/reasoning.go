package llm

import (
	"regexp"
	"strings"
	"sync"
)

const (
	opening = `<think(?:ing)?>`
	closing = `</think(?:ing)?>`
)

var (
	leadingTag = pattern(`(?i)^\s*` + opening)
	openingTag = pattern(`(?i)` + opening)
	// A backtick before the tag means that the reasoning only talks about it.
	closingTag   = pattern("(?i)(?:^|[^`])" + closing)
	closingAlone = pattern(`(?im)^` + closing + `\r?$`)
	// Code comes first, so that tags inside it are passed over.
	tagOrCode = pattern("(?is)```.*?```|~~~.*?~~~|`[^`\n]+`|(" + opening + "|" + closing + ")")
	// sentenceGoesOn is what follows a tag that is a word in a sentence.
	sentenceGoesOn = pattern(`^(?:[ .,:;)"'」）、。とでのをはがやに]|タグ)`)
)

// pattern compiles an expression when it is first used, and not at each start.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// withoutLeadingReasoning removes a think block at the very start of a reply,
// and no more. It is for structured output, where a tag anywhere else may have
// been quoted from the worker, and must not decide where the verdict begins.
func withoutLeadingReasoning(reply string) string {
	if tag := leadingTag().FindString(reply); tag != "" {
		reply = afterReasoning(reply[len(tag):])
	}
	return strings.TrimSpace(reply)
}

// withoutReasoning removes what a model wrote between think tags, but keeps an
// answer that is about those tags. A tag that never closes hides the rest. A
// closing tag alone hides what came before it, because some chat templates put
// the opening one in the prompt.
func withoutReasoning(reply string) string {
	if !strings.Contains(reply, "<") {
		return strings.TrimSpace(reply)
	}
	// Before looking for code, since reasoning need not pair its backticks.
	reply = reply[unopenedEnd(reply):]
	var visible strings.Builder
	for opened := false; ; {
		match := tagOrCode().FindStringSubmatchIndex(reply)
		if match == nil {
			return strings.TrimSpace(visible.String() + reply)
		}
		visible.WriteString(reply[:match[0]])
		found, line := reply[match[0]:match[1]], strings.TrimRight(visible.String(), " \t")
		reply = reply[match[1]:]
		startsLine := line == "" || strings.HasSuffix(line, "\n")
		switch isCode := match[2] < 0; {
		case isCode || !startsLine && sentenceGoesOn().MatchString(reply):
			visible.WriteString(found)
		case found[1] != '/':
			opened, reply = true, afterReasoning(reply)
		case !opened:
			visible.Reset()
		}
	}
}

// unopenedEnd returns the end of a first think block that has a closing tag, on a
// line of its own, and no opening one; or else 0.
func unopenedEnd(reply string) int {
	if !strings.Contains(reply, "</") {
		return 0
	}
	if end := closingAlone().FindStringIndex(reply); end != nil && !openingTag().MatchString(reply[:end[0]]) {
		return end[1]
	}
	return 0
}

// afterReasoning returns what follows the closing tag, if there is one.
func afterReasoning(s string) string {
	if end := closingTag().FindStringIndex(s); end != nil {
		return s[end[1]:]
	}
	return ""
}
