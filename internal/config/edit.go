package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	gotoml "github.com/pelletier/go-toml/v2"

	"goalpost/internal/durable"
	"goalpost/internal/text"
	"goalpost/internal/tools/keypath"
)

// Change is a new value, in JSON, for a key such as "spend.request_tokens".
type Change struct {
	Key   string
	Value json.RawMessage
}

// FromFile reports whether there is a file that [Edit] could change.
func (c Config) FromFile() bool { return c.fromFile }

// Edit changes values in the config file, and leaves the rest of its text. If the result
// would not load, it changes nothing.
func Edit(home, path string, changes ...Change) error {
	path = locate(home, path)
	content, err := readText(path)
	source := strings.ReplaceAll(string(content), "\r\n", "\n")
	for _, change := range changes {
		if err == nil {
			source, err = change.apply(source)
		}
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	old, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	source = text.SavedLike(old, source)
	trial := filepath.Join(filepath.Dir(path), ".trying-"+filepath.Base(path)) // where its relative paths hold
	if err := os.WriteFile(trial, []byte(source), 0o600); err != nil {
		return err
	}
	defer os.Remove(trial)
	if _, err := Load(home, trial); err != nil {
		return errors.New(strings.ReplaceAll(err.Error(), trial, path))
	}
	return durable.Replace(path, []byte(source))
}

func (c Change) apply(source string) (string, error) {
	var table map[string]any
	if err := gotoml.Unmarshal([]byte(source), &table); err != nil {
		return "", err
	}
	steps := strings.Split(c.Key, ".")
	for i, step := range steps {
		for written := range table {
			if strings.EqualFold(written, step) {
				steps[i] = written
			}
		}
		table, _ = table[steps[i]].(map[string]any)
	}
	set := func(source string) (string, error) {
		document, err := keypath.Parse("config.toml", source)
		if err != nil {
			return "", err
		}
		return document.Set(strings.Join(steps, "."), c.Value)
	}
	edited, err := set(source)
	if err != nil && len(steps) > 1 { // its table may be missing, or only implied by the header of one below it
		if headed, failed := set(source + "\n[" + strings.Join(steps[:len(steps)-1], ".") + "]\n"); failed == nil {
			return headed, nil
		}
	}
	return edited, err
}
