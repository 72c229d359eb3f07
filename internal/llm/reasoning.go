package llm

import (
	"regexp"
	"strings"
)

var (
	// Code comes first, so that an answer about these tags keeps them.
	reasoningTag = regexp.MustCompile("(?is)```.*?```|`[^`\n]+`|(</?think(?:ing)?>)")
	closingTag   = regexp.MustCompile(`(?i)</think(?:ing)?>`)
)

// withoutReasoning removes what a model wrote between think tags. A tag that
// never closes hides the rest. A closing tag alone hides what came before it,
// because some chat templates put the opening one in the prompt.
func withoutReasoning(reply string) string {
	var visible strings.Builder
	for opened := false; strings.Contains(reply, "<"); {
		match := reasoningTag.FindStringSubmatchIndex(reply)
		if match == nil {
			break
		}
		before, tag, after := reply[:match[0]], reply[match[0]:match[1]], reply[match[1]:]
		switch isTag := match[2] >= 0; {
		case isTag && tag[1] != '/':
			visible.WriteString(before)
			end := closingTag.FindStringIndex(after)
			if end == nil {
				if strings.HasSuffix(before, " ") && strings.TrimSpace(before) != "" && strings.HasPrefix(after, " ") {
					visible.WriteString(tag + after) // a word in a sentence
				}
				return strings.TrimSpace(visible.String())
			}
			opened, after = true, after[end[1]:]
		case isTag && !opened:
			visible.Reset()
		case isTag:
			visible.WriteString(before)
		default:
			visible.WriteString(before + tag)
		}
		reply = after
	}
	return strings.TrimSpace(visible.String() + reply)
}
