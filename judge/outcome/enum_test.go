package outcome

import (
	"fmt"
	"strings"
	"testing"

	"goalpost/internal/i18n"
)

func TestAnEnumTakesEqualValuesAndNoOthers(t *testing.T) {
	for schema, values := range map[string]map[string]bool{
		`{"enum": [1, "2", null, true]}`: {`1.0`: true, `10e-1`: true, `"2"`: true, `null`: true, `true`: true, `"1"`: false, `2`: false, `false`: false, `[1]`: false, `{}`: false},
		`{"enum": [[1], "a"]}`:           {`[1.0]`: true, `"a"`: true, `[2]`: false},
		`{"not": {"enum": [1]}}`:         {`2`: true, `1`: false},
		`{"$schema": "http://json-schema.org/draft-07/schema#", "items": {"$ref": "#/definitions/a"}, "definitions": {"a": {"enum": [1]}}}`: {`[1]`: true, `[1, 2]`: false},
	} {
		for value, fits := range values {
			if problems, err := BadJSON(i18n.English, schema, value); err != nil || (problems == nil) != fits {
				t.Errorf("%s for %s: %q, %v", value, schema, problems, err)
			}
		}
	}
}

func TestALongListIsCheckedAgainstALongEnum(t *testing.T) {
	var codes strings.Builder
	for code := range 3000 {
		fmt.Fprint(&codes, code, ",")
	}
	problems, err := BadJSON(i18n.English, `{"items": {"enum": [`+codes.String()+`3000]}}`, "["+strings.Repeat("3000,", 100_000)+"3001]")
	if err != nil || len(problems) != 2 || !strings.Contains(problems[1], "'/100000': value must be one of 0, 1") {
		t.Errorf("got %q, %v", problems, err)
	}
}
