package keypath

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
)

func TestEditsKeepTheLayout(t *testing.T) {
	const remove = ""
	for _, c := range []struct{ format, source, key, value, want string }{
		{"toml", "# top\nport  =  80 # why\n", "port", `"8080"`, "# top\nport  =  8080 # why\n"},
		{"toml", `v = "1.9"`, ".v", `"1.10"`, `v = "1.10"`},
		{"toml", `v = "1"`, "v", `2`, `v = 2`},
		{"toml", `v = 1`, "$.v", `"\"2\""`, `v = "2"`},
		{"toml", `v = 0.5`, "v", `"2"`, `v = 2.0`},
		{"toml", `v = 'a'`, "v", `"C:\\x"`, `v = 'C:\x'`},
		{"toml", `v = 'a'`, "v", `"it's\n"`, `v = "it's\n"`},
		{"toml", "[a]\n  x = 1 # one\n\n# b\n[b]\n", "a.y", `true`, "[a]\n  x = 1 # one\n  y = true\n\n# b\n[b]\n"},
		{"toml", "[a] # none\n[b]\n", "a.名前", `"x"`, "[a] # none\n\"名前\" = \"x\"\n[b]\n"},
		{"toml", "a.x = 1\nb = 2\n", "a.y", `3`, "a.x = 1\na.y = 3\nb = 2\n"},
		{"toml", "[[s]]\nn = 1\n[[s]]\nn = 2\n", "s[1].n", `3`, "[[s]]\nn = 1\n[[s]]\nn = 3\n"},
		{"toml", "a = [\n  1, # one\n]\n", "a[1]", `2`, "a = [\n  1, # one\n  2,\n]\n"},
		{"toml", "a = { x = 1 }", "a.y", `2`, "a = { x = 1, y = 2 }"},
		{"toml", "a = 1\n# kept\nb = 2 # gone\nc = 3\n", "b", remove, "a = 1\n# kept\nc = 3\n"},
		{"toml", "a = { x = 1, y = 2 }", "a.y", remove, "a = { x = 1 }"},
		{"toml", "a = [\n  1, # one\n  2 # two\n]", "a.1", remove, "a = [\n  1 # one\n]"},
		{"json", "{\n\t\"a.b\" : 1.50\n}\n", `["c"]`, `"<é>"`, "{\n\t\"a.b\" : 1.50,\n\t\"c\" : \"<é>\"\n}\n"},
		{"json", `{"a":1}`, "b", `"null"`, `{"a":1,"b":null}`},
		{"json", `{"a": "\u00e9"}`, "a", `"é"`, `{"a": "\u00e9"}`},
		{"json", `{"$ref": [1, 2, 3]}`, "$ref[0]", remove, `{"$ref": [2, 3]}`},
		{"json", `{"n": 1}`, "n", `12345678901234567890123`, `{"n": 12345678901234567890123}`},

		{"toml", "[a]\n", "a", `1`, "error: a is a table"},
		{"toml", "d = 2020-01-02", "d", `"2021-01-01"`, "error: d is a table, an array or a date"},
		{"toml", "a = 1", "b.c", `1`, `error: there is no key "b"`},
		{"toml", "a = 1", "a.b", `1`, `error: there is no "b"`},
		{"toml", "a = 1", "a", `"[1]"`, "error: value must be"},
		{"toml", "a = 1", "a", `"null"`, "error: TOML has no null"},
		{"toml", "a = 1", "a", `99999999999999999999`, "error: nothing was changed"},
		{"toml", "[a.b]", "a.c", `1`, `error: "c" has no table`},
		{"toml", "[a]\nb = 1", "a", remove, `error: "a" is`},
		{"toml", "a = 1\na = 2", "a", `1`, "error: f.toml cannot be parsed (line 2"},
		{"toml", "a = []\n[a.b]", "a", `1`, `error: f.toml cannot be parsed (line 2: the key "a" occurs twice`},
		{"toml", "[a]\n[[a]]", "a", `1`, "error: f.toml cannot be parsed (line 2"},
		{"toml", "[[a]]\n[a]", "a", `1`, "error: f.toml cannot be parsed (line 2"},
		{"toml", "a = 1\n\nb = oops\nc = 1", "a", `1`, "error: f.toml cannot be parsed (line 3"},
		{"toml", "a = 1\nb = [", "a", `1`, "error: f.toml cannot be parsed (line 2"},
		{"toml", strings.Repeat("a.", maxKeys) + "a = 1", "a", `1`, "error: f.toml cannot be parsed (it has over 500000 keys"},
		{"json", "{\n// note\n}", "a", `1`, "error: f.json cannot be parsed (line 2"},
		{"json", "", "a", `1`, "error: f.json cannot be parsed"},
		{"json", `{"a":1,"a":2}`, "a", `1`, `error: the key "a" occurs twice`},
		{"json", `[1]`, "[5]", `1`, `error: there is no element "5"`},
		{"json", `[1]`, ".[] | .a", `1`, "error: "},
		{"yaml", "a: 1", "a", `1`, "error: yq takes"},
	} {
		var got string
		d, err := Parse("f."+c.format, c.source)
		if err == nil && c.value == remove {
			got, err = d.Remove(c.key)
		} else if err == nil {
			got, err = d.Set(c.key, json.RawMessage(c.value))
		}
		if err != nil {
			got = "error: " + err.Error()
		}
		if got != c.want && (!strings.HasPrefix(c.want, "error: ") || !strings.HasPrefix(got, c.want)) {
			t.Errorf("%s=%s in %.200q\n got %q\nwant %q", c.key, c.value, c.source, got, c.want)
		}
	}
}

const awkwardTOML = `# a, comment ]
"q.k" = '#, ]' # ]
text = """
[not]
a = table"""
nested = [ [1, [ ]], [{ x = 1, y.z = 2, y.w = {}, v = [true] }], # c, ]
  "s" # d
  , 1979-05-27 07:32:00Z
  , -inf
]
late = [
  1
  ,
]
dotted . a = 0x1f
dotted . b.c = 1_000
dotted . b.d = 2
[ t . 'u' ] # header
[t]
k = 1
[[list]]
[list.sub]
k = 1
[[ list ]]
k = 2`

func TestGet(t *testing.T) {
	d, err := Parse("A.TOML", awkwardTOML)
	if err != nil {
		t.Fatal(err)
	}
	for key, want := range map[string]string{
		`"q.k"`: `'#, ]'`, "nested[0]": "[1, [ ]]", "nested.1.0.y.z": "2", "t": "[ t . 'u' ]\n[t]\nk = 1\n", "list[1]": "[[ list ]]\nk = 2\n", ".": awkwardTOML,
	} {
		if got, err := d.Get(key); got != want {
			t.Errorf("%s is %q (%v), want %q", key, got, err, want)
		}
	}
}

// variants calls each with every key in value, and what value becomes when that key is
// removed or set to true. Keys that may be added are among them.
func variants(value any, key string, each func(key string, set bool, want any)) {
	switch v := value.(type) {
	case map[string]any:
		with := func(name string, child any) any { m := maps.Clone(v); m[name] = child; return m }
		each(key+".new", true, with("new", true))
		for name, child := range v {
			without := maps.Clone(v)
			delete(without, name)
			below := fmt.Sprintf("%s.%q", key, name)
			each(below, false, without)
			variants(child, below, func(key string, set bool, want any) { each(key, set, with(name, want)) })
		}
	case []any:
		each(fmt.Sprintf("%s[%d]", key, len(v)), true, append(slices.Clone(v), true))
		for i, child := range v {
			below := fmt.Sprintf("%s[%d]", key, i)
			each(below, false, slices.Delete(slices.Clone(v), i, i+1))
			variants(child, below, func(key string, set bool, want any) { each(key, set, slices.Replace(slices.Clone(v), i, i+1, want)) })
		}
	default:
		each(key, true, true)
	}
}

func TestEveryEditMeansWhatItSays(t *testing.T) {
	for _, c := range []struct {
		name, source string
		decode       func([]byte, any) error
		refusals     int // tables with headers or dotted keys, and the date
	}{
		{"a.toml", awkwardTOML, toml.Unmarshal, 11},
		{"a.json", ` {"a":[1,[],{}],"#,]":{ "x" : "\"#" ,` + "\n" + `"y":null` + "\n,\n" + `"z":[` + "\n1,\n2\n]}\n}", json.Unmarshal, 0},
	} {
		var whole any
		d, err := Parse(c.name, c.source)
		if err != nil || c.decode([]byte(c.source), &whole) != nil {
			t.Fatal(err)
		}
		var refused []error
		variants(whole, "", func(key string, set bool, want any) {
			edited, err := d.Remove(key)
			if set {
				edited, err = d.Set(key, json.RawMessage("true"))
			}
			var got any
			if err != nil {
				refused = append(refused, err)
			} else if err := c.decode([]byte(edited), &got); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%s (set: %t) gave %v:\n%s", key, set, err, edited)
			}
		})
		if len(refused) != c.refusals {
			t.Errorf("%s: refused %d: %q", c.name, len(refused), refused)
		}
	}
}

// Whatever go-toml reads must be read here too, and nothing may panic.
func FuzzTOML(f *testing.F) {
	f.Add(awkwardTOML, "nested[1][0].y.z")
	f.Add("[a.b]\nc.d = 1\n[a.b.c.e]\n[a]\n", "a.b.c.f")
	f.Fuzz(func(t *testing.T, source, key string) {
		source = strings.ReplaceAll(source, "\r", "")
		valid := toml.Unmarshal([]byte(source), new(map[string]any)) == nil
		d, err := Parse("a.toml", source)
		if err != nil {
			if valid {
				t.Fatal(err)
			}
			return
		}
		_, _ = d.Get(key)
		set, _ := d.Set(key, json.RawMessage(`"x"`))
		removed, _ := d.Remove(key)
		for _, edited := range []string{set, removed} {
			if err := toml.Unmarshal([]byte(edited), new(map[string]any)); valid && err != nil {
				t.Fatalf("%q: %v", edited, err)
			}
		}
	})
}
