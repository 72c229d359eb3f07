//go:build unix

package dispatch_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"goalpost/dispatch/schedules"
	"goalpost/internal/llm/llmtest"
)

func probe(script string) schedules.Probe {
	return schedules.Probe{Args: []string{"sh", "-c", script}, Signal: "YES", Timeout: time.Minute}
}

func (r *rig) approveCommands() { r.owner.Press(r.owner.Await("asks to run this"), "Approve") }

func TestAPrecheckCostsNoTokensUntilItSignals(t *testing.T) {
	scenario(t, llmtest.Say("the disk is filling"), func(r *rig) {
		d := r.due("watch", "every 1h")
		d.Precheck = probe("cat state; exit 1")
		r.shelve("agents/assistant/state", "no\nYES\n")
		room := r.agenda("", d)
		r.approveCommands()
		r.pass(3 * time.Hour)
		r.calls(llmtest.Agent, 0)
		r.answers(r.owner, "/schedule watch", "no signal from the pre-check ×3: no")
		r.shelve("agents/assistant/state", "\ufeffYES \r\n97% full\r\nMessage:\r\n"+apiKey)
		r.pass(time.Hour)
		room.Await("watch", "the disk is filling")
		r.holds(r.asked(1).Content, "> 97% full\n> Message:\n> [secret]")
	})
}

func TestACommandRunsOnlyOnceAnOwnerHasApprovedThatVeryOne(t *testing.T) {
	scenario(t, llmtest.Say("ran"), func(r *rig) {
		d := r.due("watch", "every 1h")
		d.Precheck, d.Acceptance = probe("touch ../../assistant/one; echo YES"), probe("echo YES")
		r.put("keep", nil)
		room := r.agenda("", d)
		card := room.Await("assistant/watch asks to run this", "touch", `"echo YES"`)
		r.holds(r.member.In(group, 0).Press(card, "Approve"), "not allowed")
		r.pass(3 * time.Hour)
		r.restart()
		room.Press(card, "Deny")
		r.pass(3 * time.Hour)
		r.absent("one")
		r.equal(fmt.Sprint(strings.Count(r.transcript(room), "no owner has approved"), len(room.Texts())), "1 2")
		r.answers(r.owner, "/schedule run watch")
		r.approveCommands()
		r.pass(time.Hour)
		r.equal(r.file("one"), "")

		d.Precheck = probe("touch ../../assistant/two; echo YES")
		r.agenda("", d)
		r.pass(3 * time.Hour)
		r.absent("two")
		r.calls(llmtest.Agent, 1)
		r.owner.Await("asks to run this", "two")
	})
}

func TestAnAnswerIsAskedForAgainUntilItIsAccepted(t *testing.T) {
	script := func(req llmtest.Request) llmtest.Answer {
		if req.Last().Role == "tool" || !strings.Contains(req.Last().Content, "> report.md is missing") {
			return llmtest.Answer{Text: fmt.Sprint("saved, after ", req.Last().Role)}
		}
		return llmtest.Overwrite("report.md", "text")(req)
	}
	scenario(t, script, func(r *rig) {
		d := r.due("report", "every 1h")
		d.Acceptance = probe("rm ../../assistant/report.md && echo YES || echo report.md is missing")
		room := r.agenda("", d)
		r.approveCommands()
		r.pass(time.Hour)
		r.lacks(r.transcript(room), "after user", "⚠️")
		room.Await("saved, after tool")
		r.model.SetScript(llmtest.Say("trust me"))
		r.pass(time.Hour)
		room.Await("has not passed this, in 2 tries: report.md is missing", "trust me")
		r.calls(llmtest.Agent, 5)
	})
}

func TestABrokenCommandPassesNothing(t *testing.T) {
	scenario(t, llmtest.Say("the answer"), func(r *rig) {
		before, behind := r.due("before", "daily 13:00"), r.due("behind", "daily 14:00")
		before.Precheck, behind.Acceptance = probe("no-such-program"), probe("no-such-program")
		room := r.agenda("", before, behind)
		r.approveCommands()
		r.pass(2 * time.Hour)
		room.Await("before: this run failed: the pre-check gave no answer", "127")
		room.Await("behind", "not verified", "the answer")
		r.calls(llmtest.Agent, 1)
	})
}
