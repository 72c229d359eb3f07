package main

import (
	"runtime"
	"strings"
	"testing"
)

func TestSecretsInFiles(t *testing.T) {
	t.Parallel()
	i := bare(t)
	piped := i.command("secret", "set", "key", "--file")
	piped.Stdin = strings.NewReader("\ufeff " + apiKey + "\r\n")
	if output, err := piped.CombinedOutput(); err != nil || i.homeFile("secrets/key") != apiKey+"\n" {
		t.Fatalf("%v\n%s", err, output)
	}
	i.run(1, "secret set key --file", "the secret is empty")
	i.run(1, "secret set ../key --file", "a secret's name is")
	for _, command := range []string{"secret ", "secret set key ", "secret delete key "} {
		i.lacks(i.run(1, command+apiKey, "never given on the command line"), apiKey)
	}

	d := i.converse("secret set key --file")
	d.answer("(hidden): ", "another-secret\r")
	d.ends(0, `"file:secrets/key"`)
	if i.lacks(d.screen.String(), "another-secret"); i.homeFile("secrets/key") != "another-secret\n" {
		t.Error("the secret was not replaced")
	}
	i.run(0, "secret delete file:secrets/key --file", "Deleted")
	i.run(1, "secret delete key --file", "there is no secret file:secrets/key")
}

func TestWithoutAKeyring(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the system has one")
	}
	t.Parallel()
	i := bare(t)
	i.env = append(i.env, "DBUS_SESSION_BUS_ADDRESS=unix:path="+i.home+"/no-bus")
	i.run(1, "secret set key", "keyring cannot be used", "--file")
	i.run(1, "secret delete key", "keyring cannot be used")
	i.run(1, "init --secrets keyring", "keyring cannot be used", "--secrets file")
}
