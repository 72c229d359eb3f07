package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func homeWith(t *testing.T, files map[string]string) string {
	setEnv(t, nil)
	home := t.TempDir()
	for name, content := range files {
		path := filepath.Join(home, name)
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(content), 0o600) != nil {
			t.Fatal("cannot write", path)
		}
	}
	return home
}

func TestMistakesInATeamStopTheStart(t *testing.T) {
	for want, file := range map[string][2]string{
		`"nobody" is not a folder`:             {"agents/a/agent.toml", `connections = ["b", "nobody"]`},
		"is the agent itself":                  {"agents/a/agent.toml", `connections = ["A"]`},
		"two or more connections":              {"agents/a/agent.toml", "connections = ['b']\nplan_review = true"},
		`"ask_c" is neither`:                   {"agents/a/agent.toml", "connections = ['b']\ncapabilities.approval_required_tools = ['ask_b', 'ask_c']"},
		"agent.toml: team.roles.executor.mod":  {"agents/a/agent.toml", `team.roles.executor.model = "big"`},
		"no role's name":                       {"agents/a/agent.toml", `role = "../b"`},
		`valid key is "team.roles.planner.mod`: {"config.toml", `team.roles.planner.modle = "default"`},
		`"reviewer" is not one of`:             {"config.toml", `team.roles.reviewer.model = "default"`},
		"delegation.verifier":                  {"config.toml", `delegation.verifier = "nobody"`},
		"ephemeral_max_active: 0":              {"config.toml", `dispatch.ephemeral_max_active = 0`},
		"degrade_order":                        {"config.toml", `dispatch.team_budget.degrade_order = ["all"]`},
		"role_model_matrix.toml: cells.score":  {"role_model_matrix.toml", "[[cells]]\nrole = 'executor'\nscore = 80"},
	} {
		if _, err := Load(homeWith(t, map[string]string{"agents/b/agent.toml": "", file[0]: file[1]}), ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestARolesSettingsAreCopiedAndItsNameLookedUp(t *testing.T) {
	home := homeWith(t, map[string]string{
		"roles/Scribe/Role.toml": "\ufeffname = 'Scribe'\r\ntools = []\r\nmax_tool_iterations = 3", "roles/Scribe/construct.md": "Write.",
		"roles/lost/role.toml": "model = 'gone'", "agents/lead/agent.toml": "",
	})
	describe := func() string {
		c, err := Load(home, "")
		a := c.Agents["ann"]
		persona, _ := os.ReadFile(filepath.Join(a.Folder, "Construct.md"))
		return fmt.Sprintf("%q %s %d %v %s %v", c.TeamOf("ann").Role, a.Group, a.MaxToolIterations, a.Capabilities.Has("file"), persona, err)
	}
	if _, err := Hire(home, "", "Ann", "scribe", "Desk"); err != nil || describe() != `"Scribe" desk 3 false Write. <nil>` {
		t.Error(err, describe())
	}
	for _, bad := range [][2]string{{"ANN", ""}, {"../x", ""}, {"bo", "none"}, {"bo", "lost"}} {
		if _, err := Hire(home, "", bad[0], bad[1], ""); err == nil {
			t.Errorf("hired %q", bad)
		}
	}
	if err := os.RemoveAll(filepath.Join(home, "roles")); err != nil || describe() != `"" desk 3 false Write. <nil>` {
		t.Error(err, describe())
	}
}
