package main

import (
	"io"
	"os"
	"strings"
	"sync"

	"github.com/creack/pty"

	"goalpost/internal/testkit"
)

// dialogue is a command on a pseudo-terminal.
type dialogue struct {
	*install
	keyboard *os.File
	screen   testkit.Output
	asked    map[string]int
	// exit waits for the command and for all that it wrote.
	exit func() (code int)
}

func (i *install) converse(args string) *dialogue {
	i.Helper()
	cmd := i.command(strings.Fields(args)...)
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 50, Cols: 200})
	i.must(err)
	d := &dialogue{install: i, keyboard: terminal, asked: map[string]int{}}
	var reading sync.WaitGroup
	reading.Go(func() { _, _ = io.Copy(&d.screen, terminal) }) // which ends with an error, when the command does
	d.exit = sync.OnceValue(func() int {
		_ = cmd.Wait()
		reading.Wait()
		terminal.Close()
		return cmd.ProcessState.ExitCode()
	})
	i.Cleanup(func() { d.exit() })
	return d
}

// sees waits for a text to show once more than it has been waited for.
func (d *dialogue) sees(text string) {
	d.Helper()
	if d.asked[text]++; !d.screen.AwaitTimes(d.Context(), text, d.asked[text]) {
		d.Fatalf("the terminal never showed %q:\n%s", text, &d.screen)
	}
}

func (d *dialogue) answer(question, keys string) {
	d.Helper()
	d.sees(question)
	_, err := d.keyboard.WriteString(keys)
	d.must(err)
}

func (d *dialogue) ends(code int, last string) {
	d.Helper()
	if d.sees(last); d.exit() != code {
		d.Errorf("exit code %d, want %d:\n%s", d.exit(), code, &d.screen)
	}
}
