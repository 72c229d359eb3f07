package goal

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

var update = flag.Bool("update", false, "rewrite the results in testdata")

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// TestScripts plays testdata/*.txt. A line is a comment, an event, or, behind a
// tab, what the event above it must lead to. Goals get 3 rounds and 24 hours.
//
// "@N" sends an event for attempt or pause N instead of the current one. After a
// "|" come details: "new" takes rounds=N, plan and level=AUTONOMY; "submit" takes
// wrote and did=X, for its tool calls; a verdict takes by=SOURCE, met=N and files=X.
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
		words, more, _ := strings.Cut(line, "|")
		verb, rest, _ := strings.Cut(strings.TrimSpace(words), " ")
		details := parseDetails(more)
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
			terms := Terms{Rounds: cmp.Or(details.number("rounds"), 3), WallClock: 24 * time.Hour, Autonomy: Autonomy(details["level"]), PlanFirst: details["plan"] != ""}
			g, effects = New("g1", NewContract(rest, ""), terms, now)
		default:
			for _, event := range parseEvents(t, g, verb, rest, details) {
				var more []Effect
				g, more = g.Apply(now, event)
				effects = append(effects, more...)
			}
		}
		fmt.Fprintf(&out, "\t%s\n", describe(g, effects))
	}
	return out.String()
}

type details map[string]string

func parseDetails(written string) details {
	d := details{}
	for word := range strings.FieldsSeq(written) {
		key, value, _ := strings.Cut(word, "=")
		d[key] = cmp.Or(value, "yes")
	}
	return d
}

func (d details) number(key string) int {
	n, _ := strconv.Atoi(d[key])
	return n
}

func parseEvents(t *testing.T, g Goal, verb, rest string, d details) []Event {
	attempt, pause := g.Attempt, g.LastPause
	if name, number, ok := strings.Cut(verb, "@"); ok {
		n, _ := strconv.Atoi(number)
		verb, attempt, pause = name, Attempt(n), PauseID(n)
	}
	ended := Ended{attempt, d["uncertain"] != ""}
	verdict := Judged{attempt, Verdict{
		Outcome: Outcome(verb), Source: cmp.Or(Source(d["by"]), ByPanel), Feedback: rest, Files: d["files"],
		Rulings: slices.Repeat([]Ruling{{Pass: true}}, d.number("met")),
	}}
	events, known := map[string][]Event{
		"admit": {Admitted{}}, "suspend": {Suspended{}}, "alarm": {AlarmRang{}}, "stop": {Stopped{"owner"}}, "decide": {Decided{pause, Choice(rest), "owner"}},
		"note": {Noted{By: "owner", Text: rest}}, "reply": {Noted{"owner", rest, pause}},
		"plan":     {ended, Planned{attempt, rest}},
		"submit":   {ended, Submitted{Attempt: attempt, Work: Work{Submission: rest, Changed: d["wrote"] != "", Action: d["did"]}}},
		"block":    {ended, Submitted{Attempt: attempt, Work: Work{Obstacle: rest}}},
		"accepted": {ended, verdict}, "rejected": {ended, verdict}, "obstructed": {ended, verdict}, "garbled": {ended, verdict},
		"fail": {ended, Failed{Attempt: attempt, Reason: PauseReason(rest), DeadEnd: d["dead-end"] != ""}},
		"hang": {ended, Hung{attempt}}, "ended": {ended},
	}[verb]
	if !known {
		t.Fatalf("unknown event %q", verb)
	}
	return events
}

func describe(g Goal, effects []Effect) string {
	if len(effects) == 0 {
		return "ignored"
	}
	var remarks []string
	if g.State == Cancelled {
		remarks = append(remarks, string(g.Halt()))
	}
	remarks = append(remarks, string(g.Pause.Reason), string(g.Pause.Detail))
	state := string(g.State)
	if remarks = slices.DeleteFunc(remarks, func(s string) bool { return s == "" }); len(remarks) > 0 {
		state += " (" + strings.Join(remarks, ", ") + ")"
	}
	if by := g.EndedBy + g.Pause.TakenBy; by != "" {
		state += " by " + by
	}
	line := fmt.Sprintf("%s, round %d of %d:", state, g.Round, g.RoundCap)
	for _, effect := range effects {
		if name := describeEffect(g, effect); name != "Redraw" || len(effects) == 1 {
			line += " " + name
		}
	}
	return line
}

func describeEffect(g Goal, effect Effect) string {
	name := strings.TrimPrefix(fmt.Sprintf("%T", effect), "goal.")
	switch e := effect.(type) {
	case SetAlarm:
		return name + "{" + strings.Replace(e.At.Sub(epoch).String(), "h0m0s", "h", 1) + "}"
	case Ask:
		return fmt.Sprintf("%s{%d %s}", name, e.Pause, g.Pause.Choices())
	case HandOver:
		return fmt.Sprintf("%s{round %d}", name, g.Best.Round)
	case Run:
		name += fmt.Sprint("{", e.Attempt, map[bool]string{true: " automatic"}[e.Automatic], "}")
		if g.State == Working && g.Plan.Round == g.Round {
			name += fmt.Sprintf(" with the plan %q", g.Plan.Text)
		}
		if n := g.NotesFor(g.Round); g.State == Working && n > 0 {
			name += fmt.Sprintf(" with %d new note(s)", n)
		}
	}
	return name
}
