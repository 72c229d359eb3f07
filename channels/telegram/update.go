package telegram

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-telegram/bot/models"

	"goalpost/channels"
)

// reader reads updates as one bot.
type reader struct {
	channel channels.Name
	self    *models.User
}

// translate returns an update's event and, for a press, its callback query. It
// passes over other bots, service messages, and group talk that is not for us.
func (r reader) translate(u models.Update) (event channels.Event, press string, ok bool) {
	// Another bot's updates, after a change of token, have numbers of their own.
	event.ID = channels.EventID(fmt.Sprintf("%d-%d", r.self.ID, u.ID))
	if q := u.CallbackQuery; q != nil {
		under := q.Message.Message
		if old := q.Message.InaccessibleMessage; old != nil {
			under = &models.Message{Chat: old.Chat}
		}
		if under == nil || q.Data == "" {
			return event, "", false
		}
		event.From, event.Where, event.Button = r.person(q.From), r.address(under), channels.ButtonID(q.Data)
		return event, q.ID, true
	}
	m := u.Message
	if m == nil || m.From == nil || m.From.IsBot || m.IsAutomaticForward {
		return event, "", false
	}
	event.From, event.Where, event.Quote = r.person(*m.From), r.address(m), r.quote(m)
	event.Attachments, event.Unreadable, event.Album.ID = attachments(m), unreadable(m), m.MediaGroupID

	var mentioned bool
	event.Text, mentioned = r.read(m)
	if m.ForwardOrigin != nil {
		// Somebody else wrote it, so it is no command and no mention either.
		event.Quote, event.Text, mentioned = &channels.Quote{Author: author(m.ForwardOrigin), Text: event.Text}, "", false
	}
	if c := namedCommand.FindStringSubmatch(event.Text); c != nil {
		if !strings.EqualFold(c[2], r.self.Username) {
			return event, "", false
		}
		event.Text, mentioned = c[1]+event.Text[len(c[0]):], true
	}
	event.Addressed = !event.Where.Group || mentioned || event.Quote != nil && event.Quote.Ours
	return event, "", event.Concerns()
}

func (r reader) quote(m *models.Message) *channels.Quote {
	var quote channels.Quote
	switch q := m.ReplyToMessage; {
	case m.ExternalReply != nil:
		quote.Author = author(&m.ExternalReply.Origin)
	case q == nil || q.From == nil || q.ForumTopicCreated != nil:
		return nil // every message in a topic counts as a reply to the one that created it
	default:
		quote.Text, _ = r.read(q)
		quote.Author, quote.Ours, quote.Attachments = r.person(*q.From).Name, q.From.ID == r.self.ID, attachments(q)
		if quote.Ours {
			quote.ID = channels.MessageID(strconv.Itoa(q.ID))
		}
	}
	if m.Quote != nil {
		quote.Text = m.Quote.Text // the part that the person picked
	}
	return &quote
}

func author(origin *models.MessageOrigin) string {
	switch {
	case origin.MessageOriginUser != nil:
		return fullName(origin.MessageOriginUser.SenderUser)
	case origin.MessageOriginHiddenUser != nil:
		return origin.MessageOriginHiddenUser.SenderUserName
	case origin.MessageOriginChat != nil:
		return origin.MessageOriginChat.SenderChat.Title
	case origin.MessageOriginChannel != nil:
		return origin.MessageOriginChannel.Chat.Title
	}
	return ""
}

func attachments(m *models.Message) []channels.Attachment {
	file := func(id, name string) []channels.Attachment {
		return []channels.Attachment{{Ref: id, Name: name}}
	}
	switch {
	case len(m.Photo) > 0:
		return file(slices.MaxFunc(m.Photo, func(a, b models.PhotoSize) int { return a.Width - b.Width }).FileID, "photo")
	case m.Document != nil:
		return file(m.Document.FileID, m.Document.FileName)
	case m.Audio != nil:
		return file(m.Audio.FileID, m.Audio.FileName)
	case m.Voice != nil:
		return file(m.Voice.FileID, "voice")
	case m.Video != nil:
		return file(m.Video.FileID, cmp.Or(m.Video.FileName, "video"))
	case m.VideoNote != nil:
		return file(m.VideoNote.FileID, "video")
	}
	return nil
}

func unreadable(m *models.Message) bool {
	return m.Sticker != nil || m.Story != nil || m.Contact != nil || m.Location != nil ||
		m.Poll != nil || m.Dice != nil || m.Checklist != nil || m.RichMessage != nil || m.PaidMedia != nil ||
		m.Game != nil || m.Invoice != nil || m.Giveaway != nil || m.GiveawayWinners != nil || m.Widget != nil
}

var namedCommand = regexp.MustCompile(`^([/／]\w+)@(\w+)`)

// typedMarks are the marks that Telegram's apps turn into formatting, and that
// the gateway needs back: "a || b || c" arrives as a spoiler, without its bars.
var typedMarks = map[models.MessageEntityType][2]string{
	models.MessageEntityTypeSpoiler: {"||", "||"},
	models.MessageEntityTypeCode:    {"`", "`"},
	models.MessageEntityTypePre:     {"```\n", "\n```"},
}

// read returns a message's text as it was typed, with the targets of its links,
// and whether it mentions the bot. A mention that only addresses the bot, at the
// start or after a command, is left out.
func (r reader) read(m *models.Message) (_ string, mentioned bool) {
	text, entities := cmp.Or(m.Text, m.Caption), slices.Concat(m.Entities, m.CaptionEntities)
	units := channels.UnitsOf(text)
	slice := func(from, to int) string { return units[from:to].String() }
	start, stop := 0, len(units)
	inserts := map[int]string{}
	for _, e := range entities {
		end := e.Offset + e.Length
		switch marks, typed := typedMarks[e.Type]; {
		case e.Offset < 0 || e.Length < 0 || end > len(units):
		case typed:
			inserts[e.Offset] += marks[0]
			inserts[end] = marks[1] + inserts[end]
		case e.Type == models.MessageEntityTypeTextLink:
			inserts[end] = " (" + e.URL + ")" + inserts[end]
		case e.Type == models.MessageEntityTypeMention && strings.EqualFold(slice(e.Offset, end), "@"+r.self.Username),
			e.Type == models.MessageEntityTypeTextMention && e.User != nil && e.User.ID == r.self.ID:
			mentioned = true
			if e.Offset == 0 && end < len(units) {
				start = end
			} else if end == len(units) && channels.IsCommand(text) {
				stop = e.Offset
			}
		}
	}
	var out strings.Builder
	for _, at := range slices.Sorted(maps.Keys(inserts)) {
		if at >= start && at <= stop {
			out.WriteString(slice(start, at) + inserts[at])
			start = at
		}
	}
	return strings.TrimSpace(out.String() + slice(start, max(start, stop))), mentioned
}

func (r reader) person(u models.User) channels.Person {
	return channels.Person{Channel: r.channel, ID: channels.UserID(strconv.FormatInt(u.ID, 10)), Name: fullName(u)}
}

func fullName(u models.User) string { return strings.TrimSpace(u.FirstName + " " + u.LastName) }

func (r reader) address(m *models.Message) channels.Address {
	a := channels.Address{
		Channel: r.channel,
		Chat:    channels.ChatID(strconv.FormatInt(m.Chat.ID, 10)),
		Group:   m.Chat.Type != models.ChatTypePrivate,
	}
	// Outside a topic the thread id names a chain of replies, and a send with it fails.
	if m.IsTopicMessage {
		a.Thread = channels.ThreadID(strconv.Itoa(m.MessageThreadID))
	}
	return a
}
