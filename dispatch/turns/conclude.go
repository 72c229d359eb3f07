package turns

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/dispatch/outbox"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/text"
	"goalpost/store"
)

// conclude answers, unless the turn was stopped, and brings the history up to date.
func (j *job) conclude(tx *store.Tx, reply llm.Reply, err error) {
	c, _ := conversations.Get(tx, j.past.id)
	steps := j.journal().Load(tx)
	failure, _ := errors.AsType[*llm.Failure](err)
	var say []channels.Markdown
	var keep bool
	switch {
	case j.Number <= c.Closed:
		if reply.Text = ""; outbox.Previewed(tx, j.preview()) {
			say = append(say, channels.Say(j.Language, i18n.LiveStopped))
		}
	case err != nil && failure == nil:
		say = append(say, channels.Say(j.Language, i18n.FilesRefused, j.Language.Explain(err)))
	case j.input.Goal != nil:
		j.ToGoal(tx, j.Where, j.input.Request, j.input.Arrived)
	default:
		// An unanswered message is kept so that "try again" means something, but not
		// one that the server refused: it would spoil every later request.
		say, keep = j.wording(steps, reply, failure), !llm.IsRefusal(err)
	}
	if keep || steps.Changed() {
		c.Window = j.past.add(tx, j.prompt(), cmp.Or(reply.Text, j.unanswered(steps)))
	}
	if len(steps) > 0 {
		j.journal().Delete(tx)
	}
	j.close(tx, c, say...)
}

// close ends a turn with its last words, of which there may be none.
func (t turn) close(tx *store.Tx, c conversation, say ...channels.Markdown) {
	c.Closed = max(c.Closed, t.Number)
	conversations.Put(tx, t.Where.Conversation(), c)
	t.dropInput(tx)
	var messages []channels.Message
	for _, text := range say {
		if text != "" {
			messages = append(messages, channels.Message{Text: text})
		}
	}
	if len(messages) > 0 {
		outbox.Conclude(tx, t.preview(), t.Where, messages...)
	}
}

// unanswered stands in the history for an answer that was never given.
func (r Runner) unanswered(steps agents.Journal) string {
	var made []string
	for _, call := range steps.Calls() {
		made = append(made, fmt.Sprintf("%s %s (%s)", call.Name, text.Clip(call.Arguments, 120), call.Status))
	}
	return r.Language.Text(i18n.AgentUnanswered, cmp.Or(strings.Join(made, "; "), r.Language.Text(i18n.None)))
}

// wording returns the answer, and the notes that go with it.
func (r Runner) wording(steps agents.Journal, reply llm.Reply, failure *llm.Failure) []channels.Markdown {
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
	return []channels.Markdown{channels.Markdown(cmp.Or(reply.Text, steps.LastText())), channels.Paragraphs(notes...)}
}
