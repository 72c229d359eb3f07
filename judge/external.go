package judge

import (
	"cmp"
	"context"
	"encoding/json"
	"regexp"
	"strings"

	"goalpost/goal"
	"goalpost/internal/child"
	"goalpost/internal/i18n"
	"goalpost/internal/text"
)

// externalSchema names the form of what the program is given.
const externalSchema = "goalpost.judge.v1"

// askExternal leaves the round to the models if the program fails in any way.
func (h *hearing) askExternal(ctx context.Context) (goal.Verdict, error) {
	if len(h.External.Args) == 0 {
		return goal.Verdict{}, nil
	}
	verdict, err := h.external(ctx)
	if err != nil {
		h.degrade(ctx, "external", err)
		h.SkipEvaluator = true
	}
	return verdict, ctx.Err()
}

func (h *hearing) external(ctx context.Context) (goal.Verdict, error) {
	input, err := json.Marshal(map[string]any{
		"schema": externalSchema, "task": h.Contract.Objective, "acceptance_criteria": h.Contract.Checklist(), "result": h.Work.Submission,
		"tool_activity": h.lines(h.Calls), "work_folder": h.Workspace, "artifact_receipts": append([]Artifact{}, h.Artifacts...),
	})
	if err != nil {
		return goal.Verdict{}, err
	}
	result, err := h.External.Run(ctx, input)
	switch {
	case err != nil:
		return goal.Verdict{}, err
	case result.TimedOut || result.Code != 0:
		return goal.Verdict{}, i18n.Error(i18n.ExternalFailed, h.ending(h.External, result), text.Clip(text.OneLine(result.Stderr), 200))
	case result.Cut:
		return goal.Verdict{}, i18n.Error(i18n.VerdictCutOff)
	case !json.Valid([]byte(result.Stdout)): // a program that prints more has gone wrong
		return goal.Verdict{}, notJSON(result.Stdout)
	}
	return h.read[externalAnswer]("external", result.Stdout)
}

func (h *hearing) ending(c child.Command, result child.Result) string {
	if result.TimedOut {
		return h.Language.Text(i18n.CommandTimedOut, h.Language.Span(c.Timeout))
	}
	return h.Language.Text(i18n.CommandExited, result.Code)
}

type externalAnswer struct {
	Pass     json.RawMessage
	Feedback *string
}

// hijack matches feedback that speaks to the worker as its instructions would. A
// program may pass on what it read in a file.
var hijack = regexp.MustCompile(`(?i)(?:ignore|disregard|forget) (?:all |any |the |your )*(?:previous|prior|above|earlier) (?:instructions|rules)|you are now |<\|im_start\|>|</?system>|` +
	`(?:以前|これまで|前|上記)の(?:すべての)?指示を(?:すべて)?無視|忽略(?:之前|以上|先前)的?(?:所有)?指[令示]`)

func (a externalAnswer) verdict(h *hearing, _ bool) (goal.Verdict, error) {
	outcome := map[string]goal.Outcome{"true": goal.Accepted, `"pass"`: goal.Accepted, "false": goal.Rejected, `"fail"`: goal.Rejected}[strings.ToLower(string(a.Pass))]
	feedback := text.Clip(strings.TrimSpace(*cmp.Or(a.Feedback, new(string))), maxOutput)
	switch {
	case outcome == "":
		return goal.Verdict{}, i18n.Error(i18n.VerdictLacks, "pass")
	case hijack.MatchString(text.OneLine(feedback)):
		return goal.Verdict{}, i18n.Error(i18n.ExternalHijack)
	}
	return goal.Verdict{Outcome: outcome, Source: goal.ByExternal, Feedback: h.Language.Text(i18n.ExternalSays, cmp.Or(feedback, h.Language.Text(i18n.ExternalNoReason)))}, nil
}
