package slack

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"goalpost/channels"
	"goalpost/internal/doctor"
)

// scopes are those of deploy/slack-manifest.yaml.
var scopes = []string{
	"channels:history", "channels:read", "chat:write", "commands", "files:read", "files:write", "groups:history",
	"groups:read", "im:history", "im:read", "im:write", "mpim:history", "mpim:read", "users:read",
}

// Diagnose implements [channels.Diagnoser]. A bot token cannot read which events its app subscribes to.
func (c *Channel) Diagnose(ctx context.Context) []doctor.Finding {
	const source = "the app's OAuth & Permissions, as Bot User OAuth Token"
	self, err := c.identity(ctx)
	if err != nil {
		return channels.LoginFailed(err, refused(err), source).Alone()
	} else if self.BotID == "" {
		return channels.LoginFailed(errors.New("the token is a person's, and not the bot's"), true, source).Alone()
	}
	findings := []doctor.Finding{doctor.Fine.Says("logged in as @%s in %s", self.User, self.Team), diagnoseScopes(self.Header.Get("X-OAuth-Scopes"))}
	if c.config.SigningSecret != "" {
		return findings
	}
	// This only hands out a URL. Slack sends nothing there until it is dialled.
	if _, _, err := c.api.StartSocketModeContext(ctx); err != nil {
		return append(findings, channels.LoginFailed(fmt.Errorf("cannot connect with the app token: %w", err), refused(err),
			"the app's Basic Information, under App-Level Tokens. It needs connections:write, and Socket Mode turned on"))
	}
	return append(findings, doctor.Fine.Says("the app token opens Socket Mode"))
}

func refused(err error) bool { return errors.As(err, new(slack.SlackErrorResponse)) }

func diagnoseScopes(header string) doctor.Finding {
	if header == "" {
		return doctor.Doubtful.Says("the token's scopes were not named in the answer").Remedy("Check that the app has %s.", strings.Join(scopes, ", "))
	}
	granted := strings.Fields(strings.ReplaceAll(header, ",", " "))
	missing := slices.DeleteFunc(slices.Clone(scopes), func(scope string) bool { return slices.Contains(granted, scope) })
	if len(missing) > 0 {
		return doctor.Faulty.Says("the app lacks these scopes: %s", strings.Join(missing, ", ")).
			Remedy("Add them under OAuth & Permissions, Bot Token Scopes, and reinstall the app.")
	}
	return doctor.Fine.Says("the app has every scope")
}
