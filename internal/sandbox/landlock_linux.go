//go:build amd64 || arm64

package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
)

// levels are the versions of Landlock that suffice, best first. Version 4 is the
// first to govern TCP.
var levels = []landlock.Config{landlock.V10, landlock.V9, landlock.V6, landlock.V5, landlock.V4}

var devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"}

// dnsPort is a variable so that tests need no name server.
var dnsPort uint16 = 53

// bestLevel returns the best level that the kernel enforces in full.
func bestLevel() (level landlock.Config, err error) {
	for _, level = range levels {
		var fd int
		if fd, _, err = level.NewRulesetFD(); err == nil {
			return level, os.NewFile(uintptr(fd), "ruleset").Close()
		}
	}
	return level, err
}

// sockets returns the kinds of socket that a command may make at a level.
func (p Policy) sockets(level landlock.Config) sockets {
	return sockets{
		Unix: level.HandledAccessFS&ll.AccessFSResolveUnix != 0,
		TCP:  len(p.TCPPorts) > 0,
		UDP:  slices.Contains(p.TCPPorts, dnsPort),
	}
}

// ruleset returns the policy in the form that the kernel takes.
func (p Policy) ruleset(level landlock.Config, temp string) (*os.File, error) {
	rules := []landlock.Rule{
		landlock.RWDirs(append(p.writable(), temp)...).WithRefer(),
		landlock.RWFiles(devices...).IgnoreIfMissing(),
	}
	for _, t := range p.trees() {
		if info, err := os.Lstat(t.root); err == nil {
			rules = append(rules, t.rules(t.root, info.Mode())...)
		}
	}
	for _, port := range p.TCPPorts {
		rules = append(rules, landlock.ConnectTCP(port))
	}
	if p.sockets(level).UDP && level.HandledAccessNet&ll.AccessNetConnectSendUDP != 0 {
		rules = append(rules, landlock.BindUDP(0), landlock.ConnectSendUDP(dnsPort))
	}
	fd, _, err := level.NewRulesetFD(rules...)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), "ruleset"), nil
}

// rules grant the part of the tree at path. Landlock cannot make an exception to a
// grant, so a folder that holds one is granted entry by entry.
func (t tree) rules(path string, mode fs.FileMode) (rules []landlock.Rule) {
	switch {
	case !t.holds(path), mode&fs.ModeSymlink != 0: // a rule on a link would grant its target
		return nil
	case !mode.IsDir():
		return []landlock.Rule{landlock.ROFiles(path).IgnoreIfMissing()}
	case !slices.ContainsFunc(t.except, func(hidden string) bool { return within(hidden, path) }):
		return []landlock.Rule{landlock.RODirs(path).IgnoreIfMissing()}
	}
	entries, _ := os.ReadDir(path) // what cannot be listed stays closed
	for _, entry := range entries {
		rules = append(rules, t.rules(filepath.Join(path, entry.Name()), entry.Type())...)
	}
	return rules
}
