//go:build amd64 || arm64

package sandbox

import (
	"bufio"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"goalpost/internal/child"
)

// family leaves a child, and an orphan with a session and a child of its own. It
// fills its temporary folder, and then prints that folder's name and their pids.
const family = `sleep 1000 & child=$!
mkfifo ready
(setsid sh -c 'trap "" TERM HUP; sleep 1000 & echo $$ $! >ready; wait' &)
read orphans <ready
mkdir $TMPDIR/locked; : >$TMPDIR/locked/file; chmod 500 $TMPDIR/locked
echo $TMPDIR $$ $child $orphans
`

// gone reads what family prints, calls end, and checks that nothing is left.
func gone(t *testing.T, output *os.File, end func()) {
	t.Helper()
	_ = output.SetReadDeadline(time.Now().Add(time.Minute))
	line, _ := bufio.NewReader(output).ReadString('\n')
	left := strings.Fields(line)
	if len(left) != 5 {
		t.Fatalf("got %q", line)
	}
	end()
	if _, err := io.ReadAll(output); err != nil { // the supervisor holds it to the last
		t.Fatal(err)
	}
	for _, name := range left {
		if !filepath.IsAbs(name) {
			name = "/proc/" + name
		}
		if _, err := os.Stat(name); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s is left", name)
		}
	}
}

func pipe(t *testing.T) (output, input *os.File) {
	output, input, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { output.Close() })
	return output, input
}

func shell(p Policy, script string) child.Command {
	return child.Command{Args: []string{"/bin/sh", "-c", script}, Dir: p.Work}
}

func TestNothingOutlivesACommand(t *testing.T) {
	for ending, want := range map[string]int{"exit 7": 7, "kill -TERM $$": signalled + int(unix.SIGTERM), "wait": signalled + int(unix.SIGKILL)} {
		t.Run(ending, func(t *testing.T) {
			p, _ := newPolicy(t)
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			output, input := pipe(t)
			code := make(chan int, 1)
			go func() {
				defer input.Close()
				code <- must(p.Stream(ctx, shell(p, family+ending), input, nil))
			}()
			gone(t, output, func() {
				if ending == "wait" {
					stop()
				}
			})
			if got := <-code; got != want {
				t.Errorf("exit code %d, want %d", got, want)
			}
		})
	}
}

func TestNothingOutlivesAKilledGateway(t *testing.T) {
	if work := os.Getenv("GATEWAY_IN"); work != "" {
		p := Policy{Work: work}
		must(p.Stream(t.Context(), shell(p, family+"wait"), os.Stdout, nil))
		return
	}
	p, _ := newPolicy(t)
	output, input := pipe(t)
	gateway := exec.CommandContext(t.Context(), binary, "-test.run", t.Name())
	gateway.Env, gateway.Stdout = append(os.Environ(), "GATEWAY_IN="+p.Work), input
	if err := errors.Join(gateway.Start(), input.Close()); err != nil {
		t.Fatal(err)
	}
	gone(t, output, func() {
		_ = gateway.Process.Kill()
		_ = gateway.Wait()
	})
}

func TestHomeLastsOnlyIfItHasAFolder(t *testing.T) {
	p, home := newPolicy(t)
	for _, want := range []string{"x\n", "x\nx\n"} {
		const script = "echo x >>~/cache; cat ~/cache"
		run(t, p, "/bin/sh", "-c", script)
		if output, _ := run(t, p, "/bin/sh", "-c", script); output != want {
			t.Errorf("with %q as home, got %q", p.Home, output)
		}
		p.Home = filepath.Join(home, "agents", "a", "home")
	}
}
