// Package prompt asks questions on a terminal, a line at a time.
package prompt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/term"
	"golang.org/x/text/width"

	"goalpost/internal/text"
)

// ErrCancelled means that the person pressed Ctrl-C or Ctrl-D, or that the context ended.
// Nothing may be asked after it.
var ErrCancelled = errors.New("cancelled")

// Terminal reads standard input, and writes to standard error.
type Terminal struct {
	fd     int
	editor *term.Terminal
}

// Open returns nil if standard input is no terminal.
func Open() *Terminal {
	fd := int(os.Stdin.Fd())
	if !term.IsTerminal(fd) {
		return nil
	}
	return &Terminal{fd, term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{os.Stdin, os.Stderr}, "")}
}

// Ask repeats a question until take accepts the answer. An empty answer stands for usual.
func (t *Terminal) Ask(ctx context.Context, question, usual string, take func(string) error) error {
	if usual != "" {
		question += " [" + usual + "]"
	}
	t.editor.SetPrompt(question + ": ")
	return t.repeat(ctx, t.editor.ReadLine, func(answer string) error { return take(cmp.Or(Clean(answer), usual)) })
}

// Secret is Ask for an answer that is not shown.
func (t *Terminal) Secret(ctx context.Context, question string, take func(string) error) error {
	return t.repeat(ctx, func() (string, error) { return t.editor.ReadPassword(question + " (hidden): ") }, take)
}

// Choose lists options, and returns the one that is given by its name or its number.
func (t *Terminal) Choose(ctx context.Context, question, usual string, options []string) (chosen string, _ error) {
	var numbered []string
	for i, option := range options {
		numbered = append(numbered, fmt.Sprint(i+1, ") ", option))
	}
	fmt.Fprintln(os.Stderr, " ", strings.Join(numbered, "  "))
	err := t.Ask(ctx, question, usual, func(answer string) error {
		chosen = strings.ToLower(answer)
		if n, err := strconv.Atoi(answer); err == nil && n >= 1 && n <= len(options) {
			chosen = options[n-1]
		}
		if !slices.Contains(options, chosen) {
			return fmt.Errorf("give one of the names, or a number from 1 to %d", len(options))
		}
		return nil
	})
	return chosen, err
}

// Confirm asks for yes or no. With no usual answer, one of them must be typed.
func (t *Terminal) Confirm(ctx context.Context, question, usual string) (yes bool, _ error) {
	err := t.Ask(ctx, question+" (y/n)", usual, func(answer string) error {
		answer = strings.ToLower(answer)
		if yes = answer == "y" || answer == "yes"; !yes && answer != "n" && answer != "no" {
			return errors.New("answer y or n")
		}
		return nil
	})
	return yes, err
}

// Clean returns a typed or pasted answer without stray spaces, unseen marks and full-width letters.
func Clean(answer string) string { return text.OneLine(text.Visible(width.Fold.String(answer))) }

func (t *Terminal) repeat(ctx context.Context, read func() (string, error), take func(string) error) error {
	for {
		answer, err := t.line(ctx, read)
		if err != nil {
			fmt.Fprintln(os.Stderr)
			return err
		}
		if err = take(answer); err == nil {
			return nil
		}
		fmt.Fprintln(os.Stderr, " ", err)
	}
}

// line turns the terminal's echo off before the question shows, so that no paste is too quick.
func (t *Terminal) line(ctx context.Context, read func() (string, error)) (string, error) {
	before, err := term.MakeRaw(t.fd)
	if err != nil {
		return "", err
	}
	defer term.Restore(t.fd, before) //nolint:errcheck // it fails only if the terminal is gone
	if columns, rows, err := term.GetSize(int(os.Stderr.Fd())); err == nil && columns > 0 {
		_ = t.editor.SetSize(columns, rows) // a failed write shows at the read
	}
	var answer string
	done := make(chan error, 1)
	go func() { // a read from a terminal cannot be cut off, so this may last until the exit
		var err error
		answer, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		if errors.Is(err, io.EOF) {
			err = ErrCancelled
		}
		return answer, err
	case <-ctx.Done():
		return "", ErrCancelled
	}
}
