package mcpfile

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"goalpost/internal/text"
)

// MaxName is the longest name of a tool that every vendor takes.
const MaxName = 64

var (
	fitting = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]*$`)
	unfit   = regexp.MustCompile(`[^A-Za-z0-9_-]+`)
)

// ToolPrefix is how the names of all of a server's tools start, so that one pattern can guard them.
func ToolPrefix(server string) string {
	if server = unfit.ReplaceAllString(server, "_"); !fitting.MatchString(server) {
		server = "mcp" + server
	}
	server, _ = text.Head(server, MaxName/2) // leave room for the tool, which says more
	return server + "__"
}

// ToolName returns {server}__{tool}, in a form that every vendor takes. A name that had to
// be changed, or that another pair could spell too, ends in a digest of the pair. So it never
// depends on what other tools there are, and a guard keeps meaning the same tool.
func ToolName(server, tool string) string {
	name := ToolPrefix(server) + unfit.ReplaceAllString(tool, "_")
	if name == server+"__"+tool && len(name) <= MaxName && strings.Index(name, "__") == len(server) {
		return name
	}
	digest := sha256.Sum256([]byte(server + "\x00" + tool))
	suffix := fmt.Sprintf("_%x", digest[:4])
	name, _ = text.Head(name, MaxName-len(suffix))
	return name + suffix
}
