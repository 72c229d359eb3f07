package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"goalpost/internal/llm/llmtest"
	"goalpost/store"
)

// BenchmarkBackup backs up a running gateway with 1,000,000 records and 1 GB in 20,000 files,
// half of which cannot be compressed, and restores that. It needs 5 GB of disk.
func BenchmarkBackup(b *testing.B) {
	i := configured(b, llmtest.Echo, `allow = ["*"]`)
	i.fill(1_000_000, 20_000, 50_000)
	syscall.Sync() // or writing all that out would slow the answers
	p, archive := i.start(), filepath.Join(b.TempDir(), "backup.tar.gz")
	user := 0
	for b.Loop() {
		var slowest time.Duration
		i.measure(b, "backup", func() {
			user++ // or the history would grow, and slow the answers by itself
			began, u := time.Now(), i.telegram.User(user)
			u.Say("hello")
			u.Await("echo: hello")
			slowest = max(slowest, time.Since(began))
		}, "--force", archive)
		b.ReportMetric(slowest.Seconds()*1000, "slowest-answer-ms")
		b.ReportMetric(ownMegabytes(p.cmd.Process.Pid), "gateway-MB")
		i.moved().measure(b, "restore", func() {}, archive)
	}
	for unit, path := range map[string]string{"archive-MB": archive, "store-MB": filepath.Join(i.home, storeFile)} {
		info, err := os.Stat(path)
		i.must(err)
		b.ReportMetric(float64(info.Size())/1e6, unit)
	}
}

func (i *install) fill(records, files, fileBytes int) {
	vocabulary := strings.Fields("the report has a total for each month of sales and needs one more round before the judge accepts it")
	prose := func(size int) (text []byte) {
		for len(text) < size {
			text = fmt.Append(text, vocabulary[rand.N(len(vocabulary))], " ", rand.N(100), " ")
		}
		return text
	}
	db, err := openFile(i.home)
	i.must(err)
	writes := map[store.Key][]byte{}
	for n := range records {
		if writes[store.Key("filler/"+store.Ordinal(n))] = prose(300); len(writes) == 5000 {
			i.must(db.Commit(i.Context(), store.Batch{Writes: writes}))
			clear(writes)
		}
	}
	i.must(db.Close())
	noise := rand.NewChaCha8([32]byte{})
	for n := range files {
		content := prose(fileBytes)
		if n%2 == 0 {
			_, _ = noise.Read(content)
		}
		i.put(fmt.Sprintf("agents/assistant/workspace/%d/%d", n/100, n), string(content))
	}
}

// measure reports a command's time and peak memory, and calls meanwhile twenty times a second.
func (i *install) measure(b *testing.B, name string, meanwhile func(), args ...string) {
	cmd, began, ended := i.command(append([]string{name}, args...)...), time.Now(), make(chan error)
	i.must(cmd.Start())
	go func() { ended <- cmd.Wait() }()
	for peak, tick := 0.0, time.Tick(50*time.Millisecond); ; {
		select {
		case err := <-ended:
			i.must(err)
			b.ReportMetric(time.Since(began).Seconds(), name+"-s")
			b.ReportMetric(peak, name+"-MB")
			return
		case <-tick:
			peak = max(peak, ownMegabytes(cmd.Process.Pid))
			meanwhile()
		}
	}
}

// ownMegabytes leaves out mapped files, such as the store, whose pages the kernel can take back.
func ownMegabytes(pid int) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	found := regexp.MustCompile(`RssAnon:\s*(\d+)`).FindSubmatch(status)
	if found == nil {
		return 0 // it has ended
	}
	kilobytes, _ := strconv.ParseFloat(string(found[1]), 64)
	return kilobytes * 1024 / 1e6
}
