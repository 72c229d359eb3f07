package dispatch_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"goalpost/dispatch"
	"goalpost/internal/llm/llmtest"
)

// sees checks what people had said in the agent's next request.
func (r *rig) sees(want string) {
	r.Helper()
	r.pass(time.Minute)
	n := len(r.model.Requests(llmtest.Agent))
	r.owner.Say("?")
	var said []string
	for _, m := range r.model.Await(llmtest.Agent, n+1).Messages {
		if m.Role == "user" {
			said = append(said, m.Said())
		}
	}
	r.equal(strings.Join(said, " "), want)
}

func TestEveryChannelGoesBackToAConversation(t *testing.T) {
	on(t, everywhere, func() llmtest.Script { return llmtest.Echo }, func(r *rig) {
		for _, typed := range []string{"a", "b", "/new", "c", "/sessions"} {
			r.owner.Say(typed)
			r.pass(time.Minute)
		}
		r.owner.Await("2 2026-06-0", "messages: 1 · c (current)", "messages: 2 · a")
		r.restart()
		r.owner.Say("/sessions resume 1")
		r.sees("a b ?")
		r.pass(time.Minute)
		r.owner.Say("/usage")
		r.owner.Await("This conversation: $0.0060")
	})
}

func TestSessions(t *testing.T) {
	scenario(t, llmtest.Echo, func(r *rig) {
		r.hire("clerk")
		r.restart()
		say := func(typed string, answer ...string) { r.owner.Say(typed); r.owner.Await(answer...) }
		say("/sessions", "Nothing has been said")
		for _, word := range []string{"a", "b", "c"} {
			say(word, "echo: "+word)
		}
		say("/sessions 1", "#1 a\n#2 b\n#3 c")
		say("／Sessions　fork　１　２", "conversation 2, a copy of 1 up to its message 2")
		r.sees("a b ?")
		say("/sessions 再開１", "Back in conversation 1: a")
		r.sees("a b c ?")
		say("/sessions fork 1 9", "has no message 9")
		say("/sessions delete", "delete <n> removes it")
		say("/sessions delete 1", "Conversation 1 is deleted")
		r.sees("?")
		say("/sessions resume 1", "no conversation 1")
		r.lacks(r.records("exchange/"), "echo: c")

		say("/agent clerk", "answers here")
		say("/sessions show 2", "was with assistant")
		r.sees("?")
		r.member.Say("/sessions resume 2")
		r.member.Await("no conversation 2")
		r.member.In(group, 0).Say("/sessions delete 1")
		r.member.In(group, 0).Await("only an owner")

		var export bytes.Buffer
		r.must(r.gateway.Export(r.Context(), &export))
		r.holds(export.String(), `{"exchange":{"conversation":"telegram:1:","session":2,"number":2,`, `{"spend":{"day":"2026-06-0`)
		_, closed := io.Pipe()
		r.must(closed.Close())
		r.equal(fmt.Sprint(r.gateway.Export(r.Context(), closed)), io.ErrClosedPipe.Error())
	})
}

func TestAForkOfACompactedSessionHasOnlyItsLaterMessages(t *testing.T) {
	scenario(t, llmtest.Echo, func(r *rig) {
		for _, typed := range []string{"a", "b", "/compact", "c", "d", "/sessions fork 1", "/sessions fork 2 2", "/sessions show 2 3"} {
			r.owner.Say(typed)
			r.pass(time.Minute)
		}
		r.owner.Await("has no message 2")
		r.lacks(r.owner.Await("#3 c").Text, "#4")
	})
}

func TestASummaryThatDoesNotFitIsShortened(t *testing.T) {
	scenario(t, llmtest.InTurn(llmtest.Echo, says(strings.Repeat("word ", 4000)), narrow(12_000, llmtest.Echo)), func(r *rig) {
		for _, typed := range []string{"a", "/compact", "b"} {
			r.owner.Say(typed)
		}
		r.pass(time.Minute)
		r.owner.Await("echo: b")
	})
}

func TestAProgramThatGoesAwayStopsOnlyItsOwnTurn(t *testing.T) {
	scenario(t, after(time.Minute, llmtest.Echo), func(r *rig) {
		r.options.Programs = true
		r.restart()
		caller, first := dispatch.Caller{Conversation: "c"}, make(chan string)
		go func() {
			answer, _ := r.gateway.Ask(r.Context(), caller, "one")
			first <- answer
		}()
		r.pass(time.Second)
		brief, cancel := context.WithTimeout(r.Context(), time.Second)
		defer cancel()
		if _, err := r.gateway.Ask(brief, caller, "two"); !errors.Is(err, context.DeadlineExceeded) {
			r.Errorf("got %v", err)
		}
		r.equal(<-first, "echo: one")
		r.calls(llmtest.Agent, 1)
		r.lacks(r.records("conversation/"), "dropped")
	})
}

func TestACallThatIsNotAsTheModelMeantItDoesNotRun(t *testing.T) {
	write := func(path, content string) llmtest.Call {
		return llmtest.Call{Name: "file", Arguments: fmt.Sprintf(`{"op":"write","path":%q,"content":%q}`, path, content)}
	}
	reply := llmtest.Answer{Calls: []llmtest.Call{write("whole", "a"), write("masked", apiKey), write("cut", "b")}, Finish: "length"}
	scenario(t, llmtest.InTurn(llmtest.Always(reply), llmtest.Echo), func(r *rig) {
		r.owner.Say("hello")
		r.holds(r.model.Await(llmtest.Agent, 2).Body, "held one of the gateway's secrets", "in smaller parts")
		written, err := os.ReadDir(r.workspace)
		r.must(err)
		r.equal(fmt.Sprint(written), "[- whole]")
	})
}

func TestCompactingLeavesAGoalRunning(t *testing.T) {
	both := llmtest.Always(llmtest.Answer{Calls: []llmtest.Call{{Name: "fd", Arguments: `{"pattern":"a"}`}, {Name: "fd", Arguments: `{"pattern":"b"}`}}})
	summaries := llmtest.InTurn(llmtest.Always(llmtest.Answer{Text: "Half", Finish: "length"}), says("They said a."))
	agent := func(req llmtest.Request) llmtest.Answer {
		switch last := req.Last(); {
		case strings.HasPrefix(last.Content, "Summarise this"):
			return summaries(req)
		case last.Role == "tool":
			return after(5*time.Minute, says("Done."))(req)
		case strings.Contains(last.Content, "<goal-"):
			return both(req)
		}
		return llmtest.Echo(req)
	}
	scenario(t, llmtest.Roles{Agent: agent, Panel: llmtest.Accept}.Script(), func(r *rig) {
		r.owner.Say("/compact")
		r.owner.Await("nothing to compact")
		r.owner.Say("a")
		r.owner.Say("/goal work || done")
		r.owner.Say("/compact")
		r.owner.Await("cut this answer short", "is as it was")
		r.owner.Say("/compact the figures")
		r.owner.Await("in place of the messages so far (1)", "They said a.")
		r.owner.Say("b")
		r.owner.Await("echo: b")
		r.holds(r.askedAbout("b").Body, "Your summary", "They said a.")
		r.lacks(r.askedAbout("b").Body, "echo: a")
		r.pass(5 * time.Minute)
		r.owner.Await("is done")
	})
}

// narrow refuses a request over so many bytes, as OpenAI does. The server fails the test
// on a call without its result.
func narrow(limit int, script llmtest.Script) llmtest.Script {
	return func(req llmtest.Request) llmtest.Answer {
		if len(req.Body) > limit {
			return llmtest.Answer{Status: 400, Text: `{"error":{"message":"This model's maximum context length is 8192 tokens.","code":"context_length_exceeded"}}`}
		}
		return script(req)
	}
}

func TestAnOverflowDropsOldMessagesAndSaysSo(t *testing.T) {
	scenario(t, narrow(20_000, says("Yes.")), func(r *rig) {
		for i := range 6 {
			r.owner.Say(fmt.Sprint(i, strings.Repeat("x", 3000)))
		}
		r.owner.Await("no longer see its oldest messages")
		chat, asked := r.transcript(r.owner), len(r.model.Requests(llmtest.Agent))
		if strings.Count(chat, "Yes.") != 6 || asked != 7 {
			r.Errorf("after %d requests:\n%s", asked, chat)
		}
		r.owner.Say(strings.Repeat("y", 25_000))
		r.owner.Await("could not answer", "maximum context length")
		r.owner.Say("z")
		r.pass(time.Minute)
		requests := r.model.Requests(llmtest.Agent)
		r.holds(requests[len(requests)-1].Body, "5xxx")
	})
}

func TestAnOverflowInARoundShortensResultsAndKeepsEveryPair(t *testing.T) {
	read := func(names ...string) llmtest.Script {
		var answer llmtest.Answer
		for _, name := range names {
			answer.Calls = append(answer.Calls, llmtest.Call{Name: "file", Arguments: `{"op":"read","path":"` + name + `"}`})
		}
		return llmtest.Always(answer)
	}
	worker := narrow(30_000, llmtest.InTurn(read("a", "b", "c"), read("d", "e"), says("Done.")))
	scenario(t, llmtest.Roles{Agent: worker, Panel: llmtest.Accept}.Script(), func(r *rig) {
		for name := range strings.FieldsSeq("a b c d e") {
			r.put(name, bytes.Repeat([]byte(name), 11_000))
		}
		r.owner.Say("/goal work || done")
		r.owner.Await("accepted round 1")
		requests := r.model.Requests(llmtest.Agent)
		r.holds(requests[len(requests)-1].Body, "your context is full", "aaaa", "eeee")
	})
}

func TestAKnownContextIsNeverOverfilled(t *testing.T) {
	scenario(t, says("Yes."), func(r *rig) {
		r.agent.ContextTokens = 4000
		r.restart()
		for range 5 {
			r.owner.Say(strings.Repeat("word ", 700))
		}
		r.owner.Await("no longer see its oldest messages")
		r.calls(llmtest.Agent, 5)
	})
}

func TestWhatIsRememberedStaysInItsChat(t *testing.T) {
	scenario(t, llmtest.InTurn(llmtest.Use("remember", `{"fact":"Her salary is 7."}`), says("Noted."), llmtest.Echo), func(r *rig) {
		r.member.Say("hello")
		r.member.Await("Noted.")
		r.shelve("Ordinance.md", "Be brief.")
		r.shelve("agents/assistant/skills/tax/SKILL.md", "---\ndescription: Files returns.\n---\nForm 9.")
		r.restart()
		r.pass(time.Second)
		r.member.Say("/new again")
		next := r.model.Await(llmtest.Agent, 3)
		r.holds(next.Last().Content, "Her salary is 7.")
		r.holds(next.Messages[0].Content, "Be brief.", "You are assistant.", "- tax: Files returns.")
		r.lacks(next.Messages[0].Content, "salary", "Form 9")
		r.other.Say("hello")
		r.lacks(r.model.Await(llmtest.Agent, 4).Body, "salary")
		r.member.In(group, 0).Say("@our_bot hello")
		r.lacks(r.model.Await(llmtest.Agent, 5).Body, "salary")

		r.shelve("agents/assistant/Memory.md", "\x00")
		r.pass(time.Second)
		r.other.Say("hello")
		r.other.Await("could not answer", "Memory.md cannot be used")
	})
}
