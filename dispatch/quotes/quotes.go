// Package quotes remembers what was said to and by the bot, on a platform whose
// replies name the message that they quote and no more.
package quotes

import (
	"goalpost/channels"
	"goalpost/store"
)

const said store.Table[string, channels.Quote] = "said"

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
