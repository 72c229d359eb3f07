package teams

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"goalpost/agents"
	"goalpost/internal/digest"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/text"
	"goalpost/internal/tools"
)

// HandoffTool is how a member hands over. It does nothing: the packet is in the journal,
// which also says whose it is, so no member can label one as another's.
const HandoffTool = "team_handoff"

// MaxSubtasks bounds the executors of a round. One does a plan that has more.
const MaxSubtasks = 12

// The bounds of one packet.
const maxSummary, maxArtifacts, maxID = 24_000, 50, 60

// Packet is what one member hands to the next stage.
type Packet struct {
	tools.Explained
	ID      string `json:"packet_id"`
	Summary string `json:"summary"`

	// These are a planner's.
	DependsOn    []string `json:"depends_on"`
	Irreversible bool     `json:"irreversible"`

	// These are an executor's.
	Artifacts []Artifact `json:"artifacts"`
	Evidence  Grade      `json:"evidence"`
	Blocked   bool       `json:"blocked"`

	// Pass is a verifier's.
	Pass *bool `json:"pass"`
}

// Artifact is a file that a packet declares.
type Artifact struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
}

// Grade is how far tool calls bear a packet out.
type Grade string

// The grades.
const (
	Full    Grade = "full"
	Partial Grade = "partial"
	None    Grade = "none"
)

func (p Packet) check(from Role) error {
	switch {
	case strings.TrimSpace(p.Summary) == "":
		return i18n.Error(i18n.FileNeeds, "summary")
	case from == Planner && strings.TrimSpace(p.ID) == "":
		return i18n.Error(i18n.FileNeeds, "packet_id")
	case from == Verifier && p.Pass == nil:
		return i18n.Error(i18n.FileNeeds, "pass")
	case utf8.RuneCountInString(p.Summary) > maxSummary:
		return i18n.Error(i18n.ArgumentTooLong, "summary", maxSummary)
	case utf8.RuneCountInString(p.ID) > maxID:
		return i18n.Error(i18n.ArgumentTooLong, "packet_id", maxID)
	case len(p.Artifacts) > maxArtifacts:
		return i18n.Error(i18n.PacketTooManyFiles, maxArtifacts)
	}
	return nil
}

// Handoff returns the tool, with the arguments that a role has.
func Handoff(lang i18n.Language, from Role) tools.Tool {
	word, flag := llm.Schema{Type: "string"}, llm.Schema{Type: "boolean"}
	description, arguments := i18n.HandoffVerifier, []llm.Property{{Name: "summary", Schema: word}, {Name: "pass", Schema: flag}}
	switch from {
	case Planner:
		description, arguments = i18n.HandoffPlanner, []llm.Property{
			{Name: "packet_id", Schema: word}, arguments[0],
			{Name: "depends_on", Optional: true, Schema: llm.Schema{Type: "array", Items: &word}}, {Name: "irreversible", Optional: true, Schema: flag},
		}
	case Executor:
		artifact := llm.Object(llm.Property{Name: "path", Schema: word}, llm.Property{Name: "sha256", Optional: true, Schema: word})
		description, arguments = i18n.HandoffExecutor, []llm.Property{
			arguments[0], {Name: "artifacts", Optional: true, Schema: llm.Schema{Type: "array", Items: &artifact}},
			{Name: "evidence", Optional: true, Schema: llm.Schema{Type: "string", Enum: []string{string(Full), string(Partial), string(None)}}},
			{Name: "blocked", Optional: true, Schema: flag},
		}
	default:
	}
	return tools.Tool{
		Spec: tools.Spec(lang, HandoffTool, description, arguments...),
		Prepare: tools.Typed(func(p Packet) (tools.Action, error) {
			return tools.Action{Run: func(context.Context) (tools.Output, error) {
				return tools.Output{Text: lang.Text(i18n.TasksRecorded), Final: from != Planner}, nil
			}}, p.check(from)
		}),
	}
}

// Handed is all that one member has handed over.
type Handed struct {
	Packets []Packet
	// Skipped says why each other call of the tool counts for nothing.
	Skipped []string
	// Observed is the grade that its calls earn.
	Observed Grade
}

// Read returns a member's packets. A second one with an id takes the place of the first.
// An executor that only replied has said that instead.
func Read(from Role, steps agents.Journal, said string) (h Handed) {
	var worked, unsure bool
	for _, call := range steps.Calls() {
		if call.Name != HandoffTool {
			worked, unsure = worked || call.Status == agents.OK, unsure || call.Status == agents.Unknown
			continue
		}
		var p Packet
		readable := call.Status == agents.OK && json.Unmarshal([]byte(call.Arguments), &p) == nil
		switch i := slices.IndexFunc(h.Packets, func(other Packet) bool { return from != Planner || other.ID == p.ID }); {
		case !readable:
			h.Skipped = append(h.Skipped, call.Text)
		case i >= 0:
			h.Packets[i] = p
		default:
			h.Packets = append(h.Packets, p)
		}
	}
	if h.Packets == nil && said != "" && (from == Executor || from == Utility) {
		h.Packets = []Packet{{Summary: said}}
	}
	h.Observed = cmp.Or(map[bool]Grade{true: Partial}[unsure], map[bool]Grade{true: Full}[worked], None)
	return h
}

// Dependencies returns, for each subtask, the places of those that it comes after. One that
// it names and that is not there has the place -1.
func Dependencies(subtasks []Packet) [][]int {
	after := make([][]int, len(subtasks))
	for i, p := range subtasks {
		for _, id := range p.DependsOn {
			after[i] = append(after[i], slices.IndexFunc(subtasks, func(other Packet) bool { return other.ID == id }))
		}
	}
	return after
}

// Finding is what the gateway found at a declared path.
type Finding string

// The findings. Only Exists confirms anything.
const (
	Exists   Finding = "exists"
	Missing  Finding = "missing"
	Mismatch Finding = "mismatch"
	Outside  Finding = "refused"
)

// Receipt is the gateway's own word on an artifact.
type Receipt struct {
	Path string `json:"path"`
	digest.File
	// Declared is the hash of a Mismatch: a swap must stay in sight.
	Declared string  `json:"declared,omitempty"`
	Finding  Finding `json:"finding"`
}

// Examine looks for an artifact in the work folder, which is at root.
func (a Artifact) Examine(folder fs.FS, root string) Receipt {
	name := strings.TrimSpace(a.Path)
	if inside, err := filepath.Rel(root, name); err == nil {
		name = inside
	}
	if !filepath.IsLocal(name) {
		return Receipt{Path: a.Path, Finding: Outside}
	}
	r := Receipt{Path: path.Clean(filepath.ToSlash(name)), Finding: Exists}
	var err error
	switch r.File, _, err = digest.Read(folder, r.Path, 0); {
	case err != nil: // such as a link that leads out
		r.Finding = Outside
	case r.SHA256 == "":
		r.Finding = Missing
	case a.SHA256 != "" && !strings.EqualFold(strings.TrimSpace(a.SHA256), r.SHA256):
		r.Declared, r.Finding = text.Clip(a.SHA256, 64), Mismatch
	}
	return r
}

func (r Receipt) String() string {
	return strings.TrimSpace(fmt.Sprintf("%q %dB sha256=%s %s %s", text.Clip(r.Path, 300), r.Size, cmp.Or(r.SHA256, "-"), r.Finding, r.Declared))
}
