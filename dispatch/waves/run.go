package waves

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/dispatch/asides"
	"goalpost/dispatch/folders"
	"goalpost/dispatch/journal"
	"goalpost/dispatch/outbox"
	"goalpost/dispatch/permits"
	"goalpost/dispatch/presence"
	"goalpost/dispatch/spend"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/store"
)

// run is a job: a task's turn.
type run struct {
	Task   journal.ID `json:"task"`
	Number int        `json:"number"`
}

// runs has a lane for each task.
const runs store.Queue[run] = "task-run"

func (r run) wanted(tx *store.Tx) bool {
	t, _ := tasks.Get(tx, r.Task)
	return t.Run == r.Number && (t.State == Running || t.State == Parked)
}

func (p *Pool) serveRuns(ctx context.Context) {
	// The cap may have been raised since the last run.
	if err := store.Update(ctx, p.Store, func(tx *store.Tx) {
		if waiting.Count(tx, store.Query{Limit: 1}) > 0 {
			requestAdmission(tx)
		}
	}); err != nil {
		zerolog.Ctx(ctx).Error().Err(err).Msg("cannot look for waiting tasks")
	}
	store.Worker[run]{
		Queue: runs, Limit: maxJobs,
		Run: func(ctx context.Context, task store.Task, r run) error {
			return (&job{Pool: p, run: r, task: task}).do(ctx)
		},
		GiveUp: func(tx *store.Tx, r run) {
			(&job{Pool: p, run: r}).end(tx, agents.Answer{}, i18n.Error(i18n.TaskBroken))
		},
	}.Serve(ctx, p.Store)
}

// job is one run of a task.
type job struct {
	*Pool
	run
	task store.Task
	// These are as they were when it began.
	t     Task
	w     Wave
	steps agents.Journal

	tab *spend.Tab
}

func (j *job) do(ctx context.Context) error {
	ctx, stop := store.While(ctx, j.Store, tasks.Key(j.Task), j.wanted)
	defer stop()
	if err := j.task.Update(j.begin); err != nil {
		return err
	}
	defer func() { j.tab.Close() }()
	answer, err := agents.Answer{}, store.ErrUnwanted
	switch {
	case j.t.Run != j.Number:
	case j.t.State == Parked:
		return store.Later(time.Now().Add(nap))
	case j.t.State == Running:
		err = j.Clock.Work(ctx, j.t.Agent, func(ctx context.Context) (err error) {
			answer, err = j.turn(ctx)
			return err
		})
	}
	if err != nil && !i18n.Explained(err) && !store.Unwanted(ctx, err) {
		return errors.Join(err, j.task.Update(func(tx *store.Tx) { j.suspend(tx, errors.Is(err, folders.ErrUnserved)) }))
	}
	return j.task.Finish(func(tx *store.Tx) { j.end(tx, answer, err) })
}

// begin sends a parked task for a slot, and marks a goal's task as this process's. Another's
// mark on it means that a restart cut it off.
func (j *job) begin(tx *store.Tx) {
	j.t, _ = tasks.Get(tx, j.Task)
	j.w, _ = waves.Peek(tx, j.t.Wave)
	j.steps = j.Task.Load(tx)
	switch t, cause := &j.t, j.w.Cause; {
	case t.Run != j.Number:
	case t.State == Parked && t.Ticket == "":
		t.joinQueue(tx)
		requestAdmission(tx)
		tasks.Put(tx, t.ID, *t)
	case t.State == Running && cause.Goal != "" && t.Process != j.process:
		if t.Process != "" {
			j.Interrupted(tx, cause.Goal, cause.Attempt)
		}
		j.t = update(tx, j.Task, func(t *Task) { t.Process = j.process })
	}
}

func (j *job) park(tx *store.Tx) {
	requestTally(tx, update(tx, j.Task, func(t *Task) { t.State, t.Process = Parked, "" }).Wave)
	releaseSlot(tx, j.Task)
}

func (j *job) parkForOwner(tx *store.Tx) {
	if j.park(tx); j.w.Cause.Goal != "" {
		j.Asking(tx, j.w.Cause.Goal, j.w.Cause.Attempt)
	}
}

// suspend leaves a task that will be run again, perhaps on another node.
func (j *job) suspend(tx *store.Tx, stranded bool) {
	j.charge(tx)
	switch t, _ := tasks.Get(tx, j.Task); {
	case stranded && t.Run == j.Number && t.State == Running:
		j.park(tx)
	case t.Process == j.process && !j.task.CutOff():
		t.Process = ""
		tasks.Put(tx, t.ID, t)
	}
}

func (j *job) charge(tx *store.Tx) {
	if j.tab != nil {
		j.tab.Save(tx)
	}
}

func (j *job) turn(ctx context.Context) (none agents.Answer, _ error) {
	if err := j.Folders.Need(ctx, j.task, j.t.Agent, j.w.Cause.Where); err != nil {
		return none, err
	}
	found, err := j.Agents.Find(j.t.Agent)
	if err != nil {
		return none, err
	}
	agent, cause := *found, j.w.Cause
	if j.tab, err = j.Ledger.Join(ctx, j.t.Agent, string(j.Task), cause.Budget); err != nil {
		return none, err
	}
	j.tab.For(cause.For)
	self := Parent{Journal: j.Task, Agent: j.t.Agent, Queue: store.QueueName(runs), Lane: store.Lane(j.Task)}
	gate := &permits.Gate{Office: j.Office, Guards: agent.Guards, Task: j.task, Wanted: j.wanted, Parked: j.parkForOwner,
		Journal: j.Task, Agent: j.t.Agent, For: cause.For, Where: cause.Where, Queue: self.Queue, Lane: self.Lane}
	turn := agents.Turn{Scope: cause.Scope, Journal: j.steps, Gate: gate, Meter: j.tab, Tools: j.Porter.Tools(&agent, cause.Where.Channel)}
	// A goal's grants are for its own agent, and not for others that it asks.
	if j.t.Agent == j.w.Parent.Agent && cause.Goal != "" {
		gate.Goal, turn.Tools = cause.Goal, slices.Concat(turn.Tools, gate.Tools())
	}
	save := j.Task.Recorder(j.task, len(j.steps), func(tx *store.Tx, step agents.Step) bool {
		j.charge(tx)
		if parcel := step.Parcel(); parcel != nil {
			j.post(tx, cause, j.Porter.Message(*parcel))
		}
		return j.wanted(tx)
	})
	turn.Record = func(step agents.Step) error {
		err := save(step)
		if err == nil {
			j.steps = append(j.steps, step)
		}
		return err
	}
	assignment := Assignment{Task: j.t, Wave: j.w, Caller: Caller{Parent: self, Cause: cause, Task: j.task, Wanted: j.wanted, Parked: j.park}}
	if err := store.View(ctx, j.Store, func(tx *store.Tx) { j.Uses[j.w.Kind].(Director).Direct(tx, assignment, &agent, &turn) }); err != nil {
		return none, err
	}
	return agent.Run(ctx, &turn)
}

func (j *job) end(tx *store.Tx, answer agents.Answer, err error) {
	j.charge(tx)
	t, _ := tasks.Get(tx, j.Task)
	if t.Run != j.Number || t.State.Ended() {
		return
	}
	w, _ := waves.Peek(tx, t.Wave)
	said, beside := cmp.Or(answer.Text, j.steps.LastText()), asides.Of(j.steps, answer.Reply)
	exhausted, capped := errors.AsType[*spend.Exhausted](err)
	var obstacle string
	if examiner, examines := j.Uses[w.Kind].(Examiner); examines && err == nil {
		obstacle = examiner.Obstacle(t, j.steps)
	}
	switch {
	case obstacle != "":
		t.State, t.Note, t.DeadEnd = Obstructed, obstacle, true
	case err == nil && said == "" && j.steps.LastWord() == "":
		t.State = Silent
	case err == nil:
		t.State, t.Note = Answered, j.caveats(answer, beside)
		answers.Put(tx, t.ID, said)
	case t.State == Stopping:
		t.State = Stopped
	case capped:
		t.State, t.Note, t.Span = Exhausted, j.Language.Explain(err), exhausted.Span
	case errors.As(err, new(presence.Absence)):
		t.State, t.Note = Absent, j.Language.Explain(err)
	default:
		t.State, t.Note, t.DeadEnd = Failed, j.Language.Explain(err), llm.IsRefusal(err) || j.steps.HandedOff()
	}
	t.Process = ""
	t.leaveQueue(tx)
	tasks.Put(tx, t.ID, t)
	releaseSlot(tx, t.ID)
	requestTally(tx, t.Wave)
	if j.Office.Close(tx, t.ID); w.Cause.Goal == "" {
		t.ID.Delete(tx)
	}
	if beside.Grounding != nil && w.Cause.Goal != "" { // which shows its sources with its result
		lookups.Put(tx, t.ID, beside.Grounding)
	} else if sources := beside.Sources(j.Language); sources != "" && t.State == Answered && !w.Cancelled {
		j.post(tx, w.Cause, channels.Message{Text: channels.Lines(channels.Say(j.Language, i18n.TaskSpeaker, t.Agent), sources), Quiet: true})
	}
}

// post shows people a file or the like of the task's.
func (j *job) post(tx *store.Tx, cause Cause, m channels.Message) {
	if cause.Where.Via.Aside == "" {
		outbox.Post(tx, cause.Where, m)
	} else {
		update(tx, j.Task, func(t *Task) { t.Held = append(t.Held, m) })
	}
}

// caveats says what an answer had to do without.
func (j *job) caveats(answer agents.Answer, beside asides.Asides) string {
	var notes []string
	if answer.Truncated {
		notes = append(notes, j.Language.Text(i18n.TaskTruncated))
	}
	if beside.Substitute != nil {
		notes = append(notes, asides.Substitution(j.Language, *beside.Substitute))
	}
	if answer.Lacking != "" {
		notes = append(notes, j.Language.Text(i18n.AsideLacking, answer.Lacking))
	}
	return strings.Join(notes, "; ")
}
