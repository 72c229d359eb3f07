package eval

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"goalpost/dispatch/spend"
	"goalpost/internal/i18n"
)

// Report is all that a run found.
type Report struct {
	Results []Result `json:"results"`
	Totals  Totals   `json:"totals"`
	// Cells are those that a matrix run measured.
	Cells []Cell `json:"cells,omitempty"`
}

// WriteJSON writes the report for a program.
func (r Report) WriteJSON(w io.Writer) error {
	out := json.NewEncoder(w)
	out.SetEscapeHTML(false)
	out.SetIndent("", "  ")
	return out.Encode(r)
}

// WriteText writes the report for a person.
func (r Report) WriteText(w io.Writer, lang i18n.Language) error {
	sections := [][]string{r.caseTable(lang), r.notes(lang), r.cellTable(lang), r.summary(lang)}
	var paragraphs []string
	for _, lines := range sections {
		if len(lines) > 0 {
			paragraphs = append(paragraphs, strings.Join(lines, "\n"))
		}
	}
	_, err := fmt.Fprintln(w, strings.Join(paragraphs, "\n\n"))
	return err
}

var (
	kindNames    = map[Kind]i18n.Phrase{WorkCase: i18n.EvalWorkCase, JudgeCase: i18n.EvalJudgeCase}
	verdictNames = map[Verdict]i18n.Phrase{Accept: i18n.EvalAccept, Reject: i18n.EvalReject, Unjudged: i18n.EvalUnjudged, NoResult: i18n.EvalNoResult}
)

// blank stands for a figure that does not apply.
const blank = "-"

func (r Report) caseTable(lang i18n.Language) []string {
	var rows [][]string
	for _, c := range r.Results {
		rows = append(rows, []string{
			c.title(lang), lang.Text(kindNames[c.Kind]), lang.Text(verdictNames[c.Verdict]), lang.Text(verdictNames[c.Expected]),
			yesOrNo(lang, c.Agrees), yesOrNo(lang, c.Passed), strconv.Itoa(c.Rounds), spend.Brief(lang, c.Used),
		})
	}
	return table(lang.Text(i18n.EvalCaseColumns), rows)
}

func (r Report) notes(lang i18n.Language) (lines []string) {
	for _, c := range r.Results {
		if len(c.Notes) > 0 {
			lines = append(lines, c.title(lang)+":")
			for _, note := range c.Notes {
				lines = append(lines, "  "+note)
			}
		}
	}
	return lines
}

func (r Report) cellTable(lang i18n.Language) []string {
	var rows [][]string
	for _, c := range r.Cells {
		rows = append(rows, []string{
			string(c.Role), c.Model, fmt.Sprintf("%.2f", c.Score), fmt.Sprintf("%d/%d", c.Results, c.Runs), yesOrNo(lang, &c.Resolved), spend.Brief(lang, c.Used),
		})
	}
	return table(lang.Text(i18n.EvalCellColumns), rows)
}

func (r Report) summary(lang i18n.Language) []string {
	t, rounds := r.Totals, blank
	if t.Passed.Of > 0 {
		rounds = fmt.Sprintf("%.1f", t.MeanRounds)
	}
	lines := []string{
		lang.Text(i18n.EvalPassRate, t.Passed.text(lang), rounds),
		lang.Text(i18n.EvalAgreement, t.Agreed.text(lang), t.FalseAccepts, t.FalseRejects),
		lang.Text(i18n.EvalInfra, t.NoResult),
		lang.Text(i18n.EvalCost, spend.Describe(lang, t.Used)),
	}
	if slices.ContainsFunc(r.Results, func(c Result) bool { return c.Used.Total() > 0 && c.Used.Cost == 0 }) {
		lines = append(lines, lang.Text(i18n.EvalNoPrice))
	}
	return lines
}

func (s Share) text(lang i18n.Language) string {
	if s.Of == 0 {
		return blank
	}
	return lang.Text(i18n.EvalShare, s.Count, s.Of, int(math.Round(100*s.Rate())))
}

func yesOrNo(lang i18n.Language, answer *bool) string {
	switch {
	case answer == nil:
		return blank
	case *answer:
		return lang.Text(i18n.EvalYes)
	}
	return lang.Text(i18n.EvalNo)
}

func (r Result) title(lang i18n.Language) string {
	if r.Seat == (Seat{}) {
		return r.Case
	}
	return lang.Text(i18n.EvalTrial, r.Case, r.Model, r.Role)
}

// Progress returns a function for [Bench.Run] that writes a line as each of total trials ends.
func Progress(w io.Writer, lang i18n.Language, total int) func(Result) {
	ended := 0
	return func(r Result) {
		ended++
		_, _ = fmt.Fprintln(w, lang.Text(i18n.EvalProgress, ended, total, r.title(lang), lang.Text(verdictNames[r.Verdict])))
	}
}
