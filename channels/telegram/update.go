package telegram

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/go-telegram/bot/models"

	"goalpost/channels"
)

// translate returns an update's event and, for a press, its callback query. It
// passes over other bots, service messages, and group talk that is not for us.
func (p *poller) translate(u models.Update) (event channels.Event, press string, ok bool) {
	// Another bot's updates, after a change of token, have numbers of their own.
	event.ID = channels.EventID(fmt.Sprintf("%d-%d", p.self.ID, u.ID))
	if q := u.CallbackQuery; q != nil {
		under := q.Message.Message
		if old := q.Message.InaccessibleMessage; old != nil {
			under = &models.Message{Chat: old.Chat}
		}
		if under == nil || q.Data == "" {
			return event, "", false
		}
		event.From, event.Where, event.Button = p.person(q.From), p.address(under), channels.ButtonID(q.Data)
		return event, q.ID, true
	}
	m := u.Message
	if m == nil || m.From == nil || m.From.IsBot || m.IsAutomaticForward {
		return event, "", false
	}
	event.From, event.Where = p.person(*m.From), p.address(m)
	event.Attachment = hasAttachment(m)

	var mentioned bool
	event.Text, mentioned = p.read(cmp.Or(m.Text, m.Caption), slices.Concat(m.Entities, m.CaptionEntities))
	if c := namedCommand.FindStringSubmatch(event.Text); c != nil {
		if !strings.EqualFold(c[2], p.self.Username) {
			return event, "", false
		}
		event.Text, mentioned = c[1]+event.Text[len(c[0]):], true
	}
	// Every message in a topic counts as a reply to the one that created it.
	quoted := m.ReplyToMessage
	repliesToUs := quoted != nil && quoted.From != nil && quoted.From.ID == p.self.ID && quoted.ForumTopicCreated == nil
	event.Addressed = !event.Where.Group || mentioned || repliesToUs
	mayBeCommand := strings.HasPrefix(event.Text, "/") || strings.HasPrefix(event.Text, "／")
	return event, "", (event.Addressed || mayBeCommand) && (event.Text != "" || event.Attachment)
}

func hasAttachment(m *models.Message) bool {
	return len(m.Photo) > 0 || m.Document != nil || m.Audio != nil || m.Voice != nil || m.Video != nil ||
		m.VideoNote != nil || m.Sticker != nil || m.Story != nil || m.Contact != nil || m.Location != nil ||
		m.Poll != nil || m.Dice != nil || m.Checklist != nil || m.RichMessage != nil
}

var namedCommand = regexp.MustCompile(`^([/／]\w+)@(\w+)`)

// read returns a message's text without a leading mention of the bot and with
// the targets of its links, and whether it mentions the bot anywhere.
func (p *poller) read(text string, entities []models.MessageEntity) (_ string, mentioned bool) {
	units := utf16.Encode([]rune(text)) // which is what entity offsets count
	slice := func(from, to int) string { return string(utf16.Decode(units[from:to])) }
	var out strings.Builder
	copied := 0
	for _, e := range entities {
		end := e.Offset + e.Length
		if e.Offset < 0 || e.Length < 0 || end < copied || end > len(units) {
			continue
		}
		switch {
		case e.Type == models.MessageEntityTypeTextLink:
			out.WriteString(slice(copied, end) + " (" + e.URL + ")")
			copied = end
		case e.Type == models.MessageEntityTypeMention && strings.EqualFold(slice(e.Offset, end), "@"+p.self.Username),
			e.Type == models.MessageEntityTypeTextMention && e.User != nil && e.User.ID == p.self.ID:
			mentioned = true
			if e.Offset == 0 && end < len(units) {
				copied = end
			}
		}
	}
	return strings.TrimSpace(out.String() + slice(copied, len(units))), mentioned
}

func (p *poller) person(u models.User) channels.Person {
	name := strings.TrimSpace(u.FirstName + " " + u.LastName)
	return channels.Person{Channel: p.config.Name, ID: channels.UserID(strconv.FormatInt(u.ID, 10)), Name: name}
}

func (p *poller) address(m *models.Message) channels.Address {
	a := channels.Address{
		Channel: p.config.Name,
		Chat:    channels.ChatID(strconv.FormatInt(m.Chat.ID, 10)),
		Group:   m.Chat.Type != models.ChatTypePrivate,
	}
	// Outside a topic the thread id names a chain of replies, and a send with it fails.
	if m.IsTopicMessage {
		a.Thread = channels.ThreadID(strconv.Itoa(m.MessageThreadID))
	}
	return a
}
