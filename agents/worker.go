package agents

import (
	"context"
	"strings"

	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/tools"
)

// workerCall stands in the journal for all that a [tools.Worker] does in a turn. So
// that has an intent and a result like any change, and is never repeated.
var workerCall = llm.ToolCall{ID: "worker", Name: "coding_agent", Arguments: "{}"}

// workerModel is what a worker's spend is put down to.
const workerModel = "acp"

// HandedOff reports whether a worker has begun the turn, which then cannot be resumed.
func (j Journal) HandedOff() bool { return len(j) > 1 && j[0].Reply.Calls[0] == workerCall }

func (r *run) handOff(ctx context.Context) (reply llm.Reply, err error) {
	if steps := r.turn.Journal; len(steps) > 1 {
		if result := steps[len(steps)-1].Result; steps.HandedOff() && result != nil && result.Status == OK {
			return llm.Reply{Text: result.Text}, nil
		}
		return llm.Reply{}, i18n.Error(i18n.WorkerCutOff)
	}
	job := r.job()
	expected := llm.Estimate(llm.Request{Messages: []llm.Message{{Role: llm.User, Text: job.Prompt, Media: job.Media}}})
	settle, err := r.turn.Meter.Reserve(ctx, workerModel, expected)
	if err != nil {
		return llm.Reply{}, err
	}
	defer func() { settle(reply.Usage) }()
	if r.steps == 0 {
		if err := r.commit(Step{Reply: &llm.Reply{Calls: []llm.ToolCall{workerCall}}}); err != nil {
			return llm.Reply{}, err
		}
	}
	if unrecorded := r.change(nil, func() *Result {
		var report tools.Report
		report, err = r.Worker.Work(ctx, job)
		if reply = (llm.Reply{Text: report.Text, Truncated: report.Truncated, Usage: report.Usage}); reply.Usage.Total() == 0 {
			reply.Usage = expected.Plus(llm.Usage{Cost: report.Usage.Cost})
		}
		result := r.result(tools.Output{Text: report.Text}, err)
		result.Deeds = report.Deeds
		return result
	}); unrecorded != nil {
		return reply, unrecorded
	}
	return reply, err
}

// job puts the whole conversation in one prompt, since each turn is a session of its own.
func (r *run) job() tools.Job {
	book := r.book
	book.Skills = nil // it has no skill tool, but can read their files
	parts := []string{book.Prompt(r.Language, r.Language.Text(i18n.AgentSystem, r.Workspace.Path()))}
	for _, skill := range r.book.Skills {
		parts = append(parts, r.Language.Text(i18n.WorkerSkill, skill.Folder, skill.Description))
	}
	for _, m := range r.conversation()[:len(r.turn.Past)+1] {
		if m.Role == llm.Assistant {
			m.Text = r.Language.Text(i18n.WorkerEarlier) + "\n> " + strings.ReplaceAll(m.Text, "\n", "\n> ")
		}
		parts = append(parts, m.Text)
	}
	return tools.Job{
		Folder: r.Workspace.Path(), Prompt: r.Secrets.Hide(strings.Join(parts, "\n\n")), Media: r.turn.Request.Media, Permit: r.turn.Gate.Await,
		Said:  func(piece string) { r.turn.Progress.saying(piece, r.Secrets) },
		Using: func(title string) { r.turn.Progress.calling("", title, "") },
	}
}

// deeds returns a worker's own calls, followed by the one that has their files.
func (c Call) deeds() (calls []Call) {
	for _, d := range c.Deeds {
		status := OK
		if d.Unfinished {
			status = Unknown
		} else if d.Failed {
			status = Failed
		}
		calls = append(calls, Call{
			Name: d.Tool, Arguments: d.Arguments, Status: status, Text: d.Result,
			Mutating: d.Mutates, Paths: d.Paths,
		})
	}
	if c.Name == workerCall.Name && c.Status == OK {
		c.Text = "" // which is the worker's own word, and no evidence
	}
	return append(calls, c)
}
