// Package mcptest finds the Node programs that the MCP tests talk to.
package mcptest

import (
	"os"
	"path/filepath"
	"testing"
)

// Peers returns the calling package's testdata folder. Without the
// packages that it lists, the test is skipped or, in CI, fails.
func Peers(tb testing.TB) string {
	tb.Helper()
	folder, err := filepath.Abs("testdata")
	if err == nil {
		_, err = os.Stat(filepath.Join(folder, "node_modules"))
	}
	if err != nil {
		stop := tb.Skipf
		if os.Getenv("CI") != "" {
			stop = tb.Fatalf
		}
		stop("run `npm install --no-package-lock` in %s", folder)
	}
	return folder
}
