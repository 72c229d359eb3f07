//go:build unix

package child

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"goalpost/internal/secret"
)

const key = "sk-key-for-tests"

func shell(script string) Command {
	return Command{Args: []string{"sh", "-c", script}, Timeout: time.Minute, Secrets: secret.NewSet(key)}
}

func TestAChildGetsNoSecretAndGivesNone(t *testing.T) {
	t.Setenv("SOME_TOKEN", "unknown-to-the-gateway")
	t.Setenv("TZ", key)
	result, err := shell("env; cat >&2; exit 3").Run(t.Context(), []byte("read "+key))
	if err != nil || result.Code != 3 || result.Stderr != "read [secret]" || !strings.Contains(result.Stdout, "PATH=") ||
		strings.Contains(result.Stdout, "SOME_TOKEN") || strings.Contains(result.Stdout, "TZ=") {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestOnlyTheEndOfALongOutputIsKept(t *testing.T) {
	result, err := shell("seq -s, 500000").Run(t.Context(), nil)
	if err != nil || !result.Cut || len(result.Stdout) > 2*maxOutput || !strings.HasSuffix(result.Stdout, ",500000\n") {
		t.Errorf("got %d bytes, %v", len(result.Stdout), err)
	}
}

func TestNoProcessOutlivesItsCommand(t *testing.T) {
	dir := t.TempDir()
	if err := syscall.Mkfifo(filepath.Join(dir, "alive"), 0o600); err != nil {
		t.Fatal(err)
	}
	alive, err := os.OpenFile(filepath.Join(dir, "alive"), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer alive.Close()
	command := shell("exec 3>alive; sleep 1000 & wait")
	command.Dir, command.Timeout = dir, 200*time.Millisecond
	if result, err := command.Run(t.Context(), nil); err != nil || !result.TimedOut {
		t.Errorf("got %+v, %v", result, err)
	}
	// The pipe ends once nobody holds it open.
	_ = alive.SetReadDeadline(time.Now().Add(time.Minute))
	if _, err := io.ReadAll(alive); err != nil {
		t.Errorf("the grandchild lives on: %v", err)
	}
}
