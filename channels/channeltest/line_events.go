package channeltest

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"time"

	"goalpost/channels"
)

// SignLINE signs a request as LINE would.
func SignLINE(h http.Header, body []byte) {
	mac := hmac.New(sha256.New, []byte(LINESecret))
	mac.Write(body)
	h.Set("X-Line-Signature", base64.StdEncoding.EncodeToString(mac.Sum(nil)))
}

// event returns the event's reply token.
func (l *LINE) event(user, chat int, kind string, content Object) string {
	token := fmt.Sprint("token-", l.next())
	l.tokens[token] = replyToken{chat, time.Now()}
	source := Object{"type": "user", "userId": l.UserID(user)}
	if chat < 0 {
		source["type"], source["groupId"] = "group", l.ChatID(chat)
	}
	if user == 0 {
		delete(source, "userId") // which the schema allows in a group
	}
	event := Object{
		"type": kind, kind: content, "webhookEventId": fmt.Sprint("event-", l.next()), "replyToken": token, "source": source,
		"mode": "active", "timestamp": time.Now().UnixMilli(), "deliveryContext": Object{"isRedelivery": false},
	}
	l.emit(func() {
		body := encode(Object{"destination": l.UserID(BotID), "events": []Object{event}})
		l.courier.queue = append(l.courier.queue, parcel{body: body, sign: func(h http.Header) { SignLINE(h, body) }})
		event["deliveryContext"] = Object{"isRedelivery": true}
	})
	return token
}

// post does what a person must, since a file has no caption: it sends the files,
// and then the text as a reply to the last.
func (l *LINE) post(m *Message) {
	if m.post.ByBot {
		return // LINE delivers no bot's message
	}
	quoted := ""
	if m.post.ReplyTo != nil {
		quoted = m.post.ReplyTo.wireID
	}
	for i, file := range m.Files {
		m.wireID = fmt.Sprint("file-", file.ref)
		message := Object{"type": "file", "id": m.wireID, "fileName": file.Name, "fileSize": len(file.Content)}
		if quoted = m.wireID; file.Name == "" {
			message = Object{"type": "image", "id": m.wireID, "contentProvider": Object{"type": "line"}}
		}
		if len(m.Files) > 1 {
			message["imageSet"] = Object{"id": fmt.Sprint("set-", m.ID), "index": i + 1, "total": len(m.Files)}
		}
		l.event(m.from, m.Chat, "message", message)
	}
	if m.Text == "" && len(m.Files) > 0 {
		return
	}
	m.wireID = fmt.Sprint("message-", l.next())
	message := Object{"type": "text", "id": m.wireID, "text": m.Text, "quotedMessageId": quoted}
	if before, _, mentioned := strings.Cut(m.Text, "@"+BotName); mentioned {
		message["mention"] = Object{"mentionees": []Object{{"type": "user", "index": channels.Length(before), "length": len(BotName) + 1, "isSelf": true}}}
	}
	maps.Copy(message, m.post.Fields)
	l.event(m.from, m.Chat, "message", message)
}

// press gives as its notice whatever is sent with its token.
func (l *LINE) press(u User, m Message, data string) string {
	return l.event(u.ID, m.Chat, "postback", Object{"data": data})
}
