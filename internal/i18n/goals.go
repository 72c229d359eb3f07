package i18n

// The /goal command. Markdown.
var (
	GoalUsage = Phrase{
		"`/goal <goal> || <criteria>` starts a goal. I work on it in rounds until a judge finds every criterion met, or I ask you.\n\n" +
			"Write one criterion to a line:\n\n" +
			"```\n/goal Summarise sales.csv in report.md ||\nreport.md gives the total for each month\nIt names the best month\n```\n\n" +
			"`/goal status [id]` shows goals, and `/goal stop [id]` stops one.",
		"`/goal <ゴール> || <検収基準>` でゴールを開始します。ジャッジがすべての基準を満たしたと認めるまでラウンドを重ね、行き詰まったらお尋ねします。\n\n" +
			"基準は 1 行に 1 つ書いてください。\n\n" +
			"```\n/goal sales.csv を report.md にまとめて ||\nreport.md に月ごとの合計がある\n売上が最大の月が書かれている\n```\n\n" +
			"`/goal status [ID]` で状況を確認でき、`/goal stop [ID]` で停止できます。"}
	GoalNoCriteria = Phrase{
		"💡 Goal `%s` has no criteria, so the judge will go by its wording alone.\n\n" +
			"Next time add `||` and three to five criteria, one to a line. Name results that can be checked, such as \"report.md gives each month's total\" and not \"a good report\". Say what to work from, what form the result takes and what limits apply.",
		"💡 ゴール `%s` には検収基準がないため、ジャッジはゴールの文面だけで判定します。\n\n" +
			"次回は `||` のあとに、基準を 1 行に 1 つ、3〜5 個書いてみてください。「良いレポート」ではなく「report.md に月ごとの合計がある」のように、確認できる結果を書きます。使う資料、成果物の形式、守るべき制約も伝えると確実です。"}
	GoalBoardFixed = Phrase{
		"I will write when the goal ends or someone must decide. The board above cannot be updated here: `/goal status %s` shows it as it stands.",
		"ゴールが終わったときと対応が必要なときにお知らせします。ここでは上のボードを更新できないため、最新の状況は `/goal status %s` で確認してください。"}
	GoalDispatchOff = Phrase{
		"⚠️ Goal `%s` is saved but will not start, because `[dispatch] enabled` is false in the config.",
		"⚠️ ゴール `%s` は保存しましたが、設定で `[dispatch] enabled` が false のため開始されません。"}
	GoalCriteriaFolded = Phrase{
		"The judge rules on at most %[1]d criteria one by one, so the rest have joined C%[1]d.",
		"ジャッジが個別に判定する基準は最大 %[1]d 個のため、残りは C%[1]d にまとめました。"}
	GoalNoObjective = Phrase{
		"No goal was started: there is nothing before the `||`.",
		"`||` の前が空のため、ゴールは開始していません。"}
	GoalCriteriaMissing = Phrase{
		"No goal was started: there is nothing after the `||`. Shift+Enter starts a new line without sending.",
		"`||` のあとが空のため、ゴールは開始していません。送信せずに改行するには Shift+Enter を使います。"}
	GoalOutcomeUnsupported = Phrase{
		"No goal was started: `outcome:` checks are not supported. Write the condition as a criterion.",
		"`outcome:` によるチェックには対応していないため、ゴールは開始していません。条件は検収基準として書いてください。"}
	GoalIDAlone = Phrase{
		"Nothing was done: give one goal's id and nothing after it, as in `/goal stop g7k2m9`.",
		"何も実行していません。`/goal stop g7k2m9` のように、ゴールの ID を 1 つだけ書いてください。"}
	GoalTooMany = Phrase{
		"No goal was started: this conversation already has %d unfinished ones.",
		"この会話には未完了のゴールがすでに %d 件あるため、ゴールは開始していません。"}
	GoalNotFound = Phrase{
		"There is no goal %s here. `/goal status` lists them. If you meant a new goal, add `||` and its criteria.",
		"ゴール %s はここにはありません。`/goal status` で一覧を確認できます。新しいゴールのつもりなら、`||` と検収基準を付けてください。"}
	GoalsNone  = Phrase{"There are no unfinished goals here.", "ここに未完了のゴールはありません。"}
	GoalsMore  = Phrase{"…and %d more.", "…ほか %d 件。"}
	GoalsWhich = Phrase{
		"Which one? Send `/goal stop <id>`, or `/goal stop all`.",
		"どのゴールを停止しますか？ `/goal stop <ID>` または `/goal stop all` を送ってください。"}
	GoalLine = Phrase{"%s `%s` %s, round %d of %d: %s", "%s `%s` %s（ラウンド %d/%d）: %s"}
)

// Answers to a stop. Plain text.
var (
	GoalStopping     = Phrase{"Stopped goal %s.", "ゴール %s を停止しました。"}
	GoalAlreadyEnded = Phrase{"Goal %s has already ended.", "ゴール %s はすでに終了しています。"}
	GoalNotYours     = Phrase{
		"You are not allowed to stop goal %s. Only its creator or an owner can.",
		"ゴール %s を停止する権限がありません。停止できるのは作成者かオーナーだけです。"}
)

// The board, the card and the result. Markdown, but for states and labels.
var (
	BoardTitle    = Phrase{"%s **Goal** `%s` · %s · round %d of %d", "%s **ゴール** `%s` · %s · ラウンド %d/%d"}
	BoardFeedback = Phrase{"**Last feedback:** %s", "**直近のフィードバック**: %s"}
	BoardTokens   = Phrase{"Tokens spent: %d", "使用トークン: %d"}
	BoardTakenBy  = Phrase{"%s has taken this goal over.", "%s さんがこのゴールを引き取りました。"}

	StateQueued     = Phrase{"queued", "待機中"}
	StateWorking    = Phrase{"working", "作業中"}
	StateJudging    = Phrase{"with the judge", "判定中"}
	StateNeedsHuman = Phrase{"needs a person", "人の対応待ち"}
	StateDone       = Phrase{"done", "完了"}
	StateCancelled  = Phrase{"cancelled", "中止"}

	CardTitle      = Phrase{"🙋 **Goal** `%s` **needs you:** %s", "🙋 **ゴール** `%s` **に対応が必要です**: %s"}
	CardSubmission = Phrase{"**The agent's last word (not accepted):**", "**エージェントの最後の報告**（未合格）:"}

	PauseNoProgress = Phrase{
		"No progress: this round brought nothing new.",
		"行き詰まり: このラウンドでは進展がありませんでした。"}
	PauseRounds  = Phrase{"Limit reached: all %d rounds are spent.", "上限に到達: %d ラウンドをすべて使いました。"}
	PauseTime    = Phrase{"Limit reached: its %s hours are up.", "上限に到達: 制限の %s 時間が過ぎました。"}
	PauseBlocked = Phrase{
		"Blocked. Put what is missing in the work folder and retry, or give up and set a goal that says more.",
		"判断待ち: 足りないものを作業フォルダーに置いて再試行するか、諦めて、条件を補ったゴールを設定し直してください。"}
	PauseInfra   = Phrase{"System problem: %s.", "システムの問題: %s。"}
	PauseRestart = Phrase{
		"Paused by a restart in the middle of a round. Retry goes on from where it stopped.",
		"ラウンドの途中で再起動したため一時停止しました。再試行すると続きから再開します。"}
	PauseUnknown = Phrase{
		"Needs a look: something unexpected happened. The gateway's log has the cause.",
		"要確認: 想定外のことが起きました。原因は gateway のログに記録されています。"}

	ResultAccepted = Phrase{
		"✅ **Goal** `%s` **is done.** The judge accepted round %d.",
		"✅ **ゴール** `%s` **が完了しました**。ジャッジがラウンド %d で合格と判定しました。"}
	ResultMarkedDone = Phrase{
		"☑️ Goal `%s` was marked done by %s. The judge had not accepted it.",
		"☑️ ゴール `%s` は %s さんが完了にしました。ジャッジの合格判定は出ていません。"}
	ResultCancelled = Phrase{
		"⏹ Goal `%s` was cancelled by %s. Changes already made to files remain.",
		"⏹ ゴール `%s` は %s さんが中止しました。すでに行ったファイルの変更は残ります。"}

	ButtonStop     = Phrase{"Stop", "停止"}
	ButtonRetry    = Phrase{"Retry", "再試行"}
	ButtonMarkDone = Phrase{"Mark done", "完了にする"}
	ButtonGiveUp   = Phrase{"Give up", "諦める"}
	ButtonTakeOver = Phrase{"Take over", "自分で対応"}
	ButtonHandBack = Phrase{"Hand back", "AI に戻す"}
)
