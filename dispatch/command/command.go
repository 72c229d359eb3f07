// Package command reads slash commands as people really type them: in any letter
// case, with full-width characters, extra spaces and line breaks.
package command

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"goalpost/channels"
	"goalpost/goal"
	"goalpost/internal/i18n"
)

// Kind is what a message asks for.
type Kind int

// The kinds of message.
const (
	// Chat is no command at all.
	Chat Kind = iota
	Unknown
	Help
	New
	Stop
	Agent
	GoalUsage
	GoalCreate
	GoalStatus
	GoalStop
	GoalStopAll
	// Invalid is a known command that cannot be carried out as written.
	Invalid
)

// Command is a parsed message.
type Command struct {
	Kind Kind
	// Text is the message (Chat), the command's name (Unknown), the objective
	// (GoalCreate), an agent's id (Agent) or a first message for the new
	// conversation (New).
	Text string
	// Criteria has one criterion to a line.
	Criteria string
	// Goal is the goal that GoalStatus or GoalStop names, if it names one.
	Goal    goal.ID
	Problem i18n.Phrase
}

// Menu returns the commands for a platform's menu.
func Menu(lang i18n.Language) []channels.Command {
	return []channels.Command{
		{Name: "goal", Description: lang.Text(i18n.MenuGoal), Argument: lang.Text(i18n.MenuGoalArgument), Open: true},
		{Name: "stop", Description: lang.Text(i18n.MenuStop)},
		{Name: "new", Description: lang.Text(i18n.MenuNew)},
		{Name: "agent", Description: lang.Text(i18n.MenuAgent), Argument: lang.Text(i18n.MenuAgentArgument)},
		{Name: "help", Description: lang.Text(i18n.MenuHelp)},
	}
}

// A name ends at white space or, since Japanese needs none, at any character
// outside ASCII. So "/etc/hosts" is not a command.
var commandName = regexp.MustCompile(`^[/／]([\wＡ-Ｚａ-ｚ０-９]{1,32})(?:$|[\s|:!?]|\.$|[^[:ascii:]])`)

// Parse reads a message.
func Parse(message string) Command {
	message = trim(message)
	m := commandName.FindStringSubmatchIndex(message)
	if m == nil {
		return Command{Kind: Chat, Text: message}
	}
	name, rest := fold(message[m[2]:m[3]]), trim(strings.TrimLeft(message[m[3]:], ":："))
	switch name {
	case "help", "start":
		return Command{Kind: Help}
	case "new":
		return Command{Kind: New, Text: rest}
	case "stop":
		if c, ok := withID(GoalStop, words(rest)); ok {
			return c
		}
		return Command{Kind: Stop}
	case "agent", "agents":
		return Command{Kind: Agent, Text: strings.Trim(strings.Join(words(rest), " "), "`<>")}
	case "goal":
		return parseGoal(rest)
	}
	return Command{Kind: Unknown, Text: name}
}

// subcommands also has the words that people try instead of ours. Each would
// otherwise start a goal of that name, and spend money on it.
var subcommands = map[string]Kind{
	"": GoalUsage, "help": GoalUsage, "ヘルプ": GoalUsage, "使い方": GoalUsage,
	"status": GoalStatus, "list": GoalStatus, "状況": GoalStatus, "ステータス": GoalStatus, "一覧": GoalStatus,
	"stop": GoalStop, "cancel": GoalStop, "停止": GoalStop, "中止": GoalStop,
}

// Inline code comes first, so that a "||" inside it is passed over.
var separator = regexp.MustCompile("(?s)```.*?```|`[^`\n]*`|([|｜]{2})")

func parseGoal(rest string) Command {
	var segments []string
	start := 0
	for _, m := range separator.FindAllStringSubmatchIndex(rest, -1) {
		if m[2] >= 0 {
			segments, start = append(segments, trim(rest[start:m[0]])), m[1]
		}
	}
	segments = append(segments, trim(rest[start:]))
	if len(segments) == 1 {
		if c, ok := parseSubcommand(words(rest)); ok {
			return c
		}
	}
	objective, criteria := segments[0], trim(strings.Join(segments[1:], "\n"))
	switch {
	case objective == "":
		return Command{Kind: Invalid, Problem: i18n.GoalNoObjective}
	case len(segments) > 1 && criteria == "":
		return Command{Kind: Invalid, Problem: i18n.GoalCriteriaMissing} // Enter, too soon
	case slices.ContainsFunc(segments[1:], func(s string) bool { return outcomeSpec.MatchString(fold(s)) }):
		// Taken for a criterion, it would look enforced when it is not.
		return Command{Kind: Invalid, Problem: i18n.GoalOutcomeUnsupported}
	}
	return Command{Kind: GoalCreate, Text: objective, Criteria: criteria}
}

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
	case kind == GoalStop || kind == GoalStatus:
		return withID(kind, rest)
	case len(words) <= 2 && id != "":
		// Such as "/goal retry g7k2m9". The status has the goal's buttons.
		return Command{Kind: GoalStatus, Goal: goal.ID(id)}, true
	}
	return Command{}, false
}

// words returns the folded words of s, less the punctuation at its end.
func words(s string) []string { return strings.Fields(strings.TrimRight(fold(s), ".!?。 ")) }

var outcomeSpec = regexp.MustCompile(`^outcome:(?:text|json|files|check)\b`)

var (
	realID = regexp.MustCompile(`\bg\d[a-z\d]{4}\b`)
	// idLike is wider, so that a mistyped id is reported and does not start a
	// goal called "stop g7k2m".
	idLike = regexp.MustCompile("^[#`<\\[]?(g\\d[a-z\\d]{0,10}|\\d{1,12}|[a-z\\d]{4,12})[`>\\]]?$")
)

// withID reads the words after "status" or "stop", if they name a goal. An id
// among other words is refused: guessing could stop the wrong goal, or start one.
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

func fold(s string) string { return strings.ToLower(width.Fold.String(s)) }

func trim(s string) string {
	return strings.TrimFunc(strings.ReplaceAll(s, "\r\n", "\n"), func(r rune) bool {
		return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b'
	})
}
