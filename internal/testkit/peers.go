package testkit

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Peers returns the folder of the Node programs that tests talk to, which are written on
// the protocols' official SDKs. Without them the test is skipped or, in CI, fails.
func Peers(tb testing.TB) string {
	tb.Helper()
	_, source, _, _ := runtime.Caller(0)
	folder := filepath.Join(filepath.Dir(source), "testdata")
	_, noNode := exec.LookPath("node")
	_, noModules := os.Stat(filepath.Join(folder, "node_modules"))
	if err := cmp.Or(noNode, noModules); err != nil {
		stop := tb.Skipf
		if os.Getenv("CI") != "" {
			stop = tb.Fatalf
		}
		stop("install Node.js, and run `npm install --no-package-lock` in %s: %v", folder, err)
	}
	return folder
}

// CodingAgent returns the command of an ACP agent that takes the script's steps for
// every prompt. testdata/coding-agent.mjs lists them.
func CodingAgent(tb testing.TB, script ...string) []string {
	tb.Helper()
	peer := filepath.Join(Peers(tb), "coding-agent.mjs")
	node, _ := exec.LookPath("node") // which Peers has found
	return append([]string{node, peer}, script...)
}
