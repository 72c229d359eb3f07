// Package judge decides whether a round's work meets its goal.
//
// A cheap evaluator looks first, and may send the work back or call it blocked.
// Only the panel can accept: on three aspects and on every criterion. Whatever
// else happens, whether an error, a timeout or a reply that cannot be read,
// yields no verdict at all.
package judge

import (
	"context"
	"errors"
	"time"

	"github.com/rs/zerolog"

	"goalpost/goal"
	"goalpost/internal/backoff"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
)

// panelTries is how often the panel is asked before a person is.
const panelTries = 3

var retryPolicy = backoff.Policy{First: 200 * time.Millisecond, Max: time.Second}

// Judge rules on rounds.
type Judge struct {
	Model    llm.Model
	Language i18n.Language
}

// Rule returns the verdict on a case. It also returns the tokens it spent,
// whether or not it reached one.
func (j Judge) Rule(ctx context.Context, c Case) (verdict goal.Verdict, tokens int64, err error) {
	h := hearing{Judge: j, Case: c, divisor: 1}
	verdict, decided, err := h.evaluate(ctx)
	if err != nil && ctx.Err() == nil {
		// The evaluator only saves money, so its failure decides nothing.
		zerolog.Ctx(ctx).Warn().Msg("the evaluator gave no usable answer; asking the panel")
	}
	if !decided {
		verdict, err = h.askPanel(ctx)
	}
	return verdict, h.tokens, err
}

type hearing struct {
	Judge
	Case
	// divisor shrinks the bounds of the evidence.
	divisor int
	tokens  int64
}

func (h *hearing) askPanel(ctx context.Context) (goal.Verdict, error) {
	var reminder string
	for try := 1; ; try++ {
		verdict, err := h.panel(ctx, reminder)
		failure, failed := errors.AsType[*llm.Failure](err)
		switch {
		case err == nil:
			return verdict, nil
		case ctx.Err() != nil:
			return goal.Verdict{}, ctx.Err()
		case failed && (failure.Temporary() || failure.Kind == llm.NotConfigured || try == panelTries):
			return goal.Verdict{}, err // a temporary failure has had its retries
		case try == panelTries:
			return goal.Verdict{}, i18n.Error(i18n.JudgeUnreadable, panelTries, h.Language.Explain(err))
		case llm.IsRefusal(err):
			h.divisor *= 4 // it may not have fitted the model's context
		case !failed:
			reminder = "\n\n" + h.Language.Text(i18n.JudgeAgain, h.Language.Explain(err))
		}
		if err := backoff.Sleep(ctx, retryPolicy.After(try, 0)); err != nil {
			return goal.Verdict{}, err
		}
	}
}

// ask puts one question and decodes the answer into a pointer. The schema goes
// in the prompt too, for servers that ignore structured output.
func (h *hearing) ask(ctx context.Context, question i18n.Phrase, format llm.Format, reminder string, into any) error {
	reply, err := h.Model.Complete(ctx, llm.Request{
		System:   h.Language.Text(i18n.JudgeRules) + "\n\n" + h.Language.Text(question, format.Schema),
		Messages: []llm.Message{{Role: llm.User, Text: h.prompt(h.Language, h.divisor) + reminder}},
		Format:   &format,
	})
	h.tokens += reply.Usage.Total()
	if err != nil {
		return err
	}
	return decode(reply, into)
}
