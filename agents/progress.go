package agents

import (
	"cmp"
	"sync/atomic"

	"goalpost/internal/llm"
	"goalpost/internal/secret"
)

// Progress is what a turn is doing, for another goroutine to look at. A nil
// Progress keeps nothing.
type Progress struct{ now atomic.Pointer[moment] }

type moment struct {
	draft *llm.Draft
	// shown has what the model said beside its tool calls.
	shown Glimpse
}

// Glimpse is a turn at one moment.
type Glimpse struct {
	// Text is the model's latest, which may be unfinished.
	Text string
	// Tool is in use, or was the last to be and the model has said nothing since.
	Tool, Reason string
}

func (p *Progress) moment() moment { return *cmp.Or(p.now.Load(), &moment{}) }

// Look returns the turn as it stands.
func (p *Progress) Look() Glimpse {
	m := p.moment()
	if text := m.draft.Text(); text != "" {
		return Glimpse{Text: text}
	}
	return m.shown
}

// asking returns the draft for the next call to the model.
func (p *Progress) asking() *llm.Draft {
	if p == nil {
		return nil
	}
	next := moment{new(llm.Draft), p.moment().shown}
	p.now.Store(&next)
	return next.draft
}

func (p *Progress) saying(piece string, secrets secret.Set) {
	if p == nil {
		return
	}
	m := p.moment()
	if m.draft == nil {
		m.draft = llm.NewDraft(secrets.Hide)
		p.now.Store(&m)
	}
	m.draft.Add(piece)
}

func (p *Progress) calling(remark, tool, reason string) {
	if p != nil {
		p.now.Store(&moment{shown: Glimpse{remark, tool, reason}})
	}
}
