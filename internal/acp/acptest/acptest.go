// Package acptest gives tests a coding agent that follows a script. It is written on
// the protocol's official TypeScript SDK; testdata/peer.mjs lists its steps.
package acptest

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Command returns the arguments that start the agent, which takes the script's steps
// for every prompt. If it is not installed the test is skipped, or under CI fails.
func Command(tb testing.TB, script ...string) []string {
	tb.Helper()
	_, source, _, _ := runtime.Caller(0)
	dir := filepath.Join(filepath.Dir(source), "testdata")
	peer := filepath.Join(dir, "peer.mjs")
	node, noNode := exec.LookPath("node")
	_, noSDK := os.Stat(filepath.Join(dir, "node_modules", "@agentclientprotocol", "sdk"))
	_, noPeer := os.Stat(peer) // which also makes go test notice a change to it
	if err := cmp.Or(noNode, noSDK, noPeer); err != nil {
		stop := tb.Skipf
		if os.Getenv("CI") != "" {
			stop = tb.Fatalf
		}
		stop("install Node.js, and run `npm install --no-package-lock` in %s: %v", dir, err)
	}
	return append([]string{node, peer}, script...)
}
