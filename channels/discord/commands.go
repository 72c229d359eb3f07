package discord

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/bwmarrin/discordgo"

	"goalpost/channels"
	"goalpost/internal/backoff"
	"goalpost/internal/i18n"
)

const (
	textOption, fileOption = "text", "file"

	commands channels.Aspect = "commands"
)

var registerPolicy = backoff.Policy{First: 5 * time.Second, Max: time.Hour}

// contexts are those in which the bot can answer. By default, an app that a user has
// installed also offers its commands in that user's DMs with other people.
var contexts = []discordgo.InteractionContextType{discordgo.InteractionContextGuild, discordgo.InteractionContextBotDM}

// register replaces the bot's slash commands with ours.
func (r *receiver) register(ctx context.Context, application string) {
	var all []discordgo.ApplicationCommand
	for _, c := range r.config.Commands {
		command := discordgo.ApplicationCommand{Name: c.Name, Description: c.Description, Contexts: &contexts, Options: []*discordgo.ApplicationCommandOption{}}
		if c.Argument != "" {
			command.Options = append(command.Options, &discordgo.ApplicationCommandOption{
				Type: discordgo.ApplicationCommandOptionString, Name: textOption, Description: c.Argument, Required: c.Open,
			})
		}
		if c.Open {
			command.Options = append(command.Options, &discordgo.ApplicationCommandOption{
				Type: discordgo.ApplicationCommandOptionAttachment, Name: fileOption, Description: r.config.Language.Text(i18n.FileArgument),
			})
		}
		all = append(all, command)
	}
	for failures := 1; ; failures++ {
		err := r.call(ctx, http.MethodPut, discordgo.EndpointApplicationGlobalCommands(application), all, nil)
		if err == nil || ctx.Err() != nil {
			r.sink.Degrade(ctx, commands, nil)
			return
		}
		r.sink.Degrade(ctx, commands, fmt.Errorf("the slash commands could not be registered, though typed ones work: %w", err))
		_ = backoff.Sleep(ctx, registerPolicy.After(failures, channels.Classify(err).RetryAfter))
	}
}
