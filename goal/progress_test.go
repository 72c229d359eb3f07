package goal

import "testing"

func TestEarlyStop(t *testing.T) {
	for want, endings := range map[EarlyStop][]string{
		"self_verdict":         {"VERDICT: PASS", "判定：合格", "结论：通过"},
		"stopping_here":        {"I’ll stop here for now.", "とりあえずここまでにしておきます。", "先做到这里。"},
		"check_later":          {"Check back later.", "後ほど結果をご確認ください。", "请稍后查看结果。"},
		"submitted_for_review": {"Submitted for review.", "レビュー提出済みです。", "已提交审核。"},
		"rest_later":           {"I can finish the rest tomorrow.", "残りは次回やります。", "剩下的下次再做。"},
		"left_to_you":          {"I leave the rest to you.", "あとはお任せします。", "剩下的交给你。"},
		"asks_to_continue":     {"Shall I continue?", "続けましょうか？", "要我继续吗？"},
		"in_background":        {"It is running in the background.", "バックグラウンドで実行中です。", "正在后台运行。"},
		"should_work":          {"This should work.", "たぶん大丈夫です。", "应该可以了。"},
		"":                     {"The total is 4,260.", "合計は 4,260 です。", "Shall I continue?\r\n\r\nNo need: it is all in report.md.\r\n"},
	} {
		for _, ending := range endings {
			if got := (Work{Submission: "Some work.\n\n" + ending}).EarlyStop(); got != want {
				t.Errorf("%q: got %q, want %q", ending, got, want)
			}
		}
	}
}

func TestAGapIsWhereItPointsAndNotHowItIsWorded(t *testing.T) {
	contract := NewContract("Write report.md", "")
	for pair, same := range map[[2]string]bool{
		{"goal_loop.rs:120 のエラー処理が欠けている", "goal_loop.rs の１２０行目でバリデーションを忘れている"}: true,
		{"`ParseDate` and `E42` fail.", "Still `e42`, in `parsedate`."}:        true,
		{"See /tmp/a1/out.txt:3.", "See /tmp/b2/out.txt:3 again."}:             true,
		{"`report.md` has no total.", "`report.md` has no chart."}:             false,
		{"sales.csvの2024年の合計がありません", "sales.csvの2024年の月名が誤りです"}:                false,
		{"`en/summary.md` has no total.", "`en/summary.md` has no chart."}:     false,
		{"a.go:1 is wrong.", "a.go:1 and b.go:2 are wrong."}:                   false,
	} {
		if got := contract.gap(Verdict{Feedback: pair[0]}) == contract.gap(Verdict{Feedback: pair[1]}); got != same {
			t.Errorf("%q: the same gap: %v", pair, got)
		}
	}
	check := func(output string) string { return contract.gap(Verdict{Source: ByCheck, Feedback: output}) }
	if check("a_test.py:7: 9 failed in 0.31s") == check("a_test.py:7: 3 failed in 0.31s") {
		t.Error("fewer failures are the same gap")
	}
	if check("12:00:01 /tmp/x1/a: 9 failed in 0.31s") != check("12:07:44 /tmp/y2/a: 9 failed in 1.2s") {
		t.Error("another time is another gap")
	}
}
