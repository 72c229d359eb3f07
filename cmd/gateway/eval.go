package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/rs/zerolog"

	"goalpost/internal/config"
	"goalpost/internal/eval"
	"goalpost/internal/i18n"
	"goalpost/internal/text"
)

type evalCommand struct {
	Folder string   `arg:"" optional:"" help:"A folder of cases, one to a TOML file. By default the starter set, which is built in."`
	Config string   `placeholder:"FILE" help:"The config file, if not $GATEWAY_HOME/config.toml."`
	Agent  string   `placeholder:"ID" help:"The agent that works. By default the one that answers where no binding names another."`
	Matrix bool     `help:"Try each model in each role, and write the table that the team gate reads."`
	Model  []string `placeholder:"NAME" help:"With --matrix, a name under [models] to try. Repeat it for more. By default all of them."`
	JSON   bool     `help:"Write the report as JSON."`
}

func (c evalCommand) Run(ctx context.Context) error {
	home, settings, err := load(c.Config)
	if err != nil {
		return err
	}
	s := newSetup(home, settings)
	s.log = newLogger(s.secrets).Level(zerolog.ErrorLevel)
	e := evaluation{evalCommand: c, setup: s, out: s.secrets.Writer(os.Stdout), aside: s.secrets.Writer(os.Stderr)}
	if err := e.run(ctx); err != nil {
		return errors.New(s.secrets.Hide(s.language().Explain(err)))
	}
	return nil
}

// evaluation is one `gateway eval`. The report goes to out, and all else to aside.
type evaluation struct {
	evalCommand
	setup
	out, aside io.Writer
}

func (e evaluation) run(ctx context.Context) error {
	if len(e.Model) > 0 && !e.Matrix {
		return i18n.Error(i18n.EvalModelAlone)
	}
	cases, err := e.cases()
	if err != nil {
		return err
	}
	bench, err := e.bench()
	if err != nil {
		return err
	}
	trials := eval.AsConfigured(cases)
	if e.Matrix {
		if trials, err = e.matrixTrials(bench, cases); err != nil {
			return err
		}
	}
	if err := e.checkKeys(bench, trials); err != nil {
		return err
	}
	e.say(i18n.EvalPlan, len(trials), bench.AgentID, e.source())
	results := bench.Run(ctx, trials, eval.Progress(e.aside, e.language(), len(trials)))

	report, whole := eval.Report{Results: results, Totals: eval.Total(results)}, len(results) == len(trials)
	if e.Matrix && whole {
		report.Cells = bench.Cells(results)
	}
	switch {
	case !whole:
		err = i18n.Error(i18n.EvalStopped, len(results), len(trials))
	case report.Totals.NoResult == len(results):
		err = i18n.Error(i18n.EvalNoResults)
	case e.Matrix: // before the report, since a closed pipe ends the process
		err = e.saveMatrix(report.Cells)
	}
	if e.JSON {
		return cmp.Or(err, report.WriteJSON(e.out))
	}
	return cmp.Or(err, report.WriteText(e.out, e.language()))
}

func (e evaluation) say(phrase i18n.Phrase, args ...any) {
	_, _ = fmt.Fprintln(e.aside, e.language().Text(phrase, args...))
}

func (e evaluation) warn(caveat error) { e.say(i18n.Warning, e.language().Explain(caveat)) }

func (e evaluation) source() string { return cmp.Or(e.Folder, e.language().Text(i18n.EvalStarter)) }

// cases returns all of them or, with a line for each fault, none.
func (e evaluation) cases() (cases []eval.Case, _ error) {
	folder := eval.Starter()
	if e.Folder != "" {
		folder = os.DirFS(e.Folder)
	}
	var faults []string
	fault := func(err error) { faults = append(faults, text.Printable(e.secrets.Hide(e.language().Explain(err)))) }
	loaded, err := config.LoadCases(folder)
	if each, joined := err.(interface{ Unwrap() []error }); joined {
		for _, err := range each.Unwrap() {
			fault(err)
		}
	} else if err != nil {
		fault(err)
	}
	for _, l := range loaded {
		c := eval.Case{
			Name: l.Name, Goal: l.Goal, Criteria: l.Criteria, Expect: eval.Verdict(strings.ToLower(l.Expect)),
			Files: contents(l.Files), Contains: l.Contains, Submission: l.Submission, Written: contents(l.Written),
		}
		if err := c.Check(e.language(), slices.Sorted(maps.Keys(e.settings.Checks))); err != nil {
			fault(i18n.Error(i18n.EvalBadCase, c.Name, err))
		}
		cases = append(cases, c)
	}
	if faults != nil {
		return nil, i18n.Error(i18n.EvalUnreadable, e.source(), strings.Join(faults, "\n"))
	}
	return cases, nil
}

func contents(files map[string]config.Argument) map[string]string {
	plain := map[string]string{}
	for name, content := range files {
		plain[name] = string(content)
	}
	return plain
}
