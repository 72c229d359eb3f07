//go:build amd64 || arm64

package sandbox

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"syscall"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// TestMain lets the test binary be a command: "probe NAME TARGET" tries one thing.
func TestMain(m *testing.M) {
	Main()
	if len(os.Args) == 4 && os.Args[1] == "probe" {
		if err := probes[os.Args[2]](os.Args[3]); err != nil {
			fmt.Println(err)
			syscall.Exit(1)
		}
		syscall.Exit(0)
	}
	m.Run()
}

func number(s string) int {
	n, err := strconv.Atoi(s)
	if err != nil {
		panic(err)
	}
	return n
}

func loopback(port string) unix.Sockaddr {
	return &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: number(port)}
}

func named(path string) unix.Sockaddr { return &unix.SockaddrUnix{Name: path} }

func withSocket(family, kind, protocol int, use func(fd int, target string) error) func(string) error {
	return func(target string) error {
		fd, err := unix.Socket(family, kind|unix.SOCK_CLOEXEC, protocol)
		if err != nil {
			return err
		}
		return use(fd, target)
	}
}

func connectTo(address func(string) unix.Sockaddr) func(int, string) error {
	return func(fd int, target string) error { return unix.Connect(fd, address(target)) }
}

func opening(flags int) func(string) error {
	return func(path string) error {
		_, err := unix.Open(path, flags, 0o600)
		return err
	}
}

var probes = map[string]func(target string) error{
	"read":     opening(unix.O_RDONLY),
	"write":    opening(unix.O_WRONLY | unix.O_CREAT),
	"truncate": func(path string) error { return os.Truncate(path, 0) },
	"link":     func(path string) error { return errors.Join(os.Link(path, "linked"), os.Remove("linked")) },
	"remove":   os.Remove,
	"signal":   func(pid string) error { return unix.Kill(number(pid), unix.SIGCONT) },
	"limit": func(pid string) error {
		return unix.Prlimit(number(pid), unix.RLIMIT_CORE, &unix.Rlimit{}, nil)
	},
	"attach": func(id string) error {
		_, err := unix.SysvShmAttach(number(id), 0, 0)
		return err
	},
	"ring": func(string) error {
		var parameters [15]uint64
		if _, _, errno := unix.Syscall(unix.SYS_IO_URING_SETUP, 1, uintptr(unsafe.Pointer(&parameters)), 0); errno != 0 { //nolint:gosec // a system call
			return errno
		}
		return nil
	},
	"tcp":   withSocket(unix.AF_INET, unix.SOCK_STREAM, 0, connectTo(loopback)),
	"mptcp": withSocket(unix.AF_INET, unix.SOCK_STREAM, unix.IPPROTO_MPTCP, connectTo(loopback)),
	"udp":   withSocket(unix.AF_INET, unix.SOCK_DGRAM, 0, connectTo(loopback)),
	"unix":  withSocket(unix.AF_UNIX, unix.SOCK_STREAM, 0, connectTo(named)),
	"fastopen": withSocket(unix.AF_INET, unix.SOCK_STREAM, 0, func(fd int, port string) error {
		return unix.Sendto(fd, []byte("x"), unix.MSG_FASTOPEN, loopback(port))
	}),
	"fastopen-message": withSocket(unix.AF_INET, unix.SOCK_STREAM, 0, func(fd int, port string) error {
		return unix.Sendmsg(fd, []byte("x"), nil, loopback(port), unix.MSG_FASTOPEN)
	}),
	"listen": withSocket(unix.AF_INET, unix.SOCK_STREAM, 0, func(fd int, device string) error {
		if err := unix.BindToDevice(fd, device); err != nil {
			return err
		}
		return unix.Listen(fd, 1)
	}),
	"pair": func(path string) error {
		pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_DGRAM, 0)
		if err != nil {
			return err
		}
		return unix.Sendto(pair[0], []byte("x"), unix.MSG_DONTWAIT, named(path))
	},
}
