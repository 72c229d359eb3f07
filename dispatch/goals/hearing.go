package goals

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"goalpost/agents"
	"goalpost/dispatch/audit"
	"goalpost/dispatch/changes"
	"goalpost/dispatch/delegation"
	"goalpost/dispatch/goals/tasks"
	"goalpost/goal"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/judge"
	"goalpost/store"
)

// heard is what asking the judge left behind.
type heard struct {
	judge.Hearing
	// calls are the round's.
	calls  []agents.Call
	bundle bundle
}

// examine makes the case for a round's work, and packs its deliverables. That comes
// before the hearing, which takes long: people must get what the judge saw.
func (j *job) examine(ctx context.Context, work goal.Work) (judge.Case, error) {
	c, found, err := j.gather(ctx, work)
	if err == nil {
		j.heard = &heard{calls: found.calls, bundle: j.pack(c.Deliverables(), found.own)}
	}
	return c, err
}

// findings are a round's calls, and how many files are the goal's own.
type findings struct {
	calls []agents.Call
	own   int
}

func (j *job) gather(ctx context.Context, work goal.Work) (c judge.Case, _ findings, _ error) {
	var rounds [][]agents.Call
	if err := store.View(ctx, j.Store, func(tx *store.Tx) { rounds = callsOf(tx, &j.g) }); err != nil {
		return c, findings{}, err
	}
	c = judge.Case{Contract: j.g.Contract, Workspace: j.agent.Workspace.Path(), Work: work, Calls: j.evidence(rounds), Feedback: j.g.Feedback()}
	if c.Declared = j.g.Team.Declared; j.g.Lookups.Grounding != nil { // or what was found that way would look invented
		g := j.g.Lookups.Grounding
		c.Calls = append(c.Calls, judge.Call{
			Round: j.g.Round, Tool: "provider_search", Status: string(agents.OK), Arguments: strings.Join(g.Queries, "; "), Result: fmt.Sprint(g.Sources),
		})
	}
	var own []string
	err := j.agent.Workspace.Inspect(func(folder fs.FS) error {
		own = changes.Of(slices.Concat(rounds...)).Own(folder)
		c.Examine(folder, own, j.agent.Secrets)
		return nil
	})
	return c, findings{rounds[len(rounds)-1], len(own)}, err
}

func (j *job) judge(ctx context.Context) (goal.Event, error) {
	shown, gone, err := j.Porter.Media(j.g.Files)
	if err != nil {
		return nil, err
	}
	c, err := j.examine(ctx, j.g.Work)
	if err != nil {
		return nil, err
	}
	c.Context, c.Media = j.g.Context+gone, shown
	bench := j.s.Judge
	bench.Model, bench.Fallback = j.watched(bench.Model), j.watched(bench.Fallback)
	bench.Effort, bench.Language = cmp.Or(bench.Effort, j.agent.Effort), j.Language
	j.heard.Hearing, err = bench.Rule(ctx, c)
	return goal.Judged{Attempt: j.Number, Verdict: j.heard.Verdict}, err
}

// evidence leaves out the calls that only give the worker's word back, and marks those that
// give another agent's. What that one's own tools did is among the rest.
func (j *job) evidence(rounds [][]agents.Call) (record []judge.Call) {
	for i, calls := range rounds {
		for _, call := range calls {
			if delegation.Hearsay(call.Name[strings.Index(call.Name, ":")+1:]) && call.Status == agents.OK {
				call.Text = j.Language.Text(i18n.JudgeHearsay) + call.Text
			}
			if !tasks.Owns(call.Name) {
				record = append(record, judge.Call{
					Round: i + 1, Tool: call.Name, Status: string(call.Status), Arguments: call.Arguments, Result: call.Text, Paths: call.Paths,
				})
			}
		}
	}
	return record
}

func (j *job) auditHearing(tx *store.Tx, r *record) {
	for _, incident := range j.heard.Incidents {
		if incident.Kind == judge.Degraded {
			j.log(tx, r, audit.JudgeDegraded, i18n.LogDegraded, incident.Subject, incident.Detail)
			continue
		}
		if j.Counters.Add(tx, audit.Compared(incident.Subject, incident.Result)); incident.Result != judge.Agree {
			j.log(tx, r, audit.ParseMismatch, i18n.LogMismatch, incident.Subject, incident.Result, incident.Detail)
		}
	}
	worker, judged := j.agent.ModelID, j.s.JudgeModelID
	pair := [2]string{string(r.Agent), judged}
	if _, told := j.paired.Load(pair); told || !j.heard.AskedModel || worker == "" {
		return
	}
	tx.OnCommit(func() { j.paired.Store(pair, true) })
	// These are about the config, so they are on no goal's timeline.
	if judged != worker {
		audit.Record(tx, audit.Entry{Kind: audit.ModelRouted, Text: j.Language.Text(i18n.LogRouted, worker, judged)})
	}
	if llm.Family(judged) == llm.Family(worker) {
		audit.Record(tx, audit.Entry{Kind: audit.SameFamily, Text: j.Language.Text(i18n.LogSameFamily, worker, judged)})
	}
}
