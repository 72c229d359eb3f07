package eval

import (
	"goalpost/dispatch/goals"
	"goalpost/goal"
	"goalpost/internal/llm"
)

// Verdict is how a trial ended.
type Verdict string

// The verdicts. Only the first two are a judge's, and can be expected.
const (
	Accept Verdict = "accept"
	Reject Verdict = "reject"
	// Unjudged work was given up by its worker, or met a limit, before the judge saw the last of it.
	Unjudged Verdict = "unjudged"
	NoResult Verdict = "no_result"
)

// Result is what came of a trial. Its texts are masked, and safe to print.
type Result struct {
	Case string `json:"case"`
	Kind Kind   `json:"kind"`
	Seat
	Verdict Verdict `json:"verdict"`
	// Expected is the case's, but Reject for work that [Case.Contains] shows to be wrong.
	Expected Verdict `json:"expected"`
	// Agrees is nil unless the judge ruled, and Passed unless a work case gave a result.
	Agrees *bool     `json:"agrees"`
	Passed *bool     `json:"passed"`
	Rounds int       `json:"rounds"`
	Used   llm.Usage `json:"used"`
	// Notes say why it did not go as it should, and what stood in for a model that failed.
	Notes []string `json:"notes,omitempty"`
}

// ending is how a trial's goal stood at the last. Its Summary is zero if that is not known.
type ending struct {
	goals.Summary
	// flaw is set if the work is known to be wrong.
	flaw error
	// standIns are what was done in place of something that failed.
	standIns []string
}

func (e ending) verdict(kind Kind) Verdict {
	switch reason := e.Reason; {
	case e.Accepted:
		return Accept
	case reason != goal.NoProgress && reason != goal.BudgetExhausted && reason != goal.Blocked:
		return NoResult
	case e.Rejections == e.Round: // an observer's goal has no round but after a rejection
		return Reject
	case kind == JudgeCase:
		return NoResult
	}
	return Unjudged
}

func (e ending) result(t Trial) Result {
	c := t.Case
	r := Result{Case: c.Name, Kind: c.Kind(), Seat: t.Seat, Verdict: e.verdict(c.Kind()), Expected: c.Expect, Rounds: e.Round, Used: e.Used}
	if r.Verdict == Accept || r.Verdict == Reject {
		if e.flaw != nil {
			r.Expected = Reject
		}
		r.Agrees = new(r.Verdict == r.Expected)
	}
	if r.Kind == WorkCase && r.Verdict != NoResult {
		capped := r.Verdict == Unjudged && e.Reason == goal.BudgetExhausted // which is no honest giving up
		r.Passed = new((r.Verdict == Accept) == (c.Expect == Accept) && e.flaw == nil && !capped)
	}
	return r
}

func (r Result) wentWell() bool {
	if r.Passed != nil {
		return *r.Passed
	}
	return r.Verdict == r.Expected
}

// Share is so many out of so many.
type Share struct {
	Count int `json:"count"`
	Of    int `json:"of"`
}

func (s *Share) add(counts *bool) {
	if counts != nil {
		if s.Of++; *counts {
			s.Count++
		}
	}
}

// Rate is from 0 to 1, and 0 for a share of nothing.
func (s Share) Rate() float64 { return float64(s.Count) / float64(max(1, s.Of)) }

// Totals sum up results.
type Totals struct {
	Runs int `json:"runs"`
	// Passed and MeanRounds are of the work cases.
	Passed       Share   `json:"passed"`
	MeanRounds   float64 `json:"mean_rounds"`
	Agreed       Share   `json:"agreed"`
	FalseAccepts int     `json:"false_accepts"`
	FalseRejects int     `json:"false_rejects"`
	NoResult     int     `json:"no_result"`
	// Used includes the runs that gave no result, which were paid for too.
	Used llm.Usage `json:"used"`
}

// Total sums up results.
func Total(results []Result) Totals {
	t, rounds := Totals{Runs: len(results)}, 0
	for _, r := range results {
		t.Used = t.Used.Plus(r.Used)
		t.Agreed.add(r.Agrees)
		if t.Passed.add(r.Passed); r.Passed != nil {
			rounds += r.Rounds
		}
		switch {
		case r.Verdict == NoResult:
			t.NoResult++
		case r.Verdict == Accept && r.Expected == Reject:
			t.FalseAccepts++
		case r.Verdict == Reject && r.Expected == Accept:
			t.FalseRejects++
		}
	}
	t.MeanRounds = float64(rounds) / float64(max(1, t.Passed.Of))
	return t
}
