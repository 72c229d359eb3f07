package teams

import (
	"fmt"
	"strings"
	"testing"
)

func plan(dependencies ...string) (subtasks []Packet) {
	for i, on := range dependencies {
		subtasks = append(subtasks, Packet{ID: fmt.Sprint(i), DependsOn: strings.Fields(on)})
	}
	return subtasks
}

func TestTheGateLeansToSolo(t *testing.T) {
	for want, change := range map[string]func(*Spec, *Facts){
		"grey_zone [capability_gap long_horizon]":             func(*Spec, *Facts) {},
		"solo [long_horizon]":                                 func(s *Spec, f *Facts) { s.Gap, f.Tokens = false, 1e9 },
		"solo [capability_gap]":                               func(_ *Spec, f *Facts) { f.MakesFiles = false },
		"solo [capability_gap long_horizon]":                  func(_ *Spec, f *Facts) { f.Planned, f.Subtasks = true, plan("", "", "", "", "0", "0", "0") },
		"solo [context_overflow long_horizon]":                func(s *Spec, f *Facts) { s.Gap, s.Members, f.Tokens, f.ContextTokens = false, nil, 2, 1 },
		"team [bulk capability_gap long_horizon]":             func(_ *Spec, f *Facts) { f.Planned, f.Subtasks = true, plan("", "", "", "", "0 1") },
		"team [capability_gap context_overflow long_horizon]": func(_ *Spec, f *Facts) { f.Tokens, f.ContextTokens = 2, 1 },
		"solo (few_rounds_left)":                              func(_ *Spec, f *Facts) { f.RoundsLeft = 2 },
		"solo (irreversible)":                                 func(_ *Spec, f *Facts) { f.Subtasks = []Packet{{Irreversible: true}} },
		"solo (always_solo)":                                  func(s *Spec, _ *Facts) { s.Gate = AlwaysSolo },
		"team (always_team)":                                  func(s *Spec, f *Facts) { s.Gate, f.RoundsLeft = AlwaysTeam, 1 },
		"solo (coding_agent)":                                 func(s *Spec, f *Facts) { s.Gate, f.CodingAgent = AlwaysTeam, true },
		"solo (max_turns_per_role)":                           func(s *Spec, f *Facts) { s.Gate, f.TeamRounds = AlwaysTeam, 3 },
	} {
		s := Spec{Gate: Auto, Gap: true, Members: map[Role]Member{Planner: {Model: "p"}}, Budget: Budget{TurnsPerRole: 3}}
		f := Facts{RoundsLeft: 3, Criteria: 3, MakesFiles: true}
		if change(&s, &f); s.Decide(f).String() != want {
			t.Errorf("got %s, want %s", s.Decide(f), want)
		}
	}
}

func TestARoundGivesUpWhatItMustInOrder(t *testing.T) {
	b := Budget{Spawns: 12, Degrade: []Saving{NoUtility, NoRepair, OneExecutor}}
	for spent, want := range map[int]string{
		5: "{4 true true []} true", 6: "{4 false true [utility]} true", 7: "{4 false false [utility verifier_second_pass]} true",
		10: "{1 false false [utility verifier_second_pass executor_replica]} true", 11: "{1 false false [utility verifier_second_pass executor_replica]} false",
	} {
		if got := fmt.Sprint(b.Afford(4, spent)); got != want {
			t.Errorf("after %d: got %s, want %s", spent, got, want)
		}
	}
	b.Degrade = []Saving{OneExecutor, NoRepair}
	if got := fmt.Sprint(b.Afford(4, 7)); got != "{1 false true [executor_replica]} true" {
		t.Error(got)
	}
}

func TestARoleWithNoModelGetsTheMatrixsBest(t *testing.T) {
	matrix := Matrix{MDE: 0.3, Cells: []Cell{
		{Executor, "a1", 0.9}, {Executor, "own", 0.6}, {Verifier, "a2", 1}, {Verifier, "b1", 0.8}, {Verifier, "c1", 0.7}, {Planner, "a1", 0.5}, {Planner, "b1", 0.5},
	}}
	family := func(model string) string { return model[:1] }
	wish := Wish{Own: "own", Roles: map[Role]Member{Planner: {}, Utility: {Model: "c1"}}}
	s, err := wish.Resolve(matrix, Budget{}, family)
	if got := fmt.Sprint(s.Members, s.Gap, err); got != "map[executor:{a1 } planner:{own } utility:{c1 } verifier:{b1 }] true <nil>" {
		t.Error(got)
	}
	if s, err = wish.Resolve(Matrix{}, Budget{}, family); s != nil || err == nil {
		t.Errorf("one model checks its own work: %+v", s)
	}
}
