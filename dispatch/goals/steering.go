package goals

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/dispatch/access"
	"goalpost/dispatch/attachments"
	"goalpost/dispatch/outbox"
	"goalpost/dispatch/quotes"
	"goalpost/dispatch/turns"
	"goalpost/goal"
	"goalpost/internal/i18n"
	"goalpost/internal/media"
	"goalpost/store"
)

// The bounds of a goal's notes. Every round is given all of them.
const (
	maxNote  = 4000
	maxNotes = 50
)

// tagOf marks a goal's board or, with a pause, its card.
func tagOf(id goal.ID, pause goal.PauseID) channels.Tag {
	return channels.Tag(fmt.Sprintf("goal %s %d", id, pause))
}

func parseTag(tag channels.Tag) (id goal.ID, card goal.PauseID, ok bool) {
	_, err := fmt.Sscanf(string(tag), "goal %s %d", &id, &card)
	return id, card, err == nil
}

// title matches how a board, a card and a plan begin: with words before the id, which a list of
// goals has not. Only a board has a dot after it.
var title = regexp.MustCompile(`^(🙋|🕒|📝|🔨|⚖️) \W*?\pL[^\d\n]{0,30}?\b(g\d[a-z\d]{4})\b(\W? ·)?`)

// Quoted returns the goal whose board or card a message replies to, or "".
func Quoted(tx *store.Tx, where channels.Address, quote *channels.Quote) (id goal.ID, card goal.PauseID) {
	if quote == nil || !quote.Ours {
		return "", 0
	}
	if id, card, tagged := parseTag(quotes.TagOf(tx, where, quote)); tagged {
		return id, card
	}
	// A crash between a send and its record leaves a message with no tag.
	if m := title.FindStringSubmatch(quote.Text); m != nil {
		if r, _ := records.Peek(tx, goal.ID(m[2])); r.belongsTo(where) {
			if icon, isBoard := m[1], m[3] != ""; icon == "🙋" && !isBoard {
				return r.ID, r.LastPause
			}
			return r.ID, 0
		}
	}
	return "", 0
}

// threadsGoal returns the goal whose own thread this is, or "".
func threadsGoal(where channels.Address) goal.ID {
	if id, ok := strings.CutPrefix(string(outbox.RootOf(where.Thread)), boardHandle); ok {
		return goal.ID(strings.TrimRight(id, "+"))
	}
	return ""
}

// Steering is where a person's words go, if not to an ordinary turn: to a goal of
// an agent, or nowhere, with or without a refusal.
type Steering struct {
	Errand  *turns.Errand
	Agent   agents.ID
	Refusal channels.Markdown
}

// Claim reports whether a message that is no command is kept from an ordinary turn:
// because it replies to an unfinished goal, or a person has taken one over there.
func (d *Driver) Claim(tx *store.Tx, where channels.Address, actor access.Actor, quote *channels.Quote) (_ Steering, claimed bool) {
	id, pause := Quoted(tx, where, quote)
	// Some platforms have no reply to one message in a thread, so all of it counts.
	inThread := threadsGoal(where) != "" && (id == "" || quote.Root)
	if inThread {
		id = threadsGoal(where)
	}
	if id != "" {
		r, kept := records.Peek(tx, id) // a thread and a tag may outlast their goal
		if inThread {
			pause = r.LastPause
		}
		answers := r.State == goal.NeedsHuman && pause == r.LastPause
		if kept && !r.State.Final() && r.Pause.TakenBy == "" && (answers || d.settings().Steering) {
			return d.steering(r, actor, pause), true
		}
	}
	return Steering{}, Silenced(tx, where)
}

// Steer is "/goal steer [id]".
func (d *Driver) Steer(tx *store.Tx, where channels.Address, actor access.Actor, id goal.ID) Steering {
	switch r, refusal := d.pick(tx, where, actor, id, "steer"); {
	case refusal != "":
		return Steering{Refusal: refusal}
	case !d.settings().Steering && r.Pause.Detail != goal.PlanReview:
		return Steering{Refusal: d.say(i18n.SteeringOff)}
	default:
		return d.steering(r, actor, 0)
	}
}

func (d *Driver) steering(r record, actor access.Actor, pause goal.PauseID) Steering {
	if !actor.MayDecideFor(r.Creator.Account()) {
		return Steering{Refusal: d.say(i18n.NoteNotYours, r.ID)}
	}
	if r.Parent != "" {
		return Steering{Refusal: d.say(i18n.GoalIsPart, r.ID, r.Parent)}
	}
	return Steering{Errand: &turns.Errand{Steers: r.ID, Answers: pause}, Agent: r.Agent}
}

// Take carries out a request that has an errand, once its files have arrived. It returns what to
// answer, which may be nothing.
func (d *Driver) Take(tx *store.Tx, where channels.Address, request turns.Request, files []attachments.File) (answer channels.Message) {
	if request.Goal.Steers != "" {
		change(tx, request.Goal.Steers, func(r *record) {
			answer = channels.Message{Text: d.note(tx, r, request, files), Quiet: true, Tag: tagOf(r.ID, 0)}
		})
	} else if d.Create(tx, where, request, files) == "" {
		answer.Text = d.say(i18n.GoalTooMany, MaxUnfinished)
	}
	return answer
}

func (d *Driver) note(tx *store.Tx, r *record, request turns.Request, files []attachments.File) (answer channels.Markdown) {
	switch {
	case r.State.Final():
		return d.say(i18n.NoteTooLate, r.ID)
	case request.Text == "" && len(files) == 0:
		return d.say(i18n.NoteEmpty)
	case utf8.RuneCountInString(request.Text) > maxNote:
		return d.say(i18n.NoteTooLong, maxNote)
	case len(r.Notes)+len(r.Plan.Requests) >= maxNotes || len(r.NoteFiles)+len(files) > attachments.MaxFiles:
		return d.say(i18n.NotesTooMany, maxNotes, attachments.MaxFiles)
	case attachments.Shown(files) > 0 && attachments.Shown(slices.Concat(r.Files, r.NoteFiles, files)) > attachments.MaxShownMB*media.MB:
		return d.say(i18n.NoteFilesTooLarge, attachments.MaxShownMB) // since each round's request has them all
	}
	for _, file := range files {
		if file.Kept != "" {
			r.NoteFiles = append(r.NoteFiles, file)
		}
	}
	was := r.Goal
	words := strings.TrimSpace(request.Text + "\n" + request.Context(d.Language, files))
	defer d.passNotes(tx, r)
	d.feed(tx, r, goal.Noted{By: request.From.Name, Text: words, Answers: request.Goal.Answers})
	switch revoked := d.guardGrants(tx, r, request.From); {
	case was.Pause.Detail == goal.PlanReview:
		return d.say(i18n.NoteRevises, r.ID)
	case r.State == goal.NeedsHuman:
		return d.say(i18n.NoteWaits, r.ID)
	case was.State == goal.NeedsHuman:
		return d.say(i18n.NoteRetries, r.ID)
	default:
		return channels.Paragraphs(d.say(i18n.NoteQueued, r.ID), revoked)
	}
}

// silences holds, for each conversation, the goals that people have taken over there.
const silences store.Table[channels.ConversationID, []goal.ID] = "goal-silence"

// Silenced reports whether the agent must say nothing in a conversation.
func Silenced(tx *store.Tx, where channels.Address) bool {
	_, found := silences.Peek(tx, where.Conversation())
	return found
}

func silence(tx *store.Tx, r *record, on bool) {
	where := r.Home.Conversation()
	ids, _ := silences.Get(tx, where)
	if ids = slices.DeleteFunc(ids, func(id goal.ID) bool { return id == r.ID }); on {
		ids = append(ids, r.ID)
	}
	if len(ids) == 0 {
		silences.Delete(tx, where)
	} else {
		silences.Put(tx, where, ids)
	}
}
