package channeltest

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"
)

// User is a person in one chat of the fake Telegram.
type User struct {
	server           *Telegram
	ID, Chat, Thread int
}

// User returns a user in their private chat with the bot. Their name is "User <id>".
func (t *Telegram) User(id int) User { return User{server: t, ID: id, Chat: id} }

// In returns the same user in a group, and in a forum topic unless thread is 0.
func (u User) In(group, thread int) User {
	u.Chat, u.Thread = group, thread
	u.server.state.Do(func() { u.server.topics[[2]int{group, thread}] = true })
	return u
}

// Say sends a text message.
func (u User) Say(text string) { u.Send(Object{"text": text, "entities": Mentions(text)}) }

// Send sends a message with the given fields.
func (u User) Send(fields Object) {
	message := Object{"message_id": 1, "date": 1, "from": u.wire(), "chat": chat(u.Chat)}
	if u.Thread != 0 {
		message["message_thread_id"], message["is_topic_message"] = u.Thread, true
	}
	maps.Copy(message, fields)
	u.server.Push(Object{"message": message})
}

// Press presses a button that m had when it was read, and returns the notice.
func (u User) Press(m Message, label string) (notice string) {
	t := u.server
	t.tb.Helper()
	data, ok := m.Buttons[label]
	if !ok {
		t.tb.Fatalf("no button %q in %+v", label, m)
	}
	var query string
	t.state.Do(func() { query = fmt.Sprint("query-", t.lastUpdate) })
	t.Push(Object{"callback_query": Object{"id": query, "from": u.wire(), "data": data,
		"message": Object{"message_id": m.ID, "date": 1, "chat": chat(m.Chat)}}})
	if !t.state.Wait(t.tb.Context(), func() bool { notice, ok = t.answers[query]; return ok }) {
		t.tb.Fatalf("the press of %q was never answered", label)
	}
	return notice
}

// Await waits until one of the bot's messages here holds all the texts, and
// returns the latest that does.
func (u User) Await(texts ...string) (found Message) {
	t := u.server
	t.tb.Helper()
	if !t.state.Wait(t.tb.Context(), func() bool {
		for _, found = range slices.Backward(u.messages()) {
			if !slices.ContainsFunc(texts, func(s string) bool { return !strings.Contains(found.Text, s) }) {
				return true
			}
		}
		return false
	}) {
		t.tb.Fatalf("no message holds %q. The chat reads:\n%s", texts, strings.Join(u.Texts(), "\n-----\n"))
	}
	return found
}

// Messages returns the bot's messages in this chat or topic.
func (u User) Messages() (messages []Message) {
	u.server.state.Do(func() { messages = u.messages() })
	return messages
}

// Texts returns the visible text of each of Messages.
func (u User) Texts() (texts []string) {
	for _, m := range u.Messages() {
		texts = append(texts, m.Text)
	}
	return texts
}

// Delete deletes one of the bot's messages.
func (u User) Delete(m Message) {
	u.server.state.Do(func() { u.server.messages[m.ID-1].deleted = true })
}

func (u User) messages() (messages []Message) {
	for _, m := range u.server.messages {
		if m.Chat == u.Chat && m.Thread == u.Thread && !m.deleted {
			messages = append(messages, *m)
		}
	}
	return messages
}

func (u User) wire() Object {
	return Object{"id": u.ID, "is_bot": false, "first_name": "User", "last_name": fmt.Sprint(u.ID)}
}

// Push queues an update, and numbers it unless it has an update_id.
func (t *Telegram) Push(update Object) {
	t.state.Do(func() {
		if _, numbered := update["update_id"]; !numbered {
			t.lastUpdate++
			update["update_id"] = t.lastUpdate
		}
		t.pending = append(t.pending, update)
	})
}

// AwaitConfirmed waits until the bot has confirmed every update.
func (t *Telegram) AwaitConfirmed() {
	t.tb.Helper()
	if !t.state.Wait(t.tb.Context(), func() bool { return len(t.pending) == 0 }) {
		t.tb.Fatal("an update was never confirmed")
	}
}

// Calls returns the calls to the given methods so far, refused ones too.
func (t *Telegram) Calls(methods ...string) (calls []Call) {
	t.state.Do(func() { calls = slices.Clone(t.calls) })
	return slices.DeleteFunc(calls, func(c Call) bool { return !slices.Contains(methods, c.Method) })
}

var mention = regexp.MustCompile(`\B@\w+`)

// Mentions returns the entities that Telegram would find for text's mentions.
func Mentions(text string) (entities []Object) {
	for _, at := range mention.FindAllStringIndex(text, -1) {
		entities = append(entities, Object{"type": "mention", "offset": len(utf16.Encode([]rune(text[:at[0]]))), "length": at[1] - at[0]})
	}
	return entities
}

func chat(id int) Object {
	if id < 0 {
		return Object{"id": id, "type": "supergroup"}
	}
	return Object{"id": id, "type": "private"}
}
