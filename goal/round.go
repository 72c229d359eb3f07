package goal

// Work is what the worker made of a round. All of it is the worker's own word or
// deed, and none of it a verdict.
type Work struct {
	Submission string `json:"submission,omitempty"`
	// Obstacle, if set, is why the worker cannot go on. No judge is asked then.
	Obstacle string `json:"obstacle,omitempty"`
	// Claims are its report on each criterion, if it gave one.
	Claims []Claim `json:"claims,omitempty"`
	// Memo is what it wants to know in the next round.
	Memo string `json:"memo,omitempty"`
	// Changed is set if a tool changed something.
	Changed bool `json:"changed,omitempty"`
	// Action is the same for two rounds with the same tool calls, and empty for one with none.
	Action string `json:"action,omitempty"`
	// Streak is its longest run of one call with the same arguments, and StreakTool that call's.
	Streak     int    `json:"streak,omitempty"`
	StreakTool string `json:"streak_tool,omitempty"`
}

// ClaimStatus is what the worker says of a criterion.
type ClaimStatus string

// The statuses.
const (
	Covered   ClaimStatus = "covered"
	Candidate ClaimStatus = "candidate"
	Stuck     ClaimStatus = "blocked"
)

// Claim is the worker's report on one criterion.
type Claim struct {
	Criterion  CriterionID `json:"id"`
	Status     ClaimStatus `json:"status"`
	Evidence   []string    `json:"evidence,omitempty"`
	Unresolved []string    `json:"unresolved,omitempty"`
}

// Outcome is the judge's answer in one word.
type Outcome string

// The outcomes of judging.
const (
	Accepted Outcome = "accepted"
	Rejected Outcome = "rejected"
	// Obstructed means that no further round can help without a person.
	Obstructed Outcome = "obstructed"
)

// Source is who gave a verdict.
type Source string

// The sources, in the order in which work meets them. Only the last two can accept.
const (
	ByFiles     Source = "outcome:files"
	ByJSON      Source = "outcome:json"
	ByGrounding Source = "grounding"
	ByCheck     Source = "outcome:check"
	ByEvaluator Source = "evaluator"
	ByExternal  Source = "external"
	ByPanel     Source = "panel"
)

// Verdict is the judge's answer.
type Verdict struct {
	Outcome  Outcome
	Source   Source
	Feedback string
	// Rulings is empty unless the panel ruled on each criterion.
	Rulings []Ruling
	// Files is the same for two rounds that left the same deliverables, and empty for none.
	Files string
}

// Ruling is the judge's answer on one criterion.
type Ruling struct {
	Criterion CriterionID `json:"criterion"`
	Pass      bool        `json:"pass"`
	Reason    string      `json:"reason"`
}

// Rejection is a round that was turned down.
type Rejection struct {
	// Rulings have no reasons, which the feedback has.
	Rulings  []Ruling `json:"rulings,omitempty"`
	Round    int      `json:"round"`
	Feedback string   `json:"feedback"`
	// Gap is the feedback's fingerprint, and State that of the work it is about.
	Gap    string `json:"gap"`
	State  string `json:"state"`
	Action string `json:"action,omitempty"`
}

// Best is the round that came nearest to being accepted.
type Best struct {
	Round      int    `json:"round"`
	Score      int    `json:"score"`
	Submission string `json:"submission"`
	Feedback   string `json:"feedback"`
}

// score ranks a verdict by the criteria that passed, and then by how far the work got.
func (v Verdict) score() int {
	score := map[Source]int{ByCheck: 1, ByEvaluator: 2, ByExternal: 3, ByPanel: 3}[v.Source]
	for _, r := range v.Rulings {
		if r.Pass {
			score += 4
		}
	}
	return score
}
