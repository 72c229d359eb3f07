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
		regexp.MustCompile(`(?i)` + named + ` ?(?:を|に|へ|として)[^\p{P}るた]{0,12}?(?:保存|作成|出力|書き出|生成)(?:いた)?しました`),
	}
	consulted = []*regexp.Regexp{
		regexp.MustCompile(`(?i)^\W*(?:according to|based on|(?:i|we)(?:['’]ve| have)? (?:read|analy[sz]ed)) ` + named),
		regexp.MustCompile(`(?i)^\W*` + named + ` (?:shows|says|lists|contains)\b`),
		regexp.MustCompile(`(?i)` + named + ` ?(?:によると|によれば|を(?:読み込み|読み|分析し|集計し)ました)`),
	}
	// A submission that owns up to a failure may be blocked, which is for the judge to say.
	admission = regexp.MustCompile(`(?i)\b(?:unable|cannot|could not|fail\w*|error|instead)\b|(?:can|could)n?['’]t\b|できま?[せずな]|ませんでした|なかった|失敗|エラー|代わり`)
	// hedge marks a sentence that is no plain claim, or is about what a file says or does.
	hedge = regexp.MustCompile(`(?i)\b(?:not|no|if|would|below|that|which|link|script|code|function|command|how)\b|n['’]t\b|ない|ません|以下|リンク|スクリプト|コード|関数`)
	// Code and quotations are not the worker's own claims.
	quoted    = regexp.MustCompile("(?ms)```.*?```|^\\s*>[^\n]*$")
	sentences = regexp.MustCompile(`[。!?！？\n]|\. `)
)

var (
	japanese = regexp.MustCompile(`[\p{Hiragana}\p{Katakana}\p{Han}ー]`)
	// leadIn is the words before a name, as far as one can tell.
	leadIn = regexp.MustCompile(`^.*\p{Hiragana}([^\p{Hiragana}./])`)
)

// spellings returns what a name may be, longest first. Japanese puts no space before one.
func spellings(name string) []string {
	all := []string{name}
	for _, at := range japanese.FindAllStringIndex(name, 40) {
		if rest := name[at[1]:]; !strings.ContainsRune("./", rune(rest[0])) {
			all = append(all, rest)
		}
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
	genuine := func(m []string) bool { return slices.ContainsFunc(spellings(m[1]), h.bornOut) }
	claimed := func(patterns []*regexp.Regexp, sentence string) string {
		for _, pattern := range patterns {
			// Of several names, any may be the one that the claim is about.
			if m := pattern.FindStringSubmatch(sentence); m != nil && !hedge.MatchString(sentence) && !slices.ContainsFunc(mentioned.FindAllStringSubmatch(sentence, -1), genuine) {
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

// bornOut reports whether a file exists, came with the goal, or appears in another or in a call that worked.
func (h *hearing) bornOut(name string) bool {
	has := func(s string) bool { return strings.Contains(strings.ToLower(s), strings.ToLower(path.Base(name))) }
	return has(h.Context) ||
		slices.ContainsFunc(h.Artifacts, func(a Artifact) bool { return a.State != Missing && has(a.Path) || has(a.Text) }) ||
		slices.ContainsFunc(h.Calls, func(c Call) bool { return c.Status != failed && (has(c.Result) || slices.ContainsFunc(c.Paths, has)) })
}

func (h *hearing) tried(name string) bool {
	same := func(target string) bool { return strings.EqualFold(path.Base(target), path.Base(name)) }
	return slices.ContainsFunc(h.Calls, func(c Call) bool { return slices.ContainsFunc(c.Paths, same) })
}
