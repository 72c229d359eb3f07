// Package doctor runs checks side by side, and reports what they find and how to mend it.
package doctor

import "fmt"

// Level is how bad a finding is.
type Level int

// The levels, from best to worst. The last two are failures.
const (
	Fine     Level = iota
	Doubtful       // it may be meant, or cannot be told
	Faulty         // a part does not work
	Unusable       // nothing works, as with a token that is refused
)

// Finding is one thing that a check has learnt. It may hold a secret until it is printed.
type Finding struct {
	Level Level
	Text  string
	// Fix says what to do about it.
	Fix string
}

// Says returns a finding at this level.
func (l Level) Says(format string, args ...any) Finding {
	return Finding{Level: l, Text: fmt.Sprintf(format, args...)}
}

// Remedy returns the finding with its Fix.
func (f Finding) Remedy(format string, args ...any) Finding {
	f.Fix = fmt.Sprintf(format, args...)
	return f
}

// Alone returns the finding as all that a check has found.
func (f Finding) Alone() []Finding { return []Finding{f} }
