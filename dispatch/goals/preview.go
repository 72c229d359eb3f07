package goals

import (
	"context"
	"strconv"
	"time"

	"goalpost/channels"
	"goalpost/dispatch/spend"
	"goalpost/goal"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/text"
	"goalpost/store"
)

const (
	// previewTimeout is the longest that a card waits for its preview.
	previewTimeout = 15 * time.Second
	previewSteps   = 3
	shownStep      = 110
)

// preview is a job: a model's guess at what a retry would do, and then the card.
type preview struct {
	Goal  goal.ID      `json:"goal"`
	Pause goal.PauseID `json:"pause"`
}

const previews store.Queue[preview] = "goal-preview"

func (p preview) answers(g goal.Goal) bool {
	return g.State == goal.NeedsHuman && g.LastPause == p.Pause
}

var previewFormat = llm.Format{Name: "preview", Schema: llm.Object(
	llm.Property{Name: "steps", Schema: llm.Schema{Type: "array", Items: &llm.Schema{Type: "string"}}},
).JSON()}

func (d *Driver) servePreviews(ctx context.Context) {
	post := func(tx *store.Tx, p preview, steps channels.Markdown, tab *spend.Tab) {
		change(tx, p.Goal, func(r *record) {
			if r.charge(tx, tab); p.answers(r.Goal) {
				d.postCard(tx, r, steps)
			}
		})
	}
	store.Worker[preview]{
		Queue: previews, Limit: maxAttempts,
		Run: func(ctx context.Context, task store.Task, p preview) error {
			var r record
			if err := store.View(ctx, d.Store, func(tx *store.Tx) { r, _ = records.Peek(tx, p.Goal) }); err != nil {
				return err
			}
			var steps channels.Markdown
			tab, err := d.tabOf(ctx, &r)
			if err != nil {
				return err
			}
			defer tab.Close()
			if p.answers(r.Goal) && d.settings().Enabled {
				steps = d.guess(ctx, r, tab)
			}
			return task.Finish(func(tx *store.Tx) { post(tx, p, steps, tab) })
		},
		GiveUp: func(tx *store.Tx, p preview) { post(tx, p, "", new(spend.Tab)) },
	}.Serve(ctx, d.Store)
}

// guess decides nothing, so any failure only leaves the card without it.
func (d *Driver) guess(ctx context.Context, r record, tab *spend.Tab) channels.Markdown {
	ctx, cancel := context.WithTimeout(ctx, previewTimeout)
	defer cancel()
	reply, _ := d.settings().Judge.Model.Complete(ctx, llm.Request{
		System: d.Language.Text(i18n.PreviewSystem, previewSteps) + "\n" + d.Language.Text(i18n.JudgeSchema, previewFormat.Schema),
		Messages: []llm.Message{{Role: llm.User, Text: llm.Blocks(d.Language, append(r.contractBlocks(""),
			llm.Block{Name: "why_it_stopped", Text: d.why(r.Goal)},
			llm.Block{Name: "feedback", Text: r.LastFeedback()},
			llm.Block{Name: "last_submission", Text: text.Clip(r.Work.Submission, maxPlan)},
		)...)}},
		Format: &previewFormat, Meter: tab,
	})
	var answer struct{ Steps []string }
	if !llm.Decode(reply, &answer) || len(answer.Steps) == 0 {
		return d.say(i18n.PreviewMissing)
	}
	lines := []channels.Markdown{d.say(i18n.PreviewTitle)}
	for i, step := range answer.Steps[:min(len(answer.Steps), previewSteps)] {
		lines = append(lines, channels.Escape(strconv.Itoa(i+1)+". "+text.Clip(text.OneLine(step), shownStep)))
	}
	return channels.Lines(lines...)
}
