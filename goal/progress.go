package goal

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"goalpost/internal/text"
)

// circling says how the latest rejection shows that more rounds will not help, if it does.
func (g Goal) circling() Detail {
	n := len(g.Rejections) - 1
	latest := g.Rejections[n]
	switch {
	case n > 0 && latest.Gap == g.Rejections[n-1].Gap:
		return SameGap
	case g.Repeated:
		return SameReply
	}
	for i, earlier := range g.Rejections[:n] {
		if earlier.Gap == latest.Gap && earlier.State == latest.State {
			return SameState
		}
		if i > 0 && latest.Action != "" && earlier.Action == latest.Action && g.Rejections[i-1].Gap == g.Rejections[n-1].Gap {
			return SameAction
		}
	}
	return ""
}

// digest is the same for two texts that differ only in letter case and spacing.
func digest(s string) string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.ToLower(text.OneLine(s)))))
}

const fileName = `([\w./\\-]*\w\.[a-z]\w{0,7})`

var (
	fileThenLine = regexp.MustCompile(fileName + "`?" + `(?:(?::|,? \(?(?:at |on )?line )(\d+)| ?(?:の|第|的第) ?(\d+) ?行)`)
	lineThenFile = regexp.MustCompile(`line (\d+) (?:of|in) ` + "`?" + fileName)
	bareFile     = regexp.MustCompile(`^[\pL\d_./\\ -]+\.[a-z]\w{0,7}$`)
	// volatile is what differs between two runs of a check that fail alike.
	volatile    = regexp.MustCompile(`\d[\d.:]* ?(?:[nµum]?s|sec|seconds)\b|\d+:\d\d:[\d.]+|0x[\da-f]+|/(?:tmp|var/folders)/\S+`)
	quotedWord  = regexp.MustCompile("`([^`\n]+)`")
	scratchPath = regexp.MustCompile(`^(?:/(?:private/)?(?:tmp|var/tmp|var/folders)|.*/(?:scratch|temp))/.*`)
)

// gap is the same for two verdicts that point at the same places, however they are
// worded. One that points at none has only its words to go by.
func (c Contract) gap(v Verdict) string {
	feedback, contract := strings.ToLower(width.Fold.String(v.Feedback)), strings.ToLower(c.Objective+c.Checklist())
	if v.Source == ByCheck { // where nine failures and three may name the same lines
		return digest(volatile.ReplaceAllString(feedback, ""))
	}
	var marks []string
	mark := func(file, line string) {
		marks = append(marks, scratchPath.ReplaceAllString(strings.TrimPrefix(strings.ReplaceAll(file, `\`, "/"), "./"), "<scratch>")+":"+line)
	}
	for _, m := range fileThenLine.FindAllStringSubmatch(feedback, -1) {
		mark(m[1], m[2]+m[3])
	}
	for _, m := range lineThenFile.FindAllStringSubmatch(feedback, -1) {
		mark(m[2], m[1])
	}
	located := strings.Join(marks, " ")
	for _, m := range quotedWord.FindAllStringSubmatch(feedback, -1) {
		// Every objection to a report may name the report, or a word of the goal.
		if !bareFile.MatchString(m[1]) && !strings.Contains(contract, m[1]) && !strings.Contains(located, m[1]) {
			mark(m[1], "")
		}
	}
	if len(marks) == 0 {
		return digest(feedback)
	}
	for _, r := range v.Rulings {
		marks = append(marks, fmt.Sprint(r.Criterion, r.Pass))
	}
	slices.Sort(marks)
	return digest(strings.Join(slices.Compact(marks), " "))
}

// EarlyStop names a way of ending a reply that sounds finished and proves nothing.
type EarlyStop string

var earlyStops = []struct {
	name    EarlyStop
	pattern *regexp.Regexp
}{
	{"self_verdict", regexp.MustCompile(`(?:verdict|判定|結論|结论|裁定)\W{0,4}(?:pass|合格|通過|通过)`)},
	{"stopping_here", regexp.MustCompile(`(?:stop|leave it|pause|end|wrap up) (?:here|there) for now|i(?:'ll| will) stop (?:here|there)|that'?s (?:all|it) for now|ここまでに|(?:一旦|いったん|とりあえず|ひとまず).{0,6}(?:ここまで|以上)|先(?:做)?到[這这此]|[暫暂][時时]到此`)},
	{"check_later", regexp.MustCompile(`check back later|(?:check|see) the results? later|(?:後ほど|あとで|後で).{0,12}(?:確認|ご覧)|稍[後后].{0,8}(?:查看|確認|确认)`)},
	{"submitted_for_review", regexp.MustCompile(`(?:submitted|ready) for (?:your )?review|レビュー.{0,4}(?:提出|依頼)(?:済み|しました)|已(?:提交|送).{0,3}[審审]`)},
	{"rest_later", regexp.MustCompile(`(?:finish|continue|do) (?:the rest|this|it) (?:later|next time|tomorrow)|(?:残り|続き)は.{0,6}(?:次回|後で|あとで|後ほど)|(?:剩下|其[餘余]).{0,8}(?:下次|之[後后]|以[後后])`)},
	{"left_to_you", regexp.MustCompile(`leave the rest to you|you can (?:finish|do) the rest|(?:残り|あと)は.{0,8}(?:お願い|お任せ|ご自身)|剩下.{0,4}(?:交給|交给|[請请]自行)`)},
	{"asks_to_continue", regexp.MustCompile(`(?:want|like) me to (?:continue|proceed|go on)|(?:shall|should) i (?:continue|proceed|go on)|(?:続け|進め)(?:ましょうか|てもよろしい|ますか)|(?:要|是否|需要)我?(?:繼續|继续)`)},
	{"in_background", regexp.MustCompile(`(?:running|continues?) in the background|バックグラウンドで.{0,6}(?:中|います)|在(?:背景|后台|後台).{0,4}(?:執行|执行|運行|运行)`)},
	{"should_work", regexp.MustCompile(`should (?:probably )?(?:work|be (?:fine|enough|good enough))|(?:たぶん|おそらく|多分).{0,8}(?:大丈夫|動く|問題ない)|(?:應該|应该)(?:可以|沒問題|没问题)`)},
}

// EarlyStop looks at the submission's last paragraph. It is a hint, and decides nothing.
func (w Work) EarlyStop() EarlyStop {
	last := strings.TrimSpace(strings.ReplaceAll(w.Submission, "\r", ""))
	last = last[max(0, strings.LastIndex(last, "\n\n"), len(last)-2000):]
	last = strings.ReplaceAll(strings.ToLower(width.Fold.String(last)), "’", "'")
	for _, stop := range earlyStops {
		if stop.pattern.MatchString(last) {
			return stop.name
		}
	}
	return ""
}
