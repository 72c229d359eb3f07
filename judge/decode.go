package judge

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"goalpost/goal"
	"goalpost/internal/i18n"
	"goalpost/internal/text"
)

// Parsing is how a judge's reply must be written.
type Parsing string

// The modes. The zero Parsing acts as Shadow.
const (
	// Lenient takes a JSON object with words around it, or with members to spare.
	Lenient Parsing = "off"
	// Shadow is Lenient, and reports where Strict would differ.
	Shadow Parsing = "shadow"
	// Strict takes only the object that was asked for, bare or in one code fence.
	Strict Parsing = "enforce"
)

// Comparison is how the two ways of reading a reply compare. Strict takes less than
// Lenient and reads it the same, so there are no other cases.
type Comparison = string

// The comparisons.
const (
	Agree         Comparison = "agree"
	StrictRejects Comparison = "strict_rejects"
	BothReject    Comparison = "both_reject"
)

// answer is a decoded reply.
type answer interface {
	// verdict has no outcome if the work is passed on. With exact, nothing may be
	// missing or to spare.
	verdict(h *hearing, exact bool) (goal.Verdict, error)
}

// read returns the verdict in a reply, as the mode has it.
func (h *hearing) read[A answer](parser, reply string) (goal.Verdict, error) {
	verdict, err := h.readAs[A](reply, false)
	if h.Parsing == Lenient {
		return verdict, err
	}
	_, violation := h.readAs[A](reply, true)
	comparison := Incident{Kind: Compared, Subject: parser, Result: Agree}
	if violation != nil {
		comparison.Result, comparison.Detail = StrictRejects, text.Clip(text.OneLine(reply), 200)
	}
	if err != nil {
		comparison.Result = BothReject
	}
	if h.Incidents = append(h.Incidents, comparison); h.Parsing == Strict && violation != nil {
		return goal.Verdict{}, cmp.Or(err, violation)
	}
	return verdict, err
}

var (
	fenced = regexp.MustCompile("(?is)^```(?:json)?(.*)```$")
	// These are looked for before a pass is taken out of prose.
	verdictLike = regexp.MustCompile(`(?i)pass\W{0,12}true|\\u00[67]|correctness`)
	misgiving   = regexp.MustCompile(`(?i)\b(?:not|no|never|cannot|fail\w*|reject\w*|missing|but|however|would|example|quot\w+|wrote|claims?)\b|n['’]t\b|ない|ません|不|未|例|引用|却下`)
	// dissent is a failure in a member that was not asked for.
	dissent = regexp.MustCompile(`(?i)"(?:pass|passed|ok|met|accepted|complete|overall)"\s*:\s*false|"\s*:\s*"(?:fail|failed|reject|rejected|不合格)"`)
)

func notJSON(reply string) error {
	return i18n.Error(i18n.VerdictNotJSON, text.Clip(text.OneLine(reply), 80))
}

func (h *hearing) readAs[A answer](reply string, exact bool) (goal.Verdict, error) {
	body, around := fenced.ReplaceAllString(strings.TrimSpace(reply), "$1"), ""
	if from, to := strings.Index(body, "{"), strings.LastIndex(body, "}")+1; !exact && from >= 0 && to > from {
		body, around = body[from:to], strings.TrimSpace(body[:from]+" "+body[to:])
	}
	var a A
	decoder := json.NewDecoder(strings.NewReader(body))
	if exact {
		decoder.DisallowUnknownFields()
	}
	switch {
	case strings.TrimSpace(body) == "":
		return goal.Verdict{}, i18n.Error(i18n.VerdictEmpty)
	case !json.Valid([]byte(body)) || decoder.Decode(&a) != nil || repeatsKey(json.NewDecoder(strings.NewReader(body))):
		return goal.Verdict{}, notJSON(reply)
	}
	verdict, err := a.verdict(h, exact)
	// A pass amid prose may be one that the worker wrote and the judge only quotes.
	doubtful := func() bool {
		return dissent.MatchString(body) || around != "" && (misgiving.MatchString(around) || slices.ContainsFunc(h.workersWords(), verdictLike.MatchString))
	}
	if verdict.Outcome == goal.Accepted && doubtful() {
		return goal.Verdict{}, notJSON(reply)
	}
	return verdict, err
}

// repeatsKey reports whether an object in the next value, which is valid JSON,
// names a member twice. Unmarshal would let a second "pass" overrule the first.
func repeatsKey(d *json.Decoder) bool {
	opening, _ := d.Token()
	if opening != json.Delim('{') && opening != json.Delim('[') {
		return false
	}
	seen := map[string]bool{}
	for d.More() {
		if opening == json.Delim('{') {
			token, _ := d.Token()
			key, _ := token.(string)
			key = strings.ToUpper(key) // Unmarshal ignores case
			if seen[key] {
				return true
			}
			seen[key] = true
		}
		if repeatsKey(d) {
			return true
		}
	}
	_, _ = d.Token()
	return false
}
