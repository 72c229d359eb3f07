package goal

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

var update = flag.Bool("update", false, "rewrite the results in testdata")

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// TestScripts plays testdata/*.txt. A line is a comment, an event, or, behind a
// tab, what the event above it must lead to. "@N" sends an event for attempt or
// pause N instead of the current one. Goals get 3 rounds and 24 hours.
func TestScripts(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatal("no scripts", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			want, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			got := play(t, string(want))
			if *update {
				if err := os.WriteFile(path, []byte(got), 0o600); err != nil {
					t.Fatal(err)
				}
			} else if got != string(want) {
				t.Errorf("the script now plays as follows (-update rewrites it):\n%s", got)
			}
		})
	}
}

func play(t *testing.T, script string) string {
	var out strings.Builder
	var g Goal
	now := epoch
	for line := range strings.Lines(script) {
		if strings.HasPrefix(line, "\t") {
			continue
		}
		out.WriteString(line)
		verb, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		var effects []Effect
		switch verb {
		case "", "#":
			continue
		case "wait":
			d, err := time.ParseDuration(rest)
			if err != nil {
				t.Fatal(err)
			}
			now = now.Add(d)
			continue
		case "new":
			g, effects = New("g1", NewContract(rest, ""), Limits{Rounds: 3, WallClock: 24 * time.Hour}, now)
		default:
			g, effects = g.Apply(now, parseEvent(t, g, verb, rest))
		}
		fmt.Fprintf(&out, "\t%s\n", describe(g, effects))
	}
	return out.String()
}

func parseEvent(t *testing.T, g Goal, verb, rest string) Event {
	attempt, pause := g.Attempt, g.LastPause
	if name, number, ok := strings.Cut(verb, "@"); ok {
		n, _ := strconv.Atoi(number)
		verb, attempt, pause = name, Attempt(n), PauseID(n)
	}
	switch verb {
	case "admit":
		return Admitted{}
	case "submit", "submit-after-writing":
		return Submitted{attempt, rest, verb != "submit"}
	case "accepted", "rejected", "obstructed", "garbled":
		return Judged{attempt, Verdict{Outcome: Outcome(verb), Feedback: rest}}
	case "fail", "dead-end":
		return Failed{Attempt: attempt, Reason: PauseReason(rest), DeadEnd: verb == "dead-end"}
	case "alarm":
		return AlarmRang{}
	case "stop":
		return Stopped{"owner"}
	case "decide":
		return Decided{pause, Choice(rest), "owner"}
	}
	t.Fatalf("unknown event %q", verb)
	return nil
}

func describe(g Goal, effects []Effect) string {
	if len(effects) == 0 {
		return "ignored"
	}
	state := string(g.State)
	if g.State == NeedsHuman {
		state += " (" + string(g.Pause.Reason) + ")"
	}
	if by := g.EndedBy + g.Pause.TakenBy; by != "" {
		state += " by " + by
	}
	var names []string
	for _, effect := range effects {
		name := strings.TrimPrefix(fmt.Sprintf("%T", effect), "goal.")
		switch e := effect.(type) {
		case Redraw:
			continue
		case SetAlarm:
			name += fmt.Sprintf("{%.0fh}", e.At.Sub(epoch).Hours())
		case RunWorker, RunJudge, Ask:
			name += fmt.Sprint(e)
		}
		names = append(names, name)
	}
	return fmt.Sprintf("%s, round %d of %d: %s", state, g.Round, g.RoundCap, strings.Join(names, " "))
}
