package channeltest

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// User is a person in one chat. Their name is "User <id>".
type User struct {
	server           *Platform
	ID, Chat, Thread int
}

// anyThread is the Thread of a user who reads them all.
const anyThread = -1

// User returns a user in their private chat with the bot.
func (p *Platform) User(id int) User { return User{server: p, ID: id, Chat: id} }

// In returns the same user in a group, and in a thread of it unless that is 0.
func (u User) In(group, thread int) User {
	u.Chat, u.Thread = group, thread
	return u
}

// Under returns the same user in a message's thread.
func (u User) Under(root Message) User { return u.In(root.Chat, root.ID) }

// Everywhere returns the same user, reading the chat's threads along with it.
func (u User) Everywhere() User { return u.In(u.Chat, anyThread) }

func name(user int) string { return fmt.Sprint("User ", user) }

// Post is a message that a user writes.
type Post struct {
	// Text mentions the bot as "@our_bot".
	Text    string
	Files   []File
	ReplyTo *Message
	// ByBot makes the author another bot.
	ByBot bool
	// Fields are put into the message on the wire.
	Fields Object
}

// Post sends a message.
func (u User) Post(post Post) (sent Message) {
	p := u.server
	p.state.Do(func() {
		post.Files = slices.Clone(post.Files)
		for i, file := range post.Files {
			p.files = append(p.files, file.Content)
			post.Files[i].ref = len(p.files)
		}
		m := p.add(Message{Chat: u.Chat, Thread: max(0, u.Thread), Text: post.Text, Files: post.Files, from: u.ID, post: post})
		p.post(m)
		sent = *m
	})
	return sent
}

// Say sends a text.
func (u User) Say(text string) Message { return u.Post(Post{Text: text}) }

// Send sends a message with the given fields.
func (u User) Send(fields Object) { u.Post(Post{Fields: fields}) }

// Press presses a button that m had when it was read, and returns the notice.
func (u User) Press(m Message, label string) (notice string) {
	p := u.server
	p.tb.Helper()
	data, ok := m.Buttons[label]
	if !ok {
		p.tb.Fatalf("no button %q in %+v", label, m)
	}
	return p.awaitNotice(func() string { return p.press(u, m, data) })
}

// TryPress is Press for a bot that may die. It reports whether the press was answered before ctx ended.
func (u User) TryPress(ctx context.Context, m Message, label string) bool {
	_, answered := u.server.notice(ctx, func() string { return u.server.press(u, m, m.Buttons[label]) })
	return answered
}

func (p *Platform) awaitNotice(interact func() (key string)) string {
	p.tb.Helper()
	notice, answered := p.notice(p.tb.Context(), interact)
	if !answered {
		p.tb.Fatal("a press or a command was never answered")
	}
	return notice
}

// notice interacts once the bot is there, since nothing replays that.
func (p *Platform) notice(ctx context.Context, interact func() (key string)) (notice string, answered bool) {
	p.tb.Helper()
	p.AwaitConnected()
	var key string
	p.state.Do(func() { key = interact() })
	p.state.Wait(ctx, func() bool { notice, answered = p.notices[key]; return answered })
	return notice, answered
}

// AwaitConnected waits until the bot has a websocket, on a platform that needs one.
func (p *Platform) AwaitConnected() {
	p.tb.Helper()
	if s, ok := p.Dialect.(interface{ connected() bool }); ok && !p.state.Wait(p.tb.Context(), s.connected) {
		p.tb.Fatal("the bot never connected")
	}
}

// Await waits until one of the bot's messages here holds all the texts, and
// returns the latest that does. A file's text is its name. It passes over
// previews, since on a busy machine any answer may have one.
func (u User) Await(texts ...string) Message {
	u.server.tb.Helper()
	return u.await(false, texts)
}

// AwaitPreview is Await for an answer that is still being written.
func (u User) AwaitPreview(texts ...string) Message {
	u.server.tb.Helper()
	return u.await(true, texts)
}

func (m *Message) previews() bool {
	return strings.HasPrefix(m.Text, "🔧 ") || strings.HasSuffix(m.Text, " …")
}

func (u User) await(preview bool, texts []string) (found Message) {
	p := u.server
	p.tb.Helper()
	if !p.state.Wait(p.tb.Context(), func() bool {
		m := p.find(func(m *Message) bool {
			return u.reads(m) && m.previews() == preview && !slices.ContainsFunc(texts, func(s string) bool { return !strings.Contains(m.Text, s) })
		})
		if m != nil {
			found = *m
		}
		return m != nil
	}) {
		p.tb.Fatalf("no message holds %q. The chat reads:\n%s", texts, strings.Join(u.Everywhere().Texts(), "\n-----\n"))
	}
	return found
}

func (u User) reads(m *Message) bool {
	return m.from == 0 && m.Chat == u.Chat && (m.Thread == u.Thread || u.Thread == anyThread) && !m.deleted
}

// Messages returns the bot's messages here.
func (u User) Messages() (messages []Message) {
	u.server.state.Do(func() {
		for _, m := range u.server.messages {
			if u.reads(m) {
				messages = append(messages, *m)
			}
		}
	})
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
