package outcome

import (
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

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
		`files:"a.md", 「b c.md」。`:    {{Globs: []string{"a.md", "b c.md"}}},
		"files:ａ．ｍｄ, 報告１.md, v1.2 notes.md.":      {{Globs: []string{"a.md", "報告１.md", "v1.2 notes.md"}}},
		`json:{"properties":{"name":{"x-ui":1}}}`: {{Schema: `{"properties":{"name":{"x-ui":1}}}`}},
		"check: Tests.":         {{Check: "tests"}},
		"json:```json\n{}\n```": {{Schema: "{}"}},
		`json:｛“type”：“array”｝`: {{Schema: `{"type":"array"}`}},
	} {
		if got, err := Parse(i18n.English, []string{written}, []string{"tests"}); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", written, got, err)
		}
	}
	for cause, all := range map[string][]string{
		"leads out":           {"files:/etc/passwd", "files:../a", "files:a/../../b", "files:~/a", `files:..\a`, `files:C:\a`, "files:{..,a}/b", "files:a.md,../b", "files:..／a"},
		"no pattern":          {"files:[a", "files:out/", "files:.", "files:" + strings.Repeat("{a,b}", 9), "files:" + strings.Repeat("{a,b,c,d,e,f,g}", 3)},
		"more than one":       {"files:a.md b.md", "files:a.md and b.md", "files:a.mdとb.md", "files:a.md, outcome:check:tests", "files:a.md outcome:check:tests", "files:a.md must exist"},
		"no keyword":          {`json:{"name":"string"}`, `json:{"items":{"requird":["a"]}}`},
		"not valid JSON":      {"json:{", "json:{}\nIt has a total"},
		"1 to 20":             {"files:", "files: , ", "files"},
		"is none of":          {"xml:a", "text:a", ""},
		"has no check":        {"check:rm", "check:"},
		"needs a JSON Schema": {"json:", "json:[]", "json:true", `json:{"title":"` + strings.Repeat("a", maxSchemaBytes) + `"}`},
		"cannot be used":      {`json:{"type":"nonsense"}`, `json:{"$ref":"file:///schema.json"}`, `json:{"$ref":"other.json"}`},
	} {
		for _, written := range all {
			if _, err := Parse(i18n.English, []string{written}, []string{"tests"}); err == nil || !strings.Contains(err.Error(), cause) {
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

func TestNoSchemaOrNumberCostsWithoutBound(t *testing.T) {
	var doubling []string
	for i := range 60 {
		doubling = append(doubling, fmt.Sprintf(`"d%d":{"allOf":[{"$ref":"#/$defs/d%[2]d"},{"$ref":"#/$defs/d%[2]d"}]}`, i, i+1))
	}
	for _, schema := range []string{`{"$ref":"#/$defs/d0","$defs":{` + strings.Join(doubling, ",") + `,"d60":{}}}`, `{"multipleOf":1e9999999}`} {
		if _, err := Parse(i18n.English, []string{"json:" + schema}, nil); err == nil {
			t.Errorf("%.40s was taken", schema)
		}
	}
	for _, draft := range []string{"", `"$schema":"http://json-schema.org/draft-07/schema#",`} {
		if _, err := BadJSON(i18n.English, `{`+draft+`"items":{"allOf":[{"$ref":"#"},{"$ref":"#"}]}}`, strings.Repeat("[", 60)+strings.Repeat("]", 60)); err == nil {
			t.Error("a recursion that doubles was followed to its end")
		}
	}
	if problems, err := BadJSON(i18n.English, `{"minimum":0}`, "1e9999999"); err != nil || len(problems) != 1 {
		t.Errorf("got %q, %v", problems, err)
	}
	if problems, err := BadJSON(i18n.English, `{"items":{"anyOf":[{"type":"null"},{"minimum":0}]}}`, "["+strings.Repeat("1,", 200_000)+"1]"); err != nil || problems != nil {
		t.Errorf("a long list: got %q, %v", problems, err)
	}
}

// counted is a folder that counts how often it is opened.
type counted struct {
	folder fs.FS
	opened int
}

func (c *counted) Open(name string) (fs.File, error) {
	c.opened++
	return c.folder.Open(name)
}

func TestNoGlobSearchesWithoutBound(t *testing.T) {
	folder := &counted{folder: fstest.MapFS{strings.Repeat("a/", 60) + "old.md": {Data: []byte("a")}}}
	for glob, why := range map[string]i18n.Phrase{"**/old.md": i18n.SpecStaleFile, "**/*/**/*/**/*.txt": i18n.SpecNoFile} {
		folder.opened = 0
		problems := MissingFiles(folder, []goal.Spec{{Globs: []string{glob}}}, nil)
		if len(problems) != 1 || problems[0].Error() != i18n.English.Text(why, glob) || folder.opened > maxLookups {
			t.Errorf("%s: got %v, after %d lookups", glob, problems, folder.opened)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"files:a/**/*.{md,txt}, b", "files:a/../..", `json:{"$ref":"#"}`, `json:{"items":{"pattern":"^a"}}`, "check:tests", "text"} {
		f.Add(seed, "```json\n[\"a\"]\n```")
	}
	f.Fuzz(func(t *testing.T, written, submission string) {
		specs, _ := Parse(i18n.English, []string{written}, []string{"tests"})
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
		if problems := MissingFiles(fstest.MapFS{"a/b.md": {Data: []byte("a")}}, specs, nil); len(specs) > 0 && len(problems) != len(specs[0].Globs) {
			t.Errorf("a file that is not the goal's counts: %v", problems)
		}
	})
}
