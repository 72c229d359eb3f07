//go:build !linux || !(amd64 || arm64)

package sandbox

import (
	"context"
	"io"
	"runtime"

	"goalpost/internal/child"
	"goalpost/internal/i18n"
)

// Main has nothing to do here.
func Main() {}

// Available returns why there is no sandbox here.
func Available() error {
	return i18n.Error(i18n.SandboxUnavailable, i18n.Error(i18n.SandboxWrongSystem, runtime.GOOS, runtime.GOARCH))
}

// Stream refuses.
func (Policy) Stream(context.Context, child.Command, io.Writer, io.Writer) (code int, err error) {
	return 0, Available()
}
