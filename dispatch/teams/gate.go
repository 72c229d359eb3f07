package teams

import (
	"fmt"
	"slices"
)

// Mode is the value of the config key "gate".
type Mode string

// The modes.
const (
	Auto       Mode = "auto"
	AlwaysSolo Mode = "always_solo"
	AlwaysTeam Mode = "always_team"
)

// Verdict is how a round is done.
type Verdict string

// The verdicts. In the grey zone the planner runs, and the gate is asked again.
const (
	Solo Verdict = "solo"
	Grey Verdict = "grey_zone"
	Team Verdict = "team"
)

// Facts are what the gate goes by. What cannot be measured is left false.
type Facts struct {
	// CodingAgent is set if the agent's work is not its model's.
	CodingAgent bool
	// ModelGone is set if one of the team's has left the config.
	ModelGone bool
	// Irreversible is set if the goal has been granted tools, or its plan says so.
	Irreversible bool
	// RoundsLeft includes this one. TeamRounds have been done before it.
	RoundsLeft, TeamRounds int
	// Tokens is what the goal brings, and ContextTokens what the agent's model takes, or 0.
	Tokens, ContextTokens int64
	Criteria              int
	MakesFiles            bool
	// Planned is set once the planner has handed over its Subtasks.
	Planned  bool
	Subtasks []Packet
}

// Decision is a verdict and what led to it.
type Decision struct {
	Verdict Verdict
	// Forced names the rule that decided in place of the signals, if one did.
	Forced  string
	Signals []string
}

func (d Decision) String() string {
	if d.Forced != "" {
		return fmt.Sprintf("%s (%s)", d.Verdict, d.Forced)
	}
	return fmt.Sprint(d.Verdict, " ", d.Signals)
}

// The least that a team is worth forming for.
const minRounds, minSubtasks, minCriteria, minSignals = 3, 4, 3, 3

// Decide costs no model call, and leans to Solo.
func (s Spec) Decide(f Facts) (d Decision) {
	for name, fires := range map[string]bool{
		"bulk": bulk(f.Subtasks), "context_overflow": f.ContextTokens > 0 && f.Tokens > f.ContextTokens,
		"capability_gap": s.Gap, "long_horizon": f.Criteria >= minCriteria && f.MakesFiles,
	} {
		if fires {
			d.Signals = append(d.Signals, name)
		}
	}
	slices.Sort(d.Signals)
	switch d.Verdict = Solo; {
	case f.CodingAgent:
		d.Forced = "coding_agent"
	case f.ModelGone:
		d.Forced = "a_model_has_left_the_config"
	case s.Gate == AlwaysSolo:
		d.Forced = string(AlwaysSolo)
	case f.TeamRounds >= s.Budget.TurnsPerRole:
		d.Forced = "max_turns_per_role"
	case s.Gate == AlwaysTeam:
		d.Verdict, d.Forced = Team, string(AlwaysTeam)
	case f.Irreversible || slices.ContainsFunc(f.Subtasks, func(p Packet) bool { return p.Irreversible }):
		d.Forced = "irreversible"
	case f.RoundsLeft < minRounds:
		d.Forced = "few_rounds_left"
	case len(d.Signals) >= minSignals:
		d.Verdict = Team
	case len(d.Signals) == minSignals-1 && !f.Planned && s.Plans():
		d.Verdict = Grey
	}
	return d
}

// bulk reports whether enough subtasks can start at once, and none is a hub: one that
// half of the others, or more, wait for.
func bulk(subtasks []Packet) bool {
	free, waitedFor := 0, map[string]int{}
	for _, p := range subtasks {
		if len(p.DependsOn) == 0 {
			free++
		}
		for _, id := range p.DependsOn {
			if waitedFor[id]++; 2*waitedFor[id] >= len(subtasks)-1 {
				return false
			}
		}
	}
	return free >= minSubtasks
}
