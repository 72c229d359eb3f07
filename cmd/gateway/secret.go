package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"goalpost/internal/config"
	"goalpost/internal/prompt"
)

type secretCommand struct {
	Set    secretSetCommand    `cmd:"" help:"Keep a secret, in place of any other of that name."`
	Delete secretDeleteCommand `cmd:"" help:"Delete a secret."`
}

// secretEntry is where a secret is kept.
type secretEntry struct {
	Name string `arg:"" help:"Its name, as in keyring:NAME."`
	File bool   `help:"Use the private file secrets/NAME in the home, and not the keyring."`
}

// keeper also cleans the name, which people copy from a reference.
func (e *secretEntry) keeper() (config.Keeper, error) {
	home, err := config.Home()
	if err != nil {
		return config.Keeper{}, err
	}
	keeper := config.Keeper{Home: home, Keyring: !e.File}
	e.Name = strings.TrimPrefix(prompt.Clean(e.Name), keeper.Reference(""))
	if err = keeper.Check(e.Name); errors.Is(err, config.ErrNoKeyring) {
		err = fmt.Errorf("%w. A server usually has none: add --file to use a private file in the home", err)
	}
	return keeper, err
}

type secretSetCommand struct{ secretEntry }

func (secretSetCommand) Help() string {
	return `The secret is asked for without being shown, or else read from standard input:

	gateway secret set telegram-token
	gateway secret set telegram-token --file < token.txt`
}

func (c secretSetCommand) Run(ctx context.Context) error {
	keeper, err := c.keeper()
	if err != nil {
		return err
	}
	var value string
	if terminal := prompt.Open(); terminal != nil {
		err = terminal.Secret(ctx, "The secret", func(typed string) error { value = typed; return nil })
	} else {
		value, err = config.ReadPiped(os.Stdin)
	}
	if err != nil {
		return err
	}
	if err := keeper.Set(c.Name, value); err != nil {
		return err
	}
	fmt.Printf("Kept. In config.toml it is %q. A running gateway reads it at its next start.\n", keeper.Reference(c.Name))
	return nil
}

type secretDeleteCommand struct{ secretEntry }

func (c secretDeleteCommand) Run() error {
	keeper, err := c.keeper()
	if err != nil {
		return err
	}
	if err := keeper.Delete(c.Name); err != nil {
		return err
	}
	fmt.Printf("Deleted %s.\n", keeper.Reference(c.Name))
	return nil
}
