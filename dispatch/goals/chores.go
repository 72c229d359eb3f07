package goals

import (
	"context"
	"slices"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/dispatch/changes"
	"goalpost/dispatch/outbox"
	"goalpost/goal"
	"goalpost/internal/i18n"
	"goalpost/store"
)

type choreKind string

const (
	showing   choreKind = "show"
	proposing choreKind = "propose"
	undoing   choreKind = "undo"
)

// chore is a job: a person's command about a goal's files.
type chore struct {
	Kind  choreKind        `json:"kind"`
	Goal  goal.ID          `json:"goal"`
	Where channels.Address `json:"where"`
	// Attempt was the goal's latest when an undo was asked for, and By confirmed it.
	Attempt goal.Attempt `json:"attempt,omitempty"`
	By      string       `json:"by,omitempty"`
}

const chores store.Queue[chore] = "goal-chore"

// review is one run of a chore.
type review struct {
	*Driver
	chore
	g       record
	folder  agents.Workspace
	history changes.History
}

func (d *Driver) review(tx *store.Tx, c chore) review {
	g, _ := records.Peek(tx, c.Goal)
	return review{Driver: d, chore: c, g: g, history: changes.Of(slices.Concat(callsOf(tx, &g)...))}
}

func (d *Driver) serveChores(ctx context.Context) {
	store.Worker[chore]{
		Queue: chores, Limit: 8,
		Run: func(ctx context.Context, task store.Task, c chore) error {
			var v review
			if err := store.View(ctx, d.Store, func(tx *store.Tx) { v = d.review(tx, c) }); err != nil {
				return err
			}
			if v.g.ID == "" { // it has been deleted as old while its card waited
				return task.Finish(v.answer(d.say(i18n.GoalNotFound, c.Goal)))
			}
			if err := d.Waves.Folders.Need(ctx, task, v.g.Agent, c.Where); err != nil {
				return err
			}
			if c.Kind == undoing {
				if err := task.Update(v.holdGoal); err != nil {
					return err
				}
			}
			outcome := v.do()
			if err := ctx.Err(); err != nil { // a stop may have kept a snapshot from it
				return err
			}
			return task.Finish(func(tx *store.Tx) {
				outcome(tx)
				releaseGoal(tx, c.Goal)
			})
		},
		GiveUp: func(tx *store.Tx, c chore) {
			outbox.Say(tx, c.Where, d.say(i18n.InternalError))
			releaseGoal(tx, c.Goal)
		},
	}.Serve(ctx, d.Store)
}

// do returns what to commit.
func (v review) do() func(*store.Tx) {
	agent, err := v.Agents.Find(v.g.Agent)
	if err != nil {
		return v.answer(v.say(i18n.Warning, v.Language.Explain(err)))
	}
	switch v.folder = agent.Workspace; {
	case v.Kind == showing:
		return v.show()
	case v.movedOn():
		return v.answer(v.say(i18n.UndoMovedOn, v.Goal))
	default:
		return v.undo()
	}
}

func (v review) answer(text channels.Markdown) func(*store.Tx) {
	return func(tx *store.Tx) { outbox.Say(tx, v.Where, text) }
}

// bullets lists at most limit items under a heading, or nothing if there are none.
func (d *Driver) bullets(heading channels.Markdown, items []string, limit int) channels.Markdown {
	if len(items) == 0 {
		return ""
	}
	lines := []channels.Markdown{heading}
	for _, item := range items[:min(len(items), limit)] {
		lines = append(lines, "• "+channels.Escape(item))
	}
	if more := len(items) - limit; more > 0 {
		lines = append(lines, d.say(i18n.GoalsMore, more))
	}
	return channels.Lines(lines...)
}
