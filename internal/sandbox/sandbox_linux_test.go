//go:build amd64 || arm64

package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"

	"goalpost/internal/child"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var binary = must(os.Executable())

// newPolicy returns a policy whose work folder is in the gateway's home, and that home.
func newPolicy(t *testing.T) (p Policy, home string) {
	if err := Available(); err != nil {
		t.Skip(err)
	}
	home = filepath.Join(t.TempDir(), "home")
	p = Policy{Work: filepath.Join(home, "agents", "a", "workspace"), Read: []string{binary}, Hidden: []string{home}}
	create(t, p.Work, "own")
	return p, home
}

func create(t *testing.T, elements ...string) string {
	t.Helper()
	path := filepath.Join(elements...)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte("content"), 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

func link(t *testing.T, target string, elements ...string) string {
	t.Helper()
	path := filepath.Join(elements...)
	if err := os.Symlink(target, path); err != nil {
		t.Fatal(err)
	}
	return path
}

func replace[T any](t *testing.T, variable *T, value T) {
	before := *variable
	*variable = value
	t.Cleanup(func() { *variable = before })
}

// atEachLevel runs a test as on each kernel that is accepted, up to this one.
func atEachLevel(t *testing.T, test func(*testing.T, landlock.Config)) {
	for _, level := range levels {
		t.Run(strings.TrimSuffix(strings.Fields(level.String())[1], ";"), func(t *testing.T) {
			replace(t, &levels, []landlock.Config{level})
			test(t, level)
		})
	}
}

func run(t *testing.T, p Policy, args ...string) (output string, code int) {
	t.Helper()
	var both bytes.Buffer
	code, err := p.Stream(t.Context(), child.Command{Args: args, Dir: p.Work}, &both, &both)
	if err != nil {
		t.Fatal(err)
	}
	return both.String(), code
}

func permitted(t *testing.T, p Policy, probe, target string) {
	t.Helper()
	if output, code := run(t, p, binary, "probe", probe, target); code != 0 {
		t.Errorf("%s %s: %s", probe, target, output)
	}
}

// optional probes need what not every kernel has.
var optional = []string{"mptcp", "fastopen", "fastopen-message", "ring"}

// refused checks that a probe fails in the sandbox, and only there.
func refused(t *testing.T, p Policy, probe, target string) {
	t.Helper()
	if output, code := run(t, p, binary, "probe", probe, target); code != 1 {
		t.Errorf("%s %s: exit code %d in the sandbox: %s", probe, target, code, output)
	}
	control := exec.CommandContext(t.Context(), binary, "probe", probe, target)
	control.Dir = p.Work
	if output, err := control.CombinedOutput(); err != nil && slices.Contains(optional, probe) {
		t.Logf("%s proves nothing on this kernel: %s", probe, output)
	} else if err != nil {
		t.Errorf("%s %s fails outside the sandbox too: %s", probe, target, output)
	}
}

func TestFilesOutsideTheWorkFolderAreClosed(t *testing.T) {
	atEachLevel(t, func(t *testing.T, _ landlock.Config) {
		p, home := newPolicy(t)
		config, granted := create(t, home, "config.toml"), create(t, t.TempDir(), "granted")
		p.Read = append(p.Read, filepath.Dir(granted))
		permitted(t, p, "write", "new")
		permitted(t, p, "read", granted)
		for _, path := range []string{home, config, create(t, home, "agents", "b", "workspace", "theirs"), link(t, config, p.Work, "link"), create(t, t.TempDir(), "elsewhere")} {
			refused(t, p, "read", path)
		}
		refused(t, p, "link", config)
		refused(t, p, "write", filepath.Join(home, "new"))
		for _, change := range []string{"write", "truncate", "remove"} {
			refused(t, p, change, granted)
		}
	})
}

func TestWhatIsHiddenStaysSoInAReadableFolder(t *testing.T) {
	for _, by := range []string{"system", "operator"} {
		t.Run(by, func(t *testing.T) {
			p, home := newPolicy(t)
			opt := filepath.Dir(home)
			token, beside, users := create(t, opt, "app", "token"), create(t, opt, "app", "beside"), create(t, opt, "user", "notes")
			t.Setenv("HOME", filepath.Dir(users))
			p.Hidden = []string{link(t, home, opt, "alias"), token}
			if by == "system" {
				replace(t, &system, append(slices.Clone(system), opt))
				refused(t, p, "read", users)
				p.Read = append(p.Read, "~/notes")
			} else {
				p.Read = append(p.Read, opt)
			}
			for path, want := range map[string]bool{beside: true, users: true, filepath.Join(p.Work, "own"): true, token: false, create(t, home, "config.toml"): false} {
				if want {
					permitted(t, p, "read", path)
				} else {
					refused(t, p, "read", path)
				}
				if p.Readable()(path) != want {
					t.Errorf("Readable(%s) is not %v", path, want)
				}
			}
		})
	}
}

func TestOnlyWhatProgramsNeedOfEtcIsReadable(t *testing.T) {
	p, _ := newPolicy(t)
	replace(t, &etcFolder, t.TempDir())
	permitted(t, p, "read", create(t, etcFolder, "ssl", "certs", "ca.pem"))
	for _, path := range []string{create(t, etcFolder, "default", "goalpost"), create(t, etcFolder, "ssl", "private", "key.pem"), create(t, etcFolder, "shadow")} {
		if err := os.Chmod(path, 0o644); err != nil { //nolint:gosec // as a command could
			t.Fatal(err)
		}
		refused(t, p, "read", path)
	}
}

func TestOtherProcessesAreOutOfReach(t *testing.T) {
	atEachLevel(t, func(t *testing.T, level landlock.Config) {
		p, home := newPolicy(t)
		gateway := strconv.Itoa(os.Getpid())
		open := must(os.Open(create(t, home, "store")))
		defer open.Close()
		for _, entry := range []string{"environ", "maps", "root" + open.Name(), fmt.Sprint("fd/", open.Fd())} {
			refused(t, p, "read", "/proc/"+gateway+"/"+entry)
		}
		if output, code := run(t, p, binary, "probe", "read", "/proc/"+gateway+"/mem"); code != 1 { // Yama may refuse a control
			t.Errorf("read the gateway's memory: %s", output)
		}
		permitted(t, p, "read", "/proc/self/environ")
		refused(t, p, "limit", gateway)
		segment := must(unix.SysvShmGet(unix.IPC_PRIVATE, 1, 0o600))
		defer func() { must(unix.SysvShmCtl(segment, unix.IPC_RMID, nil)) }()
		refused(t, p, "attach", strconv.Itoa(segment))
		if level.Scoped != 0 {
			refused(t, p, "signal", gateway)
		}
	})
}

func TestACommandInheritsNoDescriptor(t *testing.T) {
	p, home := newPolicy(t)
	fd := must(unix.Open(create(t, home, "store"), unix.O_RDONLY, 0))
	defer unix.Close(fd)
	high := must(unix.FcntlInt(uintptr(fd), unix.F_DUPFD, 100))
	defer unix.Close(high)
	if output, _ := run(t, p, "/bin/sh", "-c", "ls /proc/$$/fd; true"); output != "0\n1\n2\n" {
		t.Errorf("got %q", output)
	}
}

// listen returns the port or the path of a new listener.
func listen(t *testing.T, network, address string) string {
	if network == "udp" || network == "unixgram" {
		conn := must(new(net.ListenConfig).ListenPacket(t.Context(), network, address))
		t.Cleanup(func() { conn.Close() })
		return strings.TrimPrefix(conn.LocalAddr().String(), "127.0.0.1:")
	}
	listener := must(new(net.ListenConfig).Listen(t.Context(), network, address))
	t.Cleanup(func() { listener.Close() })
	return strings.TrimPrefix(listener.Addr().String(), "127.0.0.1:")
}

func TestSockets(t *testing.T) {
	atEachLevel(t, func(t *testing.T, level landlock.Config) {
		p, home := newPolicy(t)
		granted, other, udp := listen(t, "tcp", "127.0.0.1:0"), listen(t, "tcp", "127.0.0.1:0"), listen(t, "udp", "127.0.0.1:0")
		refused(t, p, "tcp", granted)
		p.TCPPorts = []uint16{uint16(number(granted))}
		permitted(t, p, "tcp", granted)
		for _, probe := range []string{"tcp", "mptcp", "fastopen", "fastopen-message", "ring"} {
			refused(t, p, probe, other)
		}
		refused(t, p, "listen", "lo")
		refused(t, p, "udp", udp)
		refused(t, p, "unix", listen(t, "unix", filepath.Join(home, "control.sock")))
		refused(t, p, "unix", listen(t, "unix", "@"+home))
		refused(t, p, "pair", listen(t, "unixgram", filepath.Join(home, "log.sock")))

		p.TCPPorts = []uint16{dnsPort}
		if level.HandledAccessNet&ll.AccessNetConnectSendUDP != 0 {
			refused(t, p, "udp", udp)
		}
		replace(t, &dnsPort, uint16(number(udp)))
		p.TCPPorts = []uint16{dnsPort}
		permitted(t, p, "udp", udp)
	})
}

func TestAPolicyThatCannotHoldIsRefused(t *testing.T) {
	p, home := newPolicy(t)
	for cause, change := range map[string]func(*Policy){
		"must stay hidden": func(p *Policy) { p.Work = filepath.Dir(home) },
		"must start with":  func(p *Policy) { p.Read = []string{"bin"} },
		"no such file":     func(p *Policy) { p.Read = []string{filepath.Join(t.TempDir(), "missing")} },
		"stays hidden":     func(p *Policy) { p.Read = []string{link(t, create(t, home, "config.toml"), t.TempDir(), "link")} },
		"name its target":  func(p *Policy) { p.Read = []string{link(t, t.TempDir(), p.Work, "link")} },
	} {
		bad := p
		change(&bad)
		if _, err := bad.Stream(t.Context(), child.Command{Args: []string{"/bin/true"}}, nil, nil); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

func TestNothingRunsWithoutASandbox(t *testing.T) {
	p, _ := newPolicy(t)
	replace(t, &levels, []landlock.Config{{HandledAccessFS: 1 << 60}})
	_, err := p.Stream(t.Context(), child.Command{Args: []string{"/bin/true"}}, nil, nil)
	if err == nil || !strings.Contains(err.Error(), "Linux 6.7") || !strings.Contains(err.Error(), "sandbox = false") {
		t.Errorf("got %v", err)
	}
}

// The kernel treats root differently, and few gateways run as root.
func TestAllOfItAsAnOrdinaryUser(t *testing.T) {
	const nobody = 65534
	if os.Getuid() != 0 || Available() != nil {
		t.Skip("needs root, and a sandbox")
	}
	dir := must(os.MkdirTemp("", "")) //nolint:usetesting // t.TempDir's parent is closed to others
	defer os.RemoveAll(dir)
	copied := filepath.Join(dir, "test")
	if err := errors.Join(os.WriteFile(copied, must(os.ReadFile(binary)), 0o755), os.Chown(dir, nobody, nobody)); err != nil { //nolint:gosec // it is run
		t.Fatal(err)
	}
	tests := exec.CommandContext(t.Context(), copied, "-test.v")
	tests.Dir, tests.SysProcAttr = dir, &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	tests.Env = []string{"PATH=/usr/bin:/bin", "HOME=" + dir, "TMPDIR=" + dir}
	if output, err := tests.CombinedOutput(); err != nil || !bytes.Contains(output, []byte("--- PASS: TestSockets")) {
		t.Errorf("%v: %s", err, output)
	}
}
