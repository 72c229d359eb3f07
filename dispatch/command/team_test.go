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
		"2:":                                {},
		"remove the second one":             {},
		"add milk to the list":              {},
	} {
		if got, ok := ParseEdit(message); ok != (want.Kind != 0) || ok && !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, %v", message, got, ok)
		}
	}
}
