// Command gateway puts AI employees into Telegram, Discord, Slack, LINE and a web
// chat, and has an independent judge check their goals. It reads the settings,
// wires the adapters to package dispatch, and holds no logic of its own.
package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/alecthomas/kong"

	"goalpost/dispatch/approvals"
	"goalpost/dispatch/pairing"
	"goalpost/internal/ballast"
	"goalpost/internal/config"
	"goalpost/internal/control"
	"goalpost/internal/sandbox"
)

type cli struct {
	Run     runCommand     `cmd:"" default:"withargs" help:"Run the gateway. This is the default, and takes --config FILE."`
	Demo    demoCommand    `cmd:"" help:"Show two goals with a scripted model. Needs no key."`
	Pair    pairCommand    `cmd:"" help:"Let someone in by their code, or list who waits and who is paired."`
	Status  statusCommand  `cmd:"" help:"Show the health of each channel and MCP server, and the messages that could not be sent."`
	Audit   auditCommand   `cmd:"" help:"Show what goals and judges did that an operator should know, and the counters."`
	Agent   agentCommand   `cmd:"" help:"List, make, start or stop agents."`
	Allowed allowedCommand `cmd:"" help:"List the commands that owners have allowed for good, or take one back."`
	Export  exportCommand  `cmd:"" help:"Write conversations, goals, timelines and spend to standard output, as JSON Lines."`
	Eval    evalCommand    `cmd:"" help:"Run goal cases against the models, and report pass rate, rounds, cost and the judge's agreement."`
	Version versionCommand `cmd:"" help:"Print the version."`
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

type pairCommand struct {
	Code   string `arg:"" optional:"" help:"The code that the bot gave. A channel's first person becomes its owner, later ones members."`
	Owner  bool   `xor:"action" help:"Make them an owner."`
	Member bool   `xor:"action" help:"Make them a member, even if they are the first."`
	Deny   bool   `xor:"action" help:"Turn the request down."`
	Revoke string `xor:"action" placeholder:"ACCOUNT" help:"Shut out someone who was paired, such as telegram:1001."`
}

func (c pairCommand) Run(ctx context.Context) error {
	var choice approvals.Choice
	switch {
	case c.Owner:
		choice = pairing.AsOwner
	case c.Member:
		choice = pairing.AsMember
	case c.Deny:
		choice = pairing.Deny
	}
	switch {
	case c.Code != "" && c.Revoke != "":
		return errors.New("give a code or --revoke, not both")
	case c.Code != "":
		return call(ctx, control.Pair, url.Values{"code": {c.Code}, "choice": {string(choice)}})
	case choice != "":
		return errors.New("give the code of the request; `gateway pair` lists them")
	case c.Revoke != "":
		return call(ctx, control.Revoke, url.Values{"account": {c.Revoke}})
	}
	return call(ctx, control.Pairings, nil)
}

type statusCommand struct{}

func (statusCommand) Run(ctx context.Context) error { return call(ctx, control.Status, nil) }

type auditCommand struct{}

func (auditCommand) Run(ctx context.Context) error { return call(ctx, control.Audit, nil) }

type allowedCommand struct {
	Revoke string `placeholder:"ID" help:"Ask about this one again."`
}

func (c allowedCommand) Run(ctx context.Context) error {
	return call(ctx, control.Allowed, url.Values{"revoke": {c.Revoke}})
}

func call(ctx context.Context, op control.Operation, arguments url.Values) error {
	home, err := config.Home()
	if err != nil {
		return err
	}
	return control.Call(ctx, home, op, arguments, os.Stdout)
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
