package goals

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"goalpost/agents"
	"goalpost/dispatch/audit"
	"goalpost/dispatch/delegation"
	"goalpost/dispatch/goals/tasks"
	"goalpost/dispatch/turns"
	"goalpost/goal"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/text"
	"goalpost/store"
)

// maxPlan bounds a plan, in characters. It is cut before anybody reads it.
const maxPlan = 8000

// plan offers no tools, since nothing may run before the approval.
func (j *job) plan(ctx context.Context) (goal.Event, error) {
	shown, gone, err := j.Porter.Media(slices.Concat(j.g.Files, j.g.NoteFiles))
	if err != nil {
		return nil, err
	}
	reply, err := j.consult(ctx, j.Language.Text(i18n.PlannerSystem, j.Language.List(j.toolNames(ctx))), nil, shown, gone)
	if err == nil && (strings.TrimSpace(reply.Text) == "" || reply.Truncated) {
		err = i18n.Error(i18n.PlanMissing)
	}
	return goal.Planned{Attempt: j.Number, Text: text.Clip(strings.TrimSpace(reply.Text), maxPlan)}, err
}

// consult asks the agent how it would go about the goal.
func (j *job) consult(ctx context.Context, instructions string, format *llm.Format, shown []llm.Media, gone string) (llm.Reply, error) {
	book, err := j.agent.Shelf.Read()
	if err != nil {
		return llm.Reply{}, err
	}
	return j.agent.Model.Complete(ctx, llm.Request{
		System:   j.agent.Secrets.Hide(book.Prompt(j.Language, instructions)),
		Messages: []llm.Message{{Role: llm.User, Text: j.planBrief(gone), Media: shown}},
		Effort:   j.agent.Effort, Format: format,
	})
}

func (j *job) toolNames(ctx context.Context) (names []string) {
	remote, _ := j.agent.RemoteTools(ctx) // the round says which are missing
	for _, tool := range slices.Concat(j.agent.Tools, j.Porter.Tools(&j.agent, j.g.Home.Channel), remote) {
		names = append(names, tool.Spec.Name)
	}
	return append(names, j.agent.Team.Tools(false)...)
}

func (j *job) work(ctx context.Context) (goal.Event, error) {
	// A round starts afresh, so one that was not shown the files would be blind.
	shown, gone, err := j.Porter.Media(slices.Concat(j.g.Files, j.g.NoteFiles))
	if err != nil {
		return nil, err
	}
	if event, err := j.shareOut(ctx, shown, gone); event != nil || err != nil {
		return event, err
	}
	reader := tasks.Reader{Contract: j.g.Contract, Ledger: j.s.keepsLedger()}
	save := journalOf(j.Goal, j.Round).Recorder(j.task, len(j.journal), func(tx *store.Tx, step agents.Step) bool {
		r := change(tx, j.Goal, func(r *record) { j.account(tx, r, reader, step) })
		return r.Awaits(j.Number)
	})
	gate := j.gate()
	j.agent.SendsFiles = j.agent.SendsFiles && j.g.Parent == "" // a sub-goal's go with its parent's result
	turn := agents.Turn{
		Request: llm.Message{Role: llm.User, Text: j.brief(gone), Media: shown}, Scope: turns.Scope(j.g.Origin),
		Tools:   slices.Concat(j.Porter.Tools(&j.agent, j.g.Home.Channel), tasks.Tools(j.Language, reader.Ledger), gate.Tools()),
		Journal: j.journal, Gate: gate, Meter: j.tab, Camera: j.Keeper.Camera(j.agent.Workspace),
		Record: func(step agents.Step) error {
			err := save(step)
			if j.pulse.beat(); err == nil {
				j.journal = append(j.journal, step)
			}
			return err
		},
	}
	if err := store.View(ctx, j.Store, func(tx *store.Tx) { j.Delegation.Equip(tx, delegation.Seat{Caller: j.caller()}, &j.agent, &turn) }); err != nil {
		return nil, err
	}
	reply, err := j.agent.Run(ctx, &turn)
	if j.last, j.lacking = reply.Reply, reply.Lacking; reply.Truncated {
		reply.Text += "\n\n" + j.Language.Text(i18n.TruncatedReply)
	}
	work := reader.Round(j.journal, reply.Text)
	if err == nil && work.Obstacle != "" || i18n.Explained(err) { // no judge will look, but Mark done and the next round need its files
		_, failure := j.examine(ctx, work)
		err = cmp.Or(err, failure)
	}
	return goal.Submitted{Attempt: j.Number, Work: work}, err
}

// shareOut has sub-goals or a team do their part of a round. It returns the event that ends
// the attempt, or nil if the agent is to work now.
func (j *job) shareOut(ctx context.Context, shown []llm.Media, gone string) (goal.Event, error) {
	if j.splittable() {
		if err := j.split(ctx, shown, gone); err != nil {
			return nil, err
		}
	}
	if j.g.Graph.Parts == nil {
		return j.teamwork(ctx, gone)
	}
	if j.g.Graph.Undone {
		return nil, nil
	}
	if j.Round == 1 && len(j.journal) == 0 {
		if stuck, err := j.awaitGraph(ctx); stuck != nil || err != nil {
			return stuck, err
		}
	}
	return nil, store.View(ctx, j.Store, func(tx *store.Tx) { j.results = j.resultsOf(tx, &j.g, func(int) bool { return true }) })
}

// account does what follows from a step, in the commit that records it.
func (j *job) account(tx *store.Tx, r *record, reader tasks.Reader, step agents.Step) {
	r.Touched = r.Touched || step.Intent
	r.charge(tx, j.tab)
	j.Porter.Post(tx, r.Home, step)
	if parcel := step.Parcel(); parcel != nil {
		r.Shipping.markSent(*parcel)
	}
	if step.Reply == nil {
		return
	}
	r.lookedUp(*step.Reply)
	seen := map[audit.Kind]bool{"": true}
	for _, call := range step.Reply.Calls {
		if kind, why := reader.Breach(call); !seen[kind] {
			if seen[kind] = true; kind == audit.InvalidReport {
				r.InvalidReports++
			}
			j.log(tx, r, kind, i18n.LogRefusedCall, call.Name, j.Language.Explain(why), text.Clip(call.Arguments, shownInLog))
		}
	}
}
