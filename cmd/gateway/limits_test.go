//go:build linux

package main

import (
	"bufio"
	"bytes"
	numbers "encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"image"
	"image/jpeg"
	"image/png"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"goalpost/channels/channeltest"
	"goalpost/internal/llm/llmtest"
)

// Each input goes to the binary just under its limit, and far over it. docs/limits.md has the limits.
// Freed memory stays resident for a while, so the costliest inputs of a test come last.

const (
	mib = 1 << 20
	// hardCap ends a gateway that runs away. It counts address space, so the peaks say more.
	hardCap = 2048 * mib
	// unloaded is the most MiB that a gateway takes before any input. Measuring that would not do:
	// most of it is the program's pages, which are unmapped a second after the start.
	unloaded = 90
	// quick leaves room for a busy machine.
	quick = 30 * time.Second
)

// confined is a gateway under the memory cap, where each input comes from a new user.
type confined struct {
	*process
	t     *testing.T
	chat  *channeltest.Platform
	users int
}

// confine starts a gateway with one channel, once prepare has changed its home.
func confine(t *testing.T, channel string, prepare func(*install)) *confined {
	once(t)
	i, fakes := connected(t, llmtest.Echo, "", channel)
	i.env = append(i.env, "GOMAXPROCS=2") // threads' stacks count against the cap
	if prepare != nil {
		prepare(i)
	}
	c := &confined{process: i.start(), t: t, chat: fakes[channel], users: 1}
	i.must(unix.Prlimit(c.cmd.Process.Pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: hardCap, Max: hardCap}, nil))
	return c
}

func (c *confined) user() channeltest.User {
	c.users++
	return c.chat.User(c.users)
}

// peak is the most MiB that the gateway has had resident.
func (c *confined) peak() int {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", c.cmd.Process.Pid))
	c.must(err)
	m := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(status)
	if m == nil {
		c.Fatalf("the gateway has died:\n%s", &c.log)
	}
	kib, _ := strconv.Atoi(string(m[1]))
	return kib >> 10
}

// try checks that an input is dealt with quickly and within so many MiB more than [unloaded],
// and that the next message is answered.
func (c *confined) try(name string, budget int, send func(channeltest.User)) {
	c.Helper()
	_ = os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", c.cmd.Process.Pid), []byte("5"), 0) // failing that, the peak is of all inputs so far
	started := time.Now()
	send(c.user())
	took, peak := time.Since(started), c.peak()
	c.Logf("%s: %v, %d MiB in all", name, took.Round(time.Millisecond), peak)
	if took > quick || peak > unloaded+budget {
		c.Errorf("%s took %v and %d MiB, over %v or %d MiB", name, took, peak, quick, unloaded+budget)
	}
	c.model.SetScript(llmtest.Echo)
	next := c.user()
	next.Say("next")
	next.Await("echo: next")
}

// answered waits for whatever the user is told first, so that a wrong answer fails at once.
func (c *confined) answered(u channeltest.User, want string) {
	c.Helper()
	if got := u.Await().Text; !strings.Contains(got, want) {
		c.Errorf("the answer is %.300q, want %q in it", got, want)
	}
}

func (c *confined) says(text, want string) func(channeltest.User) {
	return func(u channeltest.User) {
		u.Say(text)
		c.answered(u, want)
	}
}

// sends has so many users send the files at once.
func (c *confined) sends(users int, want string, contents ...[]byte) func(channeltest.User) {
	post := channeltest.Post{Text: "look"}
	for _, content := range contents {
		post.Files = append(post.Files, channeltest.File{Name: "file", Content: content})
	}
	return func(channeltest.User) {
		senders := make([]channeltest.User, users)
		for n := range senders {
			senders[n] = c.user()
			senders[n].Post(post)
		}
		for _, u := range senders {
			c.answered(u, want)
		}
	}
}

// endless writes start, and then piece for as long as anybody reads.
func endless(w io.Writer, start, piece string) {
	block := []byte(strings.Repeat(piece, 1+(64<<10)/len(piece)))
	for _, err := io.WriteString(w, start); err == nil; {
		_, err = w.Write(block)
	}
}

func nested(open, middle, end string, depth int) string {
	return strings.Repeat(open, depth) + middle + strings.Repeat(end, depth)
}

func TestLimitsOfAWebhook(t *testing.T) {
	t.Parallel()
	c := confine(t, "line", nil)
	c.await(&c.output, "/line")
	address := regexp.MustCompile(`http://(\S+)/line`).FindStringSubmatch(c.output.String())[1]
	post := func(header string, body func(io.Writer), want ...int) (status int) {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
		if err != nil {
			t.Error(err)
			return 0
		}
		var writing sync.WaitGroup
		defer writing.Wait()
		defer conn.Close()
		writing.Go(func() {
			fmt.Fprintf(conn, "POST /line HTTP/1.1\r\nHost: gateway\r\n%s\r\n\r\n", header)
			body(conn)
		})
		if _, err := fmt.Fscanf(bufio.NewReader(conn), "HTTP/1.1 %d", &status); !slices.Contains(want, status) {
			t.Errorf("%s: got %d, %v; want one of %d", header, status, err, want)
		}
		return status
	}
	c.try("a signed body just under", 100, func(u channeltest.User) {
		u.Post(channeltest.Post{Text: "padded", Fields: channeltest.Object{"padding": strings.Repeat("x", 2*mib-2000)}})
		c.answered(u, "echo: padded")
	})
	c.try("a message just under", 100, c.says(strings.Repeat("x", 32_000), "xxx"))
	c.try("a message far over", 100, c.says(strings.Repeat("x", mib), "over the limit of 32000 characters"))
	c.try("a terabyte", 100, func(channeltest.User) {
		post("Content-Length: 1000000000000", func(w io.Writer) { endless(w, "", "x") }, http.StatusRequestEntityTooLarge)
	})
	c.try("endless chunks", 100, func(channeltest.User) {
		post("Transfer-Encoding: chunked", func(w io.Writer) { endless(w, "", "100\r\n"+strings.Repeat("x", 256)+"\r\n") }, http.StatusRequestEntityTooLarge)
	})
	c.try("300 unsigned bodies at once", 230, func(channeltest.User) {
		body, statuses := make([]byte, 2*mib), make([]int, 300)
		var posting sync.WaitGroup
		for n := range statuses {
			posting.Go(func() {
				statuses[n] = post(fmt.Sprint("Content-Length: ", len(body)), func(w io.Writer) {
					for piece := range slices.Chunk(body, 16<<10) {
						_, _ = w.Write(piece) // the status tells
					}
				}, http.StatusUnauthorized, http.StatusBadRequest, http.StatusServiceUnavailable) // a slow machine runs out of time for some
			})
		}
		if posting.Wait(); !slices.Contains(statuses, http.StatusUnauthorized) {
			t.Error("none of them was read to its end")
		}
	})
}

func padded(start string, size int) []byte {
	return append([]byte(start), make([]byte, size-len(start))...)
}

func TestLimitsOfAttachments(t *testing.T) {
	t.Parallel()
	c := confine(t, "discord", nil)
	c.chat.AwaitConnected()
	pdf := padded("%PDF-1.4", 9_900_000)
	c.try("a file just under", 100, c.sends(1, "echo: ", padded("PK", 50_000_000)))
	c.try("a file far over", 100, c.sends(1, "over the limit of 50 MB", padded("PK", 200_000_000)))
	c.try("a PDF far over", 100, c.sends(1, "over the limit of 10 MB", padded("%PDF-1.4", 40_000_000)))
	c.try("20 files", 100, c.sends(1, "echo: ", slices.Repeat([][]byte{[]byte("a,b")}, 20)...))
	c.try("200 files", 100, c.sends(1, "limit of 20 files", slices.Repeat([][]byte{[]byte("a,b")}, 200)...))
	c.try("too much to show, from 8 users at once", 100, c.sends(8, "over 14 MB together", pdf, pdf, pdf, pdf))
	c.try("a PDF just under", 350, c.sends(1, "echo: ", pdf))
	c.try("a PDF from 8 users at once", 850, c.sends(8, "echo: ", pdf))
}

// claiming returns a small PNG that says it has this size, at 8 bytes to a pixel.
func claiming(tb testing.TB, width, height uint32) []byte {
	var out bytes.Buffer
	if err := png.Encode(&out, image.NewNRGBA64(image.Rect(0, 0, 1, 1))); err != nil {
		tb.Fatal(err)
	}
	file := out.Bytes()
	numbers.BigEndian.PutUint32(file[16:], width)
	numbers.BigEndian.PutUint32(file[20:], height)
	numbers.BigEndian.PutUint32(file[29:], crc32.ChecksumIEEE(file[12:29]))
	return file
}

// photo returns a JPEG from a camera that was held upright.
func photo(tb testing.TB, width, height int) []byte {
	const turned = "\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
	var out bytes.Buffer
	if err := jpeg.Encode(&out, image.NewYCbCr(image.Rect(0, 0, width, height), image.YCbCrSubsampleRatio420), nil); err != nil {
		tb.Fatal(err)
	}
	return slices.Insert(out.Bytes(), 2, []byte(turned)...)
}

func TestLimitsOfImages(t *testing.T) {
	t.Parallel()
	c := confine(t, "discord", nil)
	c.chat.AwaitConnected()
	const tooLarge = "too large to open"
	c.try("ten billion pixels", 100, c.sends(1, tooLarge, claiming(t, 100_000, 100_000)))
	c.try("one endless row", 100, c.sends(1, tooLarge, claiming(t, 60_000_000, 1)))
	c.try("few enough pixels, but too deep", 100, c.sends(1, tooLarge, claiming(t, 8000, 8000)))
	c.try("6 photos of 12 million pixels at once", 300, c.sends(6, "echo: ", photo(t, 4032, 3024)))
	c.try("2 photos just under at once", 450, c.sends(2, "echo: ", photo(t, 8000, 8000)))
}

func TestLimitsOfSchemasAndMarkdown(t *testing.T) {
	t.Parallel()
	c := confine(t, "telegram", nil)
	goal := func(schema, submission, want string) func(channeltest.User) {
		return func(u channeltest.User) {
			c.model.SetScript(llmtest.Roles{Agent: llmtest.Always(llmtest.Answer{Text: submission, Whole: true}), Panel: llmtest.Accept}.Script())
			u.Say("/goal work || outcome:json:" + schema)
			u.Await(want)
		}
	}
	const lists = `{"type":"array","items":{"$ref":"#"}}`
	c.try("a schema just under", 100, goal(nested(`{"items":`, "{}", "}", 63), "[]", "accepted round 1"))
	c.try("a schema far over", 100, goal(nested(`{"items":`, "{}", "}", 1600), "[]", "more than 64 levels"))
	c.try("a submission just under", 100, goal(lists, nested("[", "", "]", 64), "accepted round 1"))
	c.try("a submission far over", 100, goal(lists, nested("[", "1", "]", 9000), "more than 64 levels"))

	shown := func(markdown, want string) func(channeltest.User) {
		return func(u channeltest.User) {
			c.model.SetScript(llmtest.Always(llmtest.Answer{Text: markdown + "\n\n**end**", Whole: true}))
			u.Say("write")
			if got := u.Await("end"); !strings.HasSuffix(got.Text, want) {
				t.Errorf("the answer does not end in %q:\n%s", want, got.Text)
			}
		}
	}
	c.try("quotes just under", 100, shown(strings.Repeat("> ", 100)+"deep", "end"))
	c.try("quotes far over", 100, shown(strings.Repeat(">", 200_000), "**end**"))
	c.try("lists far over", 100, shown(strings.Repeat("- ", 100_000)+"deep", "**end**"))
	c.try("emphasis just under", 100, shown(nested("*a _a ", "", " a_ a*", 2000), "end"))
	c.try("links far over", 100, shown(nested("[", "a", "](b)", 40_000), "**end**"))
	c.try("a submission with many deep mistakes", 400, goal(lists, nested("[", strings.Repeat("1,", 49_000)+"1", "]", 64), "needs you"))
}

func TestLimitsOfModelReplies(t *testing.T) {
	t.Parallel()
	// An event of each protocol, around the value of its text.
	for protocol, event := range map[string]struct{ first, before, after, list string }{
		"openai":           {"", `data: {"choices":[{"delta":{"content":`, "}}]}\n\n", `data: {"choices":[`},
		"openai-responses": {"", `data: {"type":"response.output_text.delta","delta":`, "}\n\n", `data: {"type":"response.completed","response":{"output":[`},
		"gemini":           {"", `data: {"candidates":[{"content":{"parts":[{"text":`, "}]}}]}\n\n", `data: {"candidates":[`},
		"anthropic": {
			"event: content_block_start\n" + `data: {"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}` + "\n\n",
			"event: content_block_delta\n" + `data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":`, "}}\n\n",
			"event: message_start\n" + `data: {"type":"message_start","message":{"content":[`,
		},
	} {
		t.Run(protocol, func(t *testing.T) {
			var fault atomic.Pointer[func(io.Writer)]
			c := confine(t, "telegram", func(i *install) {
				front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					if write := fault.Load(); write != nil {
						w.Header().Set("Content-Type", "text/event-stream")
						(*write)(w)
					} else {
						i.model.ServeHTTP(w, r)
					}
				}))
				t.Cleanup(front.Close)
				path := map[bool]string{true: "/v1"}[strings.HasPrefix(protocol, "openai")]
				i.reconfigure("models.default =", fmt.Sprintf("models.default = { protocol = %q, base_url = %q, model = 'worker', api_key = 'env:MODEL_KEY' }\nmodels.other =", protocol, front.URL+path))
				i.env = append(i.env, "MODEL_KEY="+apiKey)
			})
			refused := func(name, limit string, write func(io.Writer)) {
				c.try(name, 300, func(u channeltest.User) {
					fault.Store(&write)
					defer fault.Store(nil)
					u.Say("write")
					if got := u.Await("⚠").Text; !strings.Contains(got, "limit ("+limit) {
						t.Errorf("%s: %s", name, got)
					}
				})
			}
			c.try("a reply just under", 150, func(u channeltest.User) {
				c.model.SetScript(llmtest.Always(llmtest.Answer{Text: strings.Repeat("Some words. ", mib/12-1) + "The end.", Whole: true}))
				u.Say("write")
				u.Await("The end.")
			})
			refused("one endless line", "20 MiB", func(w io.Writer) { endless(w, event.first+event.before+`"`, "x") })
			refused("one endless event", "20 MiB", func(w io.Writer) { endless(w, "", "data: "+strings.Repeat("x", 100)+"\n") })
			refused("endless events", "1 MiB", func(w io.Writer) {
				endless(w, event.first, event.before+`"`+strings.Repeat("word ", 20)+`"`+event.after)
			})
			refused("deep JSON", "100 levels", func(w io.Writer) {
				fmt.Fprint(w, event.first, event.before, nested(`[{"thinking":`, `"`+strings.Repeat("x", 100_000)+`"`, "}]", 4000), event.after)
			})
			refused("wide JSON", "100000 JSON values", func(w io.Writer) { fmt.Fprint(w, event.list, strings.Repeat("{},", 300_000), "{}]}\n\n") })
		})
	}
}

// mcpServer has one tool, whose calls it answers with the next of replies.
func mcpServer(replies <-chan func(w io.Writer, start string)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var m struct {
			ID     json.RawMessage
			Method string
		}
		_ = json.NewDecoder(r.Body).Decode(&m) // a GET has no body
		start := fmt.Sprintf(`data: {"jsonrpc":"2.0","id":%s,"result":`, m.ID)
		w.Header().Set("Content-Type", "text/event-stream")
		switch {
		case r.Method != http.MethodPost:
			w.WriteHeader(http.StatusMethodNotAllowed)
		case m.Method == "initialize":
			fmt.Fprint(w, start, `{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}}`, "\n\n")
		case m.Method == "tools/list":
			fmt.Fprint(w, start, `{"tools":[{"name":"get","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}}]}}`, "\n\n")
		case m.Method == "tools/call":
			(<-replies)(w, start)
		default:
			w.WriteHeader(http.StatusAccepted)
		}
	}
}

func TestLimitsOfMCPReplies(t *testing.T) {
	t.Parallel()
	replies := make(chan func(io.Writer, string), 1)
	c := confine(t, "telegram", func(i *install) {
		server := httptest.NewServer(mcpServer(replies))
		t.Cleanup(server.Close)
		i.put("agents/assistant/mcp.json", fmt.Sprintf(`{"mcpServers":{"s":{"url":%[1]q},"brief":{"url":%[1]q,"timeout":2}}}`, server.URL))
	})
	if !c.log.AwaitTimes(t.Context(), "an MCP server is connected", 2) {
		t.Fatalf("the servers did not connect:\n%s", &c.log)
	}
	tool := "s__get"
	call := func(name, want string, reply func(w io.Writer, start string)) {
		c.try(name, 300, func(u channeltest.User) {
			replies <- reply
			c.model.SetScript(llmtest.Then(llmtest.Use(tool, "{}")))
			u.Say("get")
			if got := u.Await("got: ").Text; !strings.Contains(got, want) {
				t.Errorf("%s: %.300s", name, got)
			}
		})
	}
	result := func(value string) func(io.Writer, string) {
		return func(w io.Writer, start string) { fmt.Fprint(w, start, value, "}\n\n") }
	}
	call("one endless line", "more than 16 MiB", func(w io.Writer, start string) { endless(w, start+`"`, "x") })
	call("one endless event", "more than 1000 lines", func(w io.Writer, _ string) { endless(w, "", "data: "+strings.Repeat("x", 100)+"\n") })
	tool = "brief__get" // for this one alone: on a busy machine, the others may take as long
	call("endless events", "within 2 seconds", func(w io.Writer, _ string) {
		endless(w, "", `data: {"jsonrpc":"2.0","method":"notifications/message","params":{"data":"x"}}`+"\n\n")
	})
	tool = "s__get"
	call("deep JSON", "more than 1000 levels", result(`{"content":[],"structuredContent":`+nested("[", "", "]", 1_000_000)+"}"))
	call("a result just under", "got: xxx", result(`{"content":[{"type":"text","text":"`+strings.Repeat("x", 16*mib-1000)+`"}]}`))
	call("wide JSON", "more than 250000 JSON values", result(`{"content":[`+strings.Repeat("{},", 1_000_000)+"{}]}"))
	call("endless requests", "without end", func(w io.Writer, _ string) { endless(w, "", `data: {"jsonrpc":"2.0","id":1,"method":"ping"}`+"\n\n") })
}
