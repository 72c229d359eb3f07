package files

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// goTree copies the text and binary files of Go's own source, over again as needed, until there
// are count of them. Every 20th gets some Japanese. Folders that grep leaves out are left out.
func goTree(b *testing.B, count int) bench {
	goroot, err := exec.CommandContext(b.Context(), "go", "env", "GOROOT").Output()
	folder := newBench(b, nil)
	folder.must(err)
	source := os.DirFS(filepath.Join(strings.TrimSpace(string(goroot)), "src"))
	for round := 0; count > 0; round++ {
		folder.must(fs.WalkDir(source, ".", func(name string, e fs.DirEntry, err error) error {
			switch {
			case err != nil || count == 0:
				return err
			case e.IsDir() && name != "." && (e.Name()[0] == '.' || slices.Contains(buildFolders, e.Name())):
				return fs.SkipDir
			case !e.Type().IsRegular():
				return nil
			}
			content, err := fs.ReadFile(source, name)
			if count--; count%20 == 0 {
				content = fmt.Appendf(content, "%s請求書 %d 番を送付しました。\n", strings.Repeat("本日の会議では、来月の予定と担当者について確認しました。\n", 200), count)
			}
			folder.put(fmt.Sprint(round, "/", name), string(content))
			return err
		}))
	}
	return folder
}

// BenchmarkGrep alternates with ripgrep, if that is installed, so that both meet the same noise.
// It reports medians. ripgrep only counts, which is its quickest way to the same totals.
func BenchmarkGrep(b *testing.B) {
	rg, _ := exec.LookPath("rg")
	for _, files := range []int{200, maxEntries} {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			folder := goTree(b, files)
			for _, c := range [][2]string{
				{"literal", "ErrUnexpectedEOF"}, {"short", "TODO"}, {"any case", "(?i)deadline exceeded"}, {"alternation", "FIXME|Deprecated|BUG|HACK"},
				{"with literal", `func \w+Handler\(`}, {"no literal", `[A-Z]{3,}\d{3,}`}, {"japanese", "請求書"}, {"japanese class", `\p{Han}{3}\s\d+`}, {"many", "err"},
			} {
				b.Run(c[0], func(b *testing.B) {
					var ours, theirs []time.Duration
					for b.Loop() {
						start := time.Now()
						if result := folder.call("grep", args{"pattern": c[1]}); strings.HasPrefix(result, "error") || strings.Contains(result, "[Stopped") {
							b.Fatal(result)
						}
						if ours = append(ours, time.Since(start)); rg != "" {
							b.StopTimer()
							start = time.Now()
							count := exec.CommandContext(b.Context(), rg, "--no-config", "--no-ignore", "--hidden", "--count", c[1], folder.dir)
							if said, err := count.CombinedOutput(); err != nil && count.ProcessState.ExitCode() != 1 {
								b.Fatalf("%v: %s", err, said)
							}
							theirs = append(theirs, time.Since(start))
							b.StartTimer()
						}
					}
					if b.ReportMetric(median(ours), "ms"); rg != "" {
						b.ReportMetric(median(theirs), "rg-ms")
						b.ReportMetric(median(ours)/median(theirs), "x-rg")
					}
				})
			}
			b.Run("fd", func(b *testing.B) {
				for b.Loop() {
					folder.call("fd", args{"pattern": `_test\.go$`})
				}
			})
		})
	}
}

func median(times []time.Duration) float64 {
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1000
}

func BenchmarkOneFile(b *testing.B) {
	for _, lines := range []int{100, 100_000} {
		repeat := func(format string) string {
			var out strings.Builder
			for i := range lines {
				fmt.Fprintf(&out, format, i)
			}
			return out.String()
		}
		prose := repeat("line %d of an ordinary text file\n")
		folder := newBench(b, map[string]string{
			"a.txt": prose, "b.txt": strings.ReplaceAll(prose, "7 of", "7 in"), "a.md": repeat("## Part %d\n\nSome *text*.\n\n"),
			"a.json": "{\n" + repeat("\"k%d\": {\"n\": 1, \"s\": \"text\"},\n") + "\"end\": 0\n}", "a.toml": repeat("[k%d]\nn = 1 # note\ns = \"text\"\n"),
		})
		for _, c := range []struct {
			name, tool string
			args
		}{
			{"read", "file", args{"op": "read", "path": "a.txt", "line": lines - 10}},
			{"diff", "diff", args{"from": "a.txt", "to": "b.txt"}},
			{"sd literal", "sd", args{"path": "a.txt", "pattern": "line 50 ", "replacement": "x", "literal": true}},
			{"sd regexp", "sd", args{"path": "a.txt", "pattern": `^(\w+) 50\b`, "replacement": "$1"}},
			{"yq json", "yq", args{"op": "set", "path": "a.json", "key": "k50.n", "value": "2"}},
			{"yq toml", "yq", args{"op": "set", "path": "a.toml", "key": "k50.n", "value": "2"}},
			{"rag", "rag", args{"op": "read", "path": "workspace/a.md", "heading": "part 50"}},
		} {
			b.Run(fmt.Sprintf("%d/%s", lines, c.name), func(b *testing.B) {
				for b.Loop() {
					if result := folder.call(c.tool, c.args); strings.HasPrefix(result, "error") {
						b.Fatal(result)
					}
				}
			})
		}
	}
}
