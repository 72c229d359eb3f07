package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"goalpost/channels/channeltest"
	"goalpost/internal/llm"
	"goalpost/internal/llm/llmtest"
	"goalpost/internal/testkit"
)

func (p *process) url(path string) string {
	origin, _, _ := strings.Cut(p.loginURL, "/login")
	return origin + path
}

func (b browser) open(p *process, path string) { b.do(chromedp.Navigate(p.url(path))) }

func (p *process) browse(t *testing.T, path string) browser {
	b := openBrowser(t)
	b.do(chromedp.Navigate(p.loginURL))
	b.open(p, path)
	return b
}

// office is a team in the middle of its day. Whatever a person or a model wrote there ends with mark.
func office(t *testing.T, language, mark string) (_ *process, goals map[string]string) {
	used := llm.Usage{Input: 4200, Cached: 3100, Output: 380}
	var checks int
	worker := func(r llmtest.Request) (a llmtest.Answer) {
		sourced := map[bool]string{true: " The figures are from the till's export."}[r.Block("feedback") != ""]
		switch goal := r.Block("goal"); {
		case strings.HasPrefix(goal, "Translate"):
			return llmtest.Hang
		case goal == "":
			if r.Last().Role == "user" {
				checks++
			}
			a = llmtest.Then(llmtest.Use("blackboard", fmt.Sprintf(`{"op":"write","job":%q,"content":%[1]q}`, fmt.Sprint("Totals, check ", checks, mark))))(r)
		case r.Last().Role == "user":
			a = llmtest.Overwrite("report.md", "# October\n\nSales rose by 12%."+sourced+mark+"\n")(r)
			a.Calls = append(a.Calls, llmtest.Ask("facts", "Check the totals"+mark)(r).Calls...)
		default:
			a.Text = "The report is in **report.md**. Sales rose by 12%." + mark + sourced
		}
		a.Usage = used
		return a
	}
	panel := func(r llmtest.Request) llmtest.Answer {
		if strings.HasPrefix(r.Block("goal"), "Compare") || r.Block("earlier_feedback") == "" {
			return llmtest.Reject("C2", "The figures have no source."+mark)(r)
		}
		return llmtest.Accept(r)
	}
	i := configured(t, llmtest.Roles{Agent: worker, Panel: panel}.Script(), owned)
	i.reconfigure("admin.listen", fmt.Sprintf("language = %q\nadmin.listen", language))
	i.reconfigure(`model = "worker"`, `model = "worker", price = { input = 3, cached_input = 0.3, output = 15 }`)
	i.hire("assistant", "connections = ['facts', 'writer']\n[[schedules]]\nname = 'morning'\ndaily = '09:00'\nrequest = '''List what is due today"+mark+" '''")
	i.hire("facts", "connections = ['assistant']\ngroup = 'desk'\ndescription = '''Finds facts, and says where each is from."+mark+" '''")
	i.hire("writer", "connections = ['facts']\ngroup = 'desk'")
	i.put("agents/assistant/Construct.md", "You lead a small desk."+mark)
	i.put("roles/researcher/role.toml", "name = 'Researcher'")
	i.put("agents/writer/mcp.json", `{"mcpServers": {"calendar": {"command": "/bin/false"}}}`)
	p, goals := i.start(), map[string]string{}
	for _, goal := range [][2]string{
		{"Write October's sales report", "🏁"}, {"Compare three suppliers of office chairs", "no_progress"}, {"Translate the price list into Japanese", "🔨"},
	} {
		i.owner.Say("/goal " + goal[0] + mark + " || It fits one page || Every figure has a source")
		name, _, _ := strings.Cut(goal[0], " ")
		goals[name] = goalIn(i.owner.Await(goal[0], goal[1], "C1").Text)
	}
	i.owner.Await("no_progress", map[string]string{"en": "Reply to this card", "ja": "返信"}[language])
	i.telegram.SetFault(func(c channeltest.Call) *channeltest.Refusal {
		return map[bool]*channeltest.Refusal{true: {Code: 403, Description: "Forbidden: bot was blocked by the user" + mark}}[c.Op == channeltest.Send && c.Chat == 7]
	})
	i.telegram.User(7).Say("hello")
	p.await(&p.log, "cannot be delivered")
	return p, goals
}

func goalIn(text string) string { return regexp.MustCompile(`g\d\w{4}`).FindString(text) }

// Every page is checked as it stands after text that would run as script, if any did.
func TestEveryPageIsAccessibleFitsAPhoneAndRunsNoHostileText(t *testing.T) {
	axe, err := os.ReadFile(filepath.Join(testkit.Peers(t), "node_modules/axe-core/axe.min.js"))
	if err != nil {
		t.Fatal(err)
	}
	hostile := ` <img src=x class=hostile onerror="document.title=1"></textarea></pre></title><script class=hostile>document.title=1</script> [x](javascript:document.title=1)`
	if *screenshots != "" {
		hostile = ""
	}
	for _, look := range []struct {
		language, scheme string
		width            int64
	}{{"en", "light", 1280}, {"ja", "dark", 375}} {
		t.Run(look.language, func(t *testing.T) {
			p, goals := office(t, look.language, hostile)
			b := p.browse(t, "/")
			b.do(chromedp.EmulateViewport(look.width, 800))
			scheme := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: look.scheme}}}
			if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, scheme); err != nil {
				t.Fatal(err)
			}
			for name, path := range map[string]string{
				"chat": "/", "inbox": "/inbox", "goals": "/goals", "new": "/goals/new", "done": "/goals/" + goals["Write"], "stuck": "/goals/" + goals["Compare"],
				"changes": "/goals/" + goals["Write"] + "/changes", "agents": "/agents", "agent": "/agents/assistant", "spend": "/spend",
				"health": "/health", "activity": "/activity", "settings": "/settings", "missing": "/goals/none",
			} {
				b.open(p, path)
				b.shoot(look.language + "-" + name)
				if _, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](string(axe)+";true")); err != nil {
					t.Fatal(err)
				}
				for fault, script := range map[string]string{
					"axe finds":       "axe.run().then(r => r.violations.filter(v => v.impact != 'minor').map(v => v.id + ' ' + v.nodes[0].html))",
					"it is too wide":  "document.documentElement.scrollWidth > innerWidth ? [document.documentElement.scrollWidth] : []",
					"text is markup":  `[...document.querySelectorAll('.hostile, [href^="javascript"]')].map(e => e.outerHTML)`,
					"it has loaded":   "performance.getEntriesByType('resource').map(r => r.name).filter(url => !url.startsWith(origin))",
					"a word is amiss": "document.body.innerText.match(/%!\\S+/g) ?? []",
				} {
					if found := b.eval(script); found != "[]" {
						t.Errorf("%s: %s %s", path, fault, found)
					}
				}
			}
		})
	}
}

func TestDecidingFromTheInboxSettlesTheChatsCardAndMovesTheBoard(t *testing.T) {
	p, goals := office(t, "en", "")
	b := p.browse(t, "/inbox")
	b.await("needs you", "asks to use this gateway")
	b.fill(".question textarea", "half typed")
	b.press("Deny")
	b.until("!document.querySelector('main form button[value$=owner]') && document.querySelector('#nav .badge').innerText == 1")
	if typed := b.eval("document.querySelector('textarea').value"); typed != `"half typed"` {
		t.Errorf("the note became %s", typed)
	}
	b.press("Mark done")
	b.await("Nothing waits for you")
	p.owner.Await("Operator chose: Mark done")

	b.open(p, "/goals")
	const in = "document.querySelector('#column-%s #goal-%s')"
	b.until(fmt.Sprintf(in, "working", goals["Translate"]))
	p.owner.Say("/stop")
	b.until(fmt.Sprintf(in, "cancelled", goals["Translate"]))

	b.open(p, "/goals/"+goals["Write"])
	b.await("Judge: met", "Round 1 sent back", "The figures have no source.", "Round 2 accepted", "facts Check the totals", "ask_facts")
	if got := b.eval("fetch(document.querySelector('#result a').href).then(async r => r.headers.get('Content-Type') + await r.text())"); !strings.HasPrefix(got, `"application/octet-stream# October`) {
		t.Errorf("the deliverable is %s", got)
	}
	b.open(p, "/goals/"+goals["Write"]+"/changes")
	b.await("report.md")

	p.telegram.SetFault(nil)
	b.open(p, "/health")
	b.await("telegram connected", "bot was blocked")
	b.press("Send again")
	p.telegram.User(7).Await("turned down")
}

func TestAGoalIsPlannedSteeredAndStoppedOnThePage(t *testing.T) {
	i := configured(t, llmtest.InTurn(llmtest.Say("1. Look"), llmtest.Say("1. Look twice"), hang), owned)
	b := i.start().browse(t, "/goals/new")
	b.eval("document.querySelector('[value=plan]').click()")
	b.fill("[name=objective]", "status")
	b.fill("[name=criteria]", "outcome:check:nothing")
	b.press("Start")
	b.await(`no check "nothing"`)
	b.eval("document.querySelector('[name=criteria]').value = 'It is short'")
	b.press("Start")
	b.await("C1 It is short", "1. Look", "Approve")
	b.fill(".question textarea", "be careful")
	b.press("Reply")
	b.until("document.querySelector('.annex')?.innerText.includes('Look twice')")
	b.press("Approve")
	b.until("document.querySelector('.pill.working')")
	b.fill("#steer textarea", "use the atlas")
	b.press("Steer")
	b.await("use the atlas\nOperator · not given to a round yet")
	b.press("Stop")
	b.until("document.querySelector('.pill.cancelled')")
}

func TestAnAgentIsMadeAndEditedOnThePageAndAnswersAtOnce(t *testing.T) {
	i := configured(t, func(r llmtest.Request) llmtest.Answer { return llmtest.Answer{Text: r.Messages[0].Content} }, owned)
	i.put("roles/researcher/Construct.md", "You find facts.\r\n")
	p := i.start()
	b := p.browse(t, "/agents")
	b.fill("#hire input", "Facts")
	b.press("Create")
	b.until("document.querySelector('#content')?.value == 'You find facts.'")
	b.eval("document.querySelector('#content').value += '\\nYou cite them.'")
	b.press("Save")
	b.await("Saved.")
	i.put("agents/facts/Construct.md", "You find facts.\r\nYou cite them all.\r\n")
	b.press("Save")
	b.await("has changed since it was opened")

	b.open(p, "/agents/facts?skill=Invoice+Maker")
	b.press("Save")
	b.await("Nothing was changed", "description")
	b.eval("document.querySelector('#content').value = '---\\ndescription: Writes invoices\\n---\\nSteps'")
	b.press("Save")
	b.await("Saved.")

	b.open(p, "/goals/new")
	b.eval("(document.querySelector('[value=ask]').click(), document.querySelector('select').value = 'facts')")
	b.fill("[name=objective]", "Who are you?")
	b.press("Start")
	b.await("Chat with facts", "You cite them all.", "invoice-maker: Writes invoices")
}

func TestSettingsAreWrittenBackWithTheFilesComments(t *testing.T) {
	i := configured(t, llmtest.Echo, owned+" # just me\n")
	p := i.start()
	before, err := os.ReadFile(filepath.Join(i.home, "config.toml"))
	i.must(err)
	b := p.browse(t, "/settings")
	const set = "document.getElementsByName(%q)[0].value = %q"
	b.eval(fmt.Sprintf(set, "delegation.ask_timeout_secs", "0"))
	b.press("Save")
	b.await("Nothing was changed", "ask_timeout_secs")
	b.eval(fmt.Sprintf(set, "delegation.ask_timeout_secs", "１，２００"))
	b.eval(fmt.Sprintf(set, "dispatch.enabled", "false"))
	b.press("Save")
	p.await(&p.log, "settings reloaded")
	after, err := os.ReadFile(filepath.Join(i.home, "config.toml"))
	if rest := strings.NewReplacer("\n\t\tdispatch.enabled = false", "", "\n[delegation]\nask_timeout_secs = 1200\n", "").Replace(string(after)); err != nil || rest != string(before) {
		t.Errorf("the file is now:\n%s", after)
	}
}

func TestADoubleClickDecidesOneCard(t *testing.T) {
	i := configured(t, llmtest.Echo, owned)
	b := i.start().browse(t, "/inbox")
	for n := 7; n <= 8; n++ {
		i.telegram.User(n).Say("hi")
		b.await(fmt.Sprint("User ", n))
	}
	var x, y float64
	_, err := fmt.Sscanf(b.eval("(r => [r.x + 9, r.y + 9])(document.querySelector('[value$=owner]').getBoundingClientRect())"), "[%g,%g]", &x, &y)
	i.must(err)
	b.do(chromedp.MouseClickXY(x, y))
	b.until("document.querySelectorAll('.question').length == 1")
	b.do(chromedp.MouseClickXY(x, y, chromedp.ClickCount(2)))
	b.press("Deny")
	i.telegram.User(8).Await("turned down")
}

func TestAReplyOnThePageReachesItsOwnCardOrStaysInItsBox(t *testing.T) {
	i := configured(t, llmtest.Roles{Agent: llmtest.Say("I cannot."), Evaluator: llmtest.Evaluate("blocked", "No password.")}.Script(), owned)
	p := i.start()
	i.owner.Say("/goal Publish || online")
	card := i.owner.Await("Reply to this card")
	i.owner.Press(card, "Take over")
	b := p.browse(t, "/goals/"+goalIn(card.Text))
	b.await("Hand back")
	b.eval("document.querySelector('.question textarea').value = 'x'.repeat(4001)")
	b.press("Reply")
	b.until("document.querySelector('#notice.trouble') && document.querySelector('.question textarea').value.length == 4001")
	b.eval("document.querySelector('.question textarea').value = 'remove 2'")
	b.press("Reply")
	b.await("remove 2\nOperator · not given")
	if asked := len(i.model.Requests(llmtest.Agent)); asked != 1 {
		t.Errorf("the agent was asked %d times", asked)
	}
}
