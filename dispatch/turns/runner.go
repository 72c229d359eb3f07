package turns

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"time"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/dispatch/attachments"
	"goalpost/dispatch/delegation"
	"goalpost/dispatch/journal"
	"goalpost/dispatch/outbox"
	"goalpost/dispatch/permits"
	"goalpost/dispatch/spend"
	"goalpost/dispatch/waves"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/text"
	"goalpost/store"
)

// maxRunning bounds the conversations that wait on the model at once.
const maxRunning = 8192

// Runner runs turns.
type Runner struct {
	Store      store.Store
	Agents     *agents.Roster
	Porter     *attachments.Porter
	Ledger     *spend.Ledger
	Office     permits.Office
	Delegation *delegation.Office
	Language   i18n.Language
	// Senders show that an answer is on its way.
	Senders map[channels.Name]*outbox.Sender
	// ToGoal takes a request that has a Goal, once its files have arrived.
	ToGoal func(*store.Tx, channels.Address, Request, []attachments.File) channels.Message
}

// Serve runs turns until ctx ends. One that is cut off resumes at the next start.
func (r Runner) Serve(ctx context.Context) {
	var expiring sync.WaitGroup
	defer expiring.Wait()
	expiring.Go(func() {
		store.Worker[albumKey]{Queue: albumExpires, Limit: 16, Run: store.Step(forgetAlbum)}.Serve(ctx, r.Store)
	})
	started := time.Now()
	store.Worker[turn]{Queue: queue, Limit: maxRunning,
		Run: func(ctx context.Context, task store.Task, t turn) error {
			if t.Number == 0 {
				return task.Finish(func(tx *store.Tx) { r.editHistory(tx, t) })
			}
			return (&job{Runner: &r, turn: t, task: task, input: input{Request: t.Request}}).run(ctx, started)
		},
		GiveUp: func(tx *store.Tx, t turn) {
			c, _ := conversations.Get(tx, t.Where.Conversation())
			t.journal().Delete(tx)
			r.Office.Close(tx, t.journal())
			r.Delegation.CancelBelow(tx, waves.OfConversation(t.Where), t.journal())
			t.close(tx, c, r.Language.Text(i18n.TaskBroken), channels.Message{Text: r.say(i18n.InternalError)})
		},
	}.Serve(ctx, r.Store)
}

func (t turn) journal() journal.ID {
	return journal.ID(journalPrefix(t.Where.Conversation()) + strconv.Itoa(t.Number))
}

func journalPrefix(id channels.ConversationID) string { return "turn:" + string(id) + ":" }

func (t turn) preview() outbox.Handle { return outbox.Handle(t.journal()) }

// job is one run of a turn.
type job struct {
	*Runner
	turn
	task  store.Task
	input input
	past  history
	// earlier are the steps of the runs before it.
	earlier  agents.Journal
	progress agents.Progress
	answer   agents.Answer
	// These are set once the request is at hand.
	agent *agents.Agent
	tab   *spend.Tab
	// stray is set if it has no part in the current session.
	stray bool
}

func (j *job) run(ctx context.Context, started time.Time) error {
	ctx, stop := store.While(ctx, j.Store, conversations.Key(j.Where.Conversation()), j.wanted)
	defer stop()
	var wanted bool
	if err := store.View(ctx, j.Store, func(tx *store.Tx) { wanted = j.load(tx) }); err != nil {
		return err
	}
	err := store.ErrUnwanted
	defer func() { j.tab.Close() }()
	if wanted {
		err = j.ask(ctx, started)
	}
	if err != nil && !i18n.Explained(err) && !store.Unwanted(ctx, err) {
		return errors.Join(err, j.task.Update(func(tx *store.Tx) { j.suspend(tx, store.Postponed(err) && j.agent != nil) }))
	}
	stop() // or the turn's own last commit would wake it
	return j.task.Finish(func(tx *store.Tx) { j.conclude(tx, j.answer, err) })
}

func (j *job) load(tx *store.Tx) (wanted bool) {
	j.past, j.earlier = loadHistory(tx, j.Where.Conversation()), j.journal().Load(tx)
	if stored, found := inputs.Peek(tx, j.journal()); found {
		j.input = stored
	}
	return j.wanted(tx)
}

// suspend leaves a turn that will be run again.
func (j *job) suspend(tx *store.Tx, parked bool) {
	if j.tab != nil {
		j.tab.Save(tx)
	}
	if parked && outbox.Previewed(tx, j.preview()) { // the answer must come below the card, and notify
		outbox.Conclude(tx, j.preview(), j.Where, channels.Message{Text: j.say(map[bool]i18n.Phrase{true: i18n.PermitParked, false: i18n.WaitsForOthers}[permits.Waits(tx, j.journal())]), Quiet: true})
	}
}

// ask has the agent answer, unless the request is for a goal.
//
// Thousands of turns may wait in here, and below it. What is large stays out of these
// frames, so that each stack fits in 16 KiB; BenchmarkTargets shows when it does not.
func (j *job) ask(ctx context.Context, started time.Time) error {
	defer j.showProgress(ctx)()
	agent, err := j.intake(ctx, started)
	if err != nil || j.input.Goal != nil {
		return err
	}
	release, err := j.Porter.Reserve(ctx, j.input.Arrived)
	if err != nil {
		return err
	}
	defer release()
	j.agent = agent
	if j.input.Compact && len(j.past.exchanges) == 0 {
		return nil
	}
	t, err := j.compose(ctx)
	if err != nil {
		return err
	}
	return j.Delegation.Clock.Work(ctx, j.input.Agent, func(ctx context.Context) (err error) {
		j.answer, err = agent.Run(ctx, t)
		return err
	})
}

func (j *job) showProgress(ctx context.Context) (stop func()) {
	sender, ok := j.Senders[j.Where.Channel]
	if !ok || j.input.Waiter != nil {
		return func() {}
	}
	return sender.Live(ctx, j.Where, j.preview(), func() channels.Markdown { return previewText(j.progress.Look()) })
}

// compose returns the turn as the agent takes it.
func (j *job) compose(ctx context.Context) (*agents.Turn, error) {
	shown, gone, err := j.Porter.Media(j.input.Arrived)
	if err != nil {
		return nil, err
	}
	if j.tab, err = j.openTab(ctx, j.earlier); err != nil {
		return nil, err
	}
	j.tab.For(j.input.From)
	t := j.past.turn(j.Language)
	t.Request, t.Scope, t.WordsOnly = llm.Message{Role: llm.User, Text: gone + j.prompt(), Media: shown}, Scope(j.Where), j.input.Compact
	t.Journal, t.Tools, t.Progress, t.Meter = j.earlier, j.Porter.Tools(j.agent, j.Where.Channel), &j.progress, j.tab
	t.Gate = &permits.Gate{Office: j.Office, Guards: j.agent.Guards, Task: j.task, Wanted: j.wanted,
		Journal: j.journal(), Agent: j.input.Agent, For: j.input.From, Where: j.Where, Queue: store.QueueName(queue), Lane: store.Lane(j.past.id)}
	t.Record = j.journal().Recorder(j.task, len(j.earlier), func(tx *store.Tx, step agents.Step) bool {
		if j.tab.Save(tx); j.input.Waiter == nil { // who gets the files with the answer
			j.Porter.Post(tx, j.Where, step)
		}
		return j.wanted(tx)
	})
	return &t, j.equip(ctx, &t)
}

func (j *job) prompt() string {
	prompt := j.input.Prompt(j.Language, j.input.Arrived)
	if j.stray { // and so has no history to find the request in
		prompt += "\n\n" + j.Language.Text(i18n.HeadOriginal) + "\n" + llm.Quote(j.input.Relayed.Request)
	}
	return prompt
}

// maxPreview is more than one message holds. Past it a preview stays as it is.
const maxPreview = 5000

// previewText puts the tool's line first, where an open code fence cannot swallow it.
func previewText(g agents.Glimpse) channels.Markdown {
	head, _ := text.Head(g.Text, maxPreview)
	switch {
	case g.Tool != "" && g.Reason != "":
		g.Tool += " · " + g.Reason
	case g.Tool == "" && head != "":
		return channels.Markdown(head + " …")
	case g.Tool == "":
		return ""
	}
	return channels.Paragraphs("🔧 _"+channels.Escape(text.Clip(text.OneLine(g.Tool), 120))+"_", channels.Markdown(head))
}

// editHistory does the jobs that need no model.
func (r Runner) editHistory(tx *store.Tx, t turn) {
	past := loadHistory(tx, t.Where.Conversation())
	c, _ := conversations.Get(tx, past.id)
	if past.strays(t.Request) {
		return
	}
	if t.Order == nil {
		past = past.note(tx, t.Request.exchange(t.Request.Prompt(r.Language, nil), t.Answer))
	} else {
		var answer channels.Markdown
		past, answer = r.arrange(tx, past, *t.Order)
		outbox.Say(tx, t.Where, answer)
	}
	past.save(tx, &c)
	conversations.Put(tx, past.id, c)
}
