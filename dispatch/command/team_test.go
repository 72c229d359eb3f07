package command

import (
	"reflect"
	"testing"
)

func TestEditsAreReadAsPeopleTypeThem(t *testing.T) {
	for message, want := range map[string]Edit{
		"2: New Text: as typed\r\nand more": {Kind: Rewrite, Tasks: []int{2}, Text: "New Text: as typed\nand more"},
		"\ufeff Edit  #2 ：ＡＢＣ":              {Kind: Rewrite, Tasks: []int{2}, Text: "ＡＢＣ"},
		"編集２：内容":                            {Kind: Rewrite, Tasks: []int{2}, Text: "内容"},
		"REMOVE 2, 3.":                      {Kind: Remove, Tasks: []int{2, 3}},
		"２を削除":                              {Kind: Remove, Tasks: []int{2}},
		"Add `Writer`: a poem":              {Kind: Add, Agent: "writer", Text: "a poem"},
		"追加　営業：見積もり":                        {Kind: Add, Agent: "営業", Text: "見積もり"},
		"Verifier: None":                    {Kind: Verifier},
		"検証 checker":                        {Kind: Verifier, Agent: "checker"},
		"2:30 would be better":              {},
		"3:1 was the score":                 {},
		"remove 2\nand tell me why":         {},
		"2:":                                {},
		"remove the second one":             {},
		"add milk to the list":              {},
	} {
		if got := ParseEdits(message); (got != nil) != (want.Kind != 0) || got != nil && !reflect.DeepEqual(got, []Edit{want}) {
			t.Errorf("%q: got %+v", message, got)
		}
	}
	want := []Edit{{Kind: Rewrite, Tasks: []int{1}, Text: "one\nmore"}, {Kind: Remove, Tasks: []int{2, 3, 4, 6}}, {Kind: Verifier}}
	if got := ParseEdits("1:\none\nmore\n\nremove tasks 2-4 and 6\n検証なし"); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}
