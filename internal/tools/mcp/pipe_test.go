//go:build unix

package mcp

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"goalpost/internal/testkit"
)

// The test binary is also the children, in the role that ROLE names.
func TestMain(m *testing.M) {
	role := os.Getenv("ROLE")
	if role == "" {
		os.Exit(m.Run())
	}
	var line net.Conn
	if address := os.Getenv("CENSUS"); address != "" {
		line, _ = net.Dial("tcp", address) //nolint:gosec // the test's own listener
	}
	switch role {
	case "wrapper":
		straggler, server := exec.Command(os.Args[0]), exec.Command(os.Args[0]) //nolint:gosec // this binary
		straggler.Env, server.Env = append(os.Environ(), "ROLE=straggler"), append(os.Environ(), "ROLE=server")
		server.Stdin, server.Stdout = os.Stdin, os.Stdout
		_, _ = straggler.Start(), server.Run()
	case "straggler":
		_, _ = io.Copy(io.Discard, line) // it outlives its parent, but not the test
	default:
		stdioServer()
	}
	if line != nil {
		_ = line.Close()
	}
}

func stdioServer() {
	fmt.Print("a banner, which is not JSON\r\n")
	cancelled := 0
	for input := json.NewDecoder(bufio.NewReader(os.Stdin)); ; {
		var m message
		if input.Decode(&m) != nil {
			return
		}
		switch m.Method + m.Params.Name {
		case "initialize":
			fmt.Print(answer(m, greeting))
		case "tools/list":
			fmt.Print(answer(m, `{"tools":[{"name":"state"},{"name":"die"},{"name":"ignore"},{"name":"flood"},{"name":"freeze"}]}`))
		case "notifications/cancelled":
			cancelled++
		case "tools/callstate":
			fmt.Print(answer(m, fmt.Sprintf(`{"content":[{"type":"text","text":"pid %d, %d cancelled"}]}`, os.Getpid(), cancelled)))
		case "tools/calldie":
			fmt.Fprintln(os.Stderr, "bad key", os.Getenv("API_KEY"))
			os.Exit(3)
		case "tools/callflood":
			fmt.Print(strings.Repeat("x", 2*maxMessage))
		case "tools/callfreeze":
			fmt.Print(answer(m, hello))
			time.Sleep(testkit.Patience)
		}
	}
}

func playing(t *testing.T, folder string, env entry) Config {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	env["GORACE"] = "atexit_sleep_ms=0"
	return Config{Shared: entries{"s": {"command": self, "env": env}}.in(t, folder)}
}

// census counts processes. Each holds a connection to it for as long as it lives.
type census struct {
	testkit.Monitor
	address     string
	born, alive int
}

func newCensus(t *testing.T) *census {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	c := &census{address: listener.Addr().String()}
	var counting sync.WaitGroup
	counting.Go(func() {
		for line, err := listener.Accept(); err == nil; line, err = listener.Accept() {
			c.Do(func() { c.born++; c.alive++ })
			context.AfterFunc(t.Context(), func() { _ = line.Close() })
			counting.Go(func() {
				_, _ = io.Copy(io.Discard, line)
				c.Do(func() { c.alive-- })
			})
		}
	})
	t.Cleanup(func() { _ = listener.Close(); counting.Wait() })
	return c
}

func (c *census) await(t *testing.T, born, alive int) {
	t.Helper()
	var got [2]int
	if !c.Wait(t.Context(), func() bool { got = [2]int{c.born, c.alive}; return got == [2]int{born, alive} }) {
		t.Fatalf("born and alive: %v, want %d and %d", got, born, alive)
	}
}

func TestTurnsAndReloadsLeaveOneProcessTreeAndShutdownNone(t *testing.T) {
	t.Parallel()
	processes, folder := newCensus(t), t.TempDir()
	config := func(version int) Config {
		return playing(t, folder, entry{"ROLE": "wrapper", "CENSUS": processes.address, "VERSION": version})
	}
	r := serve(t, nil, config(1))
	r.await("", "s", is(Connected))
	first := r.call("", "s__state", "")
	has(t, first, "pid")
	for turn := range 50 {
		if turn == 25 {
			r.Configure(config(1))
		}
		same(t, r.call("", "s__state", ""), first)
	}
	processes.await(t, 3, 3)

	r.Configure(config(2))
	r.await("", "s", is(Connected))
	processes.await(t, 6, 3)

	has(t, r.call("", "s__die", ""), "may have taken effect")
	has(t, r.call("", "s__state", ""), "pid")
	processes.await(t, 9, 3)

	r.stop()
	processes.await(t, 9, 0)
}

func TestAChildThatMisbehaves(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]func(*testing.T, *rig){
		"dies": func(t *testing.T, r *rig) {
			has(t, r.call("", "s__die", ""), "its process has ended")
			has(t, r.await("", "s", is(Failed)).cause, "it ended with exit code 3. bad key [secret]")
			r.await("", "s", is(Connected))
		},
		"floods": func(t *testing.T, r *rig) {
			has(t, r.call("", "s__flood", ""), "more than 16 MiB")
			has(t, r.call("", "s__state", ""), "pid")
		},
		"does not answer": func(t *testing.T, r *rig) {
			ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
			defer cancel()
			_, err := run(ctx, r.tool("", "s__ignore"), "")
			has(t, err, "deadline")
			has(t, r.call("", "s__state", ""), "1 cancelled")
		},
		"does not read": func(t *testing.T, r *rig) {
			same(t, r.call("", "s__freeze", ""), "hello")
			ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
			defer cancel()
			_, err := run(ctx, r.tool("", "s__state"), `{"a":"`+strings.Repeat("x", maxArguments/2)+`"}`)
			has(t, err, "deadline")
			same(t, r.Status()[0].State, "connected")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := serve(t, nil, playing(t, t.TempDir(), entry{"ROLE": "server", "API_KEY": fakeToken}))
			r.await("", "s", is(Connected))
			test(t, r)
		})
	}
}

func TestAChildThatCannotStartSaysWhy(t *testing.T) {
	folder := t.TempDir()
	r := serve(t, nil, Config{
		Agents: map[string]Agent{"ann": {WorkFolder: folder + "/work"}},
		Shared: entries{"a": {"command": "./absent"}, "b": {"command": "true", "cwd": "nowhere"}, "c": {"command": "work/server"}}.in(t, folder),
	})
	for server, want := range map[string]string{"a": "/absent", "b": "/nowhere", "c": "an agent can change"} {
		has(t, r.await("", server, is(Failed)).cause, want)
	}
}
