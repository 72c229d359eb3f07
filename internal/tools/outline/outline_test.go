package outline

import (
	"fmt"
	"strings"
	"testing"
)

func describe(o Outline) string {
	var all []string
	for _, s := range o {
		all = append(all, fmt.Sprintf("%d:%s", s.Line, s.Path()))
	}
	return strings.Join(all, "|")
}

func TestHeadings(t *testing.T) {
	for document, want := range map[string]string{
		"# A\n## B ##\n### C\n## D\n# E":                                "1:A|2:A > B|3:A > B > C|4:A > D|5:E",
		"One\ntwo\n===\n\ntext\n\n概要\n---\n":                            "1:One two|7:One two > 概要",
		"```sh\n# no\n```\n~~~\n# no\n~~~\n    # no\n# Yes\n":           "8:Yes",
		"- ```\n  # no\n  ```\n> # no\n\n<!--\n# no\n-->\n#no\n# Yes\n": "10:Yes",
		"---\n# no\ntitle: no\n---\n# Yes\n":                            "5:Yes",
		"+++\n# no\na = 1\n+++\n# Yes\n":                                "5:Yes",
		"---\n\n# Yes\n\n---\n":                                         "3:Yes",
		"### Deep\n  # `Top`\n#\n":                                      "1:Deep|2:`Top`|3:",
		strings.Repeat("> - ", 100_000) + "x\n\n# Yes":                  "3:Yes",
		strings.Repeat("- ", 100) + "x\n\n# Yes":                        "3:Yes",
	} {
		for _, ending := range []string{"\n", "\r\n"} {
			if got := describe(Of([]byte(strings.ReplaceAll(document, "\n", ending)))); got != want {
				t.Errorf("%.80q with %q: got %s, want %s", document, ending, got, want)
			}
		}
	}
}

func TestFindingASection(t *testing.T) {
	const document = "intro\n# Linux\n## Setup\napt\n# Mac\n## Setup\n## ＡＰＩ　の `使い方`\n# C\n# C#\n"
	o := Of([]byte(document))
	for name, want := range map[string]string{
		"setup": "3:Linux > Setup|6:Mac > Setup", "mac>setup": "6:Mac > Setup", "## APIの使い方": "7:Mac > ＡＰＩ の `使い方`", "C#": "9:C#", "up": "",
	} {
		if got := describe(o.Named(name)); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
	if s := o.At(2); o.At(1) != nil || o.At(4).Line != 3 || document[s.Start:s.End] != "# Linux\n## Setup\napt\n" {
		t.Errorf("line 2 is in %+v", s)
	}
}
