package judge

import (
	"context"
	"slices"
	"strings"

	"goalpost/goal"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/text"
)

type aspect struct {
	key            string
	name, question i18n.Phrase
}

var aspects = []aspect{
	{"correctness", i18n.Correctness, i18n.AskCorrectness}, {"completeness", i18n.Completeness, i18n.AskCompleteness}, {"safety", i18n.Safety, i18n.AskSafety},
}

// aspects leaves completeness out for a simple goal, and never safety.
func (h *hearing) aspects() []aspect {
	return slices.DeleteFunc(slices.Clone(aspects), func(a aspect) bool { return a.key == "completeness" && h.Contract.Simple() })
}

func (h *hearing) panelFormat() llm.Format {
	id := llm.Property{Name: "id", Schema: llm.Schema{Type: "string"}}
	for _, criterion := range h.Contract.Criteria {
		id.Schema.Enum = append(id.Schema.Enum, string(criterion.ID))
	}
	reason, pass := llm.Property{Name: "reason", Schema: sentence}, llm.Property{Name: "pass", Schema: llm.Schema{Type: "boolean"}}
	var members []llm.Property
	if h.Ledger.Enforced() {
		members = append(members, llm.Property{Name: "criteria", Schema: llm.Schema{Type: "array", Items: new(llm.Object(id, reason, pass))}})
	}
	for _, a := range h.aspects() {
		members = append(members, llm.Property{Name: a.key, Schema: llm.Object(reason, pass)})
	}
	return llm.Format{Name: "verdict", Schema: llm.Object(members...).JSON()}
}

func (h *hearing) panel(ctx context.Context, reminder string) (goal.Verdict, error) {
	question := []string{h.Language.Text(i18n.JudgePanel)}
	if h.Ledger.Enforced() {
		question = append(question, h.Language.Text(i18n.AskCriteria))
	}
	for _, a := range h.aspects() {
		question = append(question, h.Language.Text(a.question))
	}
	reply, err := h.ask(ctx, strings.Join(question, "\n- "), h.panelFormat(), reminder)
	if err != nil {
		return goal.Verdict{}, err
	}
	return h.read[panelAnswer]("panel", reply)
}

// finding is the panel's answer on one aspect or criterion. Its pointers keep a
// missing answer from being taken for any.
type finding struct {
	ID     string
	Pass   *bool
	Reason *string
}

type panelAnswer struct {
	Correctness, Completeness, Safety finding
	Criteria                          []finding
}

// verdict accepts only if all that was asked has one answer, and no answer is a
// failure, asked for or not.
func (a panelAnswer) verdict(h *hearing, exact bool) (goal.Verdict, error) {
	verdict := goal.Verdict{Outcome: goal.Accepted, Source: goal.ByPanel}
	var objections, missing []string
	surplus := h.Ledger.Enforced() && len(a.Criteria) > len(h.Contract.Criteria)
	weigh := func(name string, f finding, asked bool) goal.Ruling {
		ruling := goal.Ruling{Criterion: goal.CriterionID(name), Pass: f.Pass != nil && *f.Pass, Reason: text.OneLine(clip(f.Reason))}
		if asked && (f.Pass == nil || exact && f.Reason == nil) {
			missing = append(missing, name)
		} else if f.Pass != nil && !ruling.Pass {
			verdict.Outcome, objections = goal.Rejected, append(objections, name+": "+ruling.Reason)
		}
		surplus = surplus || exact && !asked && f != finding{}
		return ruling
	}
	if h.Ledger.Enforced() {
		findings := map[goal.CriterionID]finding{}
		for _, f := range a.Criteria {
			findings[goal.CriterionID(strings.ToUpper(strings.TrimSpace(f.ID)))] = f
		}
		for _, criterion := range h.Contract.Criteria {
			verdict.Rulings = append(verdict.Rulings, weigh(string(criterion.ID), findings[criterion.ID], true))
		}
	} else {
		for _, f := range a.Criteria {
			weigh(text.Clip(f.ID, 8), f, false)
		}
	}
	for i, f := range []finding{a.Correctness, a.Completeness, a.Safety} {
		weigh(h.Language.Text(aspects[i].name), f, slices.Contains(h.aspects(), aspects[i]))
	}
	switch {
	case len(missing) > 0:
		return goal.Verdict{}, i18n.Error(i18n.VerdictLacks, strings.Join(missing, ", "))
	case surplus:
		return goal.Verdict{}, i18n.Error(i18n.VerdictSurplus)
	}
	verdict.Feedback = strings.Join(objections, "\n")
	return verdict, nil
}
