package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/zalando/go-keyring"

	"goalpost/internal/durable"
)

// Keeper puts secrets where a reference finds them.
type Keeper struct {
	Home string
	// Keyring is set for the system's keyring. Otherwise each secret is a file in the home.
	Keyring bool
}

const secretsFolder = "secrets"

var (
	// ErrNoKeyring means that the system has no keyring, or will not open it.
	ErrNoKeyring = errors.New("the system's keyring cannot be used")

	secretName = regexp.MustCompile(`^\w[\w.-]*$`)
)

// Reference returns what the home's config.toml says to find a secret.
func (k Keeper) Reference(name string) string {
	if k.Keyring {
		return "keyring:" + name
	}
	return "file:" + secretsFolder + "/" + name
}

func (k Keeper) path(name string) string { return filepath.Join(k.Home, secretsFolder, name) }

// Check says why no secret can be kept under name, before anybody is asked to type one.
func (k Keeper) Check(name string) error {
	if !isName(secretName, name) { // which is not quoted, in case it is the secret
		return errors.New("a secret's name is up to 40 letters, digits, dots, - and _, such as telegram-token")
	}
	if !k.Keyring {
		return nil
	}
	if _, err := keyring.Get(keyringService, name); !errors.Is(err, keyring.ErrNotFound) {
		return keyringError(err)
	}
	return nil
}

func keyringError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w (%w)", ErrNoKeyring, err)
}

// Set keeps a secret, in place of any other of that name.
func (k Keeper) Set(name, value string) (err error) {
	if value, err = cleanSecret(value, "the secret"); err != nil {
		return err
	}
	if err := k.Check(name); err != nil {
		return err
	}
	if k.Keyring {
		return keyringError(keyring.Set(keyringService, name, value))
	}
	return writePrivate(k.path(name), value+"\n")
}

// Delete removes a secret.
func (k Keeper) Delete(name string) error {
	err := k.Check(name)
	switch {
	case err != nil:
	case k.Keyring:
		err = keyringError(keyring.Delete(keyringService, name))
	default:
		err = os.Remove(k.path(name))
	}
	if errors.Is(err, keyring.ErrNotFound) || !k.Keyring && errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no secret %s", k.Reference(name))
	}
	return err
}

// add keeps a secret and returns its reference. It numbers the name rather than replace
// another secret, which an earlier config or another home may need.
func (k Keeper) add(name, value string) (string, error) {
	reader := checker{dir: k.Home}
	name = numbered(name, func(free string) bool {
		held, err := reader.readSecret(k.Reference(free))
		return err != nil || held == value
	})
	return k.Reference(name), k.Set(name, value)
}

// numbered returns the first of name, name-2, name-3 and so on that fits.
func numbered(name string, fits func(string) bool) string {
	free := name
	for n := 2; !fits(free); n++ {
		free = fmt.Sprint(name, "-", n)
	}
	return free
}

// ReadPiped returns the text that a program or a file gives, in whatever encoding its mark names.
func ReadPiped(from io.Reader) (string, error) {
	content, err := readAll(from)
	return string(content), err
}

// writePrivate replaces a file at once with one that only its user can read.
func writePrivate(path, content string) error {
	folder := filepath.Dir(path)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(folder, ".new-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := durable.Fill(file, durable.From(strings.NewReader(content))); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	return durable.SyncDir(os.Open, folder)
}
