package blackboard

import (
	"goalpost/agents"
	"goalpost/agents/handbook"
	"goalpost/channels"
	"goalpost/dispatch/command"
	"goalpost/dispatch/presence"
	"goalpost/dispatch/waves"
	"goalpost/internal/i18n"
	"goalpost/store"
)

// Viewer is a person who gives /board.
type Viewer struct {
	Language i18n.Language
	Agents   *agents.Roster
	Where    channels.Address
	Scope    handbook.Scope
	// Tidies is set if they may take notes off the board, and put them back.
	Tidies bool
	// Sees reports whether they may read an agent's notes.
	Sees func(agents.ID) bool

	badges map[agents.ID]i18n.Phrase
}

var headings = map[Column]i18n.Phrase{Doing: i18n.ColumnDoing, OnHold: i18n.ColumnOnHold, Done: i18n.ColumnDone, Trash: i18n.ColumnTrash}

// Command carries out /board, and returns the answer.
func (v Viewer) Command(tx *store.Tx, c command.Board) channels.Markdown {
	b := load(tx, v.Scope)
	v.badges = badges(tx, v.Where)
	n := b.first(func(n note) bool { return n.Number == c.Number && v.Sees(n.Agent) })
	switch {
	case c.Verb == command.List && len(b.Notes) == 0:
		return v.say(i18n.BlackboardEmpty)
	case c.Verb == command.List:
		return v.columns(tx, b, Doing, OnHold, Done)
	case c.Verb == command.Trash:
		return v.columns(tx, b, Trash)
	case c.Verb != command.Clear && n == nil:
		return v.say(i18n.BlackboardNoNumber, c.Number)
	case c.Verb == command.Show:
		return channels.Paragraphs(channels.Lines(v.say(headings[n.Column]), v.line(tx, *n)), channels.Markdown(b.text(tx, n)))
	case !v.Tidies:
		return v.say(i18n.BlackboardNotYours)
	case c.Verb == command.Restore && (n.Column != Trash || b.named(n.Agent, n.Job) != nil):
		return v.say(i18n.BlackboardIsUp, n.Job)
	case c.Verb == command.Restore:
		n.Column = n.Was
		b.save(tx)
		return v.say(i18n.BlackboardRestored, n.Job)
	}
	var moved int
	for i := range b.Notes {
		if other := &b.Notes[i]; other == n && n.Column != Trash || c.Verb == command.Clear && other.Column == Done && v.Sees(other.Agent) {
			other.discard()
			moved++
		}
	}
	b.save(tx)
	return v.say(i18n.BlackboardTrashed, moved)
}

func (v Viewer) columns(tx *store.Tx, b *board, columns ...Column) (all channels.Markdown) {
	for _, column := range columns {
		lines := []channels.Markdown{v.say(headings[column])}
		for _, n := range b.in(column, v.Sees) {
			lines = append(lines, v.line(tx, n))
		}
		if len(lines) == 1 {
			lines = append(lines, v.say(i18n.None))
		}
		all = channels.Paragraphs(all, channels.Lines(lines...))
	}
	return channels.Paragraphs(all, v.say(i18n.BlackboardUsage))
}

// line sets what the gateway sees of a note's owner beside the state that the owner
// gave it, so that a job which was left behind shows.
func (v Viewer) line(tx *store.Tx, n note) channels.Markdown {
	line := v.say(i18n.BlackboardLine, n.Number, n.Agent, n.Job)
	switch {
	case v.Agents.Get(n.Agent) == nil:
		return line + " " + v.say(i18n.BadgeGone)
	case presence.Stopped(tx, n.Agent):
		return line + " " + v.say(i18n.BadgeStopped)
	case n.Column == Doing && v.badges[n.Agent] != (i18n.Phrase{}):
		return line + " " + v.say(v.badges[n.Agent])
	}
	return line
}

func badges(tx *store.Tx, where channels.Address) map[agents.ID]i18n.Phrase {
	all := map[agents.ID]i18n.Phrase{}
	for _, w := range waves.Unfinished(tx, waves.OfConversation(where)) {
		for _, t := range w.Tasks(tx) {
			if !t.State.Ended() {
				all[t.Agent] = i18n.BadgeBusy
			}
		}
		if w.ParentKeepsWork() {
			all[w.Parent.Agent] = map[bool]i18n.Phrase{false: i18n.BadgeBusy, true: i18n.BadgeYourTurn}[w.Proposed]
		}
	}
	return all
}

func (v Viewer) say(phrase i18n.Phrase, args ...any) channels.Markdown {
	return channels.Say(v.Language, phrase, args...)
}

// Note is one as an operator reads it.
type Note struct {
	Scope     handbook.Scope
	Number    int
	Agent     agents.ID
	Job, Text string
	Column    i18n.Phrase
}

// All returns the notes of every chat that are not in the trash, up to a limit.
func All(tx *store.Tx, limit int) (all []Note) {
	for _, b := range boards.Scan(tx, store.Query{}) {
		for _, n := range b.Notes {
			if n.Column != Trash && len(all) < limit {
				all = append(all, Note{b.Scope, n.Number, n.Agent, n.Job, b.text(tx, &n), headings[n.Column]})
			}
		}
	}
	return all
}
