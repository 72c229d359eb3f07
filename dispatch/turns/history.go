package turns

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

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
	maxTitle  = 50
)

// Exchange is a message and its answer. Tool calls are not kept beyond their turn, so
// no cut of the history can part one from its result.
type Exchange struct {
	Number int       `json:"number"`
	At     time.Time `json:"at"`
	Agent  agents.ID `json:"agent,omitempty"`
	// Title is the start of the message, and Asked all of it as the model read it.
	Title  string `json:"title,omitempty"`
	Asked  string `json:"asked"`
	Answer string `json:"answer"`
	// Unprompted is set if nobody in the conversation asked.
	Unprompted bool `json:"unprompted,omitempty"`
}

func (e Exchange) size() int { return len(e.Asked) + len(e.Answer) }

// session is a run of exchanges with one agent, which /new ends.
type session struct {
	Number int `json:"number"`
	// Agent is who has been answering, if anybody has.
	Agent agents.ID `json:"agent,omitempty"`
	Title string    `json:"title,omitempty"`
	// Last is the number of its latest exchange, and At the time of that.
	Last int       `json:"last,omitempty"`
	At   time.Time `json:"at,omitzero"`

	// The model sees the exchanges After that number, and a Summary of those up to Summed.
	After   int    `json:"after,omitempty"`
	Summary string `json:"summary,omitempty"`
	Summed  int    `json:"summed,omitempty"`

	Used llm.Usage `json:"used,omitzero"`
	// Prompt is the tokens of its latest request.
	Prompt int64 `json:"prompt,omitempty"`
	// Lacking is what people were last told of missing tools.
	Lacking string `json:"lacking,omitempty"`
}

const (
	exchanges store.Table[string, Exchange] = "exchange"
	// sessions holds all but the current one.
	sessions store.Table[string, session] = "session"
)

// history is the current session, with the exchanges that the model sees.
type history struct {
	id channels.ConversationID
	session
	exchanges []Exchange
	highest   int
	// left is the session that this one has taken the place of, until that is saved.
	left session
}

func (h history) sessionKey(number int) string {
	return string(h.id) + "/" + strconv.Itoa(number) + "/"
}

// between returns a session's exchanges after one number, and up to another.
func (h history) between(tx *store.Tx, session, after, last int) []Exchange {
	if after >= last {
		return nil
	}
	prefix := h.sessionKey(session)
	found := exchanges.Scan(tx, store.Query{Prefix: prefix, From: prefix + store.Ordinal(after+1), Limit: last - after})
	return slices.DeleteFunc(found, func(e Exchange) bool { return e.Number > last }) // a fork may lack the first ones
}

func loadHistory(tx *store.Tx, id channels.ConversationID) history {
	c, _ := conversations.Get(tx, id)
	h := history{id: id, session: c.Session, highest: max(1, c.Sessions)}
	h.Number = cmp.Or(h.Number, 1)
	h.exchanges = h.between(tx, h.Number, h.After, h.Last)
	return h
}

// save puts the history into a conversation that the caller stores.
func (h history) save(tx *store.Tx, c *conversation) {
	if c.Session, c.Sessions = h.session, h.highest; h.left.Last > 0 {
		sessions.Put(tx, h.sessionKey(h.left.Number), h.left)
	}
}

// next returns a new session, unless this one is new.
func (h history) next() history {
	if h.Last == 0 {
		return history{id: h.id, Number: h.Number, highest: h.highest, left: h.left}
	}
	return history{id: h.id, Number: h.highest + 1, highest: h.highest + 1, left: h.session}
}

// of returns the history as an agent may see it: not what was said to another.
func (h history) of(agent agents.ID) history {
	if h.Agent != "" && h.Agent != agent {
		h = h.next()
	}
	h.Agent = agent
	return h
}

// turn returns the history as the start of a turn.
func (h history) turn(lang i18n.Language) (t agents.Turn) {
	t.Past = make([]llm.Message, 0, 2*len(h.exchanges))
	for _, e := range h.exchanges {
		t.Past = append(t.Past, llm.Message{Role: llm.User, Text: e.Asked}, llm.Message{Role: llm.Assistant, Text: text.Clip(e.Answer, maxAnswer)})
	}
	if h.Summary != "" {
		t.Preface = lang.Text(i18n.HistorySummary) + "\n" + llm.Quote(h.Summary)
	}
	if h.After > h.Summed {
		t.Preface += lang.Text(i18n.AgentHistoryCut)
	}
	return t
}

func (h history) size() (bytes int) {
	for _, e := range h.exchanges {
		bytes += e.size()
	}
	return bytes
}

// fill is how near the window is to its next cut, in percent.
func (h history) fill() int {
	return min(100, max(100*len(h.exchanges)/maxExchanges, 100*h.size()/maxBytes))
}

// drop takes the oldest exchanges out of the window.
func (h history) drop(n int) history {
	h.After, h.exchanges = h.After+n, h.exchanges[n:]
	return h
}

// add stores an exchange and returns the history that follows.
func (h history) add(tx *store.Tx, e Exchange) history {
	e.Number, e.At = h.Last+1, cmp.Or(e.At, tx.Now())
	exchanges.Put(tx, h.sessionKey(h.Number)+store.Ordinal(e.Number), e)
	h.Last, h.At, h.Title, h.exchanges = e.Number, e.At, cmp.Or(h.Title, e.Title), append(slices.Clip(h.exchanges), e)
	if len(h.exchanges) > maxExchanges || h.size() > maxBytes {
		for len(h.exchanges) > keptExchanges || len(h.exchanges) > 1 && h.size() > keptBytes {
			h = h.drop(1)
		}
	}
	return h
}

// maxUnprompted in a row are kept, or a frequent report would push out all that people said.
const maxUnprompted = 3

// note is add for what was answered outside any turn.
func (h history) note(tx *store.Tx, e Exchange) history {
	from := len(h.exchanges) - maxUnprompted
	if !e.Unprompted || from < 0 || slices.ContainsFunc(h.exchanges[from:], func(e Exchange) bool { return !e.Unprompted }) {
		return h.add(tx, e)
	}
	later := append(slices.Clone(h.exchanges[from+1:]), e)
	h.exchanges, h.Last = h.exchanges[:from], h.Last-maxUnprompted
	for _, e := range later {
		h = h.add(tx, e)
	}
	return h
}

func (r Request) exchange(asked, answer string) Exchange {
	title, _ := text.Head(r.Text, 4*maxTitle)
	return Exchange{Agent: r.Agent, Title: text.Clip(cmp.Or(text.OneLine(title), "📎"), maxTitle), Asked: asked, Answer: answer, Unprompted: r.Unprompted}
}

// Each visits every exchange that is stored.
func Each(ctx context.Context, db store.Store, visit func(_ channels.ConversationID, session int, _ Exchange) error) error {
	return exchanges.Each(ctx, db, func(key string, e Exchange) error {
		parts := strings.Split(key, "/")
		session, _ := strconv.Atoi(parts[len(parts)-2]) // which sessionKey wrote
		return visit(channels.ConversationID(strings.Join(parts[:len(parts)-2], "/")), session, e)
	})
}
