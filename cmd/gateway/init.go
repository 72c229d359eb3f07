package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"goalpost/internal/config"
	"goalpost/internal/doctor"
	"goalpost/internal/llm/wires"
	"goalpost/internal/prompt"
)

const (
	noPlatform = "none"
	// ownerLater leaves the first owner to `gateway pair`.
	ownerLater = "later"
)

type initCommand struct {
	Protocol   *word  `group:"Model:" enum:"${protocols}" placeholder:"NAME" help:"One of ${enum}. Ollama, vLLM and the like speak openai."`
	ModelURL   string `group:"Model:" placeholder:"URL" help:"The server, if not the vendor's own, such as http://127.0.0.1:11434/v1."`
	Model      string `group:"Model:" placeholder:"NAME" help:"The model. OpenAI, Anthropic and Gemini have a default."`
	APIKeyFrom string `group:"Model:" placeholder:"REF" help:"Where the API key is, or none. By default the vendor's usual variable, for its own server only."`

	Platform          *word  `group:"Platform:" enum:"${platforms}" placeholder:"NAME" help:"One of ${enum}. With none there is the web chat alone."`
	PlatformURL       string `group:"Platform:" placeholder:"URL" help:"Its API, if not the platform's own."`
	TokenFrom         string `group:"Platform:" placeholder:"REF" help:"Where the bot's token is. By default the usual variable, such as TELEGRAM_BOT_TOKEN."`
	AppTokenFrom      string `group:"Platform:" placeholder:"REF" help:"Slack: where the app-level token is. By default SLACK_APP_TOKEN."`
	ChannelSecretFrom string `group:"Platform:" placeholder:"REF" help:"LINE: where the channel secret is. By default LINE_CHANNEL_SECRET."`
	PublicURL         string `group:"Platform:" placeholder:"URL" help:"LINE: the HTTPS address at which it reaches the gateway."`
	WebhookListen     string `group:"Platform:" placeholder:"HOST:PORT" default:"${webhooks}" help:"LINE: where that address leads. By default ${default}."`
	Owner             string `group:"Platform:" placeholder:"ID" help:"The first owner's user id, or \"later\" to leave that to gateway pair."`

	Language   *word         `enum:"en,ja" placeholder:"CODE" help:"What the gateway speaks in chats: en, the default, or ja."`
	Listen     string        `placeholder:"HOST:PORT" default:"${listen}" help:"The web chat's address. By default ${default}."`
	Secrets    *word         `enum:"file,keyring" placeholder:"PLACE" help:"file or keyring: where to keep secrets, also those found in the usual variables. By default typed ones go to private files, and variables are only named."`
	SkipChecks bool          `help:"Do not try the key and the token."`
	Timeout    time.Duration `default:"30s" help:"How long each check may take."`
	Force      bool          `help:"Replace the config.toml that is there, and keep it as config.toml.old, numbered if need be."`
}

func (initCommand) Help() string {
	return `In a terminal it asks for what the flags leave open, and waits for the first owner to write to the bot. Without one it needs --protocol, --platform and, with a platform, --owner:

	export OPENAI_API_KEY=... TELEGRAM_BOT_TOKEN=...
	gateway init --protocol openai --platform telegram --owner 1001

No flag takes a secret. A REF says where one is: env:NAME, file:PATH or keyring:NAME.`
}

func protocolNames() []string { return sortedKeys(wires.Protocols) }

func platformNames() (names []string) {
	for _, platform := range config.Platforms() {
		names = append(names, string(platform))
	}
	return append(names, noPlatform)
}

func initChoices() kong.Vars {
	defaults := config.Defaults()
	return kong.Vars{
		"protocols": strings.Join(protocolNames(), ", "), "platforms": strings.Join(platformNames(), ", "),
		"listen": defaults.Admin.Listen, "webhooks": defaults.Webhooks.Listen,
	}
}

func (c initCommand) Run(ctx context.Context) error {
	home, err := config.Home()
	if err != nil {
		return err
	}
	if _, err := os.Lstat(config.Path(home)); err == nil && !c.Force {
		return fmt.Errorf("%s is there already. Edit it, or add --force to replace it", config.Path(home))
	}
	keeper := config.Keeper{Home: home, Keyring: c.Secrets.String() == "keyring"}
	if err := keeper.Check("model-api-key"); err != nil {
		return fmt.Errorf("%w. A server usually has none: use --secrets file", err)
	}
	w := &wizard{flags: c, home: home, terminal: prompt.Open()}
	if err := w.fill(ctx); err != nil {
		return fmt.Errorf("nothing was written: %w", err)
	}
	earlier, err := w.draft.Write(keeper, c.Force)
	if err != nil {
		return err
	}
	fmt.Println("\nWrote", config.Path(home))
	if earlier != "" {
		fmt.Println("The earlier one is", earlier)
	}
	for _, s := range append(w.draft.Secrets, w.draft.Key) {
		if variable, named := strings.CutPrefix(s.Reference, "env:"); named {
			fmt.Printf("The %s is read from %s, which must be set wherever the gateway runs.\n", s.Title, variable)
		} else if s.Given() {
			fmt.Printf("The %s is in %s\n", s.Title, s.Reference)
		}
	}
	return w.finish(ctx, home)
}

// fill asks and checks until the draft can be written.
func (w *wizard) fill(ctx context.Context) error {
	w.draft.Listen, w.draft.Webhooks.Listen = prompt.Clean(w.flags.Listen), prompt.Clean(w.flags.WebhookListen)
	if err := cmp.Or(w.draft.CheckListen(), checkTimeout(w.flags.Timeout)); err != nil {
		return err
	}
	if w.terminal == nil { // all that is missing is named at once, before any call
		if err := cmp.Or(w.askModel(ctx), w.askPlatform(ctx)); err != nil {
			return err
		} else if w.missing != nil {
			return fmt.Errorf("there is no terminal to ask in, so these are needed:\n%s", strings.Join(w.missing, "\n"))
		}
		w.draft.Platform = "" // until the model is checked
	}
	if err := w.settle(ctx, w.askModel, setup.modelChecks); err != nil {
		return err
	}
	if err := w.settle(ctx, w.askPlatform, setup.channelChecks); err != nil {
		return err
	}
	return w.choose(ctx, question{flag: "--language", text: "Language of the chat", given: w.flags.Language.String(), usual: "en", optional: true}, []string{"en", "ja"}, &w.draft.Language)
}

// settle repeats some questions and their checks until those pass, or the operator lets it be.
func (w *wizard) settle(ctx context.Context, ask func(context.Context) error, checks func(setup) []doctor.Check) error {
	defer func() { w.revising = false }()
	for next := "change"; next != "keep"; w.revising = true {
		if next == "change" {
			if err := ask(ctx); err != nil {
				return err
			}
		}
		settings, err := w.draft.Settings()
		if err != nil || w.flags.SkipChecks {
			return err
		}
		s := newSetup("", settings)
		report := doctor.Report{Out: os.Stdout, Secrets: s.secrets, Timeout: w.flags.Timeout}
		switch worst := report.Run(ctx, checks(s)...); {
		case ctx.Err() != nil:
			return prompt.ErrCancelled
		case worst < doctor.Unusable: // the rest is mended on the platform, and not in the config
			w.faults += report.Failures
			return nil
		case w.terminal == nil:
			return errors.New("a check failed. --skip-checks writes the config all the same")
		}
		if next, err = w.terminal.Choose(ctx, "Change the answers, try again, or keep them as they are", "change", []string{"change", "again", "keep"}); err != nil {
			return err
		}
	}
	w.faults++
	return nil
}

// finish reads the config as a start would, pairs the owner, and says what is left to do.
func (w *wizard) finish(ctx context.Context, home string) error {
	settings, err := config.Load(home, "")
	if err != nil {
		return fmt.Errorf("the gateway would not start with it: %w", err)
	}
	const later = "Start `gateway`, write to the bot, and run `gateway pair CODE` with the code that it gives you."
	next := "Start `gateway`, and open the link that it prints."
	switch {
	case w.draft.Platform == "":
	case w.ownerLater:
		next = later
	default:
		next = "Start `gateway`, and write to the bot."
		if w.draft.Owner != "" {
			break
		}
		if err := w.awaitOwner(ctx, home, settings); err != nil {
			return fmt.Errorf("the config is written, but no owner is paired: %w\n%s", err, later)
		}
	}
	if w.faults > 0 {
		fmt.Println("Mend what is marked FAIL above. `gateway doctor` checks it again.")
	}
	fmt.Println(next)
	return nil
}
