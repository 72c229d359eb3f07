// Package delegation lets an agent hand work to those that it is connected to: by asking
// one, by a plan for several at once, or by transferring a request. Each is a wave.
//
// An answer always has a way back. It is the result of the parent's call; or, for a plan
// that a person dispatched, the request of a new turn; or, if it was transferred or came
// late, a message in the thread.
package delegation

import (
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/dispatch/approvals"
	"goalpost/dispatch/blackboard"
	"goalpost/dispatch/outbox"
	"goalpost/dispatch/presence"
	"goalpost/dispatch/room"
	"goalpost/dispatch/waves"
	"goalpost/goal"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/tools"
	"goalpost/store"
)

const (
	asking       waves.Kind = "ask"
	planning     waves.Kind = "plan"
	transferring waves.Kind = "transfer"
)

// Settings are the operator's.
type Settings struct {
	// Patience is how long an agent waits for answers.
	Patience time.Duration
	// Verifier, if set, checks each plan's answers.
	Verifier agents.ID
}

// Relay is something for a conversation's agent that no person wrote.
type Relay struct {
	Agent agents.ID
	Cause waves.Cause
	// Title is for people, and Prompt for the model.
	Title, Prompt string
	// Bundle is the plan whose answers the prompt has, and Request what that was for.
	Bundle  waves.ID
	Request string
	// Said, if set, has been posted already, and is only remembered. Otherwise the agent answers.
	Said string
}

// Office makes the tools, and follows their waves.
type Office struct {
	*waves.Pool
	Desk     approvals.Desk
	Channels map[channels.Name]channels.Channel
	// Relay takes one to its conversation.
	Relay func(*store.Tx, Relay)
	// More returns further tools that any turn may have.
	More func(*store.Tx, Seat, *agents.Agent) []tools.Tool
	// Show puts the state of a goal's wave on its board.
	Show func(*store.Tx, goal.ID, channels.Markdown)

	settings atomic.Pointer[Settings]
}

// Open makes the office the use of its kinds of wave.
func (o *Office) Open(s Settings) {
	o.Configure(s)
	for _, kind := range []waves.Kind{asking, planning, transferring} {
		o.Uses[kind] = o
	}
}

// Configure replaces the settings, for the next wave on.
func (o *Office) Configure(s Settings) { o.settings.Store(&s) }

// file is what the office keeps about a wave.
type file struct {
	// Heard is the last entry of the room before the wave, and Entries has each answer's.
	Heard   int         `json:"heard"`
	Entries map[int]int `json:"entries,omitempty"`

	Verifier agents.ID `json:"verifier,omitempty"`
	// Unverified is why the verifier was not asked.
	Unverified reason `json:"unverified,omitempty"`

	// Draft is the plan as its card shows it, Approval that card's, and By who decided.
	Draft    []waves.Brief `json:"draft,omitempty"`
	Approval approvals.ID  `json:"approval,omitempty"`
	By       string        `json:"by,omitempty"`
	// Version counts the edits, and Request is what the plan is for.
	Version int    `json:"version,omitempty"`
	Request string `json:"request,omitempty"`
	// Abandoned is set once its parent has ended without its answers.
	Abandoned bool `json:"abandoned,omitempty"`
	// Shown is what its card last said.
	Shown channels.Markdown `json:"shown,omitempty"`
}

const files store.Table[waves.ID, file] = "wave-file"

// Sweep implements [waves.Sweeper].
func (*Office) Sweep(tx *store.Tx, w waves.Wave) {
	files.Delete(tx, w.ID)
	limited.Delete(tx, w.Cause.Budget.ID)
	outbox.Forget(tx, cardOf(w.ID))
	if latest, _ := proposals.Get(tx, w.Cause.Where.Conversation()); latest == w.ID {
		proposals.Delete(tx, w.Cause.Where.Conversation())
	}
}

// Seat is a turn that may hand work out.
type Seat struct {
	waves.Caller
	// Direct is set if its answer goes to the chat, so that another's can go in its place.
	Direct bool
}

// Equip gives a turn the tools that reach beyond it, and tells it who is there.
func (o *Office) Equip(tx *store.Tx, seat Seat, agent *agents.Agent, turn *agents.Turn) {
	var heard int
	if len(agent.Team.Connections) > 0 {
		// A turn that resumes must be given what it was given before.
		heard = seat.Cause.Room.Count(tx)
		for _, w := range waves.Children(tx, seat.Journal) {
			f, _ := files.Peek(tx, w.ID)
			heard = min(heard, f.Heard)
		}
	}
	o.equip(tx, seat, heard, agent, turn)
}

func (o *Office) equip(tx *store.Tx, seat Seat, heard int, agent *agents.Agent, turn *agents.Turn) {
	team, log := agent.Team, seat.Cause.Room
	turn.Tools = append(turn.Tools, o.More(tx, seat, agent)...)
	// These change, and so come after all that is cached.
	var context []string
	if len(team.Connections) > 0 {
		turn.Tools = append(turn.Tools, hands{o, seat, team, turn.Request}.tools()...)
		context = append(context, o.roster(tx, team.Connections))
	}
	if team.HearsRoom && (len(team.Connections) > 0 || seat.IsTask()) {
		turn.Tools, context = append(turn.Tools, log.Reader(o.Store, o.Language)), append(context, log.Excerpt(tx, o.Language, heard))
	}
	if team.ReadsBoard && seat.Cause.Scope != "" {
		turn.Tools = append(turn.Tools, blackboard.Tool(o.Language, seat.Caller, o.Agents, team.WritesBoard))
	}
	if told := strings.TrimSpace(strings.Join(context, "\n")); told != "" {
		turn.Request.Text += "\n\n" + told
	}
}

func (o *Office) roster(tx *store.Tx, connections []agents.ID) string {
	entries := make([]string, len(connections))
	for i, id := range connections {
		other, state, role := o.Agents.Get(id), i18n.PresenceRunning, ""
		if other == nil || presence.Stopped(tx, id) {
			state = i18n.PresenceStopped
		}
		if other != nil && other.Team.Role != "" {
			role = " [" + other.Team.Role + "]"
		}
		entries[i] = fmt.Sprintf("%s%s: %s", id, role, o.Language.Text(state))
	}
	return o.Language.Text(i18n.RosterLine, strings.Join(entries, "; "))
}

// Direct implements [waves.Director].
func (o *Office) Direct(tx *store.Tx, job waves.Assignment, agent *agents.Agent, turn *agents.Turn) {
	turn.Request = llm.Message{Role: llm.User, Text: job.Task.Asked(tx)}
	if job.Task.Part == verifying {
		return
	}
	head := i18n.HeadAsked
	if job.Wave.Kind == transferring {
		head = i18n.HeadTransferred
	}
	f, _ := files.Peek(tx, job.Wave.ID)
	person := job.Wave.Cause.For
	turn.Request.Text = o.Language.Text(head, job.Wave.Parent.Agent, person.Name) + "\n" + o.Language.Text(i18n.HeadMessage) + "\n" + strings.TrimSuffix(llm.Quote(turn.Request.Text), "\n")
	o.equip(tx, Seat{Caller: job.Caller, Direct: job.Wave.Kind == transferring}, f.Heard, agent, turn)
}

// Hearsay reports whether a tool's result is only what some agent says.
func Hearsay(tool string) bool {
	return strings.HasPrefix(tool, "ask_") && !strings.Contains(tool, "__") || tool == agents.PlanTool || tool == room.Tool || tool == blackboard.ToolName
}

func (o *Office) say(phrase i18n.Phrase, args ...any) channels.Markdown {
	return channels.Say(o.Language, phrase, args...)
}
