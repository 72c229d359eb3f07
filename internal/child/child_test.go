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

// watched returns a folder with the named pipe "alive", and a function that waits
// until nobody holds that open.
func watched(t *testing.T) (dir string, ended func()) {
	dir = t.TempDir()
	if err := syscall.Mkfifo(filepath.Join(dir, "alive"), 0o600); err != nil {
		t.Fatal(err)
	}
	alive, err := os.OpenFile(filepath.Join(dir, "alive"), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { alive.Close() })
	return dir, func() {
		_ = alive.SetReadDeadline(time.Now().Add(time.Minute))
		if _, err := io.ReadAll(alive); err != nil {
			t.Errorf("the grandchild lives on: %v", err)
		}
	}
}

func TestNoProcessOutlivesItsCommand(t *testing.T) {
	dir, ended := watched(t)
	command := shell(wrapper)
	command.Dir, command.Timeout = dir, 200*time.Millisecond
	if result, err := command.Run(t.Context(), nil); err != nil || !result.TimedOut {
		t.Errorf("got %+v, %v", result, err)
	}
	ended()
}
