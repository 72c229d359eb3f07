package llm

import (
	"strings"
	"sync"
	"time"
)

// Draft is the text of a reply while it arrives. It is safe for concurrent use,
// and does no work until somebody reads it. A nil Draft keeps nothing.
type Draft struct {
	mu  sync.Mutex
	raw strings.Builder
	// heard is when the server last sent anything, text or not.
	heard time.Time
	// begun is whether the current try has had a piece.
	begun bool
	// visible is set by [Reliable]. Without it nothing is shown.
	visible func(string) string
}

// Add is for a wire to call for each piece of the reply, with its text if it has any.
func (d *Draft) Add(piece string) {
	if d != nil {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.raw.WriteString(piece)
		d.heard, d.begun = time.Now(), true
	}
}

// Touch is for a wire to call when the server sends anything at all, such as a ping.
func (d *Draft) Touch() {
	if d != nil {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.heard = time.Now()
	}
}

func (d *Draft) restart(visible func(string) string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.raw.Reset()
	d.visible, d.begun = visible, false
}

// arrived returns the current try's text, and whether the server has begun to answer it.
func (d *Draft) arrived() (raw string, begun bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.raw.String(), d.begun
}

// Heard returns when the latest piece came, or the zero time.
func (d *Draft) Heard() time.Time {
	if d == nil {
		return time.Time{}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.heard
}

// Text returns what may be shown so far.
func (d *Draft) Text() string {
	if d == nil {
		return ""
	}
	d.mu.Lock()
	raw, visible := d.raw.String(), d.visible
	d.mu.Unlock()
	if visible == nil {
		return ""
	}
	// An unfinished word may turn out to be a think tag or a secret.
	return visible(strings.TrimRightFunc(raw, func(r rune) bool { return r > ' ' && r <= '~' }))
}

// NewDraft returns a draft for text that comes from no wire, and is shown through visible.
func NewDraft(visible func(string) string) *Draft { return &Draft{visible: visible} }
