package line

import (
	"maps"
	"slices"
	"sync"
	"time"

	"goalpost/channels"
)

const (
	// tokenLife leaves some of LINE's minute for the request to get there.
	tokenLife = 55 * time.Second
	maxTokens = 100
)

type token struct {
	value   string
	expires time.Time
}

// tokens holds each chat's unused reply tokens, oldest first. Any of them posts to
// the chat, whichever event it came with. They are not worth storing.
type tokens struct {
	mu     sync.Mutex
	byChat map[channels.ChatID][]token
	swept  time.Time
}

func (t *tokens) add(chat channels.ChatID, fresh token) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byChat == nil {
		t.byChat = map[channels.ChatID][]token{}
	}
	if now := time.Now(); now.Sub(t.swept) > tokenLife {
		t.swept = now
		maps.DeleteFunc(t.byChat, func(_ channels.ChatID, held []token) bool {
			return !slices.ContainsFunc(held, func(k token) bool { return now.Before(k.expires) })
		})
	}
	held := t.byChat[chat]
	t.byChat[chat] = append(held[max(0, len(held)+1-maxTokens):], fresh)
}

// take removes the token with a value, or, with "", the oldest that still works.
func (t *tokens) take(chat channels.ChatID, value string) (_ token, found bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	held := t.byChat[chat]
	i := slices.IndexFunc(held, func(k token) bool { return time.Now().Before(k.expires) && (value == "" || k.value == value) })
	if i < 0 {
		return token{}, false
	}
	taken := held[i]
	t.byChat[chat] = slices.Delete(held, i, i+1)
	return taken, true
}
