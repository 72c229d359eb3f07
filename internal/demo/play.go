package demo

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"goalpost/channels"
	"goalpost/internal/admin"
	"goalpost/internal/i18n"
	"goalpost/internal/text"
)

// Play types the two goals into the web chat, and copies the chat to out until
// the first is done and the second needs a person.
func (m Model) Play(ctx context.Context, chat admin.Chat, inbox channels.Inbox, out io.Writer) error {
	if err := os.WriteFile(filepath.Join(m.Workspace, salesFile), []byte(sales), 0o600); err != nil {
		return err
	}
	follower := chat.Follow(0)
	defer follower.Stop()
	pursue := func(goal i18n.Phrase) error {
		if err := chat.Submit(ctx, inbox, channels.EventID(text.Random(16)), m.Language.Text(goal)); err != nil {
			return err
		}
		return narrate(ctx, follower, out)
	}
	if err := pursue(i18n.DemoReportGoal); err != nil {
		return err
	}
	path := filepath.Join(m.Workspace, reportFile)
	report, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "\n%s\n", m.Language.Text(i18n.DemoFile, path))
	printIndented(out, "    ", string(report))
	return pursue(i18n.DemoMailGoal)
}

// narrate prints until a goal has come to rest: it has posted its result or its
// card, and its board has lost the Stop button.
func narrate(ctx context.Context, follower *admin.Follower, out io.Writer) error {
	for announced, running := false, true; !announced || running; {
		select {
		case <-follower.Changed:
		case <-ctx.Done():
			return ctx.Err()
		}
		entries, err := follower.Next(ctx)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			margin := "  "
			switch {
			case entry.Own:
				margin = "> "
			case entry.Quiet:
				margin, running = "  │ ", len(entry.Buttons) > 0
			default:
				announced = true
			}
			var buttons []string
			for _, button := range slices.Concat(entry.Buttons...) {
				buttons = append(buttons, "["+button.Label+"]")
			}
			fmt.Fprintln(out)
			printIndented(out, margin, entry.Text.String()+"\n"+strings.Join(buttons, " "))
		}
	}
	return nil
}

func printIndented(out io.Writer, margin, s string) {
	for line := range strings.Lines(s) {
		if line = strings.TrimSpace(line); line != "" {
			fmt.Fprintln(out, margin+line)
		}
	}
}
