package command

import (
	"regexp"
	"strconv"
	"strings"
)

// Verb is what to do with a conversation's sessions.
type Verb string

// The verbs. Begin is "/new".
const (
	Begin  Verb = "new"
	List   Verb = "list"
	Show   Verb = "show"
	Resume Verb = "resume"
	Fork   Verb = "fork"
	Delete Verb = "delete"
)

// Session is what follows "/sessions".
type Session struct {
	Verb Verb `json:"verb"`
	// Number is 0 for the current one, and Upto for its last message.
	Number int `json:"number,omitempty"`
	Upto   int `json:"upto,omitempty"`
}

var verbs = map[string]Verb{
	"list": List, "一覧": List, "show": Show, "表示": Show, "resume": Resume, "再開": Resume,
	"fork": Fork, "複製": Fork, "分岐": Fork, "delete": Delete, "remove": Delete, "削除": Delete,
}

// joined matches a Japanese verb that no space parts from its number.
var joined = regexp.MustCompile(`(\p{Han})(\d)`)

func parseSessions(words []string) Command {
	words = strings.Fields(joined.ReplaceAllString(strings.Join(words, " "), "$1 $2"))
	s, numbers := Session{Verb: List}, []int{0, 0}
	if len(words) > 0 {
		if s.Verb = verbs[words[0]]; s.Verb != "" {
			words = words[1:]
		} else {
			s.Verb = Show // which changes nothing
		}
	}
	for i, word := range words {
		n, err := strconv.Atoi(strings.Trim(word, "#`<>[]"))
		if err != nil || n < 1 || i >= map[Verb]int{Show: 2, Fork: 2, Resume: 1, Delete: 1}[s.Verb] {
			return Command{Kind: SessionsUsage}
		}
		numbers[i] = n
	}
	if s.Number, s.Upto = numbers[0], numbers[1]; s.Number == 0 && (s.Verb == Resume || s.Verb == Delete) {
		return Command{Kind: SessionsUsage}
	}
	return Command{Kind: Sessions, Session: s}
}
