package delegation

import (
	"slices"
	"time"

	"goalpost/channels"
	"goalpost/dispatch/audit"
	"goalpost/dispatch/outbox"
	"goalpost/dispatch/presence"
	"goalpost/dispatch/waves"
	"goalpost/internal/i18n"
	"goalpost/store"
)

const (
	// cardDelay lets quick work cost no message, which its answer would have to wait behind.
	cardDelay = 2 * time.Second
	// A card, and a goal's board, give the tasks about so many characters.
	onCard, onBoard = 1500, 400
)

// reachesPeople reports whether an answer can still be given once its turn has ended.
func (o *Office) reachesPeople(c waves.Cause) bool {
	return c.Goal == "" && c.Scope != "" && c.Where.Via.Aside == ""
}

// Follow implements [waves.Use].
func (o *Office) Follow(tx *store.Tx, t *waves.Tally) {
	f, _ := files.Get(tx, t.ID)
	defer func() { files.Put(tx, t.ID, f) }()
	if len(t.Tasks) == 0 {
		o.followProposal(tx, t, &f)
		return
	}
	o.log(tx, t, &f)
	if t.Settles && f.Verifier != "" && !t.Cancelled {
		o.verify(tx, t, &f)
	}
	// With a verifier to wait for, another tally follows at once. It does not list these Ended again.
	if t.Extra == nil {
		o.show(tx, t, &f)
	}
	for _, task := range t.Ended {
		o.warnOfLimit(tx, t, task)
		switch {
		case !o.reachesPeople(t.Cause):
		case !t.Cancelled || f.Abandoned && task.State == waves.Answered:
			o.deliver(tx, t, task, f.Abandoned)
		case t.Dismissed && task.State != waves.Answered:
			post(tx, t.Cause, o.salvage(tx, task.ID))
		}
	}
	switch {
	case !t.Settles || t.Extra != nil || !t.Detached || t.Kind != planning:
	case t.Dismissed:
		post(tx, t.Cause, append([]channels.Markdown{o.say(i18n.CannotAnswer, presence.Absence(t.Parent.Agent).Explain(o.Language))}, o.answers(tx, t.Wave)...))
	case !t.Cancelled:
		cause := t.Cause
		cause.Hops, cause.Waiting = cause.Hops-1, cause.Waiting[:len(cause.Waiting)-1]
		o.Relay(tx, Relay{
			Agent: t.Parent.Agent, Cause: cause, Title: t.Tasks[0].Title, Bundle: t.ID, Request: f.Request,
			Prompt: o.Language.Text(i18n.HeadBundle, f.By) + "\n\n" + o.bundle(waves.Outcome{Wave: t.Wave, Results: t.Results(tx)}, f),
		})
	}
}

func (o *Office) log(tx *store.Tx, t *waves.Tally, f *file) {
	log := t.Cause.Room
	for _, task := range t.Begun {
		if task.Part != verifying && !task.State.Ended() {
			log.Add(tx, t.Parent.Agent, task.Agent, task.Asked(tx))
		}
	}
	for _, task := range t.Ended {
		if said := task.Said(tx); said != "" {
			if f.Entries == nil {
				f.Entries = map[int]int{}
			}
			f.Entries[task.Index] = log.Add(tx, task.Agent, t.Parent.Agent, said)
		}
	}
}

// limited marks the requests whose people have been told that a limit cut them short.
const limited store.Table[string, struct{}] = "wave-limited"

func (o *Office) warnOfLimit(tx *store.Tx, t *waves.Tally, task waves.Task) {
	if task.State == waves.TooFar {
		if _, told := limited.Get(tx, t.Cause.Budget.ID); !told {
			limited.Put(tx, t.Cause.Budget.ID, struct{}{})
			audit.Record(tx, audit.Entry{Kind: audit.HopLimit, Text: o.Language.Text(i18n.LogTask, task.ID, task.Agent, task.Note)})
			outbox.Post(tx, t.Cause.Where, channels.Message{Text: o.say(i18n.ChainCut, t.Parent.Agent, task.Agent, task.Note), Quiet: true})
		}
	}
}

func post(tx *store.Tx, to waves.Cause, texts []channels.Markdown) {
	for _, text := range texts {
		outbox.Say(tx, to.Where, text)
	}
}

// deliver tells people of an ended task, if its parent will not.
func (o *Office) deliver(tx *store.Tx, t *waves.Tally, task waves.Task, abandoned bool) {
	if task.State != waves.Answered && task.State != waves.Stopped && task.Run > 0 {
		defer post(tx, t.Cause, o.salvage(tx, task.ID))
	}
	late := slices.Contains(t.Late, task.Index) || abandoned && task.State == waves.Answered
	if !late && (t.Kind != transferring || task.Run == 0) {
		return
	}
	var said channels.Markdown
	switch answer := channels.Markdown(task.Said(tx)); {
	case task.State != waves.Answered:
		said = o.say(i18n.AnswerNever, task.Agent, task.Title, task.Standing(o.Language))
	case answer == "": // it has handed the request on
		return
	case late:
		said = channels.Paragraphs(o.say(i18n.AnswerLate, task.Agent, task.Title), answer)
	default:
		said = channels.Paragraphs(o.say(i18n.TaskSpeaker, task.Agent), answer)
	}
	if outbox.Say(tx, t.Cause.Where, said); task.State == waves.Answered && task.Note != "" {
		outbox.Say(tx, t.Cause.Where, o.say(i18n.Warning, task.Note))
	}
	o.Relay(tx, Relay{Agent: t.Parent.Agent, Cause: t.Cause, Title: task.Title, Prompt: o.Language.Text(i18n.HeadRelayed, task.Agent, task.Title), Said: string(said)})
}

func cardOf(id waves.ID) outbox.Handle { return outbox.Handle("wave:" + id) }

// show keeps people up to date with a wave that they can see the parent of.
func (o *Office) show(tx *store.Tx, t *waves.Tally, f *file) {
	lines := func(room int) channels.Markdown {
		heading := o.say(i18n.WaveTitle, t.Parent.Agent, t.Answered(), len(t.Tasks))
		return channels.Lines(heading, t.Lines(o.Language, room, func(task waves.Task) string { return string(task.Agent) + ": " + task.Title }))
	}
	troubled := slices.ContainsFunc(t.Tasks, waves.Task.Troubled)
	_, editable := o.Channels[t.Cause.Where.Channel].(channels.Editor)
	slow := !tx.Now().Before(t.Since.Add(cardDelay))
	var shown channels.Markdown
	var draw func()
	switch {
	case f.Approval != "" && (editable || t.Cause.Scope == ""):
		shown = channels.Paragraphs(lines(onCard), o.say(i18n.PlanDispatchedBy, f.By))
		draw = func() { o.Desk.Sequel(tx, f.Approval, shown) }
	case t.Parent.IsTask():
		return
	case t.Cause.Where.Via.Aside != "": // a schedule shows only its result
		return
	case t.Cause.Goal != "":
		if shown = lines(onBoard); (t.Settles || t.Settled) && (!troubled || t.Cancelled) {
			shown = ""
		}
		draw = func() { o.Show(tx, t.Cause.Goal, shown) }
	// Where a card cannot change, it is worth a message only to say what went wrong.
	case f.Shown != "" || troubled && t.Settles && !t.Cancelled || editable && slow && !t.Settles:
		shown = lines(onCard)
		draw = func() {
			outbox.Show(tx, cardOf(t.ID), t.Cause.Where, channels.Message{Text: shown, Quiet: true})
		}
	case editable && len(t.Begun) > 0:
		t.TallyAt(tx, t.Since.Add(cardDelay))
	}
	if shown != f.Shown {
		f.Shown = shown
		draw()
	}
}
