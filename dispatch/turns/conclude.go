package turns

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/dispatch/asides"
	"goalpost/dispatch/outbox"
	"goalpost/dispatch/waves"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/text"
	"goalpost/store"
)

// conclude answers, unless the turn was stopped, and brings the history up to date.
func (j *job) conclude(tx *store.Tx, answer agents.Answer, err error) {
	c, _ := conversations.Get(tx, j.past.id)
	steps, past := j.journal().Load(tx), j.past
	if j.tab != nil {
		past.Prompt = cmp.Or(j.tab.Last().Input, past.Prompt)
		past.Used = past.Used.Plus(j.tab.Used())
		j.tab.Save(tx)
	} else if len(steps) > 0 { // an earlier run's, of a turn that has been stopped since
		j.stray, past = j.stray || past.strays(j.input.Request), past.of(j.input.Agent)
		past.Used = past.Used.Plus(steps.Usage())
	}
	var say []channels.Message
	var keep bool
	switch {
	case !c.wants(j.Number):
		if answer.Text = ""; outbox.Previewed(tx, j.preview()) {
			say = spoken(j.say(i18n.LiveStopped))
		}
	case err != nil && j.agent == nil && !errors.As(err, new(*llm.Failure)):
		say = spoken(j.say(i18n.FilesRefused, j.Language.Explain(err)))
	case j.input.Goal != nil && err == nil:
		if taken := j.ToGoal(tx, j.Where, j.input.Request, j.input.Arrived); taken.Text != "" {
			say = append(say, taken)
		}
	case j.input.Waiter != nil && cmp.Or(answer.Text, steps.LastText()) == "" && !answer.Truncated && err == nil: // it has nothing to report
	case j.input.Compact:
		say = j.compact(&past, answer, err)
	default:
		// An unanswered message is kept so that "try again" means something, but not
		// one that the server refused: it would spoil every later request.
		say, keep = j.wording(&past, steps, answer, err), !llm.IsRefusal(err)
	}
	if j.input.Waiter != nil && c.wants(j.Number) {
		say = j.withHeld(tx, steps, say)
	}
	unused, handedOut := j.dismiss(tx, steps, err != nil, !c.wants(j.Number))
	if say = append(say, unused...); len(say) == 0 && outbox.Previewed(tx, j.preview()) { // or it would seem to be at work for good
		say = []channels.Message{{Text: channels.Escape(steps.LastWord()), Quiet: true}}
	}
	// A session that has a room log must count as used, or the next would inherit it.
	if (keep || handedOut || steps.Changed()) && !j.stray {
		past = past.add(tx, j.input.exchange(j.prompt(), cmp.Or(answer.Text, steps.LastWord(), j.unanswered(steps))))
	}
	if len(steps) > 0 {
		j.journal().Delete(tx)
		j.Office.Close(tx, j.journal())
	}
	if (j.agent != nil || keep || len(steps) > 0) && !j.stray {
		past.save(tx, &c)
	}
	var cause string
	if err != nil {
		cause = j.Language.Explain(err)
	}
	j.close(tx, c, cause, say...)
}

// withHeld adds to an awaited answer what would have been posted on the way, by the agent or those that it asked.
func (j *job) withHeld(tx *store.Tx, steps agents.Journal, say []channels.Message) []channels.Message {
	for _, step := range steps {
		if parcel := step.Parcel(); parcel != nil {
			say = append(say, j.Porter.Message(*parcel))
		}
	}
	for _, task := range waves.Descendants(tx, j.journal()) {
		for _, m := range task.Held {
			if !m.Quiet || len(say) > 0 { // sources alone are no answer
				say = append(say, m)
			}
		}
	}
	return say
}

func spoken(texts ...channels.Markdown) (messages []channels.Message) {
	for _, text := range texts {
		if text != "" {
			messages = append(messages, channels.Message{Text: text})
		}
	}
	return messages
}

// close ends a turn with its last words, of which there may be none.
func (t turn) close(tx *store.Tx, c conversation, cause string, say ...channels.Message) {
	awaited := t.Request.awaited() && c.wants(t.Number)
	c.Closed = max(c.Closed, t.Number)
	c.Dropped = slices.DeleteFunc(c.Dropped, func(number int) bool { return number <= c.Closed })
	conversations.Put(tx, t.Where.Conversation(), c)
	t.dropInput(tx)
	if awaited {
		outcomes.Put(tx, t.journal(), Outcome{say, cause})
		t.Request.Waiter.Wake(tx)
	} else if len(say) > 0 {
		outbox.Conclude(tx, t.preview(), t.Where, say...)
	}
}

// compact puts a summary in place of the history, if the model gave a whole one.
func (j *job) compact(past *history, answer agents.Answer, err error) []channels.Message {
	n := len(past.exchanges)
	switch {
	case n == 0:
		return spoken(j.say(i18n.CompactNothing))
	case err != nil || answer.Truncated || answer.Text == "":
		return spoken(channels.Paragraphs(j.trouble(answer.Reply, err), j.say(i18n.CompactFailed)))
	}
	*past = past.drop(n)
	past.Summary, past.Summed, past.Prompt = text.Clip(answer.Text, maxAnswer), past.After, 0
	var unseen channels.Markdown
	if answer.Dropped > 0 {
		unseen = j.say(i18n.CompactPartly, answer.Dropped/2)
	}
	return spoken(channels.Paragraphs(unseen, j.say(i18n.Compacted, n), channels.Markdown(past.Summary)))
}

// unanswered stands in the history for an answer that was never given.
func (r Runner) unanswered(steps agents.Journal) string {
	var made []string
	for _, call := range steps.Calls() {
		made = append(made, fmt.Sprintf("%s %s (%s)", call.Name, text.Clip(call.Arguments, 120), call.Status))
	}
	return r.Language.Text(i18n.AgentUnanswered, cmp.Or(strings.Join(made, "; "), r.Language.Text(i18n.None)))
}

// trouble says why a reply is not whole, if it is not.
func (r Runner) trouble(reply llm.Reply, err error) channels.Markdown {
	switch {
	case llm.IsRefusal(err) && !llm.IsOverflow(err):
		return channels.Paragraphs(r.say(i18n.CannotAnswer, r.Language.Explain(err)), r.say(i18n.TryNew))
	case err != nil:
		return r.say(i18n.CannotAnswer, r.Language.Explain(err))
	case reply.Truncated:
		return r.say(i18n.TruncatedReply)
	case reply.Text == "":
		return r.say(i18n.EmptyReply)
	}
	return ""
}

// wording returns the answer, and what goes with it.
func (j *job) wording(past *history, steps agents.Journal, answer agents.Answer, err error) []channels.Message {
	notes, beside := []channels.Markdown{j.trouble(answer.Reply, err)}, asides.Of(steps, answer.Reply)
	if steps.LastWord() != "" && err == nil { // others answer in its place
		notes = nil
	} else if answer.Text == "" && steps.Changed() {
		notes = append(notes, j.say(i18n.FilesChanged))
	}
	if answer.Dropped > 0 && err == nil { // otherwise it was the message itself that did not fit
		*past, notes = past.drop(answer.Dropped/2), append(notes, j.say(i18n.HistoryDropped, answer.Dropped/2))
	}
	if beside.Substitute != nil {
		notes = append(notes, j.say(i18n.Warning, asides.Substitution(j.Language, *beside.Substitute)))
	}
	if answer.Lacking != past.Lacking && answer.Lacking != "" {
		notes = append(notes, j.say(i18n.Warning, j.Language.Text(i18n.AsideLacking, answer.Lacking)))
	}
	past.Lacking = answer.Lacking
	// With no final reply, what was said beside the tool calls is all that there
	// is. The rest goes apart, where an open code fence cannot swallow it.
	messages := spoken(channels.Markdown(cmp.Or(answer.Text, steps.LastText())), channels.Paragraphs(notes...))
	if j.agent == nil || !j.agent.ShowThinking {
		beside.Thinking = ""
	}
	for _, aside := range spoken(beside.Sources(j.Language), beside.Thoughts(j.Language)) {
		aside.Quiet = true
		messages = append(messages, aside)
	}
	return messages
}
