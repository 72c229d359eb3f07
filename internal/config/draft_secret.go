package config

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
)

// Secret is one that a [Draft] needs.
type Secret struct {
	// Key is its key in its section, and Title what its service calls it.
	Key, Title string
	// Reference says where it is. It is empty for one that is yet to be kept.
	Reference string
	value     string
	want      credential
}

// APIKey returns a model's key, with no value yet. variable is where it is usually found.
func APIKey(variable string) *Secret {
	return &Secret{Key: "api_key", Title: "API key", want: credential{variable: variable}}
}

// SecretsOf returns those that a platform needs, with no values yet.
func SecretsOf(platform Platform) []*Secret {
	token := &Secret{Key: "token", Title: "bot token", want: platforms[platform].token}
	switch platform {
	case Slack:
		return []*Secret{token, {Key: "app_token", Title: "app-level token", want: appToken}}
	case LINE:
		token.Title = "channel access token"
		return []*Secret{token, {Key: "channel_secret", Title: "channel secret", want: channelSecret}}
	default:
		return []*Secret{token}
	}
}

// Variable names the environment variable that usually holds it, or is empty.
func (s *Secret) Variable() string { return s.want.variable }

// InEnvironment reports whether that variable is set.
func (s *Secret) InEnvironment() bool { return env(s.want.variable) != "" }

// Given reports whether it has a value.
func (s *Secret) Given() bool { return s.value != "" }

// Set takes the secret itself.
func (s *Secret) Set(typed string) error {
	value, err := cleanSecret(typed, "the "+s.Title)
	if err != nil {
		return err
	}
	if s.want.shape != nil && !s.want.shape.MatchString(value) {
		return errors.New("the value is not " + s.want.is)
	}
	s.Reference, s.value = "", value
	return nil
}

// Read takes the secret from where a reference points. A path is relative to the current
// folder or else, as in the config, to the home.
func (s *Secret) Read(reference, home string) error {
	kind, name := splitReference(reference)
	if kind == "none" && name == "" && s.Key == "api_key" {
		s.Reference, s.value = kind, ""
		return nil
	}
	reader := checker{dir: "."}
	value, err := reader.lookUp(kind, name)
	if kind == "file" && errors.Is(err, fs.ErrNotExist) {
		reader = checker{dir: home}
		if held, failed := reader.lookUp(kind, name); !errors.Is(failed, fs.ErrNotExist) {
			value, err = held, failed
		}
	}
	if errors.Is(err, errLiteral) {
		return errors.New("must say where the secret is, as env:NAME, file:PATH or keyring:NAME, and is never the secret itself")
	} else if err != nil {
		return err
	}
	if err := s.Set(value); err != nil {
		return err
	}
	if kind == "file" {
		name = reader.secretFiles[0]
		if below, err := filepath.Rel(home, name); err == nil && filepath.IsLocal(below) { // so that the home can move
			name = filepath.ToSlash(below)
		}
	}
	s.Reference = kind + ":" + name
	return nil
}

// keep gives the secret a reference, if it has none.
func (s *Secret) keep(keeper Keeper, owner string) (err error) {
	if s.Reference == "" {
		s.Reference, err = keeper.add(owner+"-"+strings.ReplaceAll(s.Key, "_", "-"), s.value)
	}
	return err
}
