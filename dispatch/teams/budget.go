package teams

// Budget is what a goal's team may use.
type Budget struct {
	// Spawns bounds its members over all rounds, and TurnsPerRole its team rounds.
	Spawns       int `json:"spawns"`
	TurnsPerRole int `json:"turns_per_role"`
	// Degrade is what a round gives up, in order, until it fits.
	Degrade []Saving `json:"degrade"`
}

// Saving is something that a round can do without.
type Saving string

// The savings.
const (
	NoUtility   Saving = "utility"
	NoRepair    Saving = "verifier_second_pass"
	OneExecutor Saving = "executor_replica"
)

// Lineup is who works in a round, after the planner. It always has a verifier.
type Lineup struct {
	Executors int  `json:"executors"`
	Utility   bool `json:"utility,omitempty"`
	Repair    bool `json:"repair,omitempty"`
	// Savings are those that it took.
	Savings []Saving `json:"savings,omitempty"`
}

func (l Lineup) cost() int {
	count := map[bool]int{true: 1}
	return l.Executors + 1 + count[l.Utility] + count[l.Repair]
}

// Afford returns the fullest lineup for so many subtasks, once so many spawns are spent.
func (b Budget) Afford(subtasks, spent int) (_ Lineup, affordable bool) {
	l := Lineup{Executors: subtasks, Utility: subtasks > 1, Repair: true}
	for _, saving := range b.Degrade {
		before := l.cost()
		if spent+before <= b.Spawns {
			break
		}
		switch saving {
		case NoUtility:
			l.Utility = false
		case NoRepair:
			l.Repair = false
		case OneExecutor:
			l.Executors, l.Utility = 1, false
		}
		if l.cost() < before {
			l.Savings = append(l.Savings, saving)
		}
	}
	return l, spent+l.cost() <= b.Spawns
}
