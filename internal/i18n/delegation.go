package i18n

// A task's state. Plain text.
var (
	TaskPending       = Phrase{"not begun", "未着手"}
	TaskQueued        = Phrase{"queued", "順番待ち"}
	TaskRunning       = Phrase{"working", "作業中"}
	TaskParked        = Phrase{"waiting", "応答待ち"}
	TaskStopping      = Phrase{"stopping", "停止中"}
	TaskAnswered      = Phrase{"done", "完了"}
	TaskSilent        = Phrase{"gave no answer", "回答なし"}
	TaskFailed        = Phrase{"not finished", "未完了"}
	TaskExhausted     = Phrase{"out of budget", "予算切れ"}
	TaskUndeliverable = Phrase{"not delivered", "配送不能"}
	TaskTimedOut      = Phrase{"timed out", "時間切れ"}
	TaskBlocked       = Phrase{"held up by an earlier one", "前の作業待ちで保留"}
	TaskObstructed    = Phrase{"needs a person", "人の対応が必要"}
	TaskStopped       = Phrase{"stopped", "中止"}

	TaskStillRunning = Phrase{"still at work", "作業は継続中"}
	TaskTruncated    = Phrase{"its answer was cut off by the model's limit", "回答がモデルの上限で途切れました"}
	TaskBroken       = Phrase{"a fault in the gateway; see its log", "ゲートウェイ内部の障害です。ログを確認してください"}
	TaskCircular     = Phrase{"circular delegation: %s is waiting for this very work", "循環する委任です。%s はこの作業の結果を待っています"}
	TaskTooManyHops  = Phrase{"the work has changed hands %d times, which is max_hops", "引き継ぎが max_hops の %d 回に達しました"}
	TaskTooDeep      = Phrase{"%d agents already wait in a row, which is max_hop_depth", "待機の連鎖が max_hop_depth の %d 段に達しました"}
	TaskTooMany      = Phrase{"one request may cause at most %d tasks", "1 つの依頼から生じる作業は %d 件までです"}
	TaskQueueFull    = Phrase{"%d tasks are running, which is ephemeral_max_active, and the queue has room for %d", "ephemeral_max_active の %d 件が実行中で、待ち行列（%d 件）にも空きがありません"}
	TaskQueueExpired = Phrase{"it waited %s for a slot, which is queue_item_ttl_secs", "queue_item_ttl_secs の %sが過ぎても実行枠が空きませんでした"}
	AgentIsStopped   = Phrase{"the agent %[1]s is stopped. An owner can start it with /agent start %[1]s", "エージェント %[1]s は停止中です。オーナーが /agent start %[1]s で起動できます"}

	LogTask          = Phrase{"Task %s, for %s: %s", "作業 %s（担当 %s）: %s"}
	LogReviewWaived  = Phrase{"Plan %s of %s ran without review, as its schedule says.", "定期実行の設定により、計画 %s（%s）はレビューなしで実行しました。"}
	LogReviewSkipped = Phrase{"Plan %s of %s ran without review, since another agent was waiting for it.", "別のエージェントが待っていたため、計画 %s（%s）はレビューなしで実行しました。"}
)

// Waves in the chat. Markdown, but for the labels and PlanEditHint.
var (
	WaveTitle      = Phrase{"👥 **%s has handed out work** · %d of %d done", "👥 **%s が作業を依頼しました** · %d / %d 完了"}
	WaitsForOthers = Phrase{"⏳ Waiting for other agents.", "⏳ ほかのエージェントの回答を待っています。"}
	TaskSpeaker    = Phrase{"**%s:**", "**%s より**:"}
	AnswerLate     = Phrase{"**%s has now answered** (%s):", "**%s から回答が届きました**（%s）:"}
	AnswerUnused   = Phrase{"**%s had answered** (%s):", "**%s の回答は次のとおりでした**（%s）:"}
	AnswerNever    = Phrase{"⚠️ **%s** has no answer (%s): %s.", "⚠️ **%s** からの回答はありません（%s）: %s。"}
	ChainCut       = Phrase{"⚠️ %s could not hand work to %s: %s.", "⚠️ %s は %s に作業を渡せませんでした: %s。"}
	StoppedTasks   = Phrase{"⏹ Stopped. Tasks cut off: %d.", "⏹ 停止しました。中断した作業: %d 件。"}

	PlanReviewTitle  = Phrase{"📋 **%s proposes this plan.** Nothing runs until it is dispatched.", "📋 **%s からの計画案です。** 実行を選ぶまでは何も始まりません。"}
	PlanTask         = Phrase{"**%d. For %s:**", "**%d. %s への依頼**:"}
	PlanIsAbove      = Phrase{"Its %d tasks are in the message above.", "%d 件の作業は上のメッセージのとおりです。"}
	PlanVerifier     = Phrase{"Verifier: %s", "検証者: %s"}
	PlanMayAdd       = Phrase{"Agents that it may ask: %s", "依頼できる相手: %s"}
	PlanDispatchedBy = Phrase{"Dispatched by %s.", "%s さんが実行しました。"}
	PlanEditedBy     = Phrase{"✏️ %s edited it. The new plan is below.", "✏️ %s さんが編集しました。新しい計画は下にあります。"}
	PlanUnchanged    = Phrase{"⚠️ The plan is unchanged: %s.", "⚠️ 計画は変更していません: %s。"}
	PlanSuperseded   = Phrase{"⚠️ That plan has been edited since. Reply to the latest one.", "⚠️ その計画は編集済みです。最新の計画に返信してください。"}
	PlanPressToRun   = Phrase{"To run it as it is, press Dispatch.", "このまま進める場合は「実行」を押してください。"}
	PlanEditHint     = Phrase{
		"Reply to the plan with one of: “2: new text”, “remove 2”, “add NAME: text”, “verifier NAME”, “verifier none”.",
		"計画に次のいずれかで返信してください: 「2: 新しい内容」「削除 2」「追加 名前: 内容」「検証 名前」「検証 なし」"}
	ButtonDispatch = Phrase{"Dispatch", "実行"}
	ButtonEdit     = Phrase{"Edit", "編集"}
)

// What models are told of it.
var (
	AskTool      = Phrase{"Ask the agent %s, and wait for its answer. It sees only your message, not this conversation or your files.", "エージェント %s に依頼し、回答を待ちます。相手に見えるのは message だけで、この会話やあなたのファイルは見えません。"}
	TransferTool = Phrase{"Hand the request to %s, who answers the person in your place. This ends your turn.", "依頼を %s に引き継ぎます。相手があなたの代わりに回答し、あなたの番は終わります。"}
	PlanTool     = Phrase{
		"Give tasks to several agents at once, and get all their answers together. Each sees only its own message. For work that needs their answers, plan again afterwards.",
		"複数のエージェントに同時に依頼し、回答をまとめて受け取ります。各自に見えるのは自分宛ての message だけです。回答を踏まえる作業は、その後でもう一度計画してください。"}
	RosterLine      = Phrase{"Your connections: %s", "依頼できる相手: %s"}
	PresenceRunning = Phrase{"running", "稼働中"}
	PresenceStopped = Phrase{"stopped", "停止中"}

	HeadAsked       = Phrase{"From: the agent %s, working for %q. Your reply goes back to that agent.", "送信者: エージェント %s（%q さんの依頼）。あなたの返答はこのエージェントに戻ります。"}
	HeadTransferred = Phrase{"From: the agent %s, which hands you a request of %q. Your reply goes to that person.", "送信者: エージェント %s（%q さんの依頼の引き継ぎ）。あなたの返答は本人に届きます。"}
	HeadBundle      = Phrase{"%q has dispatched your plan, perhaps with changes, and these are its answers. Now answer the request that it was for.", "%q さんがあなたの計画を（場合により変更して）実行しました。回答は次のとおりです。元の依頼に答えてください。"}
	HeadRelayed     = Phrase{"The agent %s has finished with %q. What follows was posted in the chat.", "エージェント %s が %q への対応を終えました。以下はチャットに投稿された内容です。"}

	MediaNotForwarded = Phrase{"(%d images, recordings or documents that came with the request are not forwarded.)", "（依頼に添付された画像・録音・文書 %d 件は転送されません。）"}
	Transferred       = Phrase{"Transferred to %s, who answers in the chat.", "%s に引き継ぎました。回答はチャットに届きます。"}
	PlanProposed      = Phrase{"The plan is proposed, and waits for a person. Its answers will come as a new message.", "計画を提案し、人の判断を待っています。回答は新しいメッセージとして届きます。"}
	PlanNotDispatched = Phrase{"the plan was discarded, and none of it has run (%s)", "計画は破棄され、何も実行されていません（%s）"}
	PlanNobodyDecided = Phrase{"nobody dispatched it in time", "期限内に実行されませんでした"}
	PlanDropped       = Phrase{"The plan is dropped.", "計画は取りやめました。"}
	PlanSize          = Phrase{"a plan has 1 to %d tasks", "計画の作業は 1〜%d 件です"}
	PlanNoSuchTask    = Phrase{"it has no task %d, but 1 to %d", "作業 %d はありません（1〜%d）"}
	NotConnected      = Phrase{"%q is not among the agents that can be asked (%s)", "%q には依頼できません（依頼できる相手: %s）"}
	ArgumentTooLong   = Phrase{"%q has over %d characters", "%q が %d 文字を超えています"}
	NotOneOf          = Phrase{"%q must be one of: %s", "%q は次のいずれかです: %s"}
	ToolReadOnly      = Phrase{"you may only read in this turn", "この番では読み取りだけができます"}
	AskFailed         = Phrase{"no answer from %s: %s", "%s からの回答はありません: %s"}
	AnswerCut         = Phrase{"\n[Cut. It has %d characters.]", "\n［以下省略。全体は %d 文字です。］"}
	AnswerInRoom      = Phrase{" [More of it is #%d in the room log.]", "［続きはルームログの #%d にあります。］"}
	PlanTooLong       = Phrase{"a person must read this plan, so its messages may have %d characters in all", "この計画は人が確認するため、依頼文は合計 %d 文字までです"}
	PlanGuarded       = Phrase{"an owner has allowed this very plan, so others can only remove tasks from it", "オーナーが許可したのはこの計画そのものなので、ほかの人は作業の削除しかできません"}
	HeadOriginal      = Phrase{"The request was:", "元の依頼:"}
	AnswerTooLate     = Phrase{"it did not answer within %s", "%s以内に回答がありませんでした"}
	AnswerWillBeLate  = Phrase{
		"it did not answer within %s. It goes on, and its answer will be posted in the chat, so do not ask again",
		"%s以内に回答がありませんでした。作業は続いており、回答はチャットに投稿されるので、再依頼は不要です"}

	RoomHeading = Phrase{"What agents have said to each other here, oldest first:", "ここでのエージェント間のやり取り（古い順）:"}
	RoomCut     = Phrase{"… [cut; %d characters in all]", "…［以下省略、全 %d 文字］"}
	RoomTool    = Phrase{"Read the whole of something that agents have said to each other here, by its number.", "ここでのエージェント間の発言を、番号を指定して全文で読みます。"}
	RoomNoSuch  = Phrase{"this conversation's room log has no #%d", "この会話のルームログに #%d はありません"}
	RoomTooLong = Phrase{"\n[Cut. It had %d characters; ask %s for the rest.]", "\n［以下省略。全体は %d 文字です。続きは %s に尋ねてください。］"}
)

// The verifier of a plan's answers.
var (
	VerifierTitle = Phrase{"checks the answers", "回答の検証"}
	VerifierBrief = Phrase{
		"%s gave out the requests below, and these are the answers. Check four things: an answer that is empty; a request that was misread; answers that contradict each other; a point that none covers. Do not redo the work. Reply briefly with what you found, or say that you found nothing.",
		"%s が以下の依頼を出し、回答が集まりました。次の 4 点を確認してください: 中身のない回答、依頼の読み違い、回答どうしの矛盾、どの回答にもない論点。作業のやり直しは不要です。見つけたこと、または問題がないことを簡潔に返してください。"}
	Verification        = Phrase{"## Verification: %s", "## 検証: %s"}
	NotVerified         = Phrase{"(Not verified: %s.)", "（未検証: %s。）"}
	VerifierTookPart    = Phrase{"the verifier took part in the plan", "検証者が計画に参加していました"}
	VerifierCoordinates = Phrase{"the verifier is the coordinator", "検証者が取りまとめ役です"}
	VerifierStopped     = Phrase{"the verifier is stopped", "検証者が停止中です"}
	VerifierWaits       = Phrase{"the verifier is waiting for this very work", "検証者がこの作業の結果を待っています"}
	VerifierTimedOut    = Phrase{"the verifier timed out", "検証者が時間切れになりました"}
	VerifierExhausted   = Phrase{"the budget ran out", "予算が尽きました"}
	VerifierSilent      = Phrase{"the verifier gave no answer", "検証者から回答がありませんでした"}
)

// Starting and stopping agents. The first three are Markdown.
var (
	AgentGroup          = Phrase{"**Group %s**", "**グループ %s**"}
	AgentHowToStop      = Phrase{"`/agent stop <id or group>` stops, and `/agent start` starts.", "`/agent stop <ID かグループ>` で停止、`/agent start` で起動します。"}
	AgentSwitchNotYours = Phrase{"Only an owner can start or stop an agent.", "エージェントを起動・停止できるのはオーナーだけです。"}
	AgentsStarted       = Phrase{"%s started: %s.", "%s さんが起動しました: %s。"}
	AgentsStopped       = Phrase{"%s stopped: %s.", "%s さんが停止しました: %s。"}
	AgentHired          = Phrase{"Made %s. It joins at the gateway's next start.", "%s を作成しました。次回の起動から有効になります。"}
	AgentFallbackMoved  = Phrase{
		"Note: %[1]s will now answer wherever no binding names an agent. To keep %[2]s there, add [[bindings]] with agent = %[2]q to config.toml.",
		"注意: バインディングのない場所では %[1]s が応答するようになります。%[2]s のままにするには、config.toml に [[bindings]] と agent = %[2]q を追加してください。"}
	AgentExists         = Phrase{"there is an agent in %s already", "%s にはすでにエージェントがあります"}
	StartStaleMatrix    = Phrase{"The matrix's scores for %s are not used: the config has no such model now, or another under that name.", "マトリクスの %s のスコアは使いません。そのモデルが設定にないか、別のモデルに変わっています。"}
	StartNoTeam         = Phrase{"%s has no team, and works alone: %s.", "%s はチームを編成できず、単独で作業します: %s。"}
	AgentOrGroupUnknown = Phrase{"there is no agent or group %q", "%q というエージェントもグループもありません"}
)
