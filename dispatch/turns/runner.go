package turns

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"goalpost/agents"
	"goalpost/channels"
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
	Agent    *agents.Agent
	Language i18n.Language
	// Senders show that the agent is typing.
	Senders map[channels.Name]*outbox.Sender
}

// Serve runs turns until ctx ends. One that is cut off resumes at the next start.
func (r Runner) Serve(ctx context.Context) {
	store.Worker[turn]{Queue: queue, Limit: maxRunning, Run: r.run, GiveUp: func(tx *store.Tx, t turn) {
		outbox.Say(tx, t.Where, channels.Say(r.Language, i18n.InternalError))
		c, _ := conversations.Get(tx, t.Where.Conversation())
		c.Closed = max(c.Closed, t.Number)
		conversations.Put(tx, t.Where.Conversation(), c)
	}}.Serve(ctx, r.Store)
}

func (t turn) journal() journal.ID {
	return journal.ID(fmt.Sprintf("turn:%s:%d", t.Where.Conversation(), t.Number))
}

func (r Runner) run(ctx context.Context, task store.Task, t turn) error {
	id := t.Where.Conversation()
	if t.Number == 0 {
		return task.Finish(func(tx *store.Tx) { r.editHistory(tx, t) })
	}
	turnCtx, stop := store.While(ctx, r.Store, conversations.Key(id), t.wanted)
	defer stop()
	var past history
	var steps agents.Journal
	var wanted bool
	if err := store.View(ctx, r.Store, func(tx *store.Tx) {
		past, steps, wanted = loadHistory(tx, id), t.journal().Load(tx), t.wanted(tx)
	}); err != nil {
		return err
	}
	if !wanted {
		return task.Finish(func(tx *store.Tx) { r.conclude(tx, t, past, llm.Reply{}, nil) })
	}
	if sender, ok := r.Senders[t.Where.Channel]; ok {
		defer sender.Typing(turnCtx, t.Where)()
	}
	reply, err := r.Agent.Run(turnCtx, agents.Turn{
		Messages: past.messages(r.Language, t.Text),
		Journal:  steps,
		Record:   t.journal().Recorder(task, len(steps), func(tx *store.Tx, _ agents.Step) bool { return t.wanted(tx) }),
	})
	failure, _ := errors.AsType[*llm.Failure](err)
	if err != nil && failure == nil && !store.Unwanted(turnCtx, err) {
		return err
	}
	return task.Finish(func(tx *store.Tx) { r.conclude(tx, t, past, reply, failure) })
}

// editHistory does the jobs that need no model.
func (r Runner) editHistory(tx *store.Tx, t turn) {
	past := loadHistory(tx, t.Where.Conversation())
	c, _ := conversations.Get(tx, past.id)
	if t.Reset {
		c.Window = window{After: past.last()}
		outbox.Say(tx, t.Where, channels.Say(r.Language, i18n.NewConversation))
	} else {
		c.Window = past.add(tx, t.Text, t.Answer)
	}
	conversations.Put(tx, past.id, c)
}

// conclude answers, unless the turn was stopped, and brings the history up to date.
func (r Runner) conclude(tx *store.Tx, t turn, past history, reply llm.Reply, failure *llm.Failure) {
	c, _ := conversations.Get(tx, past.id)
	stopped := t.Number <= c.Closed
	steps := t.journal().Load(tx)
	if stopped {
		reply.Text = ""
	} else {
		r.answer(tx, t.Where, steps, reply, failure)
		c.Closed = t.Number
	}
	// An unanswered message is kept so that "try again" means something, but not
	// one that the server refused: it would spoil every later request.
	keep := !stopped && (failure == nil || failure.Kind != llm.Refused)
	if reply.Text == "" {
		var made []string
		for _, call := range steps.Calls() {
			made = append(made, fmt.Sprintf("%s %s (%s)", call.Name, text.Clip(call.Arguments, 120), call.Status))
		}
		keep = keep || steps.Changed()
		reply.Text = r.Language.Text(i18n.AgentUnanswered, cmp.Or(strings.Join(made, "; "), r.Language.Text(i18n.None)))
	}
	if keep {
		c.Window = past.add(tx, t.Text, reply.Text)
	}
	conversations.Put(tx, past.id, c)
	if len(steps) > 0 {
		t.journal().Delete(tx)
	}
}

func (r Runner) answer(tx *store.Tx, to channels.Address, steps agents.Journal, reply llm.Reply, failure *llm.Failure) {
	var notes []channels.Markdown
	note := func(phrase i18n.Phrase, args ...any) {
		notes = append(notes, channels.Say(r.Language, phrase, args...))
	}
	switch {
	case failure != nil:
		if note(i18n.CannotAnswer, failure.Explain(r.Language)); failure.Kind == llm.Refused {
			note(i18n.TryNew)
		}
	case reply.Truncated:
		note(i18n.TruncatedReply)
	case reply.Text == "":
		note(i18n.EmptyReply)
	}
	if reply.Text == "" && steps.Changed() {
		note(i18n.FilesChanged)
	}
	// With no final reply, what was said beside the tool calls is all that there
	// is. Notes go apart, where an open code fence cannot swallow them.
	for _, message := range []channels.Markdown{channels.Markdown(cmp.Or(reply.Text, steps.LastText())), channels.Paragraphs(notes...)} {
		if message != "" {
			outbox.Say(tx, to, message)
		}
	}
}
