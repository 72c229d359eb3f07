// Package command reads slash commands as people really type them: in any letter
// case, with full-width characters, extra spaces and line breaks.
package command

import (
	"regexp"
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
	AgentStart
	AgentStop
	Blackboard
	BlackboardUsage
	Schedules
	SchedulesUsage
	Proactive
	Compact
	Sessions
	SessionsUsage
	Usage
	GoalUsage
	GoalCreate
	GoalStatus
	GoalStop
	GoalStopAll
	GoalSteer
	GoalLog
	GoalChanges
	GoalUndo
	// Invalid is a known command that cannot be carried out as written.
	Invalid
)

// Command is a parsed message.
type Command struct {
	Kind Kind
	// Text is the message (Chat), the command's name (Unknown), the objective
	// (GoalCreate), a note (GoalSteer), an agent's id (Agent) or a group's too (AgentStart,
	// AgentStop), what to keep (Compact)
	// or a first message for the new conversation (New).
	Text     string
	Session  Session
	Board    Board
	Schedule Schedule
	// Criteria has one criterion to a line.
	Criteria string
	// Outcomes holds what follows each "outcome:".
	Outcomes []string
	// Grants holds what follows each "grant:".
	Grants    []string
	PlanFirst bool
	// Goal is the goal that the command names, if it names one.
	Goal    goal.ID
	Problem i18n.Phrase
}

// Menu returns the commands for a platform's menu.
func Menu(lang i18n.Language) []channels.Command {
	return []channels.Command{
		{Name: "goal", Description: lang.Text(i18n.MenuGoal), Argument: lang.Text(i18n.MenuGoalArgument), Open: true},
		{Name: "stop", Description: lang.Text(i18n.MenuStop)},
		{Name: "new", Description: lang.Text(i18n.MenuNew)},
		{Name: "compact", Description: lang.Text(i18n.MenuCompact), Argument: lang.Text(i18n.MenuCompactArgument)},
		{Name: "sessions", Description: lang.Text(i18n.MenuSessions), Argument: lang.Text(i18n.MenuSessionsArgument)},
		{Name: "usage", Description: lang.Text(i18n.MenuUsage)},
		{Name: "agent", Description: lang.Text(i18n.MenuAgent), Argument: lang.Text(i18n.MenuAgentArgument)},
		{Name: "schedule", Description: lang.Text(i18n.MenuSchedule), Argument: lang.Text(i18n.MenuScheduleArgument)},
		{Name: "proactive", Description: lang.Text(i18n.MenuProactive), Argument: lang.Text(i18n.MenuProactiveArgument)},
		{Name: "board", Description: lang.Text(i18n.MenuBoard), Argument: lang.Text(i18n.MenuBoardArgument)},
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
	if len(words(rest)) == 0 { // as in "/new!"
		rest = ""
	}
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
		return parseAgent(words(rest))
	case "board", "blackboard":
		return parseBoard(words(rest))
	case "schedule", "schedules":
		return parseSchedule(rest)
	case "proactive":
		return parseProactive(words(rest))
	case "compact":
		return Command{Kind: Compact, Text: rest}
	case "sessions", "session":
		return parseSessions(words(rest))
	case "usage":
		return Command{Kind: Usage}
	case "goal":
		return parseGoal(rest)
	}
	return Command{Kind: Unknown, Text: name}
}

// words returns the folded words of s, less the punctuation at its end.
func words(s string) []string { return strings.Fields(strings.TrimRight(fold(s), ".!?。 ")) }

func fold(s string) string { return strings.ToLower(width.Fold.String(s)) }

func trim(s string) string {
	return strings.TrimFunc(strings.ReplaceAll(s, "\r\n", "\n"), func(r rune) bool {
		return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b'
	})
}
