// Package room keeps what agents have said to each other in one conversation, so that
// the others there can hear it. No room can be read from another, and people's messages
// are in none.
package room

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"goalpost/agents"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/text"
	"goalpost/internal/tools"
	"goalpost/store"
)

// MaxText is the characters that are kept of an entry.
const MaxText = 20_000

// A room keeps so many entries. A prompt has the start of the latest.
const kept, heard, maxExcerpted = 300, 12, 200

// Tool is the name of the one that reads an entry.
const Tool = "room_log"

// ID names a session of a conversation, or a goal.
type ID string

type entry struct {
	Number int       `json:"number"`
	From   agents.ID `json:"from"`
	To     agents.ID `json:"to"`
	Text   string    `json:"text"`
	// Length is in characters, before any cut.
	Length int `json:"length"`
}

const (
	entries store.Table[string, entry] = "room-entry"
	counts  store.Table[ID, int]       = "room"
)

func (id ID) prefix() string        { return string(id) + "/" }
func (id ID) key(number int) string { return id.prefix() + store.Ordinal(number) }

// Count returns the number of the latest entry.
func (id ID) Count(tx *store.Tx) int {
	count, _ := counts.Get(tx, id)
	return count
}

// Add keeps what one agent said to another, and returns its number.
func (id ID) Add(tx *store.Tx, from, to agents.ID, said string) int {
	e := entry{Number: id.Count(tx) + 1, From: from, To: to, Length: utf8.RuneCountInString(said)}
	e.Text, _ = text.Head(said, MaxText)
	counts.Put(tx, id, e.Number)
	if entries.Put(tx, id.key(e.Number), e); e.Number > kept {
		entries.Delete(tx, id.key(e.Number-kept))
	}
	return e.Number
}

// Clear forgets the room.
func (id ID) Clear(tx *store.Tx) {
	counts.Delete(tx, id)
	entries.DeleteAll(tx, store.Query{Prefix: id.prefix()})
}

// Excerpt returns the latest entries up to a number, for a prompt, or "".
func (id ID) Excerpt(tx *store.Tx, lang i18n.Language, upto int) string {
	var lines []string
	for number := upto; number > max(0, upto-heard); number-- {
		if e, found := entries.Peek(tx, id.key(number)); found {
			start, cut := text.Head(e.Text, maxExcerpted)
			line := fmt.Sprintf("#%d %s → %s: %s", e.Number, e.From, e.To, text.OneLine(start))
			if cut {
				line += lang.Text(i18n.RoomCut, e.Length)
			}
			lines = append(lines, line)
		}
	}
	if slices.Reverse(lines); lines == nil {
		return ""
	}
	return lang.Text(i18n.RoomHeading) + "\n" + llm.Quote(strings.Join(lines, "\n"))
}

// Reader returns the tool that gives an entry whole.
func (id ID) Reader(db store.Store, lang i18n.Language) tools.Tool {
	return tools.Tool{
		Spec: llm.ToolSpec{Name: Tool, Description: lang.Text(i18n.RoomTool), Parameters: llm.Object(llm.Property{Name: "id", Schema: llm.Schema{Type: "integer"}}).JSON()},
		Prepare: tools.Typed(func(a struct {
			tools.Explained
			ID int
		}) (tools.Action, error) {
			return tools.Action{Run: func(ctx context.Context) (output tools.Output, _ error) {
				err := store.View(ctx, db, func(tx *store.Tx) {
					e, found := entries.Peek(tx, id.key(a.ID))
					if output.Text = e.Text; !found {
						tx.Fail(i18n.Error(i18n.RoomNoSuch, a.ID))
					} else if e.Length > MaxText {
						output.Text += lang.Text(i18n.RoomTooLong, e.Length, e.From)
					}
				})
				return output, err
			}}, nil
		}),
	}
}
