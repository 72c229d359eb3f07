// Command gateway puts AI employees into Telegram, Discord, Slack, LINE and a web
// chat, and has an independent judge check their goals. It reads the settings,
// wires the adapters to package dispatch, and holds no logic of its own.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/alecthomas/kong"

	"goalpost/internal/ballast"
	"goalpost/internal/sandbox"
)

type cli struct {
	Run      runCommand       `cmd:"" default:"withargs" help:"Run the gateway. This is the default, and takes --config FILE."`
	Demo     demoCommand      `cmd:"" help:"Show two goals with a scripted model. Needs no key."`
	Operator operatorCommands `embed:""`
	Eval     evalCommand      `cmd:"" help:"Run goal cases against the models, and report pass rate, rounds, cost and the judge's agreement."`
	Version  versionCommand   `cmd:"" help:"Print the version."`
}

func main() {
	sandbox.Main()

	defer runtime.KeepAlive(ballast.Block)
	debug.FreeOSMemory() // of what the libraries left as they were initialised

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal then ends the process at once
	parser := kong.Must(&cli{}, kong.Name("gateway"), kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Description("Goalpost: an AI employee in your chat, whose goals are checked by a judge. Its data lives in $GATEWAY_HOME, by default ~/.goalpost."))
	command, err := parser.Parse(withAliases(os.Args[1:]))
	parser.FatalIfErrorf(err)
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

type versionCommand struct{}

func (versionCommand) Run() error {
	version := "unknown"
	if build, ok := debug.ReadBuildInfo(); ok {
		version = build.Main.Version
	}
	_, err := fmt.Println("goalpost", version, runtime.Version(), runtime.GOOS+"/"+runtime.GOARCH)
	return err
}
