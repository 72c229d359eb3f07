//go:build amd64 || arm64

package sandbox

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// architectures are little-endian, and have no socketcall to hide arguments in.
var architectures = map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}

// sockets are the kinds that a command may make. Landlock decides where they lead.
type sockets struct{ Unix, TCP, UDP bool }

const (
	allow  = unix.SECCOMP_RET_ALLOW
	refuse = unix.SECCOMP_RET_ERRNO | uint32(unix.EACCES)
	// absent makes a program fall back, as on a kernel without the call.
	absent = unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)
)

// withheld are io_uring, which makes sockets where no filter sees it, and the calls
// that reach what a user's processes share outside the file system.
var withheld = []uint32{
	unix.SYS_IO_URING_SETUP,
	unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY,
	unix.SYS_SHMGET, unix.SYS_SHMAT, unix.SYS_SHMCTL,
	unix.SYS_MSGGET, unix.SYS_MSGSND, unix.SYS_MSGRCV, unix.SYS_MSGCTL, unix.SYS_MQ_OPEN, unix.SYS_MQ_UNLINK,
	unix.SYS_SEMGET, unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP, unix.SYS_SEMCTL,
}

// test holds if the word at an offset in struct seccomp_data has a value under a mask.
type test struct{ offset, mask, value uint32 }

const (
	numberOffset, architectureOffset, argumentsOffset = 0, 4, 16

	whole    = ^uint32(0)
	typeMask = 0xf // a socket's type, without its flags
	x32Bit   = 1 << 30
)

func call(number uint32) test       { return test{numberOffset, whole, number} }
func argument(n, value uint32) test { return test{argumentsOffset + 8*n, whole, value} }
func flag(n, bit uint32) test       { return test{argumentsOffset + 8*n, bit, bit} }
func socketType(kind uint32) test   { return test{argumentsOffset + 8, typeMask, kind} }

// filter is a list of rules, of which the first that applies decides.
type filter []unix.SockFilter

func (f *filter) rule(verdict uint32, tests ...test) {
	for i, t := range tests {
		*f = append(*f,
			unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: t.offset},
			unix.SockFilter{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: t.mask},
			unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: t.value, Jf: uint8(3*(len(tests)-1-i) + 1)})
	}
	*f = append(*f, unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: verdict})
}

// newFilter closes the ways out that Landlock does not govern.
func newFilter(s sockets) filter {
	// Another instruction set numbers its calls differently.
	f := filter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: architectureOffset},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: architectures[runtime.GOARCH], Jt: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: absent},
	}
	f.rule(absent, test{numberOffset, x32Bit, x32Bit})
	f.limit(s)
	for _, number := range withheld {
		f.rule(absent, call(number))
	}
	// Lowering another process's limits would cripple it.
	f.rule(allow, call(unix.SYS_PRLIMIT64), argument(0, 0))
	f.rule(refuse, call(unix.SYS_PRLIMIT64))
	f.rule(allow)
	return f
}

func (f *filter) limit(s sockets) {
	socket, pair, local := call(unix.SYS_SOCKET), call(unix.SYS_SOCKETPAIR), argument(0, unix.AF_UNIX)
	// Naming the protocol keeps out MPTCP and SCTP, which Landlock does not take for TCP.
	internet := func(kind, protocol uint32) {
		for _, family := range []uint32{unix.AF_INET, unix.AF_INET6} {
			f.rule(allow, socket, argument(0, family), socketType(kind), argument(2, 0))
			f.rule(allow, socket, argument(0, family), socketType(kind), argument(2, protocol))
		}
	}
	if s.TCP {
		internet(unix.SOCK_STREAM, unix.IPPROTO_TCP)
		// These bind and connect without the calls that Landlock watches.
		f.rule(refuse, call(unix.SYS_LISTEN))
		f.rule(refuse, call(unix.SYS_SENDTO), flag(3, unix.MSG_FASTOPEN))
		f.rule(refuse, call(unix.SYS_SENDMSG), flag(2, unix.MSG_FASTOPEN))
		f.rule(refuse, call(unix.SYS_SENDMMSG), flag(3, unix.MSG_FASTOPEN))
	}
	if s.UDP {
		internet(unix.SOCK_DGRAM, unix.IPPROTO_UDP)
	}
	if s.Unix {
		f.rule(allow, socket, local)
		f.rule(allow, pair, local)
	}
	// Unlike a pair of datagram sockets, these cannot be pointed elsewhere.
	f.rule(allow, pair, local, socketType(unix.SOCK_STREAM))
	f.rule(allow, pair, local, socketType(unix.SOCK_SEQPACKET))
	f.rule(refuse, socket)
	f.rule(refuse, pair)
}

// install puts the filter on this thread, and on all that it becomes or starts.
func (f filter) install() error {
	program := unix.SockFprog{Len: uint16(len(f)), Filter: &f[0]}
	return seccomp(unix.SECCOMP_SET_MODE_FILTER, unsafe.Pointer(&program)) //nolint:gosec // the kernel copies it
}

// canFilter returns why the kernel takes no filter, or nil.
func canFilter() error {
	action := uint32(unix.SECCOMP_RET_ERRNO)
	return seccomp(unix.SECCOMP_GET_ACTION_AVAIL, unsafe.Pointer(&action)) //nolint:gosec // the kernel only reads it
}

func seccomp(operation uintptr, argument unsafe.Pointer) error {
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, operation, 0, uintptr(argument)); errno != 0 {
		return errno
	}
	return nil
}
