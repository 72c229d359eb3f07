package schedule

import (
	"regexp"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // so that zones work on a machine that has none
	"unicode"

	"goalpost/internal/i18n"
)

// Zone is a time zone's IANA name, or "" for the gateway's own.
type Zone string

// locations saves reading a zone's file for each schedule.
var locations sync.Map

// ParseZone takes a name in the letter case that people type it in.
func ParseZone(written string) (Zone, error) {
	written = strings.ReplaceAll(strings.TrimSpace(written), " ", "_")
	titled := regexp.MustCompile(`[a-z]+`).ReplaceAllStringFunc(strings.ToLower(written), func(word string) string {
		return string(unicode.ToUpper(rune(word[0]))) + word[1:]
	})
	for _, name := range []string{written, titled, strings.ToUpper(written)} {
		if _, err := time.LoadLocation(name); err == nil {
			return Zone(name), nil
		}
	}
	return "", i18n.Error(i18n.ZoneUnknown, written)
}

// Location returns UTC for a name that is no longer known.
func (z Zone) Location() *time.Location {
	if z == "" {
		return time.Local
	}
	known, found := locations.Load(z)
	if !found {
		in, err := time.LoadLocation(string(z))
		if err != nil {
			in = time.UTC
		}
		known, _ = locations.LoadOrStore(z, in)
	}
	return known.(*time.Location)
}

// Hours is a part of each day, which may run over midnight. The zero Hours is none.
type Hours struct {
	From Clock `json:"from"`
	To   Clock `json:"to"`
	Zone Zone  `json:"zone,omitempty"`
}

func (h Hours) String() string { return h.From.String() + "-" + h.To.String() }

// Covers reports whether a time is in them.
func (h Hours) Covers(at time.Time) bool { return h.End(at).After(at) }

// End returns when the hours that now is in end, or now if it is in none.
func (h Hours) End(now time.Time) time.Time {
	if h == (Hours{}) {
		return now
	}
	in := h.Zone.Location()
	year, month, today := now.In(in).Date()
	for day := today - 1; day <= today; day++ {
		last := day
		if h.To < h.From {
			last++
		}
		if end := h.To.on(year, month, last, in); !now.Before(h.From.on(year, month, day, in)) && now.Before(end) {
			return end
		}
	}
	return now
}
