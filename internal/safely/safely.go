// Package safely keeps one bad input from taking every conversation down.
package safely

import (
	"fmt"
	"runtime/debug"
)

// Do calls f and turns a panic into an error.
func Do(f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return f()
}
