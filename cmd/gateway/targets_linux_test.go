package main

import (
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"goalpost/internal/llm/llmtest"
)

// BenchmarkTargets measures what docs/speed.md has targets for. Each part is one fixed load, for -benchtime 1x.
func BenchmarkTargets(b *testing.B) {
	once(b)
	for _, part := range []struct {
		name string
		run  func(*testing.B)
	}{
		{"replies", repliesBesideTheBaseline}, {"goal", goalSteps}, {"commands", commandsUnderLoad}, {"1000-goals", thousandGoals},
		{"large-store", largeStore}, {"idle", idleGateway}, {"5000-waiting", manyWaiting},
	} {
		b.Run(part.name, func(b *testing.B) {
			part.run(b)
			b.ReportMetric(0, "ns/op")
		})
	}
}

// figure returns a number from one of a process's files under /proc.
func figure(tb testing.TB, pid int, file, name string) float64 {
	content, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	if err != nil {
		tb.Fatal(err)
	}
	value, _ := strconv.ParseFloat(string(regexp.MustCompile(`(?m)^` + name + `:\s+(\d+)`).FindSubmatch(content)[1]), 64)
	return value
}

func (p *process) mebibytes(name string) float64 {
	return figure(p, p.cmd.Process.Pid, "status", name) / 1024
}

// alternate has each load take turns, so that the machine's moods fall on all alike. It returns
// the median of each one's rates, and of its waits in milliseconds.
func alternate(loads ...*lean) (rates, waits []float64) {
	perSecond, alone := make([][]float64, len(loads)), make([][]time.Duration, len(loads))
	for range 5 {
		for i, l := range loads {
			_, rate := l.converse(200, 4000)
			more, _ := l.converse(1, 300)
			perSecond[i], alone[i] = append(perSecond[i], rate), append(alone[i], more...)
		}
	}
	for i := range loads {
		rates, waits = append(rates, median(perSecond[i])), append(waits, median(alone[i]).Seconds()*1000)
	}
	return rates, waits
}

func repliesBesideTheBaseline(b *testing.B) {
	ours, theirs := newLean(b), newLean(b)
	i, program := ours.install(ours.url, ""), filepath.Join(b.TempDir(), "baseline")
	i.must(exec.CommandContext(b.Context(), "go", "build", "-o", program, "./testdata/baseline").Run())
	baseline := exec.CommandContext(b.Context(), program, theirs.url, "1:token", theirs.url+"/v1")
	i.must(baseline.Start())
	b.Cleanup(func() { _ = baseline.Wait() })
	i.start()
	rates, waits := alternate(ours, theirs)
	b.ReportMetric(rates[0], "replies/s")
	b.ReportMetric(rates[1], "baseline-replies/s")
	b.ReportMetric(waits[0], "p50-ms")
	b.ReportMetric(waits[1], "baseline-p50-ms")
}

// goalSteps times the gateway's own share of a goal, through the binary: the
// fake model answers at once. Each goal is rejected, blocked, retried and accepted.
func goalSteps(b *testing.B) {
	i := configured(b, nil, `allow = ["*"]`)
	i.start()
	waits := map[string][]time.Duration{}
	for n := range 200 {
		i.model.SetScript(llmtest.Roles{
			Agent:     llmtest.InTurn(llmtest.Say("one"), llmtest.Say("two"), llmtest.Say("three")),
			Evaluator: llmtest.InTurn(llmtest.Evaluate("continue", "more"), llmtest.Evaluate("blocked", "ask"), llmtest.Evaluate("candidate_complete", "")),
			Panel:     llmtest.Accept,
		}.Script())
		user := i.telegram.User(10 + n)
		until := func(round int, name string, from time.Time) {
			waits[name] = append(waits[name], i.model.Await(llmtest.Agent, 3*n+round).At.Sub(from))
		}
		typed := time.Now()
		user.Say("/goal work || done")
		card := user.Await("needs you")
		pressed := time.Now()
		user.Press(card, "Retry")
		user.Await("· done")
		until(1, "goal", typed)
		until(2, "verdict", i.model.Await(llmtest.Evaluator, 3*n+1).At)
		until(3, "button", pressed)
	}
	for name, all := range waits {
		reportMedian(b, all, name+"-to-round")
	}
}

func commandsUnderLoad(b *testing.B) {
	l := newLean(b)
	l.install(l.url, "").start()
	waits := map[string][]time.Duration{}
	for _, chat := range l.stall(1300)[:300] { // of which 1,000 are left at the end
		waits["status"] = append(waits["status"], l.ask(chat, "/goal status", "goal"))
		waits["stop"] = append(waits["stop"], l.ask(chat, "/stop", "topped"))
	}
	for name, all := range waits {
		slices.Sort(all)
		b.ReportMetric(all[len(all)*99/100].Seconds()*1000, "p99-ms/"+name)
	}
}

func rejectsOnce(r llmtest.Request) llmtest.Answer {
	if r.Block("earlier_feedback") == "" {
		return llmtest.Reject("C1", "Not yet.")(r)
	}
	return llmtest.Accept(r)
}

// twoRounds returns the URL of a model whose judge sends each goal back once.
func twoRounds(b *testing.B) string {
	server := httptest.NewServer(llmtest.NewServer(b, llmtest.Roles{Agent: llmtest.Say("Hello."), Panel: rejectsOnce}.Script()))
	b.Cleanup(server.Close)
	return server.URL
}

func thousandGoals(b *testing.B) {
	l := newLean(b)
	p := l.install(twoRounds(b), "goal_loop.max_concurrent = 1000").start()
	began := time.Now()
	var setting sync.WaitGroup
	for range 1000 {
		setting.Go(func() { l.ask(l.newChat(), "/goal work || done", "accepted round 2") })
	}
	setting.Wait()
	b.ReportMetric(time.Since(began).Seconds(), "s")
	b.ReportMetric(p.mebibytes("VmHWM"), "peak-MiB")
}

func largeStore(b *testing.B) {
	const chat = 7_777_777
	full, empty, model := newLean(b), newLean(b), twoRounds(b)
	i := full.install(model, "")
	p := i.start()
	for range 9 {
		full.ask(chat, "A message of the usual length, which asks for one thing or another.", "Hello.")
	}
	full.ask(chat, "/goal work || done", "accepted round 2")
	full.ask(chat, "/new", "")
	id := regexp.MustCompile(`"goal":"(\w+)"`).FindStringSubmatch(p.log.String())[1]
	p.terminate()
	i.multiply(id, 100_000, func(n int) string { return fmt.Sprintf("g%06d", n) })
	i.multiply(fmt.Sprint("exchange/telegram:", chat), 100_000, func(n int) string { return fmt.Sprint("exchange/telegram:", 1_000_000+n) })
	i.multiply(fmt.Sprint("conversation/telegram:", chat), 100_000, func(n int) string { return fmt.Sprint("conversation/telegram:", 1_000_000+n) })
	i.reconfigure(model, full.url)

	var starts []time.Duration
	for range 5 {
		began := time.Now()
		p = i.launch()
		full.converse(1, 1)
		starts = append(starts, time.Since(began))
		p.terminate()
	}
	i.start()
	empty.install(empty.url, "").start()
	rates, waits := alternate(full, empty)
	info, err := os.Stat(filepath.Join(i.home, storeFile))
	i.must(err)
	b.ReportMetric(float64(info.Size())/1e6, "store-MB")
	b.ReportMetric(median(starts).Seconds()*1000, "ms-to-first-reply")
	b.ReportMetric(waits[0]/waits[1], "p50/empty-store")
	b.ReportMetric(rates[0]/rates[1], "replies/empty-store")
}

// startCold starts as after a reboot. A program that was just written is cached in pieces of up to
// 2 MiB, each of which counts as resident once a byte of it is used.
func (i *install) startCold() *process {
	program, err := os.Open(binary)
	i.must(err)
	i.must(errors.Join(program.Sync(), unix.Fadvise(int(program.Fd()), 0, 0, unix.FADV_DONTNEED), program.Close()))
	return i.start()
}

func idleGateway(b *testing.B) {
	l := newLean(b)
	p := l.install(l.url, "").startCold()
	for _, name := range []string{"after-start", "after-replies"} {
		<-time.After(10 * time.Second)
		written := figure(b, p.cmd.Process.Pid, "io", "write_bytes")
		<-time.After(15 * time.Second)
		b.ReportMetric(figure(b, p.cmd.Process.Pid, "io", "write_bytes")-written, "B-written/"+name)
		b.ReportMetric(p.mebibytes("VmRSS"), "MiB/"+name)
		b.ReportMetric(p.mebibytes("RssAnon"), "anonymous-MiB/"+name)
		first, _ := l.converse(1, 1)
		b.ReportMetric(first[0].Seconds()*1000, "ms-to-reply/"+name)
		l.converse(20, 2000)
	}
}

func manyWaiting(b *testing.B) {
	l := newLean(b)
	p := l.install(l.url, "").startCold()
	l.stall(5000)
	<-time.After(10 * time.Second) // in which each shows that it is typing
	b.ReportMetric(p.mebibytes("VmHWM"), "peak-MiB")
}
