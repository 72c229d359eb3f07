package tasks

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"goalpost/agents"
	"goalpost/dispatch/audit"
	"goalpost/goal"
	"goalpost/internal/digest"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/text"
)

// The bounds of a report, which is stored with the goal and shown in each round.
const (
	maxItems     = 8
	maxItemChars = 500
	maxMemo      = 4000
	maxObstacle  = 1000
)

// Reader reads the rounds of one goal.
type Reader struct {
	Contract goal.Contract
	// Ledger is set if the worker is asked to report on each criterion.
	Ledger bool
}

// Round returns the worker's part of a round, from its journal and its last words.
func (r Reader) Round(steps agents.Journal, said string) (work goal.Work) {
	work.Submission, work.Changed = said, steps.Changed()
	var deeds []string
	run := 0
	for _, call := range steps.Calls() {
		if !Owns(call.Name) {
			deed := agents.Canonical(call.ToolCall)
			if run++; len(deeds) == 0 || deed != deeds[len(deeds)-1] {
				run = 1
			}
			if deeds = append(deeds, deed); run > max(1, work.Streak) {
				work.Streak, work.StreakTool = run, call.Name
			}
			continue
		}
		var a arguments
		if call.Status != agents.OK || json.Unmarshal([]byte(call.Arguments), &a) != nil {
			continue
		}
		if claims, err := r.claims(a.Criteria); err == nil && claims != nil {
			work.Claims = claims
		}
		switch call.Name {
		case complete:
			work.Submission = Submission(said, a.Summary)
		case block:
			work.Obstacle = Obstacle(a.Obstacle)
		case update:
			work.Memo = text.Clip(a.Notes, maxMemo)
		}
	}
	if len(deeds) > 0 {
		work.Action = digest.Of([]byte(strings.Join(deeds, "\n"))).SHA256[:16]
	}
	return work
}

// Concluded reports whether the worker has made the call that ends its round, which may have yet to run.
func Concluded(steps agents.Journal) bool { return steps.Concluded(complete, block) }

// Obstacle returns what a worker says of one, as a goal keeps it.
func Obstacle(said string) string { return text.Clip(strings.TrimSpace(said), maxObstacle) }

// Submission keeps what was said beside the call: some models put the work itself there.
func Submission(said, summary string) string {
	switch said, summary = strings.TrimSpace(said), strings.TrimSpace(summary); {
	case strings.Contains(summary, said) || json.Valid([]byte(summary)):
		return summary
	case strings.Contains(said, summary) || json.Valid([]byte(said)):
		return said
	}
	return said + "\n\n" + summary
}

// Breach returns why a call must be audited, if it must.
func (r Reader) Breach(call llm.ToolCall) (audit.Kind, error) {
	if !Owns(call.Name) {
		return "", nil
	}
	if kind, field := frozenIn(call.Arguments); kind != "" {
		return kind, i18n.Error(i18n.TasksFrozen, field)
	}
	var a arguments
	_ = json.Unmarshal([]byte(call.Arguments), &a) // the tool itself reports bad ones
	if _, err := r.claims(a.Criteria); err != nil {
		return audit.InvalidReport, err
	}
	return "", nil
}

// claims takes a report whole or not at all.
func (r Reader) claims(written json.RawMessage) (claims []goal.Claim, _ error) {
	if !r.Ledger || len(written) == 0 {
		return nil, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(written))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&claims); err != nil {
		return nil, i18n.Error(i18n.ReportMalformed, err.Error())
	} else if len(claims) == 0 {
		return nil, nil
	}
	for i, c := range claims {
		claims[i] = goal.Claim{
			Criterion: goal.CriterionID(strings.ToUpper(strings.TrimSpace(string(c.Criterion)))),
			Status:    goal.ClaimStatus(strings.ToLower(strings.TrimSpace(string(c.Status)))),
			Evidence:  bounded(c.Evidence), Unresolved: bounded(c.Unresolved),
		}
		if !consistent(claims[i]) {
			return nil, i18n.Error(i18n.ReportInconsistent, text.Clip(string(c.Criterion), 8))
		}
	}
	unreported := func(criterion goal.Criterion) bool {
		return !slices.ContainsFunc(claims, func(c goal.Claim) bool { return c.Criterion == criterion.ID })
	}
	if len(claims) != len(r.Contract.Criteria) || slices.ContainsFunc(r.Contract.Criteria, unreported) {
		return nil, i18n.Error(i18n.ReportNotEachOnce)
	}
	return claims, nil
}

func consistent(c goal.Claim) bool {
	switch c.Status {
	case goal.Covered:
		return len(c.Evidence) > 0 && len(c.Unresolved) == 0
	case goal.Candidate:
		return len(c.Evidence) > 0
	case goal.Stuck:
		return len(c.Unresolved) > 0
	}
	return false
}

func bounded(items []string) (kept []string) {
	for _, item := range items {
		if item = text.OneLine(item); item != "" && len(kept) < maxItems {
			kept = append(kept, text.Clip(item, maxItemChars))
		}
	}
	return kept
}
