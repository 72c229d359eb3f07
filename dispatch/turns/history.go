package turns

import (
	"goalpost/agents"
	"goalpost/channels"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/text"
	"goalpost/store"
)

// The window grows to its limit and then drops most of itself at once. Between
// those steps each prompt starts with the one before, which servers cache.
const (
	maxExchanges, keptExchanges = 48, 12
	maxBytes, keptBytes         = 96 << 10, 32 << 10
	// maxAnswer bounds an answer as later turns see it, in characters.
	maxAnswer = 24_000
)

// exchange is a message and its answer. Tool calls are not kept beyond their turn.
type exchange struct {
	Number int    `json:"number"`
	Asked  string `json:"asked"`
	Answer string `json:"answer"`
}

const exchanges store.Table[string, exchange] = "exchange"

// window is the part of a conversation's history that the model sees.
type window struct {
	// After is the number of the last exchange before it.
	After int `json:"after,omitempty"`
	// Cut is set if the limits put that exchange there, and not /new.
	Cut bool `json:"cut,omitempty"`
	// Agent is who has been answering, if anybody has.
	Agent agents.ID `json:"agent,omitempty"`
}

type history struct {
	id channels.ConversationID
	window
	exchanges []exchange
}

func (h history) key(number int) string { return string(h.id) + "/" + store.Ordinal(number) }

func loadHistory(tx *store.Tx, id channels.ConversationID) history {
	c, _ := conversations.Get(tx, id)
	h := history{id: id, window: c.Window}
	h.exchanges = exchanges.Scan(tx, store.Query{Prefix: string(id) + "/", From: h.key(h.After + 1)})
	return h
}

// of returns the history as an agent may see it: not what was said to another.
func (h history) of(agent agents.ID) history {
	if h.Agent != "" && h.Agent != agent {
		h.window, h.exchanges = window{After: h.last()}, nil
	}
	h.Agent = agent
	return h
}

// messages returns the history, followed by a new message.
func (h history) messages(lang i18n.Language, asked llm.Message) []llm.Message {
	messages := make([]llm.Message, 0, 2*len(h.exchanges)+1)
	for _, e := range h.exchanges {
		messages = append(messages, llm.Message{Role: llm.User, Text: e.Asked}, llm.Message{Role: llm.Assistant, Text: text.Clip(e.Answer, maxAnswer)})
	}
	messages = append(messages, asked)
	if h.Cut {
		messages[0].Text = lang.Text(i18n.AgentHistoryCut) + "\n\n" + messages[0].Text
	}
	return messages
}

// add stores an exchange and returns the window that follows.
func (h history) add(tx *store.Tx, asked, answer string) window {
	e := exchange{Number: h.last() + 1, Asked: asked, Answer: answer}
	exchanges.Put(tx, h.key(e.Number), e)
	size := len(e.Asked) + len(e.Answer)
	for _, earlier := range h.exchanges {
		size += len(earlier.Asked) + len(earlier.Answer)
	}
	if len(h.exchanges) < maxExchanges && size <= maxBytes {
		return h.window
	}
	for rest := h.exchanges; len(rest) > 0 && (len(rest) >= keptExchanges || size > keptBytes); rest = rest[1:] {
		size -= len(rest[0].Asked) + len(rest[0].Answer)
		h.After, h.Cut = rest[0].Number, true
	}
	return h.window
}

// last returns the number of the latest exchange.
func (h history) last() int { return h.After + len(h.exchanges) }
