package agents

import (
	"cmp"
	"context"
	"slices"
	"unicode/utf8"

	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/text"
)

// request starts with what never changes and ends with what just did, so that
// servers can cache all but its end.
func (r *run) request() llm.Request {
	request := llm.Request{
		System:   r.Secrets.Hide(r.book.Prompt(r.Language, r.Language.Text(i18n.AgentSystem, r.Workspace.Path()))),
		Messages: r.conversation(), Effort: r.Effort, Research: !r.turn.WordsOnly, ForbidTools: r.turn.WordsOnly,
		Draft: r.turn.Progress.asking(), Meter: r.turn.Meter,
	}
	request.Tools = make([]llm.ToolSpec, len(r.offered))
	for i, tool := range r.offered {
		request.Tools[i] = tool.Spec
	}
	var wrapUp string
	if limit := cmp.Or(r.ToolRounds, DefaultToolRounds); r.rounds >= limit {
		wrapUp = r.Language.Text(i18n.AgentWrapUp, limit)
	} else if r.rounds > 0 && !r.fresh {
		wrapUp = r.Language.Text(i18n.AgentCircling)
	}
	if wrapUp != "" {
		request.ForbidTools, request.Messages = true, append(request.Messages, llm.Message{Role: llm.User, Text: wrapUp})
	}
	return request
}

func (r *run) conversation() []llm.Message {
	messages, preface := slices.Concat(r.turn.Past[r.answer.Dropped:], r.messages), r.turn.Preface
	if r.answer.Dropped > 0 && preface == "" {
		preface = r.Language.Text(i18n.AgentHistoryCut)
	}
	if preface != "" {
		messages[0].Text = preface + "\n\n" + messages[0].Text
	}
	return messages
}

// ask does not send what is known not to fit: some servers would cut it in silence.
func (r *run) ask(ctx context.Context, request llm.Request) (llm.Reply, error) {
	if r.ContextTokens > 0 {
		if size := llm.Estimate(request).Input; size > r.ContextTokens {
			return llm.Reply{}, &llm.Failure{Kind: llm.Overflow, Detail: r.Language.Text(i18n.ContextTooSmall, size, r.ContextTokens)}
		}
	}
	return r.Model.Complete(ctx, request)
}

// squeezes are the characters that are left of the turn's older results, and of its
// latest, each time that those are shortened.
var squeezes = []struct{ older, latest int }{{2000, 1 << 30}, {200, 4000}, {200, 1000}}

// minPreface is the characters that are always left of a summary.
const minPreface = 1000

// squeeze makes the prompt shorter, and reports whether it could. Past exchanges go whole,
// and a summary and results only lose their ends, so no call is ever parted from its result.
func (r *run) squeeze() bool {
	if left := (len(r.turn.Past) - r.answer.Dropped) / 2; left > 0 {
		r.answer.Dropped += 2 * (left - left/3)
		return true
	}
	if r.shorten(&r.turn.Preface, max(minPreface, utf8.RuneCountInString(r.turn.Preface)/2)) {
		return true
	}
	for level := range squeezes {
		shortened, keep := false, squeezes[level].latest
		for i, m := range slices.Backward(r.messages) {
			if m.Role != llm.Tool {
				keep = squeezes[level].older
			} else if r.shorten(&r.messages[i].Text, keep) {
				shortened = true
			}
		}
		if shortened {
			return true
		}
	}
	return false
}

// shorten cuts a text to keep characters and a notice, if that makes it shorter.
func (r *run) shorten(long *string, keep int) (shortened bool) {
	head, _ := text.Head(*long, keep)
	short := head + r.Language.Text(i18n.ResultShortened)
	if shortened = len(short) < len(*long); shortened {
		*long = short
	}
	return shortened
}
