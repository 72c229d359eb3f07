package dispatch_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"goalpost/channels/channeltest"
	"goalpost/dispatch/inbox"
	"goalpost/dispatch/turns"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/llm/llmtest"
)

func prompt(req llmtest.Request) string {
	var lines []string
	for _, m := range req.Messages[1:] {
		lines = append(lines, m.Role+": "+m.Said())
	}
	return strings.Join(lines, "\n")
}

func TestEachConversationHasItsOwnHistory(t *testing.T) {
	scenario(t, llmtest.Echo, func(r *rig) {
		r.owner.Say("one")
		r.owner.Await("echo: one")
		r.member.Say("elsewhere")
		r.member.Await("echo: elsewhere")
		r.restart()
		for _, text := range []string{"two", "/new", "three", "/NEW four"} {
			r.owner.Say(text)
		}
		fresh := i18n.English.Text(i18n.NewConversation)
		r.reads(r.owner, "echo: one", "echo: two", fresh, "echo: three", fresh, "echo: four")
		for i, want := range []string{"user: one", "user: elsewhere", "user: one\nassistant: echo: one\nuser: two", "user: three", "user: four"} {
			if got := prompt(r.model.Await(llmtest.Agent, i+1)); got != want {
				r.Errorf("request %d is %q, want %q", i+1, got, want)
			}
		}
	})
}

func TestHistoryIsCutInLargeStepsAndSaysSo(t *testing.T) {
	scenario(t, llmtest.Echo, func(r *rig) {
		for i := range 60 {
			r.owner.Say(fmt.Sprint("message ", i))
		}
		r.owner.Await("echo: message 59")
		cuts, previous := 0, ""
		for _, req := range r.model.Requests(llmtest.Agent) {
			if !strings.HasPrefix(prompt(req), previous) {
				cuts++
			}
			previous = prompt(req)
		}
		if cuts != 1 {
			r.Errorf("the prompt's start changed %d times, want once", cuts)
		}
		r.holds(previous+r.model.Await(llmtest.Agent, 60).Body, "no longer shown", "user: message 40")
		r.lacks(previous, "user: message 30")
	})
}

func TestLongReplyIsSplitWhole(t *testing.T) {
	var lines []string
	for i := range 300 {
		lines = append(lines, fmt.Sprintf("line %03d 😀 if a < b && c > d 🎉", i))
	}
	long := strings.Join(lines[:100], "\n") + "\n```go\n" + strings.Join(lines[100:200], "\n") + "\n```\n**" + strings.Join(lines[200:], "\n") + "**"
	scenario(t, llmtest.Say(long), func(r *rig) {
		sends := 0
		r.telegram.SetFault(func(c channeltest.Call) *channeltest.Refusal {
			if c.Method != "sendMessage" {
				return nil
			}
			sends++
			return map[int]*channeltest.Refusal{
				2: {Code: 400, Description: "Bad Request: can't parse entities: unexpected end tag"},
				4: {Code: 429, RetryAfter: 5},
			}[sends]
		})
		r.owner.Say("write")
		r.owner.Await("line 150")
		r.restart() // between two parts
		r.owner.Await("line 299")
		got := strings.Join(r.owner.Texts(), "\n")
		if want := strings.Join(lines, "\n"); strings.ReplaceAll(got, "\n\n", "\n") != want {
			r.Errorf("the parts add up to:\n%s", got)
		}
		parts := r.owner.Messages()
		if len(parts) != 3 || parts[1].Raw != parts[1].Text || !strings.Contains(parts[2].Raw, "<b>") {
			r.Errorf("want three parts, the refused one alone as plain text: %+v", parts)
		}
	})
}

func TestReasoningIsNeverShown(t *testing.T) {
	scenario(t, llmtest.InTurn(llmtest.Say("<think>secret plan</think>Hello"), llmtest.Say("<think>secret plan"), llmtest.Say("Bye")), func(r *rig) {
		for range 3 {
			r.owner.Say("hi")
		}
		r.reads(r.owner, "Hello", i18n.English.Text(i18n.EmptyReply), "Bye")
		r.lacks(fmt.Sprint(r.telegram.Calls("sendMessage", "editMessageText"))+r.records(""), "secret plan")
	})
}

func TestATurnThatEndsInSilenceSaysWhatItDid(t *testing.T) {
	write := llmtest.Answer{Text: "The total is 42.", Calls: []llmtest.Call{{Name: "file", Arguments: `{"op":"mkdir","path":"a"}`}}}
	scenario(t, llmtest.InTurn(llmtest.Always(write), llmtest.Say("")), func(r *rig) {
		r.owner.Say("hi")
		r.reads(r.owner, write.Text, i18n.English.Text(i18n.EmptyReply)+"\n\n"+i18n.English.Text(i18n.FilesChanged))
	})
}

func TestACutAnswerSaysSo(t *testing.T) {
	scenario(t, llmtest.Always(llmtest.Answer{Text: "It began", Finish: "length"}), func(r *rig) {
		r.owner.Say("hi")
		r.reads(r.owner, "It began", i18n.English.Text(i18n.TruncatedReply))
	})
}

func TestForumTopics(t *testing.T) {
	scenario(t, llmtest.Roles{Agent: after(time.Second, llmtest.Echo), Evaluator: llmtest.Evaluate("blocked", "ask")}.Script(), func(r *rig) {
		topic, general := r.owner.In(group, 55), r.owner.In(group, 0)
		topic.Say("@our_bot in the topic")
		topic.Await("echo: in the topic")
		if typing := r.telegram.Calls("sendChatAction"); len(typing) != 1 || typing[0].Params.Get("message_thread_id") != "55" {
			r.Errorf("typing: %v", typing)
		}

		// A reply in General has a thread id, but is in no topic.
		bot := channeltest.Object{"message_id": 7, "from": channeltest.Object{"id": channeltest.BotID, "is_bot": true}}
		general.Send(channeltest.Object{"text": "in general", "message_thread_id": 7, "reply_to_message": bot})
		r.reads(general, "echo: in general")
		r.lacks(prompt(r.model.Await(llmtest.Agent, 2)), "in the topic")

		// Every message in a topic "replies" to its creation, which the bot may have done.
		bot["forum_topic_created"] = channeltest.Object{"name": "Topic"}
		topic.Send(channeltest.Object{"text": "not for the bot", "reply_to_message": bot})

		topic.Say("/goal work || done")
		topic.Press(topic.Await("needs you"), "Give up")
		topic.Await("· cancelled")
		r.calls(llmtest.Agent, 3)
		r.reads(general, "echo: in general")
		r.reads(r.owner)
	})
}

func TestAddressingInGroups(t *testing.T) {
	scenario(t, llmtest.Echo, func(r *rig) {
		u := r.member.In(group, 0)
		for _, ignored := range []string{"just talk", "hi @our_bot_two", "mail x@our_bot", "/goal@other_bot x", "/roll", "/etc/hosts"} {
			u.Say(ignored)
		}
		u.Send(channeltest.Object{"text": "/help", "from": channeltest.Object{"id": 2, "is_bot": true}})
		u.Send(channeltest.Object{"new_chat_title": "A service message"})
		r.reads(u)

		u.Say("🎉 你好 @our_bot hi")
		r.reads(u, "echo: 🎉 你好 @our_bot hi")
		caption := "😀 @Our_Bot look"
		u.Post(channeltest.Post{Text: caption, Files: []channeltest.File{photo(8, 8)}})
		u.Await("echo: " + caption)
		u.Say("@our_bot /help")
		u.Await("/goal status")
		u.Say("/roll@our_bot")
		u.Await("don't know the command /roll")
		r.model.SetScript(hang)
		u.Say("/goal@Our_Bot x")
		u.Await("working", "C1 x")
	})
}

func TestALinksTargetReachesTheModel(t *testing.T) {
	scenario(t, llmtest.Echo, func(r *rig) {
		r.owner.Send(channeltest.Object{"text": "😀 this page, please", "entities": []channeltest.Object{
			{"type": "text_link", "offset": 3, "length": 9, "url": "https://example.com/a"},
		}})
		r.reads(r.owner, "echo: 😀 this page (https://example.com/a), please")
	})
}

func TestStopCutsOffAHangingTurn(t *testing.T) {
	scenario(t, llmtest.InTurn(llmtest.File("write", "a.txt", "x"), hang, llmtest.Echo), func(r *rig) {
		r.owner.Say("slow")
		r.owner.Say("queued")
		r.model.Await(llmtest.Agent, 2)
		start := time.Now()
		r.owner.Say("/stop")
		r.owner.Say("next")
		r.owner.Await("echo: next")
		if waited := time.Since(start); waited > 0 {
			r.Errorf("the stop took %v", waited)
		}
		r.owner.Say("/stop")
		r.reads(r.owner, "Stopped. Messages left unanswered: 2.", "echo: next", "Nothing is running here.")
		r.holds(prompt(r.model.Await(llmtest.Agent, 3)), "user: slow", "a.txt")
		r.lacks(prompt(r.model.Await(llmtest.Agent, 3)), "queued")
	})
}

func TestATurnResumesFromItsJournal(t *testing.T) {
	scenario(t, llmtest.InTurn(llmtest.File("append", "log.txt", "once\n"), hang, llmtest.Echo), func(r *rig) {
		r.owner.Say("log it")
		r.model.Await(llmtest.Agent, 2)
		r.restart()
		r.reads(r.owner, "echo: Appended 5 bytes to log.txt.")
		if got := r.file("log.txt") + r.records("journal/"); got != "once\n" {
			r.Errorf("the file and the journal hold %q", got)
		}
	})
}

func TestARefusedMessageSpoilsNoLaterOne(t *testing.T) {
	scenario(t, llmtest.InTurn(llmtest.Always(llmtest.Answer{Status: 400, Text: "context *too* long"}), llmtest.Echo), func(r *rig) {
		r.owner.Say("poison")
		r.owner.Say("fine")
		r.owner.Await("could not answer", "context *too* long", "/new")
		r.lacks(prompt(r.model.Await(llmtest.Agent, 2)), "poison")
	})
}

func TestInputLimits(t *testing.T) {
	scenario(t, hang, func(r *rig) {
		r.owner.Say(strings.Repeat("あ", inbox.MaxText+1))
		r.owner.Await("over the limit of 32000 characters")
		for range turns.MaxWaiting + 1 {
			r.owner.Say("again")
		}
		r.owner.Await("1000 are already waiting")
		r.model.SetScript(llmtest.Echo)
		r.member.Say("me too")
		r.member.Await("echo: me too")
	})
}

func TestSecretsReachNothing(t *testing.T) {
	refusal := llmtest.Always(llmtest.Answer{Status: 401, Text: `{"error":{"message":"Incorrect API key provided: ` + apiKey + `"}}`})
	scenario(t, llmtest.InTurn(llmtest.File("read", ".env", ""), llmtest.Echo, refusal), func(r *rig) {
		r.must(os.MkdirAll(r.workspace, 0o700))
		r.must(os.WriteFile(filepath.Join(r.workspace, ".env"), []byte("KEY="+apiKey), 0o600))
		r.owner.Say("is " + channeltest.TelegramToken + " right?")
		r.owner.Await("echo: KEY=[secret]")
		r.owner.Say("hello")
		r.owner.Await("refused the API key", "provided: [secret]")
		r.owner.Say("/goal a private matter || done")
		r.owner.Await("needs you", "provided: [secret]")

		quoting := "see /bot" + channeltest.TelegramToken + "/"
		r.telegram.SetFault(func(c channeltest.Call) *channeltest.Refusal {
			return map[string]*channeltest.Refusal{
				"sendMessage": {Code: 403, Description: quoting}, "getUpdates": {Code: 502, Description: quoting},
			}[c.Method]
		})
		r.owner.Say("/help")
		everything := r.transcript(r.owner) + r.log.String() + r.records("")
		for _, req := range r.model.Requests(llmtest.Agent) {
			everything += req.Body
		}
		r.holds(fmt.Sprint(r.health().Channels), "/bot[secret]/")
		r.holds(fmt.Sprint(r.health().FailedSends), "/bot[secret]/")
		r.lacks(everything, apiKey, channeltest.TelegramToken)
		r.lacks(r.log.String(), "hello", "private matter")
	})
}

func TestJapanese(t *testing.T) {
	scenario(t, llmtest.Roles{Agent: llmtest.Say("できません"), Evaluator: llmtest.Evaluate("blocked", "権限がありません")}.Script(), func(r *rig) {
		r.options.Language, r.agent.Language = i18n.Japanese, i18n.Japanese
		r.restart()
		r.owner.Say("／goal　月次レポートを作って　｜｜\n・グラフがある\n・合計がある")
		card := r.owner.Await("対応が必要です", "判断待ち", "権限がありません")
		r.holds(r.owner.Press(card, "完了にする"), "「完了にする」を選びました")
		r.owner.Await("· 完了 ·", "C1 グラフがある", "C2 合計がある")
		r.owner.Say("/help")
		r.owner.Say("/goal")
		r.lacks(r.transcript(r.owner), "**", "`")
		r.holds(r.model.Await(llmtest.Agent, 1).Body, "AI 従業員", "凍結")
		r.holds(r.model.Await(llmtest.Evaluator, 1).Body, "日本語で")
	})
}

func TestWithoutAModelEveryReplySaysWhatToSet(t *testing.T) {
	scenario(t, nil, func(r *rig) {
		missing := llm.Missing("SOME_KEY")
		r.agent.Model, r.options.Goals.Judge.Model, r.options.Caveat = missing, missing, missing.Err()
		r.restart()
		for i, text := range []string{"hello", "/help", "/new", "/stop", "/goal", "/goal status", "/goal work || done"} {
			u := r.owner.In(group, i+1)
			u.Say("@our_bot " + text)
			r.holds(r.transcript(u), "Set the environment variable SOME_KEY")
			r.lacks(r.transcript(u), "is done")
		}
	})
}
