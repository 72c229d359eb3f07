package goals

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"goalpost/agents"
	"goalpost/dispatch/journal"
	"goalpost/goal"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/text"
	"goalpost/judge"
	"goalpost/store"
)

// attempt is a job: the worker's or the judge's part of a round.
type attempt struct {
	Goal   goal.ID      `json:"goal"`
	Number goal.Attempt `json:"number"`
}

const attempts store.Queue[attempt] = "goal-attempt"

func startAttempt(tx *store.Tx, a attempt) {
	slots.Put(tx, a.Goal, slot{})
	attempts.Add(tx, store.Lane(a.Goal), a)
}

func (a attempt) wanted(tx *store.Tx) bool {
	r, _ := records.Get(tx, a.Goal)
	return r.Awaits(a.Number)
}

// journalOf names a round's journal. It outlives the round, as the judge's evidence.
func journalOf(id goal.ID, round int) journal.ID {
	return journal.ID(fmt.Sprintf("goal:%s:%d", id, round))
}

func (d *Driver) serveRounds(ctx context.Context) {
	process := text.Random(12)
	store.Worker[attempt]{
		// Admission keeps the cap. The rest is room for attempts that were cut
		// off and have not returned yet.
		Queue: attempts, Limit: 2 * d.Settings.MaxConcurrent,
		Run: func(ctx context.Context, task store.Task, a attempt) error { return d.run(ctx, task, a, process) },
		GiveUp: func(tx *store.Tx, a attempt) {
			d.apply(tx, a.Goal, goal.Failed{Attempt: a.Number, Reason: goal.Unknown})
		},
	}.Serve(ctx, d.Store)
}

func (d *Driver) run(ctx context.Context, task store.Task, a attempt, process string) error {
	ctx, stop := store.While(ctx, d.Store, slots.Key(a.Goal), a.wanted)
	defer stop()
	var g record
	if err := task.Update(func(tx *store.Tx) { g = d.begin(tx, a, process) }); err != nil {
		return err
	}
	var event goal.Event
	var tokens int64
	agent, err := d.Agents.Find(g.Agent)
	switch {
	case !g.Awaits(a.Number):
		return task.Finish(func(*store.Tx) {})
	case err != nil:
	case g.State == goal.Working:
		event, tokens, err = d.work(ctx, task, agent, g)
	default:
		event, tokens, err = d.judge(ctx, agent, g)
	}
	if err != nil {
		// The models' failures can explain themselves. Any other is ours, or a
		// shutdown, and the job runs again.
		if _, explained := errors.AsType[i18n.Explainer](err); !explained && !store.Unwanted(ctx, err) {
			return err
		}
		// Most often the journal has outgrown the model's context.
		deadEnd := g.State == goal.Working && llm.IsRefusal(err)
		event = goal.Failed{Attempt: a.Number, Reason: goal.Infra, Cause: d.Language.Explain(err), DeadEnd: deadEnd}
	}
	return task.Finish(func(tx *store.Tx) { d.apply(tx, a.Goal, goal.Spent{Tokens: tokens}, event) })
}

// begin marks the attempt as this process's. Another's mark on it means that a
// restart cut it off.
func (d *Driver) begin(tx *store.Tx, a attempt, process string) record {
	r, _ := records.Get(tx, a.Goal)
	if !r.Awaits(a.Number) {
		return r
	}
	if s, _ := slots.Get(tx, a.Goal); s.Process != "" && s.Process != process && !d.Settings.ResumeOnRestart {
		return d.apply(tx, a.Goal, goal.Failed{Attempt: a.Number, Reason: goal.Restart})
	}
	slots.Put(tx, a.Goal, slot{Process: process})
	return r
}

func (d *Driver) work(ctx context.Context, task store.Task, agent *agents.Agent, g record) (_ goal.Event, tokens int64, err error) {
	id := journalOf(g.ID, g.Round)
	var steps agents.Journal
	load := func(tx *store.Tx) { steps = id.Load(tx) }
	if err := store.View(ctx, d.Store, load); err != nil {
		return nil, 0, err
	}
	// A round starts afresh, so one that was not shown the files would be blind.
	shown, gone, err := d.Porter.Media(g.Files)
	if err != nil {
		return nil, 0, err
	}
	reply, err := agent.Run(ctx, agents.Turn{
		Messages: []llm.Message{{Role: llm.User, Text: d.brief(g.Goal, g.Context+gone), Media: shown}},
		Journal:  steps,
		Tools:    d.Porter.Tools(agent, g.Home.Channel),
		Record: id.Recorder(task, len(steps), func(tx *store.Tx, step agents.Step) bool {
			if step.Reply != nil {
				d.apply(tx, g.ID, goal.Spent{Tokens: step.Reply.Usage.Total()})
			}
			d.Porter.Post(tx, g.Home, step)
			return attempt{g.ID, g.Attempt}.wanted(tx)
		}),
	})
	if err != nil {
		return nil, 0, err
	}
	if reply.Truncated {
		reply.Text += "\n\n" + d.Language.Text(i18n.TruncatedReply)
	}
	err = store.View(ctx, d.Store, load)
	return goal.Submitted{Attempt: g.Attempt, Text: reply.Text, Changed: steps.Changed()}, reply.Usage.Total(), err
}

// maxPrevious bounds the previous submission in a brief, in characters.
const maxPrevious = 24_000

// brief is all that the worker is told about a round.
func (d *Driver) brief(g goal.Goal, came string) string {
	return d.Language.Text(i18n.WorkerBrief, g.Round, g.RoundCap) + "\n\n" + llm.Blocks(d.Language,
		llm.Block{Name: "goal", Text: g.Contract.Objective},
		llm.Block{Name: "criteria", Text: g.Contract.Checklist()},
		llm.Block{Name: "context", Text: came},
		llm.Block{Name: "earlier_feedback", Text: strings.Join(g.Feedback[:max(0, len(g.Feedback)-1)], "\n\n")},
		llm.Block{Name: "previous_submission", Text: text.Clip(g.Submission, maxPrevious)},
		llm.Block{Name: "feedback", Text: g.LastFeedback()},
	)
}

func (d *Driver) judge(ctx context.Context, agent *agents.Agent, g record) (_ goal.Event, tokens int64, err error) {
	c := judge.Case{Contract: g.Contract, Workspace: agent.Workspace.Path(), Context: g.Context, Submission: g.Submission, Feedback: g.Feedback}
	if err := store.View(ctx, d.Store, func(tx *store.Tx) {
		for round := 1; round <= g.Round; round++ {
			for _, call := range journalOf(g.ID, round).Load(tx).Calls() {
				c.Calls = append(c.Calls, judge.Call{
					Round: round, Tool: call.Name, Status: string(call.Status), Arguments: call.Arguments, Result: call.Text,
				})
			}
		}
	}); err != nil {
		return nil, 0, err
	}
	verdict, tokens, err := d.Judge.Rule(ctx, c)
	return goal.Judged{Attempt: g.Attempt, Verdict: verdict}, tokens, err
}
