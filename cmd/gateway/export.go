package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"goalpost/dispatch"
	"goalpost/internal/config"
	"goalpost/internal/control"
	"goalpost/internal/i18n"
	"goalpost/store/bolt"
)

type exportCommand struct{}

func (exportCommand) Run(ctx context.Context) error {
	home, err := config.Home()
	if err != nil {
		return err
	}
	if err := control.Call(ctx, home, control.Export, nil, os.Stdout); !errors.Is(err, control.ErrNoGateway) {
		return err
	}
	path := filepath.Join(home, "store.db")
	if _, err := os.Stat(path); err != nil {
		return fmt.Errorf("there is nothing to export: %w. Set GATEWAY_HOME to the gateway's home", err)
	}
	db, err := bolt.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dispatch.Export(ctx, db, i18n.English, os.Stdout), db.Close())
}
