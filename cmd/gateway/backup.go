package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/mattn/go-isatty"

	"goalpost/internal/backup"
	"goalpost/internal/config"
	"goalpost/internal/control"
	"goalpost/internal/durable"
	"goalpost/internal/i18n"
)

// standardStream is the file name for standard input or output.
const standardStream = "-"

type backupCommand struct {
	File  string `arg:"" optional:"" default:"." help:"The archive to write, a folder for goalpost-<time>.tar.gz, or - for standard output. By default the current folder."`
	Force bool   `help:"Replace the file if it exists, once the new one is complete."`
}

// untilHangUp also ends when the terminal goes, so that what is half written is cleared away.
func untilHangUp(ctx context.Context) (context.Context, context.CancelFunc) {
	if signal.Ignored(syscall.SIGHUP) { // as under nohup
		return context.WithCancel(ctx)
	}
	return signal.NotifyContext(ctx, syscall.SIGHUP)
}

func (c backupCommand) Run(ctx context.Context) error {
	ctx, stop := untilHangUp(ctx)
	defer stop()
	home, err := config.Home()
	if err != nil {
		return err
	}
	lang, err := languageFrom(func(answer io.Writer) error { return operate(ctx, home, control.Language, nil, answer) })
	if err != nil {
		return err
	}
	var report backup.Report
	write := func(file *os.File, to io.Writer) (err error) {
		progress := newByteProgress(0)
		defer progress.clear()
		source := backup.Source{
			Home: home, Omit: []string{storeFile, control.SocketName},
			Dump: func(w io.Writer) error { return operate(ctx, home, control.Dump, nil, w) },
		}
		if source.Archive, err = file.Stat(); err == nil {
			report, err = source.Write(ctx, io.MultiWriter(to, progress))
		}
		return err
	}
	path, told := c.File, os.Stdout
	switch {
	case path == standardStream && isatty.IsTerminal(os.Stdout.Fd()):
		return errors.New("an archive is not written to a terminal: redirect it, or name a file")
	case path == standardStream:
		if info, err := os.Stdout.Stat(); err == nil && info.Mode().IsRegular() && os.Stdout.Chmod(0o600) != nil { // as under sudo
			warnIfExposed(lang, os.Stdout.Name(), info)
		}
		path, told, err = os.Stdout.Name(), os.Stderr, write(os.Stdout, os.Stdout)
	default:
		if path, err = c.destination(home); err == nil {
			err = writeAtomically(path, func(file *os.File) error { return write(file, durable.Steadily(file)) })
		}
	}
	if err != nil {
		return fmt.Errorf("no backup was made: %w", err)
	}
	for _, note := range report.Notes {
		fmt.Fprintln(os.Stderr, lang.Explain(note))
	}
	_ = operate(ctx, home, control.Lacking, nil, os.Stderr) // the backup is made, whatever has become of the store since
	fmt.Fprintln(told, lang.Text(i18n.BackupMade, path, report.Describe(lang)))
	if report.Unreadable > 0 {
		return errors.New(lang.Text(i18n.BackupIncomplete, report.Unreadable))
	}
	return nil
}

func (c backupCommand) destination(home string) (string, error) {
	path := c.File
	if info, err := os.Stat(path); err == nil && info.IsDir() || strings.HasSuffix(filepath.ToSlash(path), "/") {
		path = filepath.Join(path, time.Now().UTC().Format("goalpost-20060102-150405.tar.gz"))
	}
	switch info, err := os.Lstat(path); {
	case err == nil && !info.Mode().IsRegular():
		return "", fmt.Errorf("%s is no regular file. For standard output, give -", path)
	case err == nil && !c.Force:
		return "", fmt.Errorf("%s exists. Name another file, or add --force", path)
	}
	if backup.Takes(home, filepath.Dir(path)) {
		return "", fmt.Errorf("%s %w", path, backup.ErrInHome)
	}
	return path, nil
}

// writeAtomically gives the file its name once it is whole and on disk. Only its owner may read it.
func writeAtomically(path string, write func(*os.File) error) error {
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*.partial")
	if err != nil {
		return fmt.Errorf("cannot write in %s: %w", filepath.Dir(path), errors.Unwrap(err))
	}
	if err = durable.Fill(file, func(io.Writer) error { return write(file) }); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return durable.SyncDir(os.Open, filepath.Dir(path))
}

// warnIfExposed is for a file or folder that could not be made private.
func warnIfExposed(lang i18n.Language, name string, info os.FileInfo) {
	if mode := info.Mode().Perm(); mode&0o077 != 0 && runtime.GOOS != "windows" { // which has no such modes
		fmt.Fprintln(os.Stderr, lang.Text(i18n.BackupExposed, name, mode))
	}
}

func languageFrom(operation func(answer io.Writer) error) (i18n.Language, error) {
	var answer bytes.Buffer
	err := operation(&answer)
	return i18n.Language(answer.String()), err
}
