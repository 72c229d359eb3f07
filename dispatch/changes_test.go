package dispatch_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"goalpost/channels/channeltest"
	"goalpost/internal/llm/llmtest"
)

// received returns the content of the latest file of that name in a chat.
func (r *rig) received(u channeltest.User, name string) string {
	r.Helper()
	r.pass(time.Minute)
	content := "no such file"
	for _, m := range u.Messages() {
		if len(m.Files) > 0 && m.Files[0].Name == name {
			content = string(m.Files[0].Content)
		} else if title, link, _ := strings.Cut(m.Text, "\n"); strings.Contains(title, name) && strings.HasPrefix(link, "https:") {
			_, _, content = r.visit(http.MethodGet, strings.Fields(link)[0], nil, nil)
		}
	}
	return content
}

func (r *rig) filesIn(u channeltest.User) (names []string) {
	r.pass(time.Minute)
	for _, m := range u.Messages() {
		for _, file := range m.Files {
			names = append(names, file.Name)
		}
	}
	return names
}

func (r *rig) equal(got, want string) {
	r.Helper()
	if got != want {
		r.Errorf("got %.200q, want %.200q", got, want)
	}
}

func (r *rig) absent(name string) {
	r.Helper()
	if _, err := os.Stat(filepath.Join(r.workspace, name)); err == nil {
		r.Errorf("%s is there", name)
	}
}

func accepting(worker ...llmtest.Script) llmtest.Script {
	return llmtest.Roles{Agent: llmtest.InTurn(append(worker, says("Done."))...), Panel: llmtest.Accept}.Script()
}

func moves(from, to string) llmtest.Script {
	return llmtest.Use("file", fmt.Sprintf(`{"op":"move","path":%q,"to":%q}`, from, to))
}

func TestEveryChannelDeliversShowsAndUndoes(t *testing.T) {
	script := func() llmtest.Script {
		return accepting(writes("report.md", "total\n```\n@everyone\n"), writes("notes.txt", "a\nB\nc\n"), writes("edited.txt", "ours"),
			llmtest.File("remove", "old.txt", ""), writes("../out.txt", "x"))
	}
	on(t, everywhere, script, func(r *rig) {
		r.put("notes.txt", []byte("a\nb\nc\n"))
		r.put("old.txt", []byte("\xff\x00"))
		u := r.member.In(group, 0).Everywhere()
		u.Say("/goal work || outcome:files:*.md")
		u.Await("is done")
		r.equal(r.received(u, "report.md"), "total\n```\n@everyone\n")
		r.equal(r.received(u, "notes.txt"), "no such file")

		u.Say("/goal changes")
		shown := u.Await("notes.txt: changed, 6 → 6 bytes", "a\n-b\n+B\n", "report.md: created", "old.txt: removed, 2 bytes (no diff: it is not text)",
			"Calls that failed", "file ../out.txt")
		if len(shown.Pings) > 0 {
			r.Errorf("a diff pings %q", shown.Pings)
		}

		r.other.In(group, 0).Say("/goal undo")
		u.Await("Only the creator")
		u.Say("/goal undo")
		card := u.Await("Put these files back", "edited.txt (new", "notes.txt")
		r.put("edited.txt", []byte("theirs"))
		r.restart()
		r.equal(r.file("notes.txt"), "a\nB\nc\n")
		r.holds(r.other.Press(card, "Undo"), "not allowed")
		u.Press(card, "Undo")
		u.Await("These files are as they were", "edited.txt: it has changed since")
		r.equal(r.file("notes.txt")+r.file("old.txt")+r.file("edited.txt"), "a\nb\nc\n\xff\x00theirs")
		r.absent("report.md")
		if kept, _ := filepath.Glob(filepath.Join(r.workspace, ".trash", "*", "*")); len(kept) != 3 {
			r.Errorf("the trash holds %q", kept)
		}
		u.Say("/goal undo")
		u.Await("nothing that can be undone")
	})
}

func TestUndoRestoresFoldersAndLargeFilesOverRounds(t *testing.T) {
	large := strings.Repeat("a line of the table\n", 40_000)
	roles := llmtest.Roles{
		Agent: llmtest.InTurn(llmtest.File("append", "table.csv", "one\n"), moves("docs", "archive"), writes("docs", "in its place"), says("One."),
			llmtest.File("append", "table.csv", "two\n"), writes("long.txt", strings.Repeat("line\n", 3000)), says("Two.")),
		Panel: llmtest.InTurn(rejectC1("No."), llmtest.Accept),
	}
	scenario(t, roles.Script(), func(r *rig) {
		r.put("table.csv", []byte(large))
		r.put("docs/a/b.txt", []byte("b"))
		r.owner.Say("/goal work || done")
		r.owner.Await("is done")
		r.owner.Say("/goal changes")
		id := goalID(r.owner.Await("did to files", "archive/a/b.txt: created"))
		r.holds(r.received(r.owner, id+".diff"), "--- a/table.csv\n", "+one\n+two\n", strings.Repeat("+line\n", 3000))

		r.owner.Say("/goal undo")
		r.owner.Press(r.owner.Await("Put these files back"), "Keep")
		r.pass(time.Minute)
		r.equal(r.file("docs"), "in its place")
		r.owner.Say("/goal undo " + id)
		r.pass(time.Minute)
		r.owner.Press(r.owner.Await("Put these files back"), "Undo")
		r.lacks(r.owner.Await("These files are as they were").Text, "Refused")
		r.equal(r.file("table.csv")+r.file("docs/a/b.txt"), large+"b")
		r.absent("archive/a/b.txt")
	})
}

func TestUndoRefusesWhatItCannotBeSureOf(t *testing.T) {
	script := accepting(llmtest.File("append", "shared.txt", "1"), after(time.Minute, llmtest.File("append", "shared.txt", "2")),
		writes("wide.txt", "gone"), moves("key.txt", "kept.txt"), moves("many", "moved"))
	scenario(t, script, func(r *rig) {
		r.put("key.txt", []byte(apiKey))
		r.put("wide.txt", []byte("\xff\xfe"+strings.Join(strings.Split(apiKey, ""), "\x00")+"\x00"))
		for i := range 201 {
			r.must(os.MkdirAll(filepath.Join(r.workspace, "many"), 0o700))
			r.must(os.WriteFile(filepath.Join(r.workspace, "many", fmt.Sprint(i)), nil, 0o600))
		}
		r.owner.Say("/goal work || done")
		r.pass(time.Second)
		r.put("shared.txt", []byte("1 and a person's"))
		r.owner.Say("/goal undo")
		r.owner.Await("Stop it first")
		r.owner.Await("is done")
		r.owner.Say("/goal undo")
		r.owner.Await("nothing that can be undone", "shared.txt: something else changed it too", "key.txt: no copy is kept", "wide.txt: no copy is kept",
			"kept.txt: it holds what was in key.txt", "not tracked", "• many")
		r.lacks(r.records("journal/"), "c2sta2V5LWZvci10ZXN0") // the key, in base64
	})
}

func TestAnUndoDoesNotOutliveARetry(t *testing.T) {
	roles := llmtest.Roles{Agent: llmtest.InTurn(writes("a.txt", "a"), says("I cannot.")), Evaluator: blocked.Evaluator}
	scenario(t, roles.Script(), func(r *rig) {
		r.owner.Say("/goal work || done")
		paused := r.owner.Await("needs you")
		r.owner.Say("/goal undo")
		card := r.owner.Await("Put these files back")
		r.owner.Press(paused, "Retry")
		r.pass(time.Minute)
		r.owner.Press(card, "Undo")
		r.owner.Await("Nothing was undone")
		r.equal(r.file("a.txt"), "a")
	})
}

// An undo that is cut off after its last file runs again, and finds them all put back.
func TestAnUndoWithNoFileLeftToPutBackStillCounts(t *testing.T) {
	scenario(t, llmtest.Roles{Agent: llmtest.InTurn(writes("a.md", "a"), says("Done.")), Panel: says("?")}.Script(), func(r *rig) {
		r.owner.Say("/goal work || done")
		paused := r.owner.Await("needs you")
		r.owner.Say("/goal undo")
		card := r.owner.Await("Put these files back")
		r.must(os.Remove(filepath.Join(r.workspace, "a.md")))
		r.owner.Press(card, "Undo")
		r.owner.Await("nothing that can be undone")
		r.owner.Press(paused, "Mark done")
		r.equal(r.received(r.owner, "a.md"), "no such file")
		r.owner.Say("/goal log")
		r.owner.Await("undid its changes")
	})
}

func TestPeopleGetEachFileOnceAndAsItWasJudged(t *testing.T) {
	roles := llmtest.Roles{
		Agent: llmtest.InTurn(writes("a.md", "judged"), writes("b.md", "b"), llmtest.SendFile("b.md"), writes("c.md", "c"), writes("scratch.txt", "x"),
			llmtest.Use("file", `{"op":"copy","path":"key.txt","to":"key.md"}`), says("Done.")),
		Panel: after(time.Minute, llmtest.Accept),
	}
	scenario(t, roles.Script(), func(r *rig) {
		r.put("key.txt", []byte(apiKey))
		r.owner.Say("/goal work || outcome:files:*.md")
		r.lacks(r.model.Await(llmtest.Panel, 1).Body, apiKey)
		r.put("a.md", []byte("changed meanwhile"))
		r.owner.Await("key.md stays in the work folder", "secrets")
		r.equal(fmt.Sprint(r.filesIn(r.owner)), "[b.md a.md c.md]")
		r.equal(r.received(r.owner, "a.md"), "judged")
	})
}

func TestMarkDoneSendsWhatABrokenJudgeWasShown(t *testing.T) {
	scenario(t, llmtest.Roles{Agent: llmtest.InTurn(writes("a.md", "a"), says("Done.")), Panel: says("?")}.Script(), func(r *rig) {
		r.owner.Say("/goal work || done")
		r.owner.Press(r.owner.Await("needs you"), "Mark done")
		r.equal(r.received(r.owner, "a.md"), "a")
	})
}

func TestAFileThatIsRefusedHoldsUpNoOther(t *testing.T) {
	scenario(t, accepting(writes("a.md", "a"), writes("b.md", "b")), func(r *rig) {
		r.platform.SetFault(once(channeltest.Refusal{Code: 400, Description: "Bad Request: wrong file"}, method("sendDocument")))
		r.owner.Say("/goal work || done")
		r.owner.Await("could not send the file a.md")
		r.equal(fmt.Sprint(r.filesIn(r.owner)), "[b.md]")
	})
}

func TestTheBestRoundIsHandedOver(t *testing.T) {
	roles := llmtest.Roles{
		Agent:     llmtest.InTurn(writes("a.md", "good"), says("The **first**."), writes("a.md", "worse"), says("The second."), writes("a.md", "worst"), says("The third.")),
		Panel:     llmtest.Reject("C2", "Nearly."),
		Evaluator: llmtest.InTurn(llmtest.Evaluate("candidate_complete", ""), numbered(func(s string) llmtest.Script { return llmtest.Evaluate("continue", s) })),
	}
	scenario(t, roles.Script(), func(r *rig) {
		r.owner.Say("/goal work || one\ntwo")
		r.owner.Await("its best attempt, round 1, which the judge did not accept: C2: Nearly.", "The first.")
		r.equal(r.received(r.owner, "a.md"), "good")
		r.owner.Press(r.owner.Await("needs you", "budget_exhausted"), "Mark done")
		r.equal(r.received(r.owner, "a.md"), "worst")
	})
}
