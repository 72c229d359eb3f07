package judge

import (
	"context"
	"errors"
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

// askEvaluator decides a round if the work plainly is not ready for the panel. It
// only saves money, so its failure decides nothing.
func (h *hearing) askEvaluator(ctx context.Context) (verdict goal.Verdict, _ error) {
	if h.SkipEvaluator {
		return verdict, nil
	}
	reply, err := h.ask(ctx, h.Language.Text(i18n.JudgeEvaluator), evaluatorFormat, "")
	if err == nil {
		verdict, err = h.read[evaluation]("pre_evaluator", reply)
	}
	if h.halted != nil {
		return verdict, h.halted
	}
	if errors.As(err, new(*llm.Failure)) && !llm.IsRefusal(err) && h.Fallback != nil && ctx.Err() == nil {
		h.degrade(ctx, "judge_model", err)
		h.Model, h.Fallback = h.Fallback, nil
		return h.askEvaluator(ctx)
	} else if err != nil {
		h.degrade(ctx, "pre_evaluator", err)
	}
	return verdict, ctx.Err()
}

type evaluation struct {
	Decision   string
	Evidence   *string
	NextStep   *string `json:"next_step"`
	BlockerKey string  `json:"blocker_key"`
}

func (e evaluation) verdict(_ *hearing, exact bool) (goal.Verdict, error) {
	verdict := goal.Verdict{Source: goal.ByEvaluator, Feedback: strings.TrimSpace(clip(e.Evidence) + "\n" + clip(e.NextStep))}
	decision := strings.ToLower(strings.TrimSpace(e.Decision))
	switch {
	case exact && (e.Evidence == nil || e.NextStep == nil):
		return goal.Verdict{}, i18n.Error(i18n.VerdictLacks, "evidence, next_step")
	case decision == decisionBlocked:
		verdict.Outcome = goal.Obstructed
	case exact && e.BlockerKey != "":
		return goal.Verdict{}, i18n.Error(i18n.VerdictSurplus)
	case decision == decisionCandidate:
		verdict = goal.Verdict{}
	case decision == decisionContinue && verdict.Feedback != "":
		verdict.Outcome = goal.Rejected
	default:
		return goal.Verdict{}, i18n.Error(i18n.VerdictLacks, "decision")
	}
	return verdict, nil
}

func clip(s *string) string {
	if s == nil {
		return ""
	}
	return text.Clip(*s, maxReason)
}
