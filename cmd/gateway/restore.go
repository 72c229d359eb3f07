package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"goalpost/agents"
	"goalpost/dispatch/folders"
	"goalpost/internal/backup"
	"goalpost/internal/config"
	"goalpost/internal/control"
	"goalpost/internal/durable"
	"goalpost/internal/i18n"
	"goalpost/store"
)

type restoreCommand struct {
	File  string `arg:"" help:"The archive that backup wrote, or - for standard input."`
	Store string `placeholder:"REF" help:"Where the store goes: a [store] url such as env:DATABASE_URL, or none for a file in the home. By default, where the archive's config has it."`
}

func (c restoreCommand) Run(ctx context.Context) error {
	ctx, stop := untilHangUp(ctx)
	defer stop()
	home, err := config.Home()
	if err != nil {
		return err
	}
	if gatewayAnswers(ctx, home) {
		return fmt.Errorf("%s is in use by a running gateway. Set GATEWAY_HOME to a new folder, or stop it and move its home aside", home)
	}
	file := os.Stdin
	if c.File != standardStream {
		if file, err = os.Open(c.File); err != nil {
			return err
		}
		defer file.Close()
	}
	info, err := file.Stat()
	if err != nil {
		return err
	}
	progress := newByteProgress(info.Size())
	var to config.Store
	var lacking []agents.ID
	restored, err := backup.Restore(ctx, io.TeeReader(endingWith(ctx, file), progress), home, func() (store.Store, error) { return openFile(home) }, func() (err error) {
		if to, err = c.destination(home); err == nil {
			lacking, err = settle(ctx, home, to)
		}
		return err
	})
	if progress.clear(); err != nil {
		return fmt.Errorf("%s was not restored: %w", c.File, err)
	}
	lang, err := languageFrom(func(answer io.Writer) error { return operateOn(ctx, home, to, control.Language, nil, answer) })
	if info, err := os.Stat(home); err == nil {
		warnIfExposed(lang, home, info)
	}
	fmt.Println(lang.Text(i18n.BackupRestored, restored.Made.Local().Format(time.DateTime), home, restored.Describe(lang)))
	for _, id := range lacking {
		fmt.Println(lang.Text(i18n.BackupLacksFolder, id))
	}
	switch named := config.StoreReference(home); {
	case to.URL != "" && named != to.Reference:
		fmt.Println(lang.Text(i18n.RestoredToDatabase, to.Reference))
	case to.URL == "" && named != "":
		fmt.Println(lang.Text(i18n.RestoredToFile))
	}
	return err
}

func (c restoreCommand) destination(home string) (config.Store, error) {
	if c.Store == "" {
		return storeNamedIn(home)
	}
	at, err := config.ReadStore(".", c.Store)
	if err != nil {
		return at, fmt.Errorf("--store: %w", err)
	}
	return at, nil
}

// settle moves a restored store out of its file, if it is to be elsewhere. It returns the agents
// whose folders were on other nodes.
func settle(ctx context.Context, home string, to config.Store) (lacking []agents.ID, err error) {
	if to.URL == "" && !has(home, pointerFile) {
		return nil, nil
	}
	db, err := openFile(home)
	if err != nil {
		return nil, err
	}
	found, _ := config.AgentFolders(home) // the start names what is wrong with them
	for id, folder := range found {
		if _, unreachable := os.Stat(folder); unreachable == nil {
			err = cmp.Or(err, folders.Reclaim(ctx, db, agents.ID(id), folder))
		}
	}
	if err == nil {
		lacking, err = lackingIn(ctx, home, db)
	}
	left := pointerFile
	if err == nil && to.URL != "" {
		left, err = storeFile, moveStore(ctx, home, db, to)
	}
	if err = errors.Join(err, db.Close()); err != nil {
		return nil, err
	}
	return lacking, os.Remove(filepath.Join(home, left))
}

// endingWith returns a reader that fails once ctx ends, even while a pipe keeps it waiting.
func endingWith(ctx context.Context, from io.Reader) io.Reader {
	out, in := io.Pipe()
	context.AfterFunc(ctx, func() { in.CloseWithError(context.Cause(ctx)) })
	go func() { in.CloseWithError(durable.From(from)(in)) }()
	return out
}
