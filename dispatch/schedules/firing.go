package schedules

import (
	"cmp"
	"context"
	"strings"
	"time"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/dispatch/access"
	"goalpost/dispatch/command"
	"goalpost/dispatch/goals"
	"goalpost/dispatch/journal"
	"goalpost/dispatch/presence"
	"goalpost/dispatch/spend"
	"goalpost/dispatch/turns"
	"goalpost/dispatch/waves"
	"goalpost/goal"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/text"
	"goalpost/store"
)

// nap is how long a parked firing sleeps if nothing wakes it.
const nap = 24 * time.Hour

// firing is how far the one under way has come. At first it has neither Turn nor Goal.
type firing struct {
	ID      string           `json:"id"`
	At      time.Time        `json:"at"`
	Where   channels.Address `json:"where"`
	Turn    journal.ID       `json:"turn,omitempty"`
	Attempt int              `json:"attempt,omitempty"`
	Goal    goal.ID          `json:"goal,omitempty"`
	// Asked is set if a person ran it, and waits to hear.
	Asked bool `json:"asked,omitempty"`
	// Summing is set once the answer is out, and Turn is the summary's.
	Summing bool `json:"summing,omitempty"`
}

// run is a job: a firing.
type run struct {
	Schedule ID     `json:"schedule"`
	Firing   string `json:"firing"`
}

const (
	runs store.Queue[run] = "schedule-run"
	// underWay lists each conversation's firings, for /stop.
	underWay store.Table[string, ID] = "schedule-under-way"
)

func (r *record) underWayKey() string {
	return string(r.Firing.Where.Conversation()) + "/" + string(r.ID)
}

// aside is where its turns are: a conversation of its own, that posts in a chat.
func (r *record) aside(at channels.Address) channels.Address {
	at.Via.Aside = strings.ReplaceAll(string(r.ID), "/", ":")
	return at
}

func (r *record) budget() spend.Budget {
	return spend.Budget{ID: "schedule:" + r.Firing.ID, Span: spend.PerRequest}
}

func (r *record) person() channels.Person {
	if r.Author != nil {
		return r.Author.Person
	}
	return channels.Person{Channel: "schedule", ID: channels.UserID(r.ID), Name: r.Name} // for whom only owners decide
}

func (j run) is(r *record) bool { return r.Firing != nil && r.Firing.ID == j.Firing }

func (j run) change(tx *store.Tx, edit func(*record)) {
	if r, _ := records.Get(tx, j.Schedule); j.is(&r) {
		change(tx, j.Schedule, edit)
	}
}

// run takes a firing one step on, and is parked or ends.
func (k *Keeper) run(ctx context.Context, task store.Task, j run) error {
	ctx, stop := store.While(ctx, k.Store, records.Key(j.Schedule), func(tx *store.Tx) bool {
		r, _ := records.Peek(tx, j.Schedule)
		return j.is(&r)
	})
	defer stop()
	var r record
	var answer turns.Outcome
	var answered bool
	if err := store.View(ctx, k.Store, func(tx *store.Tx) {
		if r, _ = records.Peek(tx, j.Schedule); j.is(&r) {
			answer, answered = turns.OutcomeOf(tx, r.Firing.Turn)
		}
	}); err != nil {
		return err
	}
	if j.is(&r) && (r.Precheck.Args != nil || r.Acceptance.Args != nil) {
		if err := k.Router.Waves.Folders.Need(ctx, task, r.Agent, r.Firing.Where); err != nil {
			return err
		}
	}
	step := func(*store.Tx, *record) {}
	switch f := r.Firing; {
	case !j.is(&r):
	case f.Goal != "":
		step = k.followGoal
	case f.Turn == "":
		check := k.probe(ctx, r.Agent, r.Precheck, "")
		step = func(tx *store.Tx, r *record) { k.begin(tx, r, check) }
	case answered && f.Summing:
		step = func(tx *store.Tx, r *record) { k.end(tx, r) }
	case answered:
		var check reading
		if answer.Cause == "" {
			check = k.probe(ctx, r.Agent, r.Acceptance, string(answer.Answer()))
		}
		step = func(tx *store.Tx, r *record) { k.conclude(tx, r, answer, check) }
	}
	if err := ctx.Err(); err != nil && !store.Unwanted(ctx, err) { // a command that a shutdown cut off runs again
		return err
	}
	var over bool
	if err := task.Update(func(tx *store.Tx) {
		over = true
		j.change(tx, func(r *record) { step(tx, r); over = !j.is(r) })
		if over {
			task.End(tx)
		}
	}); err != nil || over {
		return err
	}
	return store.Later(time.Now().Add(nap))
}

func (k *Keeper) begin(tx *store.Tx, r *record, check reading) {
	if check.signalled && r.Precheck.Args != nil {
		r.Unheard = new(text.Abridge(strings.TrimSpace(*cmp.Or(r.Unheard, new(""))+"\n"+check.rest), maxMaterial))
	}
	switch {
	case check.err != nil:
		k.fail(tx, r, k.Language.Text(i18n.PrecheckBroken, k.Language.Explain(check.err)))
	case check.complaint != "": // a monitor that has broken must not pass for one with nothing to say
		k.fail(tx, r, k.Language.Text(i18n.PrecheckBroken, check.complaint))
	case !check.signalled && r.Unheard == nil:
		k.keepSilent(tx, r, unchanged, check.first)
		k.end(tx, r)
	case r.Goal:
		k.setGoal(tx, r)
	default:
		k.ask(tx, r, "")
	}
}

func (k *Keeper) waiter(r *record) *turns.Waiter {
	return &turns.Waiter{Queue: store.QueueName(runs), Lane: store.Lane(r.ID)}
}

func (k *Keeper) heading(r *record) string {
	return k.Language.Text(i18n.HeadScheduled, r.Rule.Describe(k.Language), k.moment(r, r.Firing.At.Truncate(time.Second))) + "\n"
}

func (k *Keeper) context(r *record) string {
	if r.Unheard == nil || *r.Unheard == "" {
		return k.heading(r)
	}
	return k.heading(r) + k.Language.Text(i18n.HeadPrecheck) + "\n" + llm.Quote(*r.Unheard)
}

// ask makes the request, or makes it again with why the last answer was not accepted.
func (k *Keeper) ask(tx *store.Tx, r *record, objection string) {
	prompt := k.context(r) + k.Language.Text(i18n.HeadUnattended, nothing) + "\n"
	if r.Firing.Attempt++; objection != "" {
		prompt += k.Language.Text(i18n.HeadNotAccepted) + "\n" + llm.Quote(objection)
	}
	k.commission(tx, r, turns.Request{Text: r.Request, Fresh: r.History == Fresh && r.Firing.Attempt == 1}, prompt+k.Language.Text(i18n.HeadMessage)+"\n"+strings.TrimSuffix(llm.Quote(r.Request), "\n"))
}

func (k *Keeper) commission(tx *store.Tx, r *record, request turns.Request, prompt string) {
	request.Agent, request.From, request.Waiter = r.Agent, r.person(), k.waiter(r)
	request.Relayed = &turns.Relayed{Prompt: prompt, Cause: waves.Cause{Budget: r.budget(), Unattended: r.ApprovePlans}}
	turns.Forget(tx, r.Firing.Turn)
	r.Firing.Turn = turns.Commission(tx, r.aside(r.Firing.Where), request)
}

func (k *Keeper) conclude(tx *store.Tx, r *record, answer turns.Outcome, check reading) {
	objection := text.Clip(strings.TrimSpace(check.first+"\n"+check.rest+check.complaint), maxObjection)
	switch {
	case answer.Cause != "":
		if len(answer.Messages) > 1 { // which have more than the cause, and have been paid for
			k.post(tx, r, "", answer.Messages)
		}
		if presence.Stopped(tx, r.Agent) {
			r.log(r.Firing.At, stopped, "", 1)
		} else {
			k.count(tx, r, answer.Cause, len(answer.Messages) <= 1)
		}
		k.end(tx, r)
		return
	case check.err == nil && !check.signalled && r.Firing.Attempt < r.Attempts:
		k.ask(tx, r, cmp.Or(objection, k.Language.Text(i18n.None)))
		return
	case check.err != nil:
		k.report(tx, r, k.Language.Text(i18n.AcceptanceBroken, k.Language.Explain(check.err)), answer.Messages)
	case !check.signalled:
		k.report(tx, r, k.Language.Text(i18n.NotAccepted, r.Firing.Attempt, cmp.Or(objection, k.Language.Text(i18n.None))), answer.Messages)
	default:
		k.report(tx, r, "", answer.Messages)
	}
	r.Unheard = nil
	if r.Firing.Summing = r.History == Summary; r.Firing.Summing {
		k.commission(tx, r, turns.Request{Compact: true}, k.Language.Text(i18n.CompactRequest))
	} else {
		k.end(tx, r)
	}
}

func (k *Keeper) setGoal(tx *store.Tx, r *record) {
	errand, err := k.draft(r.Agent, r.Definition)
	if err == nil {
		errand.Context, errand.Unattended, errand.Waiter = k.context(r), r.ApprovePlans, k.waiter(r)
		if r.Firing.Goal = k.Goals.Create(tx, r.Firing.Where, turns.Request{Agent: r.Agent, From: r.person(), Goal: errand}, nil); r.Firing.Goal != "" {
			r.Unheard = nil
			return
		}
		err = i18n.Error(i18n.GoalTooMany, goals.MaxUnfinished)
	}
	k.fail(tx, r, k.Language.Explain(err))
}

func (k *Keeper) draft(agent agents.ID, d Definition) (*turns.Errand, error) {
	return k.Goals.DraftOf(command.Contract(d.Request, d.Criteria), agent)
}

// followGoal says nothing of how a goal went, since the goal does.
func (k *Keeper) followGoal(tx *store.Tx, r *record) {
	switch g, _ := k.Goals.Summarise(tx, r.Firing.Where.Channel, r.Firing.Goal); g.State {
	case goal.Done:
		k.succeed(r, posted, string(g.ID))
	case goal.Cancelled:
		k.count(tx, r, k.Language.Text(i18n.ScheduleGoalCancelled, g.ID), false)
	default:
		return
	}
	k.end(tx, r)
}

func (*Keeper) end(tx *store.Tx, r *record) {
	turns.Forget(tx, r.Firing.Turn)
	if r.Firing.Turn != "" {
		turns.Trim(tx, r.aside(r.Firing.Where).Conversation(), false)
	}
	r.budget().Forget(tx)
	underWay.Delete(tx, r.underWayKey())
	r.Firing = nil
}

// cutOff ends the firing under way, if there is one. A goal that it has set goes on.
func (k *Keeper) cutOff(tx *store.Tx, r *record) {
	if r.Firing == nil {
		return
	}
	aside := r.aside(r.Firing.Where)
	turns.Stop(tx, aside.Conversation())
	k.Router.Waves.Cancel(tx, waves.OfConversation(aside))
	r.Unheard = nil
	store.Wake(tx, store.QueueName(runs), store.Lane(r.ID))
	r.log(r.Firing.At, stopped, "", 1)
	k.end(tx, r)
}

// Stop cuts off the firings that would post in a conversation, as far as the actor may, and
// returns how many. Their goals are stopped as any are.
func (k *Keeper) Stop(tx *store.Tx, where channels.Address, actor access.Actor) (cut int) {
	for _, id := range underWay.Scan(tx, store.Query{Prefix: string(where.Conversation()) + "/"}) {
		change(tx, id, func(r *record) {
			if r.Firing != nil && r.Firing.Goal == "" && actor.MayDecideFor(r.person().Account()) {
				k.cutOff(tx, r)
				cut++
			}
		})
	}
	return cut
}
