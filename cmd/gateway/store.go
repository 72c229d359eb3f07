package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"

	"goalpost/agents"
	"goalpost/dispatch"
	"goalpost/internal/backup"
	"goalpost/internal/config"
	"goalpost/internal/control"
	"goalpost/store"
	"goalpost/store/bolt"
)

func dumper(db store.Store) func(context.Context, io.Writer) error {
	return func(ctx context.Context, w io.Writer) error { return backup.Dump(ctx, db, w) }
}

func gatewayAnswers(ctx context.Context, home string) bool {
	return control.Call(ctx, home, control.Language, nil, io.Discard) == nil
}

// call prints an operation's answer.
func call(ctx context.Context, op control.Operation, arguments url.Values) error {
	home, err := config.Home()
	if err != nil {
		return err
	}
	return operate(ctx, home, op, arguments, os.Stdout)
}

// operate has the running gateway carry out an operation, or else does so itself.
func operate(ctx context.Context, home string, op control.Operation, arguments url.Values, out io.Writer) error {
	if err := control.Call(ctx, home, op, arguments, out); !errors.Is(err, control.ErrNoGateway) {
		return err
	}
	err := operateOffline(ctx, home, op, arguments, out)
	if !errors.Is(err, bolt.ErrInUse) {
		return err
	}
	// A gateway that was starting has its socket by now.
	if err = control.Call(ctx, home, op, arguments, out); errors.Is(err, control.ErrNoGateway) {
		return fmt.Errorf("the store in %s is in use, by another command or by a gateway without its socket: %w", home, err)
	}
	return err
}

var errNeverRan = errors.New("none has run there")

func neverRan(home string) error {
	return fmt.Errorf("no gateway answers in %s, and %w. Start it, or set GATEWAY_HOME to its home", home, errNeverRan)
}

func operateOffline(ctx context.Context, home string, op control.Operation, arguments url.Values, out io.Writer) error {
	// Opening would make a store, and hide a mistake in GATEWAY_HOME.
	if !hasStore(home) {
		return neverRan(home)
	}
	at, err := storeOf(home)
	if err != nil {
		return err
	}
	return operateOn(ctx, home, at, op, arguments, out)
}

func operateOn(ctx context.Context, home string, at config.Store, op control.Operation, arguments url.Values, out io.Writer) (err error) {
	var roster *agents.Roster
	if op == control.Agents {
		roster = nextRoster(home)
	}
	db, err := visitStore(ctx, home, at)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if first, err := db.Scan(ctx, store.Range{Limit: 1}); err == nil && len(first) == 0 && at.URL != "" { // the URL may be a wrong one
		return fmt.Errorf("%w. The database in %s is empty", neverRan(home), at.Reference)
	}
	gateway, err := dispatch.Offline(ctx, db, roster)
	if err != nil {
		return err
	}
	s := setup{home: home}
	s.use(db)
	return control.Service{Gateway: gateway, Dump: dumper(db), Lacking: s.foldersLacking, Adopt: s.adopt}.Do(ctx, op, arguments, out)
}

// nextRoster names the agents that the next start will find. It is nil if the settings cannot
// be read from here, as when they are in another file.
func nextRoster(home string) *agents.Roster {
	settings, err := config.Survey(home, "")
	if err != nil {
		return nil
	}
	roster := new(agents.Roster)
	for id, a := range settings.Agents {
		roster.Add(agents.ID(id), &agents.Agent{Description: a.Description, Team: settings.TeamOf(id)})
	}
	return roster
}
