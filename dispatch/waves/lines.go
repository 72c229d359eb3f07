package waves

import (
	"fmt"
	"slices"

	"goalpost/channels"
	"goalpost/internal/i18n"
	"goalpost/internal/text"
)

var looks = map[State]struct {
	icon string
	name i18n.Phrase
}{
	Pending: {"⬜", i18n.TaskPending}, Queued: {"🕒", i18n.TaskQueued}, Running: {"🔨", i18n.TaskRunning},
	Parked: {"⏳", i18n.TaskParked}, Stopping: {"⏹", i18n.TaskStopping}, Answered: {"✅", i18n.TaskAnswered},
	Silent: {"⚠️", i18n.TaskSilent}, Failed: {"❌", i18n.TaskFailed}, Exhausted: {"❌", i18n.TaskExhausted},
	Absent: {"🚫", i18n.TaskUndeliverable}, Circular: {"🚫", i18n.TaskUndeliverable}, TooFar: {"🚫", i18n.TaskUndeliverable},
	Refused: {"🚫", i18n.TaskUndeliverable}, TimedOut: {"⌛", i18n.TaskTimedOut}, Blocked: {"⏸", i18n.TaskBlocked},
	Obstructed: {"🙋", i18n.TaskObstructed}, Stopped: {"⏹", i18n.TaskStopped},
}

// Standing says where a task stands and why, as plain text.
func (t Task) Standing(lang i18n.Language) string {
	if t.State == Absent && t.Run > 0 {
		t.State = Stopped
	}
	if name := lang.Text(looks[t.State].name); t.Note == "" {
		return name
	} else if t.State != Running {
		return name + ": " + t.Note
	}
	return t.Note
}

// Troubled reports whether people should be told how it went.
func (t Task) Troubled() bool { return t.State.Ended() && (t.State != Answered || t.Note != "") }

// Answered counts the tasks that have.
func (t *Tally) Answered() (n int) {
	for _, task := range t.Tasks {
		if task.State == Answered {
			n++
		}
	}
	return n
}

// minLine is the fewest characters in which a task is worth showing.
const minLine = 48

// Lines shows each task's state in about so many characters. If not all fit, those in
// trouble come before the rest. name returns what to call a task.
func (t *Tally) Lines(lang i18n.Language, room int, name func(Task) string) channels.Markdown {
	shown := slices.Clone(t.Tasks)
	var cause channels.Markdown
	if i := slices.IndexFunc(shown, Task.Troubled); i >= 0 && room/len(shown) < 2*minLine && shown[i].Note != "" { // which its line has no room for
		cause, room = channels.Escape(fmt.Sprintf("%d: %s", i+1, text.Clip(text.OneLine(shown[i].Note), room/4))), room*3/4
	}
	if fit := room / minLine; len(shown) > fit {
		rank := func(t Task) int {
			return map[bool]int{true: 2}[t.State == Answered] - map[bool]int{true: 3}[t.Troubled()]
		}
		slices.SortStableFunc(shown, func(a, b Task) int { return rank(a) - rank(b) })
		shown = shown[:fit]
		slices.SortFunc(shown, func(a, b Task) int { return a.Index - b.Index })
	}
	var lines []channels.Markdown
	for _, task := range shown {
		if slices.Contains(t.Late, task.Index) && !task.State.Ended() {
			task.State, task.Note = TimedOut, lang.Text(i18n.TaskStillRunning)
		}
		share := room / len(shown)
		called := text.Clip(text.OneLine(name(task)), min(80, share/2))
		standing := text.Clip(text.OneLine(task.Standing(lang)), min(300, share-len([]rune(called))))
		lines = append(lines, channels.Escape(fmt.Sprintf("%s %d. %s · %s", looks[task.State].icon, task.Index+1, called, standing)))
	}
	if more := len(t.Tasks) - len(shown); more > 0 {
		lines = append(lines, channels.Say(lang, i18n.GoalsMore, more))
	}
	return channels.Lines(append(lines, cause)...)
}
