// Package schedule says when things are due. It reads no clock.
//
// A time of day is due once on each day, whatever the clocks do: at its first occurrence
// if they are put back over it, and as they jump if they are put forward over it.
package schedule

import (
	"strings"
	"time"

	"goalpost/internal/i18n"
)

// Clock is a time of day, in minutes.
type Clock int

func (c Clock) String() string {
	return time.Time{}.Add(time.Duration(c) * time.Minute).Format("15:04")
}

// on returns the first moment at which a day's clocks show c, or have passed it.
func (c Clock) on(year int, month time.Month, day int, in *time.Location) time.Time {
	wall := time.Date(year, month, day, 0, int(c), 0, 0, time.UTC)
	// No zone is two days from UTC. Each stretch with one offset is tried in turn.
	for from := wall.Add(-48 * time.Hour).In(in); ; {
		_, offset := from.Zone()
		_, end := from.ZoneBounds()
		switch at := wall.Add(-time.Duration(offset) * time.Second).In(in); {
		case at.Before(from):
			return from
		case !end.After(from) || at.Before(end):
			return at
		}
		from = end
	}
}

// Days is a set of weekdays.
type Days uint8

// The usual sets.
const (
	EveryDay Days = 1<<7 - 1
	weekends Days = 1<<time.Saturday | 1<<time.Sunday
	weekdays      = EveryDay &^ weekends
)

func (d Days) has(day time.Weekday) bool { return d&(1<<day) != 0 }

// The bounds of an interval.
const minEvery, maxEvery = time.Second, 366 * 24 * time.Hour

// Rule is an interval, or else a time on some days.
type Rule struct {
	Every time.Duration `json:"every,omitempty"`
	Days  Days          `json:"days,omitempty"`
	At    Clock         `json:"at,omitempty"`
}

// Next returns the first time after now that the rule is due. An interval keeps in step
// with last, which is when it was last due or else when it began.
func (r Rule) Next(last, now time.Time, in *time.Location) time.Time {
	if now.Before(last) { // the machine's clock was put back
		now = last
	}
	if r.Every > 0 {
		return last.Add((now.Sub(last)/r.Every + 1) * r.Every).In(in)
	}
	year, month, day := now.In(in).Date()
	for ; ; day++ {
		if at := r.At.on(year, month, day, in); r.Days.has(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Weekday()) && at.After(now) {
			return at
		}
	}
}

// Latest returns the last time up to now that the rule was due, given that it was at due,
// and how often it was before that.
func (r Rule) Latest(due, now time.Time, in *time.Location) (_ time.Time, earlier int) {
	if r.Every > 0 {
		passed := max(0, now.Sub(due)/r.Every)
		return due.Add(passed * r.Every), int(passed)
	}
	for next := r.Next(due, due, in); !next.After(now); next = r.Next(due, due, in) {
		due, earlier = next, earlier+1
	}
	return due, earlier
}

// Describe says the rule in words.
func (r Rule) Describe(lang i18n.Language) string {
	switch {
	case r.Every > 0:
		return lang.Text(i18n.RuleEvery, lang.Span(r.Every))
	case r.Days == EveryDay:
		return lang.Text(i18n.RuleDaily, r.At.String())
	case r.Days == weekdays:
		return lang.Text(i18n.RuleWeekdays, r.At.String())
	}
	var names []string
	for i := range time.Weekday(7) {
		if day := (i + 1) % 7; r.Days.has(day) {
			names = append(names, lang.Weekday(day))
		}
	}
	return lang.Text(i18n.RuleWeekly, strings.Join(names, ", "), r.At.String())
}
