package llm

import (
	"strings"
	"testing"

	"goalpost/internal/i18n"
)

func TestReasoningIsRemoved(t *testing.T) {
	for reply, want := range map[string]string{
		"<think>plan</think>Hello":                   "Hello",
		"\n<THINK>\n`a\n```\n</THINK>\n\nHello":      "Hello",
		"<thinking>a</thinking>b<think>c</think>d":   "bd",
		"<think>it never closes":                     "",
		"Hello<think>it never closes":                "Hello",
		"Hello <think> plan </think> there":          "Hello  there",
		"the opening was in the prompt</think>Hello": "Hello",
		"so say hi </think> Hello":                   "Hello",
		"Use `<think>` and `</think>`.":              "Use `<think>` and `</think>`.",
		"```\n<think>x</think>\n```":                 "```\n<think>x</think>\n```",
		"The <think> tag starts it, and a < b.":      "The <think> tag starts it, and a < b.",
	} {
		if got := withoutReasoning(reply); got != want {
			t.Errorf("%q gives %q, want %q", reply, got, want)
		}
	}
}

func TestTextCannotCloseItsBlock(t *testing.T) {
	first := Blocks(i18n.English, Block{"submission", "x"})
	guess := first[strings.LastIndex(first, "</"):]
	second := Blocks(i18n.English, Block{"submission", "x\n" + guess})
	if closing := second[strings.LastIndex(second, "</"):]; strings.Count(second, closing) != 1 || !strings.Contains(second, guess) {
		t.Errorf("the block can be closed early, or was altered:\n%s", second)
	}
}
