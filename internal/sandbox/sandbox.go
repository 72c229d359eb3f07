// Package sandbox runs a command that a model chose, confined by the Linux kernel.
//
// The gateway's binary runs twice more for each command:
//
//	gateway → supervisor → launcher, which becomes the command
//
// The supervisor stays outside the sandbox. It adopts every orphan, and kills them
// all when the command ends or its own input does, as when the gateway dies. The
// launcher takes on a Landlock ruleset, and a seccomp filter for what Landlock
// leaves open. It is a process of its own because a confined thread would let the
// command reach the process that the thread belongs to.
package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"goalpost/internal/i18n"
)

// Policy is what a command may reach, besides the system's folders and a temporary one.
type Policy struct {
	// Work is the work folder.
	Work string
	// Home is a folder for the command's $HOME, where caches last from one command
	// to the next. Without it, $HOME is the temporary folder.
	Home string
	// Read holds further files and folders to read and run. They may start with ~/.
	Read []string
	// Hidden holds what stays unreadable wherever it lies, but for Work and Home in it.
	Hidden []string
	// Shown holds folders to read and run although they lie in a hidden one. They need not exist.
	Shown []string
	// TCPPorts may be connected to, on any host. Port 53 brings UDP with it.
	TCPPorts []uint16
}

// Check returns why the policy cannot be enforced on this machine, or nil.
func (p Policy) Check() error {
	if err := Available(); err != nil {
		return err
	}
	if i := slices.IndexFunc(p.Hidden, p.CanChange); i >= 0 {
		return i18n.Error(i18n.SandboxExposes, p.Hidden[i])
	}
	for _, path := range mapped(p.Read, expand) {
		switch _, err := os.Stat(path); {
		case !filepath.IsAbs(path):
			return i18n.Error(i18n.SandboxReadRelative, path)
		case err != nil:
			return i18n.Error(i18n.SandboxReadMissing, err)
		case p.CanChange(path): // a command could point it anywhere
			return i18n.Error(i18n.SandboxReadWritable, path)
		case within(resolve(path), mapped(p.Hidden, resolve)...):
			return i18n.Error(i18n.SandboxReadHidden, path)
		}
	}
	return nil
}

// CanChange reports whether a command can change what path names: whether it
// leads into, or through, a folder that commands write in.
func (p Policy) CanChange(path string) bool {
	writable := p.writable()
	for path, _ = filepath.Abs(path); !within(resolve(path), writable...); path = filepath.Dir(path) {
		if path == filepath.Dir(path) {
			return false
		}
	}
	return true
}

// Readable returns a test of whether the policy lets a command read a path.
func (p Policy) Readable() func(path string) bool {
	writable, trees := p.writable(), p.trees()
	return func(path string) bool {
		path = resolve(path)
		return within(path, writable...) || slices.ContainsFunc(trees, func(t tree) bool { return t.holds(path) })
	}
}

func (p Policy) writable() []string {
	if p.Home == "" {
		return []string{resolve(p.Work)}
	}
	return []string{resolve(p.Work), resolve(p.Home)}
}

func expand(path string) string {
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return home + path[1:]
	}
	return path
}
