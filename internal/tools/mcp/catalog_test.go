package mcp

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"unicode/utf8"

	"pgregory.net/rapid"

	"goalpost/internal/tools"
	"goalpost/internal/tools/mcp/mcpfile"
)

func TestNamesFitEveryVendorAndDiffer(t *testing.T) {
	same(t, mcpfile.ToolName("files", "read-file_2"), "files__read-file_2")
	has(t, mcpfile.ToolName("1 password", "items.get"), "mcp1_password__items_get_")
	fits := regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]{0,63}$`)
	part := rapid.OneOf(rapid.StringMatching(`[a_]{1,4}`), rapid.StringMatching(`[a.1 日-]{1,3}`), rapid.StringMatching(`a{70}[ab]`))
	rapid.Check(t, func(t *rapid.T) {
		pairs := map[string][2]string{}
		for range 50 {
			pair := [2]string{part.Draw(t, "server"), part.Draw(t, "tool")}
			name := mcpfile.ToolName(pair[0], pair[1])
			if other, taken := pairs[name]; !fits.MatchString(name) || taken && other != pair {
				t.Fatalf("%q is %s, as is %q", pair, name, other)
			}
			pairs[name] = pair
		}
	})
}

func TestSchemasPassUnchangedAndAFlawedToolFailsAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const odd = `{"type":"object","required":true,"definitions":{"n":{"maximum":9007199254740993}},"properties":{"z":{"$ref":"#/definitions/n"},"a":{}}}`
		r := against(t, newFake(
			`{"name":"odd","annotations":{"readOnlyHint":true},"inputSchema":`+odd+`}`, `{"name":"odd"}`, `{}`, `7`,
			`{"name":"bare","description":"`+strings.Repeat("x", 2*maxDescription)+`"}`,
			`{"name":"keyed","inputSchema":{"type":"object","default":"`+fakeToken+`"}}`,
			`{"name":"list","inputSchema":{"type":"array"}}`,
			`{"name":"huge","inputSchema":{"type":"object","title":"`+strings.Repeat("x", maxSchema)+`"}}`,
		))
		same(t, r.offered(""), "[s__bare s__keyed s__odd]")
		has(t, string(r.tool("", "s__keyed").Spec.Parameters), "[secret]")
		same(t, string(r.tool("", "s__odd").Spec.Parameters), odd)
		same(t, utf8.RuneCountInString(r.tool("", "s__bare").Spec.Description) <= maxDescription+1, "true")
		has(t, r.Status()[0].LeftOut, `"odd" is left out: its name`, `"list" is left out: its input schema`, `"huge" is left out`)
		for name, mutates := range map[string]string{"s__odd": "false", "s__bare": "true"} {
			for _, bad := range []string{"[]", `{"a":`, "{}{}", `{"a":"` + strings.Repeat("x", maxArguments) + `"}`} {
				action, err := r.tool("", name).Prepare(bad)
				has(t, err, "one JSON object")
				same(t, action.Mutates, mutates)
			}
		}
	})
}

func TestAListWithoutEnd(t *testing.T) {
	for page, want := range map[string]string{`{"name":"t%d"}`: "after the first 100", "": "not MCP"} {
		bubble(t, want, func(t *testing.T) {
			f := newFake()
			f.fault = func(w http.ResponseWriter, _ *http.Request, m message) bool {
				if m.Method == "tools/list" {
					_, _ = fmt.Fprint(w, answer(m, `{"nextCursor":"x","tools":[`+strings.ReplaceAll(page, "%d", string(m.ID))+`]}`))
				}
				return m.Method == "tools/list"
			}
			r := against(t, f)
			r.offered("")
			has(t, r.Status(), want)
		})
	}
}

func TestResultsBecomeBoundedText(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFake(toolA)
		r := against(t, f)
		block := func(text string) string { return fmt.Sprintf(`"content":[{"type":"text","text":%q}]`, text) }
		for result, want := range map[string]string{
			``: "(The tool returned nothing.)",
			`"structuredContent":{"n":9007199254740993}`:                        `{"n":9007199254740993}`,
			block(`{"b": 1, "a": 2}`) + `,"structuredContent":{"a":2,"b":1}`:    `{"b": 1, "a": 2}`,
			block("hi") + `,"structuredContent":{"result":"hi"}`:                "hi",
			block("2 found") + `,"structuredContent":{"ids":[1,2]}`:             "2 found\n" + `{"ids":[1,2]}`,
			block("no: "+fakeToken) + `,"isError":true`:                         "Error: the tool failed: no: [secret]",
			`"resultType":"input_required","requestState":"x"`:                  "Error: the tool asks for input from a person, which cannot be given here",
			`"content":[{"type":"audio","mimeType":"audio/wav","data":"AA=="}]`: "[Left out, as only text is passed on: audio audio/wav. Ask for text instead.]",
			`"content":[{"type":"hologram"},{"type":"text","text":"hi"}]`:       "[Left out, as only text is passed on: hologram. Ask for text instead.]\nhi",
		} {
			before := len(f.got("tools/call"))
			same(t, r.call("", "s__a", "{"+result+"}"), want)
			same(t, len(f.got("tools/call"))-before, "1")
		}
		long := r.call("", "s__a", "{"+block(strings.Repeat("語", tools.MaxOutput-noteRoom-10)+fakeToken+strings.Repeat("x", 1002))+"}")
		has(t, long, "語[secret]xx\n[1000 more characters", "Ask the tool for less")
		same(t, utf8.RuneCountInString(long) <= tools.MaxOutput, "true")
	})
}
