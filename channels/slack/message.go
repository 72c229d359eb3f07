package slack

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/slack-go/slack"
	"golang.org/x/text/width"

	"goalpost/channels"
)

// lookUpTimeout leaves a second of Slack's three for the disk and the way back.
const lookUpTimeout = 2 * time.Second

// message is one as an event or the history has it.
type message struct{ slack.Msg }

// byPerson is false for bots, edits and Slack's own notices.
func (m message) byPerson() bool {
	return m.User != "" && m.User != "USLACKBOT" && m.BotID == "" && slices.Contains([]string{"", "file_share", "thread_broadcast", "me_message"}, m.SubType)
}

func (c *Channel) address(channel, thread string) channels.Address {
	return channels.Address{Channel: c.config.Name, Chat: channels.ChatID(channel), Thread: channels.ThreadID(thread), Group: !strings.HasPrefix(channel, "D")}
}

// translate returns a message's event, unless the gateway has no use for it.
func (c *Channel) translate(ctx context.Context, m message) (_ channels.Event, ok bool, _ error) {
	self, err := c.identity(ctx)
	if err != nil || !m.byPerson() {
		return channels.Event{}, false, err
	}
	if m.ThreadTimestamp == m.Timestamp {
		m.ThreadTimestamp = "" // as history shows a message that got replies later
	}
	// The id is the same for a message, its twin app_mention, and its copy in history.
	event := channels.Event{ID: channels.EventID(m.Channel + "-" + m.Timestamp), Where: c.address(m.Channel, m.ThreadTimestamp), Attachments: attachments(m)}
	mentioned := strings.Contains(m.Text, "<@"+self.UserID+">") || strings.Contains(m.Text, "<@"+self.UserID+"|")
	// Under the bot's own message, people talk to it unless they turn to someone else.
	underOurs := m.ParentUserId == self.UserID && !strings.HasPrefix(m.Text, "<@")
	if event.Addressed = !event.Where.Group || mentioned || underOurs; !event.Addressed && !channels.IsCommand(strings.TrimSpace(m.Text)) {
		return event, false, nil
	}

	ctx, cancel := context.WithTimeout(ctx, lookUpTimeout)
	defer cancel()
	if human, err := c.sign(ctx, &event, m.User); !human {
		return event, false, err
	}
	event.Text = c.asCommand(c.read(ctx, m.Text), mentioned)
	event.Quote = c.quote(ctx, m, event.Where)
	if event.Where.Group && event.Where.Thread == "" && !channels.IsCommand(event.Text) {
		event.Where.Thread = channels.ThreadID(m.Timestamp) // an answer in a channel goes under its question
	}
	return event, event.Concerns(), nil
}

type profile struct {
	name string
	// team is empty for a guest, who is not a member of the workspace in full.
	team string
	bot  bool
}

func (c *Channel) profile(ctx context.Context, user string) (profile, error) {
	return c.people.Get(user, func() (profile, error) {
		u, err := c.api.GetUserInfoContext(ctx, user)
		if err != nil {
			return profile{}, classify(err)
		}
		p := profile{name: cmp.Or(u.Profile.DisplayName, u.RealName, u.Name), team: u.TeamID, bot: u.IsBot}
		if u.IsRestricted || u.IsUltraRestricted {
			p.team = ""
		}
		return p, nil
	})
}

// sign fills in an event's sender. It fails rather than guess, since the sender's
// workspace may be what lets them in.
func (c *Channel) sign(ctx context.Context, event *channels.Event, user string) (human bool, _ error) {
	p, err := c.profile(ctx, user)
	if err != nil && !channels.Classify(err).Final() {
		return false, err
	}
	event.From, event.Space = channels.Person{Channel: c.config.Name, ID: channels.UserID(user), Name: p.name}, channels.SpaceID(p.team)
	return !p.bot, nil
}

// quote returns a message that was shared with m, or else the root of its thread.
func (c *Channel) quote(ctx context.Context, m message, where channels.Address) *channels.Quote {
	for _, shared := range m.Attachments {
		if shared.Ts != "" && shared.Text != "" {
			return &channels.Quote{Author: cmp.Or(shared.AuthorName, shared.AuthorSubname, "?"), Text: c.read(ctx, shared.Text)}
		}
	}
	if where.Thread == "" {
		return nil
	}
	root, err := c.roots.Get(where.Conversation(), func() (message, error) {
		thread, _, _, err := c.api.GetConversationRepliesContext(ctx, &slack.GetConversationRepliesParameters{
			ChannelID: m.Channel, Timestamp: m.ThreadTimestamp, Limit: 1,
		})
		if len(thread) == 0 {
			return message{}, err
		}
		return message{thread[0].Msg}, err
	})
	if err != nil {
		return &channels.Quote{Root: true} // the model is told that it cannot see it
	}
	quote := &channels.Quote{Root: true, Ours: root.User == c.self.Load().UserID, Attachments: attachments(root)}
	if quote.Ours {
		quote.Text = blockText(root.Blocks)
	} else {
		author, _ := c.profile(ctx, root.User)
		quote.Author, quote.Text = cmp.Or(author.name, root.Username, "?"), c.read(ctx, root.Text)
	}
	return quote
}

// blockText reads what compose wrote.
func blockText(blocks slack.Blocks) string {
	var out strings.Builder
	for _, block := range blocks.BlockSet {
		rich, ok := block.(*slack.RichTextBlock)
		if !ok {
			continue
		}
		for _, section := range rich.Elements {
			var elements []slack.RichTextSectionElement
			switch s := section.(type) {
			case *slack.RichTextSection:
				elements = s.Elements
			case *slack.RichTextQuote:
				elements = s.Elements
			case *slack.RichTextPreformatted:
				elements = s.Elements
			}
			for _, element := range elements {
				switch e := element.(type) {
				case *slack.RichTextSectionTextElement:
					out.WriteString(e.Text)
				case *slack.RichTextSectionLinkElement:
					out.WriteString(linkText(e.URL, e.Text))
				}
			}
			out.WriteByte('\n')
		}
	}
	return strings.TrimSpace(out.String())
}

func attachments(m message) (out []channels.Attachment) {
	for _, file := range m.Files {
		// A file from another workspace comes with its id alone.
		out = append(out, channels.Attachment{
			Ref: cmp.Or(file.URLPrivateDownload, file.ID), Name: file.Name, Size: int64(file.Size), Sound: strings.HasPrefix(file.Mimetype, "audio/"),
		})
	}
	return out
}

var (
	sequence  = regexp.MustCompile(`<([^<>|]+)(?:\|([^<>]*))?>`)
	unescaper = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&")
)

// read returns Slack's text as it was typed, with names for ids.
func (c *Channel) read(ctx context.Context, text string) string {
	const us = "\x00"
	self := c.self.Load()
	text = sequence.ReplaceAllStringFunc(strings.ReplaceAll(text, us, ""), func(written string) string {
		m := sequence.FindStringSubmatch(written)
		switch target, label := m[1], m[2]; {
		case target == "@"+self.UserID:
			return us
		case target[0] == '@':
			p, _ := c.profile(ctx, target[1:])
			return "@" + cmp.Or(p.name, label, target[1:])
		case target[0] == '#':
			return "#" + cmp.Or(label, target[1:])
		case target[0] == '!':
			return cmp.Or(label, "@"+target[1:])
		default:
			return linkText(target, label)
		}
	})
	return channels.WithoutAddress(unescaper.Replace(text), us, "@"+self.User)
}

// linkText undoes the link that Slack makes of anything like a domain, such as report.md.
func linkText(url, label string) string {
	switch {
	case label == "":
		return url
	case url == label || url == "http://"+label || url == "mailto:"+label:
		return label
	}
	return label + " (" + url + ")"
}

// asCommand turns "@bot goal …" into "/goal …", since Slack has no slash commands in
// threads or with files. "new ideas, please" and "help me" stay what they are.
func (c *Channel) asCommand(text string, mentioned bool) string {
	words := strings.Fields(text)
	if len(words) == 0 {
		return text
	}
	first := strings.TrimRight(strings.ToLower(width.Fold.String(words[0])), ":.!?。")
	for _, command := range c.config.Commands {
		fits := len(words) == 1 || command.Open || command.Argument != "" && len(words) == 2
		if first == command.Name && fits && (mentioned || len(words) == 1 && first == "help") {
			return "/" + text
		}
	}
	return text
}
