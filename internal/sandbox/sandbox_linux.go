//go:build amd64 || arm64

package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"goalpost/internal/child"
	"goalpost/internal/i18n"
)

const (
	// self is this binary, even if an upgrade has replaced its file.
	self = "/proc/self/exe"
	// The names that it runs under. Their arguments are a setting, and then the command.
	supervisorName, launcherName = "goalpost-supervisor", "goalpost-launcher"
	// rulesetFD is where both find the Landlock ruleset.
	rulesetFD = 3
	// cannotRun is the exit code of a command that did not start, as in a shell.
	cannotRun = 126
	// sweepGrace is how long a supervisor may take to end everything.
	sweepGrace = 10 * time.Second
)

// installed is set by Main. Without it, this binary would run as itself again.
var installed bool

// Main must come first in main, and in the TestMain of tests that use the sandbox.
// It returns at once, unless this process was started to serve a command.
func Main() {
	installed = true
	var err error
	code := cannotRun
	switch os.Args[0] {
	case supervisorName:
		code, err = supervise(os.Args[1], os.Args[2:])
	case launcherName:
		err = launch(os.Args[1], os.Args[2:])
	default:
		return
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "sandbox:", err)
	}
	syscall.Exit(code) // os.Exit lingers for a second under the race detector
}

// Available returns why there is no sandbox on this machine, or nil.
func Available() error {
	if err := lacking(); err != nil {
		return i18n.Error(i18n.SandboxUnavailable, err)
	}
	return nil
}

func lacking() error {
	if !installed {
		return i18n.Error(i18n.SandboxNoLauncher)
	}
	if _, err := bestLevel(); err != nil {
		return i18n.Error(i18n.SandboxNoLandlock, err)
	}
	if err := canFilter(); err != nil {
		return i18n.Error(i18n.SandboxKernelLacks, "seccomp", err)
	}
	if _, err := os.Stat("/proc/thread-self/children"); err != nil {
		return i18n.Error(i18n.SandboxKernelLacks, "CONFIG_PROC_CHILDREN", err)
	}
	return nil
}

// Stream is [child.Command.Stream] in the sandbox. The program must be given by its
// path. No process of the command is left when it returns.
func (p Policy) Stream(ctx context.Context, c child.Command, stdout, stderr io.Writer) (code int, err error) {
	if err := p.Check(); err != nil {
		return 0, err
	}
	level, err := bestLevel()
	if err != nil {
		return 0, err
	}
	for _, dir := range p.writable() {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return 0, err
		}
	}
	temp, err := os.MkdirTemp("", "goalpost-run-")
	if err != nil {
		return 0, err
	}
	defer remove(temp) // in case no supervisor does
	ruleset, err := p.ruleset(level, temp)
	if err != nil {
		return 0, err
	}
	defer ruleset.Close()
	sockets, err := json.Marshal(p.sockets(level))
	if err != nil {
		return 0, err
	}

	cmd := exec.CommandContext(ctx, self)
	cmd.Args = append([]string{supervisorName, temp, string(sockets)}, c.Args...)
	cmd.Env = append(c.Environ(), "HOME="+cmp.Or(p.Home, temp), "TMPDIR="+temp)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = c.Dir, stdout, stderr, []*os.File{ruleset}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // away from the gateway's terminal
	lifeline, err := cmd.StdinPipe()
	if err != nil {
		return 0, err
	}
	cmd.Cancel, cmd.WaitDelay = lifeline.Close, sweepGrace
	if err := cmd.Run(); cmd.ProcessState == nil {
		return 0, err
	}
	return cmd.ProcessState.ExitCode(), nil
}
