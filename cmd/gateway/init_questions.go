package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"goalpost/internal/config"
	"goalpost/internal/llm/wires"
	"goalpost/internal/prompt"
)

// wizard is one `gateway init`. It takes each answer from a flag, or else from the terminal.
type wizard struct {
	flags initCommand
	home  string
	// terminal is nil if there is none. What would have been asked is then noted in missing.
	terminal *prompt.Terminal
	missing  []string
	// revising is set after a failed check: a flag is then only a suggestion.
	revising bool

	draft      config.Draft
	ownerLater bool
	faults     int
}

// question is one thing that the wizard must know.
type question struct {
	flag, text string
	// given is the flag's value, and usual what an empty answer means.
	given, usual string
	// optional is set if usual also holds where there is no terminal.
	optional bool
}

// open reports whether the question is for the terminal.
func (w *wizard) open(q question) bool { return w.terminal != nil && (q.given == "" || w.revising) }

func (w *wizard) ask(ctx context.Context, q question, take func(string) error) error {
	switch q.given = prompt.Clean(q.given); {
	case w.open(q):
		return w.terminal.Ask(ctx, q.text, cmp.Or(q.given, q.usual), take)
	case q.given == "" && !q.optional:
		w.missing = append(w.missing, q.flag)
		return nil
	}
	if err := take(cmp.Or(q.given, q.usual)); err != nil {
		return fmt.Errorf("%s: %w", q.flag, err)
	}
	return nil
}

func (w *wizard) choose(ctx context.Context, q question, options []string, into *string) (err error) {
	if w.open(q) {
		*into, err = w.terminal.Choose(ctx, q.text, cmp.Or(*into, q.given, q.usual), options)
		return err
	}
	q.flag += " (" + strings.Join(options, ", ") + ")"
	return w.ask(ctx, q, func(answer string) error { *into = answer; return nil })
}

func (w *wizard) askURL(ctx context.Context, q question, into *string) error {
	return w.ask(ctx, q, func(answer string) error {
		if answer == "" && !q.optional {
			return errors.New("an address is needed")
		}
		*into = strings.TrimRight(answer, "/")
		return config.CheckURL(answer)
	})
}

func (w *wizard) askModel(ctx context.Context) error {
	d, flags, was := &w.draft, w.flags, w.draft
	q := question{flag: "--protocol", text: "The model's protocol (Ollama, vLLM and the like speak openai)", given: flags.Protocol.String(), usual: config.UsualProtocol()}
	if err := w.choose(ctx, q, protocolNames(), &d.Protocol); err != nil || d.Protocol == "" {
		return err
	}
	protocol, revised := wires.Protocols[d.Protocol], w.revising && d.Protocol == was.Protocol
	usualURL, usualModel := config.UsualModel(d.Protocol)
	if revised {
		flags.ModelURL, flags.Model = cmp.Or(was.ModelURL, protocol.BaseURL), was.Model
	} else if w.revising {
		flags.ModelURL, flags.Model = "", ""
	}
	if err := w.askURL(ctx, question{flag: "--model-url", text: "Its server", given: flags.ModelURL, usual: usualURL, optional: true}, &d.ModelURL); err != nil {
		return err
	}
	key := config.APIKey(protocol.KeyVariable)
	if d.ModelURL != strings.TrimRight(usualURL, "/") { // a vendor's key is never sent to another server unasked
		key, usualModel = config.APIKey(""), ""
	}
	if d.ModelURL == protocol.BaseURL {
		d.ModelURL = ""
	}
	err := w.ask(ctx, question{flag: "--model", text: "The model", given: flags.Model, usual: usualModel, optional: usualModel != ""}, func(answer string) error {
		if d.Model = answer; answer == "" {
			return errors.New("a name is needed")
		}
		return nil
	})
	if err != nil {
		return err
	}
	if !revised || d.ModelURL != was.ModelURL {
		d.Key = key
	}
	return w.askSecret(ctx, d.Key, flags.APIKeyFrom, d.ModelURL != "")
}

// hints say where each platform's secrets come from.
var hints = map[config.Platform]string{
	config.Telegram: "Make a bot with /newbot at https://t.me/BotFather",
	config.Discord:  "Make an application at https://discord.com/developers/applications. Under Bot, copy the token and turn on Message Content Intent.",
	config.Slack:    "Make an app at https://api.slack.com/apps from deploy/slack-manifest.yaml, install it, and make an app-level token with connections:write.",
	config.LINE:     "Copy the channel's secret, and issue a long-lived access token, at https://developers.line.biz/console/",
}

func (w *wizard) askPlatform(ctx context.Context) error {
	d, flags, name := &w.draft, w.flags, string(w.draft.Platform)
	if err := w.choose(ctx, question{flag: "--platform", text: "The platform (none is the web chat alone)", given: flags.Platform.String(), usual: noPlatform}, platformNames(), &name); err != nil || name == "" {
		return err
	}
	if platform := config.Platform(name); name == noPlatform {
		d.Platform, d.Secrets = "", nil
	} else if platform != d.Platform {
		d.Platform, d.Secrets = platform, config.SecretsOf(platform)
	}
	d.Webhooks.PublicURL = ""
	if err := w.refuseUnused(); err != nil || d.Platform == "" {
		return err
	}
	if flags.PlatformURL != "" { // so few need it that it is not asked for
		if err := w.askURL(ctx, question{flag: "--platform-url", text: "Its API", given: flags.PlatformURL}, &d.PlatformURL); err != nil {
			return err
		}
	}
	references := map[string]string{"token": flags.TokenFrom, "app_token": flags.AppTokenFrom, "channel_secret": flags.ChannelSecretFrom}
	if w.open(question{given: flags.TokenFrom}) && !w.revising && !d.Secrets[0].InEnvironment() {
		fmt.Println(hints[d.Platform])
	}
	for _, s := range d.Secrets {
		if err := w.askSecret(ctx, s, references[s.Key], false); err != nil {
			return err
		}
	}
	if d.Platform == config.LINE {
		q := question{flag: "--public-url", text: "The HTTPS address that leads to " + d.Webhooks.Listen, given: flags.PublicURL}
		if err := w.askURL(ctx, q, &d.Webhooks.PublicURL); err != nil {
			return err
		}
		d.Webhooks.PublicURL = strings.TrimSuffix(d.Webhooks.PublicURL, "/"+name) // as the console has it
	}
	return w.askOwner(ctx)
}

// refuseUnused names a flag that the platform has no use for, which would otherwise be dropped unseen.
func (w *wizard) refuseUnused() error {
	flags, platform := w.flags, w.draft.Platform
	unused := map[string]bool{
		"--platform-url": flags.PlatformURL != "" && platform == "", "--token-from": flags.TokenFrom != "" && platform == "",
		"--owner": flags.Owner != "" && platform == "", "--app-token-from": flags.AppTokenFrom != "" && platform != config.Slack,
		"--channel-secret-from": flags.ChannelSecretFrom != "" && platform != config.LINE, "--public-url": flags.PublicURL != "" && platform != config.LINE,
	}
	for _, flag := range sortedKeys(unused) {
		if unused[flag] && !w.revising {
			return fmt.Errorf("%s has no use with the platform %s", flag, cmp.Or(platform, noPlatform))
		}
	}
	return nil
}

func (w *wizard) askOwner(ctx context.Context) error {
	const byMessage = "message"
	q := question{flag: "--owner", text: `The owner: a user id, "message" to write to the bot now, or "later"`, given: w.flags.Owner, usual: byMessage}
	return w.ask(ctx, q, func(answer string) (err error) {
		w.draft.Owner, w.ownerLater = "", strings.EqualFold(answer, ownerLater)
		if !w.ownerLater && (w.terminal == nil || !strings.EqualFold(answer, byMessage)) {
			w.draft.Owner, err = config.CleanUser(w.draft.Platform, answer)
		}
		return err
	})
}

// askSecret takes a secret from where its flag points, from its usual variable, or as it is typed.
func (w *wizard) askSecret(ctx context.Context, s *config.Secret, reference string, optional bool) error {
	flag := "--" + strings.ReplaceAll(s.Key, "_", "-") + "-from"
	if reference != "" && !w.revising {
		if err := s.Read(reference, w.home); err != nil {
			return fmt.Errorf("%s: %w", flag, err)
		}
		return nil
	}
	if settled, err := w.reuseSecret(ctx, s); settled || err != nil {
		return err
	}
	switch {
	case w.terminal != nil:
		return w.typeSecret(ctx, s, optional)
	case optional:
		return s.Read("none", w.home)
	}
	w.missing = append(w.missing, fmt.Sprintf("%s, or the variable %s", flag, s.Variable()))
	return nil
}

// reuseSecret offers the value that was given before, or else that of the usual variable.
func (w *wizard) reuseSecret(ctx context.Context, s *config.Secret) (settled bool, _ error) {
	if w.revising && s.Given() {
		return w.terminal.Confirm(ctx, "Keep the "+s.Title, "y")
	} else if !s.InEnvironment() {
		return false, nil
	}
	if err := s.Read("env:"+s.Variable(), w.home); err != nil && w.terminal == nil {
		return false, fmt.Errorf("%s: %w", s.Variable(), err)
	} else if err != nil {
		fmt.Printf("%s is passed over: %v\n", s.Variable(), err)
		return false, nil
	}
	if w.flags.Secrets != nil {
		s.Reference = "" // so that it is copied there
	}
	if w.terminal == nil {
		return true, nil
	}
	return w.terminal.Confirm(ctx, fmt.Sprintf("Use the %s in %s", s.Title, s.Variable()), "y")
}

func (w *wizard) typeSecret(ctx context.Context, s *config.Secret, optional bool) error {
	text := "The " + s.Title
	if optional {
		text += ", if the server needs one"
	}
	return w.terminal.Secret(ctx, text, func(typed string) error {
		if optional && prompt.Clean(typed) == "" {
			return s.Read("none", w.home)
		}
		return s.Set(typed)
	})
}
