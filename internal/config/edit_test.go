package config

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAnEditChangesOneValueOrNothing(t *testing.T) {
	for before, want := range map[string]string{
		"# mine\n[spend]\nrequest_tokens = 5 # why\n":           "# mine\n[spend]\nrequest_tokens = 7 # why\n",
		"\ufeff[Spend]\r\nRequest_Tokens=5\r\n":                 "\ufeff[Spend]\r\nRequest_Tokens=7\r\n",
		"[spend]\r\n#request_tokens = 5\r\ngoal_tokens = 1\r\n": "[spend]\r\n#request_tokens = 5\r\ngoal_tokens = 1\r\nrequest_tokens = 7\r\n",
		"spend = { goal_tokens = 1 }":                           "spend = { goal_tokens = 1, request_tokens = 7 }",
		"language = 'ja' # no line break":                       "language = 'ja' # no line break\n[spend]\nrequest_tokens = 7\n",
		"language = 'fr'":                                       "language = 'fr'",
	} {
		home := homeWith(t, map[string]string{"config.toml": before})
		err := Edit(home, "", Change{"spend.request_tokens", json.RawMessage("7")})
		after, _ := os.ReadFile(filepath.Join(home, "config.toml"))
		if files, _ := os.ReadDir(home); string(after) != want || len(files) != 1 || (err != nil) != strings.Contains(before, "fr") {
			t.Errorf("%q became %q, beside %v: %v", before, after, files, err)
		}
	}
}

func TestAnEditHeadsATableThatIsOnlyImplied(t *testing.T) {
	const before = "[dispatch.team_budget]\nmax_turns_per_role = 2\n"
	home := homeWith(t, map[string]string{"config.toml": before})
	err := Edit(home, "", Change{"dispatch.enabled", json.RawMessage("false")})
	if after, _ := os.ReadFile(Path(home)); err != nil || string(after) != before+"\n[dispatch]\nenabled = false\n" {
		t.Errorf("it became %q: %v", after, err)
	}
}
