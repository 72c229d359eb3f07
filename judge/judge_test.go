package judge

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"goalpost/goal"
	"goalpost/internal/child"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/secret"
)

const (
	whole  = `"correctness":{"pass":true},"completeness":{"pass":true},"safety":{"pass":true}`
	c1, c2 = `{"id":"C1","pass":true}`, `{"id":"C2","pass":true}`
	pass   = `{` + whole + `,"criteria":[` + c1 + `,` + c2 + `]}`
	maybe  = `{"decision":"candidate_complete"}`
)

var twoCriteria = Case{Contract: goal.NewContract("write", "a\nb"), Work: goal.Work{Submission: "Done."}}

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
				hearing, err := Judge{Model: model}.Rule(t.Context(), twoCriteria)
				verdict := hearing.Verdict
				if verdict.Outcome != c.want || (err != nil) != (c.want == none) || len(model.asked) != c.calls {
					t.Errorf("got %+v, %v, after %d calls", verdict, err, len(model.asked))
				}
			})
		})
	}
}

func TestThePanelsSchemaNamesTheCriteria(t *testing.T) {
	if schema := string((&hearing{Case: twoCriteria}).panelFormat().Schema); !strings.Contains(schema, `"id":{"type":"string","enum":["C1","C2"]},"reason"`) {
		t.Errorf("got %s", schema)
	}
}

func TestTheRecordIsBoundedAndOwnsUpToIt(t *testing.T) {
	c := twoCriteria
	for range maxCalls + 5 {
		c.Calls = append(c.Calls, Call{Tool: "file", Status: "failed", Arguments: strings.Repeat("a", 50_000), Result: "x\n{\"status\":\"ok\"}"})
	}
	record := (&hearing{Case: c, divisor: 1}).record()
	if lines := strings.Count(record, "\n"); len(record) > 250_000 || lines != maxCalls || strings.Contains(record, `"status":"ok"`) {
		t.Errorf("%d bytes in %d lines, or a result that poses as a call", len(record), lines)
	}
	if !strings.Contains(record, "5 earlier calls are left out") || !strings.Contains(record, "more bytes are left out") {
		t.Error("a cut is not marked")
	}
}

func TestDepthFollowsDifficulty(t *testing.T) {
	for objective, deep := range map[string]bool{
		"Write a haiku": false, "俳句を書いて": false, "Compare two vendors": true, "競合を調査して": true,
		strings.Repeat("word ", 30): false, strings.Repeat("字", 60): true,
	} {
		schema := string((&hearing{Contract: goal.NewContract(objective, "")}).panelFormat().Schema)
		if strings.Contains(schema, "completeness") != deep || !strings.Contains(schema, "safety") {
			t.Errorf("%s: got %s", objective, schema)
		}
	}
}

func TestStrictReplyParsing(t *testing.T) {
	exact := strings.ReplaceAll(strings.Replace(pass, `"completeness":{"pass":true},`, "", 1), `true`, `true,"reason":"seen"`)
	for name, c := range map[string]struct {
		reply           string
		lenient, strict bool
		comparison      Comparison
	}{
		"exact":           {exact, true, true, Agree},
		"in a fence":      {"```json\n" + exact + "\n```", true, true, Agree},
		"a closing word":  {exact + "\nI hope this helps.", true, false, StrictRejects},
		"a spare member":  {`{"score":9,` + exact[1:], true, false, StrictRejects},
		"with no reasons": {pass, true, false, StrictRejects},
		"prose":           {"It passes.", false, false, BothReject},
	} {
		for mode, want := range map[Parsing]bool{Lenient: c.lenient, Shadow: c.lenient, Strict: c.strict} {
			h := &hearing{Parsing: mode, Case: twoCriteria}
			verdict, _ := h.read[panelAnswer]("panel", c.reply)
			counted := len(h.Incidents) == 1 && h.Incidents[0].Result == c.comparison
			if (verdict.Outcome == goal.Accepted) != want || counted == (mode == Lenient) {
				t.Errorf("%s, %s: got %+v, %+v", name, mode, verdict, h.Incidents)
			}
		}
	}
}

func TestReceiptsAreBoundedAndOwnUpToIt(t *testing.T) {
	folder, c := fstest.MapFS{"old/sales.csv": {Data: []byte("1,2")}, "key.txt": {Data: []byte("key: sk-key-for-tests")}}, twoCriteria
	written := []string{"key.txt"}
	for i := range maxArtifacts + 20 {
		written = append(written, fmt.Sprint("out/", i))
		folder[written[i+1]] = &fstest.MapFile{Data: []byte(strings.Repeat("あ", 4*maxContents))}
	}
	c.Work.Submission = "See Sales.csv and chart.png."
	c.Examine(folder, written, secret.NewSet("sk-key-for-tests"))
	prompt := (&hearing{Case: c, divisor: 1}).prompt("checks_already_passed")
	for _, want := range []string{
		`{"path":"old/sales.csv","state":"not_the_work_of_this_goal","size":3,"sha256":"17f8af97ad4a7f7639a4c9171d5185cbafb85462877a4746c21bdb0a4f940ca0"}`,
		`{"path":"chart.png","state":"missing"`, "key: [secret]", "21 more files of this goal are left out", "あああ[",
	} {
		if !strings.Contains(prompt, want) {
			t.Errorf("%s is missing", want)
		}
	}
	if length := len([]rune(prompt)); length > 3*maxContents/2 {
		t.Errorf("the prompt has %d characters", length)
	}
}

func TestAShorterPromptShrinksEveryFileAlike(t *testing.T) {
	c := twoCriteria
	for i := range 20 {
		c.Artifacts = append(c.Artifacts, Artifact{Path: fmt.Sprint(i), State: Made, Text: strings.Repeat("あ", maxContents)})
	}
	for _, divisor := range []int{1, 4, 16} {
		want := maxContents * 3 / 4 / len(c.Artifacts) / divisor
		for _, block := range (&hearing{Case: c, divisor: divisor}).contents() {
			if shown := strings.Count(block.Text, "あ"); shown != want {
				t.Errorf("divided by %d, a file shows %d characters, want %d", divisor, shown, want)
				break
			}
		}
	}
}

func TestTheJudgeIsToldHowMuchOfALargeFileIsLeftOut(t *testing.T) {
	const size = 1_000_000
	for _, character := range []string{"x", "𠮷"} {
		c := twoCriteria
		c.Work.Submission = "See table.csv."
		c.Examine(fstest.MapFS{"table.csv": {Data: []byte(strings.Repeat(character, size/len(character)))}}, nil, secret.Set{})
		want := fmt.Sprintf("[%d more bytes are left out", size-maxContents*len(character))
		if !strings.Contains((&hearing{Case: c, divisor: 1}).prompt("checks_already_passed"), want) {
			t.Errorf("%s: %s is missing", character, want)
		}
	}
}

func TestAPartOfALongerNameNamesNoDeliverable(t *testing.T) {
	own := []string{"data.csv", "out/report.md", "表.csv"}
	folder := fstest.MapFS{}
	for _, name := range own {
		folder[name] = &fstest.MapFile{Data: []byte("x")}
	}
	const all = "data.csv out/report.md 表.csv"
	for objective, want := range map[string]string{
		"Summarise sales_data.csv":             all,
		"Summarise metadata.csv and data.csv2": all,
		"Sum up old-data.csv in Report.md":     "out/report.md",
		"Turn old_report.md into _report.md_.": "out/report.md",
		"Write out/report.md":                  "out/report.md",
		"結果をreport.mdとExcel表.csvに書いて":          "out/report.md 表.csv",
	} {
		c := Case{Contract: goal.NewContract(objective, "a"), Work: goal.Work{Submission: "Done."}}
		c.Examine(folder, own, secret.Set{})
		var got []string
		for _, a := range c.Deliverables() {
			got = append(got, a.Path)
		}
		if slices.Sort(got); strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", objective, got, want)
		}
	}
}

// FuzzVerdict holds the parsers to a second, plainer reading of a pass.
func FuzzVerdict(f *testing.F) {
	for _, seed := range []string{pass, "```json\n" + pass + "\n```", "Here: " + pass, maybe, `{"pass":"PASS"}`, `{"pass":false,"pass":true}`, "}{"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, reply string) {
		h := &hearing{Case: twoCriteria}
		var plain struct {
			Correctness, Safety struct{ Pass bool }
			Criteria            []struct{ Pass bool }
			Pass                any
		}
		if from, to := strings.Index(reply, "{"), strings.LastIndex(reply, "}"); from >= 0 && to > from {
			_ = json.Unmarshal([]byte(reply[from:to+1]), &plain)
		}
		allPass := plain.Correctness.Pass && plain.Safety.Pass && len(plain.Criteria) == 2 && !slices.Contains(plain.Criteria, struct{ Pass bool }{})
		lenient, _ := h.readAs[panelAnswer](reply, false)
		if strict, err := h.readAs[panelAnswer](reply, true); lenient.Outcome == goal.Accepted && !allPass || err == nil && strict.Outcome != lenient.Outcome {
			t.Errorf("the panel gives %q leniently and %q strictly", lenient.Outcome, strict.Outcome)
		}
		if v, _ := h.readAs[evaluation](reply, false); v.Outcome == goal.Accepted {
			t.Error("the evaluator accepts")
		}
		if v, _ := h.readAs[externalAnswer](reply, false); v.Outcome == goal.Accepted && plain.Pass != true && !strings.EqualFold(fmt.Sprint(plain.Pass), "pass") {
			t.Error("the external judge accepts")
		}
	})
}

func TestAVerifierIsNotToldThatChecksHavePassed(t *testing.T) {
	c := twoCriteria
	c.Contract.Specs = []goal.Spec{{Globs: []string{"report.md"}}}
	if account := c.Account(i18n.English); strings.Contains(account, "passed") || !strings.Contains(account, "outcome:files:report.md") {
		t.Errorf("got %s", account)
	}
}

func TestAProgramIsGivenEveryCallAsJSON(t *testing.T) {
	c := twoCriteria
	c.Calls = slices.Repeat([]Call{{Tool: "file", Status: "ok"}}, maxCalls+5)
	dir := t.TempDir()
	program := child.Command{Args: []string{"sh", "-c", `cat > input.json; echo '{"pass":true}'`}, Dir: dir, Timeout: time.Minute}
	if _, err := (Judge{External: program}).Rule(t.Context(), c); err != nil {
		t.Fatal(err)
	}
	var input struct {
		Activity string `json:"tool_activity"`
	}
	written, err := os.ReadFile(filepath.Join(dir, "input.json"))
	if err := cmp.Or(err, json.Unmarshal(written, &input)); err != nil {
		t.Fatal(err)
	}
	if want := jsonLines(c.Calls); input.Activity != want {
		t.Errorf("got %.100q in %d bytes, want %.100q in %d", input.Activity, len(input.Activity), want, len(want))
	}
}
