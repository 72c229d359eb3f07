package admin

import (
	"strconv"
	"strings"

	"goalpost/dispatch/command"
	"goalpost/dispatch/goals"
	"goalpost/goal"
)

const diffsOnPage = 20

type changesPage struct {
	goals.Comparison
	ID    goal.ID
	Files []diff
}

type diff struct {
	Heading string
	// Runs are stretches of lines that start alike.
	Runs []run
}

type run struct{ Kind, Text string }

var lineKinds = map[byte]string{'+': "added", '-': "removed", '@': "hunk"}

func runsOf(hunks string) (runs []run) {
	var from, at int
	for line := range strings.Lines(hunks) {
		if kind := lineKinds[line[0]]; at == 0 || kind != runs[len(runs)-1].Kind {
			runs, from = append(runs, run{Kind: kind}), at
		}
		at += len(line)
		runs[len(runs)-1].Text = hunks[from:at]
	}
	return runs
}

func (h *Handler) changes(v *visit) any {
	from, _ := strconv.Atoi(v.query("from"))
	changes, found := h.Inbox.Goals.Compare(v.tx, goalOf(v.Request), max(0, from), diffsOnPage)
	if !found {
		return h.notFound(v)
	}
	p := changesPage{ID: goalOf(v.Request), Comparison: changes}
	for _, d := range changes.Diffs {
		p.Files = append(p.Files, diff{d.Heading, runsOf(d.Hunks())})
	}
	return p
}

// undo asks for the card that lists what would be put back.
func (h *Handler) undo(f form) (outcome, error) {
	result, err := h.command(f, command.Command{Kind: command.GoalUndo, Goal: goalOf(f.Request)})
	if result.Notice == "" {
		result.Next = "/"
	}
	return result, err
}
