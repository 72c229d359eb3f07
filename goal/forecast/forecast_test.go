package forecast

import (
	"reflect"
	"slices"
	"testing"
)

func after(observations ...Observation) (h History) {
	for _, o := range observations {
		h.Learn(o)
	}
	return h
}

func TestAPredictionGoesByTheBestThatThereIs(t *testing.T) {
	passed, failed := Observation{Grade: Full, Tools: []string{"file"}}, Observation{Grade: Full, Failed: true, Tools: []string{"file", "grep"}}
	partial, unseen := Observation{Grade: Partial}, Observation{Grade: None, Failed: true}
	for name, c := range map[string]struct {
		alike, overall History
		want           Prediction
	}{
		"nothing known":       {want: Prediction{Basis: Prior, Failure: priorFailure}},
		"nothing seen":        {alike: after(unseen, unseen, unseen), want: Prediction{Basis: Prior, Failure: priorFailure}},
		"only other goals":    {after(failed), after(failed, passed, passed, passed), Prediction{Basis: Overall, Rounds: 4, Failure: 0.25, Tools: []string{"file"}}},
		"goals like it":       {after(failed, failed, failed), History{}, Prediction{Basis: Alike, Rounds: 3, Failure: 1, Tools: []string{"file", "grep"}}},
		"unseen is not never": {after(passed, partial, partial), History{}, Prediction{Basis: Alike, Rounds: 3, Tools: []string{"file"}}},
	} {
		got := Predict(c.alike, c.overall)
		if got.Rules = append([]Fault(nil), got.Rules...); !reflect.DeepEqual(got, c.want) || got.Warns() != (c.want.Failure == 1) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestAtMostTwoRulesAreGivenAndOneThatDoesNotHelpRetires(t *testing.T) {
	all := Observation{Grade: Full, Failed: true, Faults: []Fault{MissingFiles, ToolErrors, EarlyStop}}
	h := after(all, all)
	if rules := Predict(h, h).Rules; len(rules) > 0 {
		t.Errorf("two rounds gave %v", rules)
	}
	h = after(all, all, all, Observation{Grade: Full, Failed: true, Faults: []Fault{MissingFiles, ToolErrors}})
	var retired []Fault
	for range minTrials {
		rules := Predict(h, h).Rules
		if !slices.Equal(rules, []Fault{MissingFiles, ToolErrors}) {
			t.Fatalf("got %v", rules)
		}
		retired = h.Learn(Observation{Grade: Full, Failed: true, Faults: []Fault{MissingFiles}, Given: rules})
	}
	if rules := Predict(h, h).Rules; !slices.Equal(retired, []Fault{MissingFiles}) || !slices.Equal(rules, []Fault{ToolErrors, EarlyStop}) {
		t.Errorf("retired %v, and left %v", retired, rules)
	}
}
