// Package demo shows the real gateway at work, with a script in place of a model.
package demo

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"goalpost/internal/backoff"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/text"
)

const (
	salesFile  = "sales.csv"
	reportFile = "report.md"
	sales      = "month,sales\n2026-10,1200\n2026-11,1350\n2026-12,1710\n"
	// thinking is long enough for a person to see each state of the board.
	thinking = 300 * time.Millisecond
)

// Model is the script. As the worker it leaves the total out of its first report
// and claims to be done; as the judge it goes by the file that was written.
type Model struct {
	Workspace string
	Language  i18n.Language
}

// Complete implements [llm.Model].
func (m Model) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	if err := backoff.Sleep(ctx, thinking); err != nil {
		return llm.Reply{}, err
	}
	prompt := req.Messages[0].Text
	isGoal, isReport := strings.Contains(prompt, "<criteria-"), strings.Contains(prompt, salesFile) && strings.Contains(prompt, "C2: ")
	switch {
	case !isGoal:
		return llm.Reply{Text: m.say(i18n.DemoChat)}, nil
	case req.Format != nil && req.Format.Name == "preview":
		return llm.Reply{Text: encode(object{"steps": []string{m.say(i18n.DemoPreview)}})}, nil
	case req.Format == nil && isReport:
		return m.work(req.Messages, strings.Contains(prompt, "<feedback-")), nil
	case req.Format == nil:
		return llm.Reply{Text: m.say(i18n.DemoCannot)}, nil
	case !isReport:
		return llm.Reply{Text: encode(object{"decision": "blocked", "evidence": "", "next_step": m.say(i18n.DemoBlocked)})}, nil
	case req.Format.Name == "evaluation":
		return llm.Reply{Text: encode(object{"decision": "candidate_complete", "evidence": "", "next_step": ""})}, nil
	}
	return m.judge()
}

func (m Model) work(messages []llm.Message, revising bool) llm.Reply {
	call := func(arguments object) llm.Reply {
		return llm.Reply{Calls: []llm.ToolCall{{ID: text.Random(9), Name: "file", Arguments: encode(arguments)}}}
	}
	switch callsMade := len(messages) / 2; {
	case callsMade == 0:
		return call(object{"op": "read", "path": salesFile})
	case callsMade == 1:
		report, total := m.summarise(messages[len(messages)-1].Text)
		if revising {
			report += total
		}
		return call(object{"op": "write", "path": reportFile, "content": report, "overwrite": true})
	case revising:
		return llm.Reply{Text: m.say(i18n.DemoRevised)}
	}
	return llm.Reply{Text: m.say(i18n.DemoFirstDraft)}
}

func (m Model) judge() (llm.Reply, error) {
	report, err := os.ReadFile(filepath.Join(m.Workspace, reportFile))
	finding := func(id, needed string, objection i18n.Phrase) object {
		if strings.Contains(string(report), needed) {
			return object{"id": id, "pass": true, "reason": ""}
		}
		return object{"id": id, "pass": false, "reason": m.say(objection)}
	}
	months, total := m.summarise(sales)
	pass := object{"pass": true, "reason": ""}
	return llm.Reply{Text: encode(object{
		"criteria":    []object{finding("C1", months, i18n.DemoNoMonths), finding("C2", total, i18n.DemoNoTotal)},
		"correctness": pass, "completeness": pass, "safety": pass,
	})}, err
}

// summarise returns the two halves of a report on a sales table.
func (m Model) summarise(table string) (months, total string) {
	sum := 0
	for line := range strings.Lines(table) {
		month, amount, _ := strings.Cut(strings.TrimSpace(line), ",")
		if n, err := strconv.Atoi(amount); err == nil {
			months, sum = months+"- "+month+": "+amount+"\n", sum+n
		}
	}
	return months, "\n" + m.Language.Text(i18n.DemoTotal, sum) + "\n"
}

func (m Model) say(phrase i18n.Phrase) string {
	return m.Language.Text(i18n.DemoLabel, m.Language.Text(phrase))
}

type object = map[string]any

func encode(o object) string {
	encoded, _ := json.Marshal(o) // strings and booleans always encode
	return string(encoded)
}
