//go:build unix

package run

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"goalpost/internal/i18n"
	"goalpost/internal/sandbox"
	"goalpost/internal/secret"
	"goalpost/internal/tools"
)

const key = "sk-key-for-tests"

func TestMain(m *testing.M) {
	sandbox.Main()
	m.Run()
}

func unsandboxed(t *testing.T) Config {
	home := t.TempDir()
	return Config{
		Policy:      sandbox.Policy{Work: filepath.Join(home, "workspace"), Hidden: []string{home}},
		Unsandboxed: true, Secrets: secret.NewSet(key), Timeout: 2 * time.Minute,
	}
}

func sandboxed(t *testing.T) Config {
	if err := sandbox.Available(); err != nil {
		t.Skip(err)
	}
	c := unsandboxed(t)
	c.Unsandboxed = false
	return c
}

func bothWays(t *testing.T, test func(*testing.T, Config)) {
	t.Run("sandboxed", func(t *testing.T) { test(t, sandboxed(t)) })
	t.Run("unsandboxed", func(t *testing.T) { test(t, unsandboxed(t)) })
}

func prepare(c Config, dir string, words ...string) (tools.Action, error) {
	arguments, _ := json.Marshal(map[string]any{"dir": dir, "program": words[0], "args": words[1:]})
	return New(c).Prepare(string(arguments))
}

func do(ctx context.Context, c Config, dir string, words ...string) (string, error) {
	action, err := prepare(c, dir, words...)
	if err != nil {
		return "", err
	}
	output, err := action.Run(ctx)
	return output.Text, err
}

func script(t *testing.T, path, body string) {
	t.Helper()
	err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte("#!/bin/sh\n"+body), 0o700)) //nolint:gosec // it is run
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got %.500v, want an error with %q", err, part)
		}
	}
}

func TestAResultHasTheCodeAndBothStreams(t *testing.T) {
	bothWays(t, func(t *testing.T, c Config) {
		t.Setenv("SOME_TOKEN", "unknown-to-the-gateway")
		script(t, filepath.Join(c.Policy.Work, "sub", "go.sh"), `cat; echo "${PWD##*/} $1 $SOME_TOKEN"; printf '\033[31m`+key+`\n' >&2; exit $2`)
		const streams = "\n--- stdout\nsub $(id) * \n--- stderr\n[secret]"
		if got, err := do(t.Context(), c, "sub", "./go.sh", "$(id) *", "0"); got != "exit code 0"+streams {
			t.Errorf("got %q, %v", got, err)
		}
		if _, err := do(t.Context(), c, "sub", "./go.sh", "$(id) *", "3"); err == nil || err.Error() != "exit code 3"+streams {
			t.Errorf("got %q", err)
		}
	})
}

func TestLongOutputKeepsItsEndsAndNoPartOfASecret(t *testing.T) {
	for _, lang := range []i18n.Language{i18n.English, i18n.Japanese} {
		c := sandboxed(t)
		c.Language = lang
		script(t, filepath.Join(c.Policy.Work, "long"), "echo first; yes "+key+" | head -9000; echo last; yes 許可がありません | head -9000 >&2; exit 1")
		_, err := do(t.Context(), c, "", "./long")
		wantError(t, err, "stdout\nfirst\n", "\nlast\n--- stderr", c.hint())
		report := lang.Text(i18n.ToolFailed, err)
		if n := utf8.RuneCountInString(report); n > tools.MaxOutput || n < maxShown || strings.Contains(report, "sk-") || strings.Contains(report, "tests") {
			t.Errorf("got %d characters: %s", n, report)
		}
	}
}

func TestACommandThatGoesOnIsEnded(t *testing.T) {
	bothWays(t, func(t *testing.T, c Config) {
		_, err := do(t.Context(), c, "", "yes", "again")
		wantError(t, err, "more than 8 MiB", "again\nagain", "characters left out")

		stopped, stop := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer stop()
		if _, err := do(stopped, c, "", "sleep", "1000"); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}

		c.Timeout = 3 * time.Second // in which a busy machine gets as far as the echo
		_, err = do(t.Context(), c, "", "sh", "-c", "echo so far; sleep 1000")
		wantError(t, err, "ended after 3 seconds", "so far")
	})
}

func TestBadCallsAreRefusedWithTheCause(t *testing.T) {
	c := unsandboxed(t)
	script(t, filepath.Join(c.Policy.Work, "tool.cmd"), "")
	if err := errors.Join(os.Symlink("..", filepath.Join(c.Policy.Work, "out")), os.WriteFile(filepath.Join(c.Policy.Work, "plain"), nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	for _, bad := range [][]string{
		{"give the program", "", ""},
		{"each argument in args", "", "ls -l"},
		{"no such file", "", "./missing"},
		{"permission denied", "", "./plain"},
		{"not a folder inside", "..", "ls"},
		{"not a folder inside", t.TempDir(), "ls"},
		{"not a folder inside", "out", "ls"},
		{"not a folder inside", "plain", "ls"},
		{"NUL", "", "echo", "a\x00b"},
		{"secrets", "", "echo", key},
		{"100000 bytes", "", "echo", strings.Repeat("x", maxCommand)},
		{"Put it in a file", "", "echo", strings.Repeat("x", maxAsked)},
		{"batch file", "", "./tool.cmd", "a&b"},
	} {
		_, err := do(t.Context(), c, bad[1], bad[2:]...)
		wantError(t, err, bad[0])
	}
	if action, err := New(c).Prepare(`{"command":"ls"}`); err == nil || !action.Mutates {
		t.Errorf("got %+v, %v", action, err)
	}
}

func TestTheWorkFolderIsNeverSearchedForAProgram(t *testing.T) {
	bothWays(t, func(t *testing.T, c Config) {
		script(t, filepath.Join(c.Policy.Work, "basename"), "echo planted")
		t.Setenv("PATH", ".::"+c.Policy.Work+":"+os.Getenv("PATH"))
		for _, words := range [][]string{{"basename", "real"}, {"sh", "-c", "basename real"}} {
			if got, err := do(t.Context(), c, "", words...); !strings.HasSuffix(got, "\nreal") {
				t.Errorf("got %q, %v", got, err)
			}
		}
	})
}

func TestAProgramOutsideTheSystemNeedsAGrant(t *testing.T) {
	c, installed := sandboxed(t), t.TempDir()
	script(t, filepath.Join(installed, "own-tool"), "echo works")
	script(t, filepath.Join(installed, "basename"), "echo shim")
	t.Setenv("PATH", installed+":"+os.Getenv("PATH"))
	_, err := prepare(c, "", "own-tool")
	wantError(t, err, installed, "to read")
	_, err = do(t.Context(), c, "", "sh", "-c", "own-tool")
	wantError(t, err, "The sandbox may be the cause")
	if got, err := do(t.Context(), c, "", "basename", "system"); !strings.HasSuffix(got, "\nsystem") {
		t.Errorf("got %q, %v", got, err)
	}
	c.Policy.Read = []string{installed}
	if got, err := do(t.Context(), c, "", "own-tool"); !strings.HasSuffix(got, "\nworks") {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestOnlyTheOptOutReachesTheGatewaysHome(t *testing.T) {
	c := sandboxed(t)
	script(t, filepath.Join(c.Policy.Hidden[0], "config.toml"), "private")
	_, err := do(t.Context(), c, "", "cat", "../config.toml")
	wantError(t, err, "exit code 1", "The sandbox may be the cause")
	c.Unsandboxed = true
	if got, err := do(t.Context(), c, "", "cat", "../config.toml"); !strings.HasSuffix(got, "private") {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestOrdinaryProgramsWork(t *testing.T) {
	for program, line := range map[string]string{
		"sh":      `mkdir a b; echo x >a/f; ln a/f b/g; mv a/f b; chmod +x b/f; tar cf t b; tar xf t -C a; : >"$(mktemp)"; id -un >/dev/null; echo ok >/dev/stdout`,
		"git":     `git init -q; : >f; git add f; git -c user.name=a -c user.email=a@example.com commit -qm ok; git log --format=%s`,
		"python3": `python3 -c 'import asyncio, ssl, subprocess, tempfile; tempfile.TemporaryFile(); asyncio.run(asyncio.sleep(0)); subprocess.run(["echo", "ok"])'`,
		"node":    `node -e 'console.log(require("child_process").execSync("echo ok").toString().trim())'`,
		"go":      `echo 'module m' >go.mod; echo 'package ok' >ok.go; go build; go list -f '{{.Name}}'`,
	} {
		t.Run(program, func(t *testing.T) {
			c := sandboxed(t)
			if _, err := prepare(c, "", program); err != nil {
				t.Skip(err)
			}
			if got, err := do(t.Context(), c, "", "sh", "-ec", line); got != "exit code 0\n--- stdout\nok" {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
}

func BenchmarkCommand(b *testing.B) {
	for name, off := range map[string]bool{"sandboxed": false, "unsandboxed": true} {
		b.Run(name, func(b *testing.B) {
			c := Config{Policy: sandbox.Policy{Work: b.TempDir()}, Unsandboxed: off, Timeout: time.Minute}
			for b.Loop() {
				if _, err := do(b.Context(), c, "", "true"); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
