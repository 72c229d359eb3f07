package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestBashCompletes(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip(err)
	}
	t.Parallel()
	i := bare(t)
	for line, want := range map[string]string{
		"gateway do":                             "doctor",
		"gateway comp":                           "completion",
		"gateway --con":                          "--config",
		"gateway  secret ":                       "set delete",
		"gateway secret set name ":               "--help --file",
		"gateway completion ":                    "bash zsh fish",
		"gateway init --force --platform ":       "discord line slack telegram none",
		"gateway init --model x --protocol=open": "openai openai-responses",
		"gateway doctor --config ":               "",
	} {
		shell := exec.CommandContext(t.Context(), "bash", "-c", `eval "$("$0" completion bash)"; COMP_LINE=$1 COMP_POINT=${#1}; _gateway "$0"; echo "${COMPREPLY[@]}"`, binary, line)
		shell.Env = append(i.env, "PATH="+os.Getenv("PATH")) //nolint:gocritic // a copy is meant
		if got, err := shell.CombinedOutput(); err != nil || strings.TrimSpace(string(got)) != want {
			t.Errorf("%q gives %q (%v), want %q", line, got, err, want)
		}
	}
	i.run(0, "completion ZSH", "#compdef gateway")
	i.run(0, "completion fish", "complete -c gateway")
}
