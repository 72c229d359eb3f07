package goals

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"goalpost/channels"
	"goalpost/dispatch/audit"
	"goalpost/dispatch/waves"
	"goalpost/goal"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/text"
	"goalpost/store"
)

// A goal's first round may be split into sub-goals. Each is a goal with a judge of its
// own, and a task in one wave of its parent's. Once all are done, the parent's worker
// brings their results together, and that is judged as any round is.

const graphKind waves.Kind = "graph"

const (
	graphName = "graph"
	// maxParts bounds a graph, and maxPart the characters of one sub-goal with its criteria.
	maxParts, maxPart = 12, 4000
	// maxResults is shared among the results that one prompt has.
	maxResults = 48_000
	shownParts = 600
)

// graph is what became of splitting a goal.
type graph struct {
	// Tried is set once the agent has been asked. With no Parts, the goal stays whole.
	Tried bool   `json:"tried,omitempty"`
	Parts []part `json:"parts,omitempty"`
	// Undone is set once a person has taken its work back. The agent then works alone.
	Undone bool `json:"undone,omitempty"`
	// Lines are on the board.
	Lines channels.Markdown `json:"lines,omitempty"`
}

type part struct {
	Objective string   `json:"objective"`
	Criteria  []string `json:"criteria"`
	DependsOn []int    `json:"depends_on"`
	// Goal is set once it has begun.
	Goal goal.ID `json:"goal,omitempty"`
}

var splitFormat = func() llm.Format {
	word := llm.Schema{Type: "string"}
	one := llm.Object(
		llm.Property{Name: "objective", Schema: word}, llm.Property{Name: "criteria", Schema: llm.Schema{Type: "array", Items: &word}},
		llm.Property{Name: "depends_on", Schema: llm.Schema{Type: "array", Items: &llm.Schema{Type: "integer"}}},
	)
	return llm.Format{Name: "split", Schema: llm.Object(llm.Property{Name: "subgoals", Schema: llm.Schema{Type: "array", Items: &one}}).JSON()}
}()

// indivisible reports whether a person has approved, or must approve, the work as it stands,
// or it has outcome checks, which are about one final result.
func (r *record) indivisible() bool {
	return len(r.Contract.Specs)+len(r.Terms.Grants) > 0 || r.Terms.PlanFirst || r.Terms.Autonomy == goal.Operator
}

func (j *job) splittable() bool {
	g := &j.g
	return j.s.Planner && !g.Graph.Tried && g.Parent == "" && g.Round == 1 && len(j.journal) == 0 && g.Team.Round == 0 && j.agent.Worker == nil && !g.indivisible()
}

// split asks the agent for a graph. Whatever is wrong with its answer leaves the goal whole.
func (j *job) split(ctx context.Context, shown []llm.Media, gone string) error {
	reply, err := j.consult(ctx, j.Language.Text(i18n.SplitSystem, maxParts)+"\n"+j.Language.Text(i18n.JudgeSchema, splitFormat.Schema), &splitFormat, shown, gone)
	if err != nil && !errors.As(err, new(*llm.Failure)) {
		return err
	}
	var parts []part
	if err == nil {
		parts, err = readParts(reply)
	}
	return j.edit(func(tx *store.Tx, r *record) {
		if r.Graph = (graph{Tried: true, Parts: parts}); err != nil {
			j.log(tx, r, audit.SplitRefused, i18n.LogSplitRefused, j.Language.Explain(err))
		} else if parts != nil {
			j.log(tx, r, "", i18n.LogSplit, len(parts))
		}
	})
}

func readParts(reply llm.Reply) ([]part, error) {
	var answer struct{ Subgoals *[]part }
	if !llm.Decode(reply, &answer) || answer.Subgoals == nil {
		return nil, i18n.Error(i18n.SplitUnreadable)
	}
	parts := *answer.Subgoals
	after := make([][]int, len(parts))
	for i, p := range parts {
		if _, long := text.Head(p.Objective+strings.Join(p.Criteria, "\n"), maxPart); long || len(parts) > maxParts || strings.TrimSpace(p.Objective) == "" {
			return nil, i18n.Error(i18n.SplitOutOfBounds, maxParts, maxPart)
		}
		after[i], parts[i].Goal = p.DependsOn, ""
	}
	switch {
	case !waves.Acyclic(after):
		return nil, i18n.Error(i18n.SplitCyclic)
	case len(parts) < 2:
		return nil, nil
	}
	return parts, nil
}

// awaitGraph returns the event that ends the attempt, if a sub-goal is stuck.
func (j *job) awaitGraph(ctx context.Context) (stuck goal.Event, _ error) {
	c := j.caller()
	c.Parked = func(tx *store.Tx) { yieldSlot(tx, j.Goal) } // which its sub-goals need
	outcome, err := j.Waves.Await(c, graphName, func(tx *store.Tx) {
		var briefs []waves.Brief
		for _, p := range j.g.Graph.Parts {
			briefs = append(briefs, waves.Brief{Agent: j.g.Agent, Title: text.Clip(text.OneLine(p.Objective), shownObjective), After: p.DependsOn})
		}
		j.Waves.Spawn(tx, waves.Wave{ID: c.Wave(graphName), Kind: graphKind, Insists: true, Parent: c.Parent, Cause: c.Cause}, briefs...)
	})
	if err != nil {
		return nil, err
	}
	var failed *goal.Failed
	if err := j.edit(func(tx *store.Tx, r *record) {
		if failed = j.stuck(tx, r, outcome); failed == nil {
			r.GiveNotes() // the agent's own turn begins only now
		}
	}); err != nil || failed == nil {
		return nil, err
	}
	_, err = j.examine(ctx, goal.Work{}) // Mark done needs the files
	return *failed, err
}

// stuck puts all that holds a graph up into one pause, or returns nil.
func (j *job) stuck(tx *store.Tx, r *record, outcome waves.Outcome) *goal.Failed {
	var causes, blocked []string
	failed := goal.Failed{Attempt: j.Number, Detail: goal.SubGoals, DeadEnd: true}
	for _, t := range outcome.Results {
		if t.State == waves.Blocked {
			blocked = append(blocked, fmt.Sprint(t.Index+1))
		} else if t.State != waves.Answered {
			sub, _ := records.Peek(tx, r.Graph.Parts[t.Index].Goal)
			p := sub.Pause
			if p.Detail == goal.GoalCap || p.Detail == goal.DayCap {
				return &goal.Failed{Attempt: j.Number, Reason: p.Reason, Detail: p.Detail, Cause: p.Cause}
			}
			causes = append(causes, j.Language.Text(i18n.SubGoalStuck, t.Index+1, strings.TrimSpace(text.Clip(t.Title, 60)+", "+string(sub.ID)), text.Clip(strings.TrimSpace(t.Note+" "+text.OneLine(sub.LastFeedback())), shownFeedback)))
			failed.Reason = cmp.Or(failed.Reason, p.Reason, goal.Infra)
			// A sub-goal's criteria are a model's. If they cannot be met twice over, the goal does without.
			failed.DeadEnd = failed.DeadEnd && sub.Retries > 0 && p.Stuck()
		}
	}
	if causes == nil {
		return nil
	}
	if more := len(causes) - 2; more > 0 {
		causes = append(causes[:2], j.Language.Text(i18n.GoalsMore, more))
	}
	if blocked != nil {
		causes = append(causes, j.Language.Text(i18n.SubGoalsBlocked, strings.Join(blocked, ", ")))
	}
	if failed.DeadEnd {
		causes = append(causes, j.Language.Text(i18n.SubGoalsGivenUp))
	}
	failed.Cause = strings.Join(causes, "\n")
	return &failed
}

// resultsOf returns what some of a goal's sub-goals have come to, for a prompt.
func (d *Driver) resultsOf(tx *store.Tx, r *record, wanted func(index int) bool) string {
	var all []string
	for i, p := range r.Graph.Parts {
		if sub, _ := records.Peek(tx, p.Goal); wanted(i) {
			result := d.Language.Text(i18n.SubGoalUndone)
			if sub.State == goal.Done {
				result = text.Clip(sub.Work.Submission, maxResults/len(r.Graph.Parts))
			}
			all = append(all, fmt.Sprintf("%d. %s\n%s", i+1, text.OneLine(p.Objective), llm.Quote(result)))
		}
	}
	return strings.Join(all, "\n")
}

func (r *record) subGoalOf(t waves.Task) goal.ID {
	if t.Wave != (waves.Parent{Journal: journalOf(r.ID, 1)}).Wave(graphName) {
		return ""
	}
	return r.Graph.Parts[t.Index].Goal
}

// graphs is the [waves.Driver] of sub-goals.
type graphs struct{ *Driver }

func (d graphs) Follow(tx *store.Tx, t *waves.Tally) {
	lines := channels.Lines(d.say(i18n.BoardSubGoals, t.Answered(), len(t.Tasks)), t.Lines(d.Language, shownParts, func(t waves.Task) string { return t.Title }))
	d.display(tx, t.Cause.Goal, lines, func(r *record) *channels.Markdown { return &r.Graph.Lines })
}

func (d graphs) Launch(tx *store.Tx, w waves.Wave, t waves.Task) {
	parent := change(tx, w.Cause.Goal, func(r *record) {
		if p := &r.Graph.Parts[t.Index]; p.Goal == "" {
			p.Goal = d.beget(tx, r, t)
			d.log(tx, r, "", i18n.LogSubGoal, t.Index+1, p.Goal, t.Title)
		}
	})
	change(tx, parent.Graph.Parts[t.Index].Goal, func(r *record) {
		r.Budget, r.Home = parent.budget(), parent.Home
		if r.Pause.Stuck() {
			r.Retries++
		}
		d.feed(tx, r, goal.Decided{Pause: r.LastPause, Choice: goal.Retry, By: string(parent.ID)})
		d.inherit(tx, r, &parent)
	})
}

// inherit gives a sub-goal the notes that it has not had.
func (d *Driver) inherit(tx *store.Tx, r, parent *record) {
	r.NoteFiles = parent.NoteFiles
	for _, note := range parent.Notes[len(r.Notes):] {
		d.feed(tx, r, goal.Noted{By: note.By, Text: note.Text})
	}
}

// passNotes gives them to the sub-goals that are under way.
func (d *Driver) passNotes(tx *store.Tx, parent *record) {
	for _, p := range parent.Graph.Parts {
		if sub, _ := records.Get(tx, p.Goal); sub.State == goal.Queued || sub.State.Running() {
			change(tx, p.Goal, func(r *record) { d.inherit(tx, r, parent) })
		}
	}
}

func (d *Driver) beget(tx *store.Tx, parent *record, t waves.Task) goal.ID {
	p := parent.Graph.Parts[t.Index]
	contract := goal.NewContract(p.Objective, strings.Join(p.Criteria, "\n"))
	created, effects := goal.New(freeID(tx), contract, goal.Terms{Rounds: d.settings().rounds(contract), WallClock: parent.Terms.WallClock}, tx.Now())
	r := record{
		Goal: created, Agent: parent.Agent, Files: parent.Files, Origin: parent.Origin, Board: parent.Board, Home: parent.Home, Creator: parent.Creator, Created: tx.Now(),
		Parent: parent.ID, Task: t.ID, Unattended: parent.Unattended,
		Context: d.Language.Text(i18n.SubGoalContext) + "\n" + llm.Quote(parent.Contract.Objective+"\n"+parent.Contract.Checklist()) + parent.Context,
	}
	if len(p.DependsOn) > 0 {
		r.Context += d.Language.Text(i18n.SubGoalUpstream) + "\n" + d.resultsOf(tx, parent, func(i int) bool { return slices.Contains(p.DependsOn, i) })
	}
	d.log(tx, &r, "", i18n.LogCreated, parent.ID, r.Agent, text.Clip(contract.Objective, shownInLog))
	d.perform(tx, &r, effects)
	r.save(tx)
	return r.ID
}

func (d graphs) Halt(tx *store.Tx, w waves.Wave, t waves.Task) {
	parent, _ := records.Get(tx, w.Cause.Goal)
	d.apply(tx, parent.subGoalOf(t), goal.Suspended{})
}

// report tells a sub-goal's wave where it stands. It has ended only once it is at rest.
func (d *Driver) report(tx *store.Tx, r *record) {
	state, note, answer := waves.Running, d.Language.Text(i18n.SubGoalRound, d.Language.Text(states[r.State].name), r.Round, r.RoundCap), ""
	switch {
	case r.State == goal.Done:
		state, note, answer = waves.Answered, "", r.Work.Submission
	case r.Parked:
		note = d.Language.Text(i18n.BoardParked)
	case !atRest(r.Goal):
	case r.State == goal.Cancelled || r.Pause.Detail == goal.Held:
		state, note = waves.Stopped, ""
	default:
		state, note = waves.Failed, d.why(r.Goal)
	}
	d.Waves.Report(tx, r.Task, state, note, answer)
}

// stopSubGoals ends those of a goal that has ended.
func (d *Driver) stopSubGoals(tx *store.Tx, r *record) {
	for _, p := range r.Graph.Parts {
		if p.Goal != "" {
			d.apply(tx, p.Goal, goal.Stopped{By: cmp.Or(r.EndedBy, string(r.ID))})
		}
	}
}
