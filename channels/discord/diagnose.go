package discord

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/bwmarrin/discordgo"

	"goalpost/channels"
	"goalpost/internal/doctor"
)

// contentFlags are the application's GATEWAY_MESSAGE_CONTENT, for a verified bot, and
// GATEWAY_MESSAGE_CONTENT_LIMITED, for any other. The SDK names neither.
const contentFlags = 1<<18 | 1<<19

var permissions = []struct {
	bit  int64
	name string
}{
	{discordgo.PermissionViewChannel, "View Channels"},
	{discordgo.PermissionSendMessages, "Send Messages"},
	{discordgo.PermissionAttachFiles, "Attach Files"},
	{discordgo.PermissionReadMessageHistory, "Read Message History"},
	{discordgo.PermissionCreatePublicThreads, "Create Public Threads"},
	{discordgo.PermissionSendMessagesInThreads, "Send Messages in Threads"},
}

// Diagnose implements [channels.Diagnoser].
func (c *Channel) Diagnose(ctx context.Context) []doctor.Finding {
	var app struct {
		ID, Name string
		Flags    int64
		Endpoint string `json:"interactions_endpoint_url"`
	}
	if err := c.call(ctx, http.MethodGet, discordgo.EndpointApplication("@me"), nil, &app); err != nil {
		refusal, _ := errors.AsType[apiError](err)
		return channels.LoginFailed(err, refusal.status == http.StatusUnauthorized, "the Developer Portal, under Bot").Alone()
	}
	findings := doctor.Fine.Says("logged in as %s", app.Name).Alone()
	if app.Flags&contentFlags == 0 {
		findings = append(findings, doctor.Faulty.Says("the Message Content intent is off, so only DMs, mentions and slash commands can be read").
			Remedy("In the Developer Portal, under Bot, turn on Message Content Intent. Then restart the gateway."))
	}
	if app.Endpoint != "" {
		findings = append(findings, doctor.Faulty.Says("slash commands and buttons go to an Interactions Endpoint URL, and not to the gateway").
			Remedy("Empty that field in the Developer Portal, under General Information."))
	}
	return append(findings, c.diagnoseServers(ctx, invitation(app.ID))...)
}

// diagnoseServers only warns, since a channel may grant what the server does not.
func (c *Channel) diagnoseServers(ctx context.Context, invite string) (findings []doctor.Finding) {
	var servers []discordgo.UserGuild
	if err := c.call(ctx, http.MethodGet, discordgo.EndpointUserGuilds("@me"), nil, &servers); err != nil {
		return channels.CannotTell("the bot's servers", err).Alone()
	}
	if len(servers) == 0 {
		return doctor.Doubtful.Says("the bot is in no server").Remedy("Invite it: %s", invite).Alone()
	}
	for _, server := range servers {
		var missing []string
		for _, p := range permissions {
			if server.Permissions&(p.bit|discordgo.PermissionAdministrator) == 0 {
				missing = append(missing, p.name)
			}
		}
		if missing != nil {
			findings = append(findings, doctor.Doubtful.Says("in %s the bot's roles lack %s", server.Name, strings.Join(missing, ", ")).
				Remedy("Grant them in its channels, or invite it again: %s", invite))
		}
	}
	return findings
}

func invitation(application string) string {
	var all int64
	for _, p := range permissions {
		all |= p.bit
	}
	return fmt.Sprintf("https://discord.com/oauth2/authorize?client_id=%s&scope=bot+applications.commands&permissions=%d", application, all)
}
