package telegram

import (
	"context"
	"errors"
	"net/url"

	"github.com/go-telegram/bot"

	"goalpost/channels"
	"goalpost/internal/doctor"
)

// Diagnose implements [channels.Diagnoser]. Only getUpdates would show a second poller.
func (c *Channel) Diagnose(ctx context.Context) []doctor.Finding {
	self, err := c.identity(ctx)
	if err != nil {
		return channels.LoginFailed(err, errors.Is(err, bot.ErrorUnauthorized), "@BotFather, under /mybots").Alone()
	}
	findings := []doctor.Finding{doctor.Fine.Says("logged in as @%s", self.Username), c.diagnoseDelivery(ctx)}
	if self.CanJoinGroups && !self.CanReadAllGroupMessages {
		findings = append(findings, doctor.Doubtful.Says("privacy mode is on, so in groups the bot gets commands and replies, but may miss mentions").
			Remedy("If you use groups, turn it off with /setprivacy at @BotFather, then add the bot to them again."))
	}
	return findings
}

func (c *Channel) diagnoseDelivery(ctx context.Context) doctor.Finding {
	info, err := c.bot.GetWebhookInfo(ctx)
	if err != nil {
		return channels.CannotTell("the webhook", err)
	}
	polls := c.config.WebhookURL == ""
	switch {
	case polls && info.URL == "":
		return doctor.Fine.Says("no webhook is in the way of polling")
	case polls:
		return doctor.Faulty.Says("the bot has a webhook at %s, so polling gets nothing", host(info.URL)).
			Remedy("If this gateway set it, its next start removes it. Otherwise make a bot for the gateway alone, or call the Bot API's deleteWebhook.")
	case info.URL != c.config.WebhookURL:
		return doctor.Doubtful.Says("the bot's webhook is not %s", c.config.WebhookURL).Remedy("Start or restart the gateway, which sets it.")
	}
	if err := undelivered(info); err != nil {
		return doctor.Faulty.Says("%v", err).Remedy("Start the gateway, and have %s lead to [webhooks] listen, with a valid certificate.", info.URL)
	}
	return doctor.Fine.Says("the webhook is %s", info.URL)
}

// host leaves out a webhook's path, which is often another service's secret.
func host(webhook string) string {
	if u, err := url.Parse(webhook); err == nil {
		return u.Host
	}
	return "another address"
}
