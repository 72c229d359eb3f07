package config

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/zalando/go-keyring"
)

// keyringService is the service under which "keyring:NAME" is looked up.
const keyringService = "goalpost"

type unsetVariable string

func (name unsetVariable) Error() string {
	return "the environment variable " + string(name) + " is not set"
}

var (
	variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	secretValue  = regexp.MustCompile(`^[[:graph:]]+$`)
	// No error quotes the reference, in case it is the secret itself.
	errLiteral = errors.New(`must be "env:NAME", "file:PATH", "keyring:NAME" or "none". A secret written into the config is refused`)
)

func env(name string) string { return strings.TrimSpace(os.Getenv(name)) }

// readSecret returns the secret that a reference points to, or "" for "none".
func (k *checker) readSecret(reference string) (string, error) {
	if strings.EqualFold(reference, "none") {
		return "", nil
	} else if k.blind {
		return "unread-secret-of-" + reference, nil
	}
	value, err := k.lookUp(splitReference(reference))
	if err != nil {
		return "", err
	}
	return cleanSecret(value, "the secret in "+reference)
}

// cleanSecret takes off what comes along with a paste. Its error starts with subject.
func cleanSecret(value, subject string) (string, error) {
	if value = strings.TrimSpace(strings.TrimPrefix(value, "\ufeff")); !secretValue.MatchString(value) {
		return "", errors.New(subject + " is empty, or holds spaces, line breaks or characters outside ASCII")
	}
	return value, nil
}

func splitReference(reference string) (kind, name string) {
	kind, name, _ = strings.Cut(reference, ":")
	return strings.ToLower(strings.TrimSpace(kind)), strings.TrimSpace(name)
}

func (k *checker) lookUp(kind, name string) (string, error) {
	switch {
	case kind == "env" && variableName.MatchString(name):
		if env(name) == "" {
			return "", unsetVariable(name)
		}
		return env(name), nil
	case kind == "file" && name != "":
		path, err := absolute(name, k.dir)
		if err != nil {
			return "", err
		}
		k.secretFiles = append(k.secretFiles, path)
		content, err := readFile(path)
		return string(content), err
	case kind == "keyring" && name != "":
		value, err := keyring.Get(keyringService, name)
		if err != nil {
			return "", fmt.Errorf("cannot read %q of the service %q from the keyring: %w", name, keyringService, err)
		}
		return value, nil
	}
	return "", errLiteral
}
