package goals

import (
	"context"
	"slices"
	"strings"

	"goalpost/agents"
	"goalpost/dispatch/goals/tasks"
	"goalpost/goal"
	"goalpost/goal/forecast"
	"goalpost/internal/i18n"
	"goalpost/store"
)

// outlook is the prediction for a round.
type outlook struct {
	Round int `json:"round"`
	forecast.Prediction
}

// lesson is a job: a round to learn from. An agent's lessons share a lane, so that
// its goals never contend for the histories.
type lesson struct {
	Goal        goal.ID              `json:"goal"`
	Agent       agents.ID            `json:"agent"`
	Sort        string               `json:"sort"`
	Observation forecast.Observation `json:"observation"`
}

const (
	// histories holds one for each agent, and one for each of its sorts of goal.
	histories store.Table[string, forecast.History] = "goal-history"
	lessons   store.Queue[lesson]                   = "goal-lesson"
)

// sort is the same for an agent's goals of one difficulty, with the same kinds of check.
func (r *record) sort() string {
	traits := []string{map[bool]string{true: "simple", false: "hard"}[r.Contract.Simple()]}
	for _, spec := range r.Contract.Specs {
		traits = append(traits, string(spec.Source())+spec.Check)
	}
	slices.Sort(traits)
	return string(r.Agent) + "/" + strings.Join(slices.Compact(traits), ",")
}

func (d *Driver) predict(tx *store.Tx, r *record) {
	if d.settings().Forecast && r.Outlook.Round != r.Round {
		alike, _ := histories.Peek(tx, r.sort())
		overall, _ := histories.Peek(tx, string(r.Agent))
		r.Outlook = outlook{r.Round, forecast.Predict(alike, overall)}
	}
}

var rules = map[forecast.Fault]i18n.Phrase{
	forecast.MissingFiles: i18n.RuleMissingFiles, forecast.BadJSON: i18n.RuleBadJSON, forecast.FailedCheck: i18n.RuleFailedCheck,
	forecast.Ungrounded: i18n.RuleUngrounded, forecast.ToolErrors: i18n.RuleToolErrors, forecast.EarlyStop: i18n.RuleEarlyStop,
}

func (d *Driver) advice(p forecast.Prediction) (lines []string) {
	if p.Warns() {
		lines = append(lines, d.Language.Text(i18n.StateWarning, percent(p.Failure), p.Rounds))
	}
	for _, fault := range p.Rules {
		lines = append(lines, d.Language.Text(i18n.StateRule, d.Language.Text(rules[fault])))
	}
	return lines
}

func percent(share float64) int { return int(share*100 + 0.5) }

var (
	faults = map[goal.Source]forecast.Fault{
		goal.ByFiles: forecast.MissingFiles, goal.ByJSON: forecast.BadJSON, goal.ByCheck: forecast.FailedCheck, goal.ByGrounding: forecast.Ungrounded,
	}
	unjudged = forecast.Observation{Grade: forecast.None}
)

func observation(work goal.Work, v goal.Verdict, calls []agents.Call) forecast.Observation {
	o := forecast.Observation{Grade: forecast.Full, Failed: v.Outcome != goal.Accepted}
	blame := func(fault forecast.Fault, seen bool) {
		if seen && o.Failed && !slices.Contains(o.Faults, fault) {
			o.Faults = append(o.Faults, fault)
		}
	}
	fault, checked := faults[v.Source]
	blame(fault, checked)
	blame(forecast.EarlyStop, work.EarlyStop() != "")
	for _, call := range calls {
		if call.Status == agents.Unknown {
			o.Grade = forecast.Partial
		}
		// A call that failed may name a tool that does not exist.
		if blame(forecast.ToolErrors, call.Status == agents.Failed); call.Status == agents.OK && !tasks.Owns(call.Name) && !slices.Contains(o.Tools, call.Name) {
			o.Tools = append(o.Tools, call.Name)
		}
	}
	return o
}

// observe sets a round beside its prediction.
func (d *Driver) observe(tx *store.Tx, r *record, o forecast.Observation) {
	if p := r.Outlook; p.Round == r.Round {
		o.Given = p.Rules
		if p.Rounds > 0 {
			d.log(tx, r, "", i18n.LogForecast, r.Round, percent(p.Failure), p.Rounds, d.Language.List(p.Tools), d.Language.List(o.Tools), o.Grade)
		}
		lessons.Add(tx, store.Lane(r.Agent), lesson{Goal: r.ID, Agent: r.Agent, Sort: r.sort(), Observation: o})
	}
}

func (d *Driver) serveLessons(ctx context.Context) {
	store.Worker[lesson]{Queue: lessons, Limit: 16, Run: store.Step(func(tx *store.Tx, l lesson) {
		alike, _ := histories.Get(tx, l.Sort)
		overall, _ := histories.Get(tx, string(l.Agent))
		for _, fault := range alike.Learn(l.Observation) {
			change(tx, l.Goal, func(r *record) { d.log(tx, r, "", i18n.LogRuleRetired, d.Language.Text(rules[fault])) })
		}
		overall.Learn(l.Observation)
		histories.Put(tx, l.Sort, alike)
		histories.Put(tx, string(l.Agent), overall)
	})}.Serve(ctx, d.Store)
}
