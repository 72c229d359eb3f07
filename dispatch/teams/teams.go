// Package teams holds the rules of a team round, in which a planner, executors and a
// verifier do an agent's round on models of their own: who is in the team, when it forms,
// what it can afford, and what its members hand to each other. It runs nothing.
package teams

import (
	"cmp"
	"slices"

	"goalpost/internal/i18n"
	"goalpost/internal/llm"
)

// Role is a part in a team.
type Role string

// The roles. A team may have no planner. The utility joins the executors' results.
const (
	Planner  Role = "planner"
	Executor Role = "executor"
	Verifier Role = "verifier"
	Utility  Role = "utility"
)

// Member is who plays a role.
type Member struct {
	// Model is a name under [models].
	Model  string     `json:"model"`
	Effort llm.Effort `json:"effort,omitempty"`
}

// Wish is the team that the operator has asked for, for one agent. A member may have no model.
type Wish struct {
	Gate  Mode
	Roles map[Role]Member
	// Own is the agent's own model.
	Own string
}

// Spec is a goal's team. It is frozen as the goal is created.
type Spec struct {
	Gate    Mode            `json:"gate"`
	Members map[Role]Member `json:"members"`
	Budget  Budget          `json:"budget"`
	// Gap is set if the matrix shows the executor to be better than the agent's own model.
	Gap bool `json:"gap,omitempty"`
}

// Plans reports whether it has a planner.
func (s Spec) Plans() bool { return s.Members[Planner].Model != "" }

// Resolve gives each role a model: the one that it names, or else the matrix's best, or else
// the agent's own. family returns a model's. There is a whole team or none.
func (w Wish) Resolve(matrix Matrix, budget Budget, family func(model string) string) (*Spec, error) {
	s := &Spec{Gate: w.Gate, Members: map[Role]Member{}, Budget: budget}
	for _, role := range []Role{Planner, Executor, Verifier, Utility} {
		m, named := w.Roles[role]
		if role == Planner && !named {
			continue
		}
		fits := func(model string) bool { return role != Verifier || family(model) != family(s.Members[Executor].Model) }
		m.Model = cmp.Or(m.Model, matrix.best(role, fits, fits(w.Own)), w.Own)
		if s.Members[role] = m; !fits(m.Model) { // it would share the executor's blind spots
			return nil, i18n.Error(i18n.TeamSameFamily, s.Members[Executor].Model, m.Model, family(m.Model))
		}
	}
	better, measured := matrix.score(Executor, s.Members[Executor].Model)
	own, known := matrix.score(Executor, w.Own)
	s.Gap = measured && known && better > own && better-own >= matrix.MDE-1e-9
	return s, nil
}

// Matrix is how well each model has done in each role. It has only the cells that count.
type Matrix struct {
	// MDE is the least difference between two scores that is more than noise.
	MDE   float64
	Cells []Cell
}

// Cell is one score, from 0 to 1.
type Cell struct {
	Role  Role
	Model string
	Score float64
}

func (m Matrix) score(role Role, model string) (_ float64, found bool) {
	i := slices.IndexFunc(m.Cells, func(c Cell) bool { return c.Role == role && c.Model == model })
	if i < 0 {
		return 0, false
	}
	return m.Cells[i].Score, true
}

// best returns "" for a tie, if there is another model to fall back on.
func (m Matrix) best(role Role, fits func(model string) bool, another bool) string {
	cells := slices.DeleteFunc(slices.Clone(m.Cells), func(c Cell) bool { return c.Role != role || !fits(c.Model) })
	slices.SortFunc(cells, func(a, b Cell) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Model, b.Model)) })
	if len(cells) == 0 || another && len(cells) > 1 && cells[0].Score == cells[1].Score {
		return ""
	}
	return cells[0].Model
}
