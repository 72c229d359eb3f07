package command

import (
	"regexp"
	"strconv"
	"strings"
)

// The verbs of /board that /sessions has not.
const (
	Clear   Verb = "clear"
	Trash   Verb = "trash"
	Restore Verb = "restore"
)

// Board is what follows "/board".
type Board struct {
	Verb   Verb
	Number int
}

var boardVerbs = map[string]Verb{"clear": Clear, "クリア": Clear, "片付け": Clear, "trash": Trash, "ゴミ箱": Trash, "ごみ箱": Trash, "restore": Restore, "復元": Restore}

func parseBoard(words []string) Command {
	words = strings.Fields(joined.ReplaceAllString(strings.Join(words, " "), "$1 $2"))
	b := Board{Verb: List}
	if len(words) > 0 {
		if b.Verb = boardVerbs[words[0]] + verbs[words[0]]; b.Verb == "" {
			b.Verb = Show
		} else {
			words = words[1:]
		}
	}
	b.Number, _ = strconv.Atoi(strings.Trim(strings.Join(words, " "), "#`<>[]"))
	numbered := b.Verb == Show || b.Verb == Delete || b.Verb == Restore
	if b.Verb == Resume || b.Verb == Fork || numbered && b.Number < 1 || !numbered && len(words) > 0 {
		return Command{Kind: BlackboardUsage}
	}
	return Command{Kind: Blackboard, Board: b}
}

var switches = map[string]Kind{"start": AgentStart, "起動": AgentStart, "開始": AgentStart, "stop": AgentStop, "停止": AgentStop}

func parseAgent(words []string) Command {
	kind := Agent
	if len(words) > 1 && switches[words[0]] != Chat {
		kind, words = switches[words[0]], words[1:]
	}
	return Command{Kind: kind, Text: strings.Trim(strings.Join(words, " "), "`<>")}
}

// EditKind is what an edit does to a plan.
type EditKind int

// The edits.
const (
	Rewrite EditKind = iota + 1
	Remove
	Add
	Verifier
)

// Edit is a person's change to a plan that waits for them.
type Edit struct {
	Kind EditKind
	// Tasks are numbered from 1.
	Tasks []int
	// Agent is empty for no verifier.
	Agent string
	// Text is as it was typed.
	Text string
}

var (
	rewrites  = regexp.MustCompile(`^(?:edit|change|編集|変更)? ?#?(\d{1,3})$`)
	removes   = regexp.MustCompile(`^(?:(?:remove|delete|drop|削除):? ?([#\d, 、]+)|([#\d, 、]+)を?削除)$`)
	adds      = regexp.MustCompile("^(?:add |追加 ?)[`<@]?([^ `>]+)[`>]?$")
	verifiers = regexp.MustCompile("^(?:verifier|検証者?)[: ]+[`<@]?([^ `>]+)[`>]?$")
	number    = regexp.MustCompile(`\d{1,3}`)
)

// ParseEdit reads a message as an edit, if it has the form of one.
func ParseEdit(message string) (_ Edit, ok bool) {
	whole := strings.Join(words(trim(message)), " ")
	if m := removes.FindStringSubmatch(whole); m != nil {
		e := Edit{Kind: Remove, Tasks: numbers(m[1] + m[2])}
		return e, e.Tasks != nil
	}
	if m := verifiers.FindStringSubmatch(whole); m != nil {
		if m[1] == "none" || m[1] == "なし" {
			m[1] = ""
		}
		return Edit{Kind: Verifier, Agent: m[1]}, true
	}
	head, rest, _ := strings.Cut(colon.ReplaceAllString(trim(message), "$1:"), ":")
	head, rest = strings.Join(words(head), " "), trim(rest)
	if m := adds.FindStringSubmatch(head); m != nil {
		return Edit{Kind: Add, Agent: m[1], Text: rest}, rest != ""
	}
	// "2:30 would be better" is a time.
	if m := rewrites.FindStringSubmatch(head); m != nil && !clockTime.MatchString(whole) {
		return Edit{Kind: Rewrite, Tasks: numbers(m[1]), Text: rest}, rest != ""
	}
	return Edit{}, false
}

var clockTime = regexp.MustCompile(`^\d\d?:\d\d`)

func numbers(s string) (all []int) {
	for _, digits := range number.FindAllString(s, -1) {
		n, _ := strconv.Atoi(digits)
		all = append(all, n)
	}
	return all
}
