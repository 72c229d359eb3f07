package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"github.com/go-viper/mapstructure/v2"
	"github.com/knadh/koanf/parsers/toml/v2"
	"github.com/knadh/koanf/providers/rawbytes"
	"github.com/knadh/koanf/v2"
	gotoml "github.com/pelletier/go-toml/v2"

	"goalpost/internal/text"
)

const maxFileBytes = 1 << 20

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	raw, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(raw) > maxFileBytes {
		return nil, fmt.Errorf("the file is over the limit of %d MiB", maxFileBytes>>20)
	}
	return text.Decode(raw)
}

func decodeFile(path string, into *Config) error {
	content, err := readFile(path)
	if err != nil {
		return err
	}
	if !utf8.Valid(content) {
		return errors.New("the file is not UTF-8; save it as that")
	}
	k := koanf.New("\x00") // not ".", which model names hold
	if err := k.Load(rawbytes.Provider(content), toml.Parser()); err != nil {
		if syntax, ok := errors.AsType[*gotoml.DecodeError](err); ok {
			return syntaxError(content, syntax)
		}
		return err
	}
	var seen mapstructure.Metadata
	err = k.UnmarshalWithConf("", into, koanf.UnmarshalConf{DecoderConfig: &mapstructure.DecoderConfig{
		Result: into, Metadata: &seen, DecodeHook: convert,
	}})
	if err != nil {
		return cmp.Or(errors.Unwrap(err), err) // less its preamble
	}
	var unknown []error
	for _, key := range slices.Sorted(slices.Values(seen.Unused)) {
		unknown = append(unknown, unknownKey(key))
	}
	return errors.Join(unknown...)
}

// syntaxError names a curly quote or a full-width character, which the parser
// reports by its first byte.
func syntaxError(content []byte, err *gotoml.DecodeError) error {
	line, column := err.Position()
	if lines := bytes.Split(content, []byte("\n")); line <= len(lines) && column <= len(lines[line-1]) {
		if r, size := utf8.DecodeRune(lines[line-1][column-1:]); size > 1 {
			return fmt.Errorf("line %d: %q (%U) cannot stand here. TOML needs plain ASCII quotes, spaces and signs", line, string(r), r)
		}
	}
	return fmt.Errorf("line %d, column %d: %w", line, column, err)
}

// convert trims strings, lets an id be a number, and says what kind of value a
// key takes. It never quotes the value, which may be a secret.
func convert(_, to reflect.Type, value any) (any, error) {
	var fits bool
	switch v := value.(type) {
	case string:
		value, fits = strings.TrimSpace(v), to.Kind() == reflect.String
	case int64:
		if to == reflect.TypeFor[ID]() {
			return strconv.FormatInt(v, 10), nil
		}
		fits = to.Kind() == reflect.Int || to.Kind() == reflect.Float64
	case float64:
		fits = to.Kind() == reflect.Float64 || to.Kind() == reflect.Int && v == float64(int(v))
	default:
		fits = reflect.TypeOf(value).Kind() == to.Kind()
	}
	if wanted, known := kindNames[to.Kind()]; known && !fits {
		return nil, errors.New("must be " + wanted)
	}
	return value, nil
}

var kindNames = map[reflect.Kind]string{
	reflect.String: "text in quotes", reflect.Bool: "true or false, without quotes", reflect.Int: "a whole number",
	reflect.Float64: "a number", reflect.Slice: `a list, such as ["1001"]`,
}

var modelName = regexp.MustCompile(`\[(.*)\]`)

// unknownKey names the valid key that is nearest. The same name in another
// section is nearest of all: the key is probably under the wrong heading.
func unknownKey(key string) error {
	model := DefaultModel
	if m := modelName.FindStringSubmatch(key); m != nil {
		model, key = m[1], strings.Replace(key, m[0], "."+m[1], 1)
	}
	split := func(key string) (section, name string) {
		i := strings.LastIndex(key, ".")
		return key[:i+1], key[i+1:]
	}
	section, name := split(strings.ToLower(key))
	distance := func(valid string) int {
		validSection, validName := split(valid)
		d := levenshtein.ComputeDistance(name, validName)
		if strings.HasPrefix(name, validName) {
			d = min(d, 1) // "allowlist" and "allowed_users" mean "allow"
		}
		if validSection != section {
			return 6*d + 1
		}
		return 2 * d
	}
	nearest := slices.MinFunc(keysOf(reflect.TypeFor[Config](), "", model), func(a, b string) int { return distance(a) - distance(b) })
	return fmt.Errorf("unknown key %q; the nearest valid key is %q", key, nearest)
}

// keysOf lists the dotted keys of a type, for a model of the given name.
func keysOf(t reflect.Type, prefix, model string) (keys []string) {
	switch t.Kind() {
	case reflect.Pointer:
		return keysOf(t.Elem(), prefix, model)
	case reflect.Map:
		return keysOf(t.Elem(), prefix+model+".", model)
	case reflect.Struct:
		for field := range t.Fields() {
			if name := field.Tag.Get("koanf"); name != "" {
				keys = append(append(keys, prefix+name), keysOf(field.Type, prefix+name+".", model)...)
			}
		}
		return keys
	default:
		return nil
	}
}
