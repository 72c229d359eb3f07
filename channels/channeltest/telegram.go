// Package channeltest provides fake chat platforms that enforce the limits of
// the real ones.
package channeltest

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"goalpost/internal/testkit"
)

// The fake bot's identity.
const (
	TelegramToken = "4242:fake-token-for-tests"
	BotName       = "our_bot"
	BotID         = 4242
)

// Object is a JSON object on the wire.
type Object = map[string]any

// Telegram is a fake Bot API server. Chats with a negative id are groups.
type Telegram struct {
	tb testing.TB

	state      testkit.Monitor
	fault      func(Call) *Refusal
	pending    []Object // updates that no offset has confirmed
	lastUpdate int
	calls      []Call
	messages   []*Message
	topics     map[[2]int]bool   // chat and thread
	blocked    map[int]time.Time // the end of each chat's retry_after
	answers    map[string]string // callback query → notice
}

// Call is one request to the API.
type Call struct {
	Method string
	Chat   int
	Params url.Values
	At     time.Time
}

// Refusal is an error reply.
type Refusal struct {
	Code        int
	Description string
	RetryAfter  int
	MigrateTo   int
}

// Message is one of the bot's messages, as it now stands.
type Message struct {
	ID, Chat, Thread int
	// Text is what a reader sees, and Raw what was sent.
	Text, Raw string
	// Buttons maps each label to its callback data.
	Buttons map[string]string
	Quiet   bool
	Edits   int
	markup  string
	deleted bool
}

// NewTelegram returns a server. It fails the test if the bot ignores a retry_after.
func NewTelegram(tb testing.TB) *Telegram {
	return &Telegram{tb: tb, topics: map[[2]int]bool{}, blocked: map[int]time.Time{}, answers: map[string]string{}}
}

// SetFault has fault decide, for each call, whether to refuse it.
func (t *Telegram) SetFault(fault func(Call) *Refusal) { t.state.Do(func() { t.fault = fault }) }

func (t *Telegram) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	method, authorised := strings.CutPrefix(r.URL.Path, "/bot"+TelegramToken+"/")
	_ = r.ParseMultipartForm(1 << 20) //nolint:gosec // only tests call; a form that is not multipart is parsed too
	call := Call{Method: method, Chat: number(r.Form, "chat_id"), Params: r.Form, At: time.Now()}
	var result any
	refusal := &Refusal{Code: http.StatusUnauthorized, Description: "Unauthorized"}
	if authorised {
		t.state.Do(func() { result, refusal = t.serve(call) })
	}
	if refusal == nil && method == "getUpdates" {
		result = t.awaitUpdates(r.Context(), time.Duration(number(r.Form, "timeout"))*time.Second)
	}
	body := Object{"ok": true, "result": result}
	if refusal != nil {
		w.WriteHeader(refusal.Code)
		body = Object{"ok": false, "error_code": refusal.Code, "description": refusal.Description,
			"parameters": Object{"retry_after": refusal.RetryAfter, "migrate_to_chat_id": refusal.MigrateTo}}
	}
	_ = json.NewEncoder(w).Encode(body)
}

func (t *Telegram) serve(call Call) (any, *Refusal) {
	t.calls = append(t.calls, call)
	if call.Chat != 0 && call.At.Before(t.blocked[call.Chat]) {
		t.tb.Errorf("%s to chat %d ignores retry_after", call.Method, call.Chat)
	}
	if t.fault != nil {
		if refusal := t.fault(call); refusal != nil {
			t.blocked[call.Chat] = call.At.Add(time.Duration(refusal.RetryAfter) * time.Second)
			return nil, refusal
		}
	}
	if thread := number(call.Params, "message_thread_id"); thread != 0 && !t.topics[[2]int{call.Chat, thread}] {
		return nil, badRequest("message thread not found")
	}
	switch call.Method {
	case "getMe":
		return Object{"id": BotID, "is_bot": true, "first_name": "Bot", "username": BotName}, nil
	case "getUpdates":
		offset := number(call.Params, "offset")
		t.pending = slices.DeleteFunc(t.pending, func(u Object) bool { id, _ := u["update_id"].(int); return id < offset })
	case "sendMessage", "editMessageText":
		return t.post(call)
	case "answerCallbackQuery":
		if len([]rune(call.Params.Get("text"))) > 200 {
			return nil, badRequest("MESSAGE_TOO_LONG")
		}
		t.answers[call.Params.Get("callback_query_id")] = call.Params.Get("text")
	case "sendChatAction", "setMyCommands":
	default:
		return nil, &Refusal{Code: http.StatusNotFound, Description: "Not Found"}
	}
	return true, nil
}

func (t *Telegram) awaitUpdates(ctx context.Context, timeout time.Duration) []Object {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	updates := []Object{}
	t.state.Wait(ctx, func() bool {
		updates = append(updates, t.pending[:min(len(t.pending), 100)]...)
		return len(updates) > 0
	})
	return updates
}

func (t *Telegram) post(call Call) (any, *Refusal) {
	next, err := parseMessage(call)
	if err != nil {
		return nil, badRequest(err.Error())
	}
	if strings.Contains(next.Text, "%!") {
		t.tb.Errorf("a phrase got the wrong arguments: %s", next.Text)
	}
	if call.Method == "sendMessage" {
		next.ID = len(t.messages) + 1
		t.messages = append(t.messages, &next)
	} else {
		next.ID = number(call.Params, "message_id")
		if next.ID < 1 || next.ID > len(t.messages) || t.messages[next.ID-1].Chat != call.Chat || t.messages[next.ID-1].deleted {
			return nil, badRequest("message to edit not found")
		}
		old := t.messages[next.ID-1]
		if old.Raw == next.Raw && old.markup == next.markup {
			return nil, badRequest("message is not modified")
		}
		next.Thread, next.Quiet, next.Edits = old.Thread, old.Quiet, old.Edits+1
		*old = next
	}
	return Object{"message_id": next.ID, "date": 1, "chat": chat(call.Chat)}, nil
}

func parseMessage(call Call) (m Message, err error) {
	p := call.Params
	m = Message{
		Chat: call.Chat, Thread: number(p, "message_thread_id"), Text: p.Get("text"), Raw: p.Get("text"),
		Quiet: p.Get("disable_notification") == "true", markup: p.Get("reply_markup"), Buttons: map[string]string{},
	}
	if p.Get("parse_mode") == "HTML" {
		if m.Text, err = parseHTML(m.Raw); err != nil {
			return m, errors.New("can't parse entities: " + err.Error())
		}
	}
	if strings.TrimSpace(m.Text) == "" {
		return m, errors.New("message text is empty")
	}
	if len(utf16.Encode([]rune(m.Text))) > 4096 {
		return m, errors.New("message is too long")
	}
	var markup struct {
		Rows [][]map[string]string `json:"inline_keyboard"`
	}
	if m.markup != "" && (json.Unmarshal([]byte(m.markup), &markup) != nil || markup.Rows == nil) {
		return m, errors.New("can't parse reply keyboard markup JSON object")
	}
	for _, button := range slices.Concat(markup.Rows...) {
		if data := button["callback_data"]; data == "" || len(data) > 64 {
			return m, errors.New("BUTTON_DATA_INVALID")
		}
		m.Buttons[button["text"]] = button["callback_data"]
	}
	return m, nil
}

func badRequest(why string) *Refusal {
	return &Refusal{Code: http.StatusBadRequest, Description: "Bad Request: " + why}
}

func number(params url.Values, key string) int {
	n, _ := strconv.Atoi(params.Get(key))
	return n
}
