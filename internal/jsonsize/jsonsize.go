// Package jsonsize holds JSON to limits before it is decoded. Bytes alone are no bound:
// "{}," takes hundreds of them once it is a struct, and some decoders read each level anew.
package jsonsize

import (
	"io"

	"goalpost/internal/i18n"
)

// Limits are those of one message. Values counts brackets that open, and commas.
// Lines, unless 0, is for a reader that copies an event anew for each of its lines.
type Limits struct{ Bytes, Values, Levels, Lines int }

// Excess is the error for a message that is over a limit.
type Excess struct {
	unit  i18n.Phrase
	limit int
}

func (e Excess) Error() string { return e.Explain(i18n.English) }

// Explain names the limit, as in "64 levels of JSON".
func (e Excess) Explain(l i18n.Language) string { return l.Text(e.unit, e.limit) }

// Framing is how many line breaks in a row end a message.
type Framing int

// The framings.
const (
	Whole  Framing = iota // none do
	Lines                 // JSON Lines
	Events                // server-sent events
)

// Check returns an [Excess] or nil. Whether message is JSON at all is for its decoder to say.
func (l Limits) Check(message []byte) error {
	_, err := (&meter{limits: l}).count(message)
	return err
}

// Reader returns a reader that fails with an [Excess] where a message passes a limit.
func (l Limits) Reader(stream io.Reader, framing Framing) io.Reader {
	return &reader{stream: stream, limits: l, framing: framing}
}

type reader struct {
	meter
	stream io.Reader
	excess error
}

func (r *reader) Read(p []byte) (n int, err error) {
	if r.excess == nil {
		n, err = r.stream.Read(p)
		n, r.excess = r.count(p[:n])
	}
	if r.excess != nil {
		return n, r.excess
	}
	return n, err
}

type meter struct {
	limits, used    Limits
	framing, breaks Framing
	quoted, escaped bool
}

// count returns how much of piece is within the limits.
func (m *meter) count(piece []byte) (int, error) {
	for i, b := range piece {
		if m.used.Bytes++; b != '\n' && b != '\r' {
			m.breaks = 0
		}
		switch {
		case b == '\n': // which no string holds, so a stray quote in a comment or a log ends here
			m.quoted, m.escaped = false, false
			m.used.Lines++
			if m.breaks++; m.framing != Whole && m.breaks >= m.framing {
				m.used = Limits{}
			}
		case m.escaped:
			m.escaped = false
		case m.quoted:
			m.quoted, m.escaped = b != '"', b == '\\'
		case b == '"':
			m.quoted = true
		case b == '{' || b == '[':
			m.used.Values++
			m.used.Levels++
		case b == '}' || b == ']':
			m.used.Levels = max(m.used.Levels-1, 0)
		case b == ',':
			m.used.Values++
		}
		switch {
		case m.used.Bytes > m.limits.Bytes:
			return i, Excess{i18n.JSONMiB, m.limits.Bytes >> 20}
		case m.used.Values > m.limits.Values:
			return i, Excess{i18n.JSONValues, m.limits.Values}
		case m.used.Levels > m.limits.Levels:
			return i, Excess{i18n.JSONLevels, m.limits.Levels}
		case m.framing == Events && m.limits.Lines > 0 && m.used.Lines > m.limits.Lines:
			return i, Excess{i18n.JSONLines, m.limits.Lines}
		}
	}
	return len(piece), nil
}
