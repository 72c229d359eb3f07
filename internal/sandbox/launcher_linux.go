//go:build amd64 || arm64

package sandbox

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"runtime"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// launch confines this process and turns it into the command. It returns only if it fails.
func launch(setting string, command []string) error {
	var s sockets
	if err := json.Unmarshal([]byte(setting), &s); err != nil {
		return err
	}
	runtime.LockOSThread() // each step binds one thread, the one that exec keeps
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("no_new_privs: %w", err)
	}
	if err := dropCapabilities(); err != nil {
		return fmt.Errorf("capabilities: %w", err)
	}
	if err := ll.LandlockRestrictSelf(rulesetFD, 0); err != nil {
		return fmt.Errorf("landlock: %w", err)
	}
	if err := newFilter(s).install(); err != nil {
		return fmt.Errorf("seccomp: %w", err)
	}
	// Whatever started the gateway may have left it descriptors.
	if err := unix.CloseRange(rulesetFD, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC); err != nil {
		return fmt.Errorf("close_range: %w", err)
	}
	return fmt.Errorf("%s: %w", command[0], unix.Exec(command[0], command, os.Environ()))
}

// dropCapabilities leaves root only its way past file modes, which it needs in a work
// folder that another user owns, and which does not get past Landlock. Under
// no_new_privs, exec brings none of the others back.
func dropCapabilities() error {
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return err
	}
	kept := sets[0].Permitted & (1 << unix.CAP_DAC_OVERRIDE)
	sets = [2]unix.CapUserData{{Permitted: kept, Effective: kept}}
	return unix.Capset(&header, &sets[0])
}
