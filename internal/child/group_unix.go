//go:build unix

package child

import (
	"os/exec"
	"syscall"
)

// inGroup gives a command a process group, and returns what kills all of that.
func inGroup(cmd *exec.Cmd) (kill func()) {
	cmd.SysProcAttr = attributes()
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return func() { _ = cmd.Cancel() } // which fails if none is left
}
