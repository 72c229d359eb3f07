package main

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/mattn/go-isatty"
	"golang.org/x/time/rate"

	"goalpost/internal/i18n"
)

// byteProgress shows on a terminal how much has been written to it.
type byteProgress struct {
	terminal io.Writer
	// total is 0 if it is not known.
	done, total int64
	redraw      rate.Sometimes
}

func newByteProgress(total int64) *byteProgress {
	p := &byteProgress{terminal: io.Discard, total: total, redraw: rate.Sometimes{Interval: 200 * time.Millisecond}}
	if isatty.IsTerminal(os.Stderr.Fd()) {
		p.terminal = os.Stderr
	}
	return p
}

func (p *byteProgress) Write(content []byte) (int, error) {
	p.done += int64(len(content))
	p.redraw.Do(func() {
		fmt.Fprintf(p.terminal, "\r%s MB", i18n.English.Number(p.done/1e6))
		if p.total > 0 {
			fmt.Fprintf(p.terminal, " (%d%%)", 100*p.done/p.total)
		}
	})
	return len(content), nil
}

func (p *byteProgress) clear() { fmt.Fprintf(p.terminal, "\r%24s\r", "") }
