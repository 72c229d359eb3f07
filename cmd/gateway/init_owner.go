package main

import (
	"context"
	"fmt"
	"time"

	"github.com/rs/zerolog"

	"goalpost/channels"
	"goalpost/dispatch/pairing"
	"goalpost/internal/backoff"
	"goalpost/internal/config"
	"goalpost/internal/prompt"
	"goalpost/internal/text"
)

const visitorPoll = 100 * time.Millisecond

// awaitOwner runs the gateway until the operator has confirmed someone who wrote to the bot.
// It is the real one, so that no message that it takes from the platform is lost.
func (w *wizard) awaitOwner(ctx context.Context, home string, settings config.Config) error {
	s, name := newSetup(home, settings), channels.Name(w.draft.Platform)
	s.log = newLogger(s.secrets).Level(zerolog.WarnLevel)
	s.connect()
	outcome := prompt.ErrCancelled
	err := s.serve(ctx, func(ctx context.Context, r running) error {
		owned, err := r.gateway.HasOwner(ctx, name)
		if outcome = err; owned {
			fmt.Println("The bot has an owner already. `gateway pair` lists who is paired.")
		} else if err == nil {
			outcome = w.pairVisitor(ctx, r, name)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return outcome
}

func (w *wizard) pairVisitor(ctx context.Context, r running, name channels.Name) error {
	fmt.Println("\nNow write to the bot, which answers with a code. Waiting; Ctrl-C leaves this for later.")
	asked := map[pairing.Code]bool{}
	for backoff.Sleep(ctx, visitorPoll) == nil {
		waiting, _, err := r.gateway.Pairings(ctx)
		if err != nil {
			return err
		}
		for _, v := range waiting {
			if asked[v.Code] || v.Person.Channel != name {
				continue
			}
			asked[v.Code] = true
			// Anybody may have written, and a name proves nothing. Only the code does.
			fmt.Printf("%s (%s) wrote, and was given the code %s.\n", text.Printable(v.Person.Name), v.Person.Account(), v.Code)
			if yes, err := w.terminal.Confirm(ctx, "Is that the code that you were given", ""); err != nil {
				return err
			} else if !yes {
				fmt.Println("They are not let in. Still waiting.")
				continue
			}
			if _, _, err = r.gateway.Pair(ctx, string(v.Code), pairing.AsOwner); err == nil {
				fmt.Printf("%s is the owner.\n", v.Person.Account())
			}
			return err
		}
	}
	return prompt.ErrCancelled
}
