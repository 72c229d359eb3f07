package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
)

// version is set for a release, with -ldflags "-X main.version=...".
var version string

type versionCommand struct{}

func (versionCommand) Run() error {
	var built string
	if build, ok := debug.ReadBuildInfo(); ok {
		built = build.Main.Version
	}
	_, err := fmt.Println("goalpost", cmp.Or(version, built, "unknown"), runtime.Version(), runtime.GOOS+"/"+runtime.GOARCH)
	return err
}
