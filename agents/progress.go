package agents

import (
	"cmp"
	"sync/atomic"

	"goalpost/internal/llm"
	"goalpost/internal/tools"
)

// Progress is what a turn is doing, for another goroutine to look at. A nil
// Progress keeps nothing.
type Progress struct{ now atomic.Pointer[moment] }

type moment struct {
	draft  *llm.Draft
	remark string // what the model said beside its tool calls
	call   llm.ToolCall
}

// Glimpse is a turn at one moment.
type Glimpse struct {
	// Text is the model's latest, which may be unfinished.
	Text string
	// Tool is in use, or was the last to be and the model has said nothing since.
	Tool, Reason string
}

// Look returns the turn as it stands.
func (p *Progress) Look() Glimpse {
	m := cmp.Or(p.now.Load(), &moment{})
	if text := m.draft.Text(); text != "" {
		return Glimpse{Text: text}
	}
	return Glimpse{Text: m.remark, Tool: m.call.Name, Reason: tools.Reason(m.call)}
}

// asking returns the draft for the next call to the model.
func (p *Progress) asking() *llm.Draft {
	if p == nil {
		return nil
	}
	next := *cmp.Or(p.now.Load(), &moment{})
	next.draft = new(llm.Draft)
	p.now.Store(&next)
	return next.draft
}

func (p *Progress) calling(remark string, call llm.ToolCall) {
	if p != nil {
		p.now.Store(&moment{remark: remark, call: call})
	}
}
