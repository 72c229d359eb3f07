package main

import (
	"fmt"
	"os"

	"github.com/alecthomas/kong"

	"goalpost/internal/completion"
)

type completionCommand struct {
	Shell word `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (completionCommand) Help() string {
	return `Add the line for your shell to its start-up file:

	source <(gateway completion bash)    # ~/.bashrc
	source <(gateway completion zsh)     # ~/.zshrc, after compinit
	gateway completion fish | source     # ~/.config/fish/config.fish`
}

func (c completionCommand) Run() error {
	script, err := completion.Script(string(c.Shell))
	if err == nil {
		_, err = os.Stdout.Write(script)
	}
	return err
}

// completeLineCommand is what those scripts call.
type completeLineCommand struct {
	Line string `arg:""`
}

func (c completeLineCommand) Run(parsed *kong.Context) error {
	for _, candidate := range completion.Complete(parsed.Model.Node, c.Line) {
		if _, err := fmt.Printf("%s\t%s\n", candidate.Word, candidate.Help); err != nil {
			return err
		}
	}
	return nil
}
