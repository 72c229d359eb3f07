package eval

import (
	"slices"
	"testing"

	"goalpost/dispatch/teams"
	"goalpost/internal/llm"
)

func TestATextIsFoundHoweverItIsSpacedButNotInALongerNumber(t *testing.T) {
	for content, want := range map[string]bool{
		"Total 1,234.": true, "ＴＯＴＡＬ　１，２３４円": true, "total\r\n  1,234": true, "total 1,2345, or total 1,234": true,
		"total 1,234.00": true, "total 1,234.05": false, "total 1,2345": false, "total 1234": false, "": false,
	} {
		if holds(content, "total 1,234") != want {
			t.Errorf("%q: want %v", content, want)
		}
	}
	for _, longer := range []string{"1441", "0.441", "is -441"} {
		if holds(longer, "441") {
			t.Error("found 441 in", longer)
		}
	}
}

func TestABlankTextWhichAnyFileWouldHoldIsRefused(t *testing.T) {
	for wanted, refused := range map[string]bool{"": true, " \n": true, "　": true, " 1 ": false} {
		c := Case{Contains: map[string][]string{"a.md": {wanted}}}
		if err := c.checkFiles(); (err != nil) != refused {
			t.Errorf("%q: %v", wanted, err)
		}
	}
}

func TestACellIsResolvedByEnoughResultsOfTheModelsOwn(t *testing.T) {
	seat := Seat{teams.Verifier, "m"}
	ruled := Result{Seat: seat, Verdict: Accept, Agrees: new(true), Used: llm.Usage{Input: 1}}
	byChecks, lost := Result{Seat: seat, Verdict: Reject, Agrees: new(true)}, Result{Seat: seat, Verdict: NoResult}
	for _, c := range []struct {
		ruled, byChecks, lost int
		resolved              bool
	}{{5, 0, 0, true}, {4, 0, 0, false}, {4, 3, 0, false}, {5, 0, 1, true}, {8, 0, 2, true}, {7, 0, 2, false}} {
		results := slices.Concat(slices.Repeat([]Result{ruled}, c.ruled), slices.Repeat([]Result{byChecks}, c.byChecks), slices.Repeat([]Result{lost}, c.lost))
		if cell := (Bench{}).Cells(results)[0]; cell.Resolved != c.resolved || cell.Results != c.ruled || cell.Score != 1 {
			t.Errorf("%+v gave %+v", c, cell)
		}
	}
}

func TestTheMDEIsThatOfTheWeakestExecutorCell(t *testing.T) {
	executor := func(model string, results int) Cell {
		return Cell{Seat: Seat{teams.Executor, model}, Results: results, Resolved: results >= minResults}
	}
	earlier := Matrix{MDE: 0.4, Cells: []Cell{{Seat: Seat{teams.Executor, "a"}, Resolved: true}}}
	for want, got := range map[float64]Matrix{
		1:    Matrix{}.With([]Cell{executor("a", 4)}),
		0.25: Matrix{}.With([]Cell{executor("a", 100), executor("b", 16), executor("c", 4)}),
		0.4:  earlier.With([]Cell{executor("b", 100)}),
		0.1:  earlier.With([]Cell{executor("a", 100)}),
	} {
		if got.MDE != want {
			t.Errorf("want an MDE of %v: %+v", want, got)
		}
	}
}
