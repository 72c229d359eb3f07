package telegram

import (
	"cmp"
	"fmt"
	"maps"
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
	return event, "", (event.Addressed || startsWithSlash(event.Text)) && (event.Text != "" || event.Attachment)
}

func hasAttachment(m *models.Message) bool {
	return len(m.Photo) > 0 || m.Document != nil || m.Audio != nil || m.Voice != nil || m.Video != nil ||
		m.VideoNote != nil || m.Sticker != nil || m.Story != nil || m.Contact != nil || m.Location != nil ||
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
func (p *poller) read(text string, entities []models.MessageEntity) (_ string, mentioned bool) {
	units := utf16.Encode([]rune(text)) // which is what entity offsets count
	slice := func(from, to int) string { return string(utf16.Decode(units[from:to])) }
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
		case e.Type == models.MessageEntityTypeMention && strings.EqualFold(slice(e.Offset, end), "@"+p.self.Username),
			e.Type == models.MessageEntityTypeTextMention && e.User != nil && e.User.ID == p.self.ID:
			mentioned = true
			if e.Offset == 0 && end < len(units) {
				start = end
			} else if end == len(units) && startsWithSlash(text) {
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

func startsWithSlash(text string) bool {
	return strings.HasPrefix(text, "/") || strings.HasPrefix(text, "／")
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
