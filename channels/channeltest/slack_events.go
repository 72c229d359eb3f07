package channeltest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"goalpost/internal/secret"
)

type envelope struct {
	id, kind string
	payload  Object
	sent     time.Time
	tries    int
}

func (s *Slack) connected() bool { return s.socket != nil || s.courier.url != "" }
func (s *Slack) confirmed() bool { return len(s.unacked) == 0 }

// Sever implements [Dialect]. What happens until the next connection is only in history.
func (s *Slack) Sever() {
	s.state.Do(func() {
		if s.socket != nil {
			s.socket.close(0)
			s.socket = nil
		}
	})
}

func (s *Slack) serveEnvelopes(w http.ResponseWriter, r *http.Request) {
	s.serveSocket(w, r, func(from *socket, raw []byte) {
		if raw == nil {
			s.socket = from
			from.send(Object{"type": "hello"})
			s.unacked = slices.DeleteFunc(s.unacked, func(e *envelope) bool { return e.kind != "events_api" })
			for _, e := range s.unacked {
				s.transmit(e)
			}
			return
		}
		var ack struct {
			ID      string `json:"envelope_id"`
			Payload json.RawMessage
		}
		_ = json.Unmarshal(raw, &ack)
		if i := slices.IndexFunc(s.unacked, func(e *envelope) bool { return e.id == ack.ID }); i >= 0 {
			s.acknowledged(s.unacked[i].sent)
			s.unacked = slices.Delete(s.unacked, i, i+1)
			s.show(ack.ID, ack.Payload)
		}
	}, func(from *socket) {
		if s.socket == from {
			s.socket = nil
		}
	})
}

func (s *Slack) show(id string, payload []byte) {
	var shown struct{ Text string }
	if json.Unmarshal(payload, &shown) == nil {
		s.notices[id] = slackUnescaper.Replace(shown.Text)
	}
}

func (s *Slack) transmit(e *envelope) {
	s.socket.send(Object{"envelope_id": e.id, "type": e.kind, "payload": e.payload, "retry_attempt": e.tries})
	e.sent, e.tries = time.Now(), e.tries+1
}

// deliver returns the key of any answer.
func (s *Slack) deliver(kind string, payload Object) string {
	e := &envelope{id: fmt.Sprint("envelope-", s.next()), kind: kind, payload: payload}
	if s.courier.url != "" {
		s.courier.queue = append(s.courier.queue, s.parcel(e))
	} else if s.socket != nil {
		s.unacked = append(s.unacked, e)
		s.transmit(e)
	}
	return e.id
}

func (s *Slack) parcel(e *envelope) parcel {
	body, form := encode(e.payload), url.Values{}
	switch e.kind {
	case "interactive":
		form.Set("payload", string(body))
	case "slash_commands":
		for key, value := range e.payload {
			form.Set(key, fmt.Sprint(value))
		}
	}
	if len(form) > 0 {
		body = []byte(form.Encode())
	}
	return parcel{body: body, answered: func(answer []byte) { s.show(e.id, answer) }, sign: func(h http.Header) {
		if SignSlack(h, body, time.Now()); len(form) > 0 {
			h.Set("Content-Type", "application/x-www-form-urlencoded")
		}
	}}
}

// SignSlack signs a request as Slack would have at some time.
func SignSlack(h http.Header, body []byte, at time.Time) {
	stamp := strconv.FormatInt(at.Unix(), 10)
	h.Set("X-Slack-Request-Timestamp", stamp)
	h.Set("X-Slack-Signature", "v0="+secret.Sign(SlackSigningSecret, "v0:"+stamp+":"+string(body)))
}

func (s *Slack) event(event Object) {
	s.deliver("events_api", Object{"type": "event_callback", "team_id": SlackTeam, "event_id": fmt.Sprint("Ev", s.next()), "event": event})
}

// post does what Slack's own app would: a command is no message, a reply goes into
// a thread, and a mention comes twice.
func (s *Slack) post(m *Message) {
	if command, text, _ := strings.Cut(m.Text, " "); strings.HasPrefix(command, "/") && m.Thread == 0 && len(m.Files) == 0 && !m.post.ByBot {
		m.deleted = true
		s.slash(User{ID: m.from, Chat: m.Chat}, command, text)
		return
	} else if strings.HasPrefix(command, "/") {
		m.Text = "@" + BotName + " " + m.Text[1:]
	}
	if m.wireID = s.stamp(); m.post.ReplyTo != nil {
		m.Thread = cmp.Or(m.post.ReplyTo.Thread, m.post.ReplyTo.ID)
	}
	message := s.wire(m)
	if s.emit(func() { s.event(message) }); m.Chat < 0 && strings.Contains(m.Text, "@"+BotName) {
		twin := maps.Clone(message)
		twin["type"] = "app_mention"
		s.event(twin)
	}
}

// Slash gives a slash command, and returns what its author is shown.
func (s *Slack) Slash(u User, command, text string) string {
	s.tb.Helper()
	return s.awaitNotice(func() string { return s.slash(u, command, text) })
}

func (s *Slack) slash(u User, command, text string) string {
	return s.deliver("slash_commands", Object{
		"command": command, "text": slackEscaper.Replace(text), "user_id": s.UserID(u.ID), "channel_id": s.ChatID(u.Chat),
		"team_id": SlackTeam, "trigger_id": fmt.Sprint("trigger-", s.next()), "is_enterprise_install": "false",
	})
}

func (s *Slack) press(u User, m Message, data string) string {
	action := Object{"type": "button", "action_id": "a", "block_id": "b", "value": data, "action_ts": s.stamp()}
	if len(m.Rows) > 1 && slices.ContainsFunc(m.Rows[1], func(label string) bool { return m.Buttons[label] == data }) {
		action["type"], action["value"], action["selected_option"] = "overflow", nil, Object{"value": data}
	}
	container := Object{"type": "message", "channel_id": s.ChatID(m.Chat), "message_ts": m.wireID}
	if m.Thread != 0 {
		container["thread_ts"] = s.messages[m.Thread-1].wireID
	}
	delete(s.notices, s.UserID(u.ID))
	s.deliver("interactive", Object{"type": "block_actions", "user": Object{"id": s.UserID(u.ID)}, "container": container, "actions": []Object{action}})
	return s.UserID(u.ID)
}
