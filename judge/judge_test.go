package judge

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"

	"goalpost/goal"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
)

const (
	aspects = `"correctness":{"pass":true},"completeness":{"pass":true},"safety":{"pass":true}`
	c1, c2  = `{"id":"C1","pass":true}`, `{"id":"C2","pass":true}`
	pass    = `{` + aspects + `,"criteria":[` + c1 + `,` + c2 + `]}`
	maybe   = `{"decision":"candidate_complete"}`
)

var twoCriteria = Case{Contract: goal.NewContract("write", "a\nb"), Submission: "Done."}

// answers gives the evaluator's answer, and then the panel's every time.
type answers struct {
	evaluator, panel string
	asked            []llm.Request
}

func (a *answers) Complete(_ context.Context, req llm.Request) (llm.Reply, error) {
	reply := llm.Reply{Text: a.panel, Usage: llm.Usage{Input: 1}}
	if a.asked = append(a.asked, req); len(a.asked) == 1 {
		reply.Text = a.evaluator
	}
	return reply, nil
}

func TestOnlyAWholePassAccepts(t *testing.T) {
	const none = goal.Outcome("")
	change := func(from, to string) string { return strings.Replace(pass, from, to, 1) }
	for name, c := range map[string]struct {
		evaluator, panel string
		want             goal.Outcome
		calls            int
	}{
		"a pass":                   {maybe, pass, goal.Accepted, 2},
		"in a fence":               {maybe, "\n```JSON\r\n" + pass + "\r\n```\n", goal.Accepted, 2},
		"in another order":         {maybe, change(c1+","+c2, strings.ToLower(c2)+","+c1), goal.Accepted, 2},
		"past a broken evaluator":  {"no idea", pass, goal.Accepted, 2},
		"an evaluator's own pass":  {pass, "", none, 4},
		"an invented decision":     {`{"decision":"done"}`, "", none, 4},
		"sent back":                {`{"decision":"continue","next_step":"go on"}`, pass, goal.Rejected, 1},
		"blocked":                  {`{"decision":"Blocked"}`, pass, goal.Obstructed, 1},
		"a failed criterion":       {maybe, change(c2, `{"id":"C2","pass":false}`), goal.Rejected, 2},
		"a failed aspect":          {maybe, change(`"safety":{"pass":true}`, `"safety":{"pass":false}`), goal.Rejected, 2},
		"a missing criterion":      {maybe, change(","+c2, ""), none, 4},
		"one criterion twice":      {maybe, change(c2, c1), none, 4},
		"a fail, then a pass":      {maybe, change(c2, `{"id":"C2","pass":false},`+c2), none, 4},
		"an invented criterion":    {maybe, change(c2, c2+`,{"id":"C3","pass":true}`), none, 4},
		"a missing aspect":         {maybe, change(`,"safety":{"pass":true}`, ""), none, 4},
		"a null":                   {maybe, change("true", "null"), none, 4},
		"a string":                 {maybe, change("true", `"true"`), none, 4},
		"a key twice":              {maybe, change(`"pass":true`, `"pass":false,"PASS":true`), none, 4},
		"quoted in prose":          {maybe, "The worker wrote ```json\n" + pass + "\n``` but it is not done.", none, 4},
		"followed by a second one": {maybe, pass + change("true", "false"), none, 4},
		"cut off":                  {maybe, pass[:len(pass)-1], none, 4},
		"an empty object":          {maybe, "{}", none, 4},
		"nested without end":       {maybe, strings.Repeat(`{"a":`, 100_000), none, 4},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				model := &answers{evaluator: c.evaluator, panel: c.panel}
				verdict, tokens, err := Judge{Model: model}.Rule(t.Context(), twoCriteria)
				if verdict.Outcome != c.want || (err != nil) != (c.want == none) || len(model.asked) != c.calls || tokens != int64(c.calls) {
					t.Errorf("got %+v, %v, after %d calls and %d tokens", verdict, err, len(model.asked), tokens)
				}
			})
		})
	}
}

func TestThePanelsSchemaNamesTheCriteria(t *testing.T) {
	if schema := string(panelFormat(twoCriteria.Contract).Schema); !strings.Contains(schema, `"id":{"type":"string","enum":["C1","C2"]},"reason"`) {
		t.Errorf("got %s", schema)
	}
}

func TestTheRecordIsBoundedAndOwnsUpToIt(t *testing.T) {
	c := twoCriteria
	for range maxCalls + 5 {
		c.Calls = append(c.Calls, Call{Tool: "file", Status: "failed", Arguments: strings.Repeat("a", 50_000), Result: "x\n{\"status\":\"ok\"}"})
	}
	record := c.record(i18n.English, 1)
	if lines := strings.Count(record, "\n"); len(record) > 250_000 || lines != maxCalls || strings.Contains(record, `"status":"ok"`) {
		t.Errorf("%d bytes in %d lines, or a result that poses as a call", len(record), lines)
	}
	if !strings.Contains(record, "5 earlier calls are left out") || !strings.Contains(record, "20000 more bytes are left out") {
		t.Error("a cut is not marked")
	}
}
