package command

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"goalpost/goal"
	"goalpost/internal/i18n"
)

// subcommands also has the words that people try instead of ours. Each would
// otherwise start a goal of that name, and spend money on it.
var subcommands = map[string]Kind{
	"": GoalUsage, "help": GoalUsage, "ヘルプ": GoalUsage, "使い方": GoalUsage,
	"status": GoalStatus, "list": GoalStatus, "状況": GoalStatus, "ステータス": GoalStatus, "一覧": GoalStatus,
	"stop": GoalStop, "cancel": GoalStop, "停止": GoalStop, "中止": GoalStop,
	"log": GoalLog, "logs": GoalLog, "timeline": GoalLog, "ログ": GoalLog, "履歴": GoalLog,
	"changes": GoalChanges, "diff": GoalChanges, "変更": GoalChanges, "差分": GoalChanges,
	"undo": GoalUndo, "元に戻す": GoalUndo, "取り消し": GoalUndo,
}

const inlineCode = "(?s:```.*?```)|`[^`\n]*`"

// Inline code comes first, so that a "||" inside it is passed over.
var separator = regexp.MustCompile(inlineCode + "|([|｜]{2})")

func parseGoal(rest string) Command {
	verb, after := firstWord(rest)
	segments := split(rest)
	switch verb {
	case "plan", "計画":
		if after == "" {
			return Command{Kind: GoalUsage}
		}
		return parseContract(split(after), true)
	case "steer", "指示":
		c := Command{Kind: GoalSteer, Text: after}
		word, note := firstWord(after)
		if id := strings.Trim(word, "#`<>[],"); mistypedID.MatchString(id) {
			c.Goal, c.Text = goal.ID(id), note
		}
		if c.Goal != "" || len(segments) == 1 {
			return c
		}
	}
	if len(segments) == 1 {
		if c, ok := parseSubcommand(words(rest)); ok {
			return c
		}
	}
	return parseContract(segments, false)
}

// firstWord returns a text's first word, folded, and the rest as it is.
func firstWord(s string) (word, rest string) {
	end := strings.IndexFunc(s, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(":：、", r) })
	if end < 0 {
		return fold(s), ""
	}
	return fold(s[:end]), trim(strings.TrimLeft(s[end:], ":：、"))
}

func split(s string) (segments []string) {
	start := 0
	for _, m := range separator.FindAllStringSubmatchIndex(s, -1) {
		if m[2] >= 0 {
			segments, start = append(segments, trim(s[start:m[0]])), m[1]
		}
	}
	return append(segments, trim(s[start:]))
}

var (
	// With a space after the colon, only a known kind counts: "Outcome: a report" is a criterion.
	specLine = regexp.MustCompile("^(?:[-*+•・]\\s*|\\d{1,2}[.)]\\s*)?(`?)outcomes? ?:(?:[a-z]|\\s+(?:text\\s*$|(?:json|files?|check)\\s*:))")
	// "Grant: a summary of the funding" is a criterion.
	grantLine  = regexp.MustCompile("(?im)^[ \\t]*(?:[-*+•・] *)?`?grant ?: ?([\\w`-]+(?: *[,、] *[\\w`-]+)*)[ \\t]*$")
	specSchema = regexp.MustCompile(`outcomes? ?:\s*json`)
	specInside = regexp.MustCompile(`outcomes?:(?:json|files?|check):`)
	code       = regexp.MustCompile(inlineCode)
)

// Contract reads a goal whose parts are given apart, so that no word of it is a subcommand.
func Contract(objective, criteria string) Command {
	return parseContract(slices.DeleteFunc([]string{trim(objective) + " ", trim(criteria)}, func(s string) bool { return s == "" }), false)
}

func parseContract(segments []string, planFirst bool) Command {
	c := Command{Kind: GoalCreate, PlanFirst: planFirst}
	prose := make([]string, len(segments))
	for i, segment := range segments {
		for _, m := range grantLine.FindAllStringSubmatch(width.Fold.String(segment), -1) {
			c.Grants = append(c.Grants, strings.FieldsFunc(m[1], func(r rune) bool { return strings.ContainsRune(", 、`", r) })...)
		}
		var specs []string
		prose[i], specs = cutSpecs(segment)
		c.Outcomes = append(c.Outcomes, specs...)
	}
	c.Text, c.Criteria = prose[0], trim(strings.Join(prose[1:], "\n"))
	switch {
	case c.Text == "":
		return Command{Kind: Invalid, Problem: i18n.GoalNoObjective}
	case len(segments) > 1 && c.Criteria == "" && c.Outcomes == nil && c.Grants == nil:
		return Command{Kind: Invalid, Problem: i18n.GoalCriteriaMissing} // Enter, too soon
	case specInside.MatchString(fold(code.ReplaceAllString(c.Text+"\n"+c.Criteria, ""))):
		// Taken for words, it would look enforced when it is not.
		return Command{Kind: Invalid, Problem: i18n.GoalOutcomeMisplaced}
	}
	return c
}

// cutSpecs takes the "outcome:" lines out of a segment. A schema runs on to the next of them.
func cutSpecs(segment string) (prose string, specs []string) {
	var kept []string
	var spec [][]string
	inSchema := false
	for line := range strings.SplitSeq(segment, "\n") {
		folded := fold(trim(line))
		switch m := specLine.FindStringSubmatch(folded); {
		case m != nil:
			_, written, _ := strings.Cut(colon.ReplaceAllString(line, "$1:"), ":")
			spec, inSchema = append(spec, []string{strings.TrimSuffix(trim(written), m[1])}), specSchema.MatchString(folded)
		case grantLine.MatchString(folded):
			inSchema = false
		case inSchema:
			spec[len(spec)-1] = append(spec[len(spec)-1], line)
		default:
			kept = append(kept, line)
		}
	}
	for _, lines := range spec {
		specs = append(specs, trim(strings.Join(lines, "\n")))
	}
	return trim(strings.Join(kept, "\n")), specs
}

// colon matches up to a line's first colon, in either width.
var colon = regexp.MustCompile(`^([^:：]*)：`)

func parseSubcommand(words []string) (Command, bool) {
	first, rest := "", words
	if len(words) > 0 {
		first, rest = words[0], words[1:]
	}
	kind, known := subcommands[first]
	all := len(rest) == 1 && slices.Contains([]string{"all", "すべて", "全部"}, rest[0])
	id := realID.FindString(strings.Join(words, " "))
	switch {
	case all && kind == GoalStop:
		return Command{Kind: GoalStopAll}, true
	case known && (all || len(rest) == 0):
		return Command{Kind: kind}, true
	case known && kind != GoalUsage:
		return withID(kind, rest)
	case len(words) <= 2 && id != "":
		// Such as "/goal retry g7k2m9". The status has the goal's buttons.
		return Command{Kind: GoalStatus, Goal: goal.ID(id)}, true
	}
	return Command{}, false
}

var (
	realID     = regexp.MustCompile(`\bg\d[a-z\d]{4}\b`)
	mistypedID = regexp.MustCompile(`^g\d[a-z\d]{3,5}$`)
	// idLike is wider, so that a mistyped id is reported and does not start a
	// goal called "stop g7k2m".
	idLike = regexp.MustCompile("^[#`<\\[]?(g\\d[a-z\\d]{0,10}|\\d{1,12}|[a-z\\d]{4,12})[`>\\]]?$")
)

// withID reads the words after a subcommand, if they name a goal. An id among
// other words is refused: guessing could stop the wrong goal, or start one.
func withID(kind Kind, words []string) (Command, bool) {
	joined := strings.Join(words, " ")
	if m := idLike.FindStringSubmatch(joined); m != nil && strings.ContainsAny(m[1], "0123456789") {
		return Command{Kind: kind, Goal: goal.ID(m[1])}, true
	}
	if realID.MatchString(joined) {
		return Command{Kind: Invalid, Problem: i18n.GoalIDAlone}, true
	}
	return Command{}, false
}
