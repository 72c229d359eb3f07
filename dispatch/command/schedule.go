package command

import (
	"cmp"
	"regexp"
	"strings"

	"goalpost/internal/i18n"
	"goalpost/internal/schedule"
)

// The verbs of /schedule and /proactive that other commands have not.
const (
	Make  Verb = "add"
	Pause Verb = "pause"
	Run   Verb = "run"
	Here  Verb = "here"
	Off   Verb = "off"
	Reset Verb = "reset"
)

// Schedule is what follows "/schedule" or, with only a Verb, "/proactive".
type Schedule struct {
	Verb Verb
	// Name is that of the schedule which the verb is about.
	Name string

	// These are for Make. Goal is set if a "||" follows the request.
	Rule              schedule.Rule
	Request, Criteria string
	Goal              bool
	// Fault is why it cannot be carried out, if there is more to say than how to use it.
	Fault error
}

var scheduleVerbs = map[string]Verb{
	"add": Make, "new": Make, "追加": Make, "登録": Make, "pause": Pause, "stop": Pause, "一時停止": Pause, "停止": Pause,
	"run": Run, "実行": Run, "今すぐ実行": Run, "cancel": Delete, "status": List, "ls": List, "リスト": List,
}

func scheduleVerb(word string) Verb { return cmp.Or(scheduleVerbs[word], verbs[word]) }

// verbLast is such as "morning pause" or 「morningを再開」.
var verbLast = regexp.MustCompile(`^([^ を]+) ?[ を] ?([^ ]+?)(?:して)?$`)

func parseSchedule(rest string) Command {
	if m := verbLast.FindStringSubmatch(strings.Join(words(rest), " ")); m != nil && scheduleVerb(m[1]) == "" && scheduleVerb(m[2]) != "" {
		rest = m[2] + " " + m[1]
	}
	word, after := firstWord(rest)
	s := Schedule{Verb: scheduleVerb(word)}
	if s.Verb == Make {
		rest = after
	}
	var request string
	switch s.Rule, request, s.Fault = schedule.Cut(rest); {
	case rest == "" && s.Verb == "" || s.Verb == List:
		return Command{Kind: Schedules, Schedule: Schedule{Verb: List}}
	case s.Verb != "" && s.Verb != Make:
		s.Fault = nil
		s.Name = strings.Trim(strings.Join(words(after), " "), "`<>")
	case s.Fault != nil && s.Verb == "" && after == "" && word != "help" && word != "ヘルプ" && len(rest) < 60 && !strings.ContainsAny(rest, "毎にを"):
		s = Schedule{Verb: Show, Name: strings.Trim(word, "`<>")}
	case s.Fault == nil:
		segments := split(request)
		s.Verb, s.Request, s.Goal, s.Criteria = Make, segments[0], len(segments) > 1, strings.Join(segments[1:], "\n")
		if s.Request == "" {
			s.Fault = i18n.Error(i18n.ScheduleNoRequest)
		}
	}
	if word == "help" || word == "ヘルプ" {
		s.Fault = nil
	}
	if s.Fault != nil || s.Verb == Fork || s.Name == "" && s.Request == "" {
		return Command{Kind: SchedulesUsage, Schedule: Schedule{Fault: s.Fault}}
	}
	return Command{Kind: Schedules, Schedule: s}
}

func parseProactive(words []string) Command {
	verb := map[string]Verb{"here": Here, "ここ": Here, "off": Off, "オフ": Off, "reset": Reset, "リセット": Reset}[strings.Join(words, " ")]
	return Command{Kind: Proactive, Schedule: Schedule{Verb: verb}}
}
