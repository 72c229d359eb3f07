package doctor

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"goalpost/internal/safely"
	"goalpost/internal/secret"
	"goalpost/internal/text"
)

const (
	progressEvery = 3 * time.Second
	// grace is how long a check may take to clean up once its time is over.
	grace = 3 * time.Second
	// maxText keeps a server's error page from filling the screen.
	maxText = 600
)

// Check looks at one thing.
type Check struct {
	Name string
	Run  func(context.Context) []Finding
}

// Report prints findings, and counts them.
type Report struct {
	Out     io.Writer
	Secrets secret.Set
	// Timeout bounds each check.
	Timeout time.Duration

	Warnings, Failures int
}

// Run runs the checks at once, prints each as it ends, and returns the worst level
// found. Once ctx has ended it prints no more.
func (r *Report) Run(ctx context.Context, checks ...Check) (worst Level) {
	type result struct {
		name     string
		findings []Finding
	}
	results := make(chan result)
	var waiting []string
	for _, check := range checks {
		waiting = append(waiting, check.Name)
		go func() { results <- result{check.Name, r.bounded(ctx, check)} }()
	}
	progress := time.NewTicker(progressEvery)
	defer progress.Stop()
	for len(waiting) > 0 {
		select {
		case <-progress.C:
			fmt.Fprintln(r.Out, "...   waiting for", strings.Join(waiting, ", "))
		case done := <-results:
			at := slices.Index(waiting, done.name)
			if waiting = slices.Delete(waiting, at, at+1); ctx.Err() != nil {
				continue
			}
			for _, finding := range done.findings {
				r.print(done.name, finding)
				worst = max(worst, finding.Level)
			}
		}
	}
	return worst
}

// bounded returns also if the check does not, as when a keyring waits to be unlocked.
func (r *Report) bounded(ctx context.Context, check Check) []Finding {
	ctx, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	ended := make(chan []Finding, 1)
	go func() {
		if err := safely.Do(func() error { ended <- check.Run(ctx); return nil }); err != nil {
			ended <- Unusable.Says("the check broke down: %v", err).Alone()
		}
	}()
	select {
	case findings := <-ended:
		if ctx.Err() == nil {
			return findings
		}
	case <-ctx.Done():
		select {
		case <-ended:
		case <-time.After(grace):
		}
	}
	return Unusable.Says("no answer within %s", r.Timeout).Remedy("Check that it is up and can be reached from here. If it is only slow, give a longer --timeout.").Alone()
}

func (r *Report) print(name string, f Finding) {
	label := "ok"
	switch {
	case f.Level >= Faulty:
		label = "FAIL"
		r.Failures++
	case f.Level == Doubtful:
		label = "warn"
		r.Warnings++
	}
	fmt.Fprintf(r.Out, "%-4s  %s: %s\n", label, name, text.Clip(text.Printable(r.Secrets.Hide(f.Text)), maxText))
	if f.Fix != "" {
		fmt.Fprintln(r.Out, "      Fix:", text.Printable(r.Secrets.Hide(f.Fix)))
	}
}
