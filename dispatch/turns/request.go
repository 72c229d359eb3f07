package turns

import (
	"cmp"
	"strings"

	"goalpost/agents"
	"goalpost/agents/handbook"
	"goalpost/channels"
	"goalpost/dispatch/attachments"
	"goalpost/goal"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
)

// Request is what a person asks of an agent.
type Request struct {
	Agent       agents.ID             `json:"agent"`
	From        channels.Person       `json:"from"`
	Text        string                `json:"text,omitempty"`
	Quote       *channels.Quote       `json:"quote,omitempty"`
	Attachments []channels.Attachment `json:"attachments,omitempty"`
	Unreadable  bool                  `json:"unreadable,omitempty"`
	// External is set if From is a program, which waits for the answer; see [Await].
	External bool `json:"external,omitempty"`
	// Waiter, if set, is given the answer in place of the chat; see [Commission].
	Waiter *Waiter `json:"waiter,omitempty"`
	// Unprompted marks a report that is only remembered.
	Unprompted bool `json:"unprompted,omitempty"`
	// Fresh starts a new session first.
	Fresh bool `json:"fresh,omitempty"`
	// Compact asks for a summary of the conversation, to stand in its place.
	Compact bool `json:"compact,omitempty"`
	// Relayed, if set, stands in for Text, which is then only its title.
	Relayed *Relayed `json:"relayed,omitempty"`
	// Goal, if set, is given the request and its files, in place of an answer.
	Goal *Errand `json:"goal,omitempty"`
}

func (r Request) awaited() bool { return r.External || r.Waiter != nil }

// Errand is a new goal, or else the goal for which a request is a note.
type Errand struct {
	Contract  goal.Contract `json:"contract,omitzero"`
	PlanFirst bool          `json:"plan_first,omitempty"`
	Grants    []string      `json:"grants,omitempty"`
	// Candidates are the agents that a policy may give it to.
	Candidates []agents.ID `json:"candidates,omitempty"`
	// These are for one that a schedule sets. Context is lines for its prompts.
	Context    string  `json:"context,omitempty"`
	Unattended bool    `json:"unattended,omitempty"`
	Waiter     *Waiter `json:"waiter,omitempty"`

	Steers goal.ID `json:"steers,omitempty"`
	// Answers is the pause that the note is a reply to, if any.
	Answers goal.PauseID `json:"answers,omitempty"`
}

// Scope returns the memory of a conversation, which is its chat's. A program has none.
func Scope(where channels.Address) handbook.Scope {
	if where.Channel == ExternalChannel {
		return ""
	}
	return handbook.Scope(string(where.Channel) + "-" + string(where.Chat))
}

// Files returns the message's files or, if it has none, those of the message that
// it replies to.
func (r Request) Files() []channels.Attachment {
	if len(r.Attachments) == 0 && r.Quote != nil {
		return r.Quote.Attachments
	}
	return r.Attachments
}

// Prompt returns the request as a model reads it. Every line that starts at the
// margin is the gateway's own, so nothing that people write can pose as a sender.
func (r Request) Prompt(lang i18n.Language, files []attachments.File) string {
	if r.Relayed != nil {
		return r.Relayed.Prompt
	}
	head := lang.Text(i18n.HeadFrom, r.From.Name, r.From.Account())
	if r.Compact {
		head = lang.Text(i18n.CompactRequest)
	} else if r.External {
		head = lang.Text(i18n.HeadExternal, r.From.Name)
	}
	prompt := head + "\n" + r.Context(lang, files)
	if r.Text != "" {
		prompt += lang.Text(i18n.HeadMessage) + "\n" + llm.Quote(r.Text)
	}
	return strings.TrimSuffix(prompt, "\n")
}

// legibleScale is the percentage below which small print is likely to be lost.
const legibleScale = 35

// Context returns the lines about what came with the request, which may be none.
func (r Request) Context(lang i18n.Language, files []attachments.File) string {
	var out strings.Builder
	line := func(phrase i18n.Phrase, args ...any) { out.WriteString(lang.Text(phrase, args...) + "\n") }
	if r.Goal != nil {
		out.WriteString(r.Goal.Context)
	}
	if r.External && r.Goal != nil {
		line(i18n.ExternalGoal, r.From.Name)
	}
	switch q := r.Quote; {
	case q == nil:
	case q.Text == "" && len(q.Attachments) > 0 && len(files) > 0:
	case q.Text == "":
		line(i18n.HeadQuoteUnseen)
	case q.Ours:
		line(i18n.HeadQuoteOurs)
		out.WriteString(llm.Quote(q.Text))
	default:
		line(i18n.HeadQuoteOf, cmp.Or(q.Author, "?"))
		out.WriteString(llm.Quote(q.Text))
	}
	for _, file := range files {
		switch {
		case file.Path != "":
			line(i18n.HeadSaved, file.Path, file.Size)
		case file.Kept == "":
			line(i18n.HeadHeard, file.Name)
			out.WriteString(llm.Quote(file.Heard))
		case r.Goal != nil:
			line(i18n.HeadShown, file.Name, file.Type)
		default:
			line(i18n.HeadShownOnce, file.Name, file.Type)
		}
		if file.Scale > 0 && file.Scale < legibleScale {
			line(i18n.HeadScaled, file.Scale)
		}
	}
	if r.Unreadable {
		line(i18n.HeadUnreadable)
	}
	return out.String()
}
