// Package forecast predicts how a round will go from how earlier ones went, and
// turns failures that recur into advice. It calls no model, and decides nothing.
package forecast

import (
	"cmp"
	"maps"
	"slices"
)

const (
	// minRounds is how many rounds it takes to predict from, and to induce a rule.
	minRounds = 3
	// window is when old rounds begin to count for less.
	window = 100
	// minTrials is how often a rule is given before it is judged.
	minTrials = 4
	maxRules  = 2

	priorFailure, warnAbove = 0.4, 0.6
)

// Grade is how much of a round was seen, so that "not seen" is never taken for "did not happen".
type Grade string

// The grades.
const (
	Full    Grade = "full"    // every tool call, with its result
	Partial Grade = "partial" // some call's outcome is unknown
	None    Grade = "none"    // the round was cut off before any verdict
)

// Fault is a way in which rounds fail, for which there is a rule.
type Fault string

// The faults.
const (
	MissingFiles Fault = "missing_files"
	BadJSON      Fault = "bad_json"
	FailedCheck  Fault = "failed_check"
	Ungrounded   Fault = "ungrounded"
	ToolErrors   Fault = "tool_errors"
	EarlyStop    Fault = "early_stop"
)

// Observation is one round.
type Observation struct {
	Grade  Grade `json:"grade"`
	Failed bool  `json:"failed,omitempty"`
	// Tools names each kind of call once.
	Tools  []string `json:"tools,omitempty"`
	Faults []Fault  `json:"faults,omitempty"`
	// Given holds the rules that the round was given.
	Given []Fault `json:"given,omitempty"`
}

// History sums up the rounds of one kind of goal.
type History struct {
	Rounds   int `json:"rounds"`
	Failures int `json:"failures"`
	// Seen counts the rounds of the Full grade, and Tools those among them with each tool.
	Seen  int            `json:"seen"`
	Tools map[string]int `json:"tools,omitempty"`
	Rules map[Fault]Rule `json:"rules,omitempty"`
}

// Rule is the record of one piece of advice.
type Rule struct {
	Faults int `json:"faults"`
	// Helpful and Harmful count the rounds that were given it, without and with the fault.
	Helpful int  `json:"helpful,omitempty"`
	Harmful int  `json:"harmful,omitempty"`
	Retired bool `json:"retired,omitempty"`
}

// Learn adds a round to the history. It returns the rules that this retires.
func (h *History) Learn(o Observation) (retired []Fault) {
	if o.Grade == None {
		return nil
	}
	if h.Tools == nil {
		h.Tools = map[string]int{}
	}
	if h.Rules == nil {
		h.Rules = map[Fault]Rule{}
	}
	if h.Rounds >= window {
		h.Rounds, h.Failures, h.Seen = h.Rounds/2, h.Failures/2, h.Seen/2
		for tool := range h.Tools {
			h.Tools[tool] /= 2
		}
	}
	if h.Rounds++; o.Failed {
		h.Failures++
	}
	if o.Grade == Full {
		h.Seen++
		for _, tool := range o.Tools {
			h.Tools[tool]++
		}
	}
	for _, fault := range o.Faults {
		rule := h.Rules[fault]
		rule.Faults++
		h.Rules[fault] = rule
	}
	for _, fault := range o.Given {
		rule := h.Rules[fault]
		if slices.Contains(o.Faults, fault) {
			rule.Harmful++
		} else {
			rule.Helpful++
		}
		if !rule.Retired && rule.Helpful+rule.Harmful >= minTrials && rule.Harmful > rule.Helpful {
			rule.Retired, retired = true, append(retired, fault)
		}
		h.Rules[fault] = rule
	}
	return retired
}

// Basis is what a prediction rests on.
type Basis string

// The bases, from the best.
const (
	Alike   Basis = "alike"
	Overall Basis = "overall"
	Prior   Basis = "prior"
)

// Prediction is what is expected of a round.
type Prediction struct {
	Basis Basis `json:"basis"`
	// Rounds is how many it rests on, and Failure their share that was turned down.
	Rounds  int     `json:"rounds,omitempty"`
	Failure float64 `json:"failure"`
	// Tools are those that most rounds used.
	Tools []string `json:"tools,omitempty"`
	Rules []Fault  `json:"rules,omitempty"`
}

// Warns reports whether the round will probably fail.
func (p Prediction) Warns() bool { return p.Failure >= warnAbove }

// Predict goes by goals of the same kind, or else by all of the agent's.
func Predict(alike, overall History) Prediction {
	p, h := Prediction{Basis: Alike}, alike
	if alike.Rounds < minRounds {
		p.Basis, h = Overall, overall
	}
	if h.Rounds < minRounds {
		return Prediction{Basis: Prior, Failure: priorFailure}
	}
	p.Rounds, p.Failure = h.Rounds, float64(h.Failures)/float64(h.Rounds)
	p.Tools = slices.DeleteFunc(slices.Sorted(maps.Keys(h.Tools)), func(tool string) bool { return 2*h.Tools[tool] <= h.Seen })
	p.Rules = slices.DeleteFunc(slices.Sorted(maps.Keys(alike.Rules)), func(f Fault) bool { return alike.Rules[f].Retired || alike.Rules[f].Faults < minRounds })
	slices.SortStableFunc(p.Rules, func(a, b Fault) int { return cmp.Compare(alike.Rules[b].Faults, alike.Rules[a].Faults) })
	p.Rules = p.Rules[:min(len(p.Rules), maxRules)]
	return p
}
