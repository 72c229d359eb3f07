package files

import (
	"slices"
	"strings"
	"unicode/utf8"

	"goalpost/internal/i18n"
	"goalpost/internal/tools"
)

const (
	maxShown = 100
	// listingRoom leaves space for the notes that follow a listing.
	listingRoom = tools.MaxOutput * 3 / 4
)

// listing keeps the first items of a result and counts the rest.
type listing struct {
	items             []string
	characters, total int
}

func (l *listing) full() bool { return l.total > len(l.items) || l.total == maxShown }

func (l *listing) add(item string) {
	if !l.full() {
		if l.characters += utf8.RuneCountInString(item) + 1; l.characters <= listingRoom {
			l.items = append(l.items, item)
		}
	}
	l.total++
}

// shrink drops the items that would take it past room characters.
func (l *listing) shrink(room int) {
	for i, item := range l.items {
		if room -= utf8.RuneCountInString(item) + 1; room < 0 {
			l.items = l.items[:i]
			return
		}
	}
}

func (l *listing) text(lang i18n.Language) string {
	shown := strings.Join(l.items, "\n")
	if more := l.total - len(l.items); more > 0 {
		return join(shown, lang.Text(i18n.SearchMore, more))
	}
	return shown
}

// join puts each part that is not empty on a line of its own.
func join(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n")
}
