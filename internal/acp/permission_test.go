package acp

import (
	"context"
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	sdk "github.com/coder/acp-go-sdk"

	"goalpost/internal/text"
	"goalpost/internal/tools"
)

func TestAnOwnerDecidesEachCall(t *testing.T) {
	t.Parallel()
	r := scripted(t, "ask-write allowed a", "ask-write forbidden b")
	deeds := r.succeed(t).Deeds
	if files, _ := os.ReadDir(r.Folder); len(files) != 1 || files[0].Name() != "allowed" {
		t.Errorf("it wrote %v", files)
	}
	equal(t, r.asked, []string{deeds[0].Arguments, deeds[1].Arguments})
	equal(t, []bool{deeds[0].Failed, deeds[1].Failed}, []bool{false, true})
	equal(t, deeds[1].Result, "[Permission was not given.]\nreject_once")
}

func TestPermissionFailsClosed(t *testing.T) {
	t.Parallel()
	offering := func(kinds ...string) string {
		for i, kind := range kinds {
			kinds[i] = `{"optionId":"` + kind + `","name":"n","kind":"` + kind + `"}`
		}
		return `permission {"toolCall":{"toolCallId":"a","title":"t"},"options":[` + strings.Join(kinds, ",") + `]}`
	}
	for name, c := range map[string]struct {
		step, answer, note string
		permit             func() (bool, error)
	}{
		"only always allows":  {offering("allow_always", "reject_once"), "reject_once", "only once", func() (bool, error) { return true, nil }},
		"only always rejects": {offering("allow_once", "reject_always"), "cancelled", "not given", func() (bool, error) { return false, nil }},
		"error":               {offering("allow_once", "reject_once"), "reject_once", "disk full", func() (bool, error) { return true, errors.New("disk full") }},
		"panic":               {offering("allow_once", "reject_once"), "reject_once", "bug", func() (bool, error) { panic("bug") }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := scripted(t, c.step, `update {"sessionUpdate":"tool_call_update","toolCallId":"a","status":"completed"}`)
			r.Permit = func(context.Context, string) (bool, error) { return c.permit() }
			if report := r.succeed(t); report.Text != c.answer || !report.Deeds[0].Failed || !strings.Contains(report.Deeds[0].Result, c.note) {
				t.Errorf("got %+v", report)
			}
		})
	}
}

func TestAQuestionEndsWhenItIsTakenBack(t *testing.T) {
	t.Parallel()
	const request = `{"id":"q","method":"session/request_permission","params":{"sessionId":"session","toolCall":{"toolCallId":"a"},` +
		`"options":[{"optionId":"yes","name":"Yes","kind":"allow_once"}]}}`
	// The second question is only put once the first has ended.
	r := scripted(t, "print "+request, "await asked", `print {"method":"$/cancel_request","params":{"requestId":"q"}}`, "ask next")
	r.Permit = func(ctx context.Context, what string) (bool, error) {
		if !strings.Contains(what, "next") {
			_ = os.WriteFile(r.Folder+"/asked", nil, 0o600)
			<-ctx.Done()
		}
		return true, nil
	}
	deeds := r.succeed(t).Deeds
	equal(t, []bool{deeds[0].Failed, deeds[1].Failed}, []bool{true, false})
}

func TestALineTellsActionsApart(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("あ", 2000)
	r := scripted(t, "ask echo a\nrm b", "ask echo a rm b", "ask echo a  rm b", "ask echo a\u202erm b",
		"ask "+long+"1"+long, "ask "+long+"2"+long, "ask echo a\nrm b")
	r.succeed(t)
	equal(t, r.asked[0], `execute "echo a\nrm b"`)
	equal(t, r.asked[6], r.asked[0])
	equal(t, len(slices.Compact(slices.Sorted(slices.Values(r.asked)))), 6)
	cut := regexp.MustCompile(`\[cut for length.*\] [0-9a-f]{64}$`)
	for i, line := range r.asked {
		if i != 2 && line != text.Printable(line) || utf8.RuneCountInString(line) > maxLine+10 || cut.MatchString(line) != strings.Contains(line, "あ") {
			t.Errorf("it was asked as %s", line)
		}
	}
}

func TestWaitingForAPersonIsNotWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, end := context.WithCancelCause(t.Context())
		job := tools.Job{Using: func(string) {}, Permit: func(context.Context, string) (bool, error) {
			time.Sleep(time.Hour)
			return true, nil
		}}
		turn := &turn{job: job, record: &record{job: job}, clock: &clock{ring: end}}
		start := time.Now()
		turn.clock.set(time.Minute, os.ErrDeadlineExceeded)
		for range 2 {
			time.Sleep(20 * time.Second)
			outcome := turn.permit(ctx, sdk.RequestPermissionRequest{Options: []sdk.PermissionOption{{Kind: sdk.PermissionOptionKindAllowOnce}}})
			equal(t, outcome.Selected != nil, true)
		}
		<-ctx.Done()
		equal(t, time.Since(start), 2*time.Hour+time.Minute)
	})
}
