//go:build unix

package child

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"
)

func start(t *testing.T, command Command) *Process {
	t.Helper()
	process, err := command.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { process.Stop() })
	return process
}

func TestAProcessAnswersAndEndsWithItsInput(t *testing.T) {
	command := shell(`read name; echo "$GREETING $name"; cat; echo "bye $name" >&2; exit 4`)
	command.Env = []string{"GREETING=hello"}
	process := start(t, command)
	fmt.Fprintln(process.Stdin, key)
	if line, err := bufio.NewReader(process.Stdout).ReadString('\n'); line != "hello "+key+"\n" {
		t.Errorf("got %q, %v", line, err)
	}
	for range 2 {
		if result := process.Stop(); result != (Result{Stderr: "bye [secret]\n", Code: 4}) {
			t.Errorf("got %+v", result)
		}
	}
}

func TestWhatAProcessWroteCanBeReadAfterItsEnd(t *testing.T) {
	process := start(t, shell("echo last words"))
	<-process.Done()
	if output, err := io.ReadAll(process.Stdout); string(output) != "last words\n" {
		t.Errorf("got %q, %v", output, err)
	}
}

func TestAMissingProgramDoesNotStart(t *testing.T) {
	if _, err := (Command{Args: []string{"no-such-program"}}).Start(); !errors.Is(err, exec.ErrNotFound) {
		t.Errorf("got %v", err)
	}
}

// wrapper ignores its input, and has a child. Both hold the pipe "alive" open.
const wrapper = "exec 3>alive; sleep 1000 & echo started; wait"

func TestStopEndsAProcessThatIgnoresItsInput(t *testing.T) {
	command := shell(wrapper)
	var ended func()
	command.Dir, ended = watched(t)
	process := start(t, command)
	if _, err := bufio.NewReader(process.Stdout).ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	if result := process.Stop(); result.Code != -1 {
		t.Errorf("got %+v", result)
	}
	ended()
}

func TestDescendantsDieWithAKilledGateway(t *testing.T) {
	if dir := os.Getenv("GATEWAY_IN"); dir != "" {
		command := shell(wrapper)
		command.Dir = dir
		_, _ = io.Copy(os.Stdout, start(t, command).Stdout)
		return
	}
	dir, ended := watched(t)
	gateway := exec.CommandContext(t.Context(), os.Args[0], "-test.run", t.Name()) //nolint:gosec // this test
	gateway.Env = append(os.Environ(), "GATEWAY_IN="+dir)
	output, _ := gateway.StdoutPipe()
	if err := gateway.Start(); err != nil {
		t.Fatal(err)
	}
	if line, err := bufio.NewReader(output).ReadString('\n'); line != "started\n" {
		t.Errorf("got %q, %v", line, err)
	}
	_ = gateway.Process.Kill()
	_ = gateway.Wait()
	ended()
}
