// Package child runs a command that the operator declared: with no shell, none of
// the gateway's secrets in its environment, bounded output, and no process left over.
package child

import (
	"bytes"
	"context"
	"errors"
	"io"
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

// LongestSecret is how many bytes to drop beside a cut, which may have gone through
// a secret that is then not recognised.
const LongestSecret = 8 << 10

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
	var stdout, stderr tail
	cmd := c.prepare(bounded)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(stdin), &stdout, &stderr
	code, err := execute(cmd, func() {})
	if err != nil {
		return Result{}, err
	}
	return Result{
		Stdout: stdout.text(c.Secrets), Stderr: stderr.text(c.Secrets), Cut: stdout.cut,
		Code: code, TimedOut: errors.Is(bounded.Err(), context.DeadlineExceeded) && code != 0,
	}, ctx.Err()
}

// Stream runs the command until it or ctx ends, and returns its exit
// code. The caller bounds the time and the output, and passes that through [Clean].
func (c Command) Stream(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer) (code int, err error) {
	cmd := c.prepare(ctx)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, stderr
	return execute(cmd, func() {})
}

// Environ returns the command's environment. Of two values for a name, the later counts.
func (c Command) Environ() []string {
	return append(slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return !slices.Contains(inherited, strings.ToUpper(name)) || c.Secrets.In([]byte(variable))
	}), c.Env...)
}

func (c Command) prepare(ctx context.Context) *exec.Cmd {
	cmd := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.Env = c.Dir, c.Environ()
	cmd.WaitDelay = time.Second // for a grandchild that keeps the pipes open
	return cmd
}

// execute runs cmd to its end, and then ends what it left behind.
func execute(cmd *exec.Cmd, started func()) (code int, err error) {
	runtime.LockOSThread() // Linux ties the child's life to this thread's
	defer runtime.UnlockOSThread()
	kill, err := startGroup(cmd)
	if err != nil {
		return 0, err
	}
	defer kill()
	started()
	_ = cmd.Wait() // the state says how it ended
	return cmd.ProcessState.ExitCode(), nil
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

// Clean makes a program's output fit to keep: valid text, without colours or secrets.
func Clean(output []byte, secrets secret.Set) string {
	return strings.ToValidUTF8(secrets.Hide(string(colour.ReplaceAll(output, nil))), "\uFFFD")
}

func (t *tail) text(secrets secret.Set) string {
	kept := Clean(t.kept, secrets)
	if t.cut {
		kept = strings.ToValidUTF8(kept[min(len(kept), LongestSecret):], "")
	}
	return kept
}
