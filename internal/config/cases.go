package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"goalpost/internal/i18n"
)

// maxCases keeps a wrong folder from becoming a large bill.
const maxCases = 500

// Case is a file that `gateway eval` reads. docs/eval.md explains each key.
type Case struct {
	// Name is the file's.
	Name     string
	Goal     string   `koanf:"goal"`
	Criteria []string `koanf:"criteria"`
	Expect   string   `koanf:"expect"`
	// A file's content is an Argument, so that it keeps its last line break.
	Files      map[string]Argument `koanf:"files"`
	Contains   map[string][]string `koanf:"contains"`
	Submission string              `koanf:"submission"`
	Written    map[string]Argument `koanf:"written"`
}

// LoadCases reads the TOML files of a folder, in the order of their names. Its error
// joins one for each file that is at fault.
func LoadCases(folder fs.FS) (cases []Case, _ error) {
	entries, err := fs.ReadDir(folder, ".")
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, pathErr.Err // its path is only "."
	} else if err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool {
		return e.IsDir() || strings.HasPrefix(e.Name(), ".") || !strings.EqualFold(path.Ext(e.Name()), ".toml")
	})
	if len(entries) == 0 {
		return nil, i18n.Error(i18n.EvalNoCases)
	} else if len(entries) > maxCases {
		return nil, i18n.Error(i18n.EvalTooManyCases, len(entries), maxCases)
	}
	var problems []error
	for _, entry := range entries {
		c := Case{Name: entry.Name()}
		if err := c.read(folder); err != nil {
			problems = append(problems, i18n.Error(i18n.EvalBadCase, c.Name, err))
		} else {
			cases = append(cases, c)
		}
	}
	return cases, errors.Join(problems...)
}

// fileEntry is how the decoder names an entry of a table of files.
var fileEntry = regexp.MustCompile(`'(?i:files|written|contains)\[[^.]*?\]'`)

func (c *Case) read(folder fs.FS) error {
	if info, err := fs.Stat(folder, c.Name); err != nil {
		return err
	} else if !info.Mode().IsRegular() { // opening a named pipe would block for good
		return i18n.Error(i18n.FileNotRegular, c.Name)
	}
	file, err := folder.Open(c.Name)
	if err != nil {
		return err
	}
	defer file.Close()
	content, err := onlyUTF8(readAll(file))
	if err != nil {
		return err
	}
	// A case must hold the same files however an editor or git has ended its lines.
	err = decode(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")), c)
	if err != nil && fileEntry.MatchString(err.Error()) {
		return i18n.Error(i18n.EvalQuoteNames, err)
	}
	return err
}

// LoadWholeMatrix returns a home's matrix with the cells that [Load] leaves out, or an
// empty one if it has none.
func LoadWholeMatrix(home string) (m Matrix, _ error) {
	if err := decodeFile(MatrixPath(home), &m); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return m, fmt.Errorf("%s: %w", MatrixPath(home), err)
	}
	return m, nil
}
