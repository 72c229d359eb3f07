// Package quotes remembers what a reply does not say about the message that it
// quotes: its tag and, on a platform whose replies give only an id, its words.
package quotes

import (
	"goalpost/channels"
	"goalpost/store"
)

const (
	said store.Table[string, channels.Quote] = "said"
	tags store.Table[string, channels.Tag]   = "tag"
)

// Label remembers a message's tag, for the whole chat: the root of a thread is
// replied to from inside that.
func Label(tx *store.Tx, where channels.Address, id channels.MessageID, tag channels.Tag) {
	tags.Put(tx, key(where.In(""), id), tag)
}

// TagOf returns the tag of the message that is quoted, or "".
func TagOf(tx *store.Tx, where channels.Address, quote *channels.Quote) (tag channels.Tag) {
	if quote != nil && quote.ID != "" {
		tag, _ = tags.Peek(tx, key(where.In(""), quote.ID))
	}
	return tag
}

func key(where channels.Address, id channels.MessageID) string {
	return string(where.Conversation()) + "/" + string(id)
}

// Keep remembers a message as a quote of it should read.
func Keep(tx *store.Tx, where channels.Address, id channels.MessageID, quote channels.Quote) {
	quote.ID = id
	said.Put(tx, key(where, id), quote)
}

// Fill returns the whole of a bare quote, or else the quote as it is.
func Fill(tx *store.Tx, where channels.Address, quote *channels.Quote) *channels.Quote {
	if quote != nil && quote.ID != "" {
		if whole, found := said.Peek(tx, key(where, quote.ID)); found {
			return &whole
		}
	}
	return quote
}
