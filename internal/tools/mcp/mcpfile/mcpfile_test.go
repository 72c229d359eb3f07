package mcpfile

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

func parse(file string) ([]Server, error) {
	return Parse([]byte(file), "/home/gateway", func(name string) (string, bool) {
		value, ok := map[string]string{"HOME": "/home/someone", "WIKI": "wiki-0123456789", "DATA": "/srv/data", "AWS_REGION": "us-east-1", "EMPTY": "", "LINES": "hush-hush\nhush"}[name]
		return value, ok
	})
}

func one(t *testing.T, entry string) Server {
	t.Helper()
	servers, err := parse(`{"mcpServers": {"s": ` + entry + `}}`)
	if err != nil {
		t.Fatalf("%s: %v", entry, err)
	}
	return servers[0]
}

func TestAFileMeansTheSameHoweverItWasSaved(t *testing.T) {
	const file = `{
  "globalShortcut": "",
  "mcpServers": {
    "wiki": {"type": "streamable-http", "url": "https://wiki.test/mcp", "headers": {"Authorization": "Bearer ${WIKI}"}, "timeout": 30},
    "files": {"command": "npx", "args": ["-y", "files", "${userHome}/a", 80], "env": {"PORT": 80, "DEBUG": true}, "cwd": "sub", "autoApprove": []},
    "bare": {"url": "http://localhost:3001/mcp", "env": {}, "headers": null, "enabled": false, "timeout": 60000}
  }
}`
	want := []Server{
		{Name: "bare", URL: "http://localhost:3001/mcp", Disabled: true, Timeout: time.Minute},
		{Name: "files", Args: []string{"npx", "-y", "files", "/home/someone/a", "80"}, Env: map[string]string{"PORT": "80", "DEBUG": "true"}, Dir: "sub", Timeout: defaultTimeout},
		{Name: "wiki", URL: "https://wiki.test/mcp", Headers: map[string]string{"Authorization": "Bearer wiki-0123456789"}, Secrets: []string{"wiki-0123456789"}, Timeout: 30 * time.Second},
	}
	for i := range want {
		want[i].Folder = "/home/gateway"
	}
	utf16 := "\xff\xfe" + strings.Join(strings.Split(file, ""), "\x00") + "\x00"
	typed := strings.NewReplacer(`"mcpServers"`, `"MCPServers"`, `"command"`, `"Command"`, `"url"`, `"URL"`, `-http"`, `-HTTP "`, `30}`, `"30"}`).Replace(file)
	annotated := strings.NewReplacer("{\n", "{ // 社内の \"servers\"\n", `"sub",`, `"sub", /* "disabled": true, */`, "80]", "80,]", "60000}", "60000,},").Replace(file)
	for _, saved := range []string{file, "\ufeff" + strings.ReplaceAll(file, "\n", "\r\n"), utf16, typed, annotated} {
		if got, err := parse(saved); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v", got, err)
		}
	}
	for _, empty := range []string{"", "\ufeff\r\n", "{}", `{"mcpServers": {}}`, "// none yet"} {
		if got, err := parse(empty); got != nil || err != nil {
			t.Errorf("%q: got %v, %v", empty, got, err)
		}
	}
}

func TestAMistakeNamesItsEntryAndFieldButNoValue(t *testing.T) {
	for entry, want := range map[string]string{
		`[]`:                                                      "s: must be an object",
		`{}`:                                                      "s.command: is missing",
		`{"type": "http"}`:                                        "s.url: is missing",
		`{"type": "http", "disabled": true}`:                      "s.url: is missing",
		`{"command": "x", "url": "hush"}`:                         "s.url: does not belong in an entry of type stdio",
		`{"url": "https://a.test", "cwd": "x"}`:                   "s.cwd: does not belong in an entry of type http",
		`{"type": "sse", "url": "https://a"}`:                     "s.type: the legacy SSE",
		`{"url": "https://a.test/sse"}`:                           "s.url: the legacy SSE",
		`{"type": "ws"}`:                                          "s.type: must be",
		`{"url": "http://a.test/hush"}`:                           "s.url: must be an https URL",
		`{"url": "http://localhost.a.test"}`:                      "s.url: must be an https URL",
		`{"url": "http://127.0.0.1@a.test"}`:                      "s.url: must be an https URL",
		`{"url": "https://hush hush"}`:                            "s.url: must be an https URL",
		`{"url": "${NOPE}"}`:                                      "s.url: the environment variable NOPE is not set",
		`{"command": ["hush"]}`:                                   "s.command: must be a string",
		`{"command": "x", "args": "hush"}`:                        "s.args: must be a list",
		`{"command": "x", "arg": []}`:                             "s.arg: is not a known field",
		`{"command": "x", "enabled": "no"}`:                       "s.enabled: must be true or false",
		`{"command": "x", "timeout": 0}`:                          "s.timeout: must be",
		`{"command": "x", "timeout": 1e30}`:                       "s.timeout: must be",
		`{"command": "x", "command": "y"}`:                        `s: "command" is written twice`,
		`{"command": "x", "env": {"A": []}}`:                      "s.env.A: must be a string",
		`{"command": "x", "env": {"=": "hush"}}`:                  "s.env.=: cannot be",
		`{"command": "x", "env": {"A": "${NOPE}"}}`:               "s.env.A: the environment variable NOPE",
		`{"url": "https://a.test", "headers": {"A": "${LINES}"}}`: "s.headers.A: cannot be an HTTP header",
	} {
		_, err := parse(`{"mcpServers": {"s": ` + entry + `}}`)
		if got := fmt.Sprint(err); !strings.HasPrefix(got, "mcpServers."+want) || strings.Contains(got, "hush") || strings.Contains(got, "\n") {
			t.Errorf("%s: got %q, want %q", entry, got, want)
		}
	}
}

func TestAFileThatCannotBeReadSaysWhy(t *testing.T) {
	var many strings.Builder
	for i := range maxServers {
		fmt.Fprintf(&many, `"s%d": {}, `, i)
	}
	for file, want := range map[string]string{
		"{ /* a\nb */\n\"mcpServers\": {}\n\"a\": 1}":            "line 4",
		"{\n/* \"mcpServers\": {}}":                              "line 2",
		"{\n“mcpServers”: {}}":                                   `line 2: "“" (U+201C) cannot stand here`,
		"{\"mcpServers\": {\"s\": {\"command\": \"\x93\xfa\"}}}": "not text in UTF-8",
		"{\"a\": \"D:\\ui\"\n}":                                  "line 1 is not valid JSON",
		`{"a": "D:\ui\設定"}`:                                      "line 1 is not valid JSON",
		`{"servers": {}}`:                                        `"mcpServers"`,
		`{"mcpServers": {"a": {}, "a": {}}}`:                     `"a" is written twice`,
		`{"mcpServers": {"a": {}, "b": {}}}`:                     "a.command: is missing\nmcpServers.b.command",
		`{"mcpServers": {"a\u001b": {"command": "x"}}}`:          "printable",
		`{"mcpServers": {` + many.String() + `"z": {}}}`:         "more than 50",
		strings.Repeat("[", maxBytes):                            "line 1",
		strings.Repeat(" ", maxBytes+1):                          "larger",
	} {
		if _, err := parse(file); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.40s: got %v, want %s", file, err, want)
		}
	}
}

func TestVariables(t *testing.T) {
	got := one(t, `{"command": "x", "env": {"AUTH": "${env:WIKI}"}, "args": ["A:${AUTH}", "${NOPE:-a}${EMPTY:-b}${EMPTY}", "$HOME", "${workspaceFolder}"]}`)
	if want := []string{"x", "A:${AUTH}", "ab", "$HOME", WorkFolder}; !slices.Equal(got.Args, want) || got.Env["AUTH"] != "wiki-0123456789" {
		t.Errorf("got %+v", got)
	}
	if !one(t, `{"url": "${NOPE}", "headers": {"A": "${NOPE}"}, "disabled": true}`).Disabled {
		t.Error("it is not disabled")
	}
}

func TestSecretsAreCredentialsAndNotPaths(t *testing.T) {
	for entry, want := range map[string][]string{
		`{"command": "x", "env": {"A": "${WIKI}", "B": "${DATA}/b", "C": "plain text", "KEYBOARD": "dvorak", "KEY_FILE": "/etc/key"}}`:    {"wiki-0123456789"},
		`{"command": "x", "env": {"GITHUB_PAT": "a", "apiKey": "b", "AWS_SECRET_ACCESS_KEY": "/c", "DB": "postgres://u:d@db/x"}}`:         {"/c", "a", "b", "d"},
		`{"command": "x", "env": {"TOKENIZER": "a", "JIRA_PROJECT_KEY": "b", "MAX_TOKENS": "c", "AUTH_MODE": "d", "R": "${AWS_REGION}"}}`: nil,
		`{"command": "x", "args": ["--db=postgres://u:a@db/x", "-e", "DB=mysql://u:b@db", "jdbc:postgresql://db/x?password=c"]}`:          {"a", "b", "c"},
		`{"command": "x", "env": {"PROJECT_KEY": "a"}}`: {"a"},
		`{"url": "https://a.test/?api_key=a&page=2", "headers": {"authorization": "Bearer b", "X-Api-Key": "c", "X-Team": "red"}}`: {"a", "b", "c"},
	} {
		if got := one(t, entry).Secrets; !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", entry, got, want)
		}
	}
}
