package attachments

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"goalpost/internal/text"
)

// So many characters stay below any file system's 255 bytes.
const maxStem, maxExtension = 50, 10

var windowsDevice = regexp.MustCompile(`(?i)^(?:con|prn|aux|nul|(?:com|lpt)\d)(?:\.|$)`)

// safeName keeps the letters and digits of a name that a stranger may have chosen.
// The result is no path, is not hidden, and needs no quotes in a shell. It ends in
// extension if it has none of its own.
func safeName(name, extension string) string {
	name = norm.NFKC.String(name)
	name = strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) || r == '.' || r == '-' {
			return r
		}
		return '_'
	}, name[strings.LastIndexAny(name, `/\`)+1:])
	name = strings.TrimRight(strings.TrimLeft(name, "."), "._")
	stem := strings.TrimSuffix(name, path.Ext(name))
	extension, _ = text.Head(cmp.Or(path.Ext(name), extension), maxExtension)
	stem, _ = text.Head(cmp.Or(strings.Trim(stem, "._-"), "file"), maxStem)
	if windowsDevice.MatchString(stem) {
		stem = "_" + stem
	}
	return stem + extension
}

// distinguish numbers the files that would share a name, in any letter case.
func distinguish(files []File) {
	taken := map[string]bool{}
	for i, file := range files {
		extension := path.Ext(file.Name)
		for n := 2; taken[strings.ToLower(files[i].Name)]; n++ {
			files[i].Name = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(file.Name, extension), n, extension)
		}
		taken[strings.ToLower(files[i].Name)] = true
	}
}

// sentName is a file's name in a chat: as the agent has it, but for what could
// break a header or hide its extension.
func sentName(file string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) || r == '"' || r == '\\' {
			return '_'
		}
		return r
	}, path.Base(file))
}
