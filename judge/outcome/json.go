package outcome

import (
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"goalpost/internal/i18n"
	"goalpost/internal/jsonsize"
	"goalpost/internal/safely"
	"goalpost/internal/text"
)

const (
	maxSchemaBytes = 16 << 10
	maxProblems    = 20
	// A validation may apply so many subschemas, and more for each byte that it checks.
	// References can make their number explode.
	baseSteps, stepsPerByte = 50_000, 2
)

// limits are for a schema and for what it checks. Compiling takes the cube of the depth,
// and each of a validation's errors holds its whole path.
var limits = jsonsize.Limits{Bytes: 16 << 20, Values: 50_000, Levels: 64}

// flatLimits are enough instead, for a long list.
var flatLimits = jsonsize.Limits{Bytes: limits.Bytes, Values: 500_000, Levels: 8}

var curlyQuotes = strings.NewReplacer("“", `"`, "”", `"`, "＂", `"`, "｛", "{", "｝", "}", "：", ":", "，", ",", "［", "[", "］", "]", "　", " ")

func parseSchema(written string) (string, error) {
	if !json.Valid([]byte(written)) {
		written = curlyQuotes.Replace(written) // as phones and input methods type them
	}
	if !strings.HasPrefix(written, "{") || len(written) > maxSchemaBytes {
		return "", i18n.Error(i18n.SpecNoSchema, maxSchemaBytes>>10)
	}
	if err := json.Unmarshal([]byte(written), new(json.RawMessage)); err != nil {
		return "", i18n.Error(i18n.SpecSchemaNotJSON, err.Error())
	}
	if excess := limits.Check([]byte(written)); excess != nil {
		return "", i18n.Error(i18n.SpecBadSchema, i18n.Error(i18n.SpecOverLimit, excess))
	}
	schema, err := compile(written)
	if err == nil && schema.stray != "" {
		return "", i18n.Error(i18n.SpecUnknownKeyword, text.Clip(schema.stray, 40))
	} else if err == nil {
		_, err = schema.validate(map[string]any{}, 0)
	}
	if invalid, is := errors.AsType[*jsonschema.SchemaValidationError](err); is {
		_, cause, _ := strings.Cut(invalid.Err.Error(), "\n") // the first line only names the draft
		err = errors.New(cause)
	}
	if err != nil {
		return "", i18n.Error(i18n.SpecBadSchema, text.Clip(text.OneLine(err.Error()), 300))
	}
	return written, nil
}

// metered is a schema that counts its own steps.
type metered struct {
	compiled *jsonschema.Schema
	left     int
	// stray is a member that is no keyword, which a validator would pass over.
	stray string
}

var keyword = regexp.MustCompile(`^(?:\$.*|x-.*|id|title|description|default|examples?|deprecated|(?:read|write)Only|definitions|type|enum|const|format|pattern|` +
	`required|not|if|then|else|(?:all|any|one)Of|multipleOf|(?:m|exclusiveM)(?:in|ax)imum|m(?:in|ax)(?:Length|Items|Contains|Properties)|contains|` +
	`(?:i|(?:prefix|additional|unevaluated|unique)I)tems|(?:p|(?:pattern|additional|unevaluated)P)roperties|propertyNames|` +
	`dependen(?:cies|tRequired|tSchemas)|content(?:Encoding|MediaType|Schema))$`)

// Validate implements [jsonschema.SchemaExt]. The library has no other way to be stopped.
func (m *metered) Validate(*jsonschema.ValidatorContext, any) {
	if m.left--; m.left < 0 {
		panic("over budget")
	}
}

func (m *metered) validate(value any, size int) (*jsonschema.ValidationError, error) {
	m.left = baseSteps + stepsPerByte*size
	err := safely.Do(func() error { return m.compiled.Validate(value) })
	if failure, failed := errors.AsType[*jsonschema.ValidationError](err); failed || err == nil {
		return failure, nil
	}
	return nil, errors.New("checking it takes too many steps")
}

// compile loads nothing, so that a reference reaches no file and no host.
func compile(schema string) (m *metered, err error) {
	const name = "outcome:///schema"
	document, err := decode(schema)
	if err != nil {
		return nil, err
	}
	m = new(metered)
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	compiler.AssertFormat()
	compiler.AssertVocabs()
	compiler.RegisterVocabulary(&jsonschema.Vocabulary{URL: "outcome:///meter", Compile: func(_ *jsonschema.CompilerContext, members map[string]any) (jsonschema.SchemaExt, error) {
		for name := range members {
			if !keyword.MatchString(name) {
				m.stray = max(m.stray, name)
			}
		}
		return m, nil
	}})
	compiler.RegisterVocabulary(&jsonschema.Vocabulary{URL: "outcome:///enum", Compile: takeEnum})
	if err = compiler.AddResource(name, document); err == nil {
		m.compiled, err = compiler.Compile(name)
	}
	return m, err
}

// vast matches a number that the library's exact arithmetic cannot hold.
var vast = regexp.MustCompile(`[eE][+-]?0*[1-9]\d{3}|\d{1000}`)

func decode(written string) (any, error) {
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(written))
	if err == nil && holdsVast(value) {
		err = errors.New("a number has over 1,000 digits")
	}
	return value, err
}

func holdsVast(value any) bool {
	switch v := value.(type) {
	case json.Number:
		return vast.MatchString(string(v))
	case []any:
		return slices.ContainsFunc(v, holdsVast)
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(v)), holdsVast)
	}
	return false
}

// Every block is matched, so that one's closing fence is not taken for the next one's opening.
var codeBlock = regexp.MustCompile("(?ims)```([\\w+-]*)[ \t]*\r?$(.*?)^[ \t]*```|```(json)(.*?)```")

// jsonIn returns the last block that is marked as JSON, or else the last unmarked one
// that is JSON, or else the whole.
func jsonIn(submission string) string {
	body, marked := submission, false
	if json.Valid([]byte(submission)) {
		return body
	}
	for _, m := range codeBlock.FindAllStringSubmatch(submission, -1) {
		language, code := strings.ToLower(m[1]+m[3]), m[2]+m[4]
		if language == "json" || language == "" && !marked && json.Valid([]byte(code)) {
			body, marked = code, language != ""
		}
	}
	return body
}

// BadJSON returns what is wrong with the JSON in a submission.
func BadJSON(lang i18n.Language, schema, submission string) (problems []string, _ error) {
	compiled, err := compile(schema)
	if err != nil {
		return nil, err
	}
	body := jsonIn(submission)
	if excess := limits.Check([]byte(body)); excess != nil && flatLimits.Check([]byte(body)) != nil {
		return []string{lang.Explain(i18n.Error(i18n.SpecNotJSON, i18n.Error(i18n.SpecOverLimit, excess)))}, nil //nolint:nilerr // the fault is the submission's
	}
	value, invalid := decode(body)
	if invalid != nil {
		return []string{lang.Text(i18n.SpecNotJSON, invalid.Error())}, nil
	}
	failure, err := compiled.validate(value, len(body))
	if failure == nil {
		return nil, err
	}
	prune(failure, maxProblems)
	// The first line only names the schema.
	for _, line := range strings.Split(failure.Error(), "\n")[1:] {
		problems = append(problems, text.Clip(line, 300))
	}
	return append([]string{lang.Text(i18n.SpecSchemaUnmet)}, problems[:min(len(problems), maxProblems)]...), nil
}

// prune keeps the first so many of a failure's final causes, since spelling one out costs
// more than finding it. It returns how many more there was room for.
func prune(failure *jsonschema.ValidationError, room int) int {
	if len(failure.Causes) == 0 {
		return room - 1
	}
	for i, cause := range failure.Causes {
		if room = prune(cause, room); room == 0 {
			failure.Causes = failure.Causes[:i+1]
			break
		}
	}
	return room
}
