package i18n

// A goal's cards. Markdown.
var (
	CardTitle      = Phrase{"🙋 **Goal** `%s` **needs you:** %s", "🙋 **ゴール** `%s` **に対応が必要です**: %s"}
	CardSubmission = Phrase{"**The agent's last word (not accepted):**", "**エージェントの最後の提出**（未合格）:"}
	CardReplyHint  = Phrase{"Reply to this card to go on with a note.", "このカードに返信すると、その指示を付けて続行します。"}
	CardTakenBy    = Phrase{
		"✋ **Goal** `%s` **is now with %s.** Until it is handed back or ended, I answer only commands in this conversation.",
		"✋ **ゴール** `%s` **は %s さんが対応します**。AI に戻すか終了するまで、この会話ではコマンドにだけ応答します。"}
	CardAnswered = Phrase{"💬 %s answered with a note.", "💬 %s さんが返信で指示しました。"}
	PlanTitle    = Phrase{"📝 **The plan for goal** `%s`", "📝 **ゴール** `%s` **の計画**"}
	LedgerLine   = Phrase{"**Ledger:** %s %s", "**基準ごとの状況**: %s%s"}

	RetryPlans  = Phrase{"**%s** asks for the plan again.", "**%s**: 計画を作り直します。"}
	RetryJudges = Phrase{
		"**%s** asks the judge again about round %d. The agent does no more work.",
		"**%s**: ラウンド %d をジャッジがもう一度判定します。エージェントは作業しません。"}
	RetryRenews    = Phrase{"**%s** goes on, and may spend as much again.", "**%s**: 同じ額の予算を追加して続行します。"}
	RetryResumes   = Phrase{"**%s** goes on with round %d where it stopped.", "**%s**: ラウンド %d を中断したところから再開します。"}
	RetryStarts    = Phrase{"**%s** starts round %d of %d.", "**%s**: ラウンド %d/%d を開始します。"}
	PreviewTitle   = Phrase{"A model's guess at what would follow:", "再試行した場合の見通し（モデルの予想）:"}
	PreviewMissing = Phrase{"The model gave no preview.", "モデルからのプレビューは得られませんでした。"}
)

// Why a goal waits. Plain text.
var (
	PauseSameGap    = Phrase{"No progress: the same objection came twice in a row.", "行き詰まり: 同じ指摘が 2 回続きました。"}
	PauseSameReply  = Phrase{"No progress: the agent repeated itself and changed nothing.", "行き詰まり: エージェントは何も変更せず、同じ返答を繰り返しました。"}
	PauseSameState  = Phrase{"No progress: the work is back where it was in an earlier round.", "行き詰まり: 成果が以前のラウンドと同じ状態に戻りました。"}
	PauseSameAction = Phrase{"No progress: the agent met an objection just as it had before.", "行き詰まり: 同じ指摘に、以前と同じ操作を繰り返しました。"}
	PauseRounds     = Phrase{"Limit reached: it has had its %s.", "上限に到達: %sをすべて使いました。"}
	PauseTime       = Phrase{"Limit reached: it has had its %s.", "上限に到達: 制限の %sが過ぎました。"}
	PauseBlocked    = Phrase{"Blocked: no further round can help without a person.", "判断待ち: 人の助けがないと先に進めません。"}
	PauseObstacle   = Phrase{"Blocked, says the agent: %s", "判断待ち（エージェントの申告）: %s"}
	PauseInfra      = Phrase{"System problem: %s.", "システムの問題: %s。"}
	PauseStalled    = Phrase{
		"System problem: the model fell silent three times in one round.",
		"システムの問題: 1 つのラウンドでモデルが 3 回応答しなくなりました。"}
	PauseRestart = Phrase{"Paused by a restart in the middle of a round.", "ラウンドの途中で再起動したため一時停止しました。"}
	PauseUnknown = Phrase{
		"Needs a look: something unexpected happened. The gateway's log has the cause.",
		"要確認: 想定外のことが起きました。原因は gateway のログに記録されています。"}
	PauseKickoff = Phrase{
		"This goal starts only with approval. No answer within %s counts as a refusal.",
		"このゴールは承認されてから開始します。%s以内に回答がなければ却下として扱います。"}
	PausePlanReview = Phrase{
		"Nothing runs until the plan is approved. To change it, reply with what should be different.",
		"計画が承認されるまで何も実行しません。変更したい場合は、その内容を返信してください。"}
	PauseManual = Phrase{"This agent runs a round only when a person starts it.", "このエージェントは、人が開始したときだけラウンドを実行します。"}
	PlanMissing = Phrase{"the model's plan was empty or cut off", "モデルの計画が空か、途中で切れていました"}
)

// The ledger. Plain text.
var (
	LedgerNoRuling = Phrase{"The judge has not ruled on the latest work's criteria.", "最新の提出に対する基準ごとの判定はありません。"}
	LedgerRulings  = Phrase{"The judge finds %d of %d met.", "ジャッジの判定は %d/%d 件合格。"}
	LedgerUnmet    = Phrase{" Not met: %s.", "不合格は %s。"}
	LedgerOpen     = Phrase{"; %s %s", "、%s は%s"}
	LedgerNoReport = Phrase{"The agent has not reported.", "エージェントの自己申告はありません。"}
	LedgerReport   = Phrase{"The agent's own report: %d of %d covered%s.", "エージェントの自己申告: %d/%d 件達成%s。"}

	NotRuled         = Phrase{"not ruled on", "未判定"}
	RuledMet         = Phrase{"met", "合格"}
	RuledUnmet       = Phrase{"not met", "不合格"}
	NotReported      = Phrase{"none", "未報告"}
	ClaimedCovered   = Phrase{"covered", "達成"}
	ClaimedCandidate = Phrase{"to be confirmed", "要確認"}
	ClaimedStuck     = Phrase{"blocked (%s)", "停滞（%s）"}
)

// Labels, and the notice of one. Plain text.
var (
	ButtonStop     = Phrase{"Stop", "中止"}
	ButtonRetry    = Phrase{"Retry", "再試行"}
	ButtonMarkDone = Phrase{"Mark done", "完了にする"}
	ButtonGiveUp   = Phrase{"Give up", "諦める"}
	ButtonTakeOver = Phrase{"Take over", "自分で対応"}
	ButtonHandBack = Phrase{"Hand back", "AI に戻す"}
	ButtonRunRound = Phrase{"Proceed", "実行する"}
	ButtonApprove  = Phrase{"Approve", "承認"}
	ButtonRevise   = Phrase{"Revise", "修正"}
	ButtonDiscard  = Phrase{"Discard", "破棄"}
	ButtonUndo     = Phrase{"Undo", "元に戻す"}
	ButtonKeep     = Phrase{"Keep", "そのままにする"}
	ReviseHint     = Phrase{
		"Reply to the plan with what to change, or send /goal steer %s <what to change>.",
		"変更したい内容を計画に返信するか、/goal steer %s <変更内容> を送ってください。"}
)

// Answers to a note. Markdown.
var (
	NoteQueued = Phrase{
		"📝 Noted for the next round of goal `%s`. The judge does not see notes, and the criteria stay as they are.",
		"📝 ゴール `%s` の次のラウンドに伝えます。指示はジャッジには見えず、検収基準も変わりません。"}
	NoteWaits = Phrase{
		"📝 Noted. Goal `%s` still waits for a decision; its next round gets the note.",
		"📝 受け付けました。ゴール `%s` は引き続き判断待ちです。指示は次のラウンドに伝えます。"}
	NoteRetries  = Phrase{"🔁 Goal `%s` goes on, with your note.", "🔁 指示を付けて、ゴール `%s` を続行します。"}
	NoteRevises  = Phrase{"📝 The plan for goal `%s` is being revised.", "📝 ゴール `%s` の計画を修正しています。"}
	NoteTooLate  = Phrase{"Goal `%s` has already ended, so the note was not passed on.", "ゴール `%s` はすでに終了しているため、指示は伝えていません。"}
	NoteNotYours = Phrase{
		"That was not passed on: only the creator of goal `%s` or an owner can steer it.",
		"この内容は伝えていません。ゴール `%s` に指示できるのは作成者かオーナーだけです。"}
	NoteEmpty = Phrase{
		"There is no note in that. Write `/goal steer [id] <note>`.",
		"指示の内容がありません。`/goal steer [ID] <指示>` の形で書いてください。"}
	NoteTooLong = Phrase{
		"That was not passed on: a note has at most %d characters. Send more as a file.",
		"この内容は伝えていません。指示は %d 文字までです。それ以上はファイルで送ってください。"}
	NotesTooMany = Phrase{
		"That was not passed on: a goal takes at most %d notes, with %d pictures or documents to show.",
		"この内容は伝えていません。1 つのゴールへの指示は %d 件まで、提示する画像や文書は %d 個までです。"}
	NoteFilesTooLarge = Phrase{
		"That was not passed on: the pictures and documents of a goal and its notes may have %d MB together.",
		"この内容は伝えていません。ゴールと指示に添える画像や文書は、合わせて %d MB までです。"}
	SteeringOff = Phrase{
		"That was not passed on: `[goal_loop] steering_enabled` is false in the config.",
		"この内容は伝えていません。設定で `[goal_loop] steering_enabled` が false になっています。"}
)
