package i18n

import (
	"strconv"
	"strings"
	"time"
)

// Unit is something that is counted. Its English takes an s in the plural.
type Unit Phrase

// The units.
var (
	Rounds  = Unit{"round", "ラウンド"}
	Members = Unit{"team member", "人のチームメンバー"}
	Files   = Unit{"file", "個のファイル"}
	hours   = Unit{"hour", "時間"}
	minutes = Unit{"minute", "分"}
	seconds = Unit{"second", "秒"}
)

// Count says how many there are of a unit.
func (l Language) Count(n int, u Unit) string { return l.amount(float64(n), u) }

func (l Language) amount(n float64, u Unit) string {
	said := strconv.FormatFloat(n, 'f', -1, 64) + " " + l.Text(Phrase(u))
	if n != 1 && l != Japanese {
		return said + "s"
	}
	return said
}

// Span says a time in the largest unit that it is a whole number of.
func (l Language) Span(d time.Duration) string {
	switch d = d.Round(time.Millisecond); {
	case d > 0 && d%time.Hour == 0:
		return l.amount(d.Hours(), hours)
	case d > 0 && d%time.Minute == 0:
		return l.amount(d.Minutes(), minutes)
	}
	return l.amount(d.Seconds(), seconds)
}

// Number writes a count with its thousands set apart.
func (Language) Number(n int64) string {
	digits := strconv.FormatInt(n, 10)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// List joins names, or says that there are none.
func (l Language) List(names []string) string {
	if len(names) == 0 {
		return l.Text(None)
	}
	return strings.Join(names, ", ")
}
