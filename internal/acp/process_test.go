//go:build unix

package acp

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestNoProcessOutlivesATurn(t *testing.T) {
	t.Parallel()
	for step, want := range map[string]error{"say Done.": nil, "freeze": context.Canceled} {
		r := scripted(t, "spawn alive", "write a a", step)
		fifo := filepath.Join(r.Folder, "alive")
		if err := syscall.Mkfifo(fifo, 0o600); err != nil {
			t.Fatal(err)
		}
		alive, err := os.OpenFile(fifo, os.O_RDONLY|syscall.O_NONBLOCK, 0)
		if err != nil {
			t.Fatal(err)
		}
		defer alive.Close()
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		if want != nil {
			r.Using = func(string) { stop() }
		}
		_, err = r.Work(ctx, r.Job)
		equal(t, err, want)
		// The pipe ends once nobody holds it open.
		_ = alive.SetReadDeadline(time.Now().Add(30 * time.Second))
		if _, err := io.ReadAll(alive); err != nil {
			t.Errorf("after %q the agent's child lives on: %v", step, err)
		}
	}
}

func TestAnAgentThatStopsReadingIsStillStopped(t *testing.T) {
	t.Parallel()
	r := scripted(t)
	r.Command.Args = []string{"sh", "-c", `
		read _; echo '{"id":1,"result":{"protocolVersion":1}}'
		read _; echo '{"id":2,"result":{"sessionId":"s"}}'
		exec sleep 1000`}
	r.Prompt, r.Timeout = strings.Repeat("more than a pipe holds ", 100_000), 100*time.Millisecond
	r.fail(t, "its timeout_secs")
}
