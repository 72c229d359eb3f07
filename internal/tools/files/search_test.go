package files

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"goalpost/internal/durable"
	"goalpost/internal/i18n"
	"goalpost/internal/tools"
)

func TestSpecsAreSmallAndStable(t *testing.T) {
	encode := func(dir string) (names, specs string) {
		for _, tool := range New(dir, i18n.English, secrets).Tools() {
			spec, err := json.Marshal(args{"type": "function", "function": args{"name": tool.Spec.Name, "description": tool.Spec.Description, "parameters": tool.Spec.Parameters}})
			if err != nil {
				t.Fatal(err)
			}
			names, specs = names+tool.Spec.Name+" ", specs+string(spec)
		}
		return names, specs
	}
	names, specs := encode("/a")
	t.Log(len(specs), "bytes")
	if _, again := encode("/b"); names != "file grep fd diff sd yq " || specs != again || len(specs) > 4500 {
		t.Errorf("%s take %d bytes: %s", names, len(specs), specs)
	}
}

func TestCallsAsModelsMakeThem(t *testing.T) {
	b := newBench(t, map[string]string{"docs/a.md": "1\nhit(\n3\n", "a.json": `{"a": 1}`})
	for _, c := range []struct {
		tool string
		args
		want string
	}{
		{"file", args{"op": "read", "path": `.\docs\a.md`, "line": "3", "offset": nil, "to": "", "content": nil, "overwrite": ""}, "3\n"},
		{"file", args{"op": "write", "path": `C:\Users\a.md`, "content": ""}, `error: C:\Users\a.md is outside the work folder. Give a path relative`},
		{"file", args{"op": "write", "path": "~/a.md", "content": ""}, "error: ~/a.md is outside"},
		{"file", args{"op": "read", "path": "a.json", "offset": "end"}, `error: the arguments do not fit the tool's schema ("end" is not a whole number)`},
		{"grep", args{"pattern": "hit", "context": "1", "count_only": "False", "path": nil, "include": ""}, "docs/a.md:1- 1\n"},
		{"grep", args{"pattern": "hit", "context": json.Number("9.0")}, "docs/a.md:3- 3"},
		{"grep", args{"pattern": "hit("}, `error: pattern is not a valid regular expression (missing closing ): hit(). RE2 has no lookaround or backreferences. Put \`},
		{"grep", args{"pattern": `hit\|miss`}, "No matches.\n[Each line is searched alone"},
		{"grep", args{"pattern": "hit", "include": "a.{md,txt}"}, "No matches.\n[include matched no name"},
		{"grep", args{"pattern": "hit", "path": "docs/*.md"}, "error: docs/*.md does not exist, and globs do not work"},
		{"fd", args{"pattern": "docs/**/*.md"}, "error: pattern is not a valid regular expression (invalid nested repetition operator: **). Globs do not work"},
		{"fd", args{"pattern": "*.md"}, "error: pattern is not a valid regular expression (missing argument to repetition operator: *). Globs"},
		{"fd", args{"pattern": "docs/a"}, "[pattern matched no name"},
		{"sd", args{"path": "", "paths": "docs/a.md", "pattern": "1", "replacement": "", "apply": nil}, "[Preview"},
		{"sd", args{"paths": `["a.json", "docs/a.md"]`, "pattern": "1", "replacement": "2"}, "+++ docs/a.md"},
		{"sd", args{"path": "a.json", "paths": []string{}, "pattern": "1", "replacement": "2", "apply": "true"}, "[Written"},
		{"sd", args{"path": "a.json", "pattern": "2", "replacement": "3", "apply": "maybe"}, `error: the arguments do not fit the tool's schema ("maybe" is neither`},
		{"yq", args{"op": "GET", "path": "a.json", "key": ".a", "value": nil, "apply": true}, "2"},
		{"yq", args{"op": "set", "path": "a.json", "key": "a", "value": nil}, `error: set needs "value"`},
		{"yq", args{"op": "set", "path": "a.json", "key": "a", "value": args{"b": 1}}, "error: value must be one scalar"},
		{"yq", args{"op": "delete", "path": "a.json", "key": "a"}, "error: op must be one of get, set, remove"},
	} {
		b.expect(c.tool, c.args, c.want)
	}
}

func TestALongLineShowsItsMatch(t *testing.T) {
	b := newBench(t, map[string]string{"a": strings.Repeat("あ", 5000) + "needle" + strings.Repeat("い", 5000)})
	b.expect("grep", args{"pattern": "needle"}, "a:1: …"+strings.Repeat("あ", 154)+"needle"+strings.Repeat("い", 80)+"…\n[… marks a long line")
}

func TestManyFilesComeInOrderWithTheirTrueTotal(t *testing.T) {
	b := newBench(t, nil)
	var want []string
	for i := range 400 {
		name := fmt.Sprintf("%03d/%03d", i/70*70, i)
		if i%70 > 50 {
			name = fmt.Sprintf("%03d.txt", i)
		}
		b.put(name, "miss\nhit\n")
		b.put(fmt.Sprintf("z/%s%d", strings.Repeat("n", 200), i), "long\n")
		want = append(want, name+":2: hit")
	}
	b.expect("grep", args{"pattern": "hit"}, join(want[:maxShown]...)+"\n[300 more are not shown. Narrow the pattern or the path.]\n400 matching lines in 400 files:\n000/000: 1\n")
	if n := utf8.RuneCountInString(b.call("grep", args{"pattern": "long"})); n > tools.MaxOutput {
		t.Errorf("a result of %d characters", n)
	}
}

func TestASearchStopsAtItsLimit(t *testing.T) {
	b := newBench(t, map[string]string{"a": "hit"})
	for i := range maxEntries - 1 {
		b.must(os.Link(filepath.Join(b.dir, "a"), filepath.Join(b.dir, fmt.Sprint(i))))
	}
	if got := b.call("grep", args{"pattern": "hit", "count_only": true}); !strings.HasPrefix(got, "20000 matching") || strings.Contains(got, "Stopped") {
		t.Errorf("at the limit: %s", got)
	}
	b.put("b", "hit")
	b.expect("fd", args{"pattern": "b"}, "No matches.\n[Stopped after 20000")
}

func TestRAG(t *testing.T) {
	const guide = "\ufeff---\r\ntitle: x\r\n---\r\n# Guide\r\n## Linux\r\n### Setup\r\napt\r\n## 経費\r\n### Setup\r\n上限は Five 千円 sk-key-for-tests\r\n"
	b := newBench(t, map[string]string{"../a/docs/guide.MD": guide, "../a/docs/notes.txt": "five", "../b/docs/x/y.md": "five\n", "other": ""})
	gone := filepath.Join(b.outside, "gone")
	b.references = []string{filepath.Join(b.outside, "a/docs"), filepath.Join(b.outside, "b/docs"), gone}
	b.must(os.Symlink("../../b/docs/x/y.md", filepath.Join(b.outside, "a/docs/link.md")))
	if spec := NewRAG(b.references, i18n.English, secrets).Spec; !strings.HasSuffix(spec.Description, "one of: docs, docs-2, gone") {
		t.Error(spec.Description)
	}
	for want, call := range map[string]args{
		"docs/guide.MD\n4: # Guide\n5: ## Linux\n6: ### Setup\n8: ## 経費\n9: ### Setup\ndocs/link.md\ndocs-2/x/y.md\n[the reference folder gone": {"op": "outline"},
		"docs/guide.MD:10 [Guide > 経費 > Setup]: 上限は Five 千円 [secret]\ndocs-2/x/y.md:1: five\n":                                                  {"op": "search", "pattern": "five", "path": "."},

		"No matches":                           {"op": "search", "pattern": "sk-key|^five", "path": "docs"},
		"## Linux\n### Setup\napt\n":           {"op": "read", "path": `docs\guide.MD`, "heading": "linux", "line": 0},
		"### Setup\n上限":                        {"op": "read", "path": "docs/guide.MD", "heading": "経費 > Setup"},
		"### Setup\napt":                       {"op": "read", "path": "docs/guide.MD", "heading": "Setup", "line": 7},
		"error: 2 sections have that heading":  {"op": "read", "path": "docs/guide.MD", "heading": "Setup"},
		"error: docs/guide.MD has no heading":  {"op": "read", "path": "docs/guide.MD", "heading": "Mac"},
		"error: docs/notes.txt is not a Markd": {"op": "read", "path": "docs/notes.txt"},
		"error: docs/no.md does not exist":     {"op": "read", "path": "docs/no.md"},
		"error: ":                              {"op": "read", "path": "docs/link.md"},
		`error: "docs/../../x.md" is in no`:    {"op": "read", "path": "docs/../../x.md"},
		"error: the reference folder gone":     {"op": "outline", "path": "gone"},
	} {
		b.expect("rag", call, want)
	}
	if got := b.call("rag", args{"op": "read", "path": "docs/guide.MD", "heading": "Linux"}); strings.Contains(got, "経費") {
		t.Errorf("a section runs into the next: %s", got)
	}
	if _, err := os.Stat(gone); err == nil {
		t.Error("rag made a folder")
	}
	b.put("../b/docs/big.md", strings.Repeat("# A heading\n", 1000))
	b.expect("rag", args{"op": "outline", "path": "docs-2"}, "docs-2/big.md\ndocs-2/x/y.md\n[Too many headings")
	b.expect("rag", args{"op": "outline", "path": "docs-2/big.md", "offset": tools.MaxOutput}, "1000: # A heading")
}

func TestSearchesPassOverAHalfWrittenFile(t *testing.T) {
	b := newBench(t, map[string]string{"docs/a.md": "hit\n", "docs/" + durable.TempName(): "hit\n"})
	for tool, want := range map[string]string{"grep": "docs/a.md:1: hit", "fd": "docs/a.md"} {
		if got := b.call(tool, args{"pattern": "hit|[.]"}); got != want {
			t.Errorf("%s: got %q, want %q", tool, got, want)
		}
	}
}
