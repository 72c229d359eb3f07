package i18n

// The /goal command. Markdown.
var (
	GoalUsage = Phrase{
		"`/goal <goal> || <criteria>` starts a goal. I work on it in rounds until a judge finds every criterion met, or I ask you.\n\n" +
			"Write one criterion to a line:\n\n" +
			"```\n/goal Summarise sales.csv in report.md ||\nreport.md gives the total for each month\nIt names the best month\n```\n\n" +
			"A line such as `outcome:files:report.md`, `outcome:json:<schema>` or `outcome:check:<name>` must hold before the judge is asked.\n\n" +
			"- `/goal plan <goal> || <criteria>` shows a plan for you to approve first\n" +
			"- `/goal steer [id] <note>`, or a reply to the board, tells the next round something\n" +
			"- `/goal status [id]` shows goals, and `/goal stop [id]` stops one, or `all`\n" +
			"- `/goal log [id]` shows what happened\n" +
			"- `/goal changes [id]` shows what was done to files, and `/goal undo [id]` takes it back",
		"`/goal <ゴール> || <検収基準>` でゴールを開始します。ジャッジがすべての基準を満たしたと認めるまでラウンドを重ね、行き詰まったらお尋ねします。\n\n" +
			"基準は 1 行に 1 つ書いてください。\n\n" +
			"```\n/goal sales.csv を report.md にまとめて ||\nreport.md に月ごとの合計がある\n売上が最大の月が書かれている\n```\n\n" +
			"`outcome:files:report.md`、`outcome:json:<スキーマ>`、`outcome:check:<名前>` の行は、ジャッジの前に機械的に確認します。\n\n" +
			"- `/goal plan <ゴール> || <検収基準>` 計画を承認してから開始\n" +
			"- `/goal steer [ID] <指示>` またはボードへの返信で、次のラウンドに指示\n" +
			"- `/goal status [ID]` で状況を確認、`/goal stop [ID]` で中止（`all` ですべて）\n" +
			"- `/goal log [ID]` 経過を表示\n" +
			"- `/goal changes [ID]` でファイルの変更を表示、`/goal undo [ID]` で元に戻す"}
	GoalUsageHint = Phrase{"`/goal` alone shows how it is written.", "`/goal` とだけ送ると、書き方を表示します。"}
	GoalSilences  = Phrase{
		"That message was not passed on: a goal here has been taken over. `/goal status` shows which.",
		"このメッセージは伝えていません。ここでは人がゴールを引き取っています。`/goal status` で確認できます。"}
	GoalsOnlyWait = Phrase{
		"Nothing is running here. Goals that wait for a person stay: `/goal stop` cancels one.",
		"実行中のものはありません。人の対応待ちのゴールは残しています。中止するには `/goal stop` を使います。"}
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
	GoalBadOutcome       = Phrase{"No goal was started: %s.", "ゴールは開始していません: %s。"}
	GoalOutcomeMisplaced = Phrase{
		"No goal was started: an `outcome:` condition needs a line of its own, or a `||` before it.",
		"ゴールは開始していません。`outcome:` の条件は独立した行に書くか、前に `||` を付けてください。"}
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
	GoalsWhich = Phrase{"Which one? Give its id, as in `/goal %s <id>`.", "どのゴールですか？ `/goal %s <ID>` のように ID を指定してください。"}
	GoalsNever = Phrase{"No goal has been set here.", "ここで設定されたゴールはありません。"}
	GoalLine   = Phrase{"%s `%s` %s, round %d of %d: %s", "%s `%s` %s（ラウンド %d/%d）: %s"}
)

// Answers to a stop. Plain text.
var (
	GoalStopping     = Phrase{"Stopping goal %s.", "ゴール %s を中止しています。"}
	GoalStopped      = Phrase{"Stopped goal %s.", "ゴール %s を中止しました。"}
	GoalAlreadyEnded = Phrase{"Goal %s has already ended.", "ゴール %s はすでに終了しています。"}
	GoalNotYours     = Phrase{
		"You are not allowed to stop goal %s. Only its creator or an owner can.",
		"ゴール %s を中止する権限がありません。中止できるのは作成者かオーナーだけです。"}
)

// The board and the result. Markdown, but for the states.
var (
	BoardTitle       = Phrase{"%s **Goal** `%s` · %s · round %d of %d", "%s **ゴール** `%s` · %s · ラウンド %d/%d"}
	BoardFeedback    = Phrase{"**Last feedback:** %s", "**直近のフィードバック**: %s"}
	BoardFeedbackCut = Phrase{"`/goal status %s` has all of it.", "全文は `/goal status %s` で確認できます。"}
	BoardTokens      = Phrase{"Tokens spent: %s", "使用トークン: %s"}

	StateQueued     = Phrase{"queued", "待機中"}
	StatePlanning   = Phrase{"planning", "計画中"}
	StateWorking    = Phrase{"working", "作業中"}
	StateJudging    = Phrase{"with the judge", "判定中"}
	StateNeedsHuman = Phrase{"needs a person", "人の対応待ち"}
	StateTakenBy    = Phrase{"taken over by %s", "%s さんが対応中"}
	StateDone       = Phrase{"done", "完了"}
	StateCancelled  = Phrase{"cancelled", "中止"}

	BoardTakenBy = Phrase{"%s has taken this goal over.", "%s さんがこのゴールを引き取りました。"}
	BoardParked  = Phrase{"🔐 It waits for an owner's permission.", "🔐 オーナーの許可を待っています。"}
	BoardStalls  = Phrase{"The model fell silent, so this round was started again (%d so far).", "モデルが応答しなくなったため、このラウンドを再開しました（%d 回目）。"}
	BoardNotes   = Phrase{"Notes: %d given to the agent, %d waiting for the next round", "指示: 伝達済み %d 件、次のラウンド待ち %d 件"}

	ResultAccepted = Phrase{
		"✅ **Goal** `%s` **is done.** The judge accepted round %d.",
		"✅ **ゴール** `%s` **が完了しました**。ジャッジがラウンド %d で合格と判定しました。"}
	ResultUnusedNotes = Phrase{
		"⚠️ Notes that came too late for any round, and were not used: %d.",
		"⚠️ どのラウンドにも間に合わず、伝わらなかった指示が %d 件あります。"}
	ResultMarkedDone = Phrase{
		"☑️ Goal `%s` was marked done by %s. The judge had not accepted it.",
		"☑️ ゴール `%s` は %s さんが完了にしました。ジャッジの合格判定は出ていません。"}
	ResultCancelled  = Phrase{"⏹ Goal `%s` was cancelled by %s.", "⏹ ゴール `%s` は %s さんが中止しました。"}
	ResultUnapproved = Phrase{
		"⌛ Goal `%s` was not approved in time, which counts as a refusal. Nothing was run.",
		"⌛ ゴール `%s` は期限までに承認されなかったため、却下として扱いました。何も実行していません。"}
	ResultAbandoned = Phrase{
		"⏹ **Goal** `%s` **has ended unfinished.** Its agent's autonomy level, observer, waits for nobody.",
		"⏹ **ゴール** `%s` **は未完了のまま終了しました**。エージェントの自律度が observer のため、人の判断は待ちません。"}
	ResultChangesRemain = Phrase{
		"Its changes to files remain: see `/goal changes %[1]s` and `/goal undo %[1]s`.",
		"ファイルの変更は残っています。`/goal changes %[1]s` で確認し、`/goal undo %[1]s` で元に戻せます。"}
	ResultOtherFiles    = Phrase{"It also wrote %s, which `/goal changes %s` shows.", "ほかに %sを書き込みました。`/goal changes %s` で確認できます。"}
	ResultStillStopping = Phrase{
		"⏳ Goal `%s` is cancelled, but a call that it began has not ended (`cancel_pending`). I will write when it has.",
		"⏳ ゴール `%s` は中止しましたが、実行中の呼び出しがまだ終わっていません（`cancel_pending`）。終わったらお知らせします。"}
	ResultBest = Phrase{
		"📦 **Goal** `%s` **has reached its limit.** Here is its best attempt, round %d, which the judge did not accept: %s",
		"📦 **ゴール** `%s` **は上限に達しました**。最も良かったラウンド %d の成果をお渡しします。ジャッジの合格判定は出ていません: %s"}
	GoalNotice = Phrase{"⏳ Goal `%s`: %s", "⏳ ゴール `%s`: %s"}

	HaltPending   = Phrase{"A call that it began has not ended yet (`cancel_pending`).", "実行中の呼び出しの終了を待っています（`cancel_pending`）。"}
	HaltUnstarted = Phrase{"No round was run.", "ラウンドは実行していません。"}
	HaltSure      = Phrase{"Nothing of it is running (`stopped`).", "実行中のものはありません（`stopped`）。"}
	HaltUncertain = Phrase{
		"Nothing of it is running, but one of its changes was cut off, and may or may not have happened (`stopped_uncertain`).",
		"実行中のものはありませんが、途中で中断され、結果の分からない変更があります（`stopped_uncertain`）。"}
)

// Why a deliverable was not sent. Plain text.
var (
	NotDelivered     = Phrase{"%s stays in the work folder: %s", "%s は作業フォルダーに残っています: %s"}
	MoreNotDelivered = Phrase{"%d more files stay in the work folder, as a result brings at most %d", "ほかの %d 個のファイルは作業フォルダーに残っています（一度に送るのは %d 個までです）"}
)
