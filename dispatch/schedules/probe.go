package schedules

import (
	"bytes"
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
	err         error
}

// head keeps the start of what is written to it, with room for a secret across the cut.
type head struct{ kept bytes.Buffer }

func (h *head) Write(p []byte) (int, error) {
	h.kept.Write(p[:min(len(p), 4*maxMaterial+child.LongestSecret-h.kept.Len())])
	return len(p), nil
}

// probe runs one in the agent's folder: in the work folder, it might load what the agent has
// put there. With no command, the signal is given.
func (k *Keeper) probe(ctx context.Context, id agents.ID, p Probe) reading {
	if p.Args == nil {
		return reading{signalled: true}
	}
	agent, err := k.Router.Agents.Find(id)
	if err == nil { // it may have been changed or revoked since the firing began
		err = store.View(ctx, k.Store, func(tx *store.Tx) {
			if !permits.Allowed(tx, p.rule(id)) {
				tx.Fail(i18n.Error(i18n.ScheduleUnapproved))
			}
		})
	}
	if err != nil {
		return reading{err: err}
	}
	ctx, cancel := context.WithTimeout(ctx, p.Timeout)
	defer cancel()
	var stdout, stderr head
	code, err := child.Command{Args: p.Args, Dir: agent.Shelf.Folder, Secrets: k.Secrets}.Stream(ctx, &stdout, &stderr)
	first, rest, _ := strings.Cut(strings.TrimPrefix(child.Clean(stdout.kept.Bytes(), k.Secrets), "\ufeff"), "\n")
	switch complaint := text.Printable(child.Clean(stderr.kept.Bytes(), k.Secrets)); {
	case err != nil:
		return reading{err: err}
	case ctx.Err() != nil:
		return reading{err: i18n.Error(i18n.ProbeTimedOut, k.Language.Span(p.Timeout))}
	// A monitor whose script has broken must not pass for one that has nothing to say.
	case code != 0 && stdout.kept.Len() == 0 && complaint != "":
		return reading{err: i18n.Error(i18n.ProbeCrashed, code, text.Clip(complaint, maxObjection))}
	}
	first = strings.TrimSpace(first)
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

// approved reports whether all of a schedule's commands are. If not, it asks the owners,
// once, or again if a person insists.
func (k *Keeper) approved(tx *store.Tx, r *record, insist bool) bool {
	var rules []permits.Rule
	var shown []channels.Markdown
	for _, p := range []Probe{r.Precheck, r.Acceptance} {
		if p.Args != nil {
			rules, shown = append(rules, p.rule(r.Agent)), append(shown, channels.Fenced("", fmt.Sprintf("%q", p.Args)))
		}
	}
	if !slices.ContainsFunc(rules, func(rule permits.Rule) bool { return !permits.Allowed(tx, rule) }) {
		return true
	}
	detail, _ := json.Marshal(rules) // strings always encode
	key := digest.Of(detail).SHA256
	last, asked := questions.Get(tx, key)
	if asked && !insist {
		return false
	}
	if cards := k.Office.Audience(tx, r.person(), k.destination(tx, r).Plainly()); cards != nil {
		k.Desk.Withdraw(tx, last, k.say(i18n.CardExpired))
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
