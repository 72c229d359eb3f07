// Package judge decides whether a round's work meets its goal.
//
// Checks that cost nothing come first, and can only send the work back. Then a
// cheap evaluator may send it back or call it blocked. Only the panel, or the
// operator's own program in its place, can accept. Whatever else happens, whether
// an error, a timeout or a reply that cannot be read, yields no verdict at all.
package judge

import (
	"context"
	"errors"
	"time"

	"goalpost/goal"
	"goalpost/internal/backoff"
	"goalpost/internal/child"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
)

// panelTries is how often the panel is asked before a person is.
const panelTries = 3

var retryPolicy = backoff.Policy{First: 200 * time.Millisecond, Max: time.Second}

// Ledger is how far criteria are kept track of one by one.
type Ledger string

// The modes. The zero Ledger acts as Enforce.
const (
	LedgerOff     Ledger = "off"     // not at all
	LedgerReport  Ledger = "report"  // the worker reports on each
	LedgerEnforce Ledger = "enforce" // and the panel rules on each
)

// Enforced reports whether the panel rules on each criterion.
func (l Ledger) Enforced() bool { return l != LedgerOff && l != LedgerReport }

// Judge rules on rounds. Its zero options are the defaults.
type Judge struct {
	Model llm.Model
	// Fallback, if set, is asked when Model cannot be.
	Fallback llm.Model
	Effort   llm.Effort
	// External, if it has Args, is asked in place of the models.
	External child.Command
	// Checks are the commands that "outcome:check" may name.
	Checks   map[string]child.Command
	Ledger   Ledger
	Parsing  Parsing
	Language i18n.Language

	SkipEvaluator, SkipGrounding bool
}

// Hearing is what came of a case, with or without a verdict.
type Hearing struct {
	Verdict   goal.Verdict
	Incidents []Incident
	// AskedModel is set unless checks or the operator's program settled it.
	AskedModel bool
}

// IncidentKind names something about a hearing that an operator may want to know.
type IncidentKind string

// The kinds.
const (
	// Degraded means that one judge failed, and the next was asked.
	Degraded IncidentKind = "judge_seam_degraded"
	// Compared means that a reply was read both ways. Its Subject is the parser, and
	// its Result a [Comparison].
	Compared IncidentKind = "judge_parse_shadow"
)

// Incident is one such thing.
type Incident struct {
	Kind                    IncidentKind
	Subject, Result, Detail string
}

// Rule hears a case. After an error there is no verdict.
func (j Judge) Rule(ctx context.Context, c Case) (Hearing, error) {
	h := hearing{Judge: j, Case: c, divisor: 1}
	var err error
	for _, stage := range []func(context.Context) (goal.Verdict, error){h.precheck, h.runChecks, h.askExternal, h.askEvaluator, h.askPanel} {
		if h.Verdict, err = stage(ctx); err != nil || h.Verdict.Outcome != "" {
			break
		}
	}
	if ctx.Err() != nil && h.Verdict.Outcome == "" {
		err = ctx.Err()
	}
	h.Verdict.Files = c.filesDigest()
	return h.Hearing, err
}

// hearing is one Rule. Each of its stages decides, fails, or returns no outcome.
type hearing struct {
	Judge
	Case
	Hearing
	// divisor shrinks the bounds of the evidence.
	divisor int
	// halted is an error that is no model's failure, such as a cap's. No other try can help.
	halted error
}

func (h *hearing) degrade(ctx context.Context, subject string, cause error) {
	if ctx.Err() == nil {
		h.Incidents = append(h.Incidents, Incident{Kind: Degraded, Subject: subject, Detail: h.Language.Explain(cause)})
	}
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
		case h.halted != nil:
			return goal.Verdict{}, h.halted
		case failed && h.Fallback != nil && (!llm.IsRefusal(err) || try == panelTries):
			h.degrade(ctx, "judge_model", err)
			h.Model, h.Fallback, h.divisor, try = h.Fallback, nil, 1, 0
			continue
		case failed && (failure.Temporary() || failure.Kind == llm.NotConfigured || try == panelTries):
			return goal.Verdict{}, err // a temporary failure has had its retries
		case try == panelTries:
			return goal.Verdict{}, i18n.Error(i18n.JudgeUnreadable, panelTries, h.Language.Explain(err))
		case llm.IsRefusal(err) && len(h.Media) > 0:
			h.Media, h.Context = nil, h.Context+h.Language.Text(i18n.JudgeMediaOmitted) // the model may see no pictures
			try--
			continue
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

// ask puts one question. The schema goes in the prompt too, for servers without
// structured output.
func (h *hearing) ask(ctx context.Context, question string, format llm.Format, reminder string) (string, error) {
	h.AskedModel = true
	reply, err := h.Model.Complete(ctx, llm.Request{
		System:   h.Language.Text(i18n.JudgeRules) + "\n\n" + question + "\n" + h.Language.Text(i18n.JudgeSchema, format.Schema),
		Messages: []llm.Message{{Role: llm.User, Text: h.prompt("checks_already_passed") + reminder, Media: h.Media}},
		Format:   &format,
		Effort:   h.Effort,
	})
	if err != nil && !errors.As(err, new(*llm.Failure)) {
		h.halted = err
	}
	if err == nil && reply.Truncated {
		err = i18n.Error(i18n.VerdictCutOff)
	}
	return reply.Text, err
}
