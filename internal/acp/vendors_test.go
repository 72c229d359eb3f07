package acp

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/coder/acp-go-sdk"

	"goalpost/internal/llm"
	"goalpost/internal/tools"
)

// The messages here have the shapes that these build in their sources:
// claude-agent-acp 0.117.1, codex-acp 2.14.1 and Gemini CLI 0.72.0.

func began(id, members string) string {
	return fmt.Sprintf(`update {"sessionUpdate":"tool_call","toolCallId":%q,%s}`, id, members)
}

func updated(id, members string) string {
	return fmt.Sprintf(`update {"sessionUpdate":"tool_call_update","toolCallId":%q,%s}`, id, members)
}

func asking(id, members string) string {
	return fmt.Sprintf(`permission {"toolCall":{"toolCallId":%q,%s}}`, id, members)
}

func content(s string) string {
	return fmt.Sprintf(`"content":[{"type":"content","content":{"type":"text","text":%q}}]`, s)
}

func TestClaudeFillsItsCallsInLater(t *testing.T) {
	t.Parallel()
	bash := func(id, gloss string) []string {
		return []string{
			began(id, `"name":"Bash","kind":"execute","title":"Terminal","status":"pending","rawInput":{}`),
			asking(id, `"title":"make && ls","rawInput":{"timeout":9000,"description":"`+gloss+`","command":"make && ls"},`+content(gloss)),
			updated(id, `"status":"completed","title":null,`+content("built")),
		}
	}
	r := scripted(t, append(append(bash("a", "Build"), bash("b", "Build again")...),
		asking("c", `"name":"mcp__mail__send","kind":"other","title":"Send","rawInput":{"to":"a\u200b@example.com","description":"d"}`))...)
	const line = `execute Bash "make && ls" {"timeout":9000}`
	equal(t, r.succeed(t).Deeds[1], tools.Deed{Tool: "Bash", Arguments: line, Result: "built", Mutates: true})
	equal(t, r.asked, []string{line, line, `other mcp__mail__send "Send" {"description":"d","to":"a\u200b@example.com"}`})
}

func TestCodexStreamsACommandsOutputAsMetadata(t *testing.T) {
	t.Parallel()
	printed := func(s string) string {
		return updated("a", fmt.Sprintf(`"_meta":{"terminal_output_delta":{"terminal_id":"a","data":%q}}`, s))
	}
	deed := scripted(t,
		began("a", `"kind":"execute","title":"go test","status":"in_progress","content":[{"type":"terminal","terminalId":"a"}]`),
		printed("first "+key[:5]), printed(key[5:]), "flood 40 "+printed(strings.Repeat("ok ", 3000)), printed("FAIL"),
		updated("a", `"status":"failed","_meta":{"terminal_exit":{"terminal_id":"a","exit_code":1,"signal":null}}`),
	).succeed(t).Deeds[0]
	if !deed.Failed || !strings.HasPrefix(deed.Result, "first [secret]") || !strings.HasSuffix(deed.Result, "FAIL\n[Exit code 1.]") ||
		!strings.Contains(deed.Result, "…") || len(deed.Result) > maxResult+50 {
		t.Errorf("got %+v", deed)
	}
}

func TestGeminiSendsNoInputAndMayStartOver(t *testing.T) {
	t.Parallel()
	r := scripted(t,
		asking("a", `"kind":"execute","title":"ls",`+content("[in src]")), updated("a", `"status":"completed",`+content("main.go")),
		updated("b", `"kind":"read","status":"failed",`+content("No such file")),
		"say The ans", `update {"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"The answer."},"_meta":{"retry":true,"reset":true}}`)
	equal(t, r.succeed(t), tools.Report{Text: "The answer.", Deeds: []tools.Deed{
		{Tool: "execute", Arguments: `execute "ls" "[in src]"`, Result: "main.go", Mutates: true},
		{Tool: "read", Arguments: "read", Result: "No such file", Failed: true},
	}})
}

func TestTokensMeanTheSameFromEveryAgent(t *testing.T) {
	for reported, want := range map[string]llm.Usage{
		// Claude, Codex, and Gemini with and without a cache.
		`"inputTokens":10,"cachedReadTokens":80,"cachedWriteTokens":10,"outputTokens":20,"totalTokens":120`:                  {Input: 100, Cached: 80, Written: 10, Output: 20},
		`"inputTokens":20,"cachedReadTokens":80,"cachedWriteTokens":0,"outputTokens":20,"thoughtTokens":5,"totalTokens":120`: {Input: 100, Cached: 80, Output: 20},
		`"inputTokens":100,"cachedReadTokens":80,"outputTokens":15,"thoughtTokens":5,"totalTokens":115`:                      {Input: 100, Cached: 80, Output: 20},
		`"inputTokens":100,"outputTokens":15,"thoughtTokens":5,"totalTokens":115`:                                            {Input: 100, Output: 20},

		`"inputTokens":-5,"outputTokens":9223372036854775807,"totalTokens":0`: {Output: maxAmount},
	} {
		var usage sdk.Usage
		if err := json.Unmarshal([]byte("{"+reported+"}"), &usage); err != nil {
			t.Fatal(err)
		}
		equal(t, tokens(usage), want)
	}
}

func TestPathsAreThoseInTheWorkFolder(t *testing.T) {
	t.Parallel()
	actual, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	many := make([]string, maxPaths+1)
	for i := range many {
		many[i] = fmt.Sprintf(`{"path":"%d"}`, i)
	}
	r := scripted(t,
		began("a", `"kind":"edit","title":"t","locations":[{"path":"$CWD/a"},{"path":"./a"},{"path":"`+actual+`/b/c"},{"path":"$CWD/../outside"},{"path":"$CWD"}]`),
		began("b", `"kind":"edit","title":"t","locations":[`+strings.Join(many, ",")+`]`))
	r.Folder = filepath.Join(r.Folder, "link")
	if err := os.Symlink(actual, r.Folder); err != nil {
		t.Fatal(err)
	}
	deeds := r.succeed(t).Deeds
	equal(t, deeds[0].Paths, []string{"a", "b/c"})
	if !strings.Contains(deeds[0].Arguments, "outside") || len(deeds[1].Paths) != maxPaths || !strings.Contains(deeds[1].Arguments, "more paths") {
		t.Errorf("got %+v", deeds)
	}
}
