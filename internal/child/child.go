// Package child runs a command that the operator declared: with no shell, none of
// the gateway's secrets in its environment, bounded output, and no process left over.
package child

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"goalpost/internal/secret"
)

// maxOutput is how much of the end of each stream is kept.
const maxOutput = 64 << 10

const longestSecret = 8 << 10

// inherited are the variables that a program needs to find its way, and no others.
var inherited = []string{"PATH", "HOME", "USER", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR", "SYSTEMROOT", "TEMP", "PATHEXT", "USERPROFILE"}

// Command is a program and its arguments.
type Command struct {
	Args    []string
	Dir     string
	Timeout time.Duration
	Secrets secret.Set
	// Env holds variables, as NAME=value, that the operator gave it.
	Env []string
}

// Result is how a command ended. Secrets are masked in it.
type Result struct {
	Stdout, Stderr string
	// Cut is set if Stdout has lost its start.
	Cut      bool
	Code     int
	TimedOut bool
}

// Run runs the command. Its error means that it could not be run at all,
// or that ctx ended.
func (c Command) Run(ctx context.Context, stdin []byte) (Result, error) {
	bounded, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	cmd, kill := c.prepare(bounded)
	var stdout, stderr tail
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(stdin), &stdout, &stderr
	runtime.LockOSThread() // Linux ties the child's life to this thread's
	defer runtime.UnlockOSThread()
	if err := cmd.Start(); err != nil {
		return Result{}, err
	}
	_ = cmd.Wait() // the state says how it ended
	kill()
	return Result{
		Stdout: stdout.text(c.Secrets), Stderr: stderr.text(c.Secrets), Cut: stdout.cut,
		Code: cmd.ProcessState.ExitCode(), TimedOut: errors.Is(bounded.Err(), context.DeadlineExceeded) && !cmd.ProcessState.Success(),
	}, ctx.Err()
}

func (c Command) prepare(ctx context.Context) (_ *exec.Cmd, kill func()) {
	cmd := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.WaitDelay = c.Dir, time.Second // for a grandchild that keeps the pipes open
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return !slices.Contains(inherited, strings.ToUpper(name)) || c.Secrets.In([]byte(variable))
	}), c.Env...)
	return cmd, inGroup(cmd)
}

// tail keeps the end of what is written to it.
type tail struct {
	kept []byte
	cut  bool
}

func (t *tail) Write(p []byte) (int, error) {
	if t.kept = append(t.kept, p...); len(t.kept) > 2*maxOutput {
		t.kept, t.cut = slices.Clone(t.kept[len(t.kept)-maxOutput:]), true
	}
	return len(p), nil
}

// colour matches a terminal's control sequences.
var colour = regexp.MustCompile(`\x1b\[[0-?]*[ -/]*[@-~]`)

func (t *tail) text(secrets secret.Set) string {
	kept := secrets.Hide(string(colour.ReplaceAll(t.kept, nil)))
	if t.cut { // perhaps through a secret, which would not be recognised
		kept = kept[min(len(kept), longestSecret):]
	}
	return strings.ToValidUTF8(kept, "\uFFFD")
}
