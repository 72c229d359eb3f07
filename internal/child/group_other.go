//go:build !unix

package child

import "os/exec"

// startGroup has no group to give here: only the command itself is killed.
func startGroup(cmd *exec.Cmd) (kill func(), err error) { return func() {}, cmd.Start() }
