package goals

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/dispatch/attachments"
	"goalpost/dispatch/command"
	"goalpost/dispatch/outbox"
	"goalpost/dispatch/permits"
	"goalpost/dispatch/turns"
	"goalpost/goal"
	"goalpost/internal/i18n"
	"goalpost/internal/text"
	"goalpost/judge/outcome"
	"goalpost/store"
)

const (
	// MaxUnfinished bounds the unfinished goals of one conversation.
	MaxUnfinished = 1000
	// maxTitle leaves a thread's name within any platform's 100 UTF-16 units.
	maxTitle = 44
	// maxGrants fit on one card.
	maxGrants = 10
)

// NoChat is where a goal is set that comes from a form.
var NoChat = channels.Address{Channel: outbox.Feed, Chat: "form"}

// Draft returns the errand of starting a goal, unless a condition is bad.
func (d *Driver) Draft(c command.Command, agent agents.ID) (_ *turns.Errand, refusal channels.Markdown) {
	return d.settings().draft(d.Language, c, d.guardsOf(agent))
}

// DraftOf is Draft for a goal that was not typed in a chat.
func (d *Driver) DraftOf(c command.Command, agent agents.ID) (*turns.Errand, error) {
	return d.settings().DraftOf(d.Language, c, d.guardsOf(agent))
}

// DraftOf is [Driver.DraftOf] under settings and guards that need not be in force.
func (s Settings) DraftOf(lang i18n.Language, c command.Command, guards agents.Guards) (errand *turns.Errand, _ error) {
	refusal := channels.Say(lang, c.Problem)
	if c.Kind == command.GoalCreate {
		errand, refusal = s.draft(lang, c, guards)
	}
	if errand == nil {
		return nil, i18n.Error(i18n.Verbatim, refusal.PlainText())
	}
	return errand, nil
}

func (s Settings) draft(lang i18n.Language, c command.Command, guards agents.Guards) (_ *turns.Errand, refusal channels.Markdown) {
	contract := goal.NewContract(c.Text, c.Criteria)
	var err error
	if contract.Specs, err = outcome.Parse(lang, c.Outcomes, slices.Sorted(maps.Keys(s.Judge.Checks))); err != nil {
		return nil, channels.Say(lang, i18n.GoalBadOutcome, lang.Explain(err))
	}
	for _, tool := range c.Grants {
		if !permits.Grantable(guards, tool) {
			return nil, channels.Say(lang, i18n.GoalBadOutcome, lang.Text(i18n.PermitNotScoped, text.Clip(tool, 80), lang.List(guards.Scoped)))
		}
	}
	grants := slices.Compact(slices.Sorted(slices.Values(c.Grants)))
	if len(grants) > maxGrants {
		return nil, channels.Say(lang, i18n.GoalBadOutcome, lang.Text(i18n.GrantsTooMany, maxGrants))
	}
	return &turns.Errand{Contract: contract, PlanFirst: c.PlanFirst, Grants: grants}, ""
}

// Create starts the request's goal, whose board confirms it. It returns "" if there are too many.
func (d *Driver) Create(tx *store.Tx, where channels.Address, request turns.Request, files []attachments.File) goal.ID {
	if unfinished.Count(tx, unfinishedIn(where)) >= MaxUnfinished {
		return ""
	}
	contract, s := request.Goal.Contract, d.settings()
	terms := goal.Terms{Rounds: s.rounds(contract), WallClock: s.WallClock, Autonomy: s.Autonomy[request.Agent], PlanFirst: request.Goal.PlanFirst, Grants: request.Goal.Grants}
	created, effects := goal.New(freeID(tx), contract, terms, tx.Now())
	r := record{
		Goal: created, Agent: request.Agent, Context: request.Context(d.Language, files), Files: files,
		Origin: where.Plainly(), Creator: request.From, Created: tx.Now(), Unattended: request.Goal.Unattended, Waiter: request.Goal.Waiter, SetBy: where.Via.For,
	}
	d.log(tx, &r, "", i18n.LogCreated, request.From.Name, r.Agent, text.Clip(contract.Objective, shownInLog))
	if s.Planner && r.indivisible() {
		d.log(tx, &r, "", i18n.LogIndivisible)
	}
	d.assign(tx, &r, d.candidates(tx, request, len(files)))
	at := where
	if where.Channel == turns.ExternalChannel || where == NoChat {
		at = d.Proactive.Channel(tx, r.Agent)
	}
	d.place(tx, &r, at, d.remarks(r.Goal, at)...)
	d.perform(tx, &r, effects)
	r.save(tx)
	return r.ID
}

// remarks returns anything else that a goal's creator should be told.
func (d *Driver) remarks(g goal.Goal, where channels.Address) []channels.Message {
	var notes []channels.Markdown
	if !d.settings().Enabled {
		notes = append(notes, d.say(i18n.GoalDispatchOff, g.ID))
	}
	if !d.boardsAreLive(where) && where.Channel != outbox.Feed {
		notes = append(notes, d.say(i18n.GoalBoardFixed, g.ID))
	}
	if g.Contract.Implicit() && len(g.Contract.Specs) == 0 && where.Via.For.ID == "" { // a schedule would say so every time
		notes = append(notes, d.say(i18n.GoalNoCriteria, g.ID))
	}
	if g.Contract.Folded() {
		notes = append(notes, d.say(i18n.GoalCriteriaFolded, goal.MaxCriteria))
	}
	if len(notes) == 0 {
		return nil
	}
	return []channels.Message{{Text: channels.Paragraphs(notes...)}}
}

func (d *Driver) boardsAreLive(where channels.Address) bool {
	_, editable := d.Channels[where.Channel].(channels.Editor)
	return editable
}

// freeID returns an id such as "g7k2m9". The digit keeps it from being a word.
func freeID(tx *store.Tx) goal.ID {
	for {
		id := goal.ID(fmt.Sprintf("g%d%s", rand.N(10), text.Random(4)))
		if _, taken := records.Get(tx, id); !taken {
			return id
		}
	}
}
