package schedules

import (
	"slices"
	"strings"

	"goalpost/channels"
	"goalpost/dispatch/audit"
	"goalpost/dispatch/outbox"
	"goalpost/dispatch/turns"
	"goalpost/internal/i18n"
	"goalpost/internal/text"
	"goalpost/store"
)

const (
	// maxFailures in a row pause a schedule.
	maxFailures = 5
	// nothing is the reply of an agent that has nothing to report. Models add a sentence to it,
	// of up to maxAside characters.
	nothing, maxAside = "NOTHING_TO_REPORT", 200
)

// silence reports whether an answer says that there is nothing to report, and returns the rest of it.
func silence(said channels.Markdown) (rest string, silent bool) {
	bare := func(line string) string { return strings.Trim(line, " \r`*_.。[]「」\"") }
	lines := strings.Split(string(said), "\n")
	kept := slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		return strings.EqualFold(strings.ReplaceAll(bare(line), " ", "_"), nothing)
	})
	rest = strings.TrimSpace(strings.Join(kept, "\n"))
	_, long := text.Head(rest, maxAside)
	marked := len(kept) < len(lines)
	if worded := slices.DeleteFunc(kept, func(line string) bool { return bare(line) == "" }); marked && len(worded) <= 1 && !long {
		return rest, true
	}
	// In a report, the plain words may be all that stands under a heading. Only the marker goes.
	kept = slices.DeleteFunc(lines, func(line string) bool { return strings.EqualFold(bare(line), nothing) })
	return strings.TrimSpace(strings.Join(kept, "\n")), false
}

// report posts an answer, under a warning if there is a doubt about it.
func (k *Keeper) report(tx *store.Tx, r *record, doubt string, messages []channels.Message) {
	if messages = slices.Clone(messages); len(messages) == 0 || messages[0].File != nil {
		messages = slices.Insert(messages, 0, channels.Message{Text: nothing})
	}
	said, quiet := silence(messages[0].Text)
	quiet = quiet && !slices.ContainsFunc(messages[1:], func(m channels.Message) bool { return !m.Quiet })
	if messages[0].Text = channels.Markdown(said); !quiet {
		k.post(tx, r, doubt, messages)
	}
	switch {
	case doubt != "":
		k.count(tx, r, doubt, quiet)
	case quiet:
		k.keepSilent(tx, r, silent, text.OneLine(said))
	default:
		k.succeed(r, posted, "")
	}
}

func (k *Keeper) post(tx *store.Tx, r *record, doubt string, messages []channels.Message) {
	heading, said := k.say(i18n.ScheduleHeading, r.Name, r.Rule.Describe(k.Language)), messages[0].Text
	if r.Author != nil { // whose name is only an id
		heading = k.line(r)
	}
	if doubt != "" {
		heading = channels.Lines(heading, k.say(i18n.Warning, doubt))
	}
	outbox.Post(tx, r.Firing.Where, append([]channels.Message{{Text: channels.Paragraphs(heading, said)}}, messages[1:]...)...)
	// So that people can ask about it. The history gets no more than they were shown.
	if at := r.Firing.Where.Plainly(); at.Channel != outbox.Feed && said != "" {
		turns.Remember(tx, at, turns.Request{Agent: r.Agent, From: r.person(), Text: k.heading(r) + r.Name, Unprompted: true}, string(said))
	}
}

func (*Keeper) succeed(r *record, o outcome, note string) {
	r.Failures = 0
	r.log(r.Firing.At, o, note, 1)
}

func (k *Keeper) keepSilent(tx *store.Tx, r *record, o outcome, note string) {
	if k.succeed(r, o, note); r.Firing.Asked {
		outbox.Say(tx, r.Firing.Where, k.say(i18n.ScheduleNotice, r.Name, k.Language.Text(outcomes[o])))
	}
}

func (k *Keeper) fail(tx *store.Tx, r *record, why string) {
	k.count(tx, r, why, true)
	k.end(tx, r)
}

// count records a failure. People hear of the first in a row, if tell is set, and of the pause.
func (k *Keeper) count(tx *store.Tx, r *record, why string, tell bool) {
	why = text.Clip(text.OneLine(why), 2*maxObjection)
	r.log(r.Firing.At, failed, why, 1)
	k.audit(tx, r, audit.ScheduleFailed, why)
	switch r.Failures++; {
	case r.Failures >= maxFailures && r.Paused == "":
		k.pause(tx, r, k.Language.Text(i18n.ScheduleKeepsFailing, r.Failures))
		k.notice(tx, r, k.Language.Text(i18n.SchedulePausedItself, r.Paused, why, r.ID))
	case tell && (r.Failures == 1 || r.Firing.Asked):
		outbox.Say(tx, r.Firing.Where, k.say(i18n.ScheduleNotice, r.Name, k.Language.Text(i18n.ScheduleFailed, why)))
	}
}
