package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/alecthomas/kong"

	"goalpost/internal/prompt"
)

// word is an argument from a closed list, in any letter case.
type word string

func (w *word) UnmarshalText(typed []byte) error { //nolint:unparam // encoding.TextUnmarshaler
	*w = word(strings.ToLower(prompt.Clean(string(typed))))
	return nil
}

// String is empty for a flag that was not given.
func (w *word) String() string {
	if w == nil {
		return ""
	}
	return string(*w)
}

// withoutSecrets keeps the parser from quoting a stray argument, where that is likely to be a secret.
func withoutSecrets(err error) error {
	parse, ok := errors.AsType[*kong.ParseError](err)
	if !ok || parse.Context == nil || !strings.HasPrefix(err.Error(), "unexpected argument") {
		return err
	}
	if node := parse.Context.Selected(); node != nil && (node.Path() == "init" || strings.HasPrefix(node.Path(), "secret")) {
		return fmt.Errorf("there is an argument too many. A secret is never given on the command line: see `gateway %s --help`", node.Path())
	}
	return err
}
