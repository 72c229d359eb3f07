package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	gotoml "github.com/pelletier/go-toml/v2"

	"goalpost/agents/handbook"
	"goalpost/internal/durable"
	"goalpost/internal/i18n"
	"goalpost/internal/text"
)

// Role is roles/<id>/role.toml: a template for new agents. Its settings are copied, and
// only its name is looked up afterwards.
type Role struct {
	Name              string    `koanf:"name"`
	Model             string    `koanf:"model"`
	Tools             *[]string `koanf:"tools"`
	MaxToolIterations int       `koanf:"max_tool_iterations"`
}

func roleFolder(home, id string) string { return handbook.InAnyCase(filepath.Join(home, "roles"), id) }

// readRole fails with [fs.ErrNotExist] only if there is no such folder.
func readRole(home, id string) (r Role, _ error) {
	if !isName(agentID, id) {
		return r, fmt.Errorf("%q is no role's name, which has up to 40 letters, digits, - and _", id)
	}
	if _, err := os.Stat(roleFolder(home, id)); err != nil {
		return r, fmt.Errorf("there is no role %q: %w", id, err)
	}
	path := handbook.InAnyCase(roleFolder(home, id), "role.toml")
	if err := decodeFile(path, &r); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return r, fmt.Errorf("%s: %w", path, err)
	}
	r.Name = text.Clip(text.Printable(cmp.Or(r.Name, id)), 40)
	return r, nil
}

// Roles returns the ids of a home's roles, less those that cannot be read.
func Roles(home string) (ids []string) {
	folders, _ := os.ReadDir(filepath.Join(home, "roles")) // there may be none
	for _, folder := range folders {
		if _, err := readRole(home, folder.Name()); err == nil {
			ids = append(ids, strings.ToLower(folder.Name()))
		}
	}
	return slices.Compact(ids)
}

// Hire makes an agent's folder, from a role if one is given, and returns its path. It leaves
// nothing behind if the config at path would not load with it.
func Hire(home, path, id, role, group string) (folder string, err error) {
	if !isName(agentID, id) {
		return "", fmt.Errorf("%q cannot name an agent, which needs up to 40 letters, digits, - and _", id)
	}
	var r Role
	var persona []byte
	if role != "" {
		if r, err = readRole(home, role); err != nil {
			return "", err
		}
		if persona, err = os.ReadFile(handbook.InAnyCase(roleFolder(home, role), "Construct.md")); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
	}
	folder = handbook.InAnyCase(filepath.Join(home, "agents"), id)
	if err := cmp.Or(os.MkdirAll(filepath.Dir(folder), 0o700), os.Mkdir(folder, 0o700)); errors.Is(err, fs.ErrExist) {
		return "", i18n.Error(i18n.AgentExists, folder)
	} else if err != nil {
		return "", err
	}
	type capabilities struct {
		Tools []string `toml:"tools"`
	}
	settings := struct {
		Role              string        `toml:"role,omitempty"`
		Group             string        `toml:"group,omitempty"`
		Model             string        `toml:"model,omitempty"`
		MaxToolIterations int           `toml:"max_tool_iterations,omitempty"`
		Capabilities      *capabilities `toml:"capabilities,omitempty"`
	}{Role: strings.ToLower(role), Group: group, Model: r.Model, MaxToolIterations: r.MaxToolIterations}
	if r.Tools != nil {
		settings.Capabilities = &capabilities{*r.Tools}
	}
	if err = cmp.Or(writeTOML(filepath.Join(folder, "agent.toml"), settings), os.WriteFile(filepath.Join(folder, "Construct.md"), persona, 0o600)); err == nil {
		_, err = Survey(home, path)
	}
	if err != nil {
		return "", errors.Join(err, os.RemoveAll(folder))
	}
	return folder, nil
}

// writeTOML replaces a file in one step, since a running gateway may be reading it.
func writeTOML[T any](path string, value T) error {
	content, err := gotoml.Marshal(value)
	if err != nil {
		return err
	}
	return durable.Replace(path, content)
}
