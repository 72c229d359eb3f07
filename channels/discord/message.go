package discord

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/bwmarrin/discordgo"

	"goalpost/channels"
)

// message has what the gateway reads of one. The SDK's type cannot be decoded
// if it holds or quotes a kind of component that the SDK does not know.
type message struct {
	ID          string
	ChannelID   string `json:"channel_id"`
	GuildID     string `json:"guild_id"`
	WebhookID   string `json:"webhook_id"`
	Type        discordgo.MessageType
	Content     string
	Author      user
	Member      member
	Mentions    []user
	Attachments []discordgo.MessageAttachment
	Embeds      []discordgo.MessageEmbed
	Stickers    []json.RawMessage           `json:"sticker_items"`
	Poll        *struct{}                   `json:"poll"`
	Referenced  *message                    `json:"referenced_message"`
	Forwarded   []struct{ Message message } `json:"message_snapshots"`
}

type user struct {
	ID, Username string
	GlobalName   string `json:"global_name"`
	Bot, System  bool
}

func (u user) name() string { return cmp.Or(u.GlobalName, u.Username) }

type member struct {
	Nick string
	User user
}

// byPerson is false for bots, webhooks and Discord's own notices.
func (m message) byPerson() bool {
	written := m.Type == discordgo.MessageTypeDefault || m.Type == discordgo.MessageTypeReply
	return written && m.Author.ID != "" && !m.Author.Bot && !m.Author.System && m.WebhookID == ""
}

// place is a channel or a thread. A DM has no GuildID.
type place struct {
	ID            string
	Type          discordgo.ChannelType
	GuildID       string `json:"guild_id"`
	ParentID      string `json:"parent_id"`
	OwnerID       string `json:"owner_id"`
	LastMessageID string `json:"last_message_id"`
}

func (p place) isThread() bool { return (&discordgo.Channel{Type: p.Type}).IsThread() }

// event returns the start of an event in this place.
func (p place) event(channel channels.Name, id string, from user, nick string) channels.Event {
	where := channels.Address{Channel: channel, Chat: channels.ChatID(p.ID), Group: p.GuildID != ""}
	if p.isThread() {
		where.Chat, where.Thread = channels.ChatID(p.ParentID), channels.ThreadID(p.ID)
	}
	return channels.Event{
		ID: channels.EventID(id), Where: where, Space: channels.SpaceID(p.GuildID),
		From: channels.Person{Channel: channel, ID: channels.UserID(from.ID), Name: cmp.Or(nick, from.name())},
	}
}

// reader reads one place's messages as the bot.
type reader struct {
	channel channels.Name
	self    user
	role    string
	at      place
}

func (r reader) translate(m message) channels.Event {
	event := r.at.event(r.channel, m.ID, m.Author, m.Member.Nick)
	event.Attachments, event.Unreadable = attachments(m.Attachments...), len(m.Stickers) > 0 || m.Poll != nil
	var mentioned bool
	event.Text, mentioned = r.read(m)
	if q := m.Referenced; q != nil {
		event.Quote = r.quote(*q)
	} else if len(m.Forwarded) > 0 {
		event.Quote = r.quote(m.Forwarded[0].Message)
	}
	// In a thread that the bot opened, people talk to it unless they turn to someone else.
	inOurThread := r.at.isThread() && r.at.OwnerID == r.self.ID && m.Referenced == nil && !strings.HasPrefix(m.Content, "<@")
	event.Addressed = !event.Where.Group || mentioned || inOurThread || event.Quote != nil && event.Quote.Ours
	return event
}

// quote reads a message's embeds too, which is where other bots' alerts have their words.
func (r reader) quote(m message) *channels.Quote {
	text, _ := r.read(m)
	lines := []string{text}
	for _, embed := range m.Embeds {
		lines = append(lines, embed.Title, embed.Description)
		for _, field := range embed.Fields {
			lines = append(lines, field.Name+": "+field.Value)
		}
	}
	text = strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
	quote := &channels.Quote{Author: m.Author.name(), Ours: m.Author.ID == r.self.ID, Text: text, Attachments: attachments(m.Attachments...)}
	if quote.Ours {
		quote.ID = channels.MessageID(m.ID)
	}
	return quote
}

var mention = regexp.MustCompile(`<@[!&]?(\d+)>`)

// read returns a message's text with names for ids, and whether it mentions the
// bot. A mention that only addresses the bot, at the start or after a command, is
// left out.
func (r reader) read(m message) (text string, mentioned bool) {
	text = mention.ReplaceAllStringFunc(strings.ReplaceAll(m.Content, channels.BotMark, ""), func(written string) string {
		id := mention.FindStringSubmatch(written)[1]
		if id == r.self.ID || id == r.role {
			return channels.BotMark
		}
		if i := slices.IndexFunc(m.Mentions, func(u user) bool { return u.ID == id }); i >= 0 {
			return "@" + m.Mentions[i].name()
		}
		return written
	})
	return channels.WithoutAddress(text, "@"+r.self.name()), strings.Contains(text, channels.BotMark)
}

func attachments(files ...discordgo.MessageAttachment) (out []channels.Attachment) {
	for _, file := range files {
		out = append(out, channels.Attachment{Ref: file.URL, Name: file.Filename, Size: int64(file.Size)})
	}
	return out
}
