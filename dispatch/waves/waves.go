// Package waves runs the work that one job hands to others: delegation, plans, sub-goals
// and the members of a team.
//
// A wave is some tasks with one parent. Each task is a durable job that draws on the
// budget of the request or goal that caused it, and may be the parent of further waves.
// A parent that waits is parked in the store, and holds neither a worker nor a slot.
//
//	Await → pending → queued → running ⇄ parked → ended → tally → the parent wakes
//
// A task writes only its own record. All that follows from a change, for its siblings,
// its parent or a card, is done by the tally, in the wave's own lane. What a kind of wave
// means is up to its [Use].
package waves

import (
	"fmt"
	"slices"
	"time"

	"goalpost/agents"
	"goalpost/agents/handbook"
	"goalpost/channels"
	"goalpost/dispatch/fair"
	"goalpost/dispatch/journal"
	"goalpost/dispatch/room"
	"goalpost/dispatch/spend"
	"goalpost/goal"
	"goalpost/internal/llm"
	"goalpost/store"
)

// ID is its parent's journal, ">" and a name, and a task's id is that, "." and a number.
// So all that descends from a turn has ids that start with the turn's.
type ID string

func under(parent journal.ID) string { return string(parent) + ">" }

// Kind says what a wave is for.
type Kind string

// Family is the waves that are stopped together: a goal's, or else a conversation's.
type Family string

// OfGoal returns a goal's family.
func OfGoal(id goal.ID) Family { return Family("goal:" + id) }

// OfConversation returns a conversation's.
func OfConversation(where channels.Address) Family { return Family(where.Conversation()) }

// Cause is the request or goal that a wave is part of, and how far from that it is.
type Cause struct {
	Where channels.Address `json:"where"`
	For   channels.Person  `json:"for"`
	// Goal is empty outside one. Tasks that were cut short go on with its next Attempt.
	Goal    goal.ID      `json:"goal,omitempty"`
	Attempt goal.Attempt `json:"attempt,omitempty"`
	Budget  spend.Budget `json:"budget"`
	// Scope is the chat's memory and blackboard, and Room the conversation's log.
	Scope handbook.Scope `json:"scope,omitempty"`
	Room  room.ID        `json:"room"`
	// Unattended lets plans run without review.
	Unattended bool `json:"unattended,omitempty"`
	// Hops counts how often the work has changed hands, and Waiting are the agents that wait for it.
	Hops    int         `json:"hops,omitempty"`
	Waiting []agents.ID `json:"waiting,omitempty"`
}

// Family returns the family of its waves.
func (c Cause) Family() Family {
	if c.Goal != "" {
		return OfGoal(c.Goal)
	}
	return OfConversation(c.Where)
}

// Parent is the job that a wave came from.
type Parent struct {
	Journal journal.ID      `json:"journal"`
	Agent   agents.ID       `json:"agent"`
	Queue   store.QueueName `json:"queue"`
	Lane    store.Lane      `json:"lane"`
}

// Wave returns the id of the parent's wave of that name.
func (p Parent) Wave(name string) ID { return ID(under(p.Journal) + name) }

// IsTask reports whether the parent is itself a task of some wave.
func (p Parent) IsTask() bool { return p.Queue == store.QueueName(runs) }

// Wave is the tasks that a parent has handed out at once.
type Wave struct {
	ID     ID     `json:"id"`
	Kind   Kind   `json:"kind"`
	Parent Parent `json:"parent"`
	// Cause is that of its tasks.
	Cause Cause `json:"cause"`
	// Detached is set if the parent does not wait.
	Detached bool `json:"detached,omitempty"`
	// Patience, unless 0, is how long the tasks may take. Those that are still running
	// then go on, and are Late.
	Patience  time.Duration `json:"patience,omitempty"`
	NotBefore time.Time     `json:"not_before,omitzero"`
	// Insists makes a goal's next attempt start again the tasks that failed, and not only those that were stopped.
	Insists bool `json:"insists,omitempty"`
	// Proposed holds it back, with no tasks, until [Pool.Dispatch] or for a day.
	Proposed bool `json:"proposed,omitempty"`

	Since    time.Time `json:"since"`
	Deadline time.Time `json:"deadline,omitzero"`
	// Seen has each task's state as of the last tally.
	Seen []State `json:"seen,omitempty"`
	Late []int   `json:"late,omitempty"`
	// Settled is set once every task has ended or is late, and Closed once all have ended.
	Settled   bool `json:"settled,omitempty"`
	Closed    bool `json:"closed,omitempty"`
	Cancelled bool `json:"cancelled,omitempty"`
	// Dismissed is set if what cancelled it was the stop of an agent, and not of the request.
	Dismissed bool `json:"dismissed,omitempty"`
}

// ParentKeepsWork reports whether the work is still the parent's. Once transferred, it is not.
func (w *Wave) ParentKeepsWork() bool { return slices.Contains(w.Cause.Waiting, w.Parent.Agent) }

func (w *Wave) task(index int) journal.ID { return journal.ID(fmt.Sprintf("%s.%02d", w.ID, index)) }

// Brief is what a task is to do.
type Brief struct {
	Agent agents.ID `json:"agent"`
	// Title is one short line, for people.
	Title   string `json:"title,omitempty"`
	Message string `json:"message,omitempty"`
	// After are the tasks of the same wave that must have answered first.
	After []int `json:"after,omitempty"`
	// Barred, if set, is why it must not run.
	Barred string `json:"barred,omitempty"`
	// Part is the wave's own word for what the task is. Model and Effort, if set, replace the agent's.
	Part   string     `json:"part,omitempty"`
	Model  string     `json:"model,omitempty"`
	Effort llm.Effort `json:"effort,omitempty"`
}

// Task is a brief and what has come of it. Its Message and its answer are stored apart,
// since it is read at every change of a sibling.
type Task struct {
	Brief
	ID    journal.ID `json:"id"`
	Wave  ID         `json:"wave"`
	Index int        `json:"index"`
	State State      `json:"state"`
	// Note is plain text: why it gave no answer, or what else people should know.
	Note string `json:"note,omitempty"`
	// Span is the cap that an Exhausted task met.
	Span spend.Span `json:"span,omitempty"`
	// DeadEnd is set if it would fail the same way again.
	DeadEnd bool `json:"dead_end,omitempty"`

	// Held is what it would have posted, were it not part of a scheduled run, which posts only its result.
	Held []channels.Message `json:"held,omitempty"`

	// Run numbers its jobs, so that one from before a revival does nothing.
	Run int `json:"run,omitempty"`
	// Ticket is its place in the queue, and Expires when it gives that up.
	Ticket  string     `json:"ticket,omitempty"`
	Place   fair.Place `json:"place,omitzero"`
	Expires time.Time  `json:"expires,omitzero"`
	// Process names the run of the gateway that is at work on a goal's task.
	Process string `json:"process,omitempty"`
}

// State is where a task stands.
type State string

// A task is in one of these until it ends.
const (
	Pending  State = "pending" // for the tasks that it comes after
	Queued   State = "queued"  // for a slot
	Running  State = "running"
	Parked   State = "parked" // for an owner, or for a wave of its own
	Stopping State = "stopping"
)

// The ways in which it ends.
const (
	Answered   State = "answered"
	Silent     State = "no_answer"
	Failed     State = "failed"
	Exhausted  State = "budget_exhausted"
	Absent     State = "agent_stopped"
	Circular   State = "waiting_cycle"
	TooFar     State = "limit_reached" // of hops, depth or tasks
	Refused    State = "refused"       // by a full queue
	TimedOut   State = "timed_out"
	Blocked    State = "blocked"    // by a task that it comes after
	Obstructed State = "obstructed" // by something that takes a person
	Stopped    State = "stopped"
)

// Ended reports whether the task does nothing more.
func (s State) Ended() bool {
	return s != "" && s != Pending && s != Queued && s != Running && s != Parked && s != Stopping
}

// Finished is true of a task that said nothing, too: what it left undone is for a judge to see.
func (s State) Finished() bool { return s == Answered || s == Silent }

// Result is a task as its parent is told of it.
type Result struct {
	Task
	Answer string
}

const (
	waves    store.Table[ID, Wave]                   = "wave"
	tasks    store.Table[journal.ID, Task]           = "task"
	messages store.Table[journal.ID, string]         = "task-message"
	answers  store.Table[journal.ID, string]         = "task-answer"
	lookups  store.Table[journal.ID, *llm.Grounding] = "task-lookups"
	// open lists each family's waves until they close. It is one record, so that a stop
	// cannot miss a wave that begins at the same moment.
	open store.Table[Family, []ID] = "wave-open"
)

// Find returns a wave.
func Find(tx *store.Tx, id ID) (Wave, bool) { return waves.Get(tx, id) }

// Asked returns its message.
func (t Task) Asked(tx *store.Tx) string {
	message, _ := messages.Peek(tx, t.ID)
	return message
}

// Said returns its answer, or "".
func (t Task) Said(tx *store.Tx) string {
	answer, _ := answers.Peek(tx, t.ID)
	return answer
}

// LookedUp returns what a provider's own tools found for a goal's task, or nil.
func (t Task) LookedUp(tx *store.Tx) *llm.Grounding {
	found, _ := lookups.Peek(tx, t.ID)
	return found
}

// Tasks returns the wave's, in order.
func (w *Wave) Tasks(tx *store.Tx) []Task {
	all := make([]Task, len(w.Seen))
	for i := range all {
		all[i], _ = tasks.Peek(tx, w.task(i))
	}
	return all
}

// Descendants returns every task that a turn has caused.
func Descendants(tx *store.Tx, of journal.ID) []Task {
	return tasks.Scan(tx, store.Query{Prefix: under(of)})
}

// Children returns the waves that a turn itself has handed out.
func Children(tx *store.Tx, of journal.ID) (own []Wave) {
	for _, w := range waves.Scan(tx, store.Query{Prefix: under(of)}) {
		if w.Parent.Journal == of {
			own = append(own, w)
		}
	}
	return own
}

// Unfinished returns a family's waves that have not closed.
func Unfinished(tx *store.Tx, family Family) (all []Wave) {
	ids, _ := open.Get(tx, family)
	for _, id := range ids {
		w, _ := waves.Get(tx, id)
		all = append(all, w)
	}
	return all
}
