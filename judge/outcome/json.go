package outcome

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"goalpost/internal/i18n"
	"goalpost/internal/text"
)

const (
	maxSchemaBytes = 16 << 10
	maxProblems    = 20
)

var curlyQuotes = strings.NewReplacer("“", `"`, "”", `"`, "＂", `"`, "｛", "{", "｝", "}", "：", ":", "，", ",", "［", "[", "］", "]", "　", " ")

func parseSchema(written string) (string, error) {
	if !json.Valid([]byte(written)) {
		written = curlyQuotes.Replace(written) // as phones and input methods type them
	}
	if !strings.HasPrefix(written, "{") || len(written) > maxSchemaBytes {
		return "", i18n.Error(i18n.SpecNoSchema, maxSchemaBytes>>10)
	}
	if _, err := compile(written); err != nil {
		return "", i18n.Error(i18n.SpecBadSchema, text.Clip(text.OneLine(err.Error()), 300))
	}
	return written, nil
}

// compile loads nothing, so that a reference reaches no file and no host.
func compile(schema string) (*jsonschema.Schema, error) {
	const name = "outcome:///schema"
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(schema))
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	compiler.AssertFormat()
	if err := compiler.AddResource(name, document); err != nil {
		return nil, err
	}
	return compiler.Compile(name)
}

var jsonBlock = regexp.MustCompile("(?ims)^[ \t]*```(?:json)?[ \t]*\r?$(.*?)^[ \t]*```[ \t]*\r?$|```json(.*?)```")

// BadJSON returns what is wrong with a submission: with its last block of JSON or,
// if it has none, with the whole.
func BadJSON(lang i18n.Language, schema, submission string) (problems []string, _ error) {
	compiled, err := compile(schema)
	if err != nil {
		return nil, err
	}
	body := submission
	if blocks := jsonBlock.FindAllStringSubmatch(submission, -1); len(blocks) > 0 && !json.Valid([]byte(submission)) {
		// A block with no language may be anything, such as a command to try.
		marked := slices.DeleteFunc(slices.Clone(blocks), func(b []string) bool { return !strings.HasPrefix(strings.ToLower(strings.TrimSpace(b[0])), "```json") })
		last := append(blocks, marked...)[len(blocks)+len(marked)-1]
		body = last[1] + last[2]
	}
	value, invalid := jsonschema.UnmarshalJSON(strings.NewReader(body))
	if invalid != nil {
		return []string{lang.Text(i18n.SpecNotJSON, invalid.Error())}, nil
	}
	failure, failed := errors.AsType[*jsonschema.ValidationError](compiled.Validate(value))
	if !failed {
		return nil, nil
	}
	// The first line only names the schema.
	for _, line := range strings.Split(failure.Error(), "\n")[1:] {
		problems = append(problems, text.Clip(line, 300))
	}
	return append([]string{lang.Text(i18n.SpecSchemaUnmet)}, problems[:min(len(problems), maxProblems)]...), nil
}
