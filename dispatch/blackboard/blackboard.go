// Package blackboard keeps agents' working notes: one for each job, in the column of its
// state. Each chat has a board. Agents write only their own notes, and people tidy it. A note
// can be read by whoever could reach its agent anyway. Nothing on it enters a prompt unless an agent asks.
package blackboard

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"goalpost/agents"
	"goalpost/agents/handbook"
	"goalpost/internal/i18n"
	"goalpost/store"
)

// The bounds of a board, of a note and of its name, the last two in characters.
const maxNotes, maxNote, maxJob = 200, 12_000, 80

// Column is the state of a job.
type Column string

// The columns. A note stays in the trash until its room is needed.
const (
	Doing  Column = "doing"
	OnHold Column = "on-hold"
	Done   Column = "done"
	Trash  Column = "trash"
)

// note is all but its text, which is stored apart.
type note struct {
	Number int       `json:"number"`
	Agent  agents.ID `json:"agent"`
	Job    string    `json:"job"`
	Column Column    `json:"column"`
	// Was is where it was before the trash.
	Was Column `json:"was,omitempty"`
}

func (n *note) discard() { n.Column, n.Was = Trash, n.Column }

type board struct {
	Scope handbook.Scope `json:"scope"`
	Notes []note         `json:"notes"`
	Last  int            `json:"last"`
}

const (
	boards store.Table[handbook.Scope, board] = "blackboard"
	texts  store.Table[string, string]        = "blackboard-note"
)

func load(tx *store.Tx, scope handbook.Scope) *board {
	b, _ := boards.Get(tx, scope)
	b.Scope = scope
	return &b
}

func (b *board) save(tx *store.Tx) { boards.Put(tx, b.Scope, *b) }

func (b *board) key(n *note) string { return string(b.Scope) + "/" + strconv.Itoa(n.Number) }

func (b *board) text(tx *store.Tx, n *note) string {
	content, _ := texts.Get(tx, b.key(n))
	return content
}

func (b *board) first(is func(note) bool) *note {
	if i := slices.IndexFunc(b.Notes, is); i >= 0 {
		return &b.Notes[i]
	}
	return nil
}

// named returns an agent's note for a job, however that is spelt, or nil.
func (b *board) named(agent agents.ID, job string) *note {
	return b.first(func(n note) bool {
		return n.Agent == agent && n.Column != Trash && strings.EqualFold(width.Fold.String(n.Job), width.Fold.String(job))
	})
}

func (b *board) in(column Column, sees func(agents.ID) bool) []note {
	return slices.DeleteFunc(slices.Clone(b.Notes), func(n note) bool { return n.Column != column || !sees(n.Agent) })
}

func (b *board) add(tx *store.Tx, agent agents.ID, job, content string) error {
	if len(b.Notes) >= maxNotes {
		oldest := slices.IndexFunc(b.Notes, func(n note) bool { return n.Column == Trash })
		if oldest < 0 {
			return i18n.Error(i18n.BlackboardFull, maxNotes)
		}
		texts.Delete(tx, b.key(&b.Notes[oldest]))
		b.Notes = slices.Delete(b.Notes, oldest, oldest+1)
	}
	b.Last++
	n := note{Number: b.Last, Agent: agent, Job: job, Column: Doing}
	b.Notes = append(b.Notes, n)
	texts.Put(tx, b.key(&n), content)
	return nil
}
