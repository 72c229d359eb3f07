package goals

import (
	"path"
	"slices"
	"strings"
	"time"

	"goalpost/channels"
	"goalpost/dispatch/outbox"
	"goalpost/dispatch/turns"
	"goalpost/goal"
	"goalpost/internal/i18n"
	"goalpost/internal/text"
	"goalpost/internal/tools"
	"goalpost/judge"
	"goalpost/store"
)

// maxDelivered bounds the files that go with one result.
const maxDelivered = 10

// bundle is a round's deliverables, as the judge saw them.
type bundle struct {
	Round   int            `json:"round"`
	Parcels []tools.Parcel `json:"parcels,omitempty"`
	// Problems says why others cannot be sent.
	Problems []string `json:"problems,omitempty"`
	// Others counts the goal's own files that are no deliverables.
	Others int `json:"others,omitempty"`
}

func (b bundle) paths() (paths []string) {
	for _, p := range b.Parcels {
		paths = append(paths, p.Path)
	}
	return paths
}

// shipping is the files that a goal may yet send, and those that it has.
type shipping struct {
	Latest bundle `json:"latest,omitzero"`
	// Best is kept once a later round has taken its place as Latest.
	Best bundle   `json:"best,omitzero"`
	Sent []string `json:"sent,omitempty"`
}

func (s *shipping) hold(bestRound int, latest bundle) {
	s.Best, s.Latest = s.of(bestRound), latest
}

func (s *shipping) of(round int) bundle {
	switch round {
	case s.Latest.Round:
		return s.Latest
	case s.Best.Round:
		return s.Best
	}
	return bundle{}
}

// markSent reports whether people have not had that very file yet.
func (s *shipping) markSent(p tools.Parcel) (first bool) {
	key := p.SHA256[:16] + p.Path
	if first = !slices.Contains(s.Sent, key); first {
		s.Sent = append(s.Sent, key)
	}
	return first
}

func (j *job) pack(files []judge.Artifact, own int) bundle {
	b := bundle{Round: j.g.Round, Others: own - len(files)}
	for _, file := range files[:min(len(files), maxDelivered)] {
		kept := j.g.Shipping.Latest.Parcels
		// An old copy may be deleted before it is sent.
		same := func(p tools.Parcel) bool {
			return p.Path == file.Path && p.File == file.File && time.Since(p.Made) < time.Hour
		}
		if i := slices.IndexFunc(kept, same); i >= 0 {
			b.Parcels = append(b.Parcels, kept[i])
			continue
		}
		switch parcel, err := j.Porter.Pack(&j.agent, j.g.Home.Channel, file.Path); {
		case parcel == nil:
			b.Problems = append(b.Problems, j.Language.Text(i18n.NotDelivered, file.Path, j.Language.Explain(err)))
		case parcel.File != file.File:
			b.Problems = append(b.Problems, j.Language.Text(i18n.NotDelivered, file.Path, j.Language.Text(i18n.ChangeSince)))
		default:
			b.Parcels = append(b.Parcels, *parcel)
		}
	}
	if more := len(files) - maxDelivered; more > 0 {
		b.Problems = append(b.Problems, j.Language.Text(i18n.MoreNotDelivered, more, maxDelivered))
	}
	return b
}

// deliver posts a message with a round's files.
func (d *Driver) deliver(tx *store.Tx, r *record, lead channels.Message, b bundle) {
	messages := []channels.Message{lead}
	for _, parcel := range b.Parcels {
		if !r.Shipping.markSent(parcel) {
			continue
		}
		namesake := func(p tools.Parcel) bool { return p.Path != parcel.Path && path.Base(p.Path) == path.Base(parcel.Path) }
		if parcel.Copy != "" && slices.ContainsFunc(b.Parcels, namesake) {
			parcel.Path = strings.ReplaceAll(parcel.Path, "/", "-") // a chat shows no folders
		}
		messages = append(messages, d.Porter.Message(parcel))
	}
	var problems []channels.Markdown
	for _, problem := range b.Problems {
		problems = append(problems, d.say(i18n.Warning, problem))
	}
	if b.Others > 0 {
		problems = append(problems, d.say(i18n.ResultOtherFiles, d.Language.Count(b.Others, i18n.Files), r.ID))
	}
	if len(problems) > 0 {
		messages = append(messages, channels.Message{Text: channels.Lines(problems...), Quiet: true})
	}
	outbox.Post(tx, r.Home, messages...)
}

func (d *Driver) handOver(tx *store.Tx, r *record) {
	heading := d.say(i18n.ResultBest, r.ID, r.Best.Round, text.Abridge(r.Best.Feedback, shownFeedback))
	d.deliver(tx, r, channels.Message{Text: channels.Paragraphs(heading, channels.Markdown(r.Best.Submission)), Quiet: true}, r.Shipping.of(r.Best.Round))
}

func (d *Driver) announce(tx *store.Tx, r *record) {
	result, ending := d.result(r), string(r.State)
	var files bundle
	if r.State != goal.Done {
		ending = string(r.Halt())
	} else if !r.Undoing { // which is taking them back
		files = r.Shipping.of(r.Round)
	}
	d.deliver(tx, r, channels.Message{Text: result, Ping: r.ping()}, files)
	if sources := r.Lookups.Sources(d.Language); sources != "" && r.State == goal.Done {
		outbox.Post(tx, r.Home, channels.Message{Text: sources, Quiet: true})
	}
	d.log(tx, r, "", i18n.LogEnded, ending, d.Language.Number(r.Used.Total()))
	asked := turns.Request{Agent: r.Agent, From: r.Creator, External: r.Origin.Channel == turns.ExternalChannel, Text: "/goal " + r.Contract.Objective + " ||\n" + r.Contract.Checklist()}
	for _, place := range r.places() {
		if place.Channel != outbox.Feed {
			turns.Remember(tx, place, asked, string(result))
		}
	}
}

func (d *Driver) result(r *record) channels.Markdown {
	switch {
	case r.PassedJudge():
		// The model's Markdown goes last, where an open code fence swallows nothing.
		return channels.Paragraphs(d.say(i18n.ResultAccepted, r.ID, r.Round), d.unusedNotes(r.Goal), channels.Markdown(r.Work.Submission))
	case r.State == goal.Done:
		return d.say(i18n.ResultMarkedDone, r.ID, r.EndedBy)
	case r.Pause.Gate():
		return d.say(i18n.ResultUnapproved, r.ID)
	}
	why := d.say(i18n.ResultCancelled, r.ID, r.EndedBy)
	if r.EndedBy == "" {
		why = channels.Paragraphs(d.say(i18n.ResultAbandoned, r.ID), d.reason(r.Goal), d.feedback(r.Goal, text.Abridge), d.ledger(r.Goal))
	}
	var files channels.Markdown
	if r.Touched {
		files = d.say(i18n.ResultChangesRemain, r.ID)
	}
	return channels.Paragraphs(why, channels.Lines(d.halt(r.Goal), files))
}

func (d *Driver) halt(g goal.Goal) channels.Markdown {
	if g.Halt() == goal.HaltSure && (g.Attempt == 0 || g.Stage == goal.StagePlan) {
		return d.say(i18n.HaltUnstarted)
	}
	return d.say(map[goal.Halt]i18n.Phrase{goal.HaltPending: i18n.HaltPending, goal.HaltSure: i18n.HaltSure, goal.HaltUncertain: i18n.HaltUncertain}[g.Halt()])
}

func (d *Driver) unusedNotes(g goal.Goal) channels.Markdown {
	if n := g.NotesFor(0); n > 0 {
		return d.say(i18n.ResultUnusedNotes, n)
	}
	return ""
}
