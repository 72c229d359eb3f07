//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"goalpost/internal/llm/llmtest"
)

func TestTheExampleReportAndMonitorRunAsWritten(t *testing.T) {
	t.Parallel()
	i := configured(t, func(r llmtest.Request) llmtest.Answer { return llmtest.Answer{Text: r.Last().Content} }, owned)
	i.follow("schedules.md")
	i.start()
	i.owner.Say("/proactive here")
	i.owner.Await("notices here", "JST", "22:00-07:00")
	i.owner.Press(i.owner.Await("assistant/errors asks to run this", "new-errors.sh"), "Approve")
	i.owner.Say("/schedule run morning")
	i.owner.Await("morning · daily at 09:00", "Read tasks.md")
	i.owner.Say("/schedule run errors")
	i.owner.Await("no signal from the pre-check")
	i.put("agents/assistant/app.log", "INFO up\nERROR disk full\n")
	i.owner.Say("/schedule run errors")
	i.owner.Await("errors · every 5 minutes", "ERROR disk full")
	i.must(os.Remove(filepath.Join(i.home, "agents/assistant/app.log")))
	i.owner.Say("/schedule run errors")
	i.owner.Await("this run failed", "app.log")
	i.run(0, "allowed", "new-errors.sh")
}

func TestAScheduleFollowsItsFileAndLosesNoRunToAKill(t *testing.T) {
	t.Parallel()
	i := configured(t, llmtest.Always(llmtest.Hang), owned)
	i.hire("assistant", "")
	p := i.start()
	i.hire("assistant", "proactive.channel = 'telegram:1'\n[[schedules]]\nname = 'tick'\nevery = '1s'\nrequest = 'tick'")
	first := i.model.Await(llmtest.Agent, 1)
	p.kill()
	i.model.SetScript(func(r llmtest.Request) llmtest.Answer {
		// The time alone would not tell them apart: a late tick can share its second with the next.
		if r.Last().Content == first.Last().Content && len(r.Messages) == len(first.Messages) {
			return llmtest.Answer{Text: "the first run"}
		}
		return llmtest.Answer{Text: "a later run"}
	})
	i.start()
	i.owner.Await("a later run")
	if all := strings.Join(i.owner.Texts(), "\n"); strings.Count(all, "the first run") != 1 || strings.Index(all, "the first run") > strings.Index(all, "a later run") {
		t.Errorf("the chat reads:\n%s", all)
	}
}

// BenchmarkIdleSchedules reports the processor time that a gateway uses in each ten seconds in
// which nothing is due.
func BenchmarkIdleSchedules(b *testing.B) {
	for _, count := range []int{0, 10_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			i := configured(b, llmtest.Echo, owned)
			var settings strings.Builder
			for n := range count {
				fmt.Fprintf(&settings, "[[schedules]]\nname = 'n%d'\nevery = '%ds'\nrequest = 'report'\n", n, 3600+n)
			}
			i.hire("assistant", settings.String())
			p := i.start()
			i.owner.Say("ready?")
			i.owner.Await("echo")
			<-time.After(5 * time.Second) // for the collector to finish with the start's garbage
			began := p.processorTime()
			for b.Loop() {
				<-time.After(10 * time.Second)
			}
			b.ReportMetric((p.processorTime()-began).Seconds()*1000/float64(b.N), "cpu-ms/10s")
		})
	}
}

func (p *process) processorTime() (all time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", p.cmd.Process.Pid))
	if threads == nil {
		p.Skip("needs Linux")
	}
	for _, thread := range threads {
		stat, _ := os.ReadFile(thread)
		running, _, _ := strings.Cut(string(stat), " ")
		ns, _ := strconv.Atoi(running)
		all += time.Duration(ns)
	}
	return all
}
