package telegram

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"
	"github.com/rs/zerolog"

	"goalpost/channels"
	"goalpost/internal/backoff"
	"goalpost/internal/text"
)

const (
	pollTimeout = 50 * time.Second
	// maxPollBytes is far above the 100 updates of one poll.
	maxPollBytes = 32 << 20
	// maxNotice leaves room for an ellipsis within Telegram's 200 characters.
	maxNotice = 190
)

var reconnectPolicy = backoff.Policy{First: 250 * time.Millisecond, Max: 15 * time.Second}

// poller is one Run. The SDK's own polling confirms an update before it is
// handled and does not export getUpdates, so that one call is made by hand.
type poller struct {
	*Channel
	sink channels.Sink
	self *models.User
	// offset confirms the updates below it with the next poll. It is sent once:
	// after an idle week Telegram may number updates from a lower id, and a
	// standing offset would discard them.
	offset  int64
	healthy bool
	answers sync.WaitGroup
}

// Run implements [channels.Channel].
func (c *Channel) Run(ctx context.Context, sink channels.Sink) {
	p := &poller{Channel: c, sink: sink}
	defer p.answers.Wait()
	for failures := 0; ; {
		err := p.poll(ctx)
		if ctx.Err() != nil {
			return
		}
		sink.Report(ctx, err)
		if p.healthy = err == nil; p.healthy {
			failures = 0
			continue
		}
		failures++
		if backoff.Sleep(ctx, reconnectPolicy.After(failures, channels.Classify(err).RetryAfter)) != nil {
			return
		}
	}
}

func (p *poller) poll(ctx context.Context) error {
	if p.self == nil {
		if err := p.introduce(ctx); err != nil {
			return err
		}
	}
	updates, err := p.getUpdates(ctx)
	if err != nil {
		return err
	}
	var events []channels.Event
	var presses []string // the callback query of each event, or ""
	var next int64
	for _, raw := range updates {
		var update models.Update
		if err := json.Unmarshal(raw, &update); err != nil {
			zerolog.Ctx(ctx).Warn().Err(err).Int64("update", update.ID).Msg("a Telegram update could be read only in part; using that part")
		}
		next = max(next, update.ID+1)
		if event, press, ok := p.translate(update); ok {
			events, presses = append(events, event), append(presses, press)
		}
	}
	notices, err := p.sink.Accept(ctx, events)
	if err != nil {
		return err
	}
	p.offset = next
	for i, press := range presses {
		if press != "" {
			p.answers.Go(func() { p.answerPress(ctx, press, notices[i]) })
		}
	}
	return nil
}

// introduce learns the bot's name, without which no mention can be told, and
// sets the command menu.
func (p *poller) introduce(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	self, err := p.bot.GetMe(ctx)
	if errors.Is(err, bot.ErrorUnauthorized) {
		return fmt.Errorf("the bot token was refused: %w", err)
	} else if err != nil {
		return classify(err)
	}
	p.self = self
	var menu bot.SetMyCommandsParams
	for _, command := range p.config.Commands {
		menu.Commands = append(menu.Commands, models.BotCommand{Command: command.Name, Description: command.Description})
	}
	if _, err := p.bot.SetMyCommands(ctx, &menu); err != nil {
		zerolog.Ctx(ctx).Warn().Err(err).Msg("cannot set the Telegram command menu; typed commands still work")
	}
	return nil
}

func (p *poller) getUpdates(ctx context.Context) ([]json.RawMessage, error) {
	ctx, cancel := context.WithTimeout(ctx, pollTimeout+callTimeout)
	defer cancel()
	// While the channel is not known to work, ask for a quick answer, so that its
	// recovery shows at once.
	wait := time.Second
	if p.healthy {
		wait = pollTimeout
	}
	form := url.Values{
		"offset":          {strconv.FormatInt(p.offset, 10)},
		"timeout":         {strconv.Itoa(int(wait.Seconds()))},
		"allowed_updates": {`["message","callback_query"]`},
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, p.config.BaseURL+"/bot"+p.config.Token+"/getUpdates", strings.NewReader(form.Encode()))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	res, err := p.config.Client.Do(req)
	if err != nil {
		return nil, err
	}
	defer res.Body.Close()
	raw, err := io.ReadAll(io.LimitReader(res.Body, maxPollBytes))
	if err != nil {
		return nil, err
	}
	var body struct {
		OK          bool
		Result      []json.RawMessage
		Description string
		Parameters  struct {
			RetryAfter int `json:"retry_after"`
		}
	}
	if err := json.Unmarshal(raw, &body); err != nil {
		return nil, fmt.Errorf("getUpdates: HTTP %d, and no Bot API reply: %w", res.StatusCode, err)
	}
	if !body.OK {
		return nil, &channels.Failure{
			Kind:       channels.Temporary,
			RetryAfter: time.Duration(body.Parameters.RetryAfter) * time.Second,
			Cause:      fmt.Errorf("getUpdates: HTTP %d: %s", res.StatusCode, body.Description),
		}
	}
	return body.Result, nil
}

// answerPress stops the button's spinner. The press itself is already on disk,
// so a failure here, usual after downtime, loses only the notice.
func (p *poller) answerPress(ctx context.Context, query, notice string) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	answer := &bot.AnswerCallbackQueryParams{CallbackQueryID: query, Text: text.Clip(notice, maxNotice)}
	if _, err := p.bot.AnswerCallbackQuery(ctx, answer); err != nil && ctx.Err() == nil {
		zerolog.Ctx(ctx).Warn().Err(err).Msg("cannot answer a button press")
	}
}
