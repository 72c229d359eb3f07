package acp

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/tools"
)

const (
	// maxAnswer is in characters.
	maxAnswer = 100_000
	// maxCalls is how many of the latest calls are kept.
	maxCalls = 200
	// noteTool stands for the tool in a deed that only says what is left out.
	noteTool = "gateway"
)

// record is what an agent has said and done so far. It calls the job's Said and
// Using one at a time.
type record struct {
	editor
	job tools.Job

	mu sync.Mutex
	// all is the whole answer, and final its part since the last call began.
	all, final spool
	message    sdk.MessageId
	calls      []*call
	// refused is the line of the last call that was not permitted.
	refused               string
	usage                 llm.Usage
	truncated             bool
	forgotten, unreadable int
}

// notified takes in a notification.
func (r *record) notified(method string, params json.RawMessage) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var piece string
	if method == sdk.ClientMethodSessionUpdate {
		var err error
		if piece, err = r.update(params); err != nil {
			r.unreadable++
		}
	}
	r.job.Said(piece)
}

// update returns the piece of the answer that an update holds, if any. Thoughts,
// plans and kinds yet to be invented are only signs of life.
func (r *record) update(params json.RawMessage) (piece string, err error) {
	var notification struct{ Update json.RawMessage }
	var tag struct{ SessionUpdate string }
	if err := cmp.Or(json.Unmarshal(params, &notification), json.Unmarshal(notification.Update, &tag)); err != nil {
		return "", err
	}
	switch tag.SessionUpdate {
	case "agent_message_chunk":
		var chunk sdk.SessionUpdateAgentMessageChunk
		if err = json.Unmarshal(notification.Update, &chunk); err == nil {
			piece = r.say(chunk)
		}
	case "tool_call", "tool_call_update": // agents do not always send the first, and both have the same members
		var update sdk.ToolCallUpdate
		if err = json.Unmarshal(notification.Update, &update); err == nil {
			r.track(update)
		}
	case "usage_update":
		var update sdk.SessionUsageUpdate
		if err = json.Unmarshal(notification.Update, &update); err == nil && orZero(update.Cost).Currency == "USD" {
			r.usage.Cost = llm.Dollars(min(max(update.Cost.Amount, 0), maxAmount))
		}
	}
	return piece, err
}

func (r *record) say(chunk sdk.SessionUpdateAgentMessageChunk) (piece string) {
	if piece = r.language.Text(i18n.ACPNotText); chunk.Content.Text != nil {
		piece = chunk.Content.Text.Text
	}
	if piece == "" {
		return ""
	}
	var again bool
	if chunk.Meta.Get("reset", &again) == nil && again { // Gemini CLI starts over after a broken stream
		r.final = spool{}
	}
	message := cmp.Or(orZero(chunk.MessageId), r.message)
	if len(r.all.kept) > 0 && (len(r.final.kept) == 0 || message != r.message) {
		piece = "\n\n" + piece
	}
	r.message = message
	r.all.add(piece, maxAnswer, r.secrets)
	r.final.add(piece, maxAnswer, r.secrets)
	if r.all.cut {
		return "" // whoever listens is spared the flood too
	}
	return piece
}

// track applies an update to its call, which it may be the first word of.
func (r *record) track(update sdk.ToolCallUpdate) *call {
	id := hash(string(update.ToolCallId))
	if i := slices.IndexFunc(r.calls, func(c *call) bool { return c.id == id }); i >= 0 {
		r.calls[i].apply(update)
		return r.calls[i]
	}
	if len(r.calls) == maxCalls {
		r.calls = slices.Delete(r.calls, 0, 1)
		r.forgotten++
	}
	c := &call{editor: r.editor, id: id}
	c.apply(update)
	r.calls, r.final = append(r.calls, c), spool{}
	title, _ := update.Title.Value()
	r.job.Using(cmp.Or(r.label(title), c.tool()))
	return c
}

// petition returns what a permission request asks for, and what records the answer.
// The request may leave out all that the agent has told of the call before.
func (r *record) petition(update sdk.ToolCallUpdate) (what string, settle func(refusal string)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	update.Status = sdk.Patch[sdk.ToolCallStatus]{} // later updates may have overtaken it
	c := r.track(update)
	what = c.line()
	return what, func(refusal string) {
		r.mu.Lock()
		defer r.mu.Unlock()
		if c.refusal = refusal; refusal != "" {
			r.refused = what
		}
	}
}

// misread counts a message that could not be read.
func (r *record) misread() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.unreadable++
}

// conclude takes in the answer to the prompt, and returns an error if that is no success.
func (r *record) conclude(answer sdk.PromptResponse) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.usage = r.usage.Plus(tokens(orZero(answer.Usage)))
	switch reason := answer.StopReason; {
	case reason == sdk.StopReasonEndTurn:
	case reason == sdk.StopReasonMaxTokens || reason == sdk.StopReasonMaxTurnRequests:
		r.truncated = true
	case reason == sdk.StopReasonRefusal:
		return i18n.Error(i18n.ACPRefused)
	case reason == sdk.StopReasonCancelled && r.refused != "": // as Codex does when it may not edit
		return i18n.Error(i18n.ACPGaveUp, r.refused)
	default:
		return i18n.Error(i18n.ACPStopped, r.label(string(reason)))
	}
	return nil
}

func (r *record) report() tools.Report {
	r.mu.Lock()
	defer r.mu.Unlock()
	answer := &r.final
	if strings.TrimSpace(string(answer.kept)) == "" {
		answer = &r.all
	}
	report := tools.Report{Text: strings.TrimSpace(answer.text(maxAnswer, r.secrets)), Usage: r.usage}
	report.Truncated = r.truncated || answer.cut
	note := func(phrase i18n.Phrase, count int) {
		if count > 0 {
			report.Deeds = append(report.Deeds, tools.Deed{Tool: noteTool, Result: r.language.Text(phrase, count)})
		}
	}
	note(i18n.JudgeCallsOmitted, r.forgotten)
	note(i18n.ACPUnreadable, r.unreadable)
	resolved, _ := filepath.EvalSymlinks(r.job.Folder) // which fails if the agent has removed it
	for _, c := range r.calls {
		report.Deeds = append(report.Deeds, c.deed([]string{r.job.Folder, resolved}))
	}
	return report
}
