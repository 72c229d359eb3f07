package outcome

import (
	"io/fs"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"goalpost/goal"
	"goalpost/internal/i18n"
)

func TestParse(t *testing.T) {
	for written, want := range map[string][]goal.Spec{
		"text":                       nil,
		"ＴＥＸＴ":                       nil,
		"files:a.md, out/*.pdf":      {{Globs: []string{"a.md", "out/*.pdf"}}},
		"Files： `./a.md`、out\\＊.pdf": {{Globs: []string{"a.md", "out/*.pdf"}}},
		"files:*.{md,txt},":          {{Globs: []string{"*.{md,txt}"}}},
		"files:a..b.md":              {{Globs: []string{"a..b.md"}}},
		"check: Tests":               {{Check: "tests"}},
		"json:```json\n{}\n```":      {{Schema: "{}"}},
		`json:｛“type”：“array”｝`:      {{Schema: `{"type":"array"}`}},
	} {
		if got, err := Parse([]string{written}, []string{"tests"}); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", written, got, err)
		}
	}
	for cause, all := range map[string][]string{
		"leads out":           {"files:/etc/passwd", "files:../a", "files:a/../../b", "files:~/a", `files:..\a`, `files:C:\a`, "files:{..,a}/b", "files:a.md,../b", "files:..／a"},
		"no pattern":          {"files:[a", "files:out/", "files:.", "files:" + strings.Repeat("{a,b}", 9)},
		"1 to 20":             {"files:", "files: , ", "files"},
		"is none of":          {"xml:a", "text:a", ""},
		"no check":            {"check:rm", "check:"},
		"needs a JSON Schema": {"json:", "json:[]", "json:true", `json:{"title":"` + strings.Repeat("a", maxSchemaBytes) + `"}`},
		"cannot be used":      {"json:{", `json:{"type":"nonsense"}`, `json:{"$ref":"file:///schema.json"}`, `json:{"$ref":"other.json"}`},
	} {
		for _, written := range all {
			if _, err := Parse([]string{written}, []string{"tests"}); err == nil || !strings.Contains(err.Error(), cause) {
				t.Errorf("%.40s: got %v, want %q", written, err, cause)
			}
		}
	}
}

func TestBadJSONNamesEachProblem(t *testing.T) {
	const schema = `{"type":"object","required":["total","months"],"properties":{"total":{"type":"integer","minimum":0}}}`
	problems, err := BadJSON(i18n.English, schema, "```json\n{\"total\":\"ten\"}\n```")
	if all := strings.Join(problems, "\n"); err != nil || !strings.Contains(all, "months") || !strings.Contains(all, "/total") {
		t.Errorf("got %q, %v", problems, err)
	}
}

func TestOnlyWhatTheGoalMadeIsFresh(t *testing.T) {
	file := func(content string, hour int) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte(content), ModTime: time.Unix(int64(hour)*3600, 0)}
	}
	specs := []goal.Spec{{Globs: []string{"**/*.md"}}}
	folder := fstest.MapFS{"stale.md": file("a", 1), "edited.md": file("a", 1), "rewritten.md": file("a", 1)}
	before, _ := Match(folder, specs)
	folder["edited.md"], folder["out/new.md"], folder["empty.md"], folder[".trash/x/gone.md"] = file("b", 2), file("a", 2), file("", 2), file("a", 2)
	folder["link.md"], folder["dir.md"] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte("stale.md")}, &fstest.MapFile{Mode: fs.ModeDir}
	now, err := Match(folder, specs)
	if fresh := now.Fresh(before, []string{"rewritten.md"}); err != nil || !slices.Equal(fresh, []string{"edited.md", "out/new.md", "rewritten.md"}) {
		t.Errorf("got %q, %v", fresh, err)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"files:a/**/*.{md,txt}, b", "files:a/../..", `json:{"$ref":"#"}`, `json:{"items":{"pattern":"^a"}}`, "check:tests", "text"} {
		f.Add(seed, "```json\n[\"a\"]\n```")
	}
	f.Fuzz(func(t *testing.T, written, submission string) {
		specs, _ := Parse([]string{written}, []string{"tests"})
		for _, spec := range specs {
			if spec.Check != "" && spec.Check != "tests" || spec.Check+spec.Schema == "" && len(spec.Globs) == 0 {
				t.Errorf("got %+v", spec)
			}
			for _, glob := range spec.Globs {
				if strings.HasPrefix(glob, "/") || slices.Contains(strings.Split(glob, "/"), "..") {
					t.Errorf("%q leads out", glob)
				}
			}
			if _, err := BadJSON(i18n.English, spec.Schema, submission); err != nil && spec.Schema != "" {
				t.Errorf("a schema that was taken cannot be used: %v", err)
			}
		}
		if _, err := Match(fstest.MapFS{"a/b.md": {}}, specs); err != nil {
			t.Errorf("globs that were taken cannot be used: %v", err)
		}
	})
}
