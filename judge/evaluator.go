package judge

import (
	"context"
	"strings"

	"goalpost/goal"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/text"
)

// maxReason bounds each sentence of a verdict, which is stored and goes into
// every later prompt.
const maxReason = 1000

const (
	decisionContinue  = "continue"
	decisionCandidate = "candidate_complete"
	decisionBlocked   = "blocked"
)

var sentence = llm.Schema{Type: "string"}

var evaluatorFormat = llm.Format{Name: "evaluation", Schema: llm.Object(
	llm.Property{Name: "evidence", Schema: sentence},
	llm.Property{Name: "decision", Schema: llm.Schema{Type: "string", Enum: []string{decisionContinue, decisionCandidate, decisionBlocked}}},
	llm.Property{Name: "next_step", Schema: sentence},
).JSON()}

// evaluate decides a round if the work plainly is not ready for the panel.
func (h *hearing) evaluate(ctx context.Context) (verdict goal.Verdict, decided bool, err error) {
	var answer struct {
		Decision, Evidence string
		NextStep           string `json:"next_step"`
	}
	if err := h.ask(ctx, i18n.JudgeEvaluator, evaluatorFormat, "", &answer); err != nil {
		return goal.Verdict{}, false, err
	}
	feedback := strings.TrimSpace(text.Clip(answer.Evidence, maxReason) + "\n" + text.Clip(answer.NextStep, maxReason))
	switch decision := strings.ToLower(strings.TrimSpace(answer.Decision)); {
	case decision == decisionCandidate:
		return goal.Verdict{}, false, nil
	case decision == decisionBlocked:
		return goal.Verdict{Outcome: goal.Obstructed, Feedback: feedback}, true, nil
	case decision == decisionContinue && feedback != "":
		return goal.Verdict{Outcome: goal.Rejected, Feedback: feedback}, true, nil
	}
	return goal.Verdict{}, false, i18n.Error(i18n.VerdictLacks, "decision")
}
