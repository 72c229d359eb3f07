package judge

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"goalpost/goal"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/text"
)

// The bounds of a prompt, in characters. Every cut is marked.
const (
	maxSubmission = 60_000
	// maxRecord is shared out from the latest call backwards. Once it is spent,
	// a call keeps only briefCall of its arguments and of its result.
	maxRecord = 40_000
	maxCall   = 12_000
	briefCall = 200
	maxCalls  = 300
	// maxContents is shared among the files, the goal's own first.
	maxContents = 80_000
)

// Case is all that the judge may know. People's notes to the worker are no part of it.
type Case struct {
	Contract goal.Contract
	// Context and Media are what came with the goal: a quoted message, or files.
	Context   string
	Media     []llm.Media
	Workspace string
	Work      goal.Work
	// Calls is what the tools really did, over all rounds.
	Calls []Call
	// Declared are the files that a team has named as its work, each with the hash that it
	// gave for it if that was wrong.
	Declared map[string]string
	// Feedback is what the judge said about earlier rounds.
	Feedback []string

	// Artifacts, and the rest, are filled in by [Case.Examine].
	Artifacts []Artifact
	// unlisted counts the goal's files beyond those.
	unlisted int
	// missing explains each glob that no file of the goal's satisfies.
	missing []error
}

const failed = "failed"

// Call is one entry of the tool record.
type Call struct {
	Round     int    `json:"round"`
	Tool      string `json:"tool"`
	Status    string `json:"status"`
	Arguments string `json:"arguments"`
	Result    string `json:"result"`
	// Paths are those that it names.
	Paths []string `json:"-"`
}

// workersWords returns all in the case that the worker could have written.
func (c Case) workersWords() []string {
	words := []string{c.Work.Submission, c.Context, jsonLines(c.Work.Claims)}
	for _, call := range c.Calls {
		words = append(words, call.Arguments, call.Result)
	}
	for _, a := range c.Artifacts {
		words = append(words, a.Path, a.Text)
	}
	return words
}

// Account returns the case as a judge reads it, for another who looks at the work before
// its outcome checks have run.
func (c Case) Account(lang i18n.Language) string {
	return (&hearing{Language: lang, Case: c, divisor: 1}).prompt("outcome_checks")
}

// prompt gives the outcome checks in a block of that name.
func (h *hearing) prompt(checks string) string {
	lang := h.Language
	var claims, hint string
	if h.Ledger != LedgerOff {
		claims = h.shorten(jsonLines(h.Work.Claims), maxCall)
	}
	if h.Work.EarlyStop() != "" {
		hint = "\n\n" + lang.Text(i18n.JudgeEarlyStop)
	}
	receipts := jsonLines(h.Artifacts)
	if h.unlisted > 0 {
		receipts += "\n" + lang.Text(i18n.JudgeFilesOmitted, h.unlisted)
	}
	blocks := []llm.Block{
		{Name: "goal", Text: h.Contract.Objective},
		{Name: "criteria", Text: h.Contract.Checklist()},
		{Name: "context", Text: h.shorten(h.Context, maxSubmission)},
		{Name: "worker_working_directory", Text: h.Workspace},
		{Name: checks, Text: h.Contract.Conditions()},
		{Name: "earlier_feedback", Text: strings.Join(h.Feedback, "\n\n")},
		{Name: "tool_record", Text: cmp.Or(h.record(), lang.Text(i18n.None))},
		{Name: "artifact_receipts", Text: receipts},
	}
	blocks = append(append(blocks, h.contents()...),
		llm.Block{Name: "worker_self_report_not_evidence", Text: claims},
		llm.Block{Name: "submission", Text: cmp.Or(h.shorten(h.Work.Submission, maxSubmission), lang.Text(i18n.None))})
	return llm.Blocks(lang, blocks...) + hint
}

// contents gives the goal's own files three quarters of the room, and each file an
// equal share of what the smaller ones leave.
func (h *hearing) contents() (blocks []llm.Block) {
	room := maxContents * 3 / 4
	for _, own := range []bool{true, false} {
		files := slices.DeleteFunc(slices.Clone(h.Artifacts), func(a Artifact) bool { return a.own() != own || a.Text == "" })
		slices.SortStableFunc(files, func(a, b Artifact) int { return len(a.Text) - len(b.Text) })
		for i, file := range files {
			share := room / (len(files) - i)
			shown := h.excerpt(file.Text, file.unread, share)
			room -= min(share, utf8.RuneCountInString(file.Text)*h.divisor)
			blocks = append(blocks, llm.Block{Name: "file", Text: fmt.Sprintf("%q\n%s", file.Path, shown)})
		}
		room += maxContents / 4
	}
	return blocks
}

func (h *hearing) record() string {
	var note string
	omitted := max(0, len(h.Calls)-maxCalls/h.divisor)
	if omitted > 0 {
		note = h.Language.Text(i18n.JudgeCallsOmitted, omitted) + "\n"
	}
	return note + h.lines(h.Calls[omitted:])
}

// lines gives each call one, and shares the room among them.
func (h *hearing) lines(calls []Call) string {
	calls, room := slices.Clone(calls), maxRecord
	// Results first: what was written is among the files.
	for _, field := range []func(*Call) *string{
		func(c *Call) *string { return &c.Result },
		func(c *Call) *string { return &c.Arguments },
	} {
		for i := range slices.Backward(calls) {
			value := field(&calls[i])
			*value = h.shorten(*value, min(max(room, briefCall*h.divisor), maxCall))
			room -= len([]rune(*value)) * h.divisor
		}
	}
	return jsonLines(calls)
}

// jsonLines gives each item one line, so that nothing in one can pose as another.
func jsonLines[T any](items []T) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	for _, item := range items {
		_ = encoder.Encode(item) // strings into a Builder cannot fail
	}
	return strings.TrimSpace(out.String())
}

func (h *hearing) shorten(s string, limit int) string { return h.excerpt(s, 0, limit) }

// excerpt is shorten for the start of a text that has so many unread bytes more.
func (h *hearing) excerpt(s string, unread int64, limit int) string {
	if head, cut := text.Head(s, limit/h.divisor); cut || unread > 0 {
		return head + h.Language.Text(i18n.JudgeTextOmitted, int64(len(s)-len(head))+unread)
	}
	return s
}
