package acp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"goalpost/internal/child"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/media"
	"goalpost/internal/secret"
	"goalpost/internal/testkit"
	"goalpost/internal/tools"
)

// key has characters that JSON and Go both escape.
const key = `sk-"key"\for-tests`

// trial is a scripted agent and a job, with what the job's functions were given.
type trial struct {
	Agent
	tools.Job
	said        strings.Builder
	used, asked []string
}

func scripted(t *testing.T, script ...string) *trial {
	t.Helper()
	r := &trial{Command: child.Command{Args: testkit.CodingAgent(t, script...)}, Language: i18n.English, Secrets: secret.NewSet(key), Timeout: time.Hour}
	r.Job = tools.Job{
		Folder: t.TempDir(), Prompt: "Do it.",
		Said:  func(piece string) { r.said.WriteString(piece) },
		Using: func(title string) { r.used = append(r.used, title) },
		Permit: func(_ context.Context, what string) (bool, error) {
			r.asked = append(r.asked, what)
			return !strings.Contains(what, "forbidden"), nil
		},
	}
	return r
}

func (r *trial) succeed(t *testing.T) tools.Report {
	t.Helper()
	report, err := r.Work(t.Context(), r.Job)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func (r *trial) fail(t *testing.T, want string) tools.Report {
	t.Helper()
	report, err := r.Work(t.Context(), r.Job)
	if _, ok := errors.AsType[i18n.Explainer](err); !ok || !strings.Contains(err.Error(), want) {
		t.Fatalf("got %v, want an explained error with %q", err, want)
	}
	if japanese := i18n.Japanese.Explain(err); strings.Contains(japanese, "coding agent") || strings.Contains(japanese, "%!") {
		t.Errorf("in Japanese it is %q", japanese)
	}
	return report
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestATurnIsReported(t *testing.T) {
	t.Parallel()
	r := scripted(t, "say Let me see.", "write out/a.txt hello", "say All ", "say done.",
		`update {"sessionUpdate":"agent_thought_chunk","content":{"type":"text","text":"Hm."}}`,
		`update {"sessionUpdate":"usage_update","used":1,"size":2,"cost":{"amount":0.25,"currency":"USD"}}`,
		`update {"sessionUpdate":"usage_update","used":1,"size":2,"cost":{"amount":40,"currency":"credits"}}`,
		`respond {"usage":{"inputTokens":10,"outputTokens":5,"totalTokens":15}}`)
	file := filepath.Join(r.Folder, "out", "a.txt")
	equal(t, r.succeed(t), tools.Report{
		Text: "All done.", Usage: llm.Usage{Input: 10, Output: 5, Cost: llm.Dollars(0.25)},
		Deeds: []tools.Deed{{
			Tool: "edit", Arguments: fmt.Sprintf(`edit "Write out/a.txt" %q`, file), Result: "[A diff of " + file + ": 5 bytes in place of 0.]",
			Paths: []string{"out/a.txt"}, Mutates: true,
		}},
	})
	equal(t, r.said.String(), "Let me see.\n\nAll done.")
	equal(t, r.used, []string{"Write out/a.txt"})
}

func TestWithNoLastWordAllThatWasSaidIsTheAnswer(t *testing.T) {
	t.Parallel()
	report := scripted(t, "say One.", "write a a", "say Two.", "write b b", "say  ", `respond {"stopReason":"max_tokens"}`).succeed(t)
	equal(t, report.Text, "One.\n\nTwo.")
	equal(t, report.Truncated, true)
}

func TestOnlyFilesThatTheAgentTakesAreSent(t *testing.T) {
	t.Parallel()
	const all = `"agentCapabilities":{"promptCapabilities":{"image":true,"audio":true,"embeddedContext":true}}`
	for initialize, want := range map[string]string{
		"":  "text, without a.png b.mp3 c.pdf d.mp4",
		all: "text image audio resource, without d.mp4",
		all + `,"agentInfo":{"name":"@agentclientprotocol/codex-acp","version":"2"}`: "text image audio, without c.pdf d.mp4",
	} {
		r := scripted(t, "initialize {"+initialize+"}", "echo")
		r.Media = []llm.Media{{Name: "a.png", Type: media.PNG}, {Name: "b.mp3", Type: "audio/mpeg"}, {Name: "c.pdf", Type: "application/pdf"}, {Name: "d.mp4", Type: "video/mp4"}}
		var sent struct{ Prompt []struct{ Type, Text string } }
		if err := json.Unmarshal([]byte(r.succeed(t).Text), &sent); err != nil {
			t.Fatal(err)
		}
		var types, noted []string
		for _, block := range sent.Prompt {
			types = append(types, block.Type)
		}
		for _, m := range r.Media {
			if strings.Contains(sent.Prompt[0].Text, m.Name) {
				noted = append(noted, m.Name)
			}
		}
		equal(t, strings.Join(types, " ")+", without "+strings.Join(noted, " "), want)
	}
}

func TestTheGatewayLendsNoFilesOrTerminal(t *testing.T) {
	t.Parallel()
	r := scripted(t, "write a.txt hello", "read a.txt", "echo")
	if said := r.succeed(t).Text; !strings.HasPrefix(said, `-32601{"capabilities":`) || strings.Contains(said, "true") {
		t.Errorf("the agent says %s", said)
	}
}

func TestTheAgentGetsOnlyItsOwnSecretAndGivesNoneBack(t *testing.T) {
	t.Setenv("BOT_TOKEN", "the gateway's own")
	escaped, _ := json.Marshal(key)
	r := scripted(t, "env", "ask curl "+key, "write "+key+" a",
		fmt.Sprintf(`update {"sessionUpdate":"tool_call","toolCallId":"a","title":"t","rawInput":{"a":[%[1]s]},"rawOutput":{"b":%[1]s}}`, escaped),
		"say "+key[:6], "say "+key[6:], "crash with "+key)
	r.Command.Env = []string{"API_KEY=granted"}
	report := r.fail(t, "with [secret]")
	if env := r.said.String(); !strings.Contains(env, `"API_KEY":"granted"`) || strings.Contains(env, "BOT_TOKEN") {
		t.Errorf("its environment is %s", env)
	}
	if all := fmt.Sprint(report, r.asked, r.used); report.Text != secret.Mask || len(report.Deeds) != 3 || strings.Contains(all, "for-tests") {
		t.Errorf("got %s", all)
	}
}

func TestErrorsNameTheirCause(t *testing.T) {
	t.Parallel()
	for want, script := range map[string][]string{
		"exit code 3. Its last output: out of cheese": {"opening crash out of \x1b[31mcheese\n"},
		"Its last output: Open this link":             {"print Open this link", "crash"},
		"version 2 of the Agent Client Protocol":      {`initialize {"protocolVersion":2}`},
		"own command, as the user that the gateway runs as. It offers: API key": {
			`initialize {"authMethods":[{"id":"key","name":"API key"}]}`, "opening fail -32000 No key",
		},
		"not logged in (Log in first)":     {"fail -32000 Log in first"},
		"reported an error: Out of credit": {"fail -32603 Out of credit"},
		"refused the request":              {`respond {"stopReason":"refusal"}`},
		`giving the reason "cancelled"`:    {`respond {"stopReason":"cancelled"}`},
		`permitted: execute "forbidden"`:   {"ask forbidden", `respond {"stopReason":"cancelled"}`},
		"a message of over 10 MB":          {"long 10000001"},
		"over 2000 requests":               {"flood 2001 read a"},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			scripted(t, script...).fail(t, want)
		})
	}
	r := scripted(t)
	r.Command.Args = []string{filepath.Join(r.Folder, "absent")}
	r.fail(t, "could not be started")
}

func TestWhatCameBeforeACrashIsKept(t *testing.T) {
	t.Parallel()
	report := scripted(t, "flood 100 write a a", `update {"sessionUpdate":"tool_call","toolCallId":"x","title":"make"}`, "say Half", "crash").fail(t, "exit code 3")
	equal(t, report.Text, "Half")
	equal(t, report.Deeds[100:], []tools.Deed{{Tool: "other", Arguments: `other "make"`, Unfinished: true, Mutates: true}})
}

func TestTimeLimits(t *testing.T) {
	t.Parallel()
	r := scripted(t, "opening freeze")
	r.handshake = 100 * time.Millisecond
	r.fail(t, "no session within 0.1 seconds")

	r = scripted(t, "hang")
	r.Timeout = 100 * time.Millisecond
	r.fail(t, "stopped after 0.1 seconds")
}

func TestStopCancelsTheSessionAndItsQuestion(t *testing.T) {
	t.Parallel()
	r := scripted(t, `respond {"usage":{"inputTokens":7,"outputTokens":0,"totalTokens":7}}`, "ask-write a.txt a", "hang")
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	r.Permit = func(ctx context.Context, _ string) (bool, error) {
		stop()
		<-ctx.Done()
		return true, nil // too late
	}
	report, err := r.Work(ctx, r.Job)
	equal(t, err, context.Canceled)
	equal(t, report.Usage.Input, 7) // which only an agent that was told to stop reports
	equal(t, report.Deeds[0].Result, "[Permission was not given.]\ncancelled")
	if _, err := os.Stat(filepath.Join(r.Folder, "a.txt")); err == nil {
		t.Error("the file was written")
	}
}

func TestAFloodIsBoundedAndBreaksNothing(t *testing.T) {
	var logged strings.Builder
	defer log.SetOutput(log.Writer())
	log.SetOutput(&logged) // where the SDK's default logger writes
	burst := strings.Repeat(`{"method":"session/update","params":{"update":{"sessionUpdate":"plan"}}}`+"\n"+`{"method":"_x"}`+"\n", 1000)
	r := scripted(t, "print a banner", "flood 20 print "+burst, "flood 210 write a a",
		`update {"sessionUpdate":"agent_message_chunk","content":5}`, `update {"sessionUpdate":"yet_to_be_invented"}`,
		"say Start", "flood 30 long 50000", "say End")
	report := r.succeed(t)
	if !report.Truncated || len(report.Text) > maxAnswer+10 || !strings.HasPrefix(report.Text, "Start") || !strings.HasSuffix(report.Text, "End") {
		t.Errorf("got %d bytes, truncated: %t", len(report.Text), report.Truncated)
	}
	equal(t, len(report.Deeds), 2+maxCalls)
	equal(t, report.Deeds[:2], []tools.Deed{
		{Tool: noteTool, Result: "[10 earlier calls are left out for length.]"},
		{Tool: noteTool, Result: "[1 of the agent's updates could not be read, and are left out.]"},
	})
	equal(t, logged.String(), "")
}
