package goal

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// MaxCriteria is how many criteria are ruled on one by one. Further lines join
// the last of them.
const MaxCriteria = 20

// Contract is what a goal must achieve. No event changes it.
type Contract struct {
	Objective string      `json:"objective"`
	Criteria  []Criterion `json:"criteria"`
	// Specs must hold before any judge is asked.
	Specs []Spec `json:"specs,omitempty"`
}

// Spec is one "outcome:" condition. Exactly one field is set.
type Spec struct {
	// Schema is a JSON Schema for the submission.
	Schema string `json:"schema,omitempty"`
	// Globs must each match a file that the goal made or changed.
	Globs []string `json:"globs,omitempty"`
	// Check names a command in the config.
	Check string `json:"check,omitempty"`
}

// Source names the check that enforces the condition.
func (s Spec) Source() Source {
	switch {
	case s.Schema != "":
		return ByJSON
	case s.Check != "":
		return ByCheck
	}
	return ByFiles
}

// Conditions returns the specs as people write them, one to a line.
func (c Contract) Conditions() string {
	lines := make([]string, len(c.Specs))
	for i, s := range c.Specs {
		lines[i] = string(s.Source()) + ":" + s.Schema + s.Check + strings.Join(s.Globs, ", ")
	}
	return strings.Join(lines, "\n")
}

// CriterionID is "C1", "C2" and so on.
type CriterionID string

// Criterion is one condition of acceptance.
type Criterion struct {
	ID   CriterionID `json:"id"`
	Text string      `json:"text"`
}

// A number counts as a list marker only before a space or Japanese text,
// so that "1.5 MB at most" keeps its figure.
var listMarker = regexp.MustCompile(`^(?:[-*+][\s\p{Zs}]+|[-*+]$|[•・●①-⑳][\s\p{Zs}]*|[0-9０-９]{1,2}(?:[.)．][\s\p{Zs}]+|）[\s\p{Zs}]*)|[0-9０-９]{1,2}[.．]([^\s!-~０-９]))`)

// NewContract makes one criterion of each line of criteria that is not blank.
// With no such line, the objective is its own criterion.
func NewContract(objective, criteria string) Contract {
	c := Contract{Objective: strings.TrimSpace(objective)}
	for line := range strings.Lines(criteria) {
		c.add(listMarker.ReplaceAllString(strings.TrimSpace(line), "$1"))
	}
	if len(c.Criteria) == 0 {
		c.add(c.Objective)
	}
	return c
}

func (c *Contract) add(text string) {
	switch n := len(c.Criteria); {
	case text == "":
	case n == MaxCriteria:
		c.Criteria[n-1].Text += "\n" + text
	default:
		c.Criteria = append(c.Criteria, Criterion{CriterionID("C" + strconv.Itoa(n+1)), text})
	}
}

// Implicit reports whether the objective stands in for criteria.
func (c Contract) Implicit() bool { return len(c.Criteria) == 1 && c.Criteria[0].Text == c.Objective }

// Folded reports whether surplus lines joined the last criterion.
func (c Contract) Folded() bool {
	return len(c.Criteria) == MaxCriteria && strings.Contains(c.Criteria[MaxCriteria-1].Text, "\n")
}

// Checklist returns the criteria, one to a line, each behind its id.
func (c Contract) Checklist() string {
	lines := make([]string, len(c.Criteria))
	for i, criterion := range c.Criteria {
		lines[i] = string(criterion.ID) + ": " + criterion.Text
	}
	return strings.Join(lines, "\n")
}

// The bounds of a simple goal.
const (
	simpleTokens   = 50
	simpleCriteria = 2
)

var manySteps = regexp.MustCompile(`(?i)\b(?:then|research|investigat|compar|analy[sz]|deploy|migrat|refactor|step by step)|調査|比較|分析|移行|デプロイ|リサーチ|段階|その後|してから|研究|调查|比较|迁移|部署|然后|然後`)

// Simple reports whether the goal is short and has one step, and so gets the
// lower round cap and the shorter hearing. It costs no model call.
func (c Contract) Simple() bool {
	all := c.Objective
	if !c.Implicit() {
		all += "\n" + c.Checklist()
	}
	return len(c.Criteria) <= simpleCriteria && estimateTokens(all) <= simpleTokens && !manySteps.MatchString(width.Fold.String(all))
}

// estimateTokens counts a token for each CJK character and for four of any other.
func estimateTokens(s string) int {
	quarters := 0
	for _, r := range s {
		if unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul) {
			quarters += 3
		}
		quarters++
	}
	return quarters / 4
}
