package schedules

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/dispatch/approvals"
	"goalpost/dispatch/audit"
	"goalpost/dispatch/permits"
	"goalpost/internal/child"
	"goalpost/internal/digest"
	"goalpost/internal/i18n"
	"goalpost/internal/text"
	"goalpost/store"
)

// In characters, what a request is given of a pre-check's output, and of an acceptance check's.
const maxMaterial, maxObjection = 8000, 500

// Probe is a command whose first line is a signal or not. Its exit code says nothing: a
// monitor often exits with 1 just when it has found something.
type Probe struct {
	Args    []string      `json:"args"`
	Signal  string        `json:"signal"`
	Timeout time.Duration `json:"timeout"`
}

// reading is what a probe printed, or why it gave no answer.
type reading struct {
	signalled   bool
	first, rest string
	// complaint is set if it failed, and printed only to standard error.
	complaint string
	err       error
}

// head keeps the start of what is written to it, with room for a secret across the cut.
type head struct{ kept bytes.Buffer }

func (h *head) Write(p []byte) (int, error) {
	h.kept.Write(p[:min(len(p), 4*maxMaterial+child.LongestSecret-h.kept.Len())])
	return len(p), nil
}

// probe runs one in the agent's folder: in the work folder, it might load what the agent has
// put there. With no command, the signal is given.
func (k *Keeper) probe(ctx context.Context, id agents.ID, p Probe, input string) reading {
	if p.Args == nil {
		return reading{signalled: true}
	}
	agent, err := k.Router.Agents.Find(id)
	if err == nil { // it may have been changed or revoked since the firing began
		err = store.View(ctx, k.Store, func(tx *store.Tx) {
			if !permits.Allowed(tx, p.rule(id)) {
				tx.Fail(i18n.Error(i18n.ProbeUnapproved))
			}
		})
	}
	if err != nil {
		return reading{err: err}
	}
	ctx, cancel := context.WithTimeout(ctx, p.Timeout)
	defer cancel()
	var stdout, stderr head
	code, err := child.Command{Args: p.Args, Dir: agent.Shelf.Folder, Secrets: k.Secrets}.Stream(ctx, strings.NewReader(input), &stdout, &stderr)
	first, rest, _ := strings.Cut(strings.TrimPrefix(child.Clean(stdout.kept.Bytes(), k.Secrets), "\ufeff"), "\n")
	first, complaint := strings.TrimSpace(first), text.Clip(text.Printable(child.Clean(stderr.kept.Bytes(), k.Secrets)), maxObjection)
	switch {
	case err != nil:
		return reading{err: err}
	case ctx.Err() != nil:
		return reading{err: i18n.Error(i18n.ProbeTimedOut, k.Language.Span(p.Timeout))}
	case first != p.Signal && (code < 0 || code >= 126): // it was killed, or a shell could not run a part of it
		return reading{err: i18n.Error(i18n.ProbeCrashed, code, cmp.Or(complaint, k.Language.Text(i18n.None)))}
	case code != 0 && stdout.kept.Len() == 0:
		return reading{complaint: complaint}
	}
	return reading{signalled: first == p.Signal, first: text.Clip(text.Printable(first), maxObjection), rest: text.Clip(strings.TrimSpace(rest), maxMaterial)}
}

// rule is what an owner allows. It is stored, and so does not travel with an agent's folder.
func (p Probe) rule(agent agents.ID) permits.Rule {
	return permits.Rule{Agent: agent, What: fmt.Sprintf("schedule %q", p.Args)}
}

// CommandsKind marks the approvals that [Keeper.ResolveCommands] takes.
const CommandsKind approvals.Kind = "schedule_commands"

const confirm, decline approvals.Choice = "yes", "no"

// questions holds the card for each set of commands that has been asked about and not allowed.
const questions store.Table[string, approvals.ID] = "schedule-question"

func (r *record) probes() []Probe {
	return slices.DeleteFunc([]Probe{r.Precheck, r.Acceptance}, func(p Probe) bool { return p.Args == nil })
}

func (r *record) unapproved(tx *store.Tx) bool {
	return slices.ContainsFunc(r.probes(), func(p Probe) bool { return !permits.Allowed(tx, p.rule(r.Agent)) })
}

// question returns what the owners are asked to allow, and its key among the questions.
func (r *record) question() (detail []byte, key string) {
	var rules []permits.Rule
	for _, p := range r.probes() {
		rules = append(rules, p.rule(r.Agent))
	}
	detail, _ = json.Marshal(rules) // strings always encode
	return detail, digest.Of(detail).SHA256
}

// unask withdraws a question's card, if that is open, and forgets that it was asked.
func (k *Keeper) unask(tx *store.Tx, key string) {
	if card, asked := questions.Get(tx, key); asked {
		k.Desk.Withdraw(tx, card, k.say(i18n.CardExpired))
		questions.Delete(tx, key)
	}
}

// approved reports whether all of a schedule's commands are. If not, it asks the owners,
// once, or again if a person insists.
func (k *Keeper) approved(tx *store.Tx, r *record, insist bool) bool {
	if !r.unapproved(tx) {
		return true
	}
	var shown []channels.Markdown
	for _, p := range r.probes() {
		shown = append(shown, channels.Fenced("", fmt.Sprintf("%q", p.Args)))
	}
	detail, key := r.question()
	if _, asked := questions.Get(tx, key); asked && !insist {
		return false
	}
	if cards := k.Office.Audience(tx, r.person(), k.destination(tx, r).Plainly()); cards != nil {
		k.unask(tx, key)
		questions.Put(tx, key, k.Desk.Open(tx, approvals.Request{
			Kind: CommandsKind, Subject: key, Detail: detail, Cards: cards,
			Text:    channels.Paragraphs(k.say(i18n.CommandsTitle, r.ID), channels.Lines(shown...), k.say(i18n.CommandsHint)),
			Options: []approvals.Option{{Choice: confirm, Label: k.Language.Text(i18n.ButtonApprove)}, {Choice: decline, Label: k.Language.Text(i18n.ButtonDeny)}},
		}).ID)
	}
	return false
}

// ResolveCommands carries out the decision on a request of CommandsKind.
func (k *Keeper) ResolveCommands(tx *store.Tx, r approvals.Request) {
	var rules []permits.Rule
	tx.Fail(json.Unmarshal(r.Detail, &rules))
	by := r.Decision.By
	for _, rule := range rules {
		audit.Record(tx, audit.Entry{Kind: audit.Permit, Text: k.Language.Text(i18n.LogPermit, by.Name, by.Account(), r.Decision.Label, rule.Agent, rule.What)})
		if rule.By, rule.At = by.Account(), tx.Now(); r.Decision.Choice == confirm {
			permits.Allow(tx, rule)
			questions.Delete(tx, r.Subject)
		}
	}
}
