package telegram

import (
	"context"
	"crypto/hmac"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"goalpost/channels"
	"goalpost/channels/transport"
	"goalpost/internal/backoff"
	"goalpost/internal/secret"
)

const (
	// checkEvery is how often Telegram is asked whether its deliveries arrive.
	checkEvery = time.Minute
	// webhookNote is kept while the bot has a webhook that this gateway set.
	webhookNote = "webhook"
)

// secretToken follows from the bot's token, so it needs no setting and no storing.
func (c *Channel) secretToken() string { return secret.Sign(c.config.Token, "telegram webhook") }

// Webhook implements [channels.Hook]. The SDK's handler answers before an update is handled.
func (c *Channel) Webhook(sink channels.Sink) http.Handler {
	if c.config.WebhookURL == "" {
		return nil
	}
	return &transport.Webhook{
		Sink: sink,
		Genuine: func(header http.Header, _ []byte) bool {
			return hmac.Equal([]byte(header.Get("X-Telegram-Bot-Api-Secret-Token")), []byte(c.secretToken()))
		},
		Forged: errors.New("no webhook request has had the secret token yet; does a proxy drop its header?"),
		Handle: func(_ http.ResponseWriter, r *http.Request, body []byte) error {
			_, answers, err := c.deliver(r.Context(), sink, []json.RawMessage{body})
			for _, answer := range answers {
				c.answerPress(r.Context(), answer)
			}
			return err
		},
	}
}

// keepWebhook sets the webhook, and reports on it until a call fails.
func (c *Channel) keepWebhook(ctx context.Context, sink channels.Sink) error {
	if err := sink.Note(ctx, webhookNote, "set"); err != nil {
		return err
	}
	bounded, cancel := context.WithTimeout(ctx, transport.CallTimeout)
	defer cancel()
	if _, err := c.bot.SetWebhook(bounded, &bot.SetWebhookParams{URL: c.config.WebhookURL, SecretToken: c.secretToken(), AllowedUpdates: allowedUpdates}); err != nil {
		return classify(fmt.Errorf("cannot set the webhook: %w", err))
	}
	for sink.Report(ctx, nil); backoff.Sleep(ctx, checkEvery) == nil; {
		sink.Report(ctx, c.checkWebhook(ctx))
	}
	return nil
}

func (c *Channel) checkWebhook(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, transport.CallTimeout)
	defer cancel()
	info, err := c.bot.GetWebhookInfo(ctx)
	switch {
	case err != nil:
		return err
	case info.URL != c.config.WebhookURL:
		return errors.New("something else has changed the bot's webhook; a restart sets it again")
	}
	return undelivered(info)
}

// undelivered says why Telegram's latest deliveries have failed, or is nil.
func undelivered(info *models.WebhookInfo) error {
	if info.PendingUpdateCount > 0 && time.Since(time.Unix(int64(info.LastErrorDate), 0)) < 5*checkEvery {
		return errors.New("the webhook cannot be reached from Telegram: " + info.LastErrorMessage)
	}
	return nil
}

// withdrawWebhook makes way for polling. Any webhook but our own stays, since it
// may be serving somebody.
func (c *Channel) withdrawWebhook(ctx context.Context, notebook channels.Notebook) error {
	ours, err := notebook.Notes(ctx, webhookNote)
	if err != nil || len(ours) == 0 {
		return err
	}
	bounded, cancel := context.WithTimeout(ctx, transport.CallTimeout)
	defer cancel()
	if _, err := c.bot.DeleteWebhook(bounded, &bot.DeleteWebhookParams{}); err != nil {
		return classify(err)
	}
	return notebook.Note(ctx, webhookNote, "")
}
