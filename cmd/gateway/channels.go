package main

import (
	"io/fs"
	"slices"

	"goalpost/channels"
	"goalpost/channels/discord"
	"goalpost/channels/line"
	"goalpost/channels/slack"
	"goalpost/channels/telegram"
	"goalpost/dispatch/access"
	"goalpost/dispatch/command"
	"goalpost/internal/config"
)

func (s setup) channel(name channels.Name, c config.Channel, files fs.FS) (channels.Channel, error) {
	lang := s.language()
	switch c.Platform {
	case config.Discord:
		return discord.New(discord.Config{
			Name: name, Token: c.Token, BaseURL: c.BaseURL, Pace: *c.Pace, Language: lang, Commands: command.Menu(lang), Client: s.client,
		}), nil
	case config.Slack:
		return slack.New(slack.Config{
			Name: name, Token: c.Token, AppToken: c.AppToken, SigningSecret: c.SigningSecret, BaseURL: c.BaseURL,
			Pace: *c.Pace, Language: lang, Commands: command.Menu(lang), Client: s.client,
		}), nil
	case config.LINE:
		return line.New(line.Config{
			Name: name, Token: c.Token, Secret: c.ChannelSecret, BaseURL: c.BaseURL, PublicURL: s.publicURL(name), Files: files,
			Pace: *c.Pace, Language: lang, Client: s.client,
		})
	default:
		bot := telegram.Config{Name: name, Token: c.Token, BaseURL: c.BaseURL, Pace: *c.Pace, Commands: command.Menu(lang), Client: s.client}
		if c.Webhook {
			bot.WebhookURL = s.publicURL(name)
		}
		return telegram.New(bot)
	}
}

// publicURL returns where a channel's webhook is reached from outside, or "".
func (s setup) publicURL(name channels.Name) string {
	if s.settings.Webhooks.PublicURL == "" {
		return ""
	}
	return s.settings.Webhooks.PublicURL + "/" + string(name)
}

func policy(c config.Channel) access.Policy {
	return access.Policy{
		Owners: convert[channels.UserID](c.Owners), Allow: convert[channels.UserID](c.Allow), Groups: convert[string](c.AllowGroups),
		Everyone: slices.Contains(c.Allow, config.Everyone),
	}
}

func convert[To ~string](ids []config.ID) (converted []To) {
	for _, id := range ids {
		converted = append(converted, To(id))
	}
	return converted
}
