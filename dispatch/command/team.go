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
	rewrites  = regexp.MustCompile(`^(?:edit|change|編集|変更)? ?(?:task )?#?(\d{1,3})番?$`)
	removes   = regexp.MustCompile(`^(?:(?:remove|delete|drop|削除):? ?(?:tasks? )?((?:[#\d, 、と番-]|and)+)|((?:[#\d, 、と番-])+)を?削除(?:して)?)$`)
	adds      = regexp.MustCompile("^(?:add |追加 ?)[`<@]?([^ `>]+)[`>]?$")
	verifiers = regexp.MustCompile("^(?:verifier[: ]+|検証者?[: ]*)[`<@]?([^ `>]+)[`>]?$")
	numbers   = regexp.MustCompile(`(\d{1,3})(?: ?- ?(\d{1,3}))?`)
	// A time, or a score.
	figure = regexp.MustCompile(`^\d+:\d`)
)

// ParseEdits reads a message as edits, each of which starts a line, or returns nil. A line
// that starts none goes on with the text before it.
func ParseEdits(message string) (edits []Edit) {
	for line := range strings.SplitSeq(trim(message), "\n") {
		switch e, last := parseEdit(trim(line)), len(edits)-1; {
		case e.Kind != 0:
			edits = append(edits, e)
		case last >= 0 && (edits[last].Kind == Rewrite || edits[last].Kind == Add):
			edits[last].Text += "\n" + line
		case trim(line) != "":
			return nil
		}
	}
	for i, e := range edits {
		if edits[i].Text = trim(e.Text); edits[i].Text == "" && (e.Kind == Rewrite || e.Kind == Add) {
			return nil
		}
	}
	return edits
}

func parseEdit(line string) Edit {
	whole := strings.Join(words(line), " ")
	if m := removes.FindStringSubmatch(whole); m != nil && tasksIn(m[1]+m[2]) != nil {
		return Edit{Kind: Remove, Tasks: tasksIn(m[1] + m[2])}
	}
	if m := verifiers.FindStringSubmatch(whole); m != nil {
		if m[1] == "none" || m[1] == "なし" || m[1] == "無し" {
			m[1] = ""
		}
		return Edit{Kind: Verifier, Agent: m[1]}
	}
	head, rest, found := strings.Cut(colon.ReplaceAllString(line, "$1:"), ":")
	head = strings.Join(words(head), " ")
	if m := adds.FindStringSubmatch(head); m != nil && found {
		return Edit{Kind: Add, Agent: m[1], Text: rest}
	}
	if m := rewrites.FindStringSubmatch(head); m != nil && found && !figure.MatchString(whole) {
		return Edit{Kind: Rewrite, Tasks: tasksIn(m[1]), Text: rest}
	}
	return Edit{}
}

func tasksIn(s string) (all []int) {
	for _, m := range numbers.FindAllStringSubmatch(s, -1) {
		first, _ := strconv.Atoi(m[1])
		last, _ := strconv.Atoi(m[2])
		for n := first; n <= max(first, last); n++ {
			all = append(all, n)
		}
	}
	return all
}
