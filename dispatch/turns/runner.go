package turns

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/dispatch/attachments"
	"goalpost/dispatch/journal"
	"goalpost/dispatch/outbox"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/text"
	"goalpost/store"
)

// maxRunning bounds the conversations that wait on the model at once.
const maxRunning = 8192

// Runner runs turns.
type Runner struct {
	Store    store.Store
	Agents   agents.Roster
	Porter   *attachments.Porter
	Language i18n.Language
	// Senders show that an answer is on its way.
	Senders map[channels.Name]*outbox.Sender
	// ToGoal takes a request that has a Goal, once its files have arrived.
	ToGoal func(*store.Tx, channels.Address, Request, []attachments.File)
}

// Serve runs turns until ctx ends. One that is cut off resumes at the next start.
func (r Runner) Serve(ctx context.Context) {
	var sweeper sync.WaitGroup
	defer sweeper.Wait()
	sweeper.Go(func() {
		store.Worker[albumKey]{Queue: albumExpires, Limit: 16, Run: store.Step(forgetAlbum)}.Serve(ctx, r.Store)
	})
	started := time.Now()
	store.Worker[turn]{Queue: queue, Limit: maxRunning,
		Run: func(ctx context.Context, task store.Task, t turn) error {
			if t.Number == 0 {
				return task.Finish(func(tx *store.Tx) { r.editHistory(tx, t) })
			}
			return (&job{Runner: r, turn: t, task: task, input: input{Request: t.Request}}).run(ctx, started)
		},
		GiveUp: func(tx *store.Tx, t turn) {
			c, _ := conversations.Get(tx, t.Where.Conversation())
			t.close(tx, c, channels.Say(r.Language, i18n.InternalError))
		},
	}.Serve(ctx, r.Store)
}

func (t turn) journal() journal.ID {
	return journal.ID(fmt.Sprintf("turn:%s:%d", t.Where.Conversation(), t.Number))
}

func (t turn) preview() outbox.Handle { return outbox.Handle(t.journal()) }

// job is one run of a turn.
type job struct {
	Runner
	turn
	task  store.Task
	input input
	past  history
}

func (j *job) run(ctx context.Context, started time.Time) error {
	id := j.Where.Conversation()
	ctx, stop := store.While(ctx, j.Store, conversations.Key(id), j.wanted)
	defer stop()
	var steps agents.Journal
	var wanted bool
	if err := store.View(ctx, j.Store, func(tx *store.Tx) {
		j.past, steps, wanted = loadHistory(tx, id), j.journal().Load(tx), j.wanted(tx)
		if stored, found := inputs.Peek(tx, j.journal()); found {
			j.input = stored
		}
	}); err != nil {
		return err
	}
	reply, err := llm.Reply{}, store.ErrUnwanted
	if wanted {
		reply, err = j.answer(ctx, steps, started)
	}
	if _, explained := errors.AsType[i18n.Explainer](err); err != nil && !explained && !store.Unwanted(ctx, err) {
		return err
	}
	return j.task.Finish(func(tx *store.Tx) { j.conclude(tx, reply, err) })
}

// answer returns an empty reply for a request that is for a goal.
func (j *job) answer(ctx context.Context, steps agents.Journal, started time.Time) (llm.Reply, error) {
	progress := new(agents.Progress)
	if sender, ok := j.Senders[j.Where.Channel]; ok {
		defer sender.Live(ctx, j.Where, j.preview(), func() channels.Markdown { return previewText(progress.Look()) })()
	}
	agent, err := j.intake(ctx, started)
	if err != nil || j.input.Goal != nil {
		return llm.Reply{}, err
	}
	shown, gone, err := j.Porter.Media(j.input.Arrived)
	if err != nil {
		return llm.Reply{}, err
	}
	return agent.Run(ctx, agents.Turn{
		Messages: j.past.messages(j.Language, llm.Message{Role: llm.User, Text: gone + j.prompt(), Media: shown}),
		Journal:  steps,
		Tools:    j.Porter.Tools(agent, j.Where.Channel),
		Progress: progress,
		Record: j.journal().Recorder(j.task, len(steps), func(tx *store.Tx, step agents.Step) bool {
			j.Porter.Post(tx, j.Where, step)
			return j.wanted(tx)
		}),
	})
}

func (j *job) prompt() string { return j.input.Prompt(j.Language, j.input.Arrived) }

// maxPreview is more than one message holds. Past it a preview stays as it is.
const maxPreview = 5000

// previewText puts the tool's line first, where an open code fence cannot swallow it.
func previewText(g agents.Glimpse) channels.Markdown {
	head, _ := text.Head(g.Text, maxPreview)
	switch {
	case g.Tool != "" && g.Reason != "":
		g.Tool += " · " + g.Reason
	case g.Tool == "" && head != "":
		return channels.Markdown(head + " …")
	case g.Tool == "":
		return ""
	}
	return channels.Paragraphs("🔧 _"+channels.Escape(text.Clip(text.OneLine(g.Tool), 120))+"_", channels.Markdown(head))
}

// editHistory does the jobs that need no model.
func (r Runner) editHistory(tx *store.Tx, t turn) {
	past := loadHistory(tx, t.Where.Conversation())
	c, _ := conversations.Get(tx, past.id)
	if t.Reset {
		c.Window = window{After: past.last()}
		outbox.Say(tx, t.Where, channels.Say(r.Language, i18n.NewConversation))
	} else {
		c.Window = past.add(tx, t.Request.Prompt(r.Language, nil), t.Answer)
	}
	conversations.Put(tx, past.id, c)
}
