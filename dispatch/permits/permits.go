// Package permits asks an owner before an agent does what it may not do unasked: run a
// command that is on no list, call a guarded tool, or get a grant for a scoped one.
//
// A turn that asks is parked: its job waits in the store and holds no worker. The
// answer wakes it, and it goes on from its journal. Whatever is not a clear yes, such as
// no answer in time, is a no.
package permits

import (
	"cmp"
	"strings"
	"time"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/dispatch/access"
	"goalpost/dispatch/approvals"
	"goalpost/dispatch/audit"
	"goalpost/dispatch/journal"
	"goalpost/dispatch/outbox"
	"goalpost/goal"
	"goalpost/internal/i18n"
	"goalpost/store"
)

// Kind marks the approvals that [Office.Resolve] takes.
const Kind approvals.Kind = "permit"

// patience is how long a question waits for its answer.
const patience = time.Hour

const (
	once   approvals.Choice = "once"
	always approvals.Choice = "always"
	grant  approvals.Choice = "grant"
	deny   approvals.Choice = "deny"
)

// Office opens and settles petitions.
type Office struct {
	Store    store.Store
	Desk     approvals.Desk
	Rules    access.Rules
	Channels map[channels.Name]channels.Channel
	Language i18n.Language
}

// Asker is a turn that may have to ask.
type Asker struct {
	Journal journal.ID `json:"journal"`
	Agent   agents.ID  `json:"agent"`
	// Goal is empty outside one.
	Goal goal.ID `json:"goal,omitempty"`
	// The turn is on behalf of For, and in Where.
	For   channels.Person  `json:"for"`
	Where channels.Address `json:"where"`
	// Queue and Lane are its job's.
	Queue store.QueueName `json:"queue"`
	Lane  store.Lane      `json:"lane"`
}

// petition is a turn's latest question.
type petition struct {
	Asker
	question
	Approval approvals.ID     `json:"approval"`
	Expires  time.Time        `json:"expires"`
	Answer   approvals.Choice `json:"answer,omitempty"`
	// Denied holds what was refused earlier in the turn, which is not asked again.
	Denied []string `json:"denied,omitempty"`
}

type question struct {
	// Step is the place in the journal of the one call that the answer is for.
	Step int    `json:"step"`
	What string `json:"what"`
	// TTL is set if What is a tool, and a grant of it is asked for.
	TTL time.Duration `json:"ttl,omitempty"`
	// Call is set if What shows a call. It stays the same when only the reason changes.
	Call string `json:"call,omitempty"`
}

// subject is what a denial holds for.
func (q question) subject() string {
	if q.TTL > 0 { // a tool's name, unlike a command, is the same in any letter case
		return strings.ToLower(q.What)
	}
	return cmp.Or(q.Call, q.What)
}

const petitions store.Table[journal.ID, petition] = "petition"

// Resolve carries out the decision on a request of this package's Kind.
func (o Office) Resolve(tx *store.Tx, r approvals.Request) {
	p, _ := petitions.Get(tx, journal.ID(r.Subject))
	if p.Approval != r.ID {
		return
	}
	switch p.Answer = r.Decision.Choice; p.Answer {
	case always:
		Allow(tx, Rule{Agent: p.Agent, What: p.What, By: r.Decision.By.Account(), At: tx.Now()})
	case grant:
		Grant(tx, p.Goal, p.TTL, p.What)
	case deny:
		p.Denied = append(p.Denied, p.subject())
	}
	petitions.Put(tx, p.Journal, p)
	store.Wake(tx, p.Queue, p.Lane)
	audit.Record(tx, audit.Entry{Kind: audit.Permit, Text: o.Language.Text(i18n.LogPermit, r.Decision.By.Name, r.Decision.By.Account(), r.Decision.Label, p.Agent, p.What)})
}

// Waits reports whether a turn waits for an answer.
func Waits(tx *store.Tx, id journal.ID) bool {
	p, found := petitions.Peek(tx, id)
	return found && p.Answer == "" && tx.Now().Before(p.Expires)
}

// Close takes back a turn's question, and wakes the turn if it is parked.
func (o Office) Close(tx *store.Tx, id journal.ID) {
	if p, found := petitions.Get(tx, id); found {
		petitions.Delete(tx, id)
		why := i18n.PermitWithdrawn
		if !tx.Now().Before(p.Expires) {
			why = i18n.CardExpired
		}
		o.Desk.Withdraw(tx, p.Approval, channels.Say(o.Language, why))
		store.Wake(tx, p.Queue, p.Lane)
	}
}

// Audience returns where to ask owners about what a person set going. An owner is asked
// there and then. Otherwise each owner is written to, and a group sees the card as well.
func (o Office) Audience(tx *store.Tx, who channels.Person, where channels.Address) (cards []channels.Address) {
	where = where.Urgently() // a question would expire before quiet hours end
	if o.Rules.IsOwner(tx, who) && where.Channel != outbox.Feed {
		return []channels.Address{where}
	}
	for name, channel := range o.Channels {
		if direct, ok := channel.(channels.DirectMessenger); ok {
			for _, owner := range o.Rules.Owners(tx, name) {
				cards = append(cards, direct.Direct(owner))
			}
		}
	}
	if where.Group && cards != nil {
		cards = append(cards, where)
	}
	return cards
}
