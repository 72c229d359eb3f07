package eval

import (
	"cmp"
	"math"
	"slices"

	"goalpost/dispatch/teams"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
)

// A cell is resolved if minResults trials gave a result, and at most one in lostOneIn gave none.
const minResults, lostOneIn = 5, 5

// MatrixTrials returns the trials that put each model in each role, and why any cells will be
// missing or unresolved.
func (b Bench) MatrixTrials(cases []Case, models []string) (trials []Trial, caveats []error) {
	roles := []teams.Role{teams.Executor, teams.Verifier}
	if team, err := b.Goals.TeamOf(b.AgentID); team != nil {
		roles = append(roles, teams.Planner)
	} else {
		caveats = append(caveats, i18n.Error(i18n.EvalNoPlanner, cmp.Or(err, i18n.Error(i18n.EvalNoTeam))))
	}
	for _, role := range roles {
		fitting := slices.DeleteFunc(slices.Clone(cases), func(c Case) bool { return (c.Kind() == JudgeCase) != (role == teams.Verifier) })
		if len(fitting) < minResults {
			caveats = append(caveats, i18n.Error(i18n.EvalTooFew, minResults, role))
		}
		for _, model := range models {
			for _, c := range fitting {
				trials = append(trials, Trial{Case: c, Seat: Seat{role, model}})
			}
		}
	}
	return trials, caveats
}

// Cell is how well a model did in a role.
type Cell struct {
	Seat
	// ModelID is the server's name for the model.
	ModelID  string  `json:"model_id"`
	Score    float64 `json:"score"`
	Resolved bool    `json:"resolved"`
	// Results counts the Runs that the score rests on.
	Results int       `json:"results"`
	Runs    int       `json:"runs"`
	Used    llm.Usage `json:"used"`
}

// Cells returns one for each seat, in the order of the results.
func (b Bench) Cells(results []Result) (cells []Cell) {
	bySeat := map[Seat][]Result{}
	for _, r := range results {
		if _, seen := bySeat[r.Seat]; !seen {
			cells = append(cells, Cell{Seat: r.Seat, ModelID: b.Goals.Models[r.Model].ID})
		}
		bySeat[r.Seat] = append(bySeat[r.Seat], r)
	}
	for i := range cells {
		cells[i].score(bySeat[cells[i].Seat])
	}
	return cells
}

func (c *Cell) score(results []Result) {
	totals := Total(results)
	share := totals.Passed
	if c.Role == teams.Verifier {
		// A case that the checks settled, with no model asked, says nothing of this one.
		totals = Total(slices.DeleteFunc(results, func(r Result) bool { return r.Verdict != NoResult && r.Used.Total() == 0 }))
		share = totals.Agreed
	}
	c.Score, c.Results, c.Runs, c.Used = share.Rate(), share.Of, totals.Runs, totals.Used
	c.Resolved = c.Results >= minResults && lostOneIn*totals.NoResult <= c.Runs
}

// Matrix is the role-by-model table.
type Matrix struct {
	// MDE is the least difference between two executors' scores that is more than noise.
	MDE   float64
	Cells []Cell
}

// With returns the matrix with new cells in place of those for the same seats. A resolved
// cell gives way only to another, so that an outage cannot undo a measurement.
func (m Matrix) With(measured []Cell) Matrix {
	next := Matrix{Cells: slices.Clone(m.Cells)}
	for _, c := range measured {
		if i := slices.IndexFunc(next.Cells, func(old Cell) bool { return old.Seat == c.Seat }); i < 0 {
			next.Cells = append(next.Cells, c)
		} else if c.Resolved || !next.Cells[i].Resolved {
			next.Cells[i] = c
		}
	}
	for _, c := range next.Cells {
		switch {
		case c.Role != teams.Executor || !c.Resolved:
		case c.Results == 0: // one that was kept: the file has only the MDE that went with it
			next.MDE = max(next.MDE, m.MDE)
		default:
			next.MDE = max(next.MDE, 1/math.Sqrt(float64(c.Results)))
		}
	}
	next.MDE = cmp.Or(next.MDE, 1)
	return next
}
