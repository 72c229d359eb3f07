// Command gateway puts AI employees into Telegram, Discord, Slack, LINE and a web
// chat, and has an independent judge check their goals. It reads the settings,
// wires the adapters to package dispatch, and has the commands that set it up and operate it.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"goalpost/internal/memory"
	"goalpost/internal/sandbox"
)

type cli struct {
	Init   initCommand   `cmd:"" group:"start" help:"Choose a model and a platform, check them, and write the config."`
	Run    runCommand    `cmd:"" group:"start" default:"withargs" help:"Run the gateway. This is the default, and takes --config FILE."`
	Demo   demoCommand   `cmd:"" group:"start" help:"Show two goals with a scripted model. Needs no key."`
	Doctor doctorCommand `cmd:"" group:"start" help:"Check the whole set-up, and say how to fix what fails."`
	Secret secretCommand `cmd:"" group:"start" help:"Keep a key or a token in the keyring or a private file, or delete it."`

	Operator operatorCommands `embed:"" group:"operate"`

	Eval         evalCommand         `cmd:"" group:"other" help:"Run goal cases against the models, and report pass rate, rounds, cost and the judge's agreement."`
	Completion   completionCommand   `cmd:"" group:"other" help:"Print the script that makes a shell complete these commands."`
	CompleteLine completeLineCommand `cmd:"" group:"other" hidden:""`
	Version      versionCommand      `cmd:"" group:"other" help:"Print the version."`
}

func main() {
	sandbox.Main()

	if os.Getenv("GOGC") == "" {
		memory.Pace()
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal then ends the process at once
	parser := kong.Must(&cli{}, kong.Name("gateway"), kong.BindTo(ctx, (*context.Context)(nil)), initChoices(),
		kong.Description("Goalpost: an AI employee in your chat, whose goals are checked by a judge. Its data lives in $GATEWAY_HOME, by default ~/.goalpost."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true, WrapUpperBound: 100}),
		kong.Groups{"start": "Setting up and running:", "operate": "Operating:", "other": "Other:"})
	command, err := parser.Parse(withAliases(os.Args[1:]))
	parser.FatalIfErrorf(withoutSecrets(err))
	parser.FatalIfErrorf(command.Run())
}

// withAliases accepts "help" and "--version", which people try first.
func withAliases(args []string) []string {
	switch {
	case len(args) > 0 && args[0] == "help":
		return append(args[1:], "--help")
	case len(args) == 1 && args[0] == "--version":
		return []string{"version"}
	}
	return args
}
