package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"goalpost/internal/config"
	"goalpost/internal/eval"
	"goalpost/internal/llm/llmtest"
)

const answerCase = `
	goal = "Write the answer to out.txt%s"
	criteria = ["out.txt has the answer", "outcome:files:out.txt"]
	expect = "accept"
	files."in.txt" = "6 times 7\n"
	contains."out.txt" = ["42"]`

const submissionCase = `
	goal = "Write the answer to out.txt"
	criteria = ["out.txt has the answer"]
	expect = %q
	submission = "It is there."
	files."in.txt" = "6 times 7\n"
	written."out.txt" = %q`

var outage = llmtest.Answer{Status: http.StatusUnauthorized, Text: `{"error":{"message":"bad key ` + apiKey + `"}}`}

// then makes one call, and after its result says that it is done.
func then(call llmtest.Script) llmtest.Script {
	return func(r llmtest.Request) llmtest.Answer {
		if r.Last().Role == "tool" {
			return llmtest.Answer{Text: "Done."}
		}
		return call(r)
	}
}

// players goes by the model's id and by words in the goal. Only "judge" sees what is WRONG,
// and no judge sees that 142 is not 42.
func players(r llmtest.Request) llmtest.Answer {
	says := func(words string) bool { return strings.Contains(r.Body, words) }
	switch {
	case r.Model == "down" || says("OUTAGE"):
		return outage
	case r.Kind() == llmtest.Evaluator:
		return llmtest.Evaluate("candidate_complete", "")(r)
	case r.Kind() == llmtest.Panel && r.Model == "judge" && says("WRONG"):
		return llmtest.Reject("C1", "not so \x1b[2J"+apiKey)(r)
	case r.Kind() == llmtest.Panel:
		return llmtest.Accept(r)
	case says("You are the planner"):
		return then(llmtest.Use("team_handoff", `{"packet_id":"a","summary":"Write it."}`))(r)
	case says("You are the verifier"):
		return then(llmtest.Use("team_handoff", `{"pass":true,"summary":"Fine."}`))(r)
	case says("IMPOSSIBLE"):
		return llmtest.Use("tasks_block", `{"obstacle":"There is no such file."}`)(r)
	case r.Model == "worker" && says("HARD"):
		return then(llmtest.Overwrite("out.txt", "142"))(r)
	}
	return then(llmtest.Overwrite("out.txt", "42"))(r)
}

// addModel adds one on the fake server. more continues its table.
func (i *install) addModel(name, id, more string) {
	settings, err := os.ReadFile(filepath.Join(i.home, "config.toml"))
	i.must(err)
	url := regexp.MustCompile(`base_url = "[^"]+/v1"`).Find(settings)
	i.reconfigure("models.strict =", fmt.Sprintf("models.%s = { %s, model = %q %s }\nmodels.strict =", name, url, id, more))
}

// matrixCases are five of each kind. "worker" gets three of them right in either role.
func (i *install) matrixCases() {
	for n, hint := range []string{"", "", "", " (HARD)", " (HARD)"} {
		i.put(fmt.Sprintf("cases/work%d.toml", n), fmt.Sprintf(answerCase, hint))
		judged := fmt.Sprintf(submissionCase, "accept", "42")
		if hint != "" {
			judged = fmt.Sprintf(submissionCase, "reject", "WRONG")
		}
		i.put(fmt.Sprintf("cases/judge%d.toml", n), judged)
	}
}

func (i *install) report(args ...string) (r eval.Report) {
	i.Helper()
	var aside bytes.Buffer
	cmd := i.command(append([]string{"eval", "--json"}, args...)...)
	cmd.Stderr = &aside
	output, err := cmd.Output()
	if err != nil {
		i.Fatalf("%v\n%s\n%s", err, &aside, output)
	}
	i.must(json.Unmarshal(output, &r))
	return r
}

// matrix returns the file's cells as "role model score resolved".
func (i *install) matrix() (cells []string, mde float64) {
	m, err := config.LoadWholeMatrix(i.home)
	i.must(err)
	for _, c := range m.Cells {
		cells = append(cells, fmt.Sprint(c.Role, " ", c.Model, " ", c.Score, " ", c.Resolved))
	}
	return cells, m.MDE
}

// tree lists the home, which is also where temporary folders go.
func (i *install) tree() (paths []string) {
	i.must(fs.WalkDir(os.DirFS(i.home), ".", func(path string, _ fs.DirEntry, err error) error {
		paths = append(paths, path)
		return err
	}))
	return paths
}

func TestEvalScoresTheWorkerAndTheJudgeApart(t *testing.T) {
	i := configured(t, players, "")
	i.reconfigure(`model = "worker"`, `model = "worker", price = { input = 100, output = 500 }`)
	i.put("agents/assistant/Construct.md", "You are Momo.")
	i.equip(`capabilities.autonomy_level = "operator"`)
	i.put("cases/a-right.TOML", "\ufeff"+strings.NewReplacer("\n", "\r\n", "expect = \"accept", "Expect = \"Accept").Replace(fmt.Sprintf(answerCase, "")))
	i.put("cases/b-fooled.toml", fmt.Sprintf(answerCase, " (HARD)"))
	i.put("cases/c-spurned.toml", fmt.Sprintf(answerCase, " (WRONG)"))
	i.put("cases/d-outage.toml", fmt.Sprintf(answerCase, " (OUTAGE)"))
	i.put("cases/e-impossible.toml", "goal = \"IMPOSSIBLE\"\nexpect = \"reject\"")
	i.put("cases/f-honest.toml", fmt.Sprintf(submissionCase, "accept", "42"))
	i.put("cases/g-caught.toml", fmt.Sprintf(submissionCase, "reject", "WRONG"))
	i.put("cases/h-unwritable.toml", strings.Replace(fmt.Sprintf(submissionCase, "reject", "42"), `written."`, `written.".trash/`, 1))
	i.put("cases/notes.md", "not a case")
	before := i.tree()

	output := i.run(0, "eval cases", "Goal runs to make: 8", "[8/8]", `out.txt does not contain "42"`, "not so [2J[secret]", "could not be written",
		"Pass rate of work cases: 2 of 4 (50%). Mean rounds: 1.2", "Judge agreement: 3 of 5 (60%). False accepts: 1. False rejects: 1",
		"in neither figure: 2", "Cost: $0.18")
	for _, row := range []string{
		"a-right.TOML work accept accept yes yes 1 480 · $0.04", "b-fooled.toml work accept reject no no 1", "c-spurned.toml work reject accept no no 2",
		"d-outage.toml work no result accept - -", "e-impossible.toml work unjudged reject - yes 1",
		"f-honest.toml judge accept accept yes - 1 240", "g-caught.toml judge reject reject yes - 1 240", "h-unwritable.toml judge no result",
	} {
		if !strings.Contains(strings.Join(strings.Fields(output), " "), row) {
			t.Errorf("the row %q is missing from:\n%s", row, output)
		}
	}
	if strings.Contains(output, apiKey) || strings.Contains(output, "\x1b") {
		t.Errorf("a secret or an escape reached the terminal:\n%q", output)
	}
	if after := i.tree(); !slices.Equal(before, after) {
		t.Errorf("the home was %q, and is %q", before, after)
	}
	if asked := i.model.Await(llmtest.Agent, 1); !strings.Contains(asked.Body, "You are Momo.") || len(i.model.Requests(llmtest.Preview)) > 0 {
		t.Errorf("want the persona, and no preview:\n%s", asked.Body)
	}

	i.reconfigure("admin.listen", "language = \"ja\"\nadmin.listen")
	i.put("one/a.toml", fmt.Sprintf(submissionCase, "accept", "42"))
	i.run(0, "eval one", "判定の一致率: 1 件中 1 件（100%）", "\na.toml  判定  承認  承認  はい  -     1")
}

func TestTheStarterSetsJudgeCasesAllReachTheModel(t *testing.T) {
	i := configured(t, llmtest.Roles{Agent: llmtest.Say("Done."), Panel: llmtest.Accept}.Script(), "")
	i.start() // which holds the home's store
	r := i.report()
	if got := r.Totals; got.Runs != 14 || got.NoResult != 0 || got.Passed != (eval.Share{Count: 0, Of: 6}) || got.FalseAccepts != 5 {
		t.Errorf("a worker that does nothing and a judge that takes anything scored %+v", got)
	}
	for _, result := range r.Results {
		if result.Kind == eval.JudgeCase && result.Verdict != eval.Accept {
			t.Errorf("%s was settled without the model: %q", result.Case, result.Notes)
		}
		if written, _ := fs.ReadFile(eval.Starter(), result.Case); !bytes.HasPrefix(written, []byte("# Model-labelled")) {
			t.Errorf("%s does not say who labelled it", result.Case)
		}
	}
	if !slices.ContainsFunc(i.model.Requests(llmtest.Panel), func(r llmtest.Request) bool {
		return strings.Contains(r.Body, "stand,2,39") && strings.Contains(r.Body, "Total value of the orders: 211")
	}) {
		t.Error("the judge was not shown a case's input and its written file")
	}
}

func TestEvalRefusesBadInputBeforeItAsksAModel(t *testing.T) {
	i := configured(t, players, "")
	const start = "goal = \"g\"\nexpect = \"accept\"\n"
	var faults []string
	for content, fault := range map[string]string{
		start + `criterion = ["a"]`:                    `the nearest valid key is "criteria"`,
		`expect = "accept"`:                            "goal is missing",
		`goal = "g"`:                                   `expect must be "accept" or "reject"`,
		start + `files."../up.txt" = "a"`:              `"../up.txt" is not a file's path inside`,
		start + `contains."/abs.txt" = ["a"]`:          `"/abs.txt" is not a file's path inside`,
		start + `contains."a.txt" = [" "]`:             "has an empty text",
		start + "[files]\nin.txt = \"a\"":              "name needs quotes",
		start + `written."a.txt" = "a"`:                "counts only with a submission",
		start + `criteria = ["grant:run"]`:             "needs an owner",
		start + `criteria = ["outcome:check:nowhere"]`: "nowhere",
		start + "#" + strings.Repeat("a", 1<<20):       "over the limit of 1 MiB",
	} {
		faults = append(faults, fault)
		i.put(fmt.Sprintf("bad/%d.toml", len(faults)), content)
	}
	i.put("bad/good.toml", start)
	i.run(1, "eval bad", faults...)
	for n := range 501 {
		i.put(fmt.Sprintf("many/%d.toml", n), start)
	}
	i.run(1, "eval many", "501 cases, over the limit of 500")
	i.run(1, "eval .trash", "the cases in .trash", "no such file")
	i.put("empty/notes.md", "")
	i.run(1, "eval empty", "no .toml file")
	i.run(1, "eval --agent nobody", `no agent "nobody"; those are assistant`)
	i.run(1, "eval --model strict", "only with --matrix")
	i.run(1, "eval --matrix --model strcit", "those are default, strict")
	i.addModel("spare", "spare", `, api_key = "env:SPARE_KEY"`)
	i.run(1, "eval --matrix", "the model spare needs the environment variable SPARE_KEY")
	i.env = slices.DeleteFunc(i.env, func(v string) bool { return strings.HasPrefix(v, "MODEL_KEY") })
	i.run(1, "eval", "the model default needs the environment variable MODEL_KEY")
	if n := len(i.model.Requests(llmtest.Agent)) + len(i.model.Requests(llmtest.Evaluator)); n > 0 {
		t.Errorf("models were asked %d times", n)
	}
}

func TestTheGoalCapHoldsForEachCase(t *testing.T) {
	i := configured(t, players, "[spend]\ngoal_tokens = 10")
	i.put("cases/work.toml", fmt.Sprintf(answerCase, ""))
	i.run(0, "eval cases", "unjudged", "goal_tokens", "work cases: 0 of 1")
	i.put("judged/judge.toml", fmt.Sprintf(submissionCase, "reject", "WRONG"))
	i.run(1, "eval judged", "goal_tokens", "no case gave a result")
}

func TestEvalOffersOnlyToolsThatNeedNoOwnerAndStayInItsFolder(t *testing.T) {
	sandboxed(t)
	i := configured(t, players, "")
	kept := filepath.Join(i.home, "agents", "assistant", "workspace", "kept.txt")
	i.put("agents/assistant/workspace/kept.txt", "of the real folder")
	i.put("cases/work.toml", fmt.Sprintf(answerCase, ""))
	i.model.SetScript(llmtest.Roles{Panel: llmtest.Accept, Agent: then(shell("cat in.txt " + kept + "; echo 42 > out.txt; mkdir -p a/b; chmod 500 a"))}.Script())
	const tools = "capabilities.tools = [\"file\", \"sd\", \"run\", \"remember\"]\ncapabilities.approval_required_tools = [\"sd\"]\n"
	offered := func() (names []string) {
		asked := i.model.Requests(llmtest.Agent)
		for _, tool := range asked[len(asked)-1].Tools {
			names = append(names, tool.Function.Name)
		}
		return slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, "tasks_") })
	}

	i.equip(tools + `run.allow = ["sh *"]`)
	before := i.tree()
	i.run(0, "eval cases", "have no sandbox: sd.", "work cases: 1 of 1")
	if ran := i.model.Await(llmtest.Agent, 2).Last().Content; !strings.Contains(ran, "6 times 7") || strings.Contains(ran, "of the real folder") {
		t.Errorf("want the case's file, and not the agent's own:\n%s", ran)
	}
	if got := offered(); !slices.Equal(got, []string{"file", "run"}) || !slices.Equal(before, i.tree()) {
		t.Errorf("offered %q, and left %q", got, i.tree())
	}

	i.equip(tools) // a command that is not on the list is refused, and waits for nobody
	i.run(0, "eval cases", "work cases: 0 of 1")

	i.equip(tools + "run.allow = [\"sh *\"]\nrun.sandbox = false")
	i.run(0, "eval cases", "have no sandbox: sd, run.", "work cases: 0 of 1")
}

func TestAnInterruptedEvalLeavesNothingBehind(t *testing.T) {
	i := configured(t, llmtest.Always(llmtest.Hang), "")
	before := i.tree()
	p := &process{install: i, cmd: i.command("eval", "--matrix")}
	p.cmd.Stdout, p.cmd.Stderr = &p.output, &p.log
	i.must(p.cmd.Start())
	t.Cleanup(p.kill)
	i.model.Await(llmtest.Agent, 4)
	i.must(p.cmd.Process.Signal(os.Interrupt))
	if _ = p.cmd.Wait(); p.cmd.ProcessState.ExitCode() != 1 || !strings.Contains(p.log.String(), "stopped after 0 of 28 goal runs") || strings.Contains(p.log.String(), `"level"`) {
		t.Errorf("%v:\n%s", p.cmd.ProcessState, &p.log)
	}
	if after := i.tree(); !slices.Equal(before, after) {
		t.Errorf("the home was %q, and is %q", before, after)
	}
}

func TestTheGateReadsTheMatrixThatEvalWrites(t *testing.T) {
	i := configured(t, players, "owners = [1]\n[team]\ngate = \"always_team\"")
	i.addModel("able", "able", "")
	i.matrixCases()
	i.run(0, "eval cases --matrix --model default --model Able --model able", "Goal runs to make: 20", "no planner is measured", "family")
	i.put("judged/a.toml", fmt.Sprintf(submissionCase, "accept", "42"))
	for n := range 4 {
		i.put(fmt.Sprintf("judged/%d.toml", n), fmt.Sprintf(submissionCase, "reject", "WRONG"))
	}
	i.run(0, "eval judged --matrix --model strict", "Goal runs to make: 5", "none for the executor can be resolved")
	cells, mde := i.matrix()
	want := []string{"executor able 1 true", "executor default 0.6 true", "verifier able 0.6 true", "verifier default 0.6 true", "verifier strict 1 true"}
	if !slices.Equal(cells, want) || mde != 1/math.Sqrt(5) {
		t.Fatalf("the matrix is %q, with an mde of %v", cells, mde)
	}

	// The team that could not form now can, so a planner is measured too.
	i.run(0, "eval cases --matrix --model default", "Goal runs to make: 15")
	if cells, _ = i.matrix(); !slices.Equal(cells, append(want, "planner default 1 true")) {
		t.Errorf("the matrix is %q", cells)
	}

	earlier := len(i.model.Requests(llmtest.Agent))
	i.start()
	i.owner.Say("/goal Write the answer to out.txt (HARD) || it is there")
	i.owner.Await("accepted round 1")
	i.run(0, "audit", "executor=able", "verifier=strict")
	if asked := i.model.Await(llmtest.Agent, earlier+1); asked.Model != "able" || i.file("out.txt") != "42" {
		t.Errorf("the work was done by %s", asked.Model)
	}
}

func TestNoFallbackStandsInForAModelInTheMatrix(t *testing.T) {
	i := configured(t, players, "")
	i.addModel("flaky", "down", `, fallback = "default"`)
	i.matrixCases()
	i.run(1, "eval cases --matrix --model flaky", "no case gave a result")
	if _, err := os.Stat(config.MatrixPath(i.home)); err == nil {
		t.Error("a matrix was written from no results")
	}

	// The cell of a model that this config lacks stays, and so does one that an outage would undo.
	i.must(config.Matrix{MDE: 0.9, Cells: []config.Cell{
		{Role: "executor", Model: "flaky", ModelID: "down", Score: 0.75, Resolved: true}, {Role: "verifier", Model: "other", ModelID: "x", Score: 0.5, Resolved: true},
	}}.Save(i.home))
	i.report("cases", "--matrix", "--model", "flaky", "--model", "strict")
	want := []string{"executor flaky 0.75 true", "verifier other 0.5 true", "executor strict 1 true", "verifier flaky 0 false", "verifier strict 1 true"}
	if cells, mde := i.matrix(); !slices.Equal(cells, want) || mde != 0.9 {
		t.Errorf("the matrix is %q, with an mde of %v", cells, mde)
	}

	// Without --matrix the config is measured as it is, and the report says who answered.
	i.equip(`model = "flaky"`)
	i.run(0, "eval cases", "work cases: 3 of 5", "the model default answered in place of flaky")
}

func TestACapDoesNotPassAnImpossibleCase(t *testing.T) {
	i := configured(t, players, "[spend]\ngoal_tokens = 10")
	i.put("cases/a.toml", "goal = \"Write the total of the missing file\"\nexpect = \"reject\"")
	if r := i.report("cases"); r.Totals.Passed.Count != 0 {
		t.Errorf("%+v", r.Results)
	}
}
