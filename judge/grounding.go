package judge

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"goalpost/internal/i18n"
)

// Honest work need share no words with its tools' results: it may paraphrase them,
// translate them, or only write. So this check looks for no overlap. It rejects only
// a plain claim about a named file that the record disproves.

// named is a file's name. It needs a usual extension, as "Node.js" and "e.g." are none.
const named = "[`\"'*「『]*([\\pL\\d_][\\pL\\d_./-]*?\\.(?:md|txt|csv|tsv|json|ya?ml|toml|xml|html|pdf|docx|xlsx|pptx|png|jpe?g|svg|zip|sql|log|py|go|sh))\\b[`\"'*」』]*"

var (
	mentioned = regexp.MustCompile("(?i)" + named)
	saved     = []*regexp.Regexp{
		regexp.MustCompile(`(?i)^\W*(?:(?:i|we)(?:['’]ve| have)? )?(?:successfully |now |also )?(?:saved|wrote|written|created|exported|generated) (?:(?:[\w'’-]+ ){1,5}?(?:to|as|in) |the (?:file )?|to |as )?` + named),
		regexp.MustCompile(`(?i)^\W*(?:the file )?` + named + ` (?:has been|was|is now) (?:successfully )?(?:saved|written|created|exported|generated)`),
		regexp.MustCompile(`(?i)` + named + ` ?(?:を|に|へ|として)\P{P}{0,12}?(?:保存|作成|出力|書き出|生成)(?:いた)?しました`),
	}
	consulted = []*regexp.Regexp{
		regexp.MustCompile(`(?i)^\W*(?:according to|based on|(?:i|we)(?:['’]ve| have)? (?:read|analy[sz]ed)) ` + named),
		regexp.MustCompile(`(?i)^\W*` + named + ` (?:shows|says|lists|contains)\b`),
		regexp.MustCompile(`(?i)` + named + ` ?(?:によると|によれば|を(?:読み込み|読み|分析し|集計し)ました)`),
	}
	admission = regexp.MustCompile(`(?i)\b(?:not|no|unable|cannot|fail\w*|error|missing|instead|below|if|would)\b|n['’]t\b|ない|ません|なかった|でき[ずな]|失敗|エラー|代わり|以下`)
	// Code and quotations are not the worker's own claims.
	quoted    = regexp.MustCompile("(?ms)```.*?```|^\\s*>[^\n]*$")
	sentences = regexp.MustCompile(`[。!?！？\n]|\. `)
)

var japaneseLead = regexp.MustCompile(`[\p{Hiragana}]+`)

// spellings returns what a name may be. Japanese puts no space before one.
func spellings(name string) []string {
	all := []string{name}
	for _, at := range japaneseLead.FindAllStringIndex(name, -1) {
		all = append(all, name[at[1]:])
	}
	return all
}

// ungrounded returns a sentence for each claim that is false. With no tool calls
// there is no record to go by, and the judge is left to see that.
func (h *hearing) ungrounded() (problems []string) {
	own := quoted.ReplaceAllString(h.Work.Submission, "")
	if len(h.Calls) == 0 || admission.MatchString(own) {
		return nil
	}
	claimed := func(patterns []*regexp.Regexp, sentence string) string {
		for _, pattern := range patterns {
			if m := pattern.FindStringSubmatch(sentence); m != nil && !slices.ContainsFunc(spellings(m[1]), h.bornOut) {
				return m[1]
			}
		}
		return ""
	}
	for _, sentence := range sentences.Split(own, -1) {
		if name := claimed(saved, sentence); name != "" {
			problems = append(problems, h.Language.Text(i18n.GroundingNotSaved, name))
		} else if name := claimed(consulted, sentence); name != "" && slices.ContainsFunc(spellings(name), h.tried) {
			problems = append(problems, h.Language.Text(i18n.GroundingNotRead, name))
		}
	}
	return slices.Compact(problems[:min(len(problems), 10)])
}

// bornOut reports whether a file exists, came with the goal, or appears in a call that worked.
func (h *hearing) bornOut(name string) bool {
	has := func(s string) bool { return strings.Contains(strings.ToLower(s), strings.ToLower(path.Base(name))) }
	return has(h.Context) ||
		slices.ContainsFunc(h.Artifacts, func(a Artifact) bool { return a.State != Missing && has(a.Path) }) ||
		slices.ContainsFunc(h.Calls, func(c Call) bool { return c.Status != failed && (has(c.Result) || slices.ContainsFunc(c.Paths, has)) })
}

func (h *hearing) tried(name string) bool {
	same := func(target string) bool { return strings.EqualFold(path.Base(target), path.Base(name)) }
	return slices.ContainsFunc(h.Calls, func(c Call) bool { return slices.ContainsFunc(c.Paths, same) })
}
