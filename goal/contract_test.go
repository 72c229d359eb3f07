package goal

import (
	"strings"
	"testing"
)

func TestCriteriaAreTheLines(t *testing.T) {
	for criteria, want := range map[string]string{
		"":                            "C1: the objective",
		" \n　\n":                      "C1: the objective",
		"a\r\n\r\n b \r\n":            "C1: a\nC2: b",
		"- a\n* b\n・c\n1. d\n２．　e\n-": "C1: a\nC2: b\nC3: c\nC4: d\nC5: e",
		"３．合計がある\n①月がある\n１．５倍":          "C1: 合計がある\nC2: 月がある\nC3: １．５倍",
		"1.5 MB at most\n-5 is the low": "C1: 1.5 MB at most\nC2: -5 is the low",
	} {
		if got := NewContract(" the objective ", criteria).Checklist(); got != want {
			t.Errorf("criteria %q give %q, want %q", criteria, got, want)
		}
	}
}

func TestSurplusCriteriaJoinTheLast(t *testing.T) {
	c := NewContract("x", strings.Repeat("line\n", MaxCriteria)+"surplus")
	if len(c.Criteria) != MaxCriteria || c.Criteria[MaxCriteria-1].Text != "line\nsurplus" {
		t.Errorf("got %+v", c.Criteria)
	}
}

func TestSimpleGoals(t *testing.T) {
	for _, c := range []struct {
		objective, criteria string
		simple              bool
	}{
		{"Write hello.txt", "it says hello", true},
		{"挨拶文を書いて", "", true},
		{"Write hello.txt", "a\nb\nc", false},
		{"Compare the two offers", "", false},
		{"競合を調査して", "", false},
		{strings.Repeat("あ", 60), "", false},
		{strings.Repeat("a", 60), "", true},
	} {
		if got := NewContract(c.objective, c.criteria).Simple(); got != c.simple {
			t.Errorf("%+v: Simple() = %v", c, got)
		}
	}
}
