//go:build !unix

package child

import "os/exec"

// inGroup does nothing here: only the command itself is killed.
func inGroup(*exec.Cmd) (kill func()) { return func() {} }
