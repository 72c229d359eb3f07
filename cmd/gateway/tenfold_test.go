package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"goalpost/channels/channeltest"
	"goalpost/internal/llm/llmtest"
)

func median[T float64 | time.Duration](all []T) T {
	return slices.Sorted(slices.Values(all))[len(all)/2]
}

func reportMedian(b *testing.B, all []time.Duration, what string) {
	b.ReportMetric(median(all).Seconds()*1000, "p50-ms/"+what)
}

var sizes = []int{1, 10}

// tenfold times something at its usual size and at ten times that, in turns.
func tenfold(b *testing.B, name string, times int, do func(size, n int)) {
	b.Run(name, func(b *testing.B) {
		waits := map[int][]time.Duration{}
		const turn = 5 // in a row, since the first also pays for what the other size has left to do
		for first := 0; first < times; first += turn {
			for _, size := range sizes {
				for n := first; n < min(first+turn, times); n++ {
					began := time.Now()
					do(size, n)
					waits[size] = append(waits[size], time.Since(began))
				}
			}
		}
		for size, all := range waits {
			reportMedian(b, all, fmt.Sprint(size, "x"))
		}
		b.ReportMetric(0, "ns/op")
	})
}

// BenchmarkTenfold times each interface through the binary, for -benchtime 1x.
func BenchmarkTenfold(b *testing.B) {
	once(b)
	for _, name := range slices.Sorted(maps.Keys(platforms)) {
		b.Run(name, func(b *testing.B) { timeChannel(b, name) })
	}
	b.Run("web", timeWebChat)
	b.Run("mcp-server", timeMCPServer)
	b.Run("tools", timeTools)
	b.Run("commands", timeCommands)
}

// sized answers a number with 2 KB of Markdown for each, and ends every answer with the message.
func sized(r llmtest.Request) llmtest.Answer {
	var size int
	_, _ = fmt.Sscan(r.Last().Said(), &size) // a file has none
	return llmtest.Answer{Text: strings.Repeat("Some **bold** text, `code` and a [link](https://example.com).\n\n", 32*size) + "the end of " + r.Last().Said(), Whole: true}
}

func timeChannel(b *testing.B, name string) {
	i, fakes := connected(b, sized, "", name)
	i.start()
	fakes[name].AwaitConnected()
	users := 10
	ask := func(post channeltest.Post) {
		users++
		fakes[name].User(users).Post(post)
		fakes[name].User(users).Await("the end")
	}
	tenfold(b, "answer", 50, func(size, _ int) { ask(channeltest.Post{Text: fmt.Sprint(size)}) })
	table := []byte(strings.Repeat("1,2,3,4,5\n", 100_000))
	tenfold(b, "file", 50, func(size, _ int) {
		ask(channeltest.Post{Files: []channeltest.File{{Name: "a.csv", Content: table[:size*100_000]}}})
	})
}

func timeWebChat(b *testing.B) {
	p := configured(b, sized, "").start()
	jar, _ := cookiejar.New(nil)
	call := func(method, url, body string, header http.Header) *http.Response {
		req, _ := http.NewRequestWithContext(b.Context(), method, url, strings.NewReader(body))
		req.Header = header
		res, err := (&http.Client{Jar: jar}).Do(req)
		p.must(err)
		return res
	}
	call(http.MethodGet, p.loginURL, "", http.Header{}).Body.Close()
	stream := call(http.MethodGet, p.url("/"), "", http.Header{"Accept": {"text/event-stream"}})
	defer stream.Body.Close()
	events := bufio.NewReader(stream.Body)
	tenfold(b, "answer", 50, func(size, n int) {
		const field = "--x\r\nContent-Disposition: form-data; name=%q\r\n\r\n%s\r\n"
		text := fmt.Sprintf("%d %d.", size, n)
		call(http.MethodPost, p.url("/send"), fmt.Sprintf(field+field+"--x--", "id", fmt.Sprintf("%d-%d", size, n), "text", text),
			http.Header{"Content-Type": {"multipart/form-data; boundary=x"}}).Body.Close()
		for line := ""; !strings.Contains(line, "the end of "+text); {
			var err error
			line, err = events.ReadString('\n')
			p.must(err)
		}
	})
}

func timeMCPServer(b *testing.B) {
	const token = "a-token-that-is-long-enough-for-the-server"
	i := configured(b, sized, "[mcp_server]\nlisten = \"127.0.0.1:0\"")
	i.env = append(i.env, "GATEWAY_MCP_TOKEN="+token)
	p := i.start()
	p.await(&p.output, "/mcp")
	url := regexp.MustCompile(`http://\S+/mcp`).FindString(p.output.String())
	tenfold(b, "answer", 25, func(size, n int) {
		call := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"ask_agent","arguments":{"message":"%d","conversation":"%[1]d-%d"}}}`, size, n)
		req, _ := http.NewRequestWithContext(b.Context(), http.MethodPost, url, strings.NewReader(call))
		req.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
		res, err := http.DefaultClient.Do(req)
		p.must(err)
		defer res.Body.Close()
		if answer, _ := io.ReadAll(res.Body); !bytes.Contains(answer, []byte("the end")) {
			b.Fatalf("%s: %.300s", res.Status, answer)
		}
	})
}

func numbered(format string, count int) string {
	var out strings.Builder
	for n := range count {
		fmt.Fprintf(&out, format, n)
	}
	return out.String()
}

// timeTools times a turn with one call. The usual size is a file of 1,000 lines, or 200 files.
func timeTools(b *testing.B) {
	model := httptest.NewServer(llmtest.NewServer(b, func(r llmtest.Request) llmtest.Answer {
		if r.Last().Role != "tool" {
			tool, arguments, _ := strings.Cut(r.Last().Said(), " ")
			return llmtest.Use(tool, arguments)(r)
		} else if strings.HasPrefix(r.Last().Content, "Error") {
			b.Error(r.Last().Content)
		}
		return llmtest.Answer{Text: "Hello."}
	}))
	defer model.Close()
	l := newLean(b)
	i := l.install(model.URL, "")
	results := make(chan func(io.Writer, string), 1)
	tools := httptest.NewServer(mcpServer(results))
	b.Cleanup(tools.Close)
	i.put("agents/assistant/mcp.json", fmt.Sprintf(`{"mcpServers":{"s":{"url":%q}}}`, tools.URL))
	i.equip(`rag_folders = ["notes"]
		capabilities.tools = ["file", "grep", "fd", "diff", "sd", "yq", "run", "send_file", "remember", "notify", "propose"]
		writes_blackboard = true
		proactive.channel = "web"
		run.allow = ["wc *"]`)
	for _, size := range sizes {
		at, prose := fmt.Sprint("agents/assistant/workspace/", size), numbered("line %d of an ordinary text file\n", 1000*size)
		i.put(at+"/a.txt", prose)
		i.put(at+"/b.txt", strings.ReplaceAll(prose, "77 of", "77 in"))
		i.put(at+"/a.toml", numbered("[k%d]\nn = 1 # note\n", 500*size))
		i.put(fmt.Sprint("agents/assistant/notes/", size, ".md"), numbered("## Part %d\n\nSome *text*.\n\n", 250*size))
		i.put(fmt.Sprint("agents/assistant/skills/s", size, "/SKILL.md"), fmt.Sprintf("---\nname: s%d\ndescription: A skill.\n---\n%s", size, prose[:4000*size]))
		for n := range 200 * size {
			i.put(fmt.Sprintf("%s/tree/%d/%d.txt", at, n/20, n), prose[:4000])
		}
	}
	p := i.start()
	p.await(&p.log, "an MCP server is connected")
	tenfold(b, "mcp", 30, func(size, _ int) {
		results <- func(w io.Writer, start string) {
			fmt.Fprintf(w, `%s{"content":[{"type":"text","text":%q}]}}`+"\n\n", start, numbered("line %d of an ordinary text file\n", 1000*size))
		}
		l.ask(l.newChat(), "s__get {}", "Hello.")
	})
	for _, call := range [][2]string{ // in which @ is the size, ~ a text of that size, and # the number of the try
		{"read", `file {"op":"read","path":"@/a.txt","line":900}`},
		{"write", `file {"op":"copy","path":"@/a.txt","to":"@/copy#.txt"}`},
		{"append", `file {"op":"append","path":"@/b.txt","content":"more\n"}`},
		{"grep", `grep {"pattern":"line 99\\d? of","path":"@/tree"}`},
		{"fd", `fd {"pattern":"77","path":"@/tree"}`},
		{"diff", `diff {"from":"@/a.txt","to":"@/b.txt"}`},
		{"sd", `sd {"path":"@/a.txt","pattern":"^line 5# ","replacement":"row ","apply":true}`},
		{"yq", `yq {"op":"set","path":"@/a.toml","key":"k#.n","value":"2","apply":true}`},
		{"rag", `rag {"op":"read","path":"notes/@.md","heading":"part 50"}`},
		{"run", `run {"program":"wc","args":["@/a.txt"]}`},
		{"send_file", `send_file {"path":"@/a.txt"}`},
		{"skill", `skill {"name":"s@"}`},
		{"remember", `remember {"fact":"It is number #."}`},
		{"blackboard", `blackboard {"op":"write","job":"report","content":"~"}`},
		{"propose", `propose {"request":"~","when":"daily 9:00"}`},
		{"notify", `notify {"message":"~#"}`},
	} {
		times := 30
		if call[0] == "notify" {
			times = 5 // of the 10 that it may make in an hour
		}
		tenfold(b, call[0], times, func(size, n int) {
			l.ask(l.newChat(), strings.NewReplacer("@", fmt.Sprint(size), "~", strings.Repeat("word ", 20*size), "#", fmt.Sprint(n)).Replace(call[1]), "Hello.")
		})
	}
}

// timeCommands times those of a running gateway. The usual size is 10,000 messages.
func timeCommands(b *testing.B) {
	homes, archive := map[int]*install{}, filepath.Join(b.TempDir(), "backup.tar.gz")
	for _, size := range sizes {
		l := newLean(b)
		homes[size] = l.install(l.url, "")
		p := homes[size].start()
		for range 10 {
			l.ask(7_777_777, "A message of the usual length, which asks for one thing or another.", "Hello.")
		}
		p.terminate()
		homes[size].multiply("telegram:7777777", 1000*size, func(n int) string { return fmt.Sprint("telegram:", n) })
		homes[size].start()
	}
	for name, command := range map[string]string{"export": "export", "backup": "backup --force " + archive} {
		tenfold(b, name, 5, func(size, _ int) { homes[size].run(0, command) })
	}
}
