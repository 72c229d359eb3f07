package delegation

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"goalpost/agents"
	"goalpost/dispatch/audit"
	"goalpost/dispatch/waves"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/text"
	"goalpost/internal/tools"
	"goalpost/store"
)

// maxMessage bounds what one agent says to another, and maxTitle a card's line of that.
const maxMessage, maxTitle = 32_000, 80

// hands are one turn's tools.
type hands struct {
	*Office
	seat    Seat
	team    agents.Team
	request llm.Message
}

type message struct {
	tools.Explained
	Message string
}

func (h hands) tools() (all []tools.Tool) {
	word := llm.Schema{Type: "string"}
	parameters := llm.Object(llm.Property{Name: "message", Schema: word}).JSON()
	var ids []string
	for i, to := range h.team.Connections {
		var about string
		if other := h.Agents.Get(to); other != nil {
			about = other.Description
		}
		tool := func(name string, description i18n.Phrase, do func(step int, brief waves.Brief) (tools.Output, error)) {
			all = append(all, tools.Tool{
				Spec: llm.ToolSpec{Name: name, Description: strings.TrimSpace(h.Language.Text(description, to) + " " + about), Parameters: parameters},
				Prepare: tools.Typed(func(m message) (tools.Action, error) {
					brief, err := h.brief(to, m.Message)
					return tools.Action{Commit: func(step int) (tools.Output, error) { return do(step, brief) }}, err
				}),
			})
		}
		if tool(h.team.AskTool(i), i18n.AskTool, h.ask); h.seat.Direct {
			tool(h.team.TransferTool(i), i18n.TransferTool, func(_ int, brief waves.Brief) (tools.Output, error) { return h.transfer(i, brief) })
		}
		ids = append(ids, string(to))
	}
	if len(ids) < 2 {
		return all
	}
	task := llm.Object(llm.Property{Name: "to", Schema: llm.Schema{Type: "string", Enum: ids}}, llm.Property{Name: "message", Schema: word})
	return append(all, tools.Tool{
		Spec: llm.ToolSpec{
			Name: agents.PlanTool, Description: h.Language.Text(i18n.PlanTool),
			Parameters: llm.Object(llm.Property{Name: "tasks", Schema: llm.Schema{Type: "array", Items: &task}}).JSON(),
		},
		Prepare: tools.Typed(h.preparePlan),
	})
}

func (h hands) brief(to agents.ID, said string) (waves.Brief, error) {
	brief, err := newBrief(h.Language, h.team, to, said)
	if media := len(h.request.Media); media > 0 {
		brief.Message = h.Language.Text(i18n.MediaNotForwarded, media) + "\n" + brief.Message
	}
	return brief, err
}

// newBrief drops the characters that a person who reviews it could not see.
func newBrief(lang i18n.Language, team agents.Team, to agents.ID, said string) (waves.Brief, error) {
	to = agents.ID(strings.ToLower(strings.TrimSpace(string(to))))
	said = text.Visible(said)
	switch {
	case !slices.Contains(team.Connections, to):
		return waves.Brief{}, i18n.Error(i18n.NotConnected, text.Clip(string(to), 40), names(lang, team.Connections))
	case said == "":
		return waves.Brief{}, i18n.Error(i18n.FileNeeds, "message")
	case utf8.RuneCountInString(said) > maxMessage:
		return waves.Brief{}, i18n.Error(i18n.ArgumentTooLong, "message", maxMessage)
	}
	start, _ := text.Head(said, 4*maxTitle)
	return waves.Brief{Agent: to, Title: text.Clip(text.OneLine(start), maxTitle), Message: said}, nil
}

func names(lang i18n.Language, ids []agents.ID) string {
	all := make([]string, len(ids))
	for i, id := range ids {
		all[i] = string(id)
	}
	return lang.List(all)
}

// hand gives a wave out, or finds it given, and returns its outcome with the office's file.
func (h hands) hand(w waves.Wave, name string, f file, briefs ...waves.Brief) (outcome waves.Outcome, _ file, err error) {
	outcome, err = h.Await(h.seat.Caller, name, func(tx *store.Tx) {
		if w.Proposed && h.reviewers(tx, w.Cause) == nil {
			tx.Fail(i18n.Error(i18n.PermitNoOwner))
		}
		f.Heard = w.Cause.Room.Count(tx)
		files.Put(tx, w.ID, f)
		if w.Kind == planning && h.team.ReviewsPlans && !w.Proposed {
			why := map[bool]i18n.Phrase{false: i18n.LogReviewSkipped, true: i18n.LogReviewWaived}[w.Cause.Unattended]
			audit.Record(tx, audit.Entry{Kind: audit.ReviewSkipped, Text: h.Language.Text(why, w.ID, h.seat.Agent)})
		}
		h.Spawn(tx, w, briefs...)
	})
	if err == nil {
		err = h.seat.Update(func(tx *store.Tx) { f, _ = files.Peek(tx, w.ID) })
	}
	return outcome, f, err
}

func (h hands) ask(step int, brief waves.Brief) (tools.Output, error) {
	name := strconv.Itoa(step)
	w := h.seat.Draft(asking, name)
	w.Patience = h.settings.Load().Patience
	outcome, f, err := h.hand(w, name, file{}, brief)
	if err != nil {
		return tools.Output{}, err
	}
	r := outcome.Results[0]
	if r.State != waves.Answered {
		return tools.Output{}, i18n.Error(i18n.AskFailed, r.Agent, h.gap(outcome.Wave, r))
	}
	return tools.Output{Text: h.answer(r, f, maxBundle)}, nil
}

// transfer names its wave after the connection, so that a second one to it is the first.
func (h hands) transfer(connection int, brief waves.Brief) (tools.Output, error) {
	name := "t" + strconv.Itoa(connection)
	w := h.seat.Draft(transferring, name)
	w.Detached, w.Cause.Waiting = true, h.seat.Cause.Waiting
	outcome, _, err := h.hand(w, name, file{}, brief)
	if err == nil && outcome.Settled && outcome.Results[0].Run == 0 { // it never began, so the agent must answer after all
		err = i18n.Error(i18n.AskFailed, brief.Agent, h.gap(outcome.Wave, outcome.Results[0]))
	}
	if err != nil {
		return tools.Output{}, err
	}
	return tools.Output{Text: h.Language.Text(i18n.Transferred, brief.Agent), Final: true}, nil
}

func (h hands) preparePlan(a struct {
	tools.Explained
	Tasks []struct {
		To      agents.ID
		Message string
	}
}) (none tools.Action, _ error) {
	if len(a.Tasks) == 0 || len(a.Tasks) > waves.MaxTasks {
		return none, i18n.Error(i18n.PlanSize, waves.MaxTasks)
	}
	briefs := make([]waves.Brief, len(a.Tasks))
	for i, task := range a.Tasks {
		var err error
		if briefs[i], err = h.brief(task.To, task.Message); err != nil {
			return none, err
		}
	}
	return tools.Action{Commit: func(step int) (tools.Output, error) { return h.plan(step, briefs) }}, nil
}

func (h hands) plan(step int, briefs []waves.Brief) (tools.Output, error) {
	name, s := strconv.Itoa(step), h.settings.Load()
	w, f := h.seat.Draft(planning, name), file{Verifier: s.Verifier}
	// An agent that was asked cannot wait for a person: its asker would give up first.
	if w.Patience = s.Patience; h.team.ReviewsPlans && !w.Cause.Unattended && (h.seat.Direct || !h.seat.IsTask()) {
		w.Proposed, w.Detached, f.Draft, briefs = true, h.seat.Direct && !h.seat.IsTask(), briefs, nil
	}
	if w.Detached { // a person's Dispatch makes it a request of its own
		w.Cause.Budget.ID, f.Request = string(w.ID), text.Clip(h.request.Text, maxReviewed)
	}
	if err := reviewable(f.Draft); err != nil {
		return tools.Output{}, err
	}
	outcome, f, err := h.hand(w, name, f, briefs...)
	switch {
	case err != nil:
		return tools.Output{}, err
	case outcome.Detached:
		return tools.Output{Text: h.Language.Text(i18n.PlanProposed), Final: true}, nil
	case len(outcome.Results) == 0:
		return tools.Output{}, i18n.Error(i18n.PlanNotDispatched, cmp.Or(f.By, h.Language.Text(i18n.PlanNobodyDecided)))
	}
	return tools.Output{Text: h.bundle(outcome, f)}, nil
}
