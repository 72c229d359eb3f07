// Package telegram connects a Telegram bot, by long polling or by webhook.
package telegram

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"goalpost/channels"
	"goalpost/channels/transport"
)

// DefaultBaseURL is Telegram's own Bot API server.
const DefaultBaseURL = "https://api.telegram.org"

// Config describes one bot.
type Config struct {
	Name           channels.Name
	Token, BaseURL string
	// Pace keeps sends within Telegram's limits. A Bot API server of one's own
	// may do without.
	Pace bool
	// WebhookURL, if set, is where Telegram is told to deliver, in place of polling.
	WebhookURL string
	Commands   []channels.Command
	Client     *http.Client
}

// Channel implements [channels.Channel]. Its errors may quote the token.
type Channel struct {
	config Config
	bot    *bot.Bot
	self   atomic.Pointer[models.User]
}

// New returns a channel. It does no I/O.
func New(c Config) (*Channel, error) {
	c.BaseURL = strings.TrimRight(cmp.Or(c.BaseURL, DefaultBaseURL), "/")
	// The SDK's error handler would print past our log; it hears only of failures to close a body.
	b, err := bot.New(c.Token, bot.WithSkipGetMe(), bot.WithServerURL(c.BaseURL),
		bot.WithHTTPClient(pollTimeout, c.Client), bot.WithErrorsHandler(func(error) {}))
	if err != nil {
		return nil, fmt.Errorf("telegram: %w", err)
	}
	return &Channel{config: c, bot: b}, nil
}

// Capabilities implements [channels.Channel].
func (c *Channel) Capabilities() channels.Capabilities {
	// Telegram counts code points, which UTF-16 units never undercount. It
	// silently ignores formatting beyond 100 entities.
	limits := channels.Capabilities{MaxText: 4096, MaxStyles: 100, MaxFile: 50_000_000}
	if c.config.Pace {
		limits.ChatGap, limits.GroupGap, limits.PerSecond = time.Second, 3*time.Second, 30
		limits.PreviewGap = 100 * time.Millisecond
	}
	return limits
}

// Direct implements [channels.DirectMessenger]. A private chat has its user's id.
func (c *Channel) Direct(user channels.UserID) channels.Address {
	return channels.Address{Channel: c.config.Name, Chat: channels.ChatID(user)}
}

// Telegram would fetch a previewed link by itself, which would let an injected
// instruction carry data out in a URL without anybody clicking.
var noPreview = &models.LinkPreviewOptions{IsDisabled: new(true)}

// Send implements [channels.Channel].
func (c *Channel) Send(ctx context.Context, to channels.Address, part channels.Part) (channels.MessageID, error) {
	ctx, cancel := transport.Bound(ctx, part)
	defer cancel()
	sent, err := c.send(ctx, to, part)
	if err != nil {
		return "", classify(err)
	}
	return channels.MessageID(strconv.Itoa(sent.ID)), nil
}

func (c *Channel) send(ctx context.Context, to channels.Address, part channels.Part) (*models.Message, error) {
	if part.File != nil {
		// As a document, which Telegram does not compress.
		return c.bot.SendDocument(ctx, &bot.SendDocumentParams{
			ChatID: string(to.Chat), MessageThreadID: number(to.Thread),
			Document: &models.InputFileUpload{Filename: part.File.Name, Data: part.Content},
		})
	}
	body, mode := format(part.Text)
	return c.bot.SendMessage(ctx, &bot.SendMessageParams{
		ChatID: string(to.Chat), MessageThreadID: number(to.Thread),
		Text: body, ParseMode: mode, ReplyMarkup: keyboard(part.Buttons),
		LinkPreviewOptions: noPreview, DisableNotification: part.Quiet,
	})
}

// Fetch implements [channels.Fetcher].
func (c *Channel) Fetch(ctx context.Context, a channels.Attachment, w io.Writer) error {
	file, err := c.bot.GetFile(ctx, &bot.GetFileParams{FileID: a.Ref})
	if err != nil && mentions(err, "file is too big") {
		return &channels.Failure{Kind: channels.Permanent, Cause: errors.New("bots on Telegram are given no file over 20 MB")}
	} else if err != nil {
		return classify(err)
	}
	return transport.Download(ctx, c.config.Client, c.bot.FileDownloadLink(file), w)
}

// Edit implements [channels.Editor].
func (c *Channel) Edit(ctx context.Context, to channels.Address, id channels.MessageID, part channels.Part) error {
	ctx, cancel := context.WithTimeout(ctx, transport.CallTimeout)
	defer cancel()
	body, mode := format(part.Text)
	_, err := c.bot.EditMessageText(ctx, &bot.EditMessageTextParams{
		ChatID: string(to.Chat), MessageID: number(id),
		Text: body, ParseMode: mode, ReplyMarkup: keyboard(part.Buttons), LinkPreviewOptions: noPreview,
	})
	if errors.Is(err, bot.ErrorBadRequest) && mentions(err, "message is not modified") {
		return nil
	}
	return classify(err)
}

// Typing implements [channels.Typist].
func (c *Channel) Typing(ctx context.Context, to channels.Address) error {
	ctx, cancel := context.WithTimeout(ctx, transport.CallTimeout)
	defer cancel()
	_, err := c.bot.SendChatAction(ctx, &bot.SendChatActionParams{
		ChatID: string(to.Chat), MessageThreadID: number(to.Thread), Action: models.ChatActionTyping,
	})
	return classify(err)
}

// format uses no parse mode for text without styles, so that nothing in it can
// be refused as markup.
func format(text channels.Rich) (string, models.ParseMode) {
	if len(text) == 1 && text[0].Look == (channels.Look{}) {
		return text[0].Text, ""
	}
	return text.HTML(), models.ParseModeHTML
}

// keyboard returns nil for no buttons, which on an edit removes them.
func keyboard(rows [][]channels.Button) models.ReplyMarkup {
	if len(rows) == 0 {
		return nil
	}
	keys := make([][]models.InlineKeyboardButton, len(rows))
	for i, row := range rows {
		for _, button := range row {
			keys[i] = append(keys[i], models.InlineKeyboardButton{Text: button.Label, CallbackData: string(button.ID)})
		}
	}
	return models.InlineKeyboardMarkup{InlineKeyboard: keys}
}

// number turns an id that this package made back into Telegram's; "" gives 0.
func number[ID ~string](id ID) int {
	n, _ := strconv.Atoi(string(id))
	return n
}

func classify(err error) error {
	if err == nil {
		return nil
	}
	// A refused token is Temporary too: the messages wait for the right one.
	failure := &channels.Failure{Kind: channels.Temporary, Cause: err}
	badRequest := errors.Is(err, bot.ErrorBadRequest)
	limited, isLimited := errors.AsType[*bot.TooManyRequestsError](err)
	moved, isMoved := errors.AsType[*bot.MigrateError](err)
	switch {
	case isLimited:
		failure.Kind, failure.RetryAfter = channels.RateLimited, time.Duration(limited.RetryAfter)*time.Second
	case isMoved:
		failure.Kind, failure.MovedTo = channels.ChatMoved, channels.ChatID(strconv.Itoa(moved.MigrateToChatID))
	case badRequest && mentions(err, "entit", "url"):
		failure.Kind = channels.BadMarkup
	case badRequest && mentions(err, "message to edit not found", "message can't be edited", "message_id_invalid"):
		failure.Kind = channels.MessageGone
	case badRequest || errors.Is(err, bot.ErrorForbidden):
		failure.Kind = channels.Permanent
		failure.ChatGone = !badRequest || mentions(err, "chat not found", "thread not found", "topic_closed", "topic_deleted", "rights to send", "chat_write_forbidden")
	}
	return failure
}

// mentions looks at an error's description, which is all that tells one 400 from another.
func mentions(err error, phrases ...string) bool {
	for _, phrase := range phrases {
		if strings.Contains(strings.ToLower(err.Error()), phrase) {
			return true
		}
	}
	return false
}
