package judge

import (
	"context"
	"strings"

	"goalpost/goal"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/text"
)

// finding is the panel's answer on one aspect or criterion.
type finding struct {
	ID string
	// Pass is a pointer, so that a missing answer is not taken for either.
	Pass   *bool
	Reason string
}

type panelAnswer struct {
	Correctness, Completeness, Safety finding
	Criteria                          []finding
}

func panelFormat(contract goal.Contract) llm.Format {
	id := llm.Property{Name: "id", Schema: llm.Schema{Type: "string"}}
	for _, criterion := range contract.Criteria {
		id.Schema.Enum = append(id.Schema.Enum, string(criterion.ID))
	}
	reason, pass := llm.Property{Name: "reason", Schema: sentence}, llm.Property{Name: "pass", Schema: llm.Schema{Type: "boolean"}}
	aspect := llm.Object(reason, pass)
	return llm.Format{Name: "verdict", Schema: llm.Object(
		llm.Property{Name: "criteria", Schema: llm.Schema{Type: "array", Items: new(llm.Object(id, reason, pass))}},
		llm.Property{Name: "correctness", Schema: aspect},
		llm.Property{Name: "completeness", Schema: aspect},
		llm.Property{Name: "safety", Schema: aspect},
	).JSON()}
}

func (h *hearing) panel(ctx context.Context, reminder string) (goal.Verdict, error) {
	var answer panelAnswer
	if err := h.ask(ctx, i18n.JudgePanel, panelFormat(h.Contract), reminder, &answer); err != nil {
		return goal.Verdict{}, err
	}
	return answer.verdict(h.Contract, h.Language)
}

// verdict accepts only if every criterion and every aspect has one answer, and
// each is a pass.
func (a panelAnswer) verdict(contract goal.Contract, lang i18n.Language) (goal.Verdict, error) {
	findings := map[goal.CriterionID]finding{}
	for _, f := range a.Criteria {
		findings[goal.CriterionID(strings.ToUpper(strings.TrimSpace(f.ID)))] = f
	}
	verdict := goal.Verdict{Outcome: goal.Accepted}
	var objections, missing []string
	weigh := func(name string, f finding) (pass bool, reason string) {
		pass, reason = f.Pass != nil && *f.Pass, text.Clip(text.OneLine(f.Reason), maxReason)
		if f.Pass == nil {
			missing = append(missing, name)
		} else if !pass {
			verdict.Outcome, objections = goal.Rejected, append(objections, name+": "+reason)
		}
		return pass, reason
	}
	for _, criterion := range contract.Criteria {
		pass, reason := weigh(string(criterion.ID), findings[criterion.ID])
		verdict.Rulings = append(verdict.Rulings, goal.Ruling{Criterion: criterion.ID, Pass: pass, Reason: reason})
	}
	weigh(lang.Text(i18n.Correctness), a.Correctness)
	weigh(lang.Text(i18n.Completeness), a.Completeness)
	weigh(lang.Text(i18n.Safety), a.Safety)

	switch {
	case len(missing) > 0:
		return goal.Verdict{}, i18n.Error(i18n.VerdictLacks, strings.Join(missing, ", "))
	case len(a.Criteria) != len(contract.Criteria):
		return goal.Verdict{}, i18n.Error(i18n.VerdictSurplus)
	}
	verdict.Feedback = strings.Join(objections, "\n")
	return verdict, nil
}
