package goals

import (
	"context"
	"time"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/goal"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/store"
)

// Summary is a goal as a program reads it.
type Summary struct {
	ID           goal.ID                 `json:"id"`
	Parent       goal.ID                 `json:"parent,omitempty"`
	Agent        agents.ID               `json:"agent"`
	Conversation channels.ConversationID `json:"conversation"`
	Creator      channels.Account        `json:"creator"`
	Created      time.Time               `json:"created"`
	Contract     goal.Contract           `json:"contract"`

	State    goal.State `json:"state"`
	Round    int        `json:"round"`
	RoundCap int        `json:"round_cap"`
	// Rejections counts the rounds that were turned down.
	Rejections int `json:"rejections,omitempty"`
	// Waiting says why a person is needed, and Reason is the kind of that.
	Reason   goal.PauseReason `json:"reason,omitempty"`
	Waiting  string           `json:"waiting,omitempty"`
	Feedback string           `json:"feedback,omitempty"`
	// Submission is the latest. It is a result only if Accepted.
	Submission string    `json:"submission,omitempty"`
	Accepted   bool      `json:"accepted"`
	Files      []string  `json:"files,omitempty"`
	Used       llm.Usage `json:"used"`
}

func (d *Driver) summary(r record) Summary {
	s := Summary{
		ID: r.ID, Parent: r.Parent, Agent: r.Agent, Conversation: r.Origin.Conversation(), Creator: r.Creator.Account(), Created: r.Created, Contract: r.Contract,
		State: r.State, Round: r.Round, RoundCap: r.RoundCap, Rejections: len(r.Rejections), Reason: r.Pause.Reason,
		Submission: r.Work.Submission, Accepted: r.PassedJudge(), Files: r.Shipping.Latest.paths(), Used: r.Used,
	}
	if !s.Accepted {
		s.Feedback = r.LastFeedback()
	}
	if r.Pause.Reason != "" {
		s.Waiting = d.why(r.Goal)
	} else if r.Parked {
		s.Waiting = d.Language.Text(i18n.BoardParked)
	}
	return s
}

// Summarise returns a goal that was set on a channel.
func (d *Driver) Summarise(tx *store.Tx, channel channels.Name, id goal.ID) (_ Summary, found bool) {
	r, _ := records.Peek(tx, id)
	return d.summary(r), r.Origin.Channel == channel
}

// Watch signals when a goal may have changed.
func (d *Driver) Watch(id goal.ID) (changed <-chan struct{}, stop func()) {
	return store.Watch(d.Store, records.Key(id))
}

// Each visits every goal.
func Each(ctx context.Context, db store.Store, lang i18n.Language, visit func(Summary) error) error {
	d := Driver{Language: lang}
	return records.Each(ctx, db, func(_ goal.ID, r record) error { return visit(d.summary(r)) })
}
