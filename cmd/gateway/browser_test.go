package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"goalpost/internal/llm/llmtest"
	"goalpost/internal/testkit"
)

var screenshots = flag.String("screenshots", "", "a folder for the browser tests' screenshots")

type browser struct {
	*testing.T
	ctx context.Context
}

func openBrowser(t *testing.T) browser {
	path, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("chromium is not on the PATH")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // without which it does not start as root
	}
	ctx, stopWaiting := context.WithTimeout(t.Context(), testkit.Patience)
	t.Cleanup(stopWaiting)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stopBrowser)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	b := browser{t, ctx}
	b.do(chromedp.EmulateViewport(1280, 800))
	return b
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

func (b browser) await(texts ...string) {
	b.Helper()
	for _, text := range texts {
		b.until(fmt.Sprintf("document.body?.innerText.includes(%q)", text))
	}
}

// eval returns the value of a script's last expression, as JSON, once any promise has settled.
func (b browser) eval(script string) string {
	b.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("Promise.resolve(("+script+")).then(v => JSON.stringify(v ?? null))", chromedp.EvalAwaitPromise))
	if err != nil {
		b.Fatalf("%.200s: %v", script, err)
	}
	return value
}

// until waits for a script to be true, on this page or one that it goes on to.
func (b browser) until(script string) {
	b.Helper()
	for {
		_, err := chromedp.Run(b.ctx, chromedp.Poll[bool]("document.readyState == 'complete' && Boolean("+script+")", chromedp.WithPollingInterval(10*time.Millisecond)))
		switch {
		case err == nil:
			return
		case b.ctx.Err() != nil || errors.Is(err, chromedp.ErrPollingTimeout):
			b.Fatalf("never %s: %v\n%s", script, err, b.eval("document.body.innerText"))
		}
	}
}

func (b browser) fill(selector, text string) {
	b.Helper()
	b.do(chromedp.SendKeys(chromedp.CSS(selector), text))
}

func (b browser) say(text string) {
	b.Helper()
	b.do(chromedp.SendKeys(chromedp.CSS("textarea"), text+kb.Enter))
}

// press clicks from within the page, which may change at any moment, and confirms.
func (b browser) press(label string) {
	b.Helper()
	button := fmt.Sprintf("[...document.querySelectorAll('main button')].find(b => b.innerText == %q)", label)
	b.until(button)
	b.eval("(window.confirm = () => true, " + button + ".click())")
}

func (b browser) shoot(name string) {
	if *screenshots == "" {
		return
	}
	image, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
	if err == nil {
		err = os.WriteFile(filepath.Join(*screenshots, name+".png"), image, 0o600)
	}
	if err != nil {
		b.Fatal(err)
	}
}

func TestTheWebChatInABrowser(t *testing.T) {
	b := openBrowser(t)
	const hostile = "<img src=x onerror=\"document.title='pwned'\"> **bold** [link](javascript:document.title='pwned')\n\n" +
		"```go\nfmt.Println(\"</pre>\")\n```\n\n| Month | Sales |\n|--|--|\n| 十月 | 1200 |\n\n> quoted\n\n- one\n- two"
	i := configured(t, llmtest.Roles{
		Agent:     llmtest.InTurn(llmtest.Say(hostile), hang, llmtest.Say("I need the password."), llmtest.Say("Done.")),
		Evaluator: llmtest.InTurn(llmtest.Evaluate("blocked", "The password is missing."), llmtest.Evaluate("candidate_complete", "")),
		Panel:     llmtest.Accept,
	}.Script(), "")
	p := i.start()
	origin, _, _ := strings.Cut(p.loginURL, "/login")
	b.do(chromedp.Navigate(origin))
	b.await("open the link")
	b.do(chromedp.Navigate(strings.TrimSpace(i.run(0, "login"))))
	b.await("Chat with assistant")

	b.say("hello")
	b.await("<img src=x", `fmt.Println("</pre>")`)
	if title, err := chromedp.Run(b.ctx, chromedp.Title()); title != "Chat · Goalpost" {
		t.Errorf("the title is %q, %v", title, err)
	}
	b.say("/goal Wait || forever")
	i.model.Await(llmtest.Agent, 2)
	b.await("working")
	b.press("Stop")
	b.await("was cancelled by Operator")

	// The login, the page and its buttons all outlive a crash.
	b.say("/goal Publish the report || It is online")
	b.await("needs you", "needs a person")
	p.kill()
	b.await("cannot be reached")
	i.reconfigure("127.0.0.1:0", strings.TrimPrefix(origin, "http://"))
	i.start()
	b.press("Retry")
	b.await("Operator chose: Retry", "accepted round 2")

	i.owner.Say("let me in")
	b.await("asks to use this gateway")
	b.do(chromedp.EmulateViewport(390, 800), chromedp.Reload())
	b.await("accepted round 2")
	b.press("Make owner")
	i.owner.Await("you are now an owner")
}

func TestTheWebChatStreamsAndOffersFiles(t *testing.T) {
	b := openBrowser(t)
	slow := llmtest.Answer{Text: strings.Repeat("so ", 100), Pace: 100 * time.Millisecond}
	i := configured(t, llmtest.InTurn(llmtest.File("write", "売上 #1.html", "<script>"), llmtest.SendFile("売上 #1.html"), llmtest.Always(slow)), "")
	b.do(chromedp.Navigate(i.start().loginURL))
	b.say("send it")
	b.await("📎 売上 #1.html", "so so …")
	const download = `(x => (x.open('GET', document.querySelector('#chat a').href, false), x.send(), x.getResponseHeader('Content-Type') + ' ' + x.responseText))(new XMLHttpRequest)`
	if got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](download)); got != "application/octet-stream <script>" {
		t.Errorf("the link gives %q, %v", got, err)
	}
	b.say("/stop")
	b.await("This answer was stopped")
}

func TestTheComposerAttachesCompletesPathsAndLeavesAnIMEAlone(t *testing.T) {
	b, i := openBrowser(t), configured(t, llmtest.Echo, "")
	for _, name := range []string{"notes/Budget.md", "budget/old/plan.md", ".hidden/budget.md"} {
		i.put("agents/assistant/workspace/"+name, "")
	}
	i.put("売上.csv", "a,b\n")
	b.do(chromedp.Navigate(i.start().loginURL))
	b.fill("textarea", "read @budg")
	b.await("notes/Budget.md\nbudget/old/plan.md")
	const key = "document.querySelector('textarea').dispatchEvent(new KeyboardEvent('keydown', {key: 'Enter', cancelable: true, %s}))"
	for _, composing := range []string{"isComposing: true", "keyCode: 229"} {
		if b.eval(fmt.Sprintf(key, composing)) != "true" {
			t.Errorf("an Enter with %s was taken", composing)
		}
	}
	b.eval(fmt.Sprintf(key, ""))
	b.do(chromedp.SetUploadFiles(chromedp.CSS("[type=file]"), []string{filepath.Join(i.home, "売上.csv")}))
	b.await("売上.csv ×")
	b.say("now")
	b.await("echo: read @notes/Budget.md now")
	saved := regexp.MustCompile(`inbox/\S+売上.csv`).FindString(i.model.Await(llmtest.Agent, 1).Last().Content)
	if got := i.file(saved); got != "a,b\n" {
		t.Errorf("%s holds %q", saved, got)
	}
}

func TestWithNoKeyEveryReplySaysWhatToSet(t *testing.T) {
	b, i := openBrowser(t), bare(t)
	i.configure(`admin.listen = "127.0.0.1:0"`)
	p := i.start()
	const advice = "no model is set up yet. Set the environment variable OPENAI_API_KEY"
	p.await(&p.output, advice)
	b.do(chromedp.Navigate(p.loginURL))
	b.say("hello")
	b.await("I could not answer: " + advice)
	b.say("/goal anything || done")
	b.await("needs you", "System problem: "+advice)
	b.say("/goal status")
	b.await(advice + " and restart the gateway.\n\n🙋")
}

func TestTheDemoInABrowser(t *testing.T) {
	b := openBrowser(t)
	p := bare(t).start("demo", "--stay")
	b.do(chromedp.Navigate(p.loginURL))
	b.await("the model is scripted", "The judge accepted round 2", "needs you")
	b.press("Give up")
	b.await("Operator chose: Give up", "was cancelled")
	p.terminate()
}
