package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"goalpost/internal/llm/llmtest"
)

func TestGoalSettingsReloadWhenTheirFilesAreSaved(t *testing.T) {
	i := configured(t, llmtest.Roles{Agent: llmtest.Say("Done."), Panel: llmtest.Accept}.Script(), `owners = [1]`)
	p := i.start()
	config, reloads := filepath.Join(i.home, "config.toml"), 0
	original, err := os.ReadFile(config)
	i.must(err)
	reloaded := func() {
		t.Helper()
		reloads++
		if !p.log.AwaitTimes(t.Context(), "settings reloaded", reloads) {
			t.Fatalf("no reload:\n%s", &p.log)
		}
	}
	save := func(more string) { // as an editor does
		i.must(os.WriteFile(config+"~", append(original, more...), 0o600))
		i.must(os.Rename(config+"~", config))
	}

	save("\n[goal_loop]\niteration_cap_simple = 1")
	reloaded()
	i.owner.Say("/goal one || done")
	i.owner.Await("· done · round 1 of 1")

	save("\n[goal_loop]\niteration_cap_simpel = 2")
	p.await(&p.log, "the running settings stay")
	i.must(os.Truncate(config, 0))
	p.await(&p.log, "is empty")
	i.must(os.Remove(config))
	p.await(&p.log, "no such file")
	i.owner.Say("/goal two || done")
	i.owner.Await("· done · round 1 of 1", "two")
	i.run(0, "audit", "config_reloaded", "config_reload_refused", "iteration_cap_simpel")

	save("\n[attachments]\ntranscription_model = \"strict\"")
	reloaded()
	p.await(&p.log, "some of the changes take a restart")
	i.must(os.WriteFile(filepath.Join(i.home, "agents", "assistant", "agent.toml"), []byte(`capabilities.autonomy_level = "consultant"`), 0o600))
	reloaded()
	i.owner.Say("/goal three || done")
	i.owner.Await("round 1 of 3", "starts only with approval")

	i.must(p.cmd.Process.Signal(syscall.SIGHUP))
	reloaded()
	p.terminate()
}

// checkedNightly is a schedule that needs [checks.lint].
const checkedNightly = "[[schedules]]\nname = 'nightly'\ndaily = '03:00'\ngoal = 'Tidy up'\ncriteria = ['outcome:check:lint']"

func TestAScheduleAndItsCheckAreReloadedTogetherOrNothingIs(t *testing.T) {
	t.Parallel()
	i := configured(t, llmtest.Echo, `owners = [1]`)
	i.hire("assistant", "")
	p := i.start()
	i.hire("assistant", "capabilities.scoped_tools = ['file']\n"+checkedNightly)
	p.await(&p.log, "the running settings stay")
	i.owner.Say("/goal work || done || grant:file")
	if answer := i.owner.Await("file").Text; !strings.Contains(answer, "No goal was started") {
		t.Fatalf("the guards of a refused reload hold: %s", answer)
	}

	i.reconfigure("admin.listen", "checks.lint.command = ['/bin/true']\nadmin.listen")
	p.await(&p.log, "settings reloaded")
	i.owner.Say("/schedule list")
	i.owner.Await("nightly")
	p.terminate()
}

func TestTheOperatorsProgramsCheckAndJudge(t *testing.T) {
	i := configured(t, llmtest.Roles{Agent: llmtest.InTurn(llmtest.Say("One."), llmtest.Overwrite("a.txt", "a"), llmtest.Say("Two.")), Panel: llmtest.Accept}.Script(), `
		owners = [1]
		[checks.Tests]
		command = ["./check.sh", "a.txt"]`)
	i.reconfigure("dispatch.judge_model", "dispatch.judge = \"external\"\ndispatch.judge_command = [\"sleep\", \"1000\"]\ndispatch.judge_timeout_secs = 0.1\ndispatch.judge_model")
	i.must(os.WriteFile(filepath.Join(i.home, "check.sh"), []byte("#!/bin/sh\nenv\ntest -s \"$1\"\n"), 0o700)) //nolint:gosec // it must be executable
	i.env = append(i.env, "PATH="+os.Getenv("PATH"))
	i.start()
	i.owner.Say("/goal work || outcome:check:tests")
	i.owner.Await("accepted round 2")
	if feedback := i.model.Await(llmtest.Agent, 2).Last().Content; !strings.Contains(feedback, "PATH=") || strings.Contains(feedback, "MODEL_KEY") {
		t.Errorf("want the check's output, from a scrubbed environment:\n%s", feedback)
	}
	i.run(0, "audit", "judge_seam_degraded", "did not end within", "model_routed", `judge_parse_shadow_total{parser="panel",outcome="agree"} 1`)
}
