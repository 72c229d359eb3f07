package schedules

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/dispatch/access"
	"goalpost/dispatch/command"
	"goalpost/dispatch/outbox"
	"goalpost/dispatch/proactive"
	"goalpost/internal/i18n"
	"goalpost/internal/text"
	"goalpost/store"
)

const (
	// maxInChat is also the most that a list shows.
	maxInChat, maxRequest = 50, 4000
	// membersLeast is the shortest interval that a member may set.
	membersLeast = time.Minute
)

// inChat lists the schedules that were set in each chat and its threads.
const inChat store.Table[channels.ConversationID, []ID] = "schedule-in-chat"

func changeInChat(tx *store.Tx, where channels.Address, edit func([]ID) []ID) {
	key := where.In("").Conversation()
	ids, _ := inChat.Get(tx, key)
	if ids = edit(ids); len(ids) == 0 {
		inChat.Delete(tx, key)
	} else {
		inChat.Put(tx, key, ids)
	}
}

// Command carries out /schedule, and returns the answer.
func (k *Keeper) Command(tx *store.Tx, by Author, c command.Schedule) channels.Markdown {
	switch c.Verb {
	case command.List:
		return k.list(tx, by)
	case command.Make:
		d := Definition{Rule: c.Rule, Request: c.Request, Goal: c.Goal, Criteria: c.Criteria}
		return k.add(tx, by, k.Router.Pick(tx, by.Where), d)
	default:
	}
	r, found := k.find(tx, by, c.Name)
	switch {
	case !found:
		return k.say(i18n.ScheduleUnknown, text.Clip(c.Name, 60))
	case c.Verb == command.Show:
		return k.show(tx, &r)
	case !(access.Actor{Person: by.Person, Role: k.role(tx, by)}).MayDecideFor(r.person().Account()):
		return k.say(i18n.ScheduleNotYours, r.ID)
	case r.PausedBy == access.Owner && c.Verb != command.Delete && k.role(tx, by) != access.Owner:
		return k.say(i18n.SchedulePausedByOwner, r.ID)
	case c.Verb == command.Delete && r.Author == nil:
		return k.say(i18n.ScheduleIsConfigured, r.ID)
	case c.Verb == command.Delete:
		k.remove(tx, &r)
		return k.say(i18n.ScheduleDeleted, r.ID)
	}
	answer := k.direct(tx, &r, c.Verb, by)
	records.Put(tx, r.ID, r)
	return answer
}

func (k *Keeper) direct(tx *store.Tx, r *record, verb command.Verb, by Author) channels.Markdown {
	switch verb {
	case command.Pause:
		k.pause(tx, r, k.Language.Text(i18n.SchedulePausedBy, by.Name))
		r.PausedBy = k.role(tx, by)
	case command.Resume:
		if k.approved(tx, r, true); r.Paused != "" || r.stranded(tx.Now()) {
			r.Paused, r.PausedBy, r.Failures, r.Told = "", access.Stranger, 0, ""
			r.arm(tx, tx.Now())
		}
	default:
		if _, why := k.fire(tx, r, &by); why != "" {
			return k.say(i18n.ScheduleNotice, r.Name, k.Language.Text(i18n.ScheduleSkipped, why))
		}
		if !r.Firing.Where.Same(by.Where) {
			return channels.Lines(k.say(i18n.ScheduleRunning, r.ID), k.say(i18n.SchedulePostsIn, proactive.Name(tx, r.Firing.Where)))
		}
		return k.say(i18n.ScheduleRunning, r.ID)
	}
	return k.summary(tx, r)
}

// check returns why a person may not set a schedule.
func (k *Keeper) check(agent agents.ID, role access.Role, d Definition) error {
	_, long := text.Head(d.Request+d.Criteria, maxRequest)
	switch {
	case long:
		return i18n.Error(i18n.ArgumentTooLong, "request", maxRequest)
	case role != access.Owner && d.Rule.Every > 0 && d.Rule.Every < membersLeast:
		return i18n.Error(i18n.ScheduleTooOften, k.Language.Span(membersLeast))
	case d.Goal:
		_, err := k.draft(agent, d)
		return err
	}
	return nil
}

func (k *Keeper) add(tx *store.Tx, by Author, agent agents.ID, d Definition) channels.Markdown {
	err := k.check(agent, k.role(tx, by), d)
	if ids, _ := inChat.Get(tx, by.Where.In("").Conversation()); len(ids) >= maxInChat {
		err = i18n.Error(i18n.SchedulesTooMany, maxInChat)
	}
	if err != nil {
		return k.say(i18n.ScheduleRefused, k.Language.Explain(err))
	}
	s := k.Proactive.Of(agent)
	r := record{ID: freeID(tx), Agent: agent, Definition: d, Author: &by}
	r.Name, r.Zone = string(r.ID), s.Zone
	r.arm(tx, tx.Now().Truncate(time.Second))
	records.Put(tx, r.ID, r)
	changeInChat(tx, by.Where, func(ids []ID) []ID { return append(ids, r.ID) })
	var quiet channels.Markdown
	if s.Quiet.Covers(r.Next) || d.Rule.Every > 0 && s.Quiet.From != s.Quiet.To {
		quiet = k.say(i18n.ProactiveQuiet, s.Quiet.String())
	}
	return channels.Paragraphs(k.say(i18n.ScheduleAdded), k.summary(tx, &r), quiet)
}

func freeID(tx *store.Tx) ID {
	for {
		id := ID(fmt.Sprintf("s%d%s", rand.N(10), text.Random(3)))
		if _, taken := records.Get(tx, id); !taken {
			return id
		}
	}
}

// sees reports whether a schedule may be shown to a person, in the chat where they ask:
// those that post there, and all to an owner in private.
func (k *Keeper) sees(tx *store.Tx, by Author, r *record) bool {
	return k.destination(tx, r).Plainly().In("").Conversation() == by.Where.In("").Conversation() || !by.Where.Group && k.role(tx, by) == access.Owner
}

func (k *Keeper) find(tx *store.Tx, by Author, name string) (r record, found bool) {
	ids := []ID{ID(name), configuredID(k.Router.Pick(tx, by.Where), name)}
	for _, agent := range k.Router.Agents.IDs() {
		ids = append(ids, configuredID(agent, name))
	}
	for _, id := range ids {
		if r, found = records.Get(tx, id); found && k.sees(tx, by, &r) {
			return r, true
		}
	}
	return record{}, false
}

func (k *Keeper) list(tx *store.Tx, by Author) channels.Markdown {
	var all []record
	ids, _ := inChat.Peek(tx, by.Where.In("").Conversation())
	for _, id := range ids {
		r, _ := records.Peek(tx, id)
		all = append(all, r)
	}
	for _, agent := range k.Router.Agents.IDs() {
		all = append(all, records.Scan(tx, store.Query{Prefix: string(configuredID(agent, "")), Limit: maxInChat + 1})...)
	}
	all = slices.DeleteFunc(all, func(r record) bool { return !k.sees(tx, by, &r) })
	var entries []channels.Markdown
	for _, r := range all[:min(len(all), maxInChat)] {
		entries = append(entries, k.summary(tx, &r))
	}
	if len(all) > maxInChat {
		entries = append(entries, k.say(i18n.SchedulesMore, maxInChat))
	}
	return channels.Paragraphs(cmp.Or(channels.Paragraphs(entries...), k.say(i18n.SchedulesNone)), k.say(i18n.ScheduleUsageHint))
}

// upcoming says the next three times.
func (k *Keeper) upcoming(d Definition, next time.Time) channels.Markdown {
	var times []string
	for range 3 {
		times, next = append(times, k.Language.Moment(next.In(d.Zone.Location()))), d.Rule.Next(next, next, d.Zone.Location())
	}
	return k.say(i18n.ScheduleNext, strings.Join(times, ", "))
}

func (k *Keeper) line(r *record) channels.Markdown {
	return k.say(i18n.ScheduleLine, r.ID, r.Rule.Describe(k.Language), text.Clip(text.OneLine(r.Request), 80))
}

func (k *Keeper) summary(tx *store.Tx, r *record) channels.Markdown {
	lines := []channels.Markdown{k.line(r)}
	switch {
	case r.Paused != "":
		lines = append(lines, k.say(i18n.ScheduleIsPaused, r.Paused))
	case r.unapproved(tx):
		lines = append(lines, k.say(i18n.ScheduleIsPaused, k.Language.Text(i18n.ScheduleUnapproved, r.ID)))
	default:
		lines = append(lines, k.upcoming(r.Definition, r.Next))
	}
	if k.destination(tx, r).Channel == outbox.Feed {
		lines = append(lines, k.say(i18n.ScheduleHasNoChat))
	}
	if r.Firing != nil {
		lines = append(lines, k.say(i18n.ScheduleIsRunning, k.moment(r, r.Firing.At.Truncate(time.Second))))
	} else if len(r.Log) > 0 {
		lines = append(lines, k.say(i18n.ScheduleLast, text.Clip(k.describe(r, r.Log[len(r.Log)-1]), 160)))
	}
	return channels.Lines(lines...)
}

var outcomes = map[outcome]i18n.Phrase{
	posted: i18n.FiringPosted, silent: i18n.FiringSilent, unchanged: i18n.FiringUnchanged, failed: i18n.FiringFailed, stopped: i18n.TaskStopped,
	missed: i18n.FiringMissed, overlapped: i18n.FiringOverlapped, absent: i18n.FiringAbsent, unapproved: i18n.FiringUnapproved,
}

func (k *Keeper) describe(r *record, e event) string {
	line := k.moment(r, e.At.Truncate(time.Second)) + " " + k.Language.Text(outcomes[e.Outcome])
	if e.Times > 1 {
		line += fmt.Sprintf(" ×%d", e.Times)
	}
	if e.Note != "" {
		line += ": " + e.Note
	}
	return line
}

func (k *Keeper) show(tx *store.Tx, r *record) channels.Markdown {
	var history []channels.Markdown
	for _, e := range r.Log {
		history = append(history, channels.Escape("• "+k.describe(r, e)))
	}
	setBy := "agent.toml"
	if r.Author != nil {
		setBy = r.Author.Name
	}
	return channels.Paragraphs(k.summary(tx, r), k.say(i18n.ScheduleWho, r.Agent, setBy, proactive.Name(tx, k.destination(tx, r))), channels.Fenced("", strings.TrimSpace(r.Request+"\n"+r.Criteria)), channels.Lines(history...))
}

// Listing is a schedule as an operator reads it.
type Listing struct {
	ID      ID
	Summary channels.Markdown
	// Configured is set if it is in an agent.toml.
	Paused, Configured bool
}

// All returns every chat's and every agent's, from an id on and up to a limit.
func (k *Keeper) All(tx *store.Tx, from ID, limit int) (all []Listing) {
	for _, r := range records.Scan(tx, store.Query{From: string(from), Limit: limit}) {
		all = append(all, Listing{r.ID, k.summary(tx, &r), r.Paused != "", r.Author == nil})
	}
	return all
}
