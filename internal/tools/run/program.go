package run

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"goalpost/internal/i18n"
	"goalpost/internal/text"
)

// maxEchoed is how many characters of a name an error repeats.
const maxEchoed = 200

// spelledOut returns the absolute path of a program that is given by a path, and
// a bare name as it is.
func (c Config) spelledOut(dir, program string) string {
	switch {
	case filepath.IsAbs(program):
		return filepath.Clean(program)
	case filepath.Base(program) != program:
		return filepath.Join(c.Policy.Work, dir, program)
	}
	return program
}

// batchFile is what Windows hands to a shell, with its arguments.
var batchFile = regexp.MustCompile(`(?i)\.(bat|cmd)[. ]*$`)

// locate returns the path of a call's program, unless the call is denied. A file
// that is given by its path need not exist yet.
func (c Config) locate(call call) (path string, err error) {
	path = c.spelledOut(call.dir, call.program)
	if err := c.denial(call.args, path); err != nil {
		return "", err
	}
	readable := c.readable()
	if !filepath.IsAbs(path) {
		if path = c.search(path, readable); path == "" {
			return "", i18n.Error(i18n.RunNotFound, text.Clip(call.program, maxEchoed))
		}
	} else if completed, err := exec.LookPath(path); err == nil {
		path = completed // by its suffix, on Windows
	}
	switch {
	case !readable(path):
		return "", i18n.Error(i18n.RunUnreadable, text.Clip(path, maxEchoed))
	case batchFile.MatchString(path) && strings.ContainsAny(strings.Join(call.args, ""), "&|<>^%!\"\r\n"):
		return "", i18n.Error(i18n.RunBatchArgument, filepath.Base(path))
	}
	return path, c.denial(call.args, path)
}

// search returns the first readable program of a name on PATH, or else an unreadable one.
func (c Config) search(name string, readable func(string) bool) (found string) {
	for _, dir := range c.searchPath() {
		switch path, err := exec.LookPath(filepath.Join(dir, name)); {
		case err != nil || c.Policy.CanChange(path):
		case readable(path):
			return path
		case found == "":
			found = path
		}
	}
	return found
}

// searchPath is the gateway's PATH, less the folders where an agent could plant a program.
func (c Config) searchPath() []string {
	return slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool {
		return !filepath.IsAbs(dir) || c.Policy.CanChange(dir)
	})
}

// pathVariable is the PATH that a command gets, so that it finds only what it can run.
func (c Config) pathVariable() string {
	readable := c.readable()
	dirs := slices.DeleteFunc(c.searchPath(), func(dir string) bool { return !readable(dir) })
	if len(dirs) == 0 {
		dirs = []string{os.DevNull} // an empty PATH would mean the current folder
	}
	return "PATH=" + strings.Join(dirs, string(os.PathListSeparator))
}

func (c Config) readable() func(path string) bool {
	if c.Unsandboxed {
		return func(string) bool { return true }
	}
	return c.Policy.Readable()
}

// executable returns why the file at path cannot be run, or nil.
func executable(path string) error {
	_, err := exec.LookPath(path)
	if err == nil {
		return nil
	}
	for errors.Unwrap(err) != nil { // the wrappers only repeat the path
		err = errors.Unwrap(err)
	}
	return i18n.Error(i18n.RunCannot, text.Clip(path, maxEchoed), err)
}
