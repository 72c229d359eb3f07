package goals

import (
	"slices"
	"strings"
	"time"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/dispatch/approvals"
	"goalpost/dispatch/asides"
	"goalpost/dispatch/attachments"
	"goalpost/dispatch/fair"
	"goalpost/dispatch/journal"
	"goalpost/dispatch/outbox"
	"goalpost/dispatch/spend"
	"goalpost/dispatch/turns"
	"goalpost/goal"
	"goalpost/internal/llm"
	"goalpost/store"
)

// record is a goal, and where it lives.
type record struct {
	goal.Goal
	Agent agents.ID `json:"agent"`
	// Context tells models what came with the goal: a quoted message, or Files.
	Context string             `json:"context,omitempty"`
	Files   []attachments.File `json:"files,omitempty"`
	// NoteFiles came with notes, and so are for the worker alone.
	NoteFiles []attachments.File `json:"note_files,omitempty"`

	// Origin is where the goal was set. Its Board is there too, unless that is no chat or is
	// gone, which Moves counts. Everything else goes to Home, which is the board's thread or
	// else the same place.
	Board   channels.Address `json:"board"`
	Moves   int              `json:"moves,omitempty"`
	Origin  channels.Address `json:"origin"`
	Home    channels.Address `json:"home"`
	Creator channels.Person  `json:"creator"`
	Created time.Time        `json:"created"`
	// A schedule that it was SetBy may have let its plans run without review, and waits for its end.
	SetBy      channels.Owner `json:"set_by,omitzero"`
	Unattended bool           `json:"unattended,omitempty"`
	Waiter     *turns.Waiter  `json:"waiter,omitempty"`
	// Ticket is the goal's key in the waiting list while it is queued, and begins with its Place.
	Ticket string     `json:"ticket,omitempty"`
	Place  fair.Place `json:"place,omitzero"`
	// Question and its buttons are the latest that a person was asked.
	Question        approvals.ID        `json:"question,omitempty"`
	QuestionButtons [][]channels.Button `json:"question_buttons,omitempty"`

	// Parked is set while its round waits for an owner's permission.
	Parked bool `json:"parked,omitempty"`
	// Yielded is set while its round waits with no slot: for sub-goals, a task's permit or its agent's folder.
	Yielded bool `json:"yielded,omitempty"`
	// Used is by all its calls and its helpers', and Earlier by those before a person last
	// renewed its cap, which Renewals counts. A sub-goal counts only its own, and draws on its parent's Budget.
	Used     llm.Usage    `json:"used,omitzero"`
	Earlier  llm.Usage    `json:"earlier,omitzero"`
	Renewals int          `json:"renewals,omitempty"`
	Budget   spend.Budget `json:"budget,omitzero"`
	// Lookups are those of the provider's own tools.
	Lookups asides.Asides `json:"lookups,omitzero"`
	// Warned holds the notices that are given once.
	Warned []string `json:"warned,omitempty"`

	// Candidates are set until a model has chosen among them, and Assigned once a policy has.
	Candidates []agents.ID `json:"candidates,omitempty"`
	Assigned   bool        `json:"assigned,omitempty"`
	Team       team        `json:"team,omitzero"`
	Graph      graph       `json:"graph,omitzero"`
	// Helpers is the board's part about its delegates or its team.
	Helpers channels.Markdown `json:"helpers,omitempty"`
	// A sub-goal has a Parent, and is a Task of that one's. It shows only on that one's
	// board, and Retries counts how often a person has had it try again.
	Parent  goal.ID    `json:"parent,omitempty"`
	Task    journal.ID `json:"task,omitempty"`
	Retries int        `json:"retries,omitempty"`

	// Listed is its place in its column.
	Listed Cursor `json:"listed,omitempty"`
	// Logged counts the timeline's entries.
	Logged int `json:"logged"`
	// Noticed is the latest round of which people were told that it is slow.
	Noticed        int      `json:"noticed,omitempty"`
	InvalidReports int      `json:"invalid_reports,omitempty"`
	Outlook        outlook  `json:"outlook,omitzero"`
	Shipping       shipping `json:"shipping,omitzero"`
	// Touched is set once a tool has set out to change a file.
	Touched bool `json:"touched,omitempty"`
	// Undoing is set while its files are being put back, and no attempt may begin.
	Undoing bool `json:"undoing,omitempty"`
	// UndoneBy names the last person to undo its changes.
	UndoneBy string `json:"undone_by,omitempty"`
}

const (
	records store.Table[goal.ID, record] = "goal"
	// unfinished lists each conversation's goals, oldest first, until they end.
	unfinished store.Table[string, goal.ID] = "goal-unfinished"
	// newest is each conversation's last goal.
	newest store.Table[channels.ConversationID, goal.ID] = "goal-newest"
)

func unfinishedIn(where channels.Address) store.Query {
	return store.Query{Prefix: string(where.Conversation()) + "/"}
}

func (r *record) unfinishedKey(place channels.Address) string {
	return unfinishedIn(place).Prefix + store.Moment(r.Created) + string(r.ID)
}

// places returns the conversations that the goal belongs to.
func (r *record) places() []channels.Address {
	return slices.Compact([]channels.Address{r.Origin, r.Board.Plainly(), r.Home.Plainly()})
}

func (r *record) belongsTo(where channels.Address) bool {
	return slices.ContainsFunc(r.places(), where.Same)
}

const boardHandle = "board:"

func (r *record) handle() outbox.Handle {
	return outbox.Handle(boardHandle + string(r.ID) + strings.Repeat("+", r.Moves))
}

// ping names the creator if the goal has a thread, which they may not follow.
func (r *record) ping() channels.UserID {
	if r.Home == r.Board || !r.Home.Group || r.Creator.Channel != r.Home.Channel {
		return ""
	}
	return r.Creator.ID
}
