//go:build unix

package child

import (
	"context"
	"os/exec"
	"syscall"
)

// startGroup starts a command in a process group, and returns what kills all of that.
func startGroup(cmd *exec.Cmd) (kill func(), err error) {
	cmd.SysProcAttr = attributes()
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	wait := watch(cmd.Process.Pid)
	return func() {
		_ = cmd.Cancel() // which fails if none is left
		wait()
	}, nil
}

// watch puts a shell in the group that kills it when the shell's input ends, as that
// does when the gateway dies. The kernel's own notice reaches only a direct child,
// which is often a wrapper such as npx. An image with no shell has only that notice.
func watch(group int) (wait func()) {
	watcher := exec.CommandContext(context.Background(), "/bin/sh", "-c", "read _; kill -s KILL 0")
	watcher.Env, watcher.SysProcAttr = []string{}, &syscall.SysProcAttr{Setpgid: true, Pgid: group}
	input, err := watcher.StdinPipe()
	if err != nil || watcher.Start() != nil {
		return func() {}
	}
	return func() {
		_ = input.Close()
		_ = watcher.Wait() // it was killed
	}
}
