package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// within reports whether a package is one of the roots, or below one.
func within(pkg string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return pkg == root || strings.HasPrefix(pkg, root+"/") })
}

// basics know nothing of the product, and anyone may import them.
var basics = []string{
	"internal/backoff", "internal/cache", "internal/crew", "internal/digest", "internal/durable", "internal/filelock", "internal/media", "internal/memory", "internal/safely", "internal/vault",
	"internal/doctor", "internal/i18n", "internal/jsonsize", "internal/schedule", "internal/secret", "internal/testkit", "internal/text",
}

// mayImport lists what each part may import besides itself and the basics.
var mayImport = map[string][]string{
	"internal/demo":      {"internal/admin", "channels", "internal/llm"},
	"internal/admin":     {"dispatch", "channels", "store", "goal", "agents", "internal/llm"},
	"internal/control":   {"dispatch", "channels", "agents"},
	"internal/backup":    {"store"},
	"internal/eval":      {"dispatch", "goal", "judge", "agents", "channels", "store", "internal/child", "internal/llm", "internal/tools"},
	"dispatch":           {"goal", "judge", "agents", "channels", "store", "internal/llm", "internal/tools", "internal/child"},
	"judge":              {"goal", "internal/llm", "internal/child"},
	"agents":             {"internal/llm", "internal/tools"},
	"internal/tools":     {"internal/llm", "internal/child", "internal/sandbox"},
	"internal/sandbox":   {"internal/child"},
	"internal/mcpserver": {"internal/tools/mcp"},
	"internal/acp":       {"internal/child", "internal/llm", "internal/tools"},
	"internal/config":    {"agents", "internal/llm", "internal/tools"},
}

// onlyImporters keeps each SDK inside its adapter, and each adapter behind its contract.
var onlyImporters = map[string]string{
	"github.com/go-telegram/bot":      "channels/telegram",
	"github.com/bwmarrin/discordgo":   "channels/discord",
	"github.com/slack-go/slack":       "channels/slack",
	"github.com/line/line-bot-sdk-go": "channels/line",
	"github.com/openai/openai-go":     "internal/llm/openai",
	"github.com/anthropics":           "internal/llm/anthropic",
	"google.golang.org/genai":         "internal/llm/gemini",
	"github.com/mark3labs/mcp-go":     "internal/tools/mcp internal/mcpserver",
	"github.com/coder/acp-go-sdk":     "internal/acp",
	"github.com/landlock-lsm":         "internal/sandbox",
	"go.etcd.io/bbolt":                "store/bolt",
	"github.com/yuin/goldmark":        "channels internal/tools/outline",
	"github.com/fsnotify/fsnotify":    "internal/config",
	"github.com/zalando/go-keyring":   "internal/config",
	"golang.org/x/term":               "internal/prompt",
	"github.com/knadh/koanf":          "internal/config",
	"goalpost/channels/telegram":      "cmd/gateway",
	"goalpost/channels/discord":       "cmd/gateway",
	"goalpost/channels/slack":         "cmd/gateway",
	"goalpost/channels/line":          "cmd/gateway",
	"goalpost/internal/llm/openai":    "cmd/gateway internal/llm/wires",
	"goalpost/internal/llm/anthropic": "internal/llm/wires",
	"goalpost/internal/llm/gemini":    "internal/llm/wires",
	"goalpost/internal/llm/wires":     "cmd/gateway internal/config",
	"goalpost/internal/tools/files":   "cmd/gateway",
	"goalpost/internal/tools/run":     "cmd/gateway internal/config",
	"goalpost/store/postgres":         "cmd/gateway",
	"github.com/jackc/pgx":            "store/postgres store/postgres/pgtest",
	"github.com/riverqueue/river":     "store/postgres",
	"goalpost/store/bolt":             "cmd/gateway",
	"goalpost/internal/config":        "cmd/gateway",
}

func TestImportsPointOneWay(t *testing.T) {
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "goalpost/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listing)) {
		imports := strings.Fields(line)
		pkg := strings.TrimPrefix(imports[0], "goalpost/")
		depth := 1
		if within(pkg, "internal") {
			depth = 2
		}
		part := strings.Join(strings.Split(pkg, "/")[:depth], "/")
		for _, imported := range imports[1:] {
			for guarded, only := range onlyImporters {
				if within(imported, guarded) && !slices.Contains(strings.Fields(only), pkg) {
					t.Errorf("%s imports %s, which only %s may", pkg, imported, only)
				}
			}
			own, ours := strings.CutPrefix(imported, "goalpost/")
			if ours && part != "cmd" && !within(own, slices.Concat(mayImport[part], basics, []string{part})...) {
				t.Errorf("%s imports %s, against the direction of the layers", pkg, own)
			}
			if part == "goal" && within(imported, "os", "io", "net", "context", "sync", "math/rand") {
				t.Errorf("goal imports %s, but must stay pure", imported)
			}
		}
	}
}
